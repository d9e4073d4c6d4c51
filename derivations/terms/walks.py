"""A walk on the whole numbers that moves by one step at most, and is stopped at two barriers."""

from __future__ import annotations

from derivations.terms.distributions import Scalar
from derivations.terms.operator import argument


class Stopped(Scalar):
    """The mean of what it earns: `wage` for each step, and at the end the prize of the barrier that it meets.

    It steps up and down with the chances `up` and `down`, and otherwise stays.
    """

    start = argument(0)
    lower = argument(1)
    upper = argument(2)
    up = argument(3)
    down = argument(4)
    wage = argument(5)
    lower_prize = argument(6)
    upper_prize = argument(7)
