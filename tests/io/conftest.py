import pytest

import compstruct as cs


@pytest.fixture
def saved_as(tmp_path):
    def save(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.fixture
def record(saved_as):
    """Save the content under this name, and read its one record."""

    def read(name, content, **options):
        [only] = cs.read(saved_as(name, content), **options)
        return only

    return read
