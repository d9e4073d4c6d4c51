"""The independent judge: it evaluates a claim as written, and shares no code with the prover."""

from numeric.evidence.judging import evaluate, judge
from numeric.evidence.verdict import Counterexample, Effort, Evidence
from numeric.evidence.work import Undefined, Unevaluable

__all__ = ["Counterexample", "Effort", "Evidence", "Undefined", "Unevaluable", "evaluate", "judge"]
