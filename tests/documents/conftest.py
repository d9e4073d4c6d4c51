from concurrent.futures import ThreadPoolExecutor

import pytest

from lemmata.documents import check


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("LEMMATA_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def run():
    """`check` in this process, where SymPy is loaded already."""
    with ThreadPoolExecutor(1) as executor:
        yield lambda *paths, **options: check(*paths, **{"executor": executor, "cache": False} | options)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Writes files into an empty project, which is the working directory."""
    root = tmp_path / "project"
    (root / ".git").mkdir(parents=True)
    monkeypatch.chdir(root)

    def write(name, content):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    return write
