import pytest

from numeric.runtime.calls import callables
from numeric.runtime.loops import early


@pytest.fixture(params=["evaluated", "compiled"])
def both_ways(request, monkeypatch):
    """A function's first calls are answered without compiling, and its later ones by machine code."""
    monkeypatch.setattr(early, "CALLS", 0 if request.param == "compiled" else 10**9)
    callables.load.cache_clear()


@pytest.fixture
def compiled(monkeypatch):
    monkeypatch.setattr(early, "CALLS", 0)
