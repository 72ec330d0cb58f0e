import pytest


@pytest.fixture
def write(tmp_path):
    """Write text, as UTF-8 with its line ends untouched, or bytes; give the path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
