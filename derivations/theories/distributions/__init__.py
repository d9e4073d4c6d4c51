"""The sum and product rules, for distributions that are known by their factors.

`networks` writes a mass as a quotient of sums of products of factors, and `totals` brings such sums to a
normal form. An unstated factor becomes an arbitrary function, of which two things are used: it is positive,
and it adds up to 1 over its subjects.
"""

from derivations.theories.distributions.expansion import Expansion

__all__ = ["Expansion"]
