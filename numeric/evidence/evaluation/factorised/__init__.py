"""Named distributions that are known by their factors. A factor with no formula is made up."""

from numeric.evidence.evaluation.factorised import masses, totals  # noqa: F401
