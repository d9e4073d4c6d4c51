"""The names under which two modules still import the quick look."""

from numeric.evidence import QuickLook as Census
from numeric.evidence import quick_look as census

__all__ = ["Census", "census"]
