"""Checking the mathematics of whole documents. Nothing here loads SymPy until a formula has to be judged."""

from lemmata.documents.findings import Assumption, Finding, Problem, Report
from lemmata.documents.formats.text import DocumentError
from lemmata.documents.running import check

__all__ = ["Assumption", "DocumentError", "Finding", "Problem", "Report", "check"]
