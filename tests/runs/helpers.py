import json
from pathlib import Path

import numpy as np

import compstruct as cs
from compstruct.io.raster import dotplot


def small_search():
    return cs.StringSearch(length=16, symbols=4, population=20, offspring=10)


def total(batch):
    return batch.sum(axis=1)


def small_image_search(seed=0):
    return cs.ImageSearch(size=16, population=8, seed=seed)


def edges(images):
    return np.abs(np.diff(images, axis=1)).mean(axis=(1, 2, 3))


def contents(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def outcome(folder):
    """The files, less the previous checkpoints: only those depend on when a run was saved."""
    return {name: content for name, content in contents(folder).items() if "previous" not in name}


def result_in(folder):
    return json.loads(Path(folder, "result.json").read_text())


def stop_at(generation):
    return lambda run: run.generation == generation


def shrink_files(patch):
    """Small pictures, which are quick to save, and short blocks of history, so that a few rows fill some."""
    patch("compstruct.runs.folder.LARGE_SIDE", 40)
    patch("compstruct.runs.folder.TILE_SIDE", 16)
    patch("compstruct.runs.folder.dotplot_png", lambda string: dotplot(string).tobytes())
    patch("compstruct.runs.checkpoint.BLOCK_ROWS", 4)
