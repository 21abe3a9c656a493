"""Random grids that reach every branch of the tile coder. Each function takes a NumPy generator."""

import numpy as np

import compstruct as cs


def turned(block, orientation):
    block = block.swapaxes(0, 1) if orientation & 4 else block
    return block[:: -1 if orientation & 2 else 1, :: -1 if orientation & 1 else 1]


def ground(rng, height, width, colours):
    rows, columns = np.indices((height, width))
    match rng.integers(6):
        case 0:
            return rng.integers(colours, size=(height, width))
        case 1:
            return rng.binomial(1, rng.uniform(0.02, 0.2), (height, width))
        case 2:
            period = rng.integers(2, 9, 2)
            return rng.integers(colours, size=period)[rows % period[0], columns % period[1]]
        case 3:
            return ((rows * rng.uniform(-1, 1) + columns) // rng.uniform(2, 5)).astype(int) % colours
    return np.zeros((height, width), int)


def grid(rng, height, width):
    """Motifs and copies of any part of the picture, turned, folded and damaged, on some ground."""
    colours = rng.choice([2, 3, 6, 50])
    pixels = ground(rng, height, width, colours)
    motifs = [rng.integers(colours, size=rng.integers(5, 10, 2)) for _ in range(2)]
    for step in range(rng.integers(2, 6 + height * width // 100)):
        y, x = rng.integers((height, width))
        block = motifs[step % 2]
        if step > 3 and rng.random() < 0.4:
            block = pixels[y // 2 :, x // 2 :][: rng.integers(6, 24), : rng.integers(6, 24)].copy()
        if rng.random() < 0.15:
            block = np.hstack([block, block[:, ::-1]])
        block = turned(block, rng.integers(8) if rng.random() < 0.5 else 0)[:height, :width]
        y, x = rng.integers(np.subtract((height, width), block.shape) + 1)
        pixels[y : y + block.shape[0], x : x + block.shape[1]] = block
    damaged = rng.random(pixels.shape) < rng.choice([0, 0, 0.01, 0.03])
    pixels = np.where(damaged, rng.integers(colours, size=pixels.shape), pixels)
    return pixels[..., None] if rng.random() < 0.6 else np.stack([pixels // 2, pixels % 2], axis=-1)


def tree(rng, shape):
    if rng.random() < 0.2:
        return cs.ChainTree(leaf=max(1, shape[0] // rng.integers(2, 5))).tile(shape)
    branching = min(*shape, 3 if rng.random() < 0.2 else 2)
    leaf = min(rng.choice([4, 8, 8, 11]), min(shape) // branching)
    return cs.BalancedTree(leaf=leaf, branching=branching).tile(shape)
