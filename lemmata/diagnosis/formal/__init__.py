"""Comparing two syntax trees at pseudo-random points, whatever notation they use.

A name with no fixed meaning gets a value, an unknown function a smooth one, a density a generic joint law,
and an integral or a sum with no range a few nodes. So a step that holds here follows by algebra, linearity
and the rules of probability alone. A step that fails here may still be true, by the value of an integral or
a moment: that is for the judge. A comparison takes under a millisecond, so many repairs can be screened.
"""

from lemmata.diagnosis.formal.choices import Choice, Kind
from lemmata.diagnosis.formal.comparing import Bench, Result
from lemmata.diagnosis.formal.survey import Facts

__all__ = ["Bench", "Choice", "Facts", "Kind", "Result"]
