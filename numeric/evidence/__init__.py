"""The independent judge: it evaluates a claim as written, and shares no code with the prover."""

from numeric.evidence.judging import evaluate, judge, truths
from numeric.evidence.search.quick_look import QuickLook, quick_look
from numeric.evidence.values.work import Undefined, Unevaluable
from numeric.evidence.verdict import Cause, Counterexample, Effort, Evidence, Gap

__all__ = [
    "Cause",
    "Counterexample",
    "Effort",
    "Evidence",
    "Gap",
    "QuickLook",
    "Undefined",
    "Unevaluable",
    "evaluate",
    "judge",
    "quick_look",
    "truths",
]
