"""The independent judge: it evaluates a claim as written, and shares no code with the prover."""

from numeric.evidence.judging import evaluate, judge
from numeric.evidence.search.quick_look import QuickLook, quick_look
from numeric.evidence.values.work import Undefined, Unevaluable
from numeric.evidence.verdict import Counterexample, Effort, Evidence

__all__ = [
    "Counterexample",
    "Effort",
    "Evidence",
    "QuickLook",
    "Undefined",
    "Unevaluable",
    "evaluate",
    "judge",
    "quick_look",
]
