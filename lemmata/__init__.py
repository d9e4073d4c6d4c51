"""Derive, check and run the formulas of probability."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lemmata.clashes import refuse_clashes

if TYPE_CHECKING:
    from lemmata.answer import Answer, derive
    from lemmata.documents import check
    from lemmata.verdict import Status, Verdict
    from lemmata.verifying import verify

__all__ = ["Answer", "Status", "Verdict", "check", "derive", "verify"]

_MODULES = {
    "Answer": "answer",
    "derive": "answer",
    "check": "documents",
    "Status": "verdict",
    "Verdict": "verdict",
    "verify": "verifying",
}

refuse_clashes()


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
