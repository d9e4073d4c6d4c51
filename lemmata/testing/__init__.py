"""Assertions that test your own code against a formula or a law. They need Hypothesis."""

from lemmata.testing.computing import assert_computes
from lemmata.testing.sampling import assert_samples
from lemmata.testing.search import Untestable

__all__ = ["Untestable", "assert_computes", "assert_samples"]
