import compstruct as cs


def small_search():
    return cs.StringSearch(length=16, symbols=4, population=20, offspring=10)


def total(batch):
    return batch.sum(axis=1)
