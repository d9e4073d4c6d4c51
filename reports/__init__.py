"""Results written up for people: whole reports, and single entries to read or paste."""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reports.report import Report, ReportError, write_report
    from reports.show import display, render

__all__ = ["Report", "ReportError", "display", "render", "write_report"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("reports.show" if name in ("display", "render") else "reports.report"), name)
