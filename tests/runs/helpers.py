import numpy as np

import compstruct as cs


def small_search():
    return cs.StringSearch(length=16, symbols=4, population=20, offspring=10)


def total(batch):
    return batch.sum(axis=1)


def small_image_search(seed=0):
    return cs.ImageSearch(size=16, population=8, seed=seed)


def edges(images):
    return np.abs(np.diff(images, axis=1)).mean(axis=(1, 2, 3))
