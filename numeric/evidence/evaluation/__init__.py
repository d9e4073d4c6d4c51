"""The value of each kind of term at a point. Importing a module enters the meanings in it."""

from numeric.evidence.evaluation import estimates, factorised, optimising, probability, quantiles, walks  # noqa: F401
