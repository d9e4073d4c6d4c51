"""Limits of random sequences."""

from __future__ import annotations

from derivations.terms.operator import argument
from derivations.terms.probability import Conditional


class Asymptotic(Conditional):
    """What becomes of `body` as the whole number `size` grows, in the body and in the model alike.

    The body need only have a value with a probability that tends to 1.
    """

    arity = 2
    size = argument(1)


class LimitLaw(Asymptotic):
    """The claim that T converges in law to N(0, 1) is `LimitLaw(T, n) = Normal(0, 1)`."""


class LimitInProbability(Asymptotic):
    """A limit that is a constant."""


class AlmostSureLimit(Asymptotic):
    """A limit that is a constant."""


class Tightness(Asymptotic):
    """1 if the body is bounded in probability, and otherwise 0."""
