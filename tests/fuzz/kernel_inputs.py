"""Random inputs for the kernels, drawn toward the sizes and settings at which these change their method."""

import numpy as np

import compstruct as cs
from compstruct.coders.patch._kernel import PATHS
from tests.coders.grammar import texts
from tests.coders.patch.pictures import on

_EDGES = [8, 32, 64, 128, 192, 256, 512]
_INTEGERS = ["i1", "u1", "i2", ">u2", "i4", ">i4", "u4", "i8", ">i8", "u8"]


def length(rng, least=1, most=600):
    near_edge = rng.choice(_EDGES) + rng.randint(-2, 2)
    return min(most, max(least, rng.choice([near_edge, rng.randint(1, 20), rng.randint(1, most)])))


def text(rng, size):
    """A list of that many small integers: of one kind, a few kinds spliced, or copies of a long piece."""
    style = rng.random()
    if size < 4 or style < 0.6:
        return rng.choice(texts.KINDS)(rng, size)
    cut = rng.randint(1, size // 2)
    if style < 0.8:
        return text(rng, cut) + text(rng, size - cut)
    return texts.mutated(rng, (text(rng, cut) * (size // cut + 1))[:size], rng.randrange(6))


def stored_oddly(rng, values):
    """The same values in an array that may be strided, reversed, misaligned, byte-swapped or read-only."""
    values = np.asarray(values)
    fitting = [name for name in _INTEGERS if values.max(initial=0) <= np.iinfo(name).max]
    array = values.astype(rng.choice(fitting))
    match rng.randrange(6):
        case 0:
            return np.repeat(array, 2, axis=-1)[..., ::2]
        case 1:
            return array[::-1].copy()[::-1]
        case 2:
            return np.frombuffer(b"\0" + array.tobytes(), array.dtype, offset=1).reshape(array.shape)
        case 3:
            return np.asfortranarray(array)
    return array


def boundaries(rng, size):
    return rng.sample(range(size + 1), rng.choice([0, 1, 2, size // 8, size + 1]))


def grammar_coder(rng):
    choices = {
        "plain": [True],
        "levenshtein": [True],
        "refine": [True],
        "repeat_every": [1, 2, 7, 2**30],
        "repeat_candidates": [1, 2, 63, 64, 127, 2**30],
        "repeat_length": [2, 3, 63, 64, 127, 2**30],
        "exhaustive": [0, 1, 9],
        "slide": [0, 1, 1_000],
    }
    return cs.GrammarCoder(**{name: rng.choice(own) for name, own in choices.items() if rng.random() < 0.25})


def context_coder(rng):
    return cs.ContextCoder(depth=rng.choice([1, 2, 5, 16, 254, 255]))


def growth_coder(rng):
    return cs.GrowthCoder(distinct=rng.random() < 0.5)


def sequence_coder(rng):
    return rng.choice([grammar_coder, grammar_coder, context_coder, growth_coder, growth_coder])(rng)


def patch_coder(rng):
    coder = cs.PatchCoder(
        intensities=rng.choice([2, 3, 4, 8, 9, 64, 65]),
        seed=rng.randrange(2**70),
        device="cpu",
        width=rng.choice([4, 8, 12, 20, 28, 36, 64]),
        layers=rng.randint(1, 4),
        steps=rng.choice([5, 10, 30]),
        patience=rng.choice([1, 8]),
        learning_rate=rng.choice([1e-300, 4e-3, 0.05, 0.05, 1]),
    )
    return on(rng.choice(PATHS or ["torch"]), coder)


def image(rng, height, width, intensities):
    shape = height, width, rng.choice([1, 1, 2, 3, 5])
    rows, columns, channels = np.indices(shape)
    pixels = (rows // rng.randint(1, 12) + columns // rng.randint(1, 12) + channels) % intensities
    noise = np.random.default_rng(rng.randrange(2**32))
    spoiled = noise.random(shape) < rng.choice([0, 0, 0.1, 1])
    return np.where(spoiled, noise.integers(intensities, size=shape), pixels)


def _sizes(rng, size, depth):
    cuts = sorted(rng.sample(range(1, size), min(size - 1, rng.choice([1, 1, 2, 5, 40 // depth]))))
    parts = np.diff([0, *cuts, size]).tolist()
    return [_sizes(rng, n, depth + 1) if n > 1 and depth < 8 and rng.random() < 0.6 else n for n in parts]


def tree(rng, size):
    """Any tree over two symbols or more."""
    match rng.randrange(3):
        case 0:
            return cs.Tree.from_sizes(_sizes(rng, size, 1))
        case 1:
            pieces = rng.randint(2, min(size, 40 if size < 1_000 else 4))
            return cs.ChainTree(leaf=size // pieces).tile((size,))
    branching = min(size, rng.choice([2, 2, 3, 7]))
    leaf = min(size // branching, rng.choice([1, 4, 9, size]))
    return cs.BalancedTree(leaf=leaf, branching=branching).tile((size,))


def power(rng):
    return rng.choice([0.75, 1, 5e-324, 1e-9, 1e308])


def damaged(rng, value):
    """A number or an array that is nearly the one given."""
    if not isinstance(value, np.ndarray):
        return rng.choice([value - 1, value + 1, value // 2, 0, -1, 2**31])
    style, axis = rng.random(), rng.randrange(value.ndim)
    if style < 0.05 or not value.size:
        return None
    if style < 0.3:
        size = value.shape[axis]
        return value.take(np.arange(rng.choice([0, size - 1, size + 1, 2 * size])), axis, mode="wrap")
    array, place, other = value.copy(), rng.randrange(value.size), rng.randrange(value.size)
    if style < 0.5:
        array.flat[place], array.flat[other] = array.flat[other], array.flat[place]
    else:
        near = int(array.flat[place]) + rng.choice([-2, -1, 1, 2])
        wrong = rng.choice([near, near, near, -1, 0, value.size, 2**31 - 1, -(2**31), 2**63 - 1, -(2**63)])
        array.flat[place] = np.array(wrong).astype(array.dtype)
    return array
