import io

import numpy as np
import pytest

from compstruct.io.options import ReadOptions
from compstruct.io.quantize import Quantizer
from compstruct.io.read import read_files
from compstruct.io.records import Failure, ImageRecord

from .files import RGB, npy, saved

QUANTIZER = Quantizer(size=64, intensities=4)


def read_input(file):
    [found] = read_files([file], ReadOptions(), QUANTIZER)
    if isinstance(found, Failure):
        raise ValueError(found.reason)
    return found.image if isinstance(found, ImageRecord) else found


@pytest.fixture
def read(tmp_path):
    def read(data, name="input.txt"):
        (tmp_path / name).write_bytes(data)
        return read_input(str(tmp_path / name))

    return read


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "TIFF", "WebP"])
def test_images_are_known_by_their_content(read, kind):
    image = read(saved(RGB, kind))
    assert (image.format, image.width, image.height, image.notes) == (kind, 28, 20, ())


def test_a_dash_is_standard_input(monkeypatch):
    def piped(data):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return read_input("-")

    assert piped("crème".encode("utf-16")).sequence == "crème"
    assert np.array_equal(piped(saved(RGB)).pixels, RGB // 85)


@pytest.mark.parametrize("content", ["1 2\n3 4\n5 6", '{"a": "b"}\n{"a": "c"}', "@r\nAC\n+\nII"])
def test_any_text_can_be_measured_as_it_is(record, content):
    assert record("a.txt", content, format="text").sequence == content


def test_text_under_an_image_name_is_refused(read):
    with pytest.raises(ValueError, match="despite its name"):
        read(b"<html>404 Not Found</html>", "photo.JPG")


def test_an_image_too_small_to_measure_is_refused(read):
    with pytest.raises(ValueError, match="only 28×15 pixels"):
        read(saved(RGB[:15]))


@pytest.mark.parametrize(("name", "message"), [("absent", "no such file"), (".", "folder")])
def test_what_is_not_a_file_is_refused(tmp_path, name, message):
    with pytest.raises(ValueError, match=message):
        read_input(str(tmp_path / name))


@pytest.mark.parametrize("grids", [None, True, False])
def test_an_array_can_be_measured_by_byte(saved_as, grids):
    path, quantizer = saved_as("a.npy", npy(RGB)), Quantizer(size=64, intensities=4, grids=grids)
    [found] = read_files([str(path)], ReadOptions(unit="byte"), quantizer)
    assert found.sequence == npy(RGB)
