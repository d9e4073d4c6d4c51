"""How the simulation tests run an experiment, and what they may spend.

A comparison of a true formula fails with probability 1e-10 at most. These tests allow themselves 5,000
comparisons, so their false-alarm rate is 5e-7: half of the 1e-6 that the whole suite may have.
"""

from dataclasses import replace
from functools import cache

from derivations.results import CATALOGUE, Part
from numeric.evidence.experiments import EXPERIMENTS, FALSE_ALARM, compare
from numeric.evidence.experiments.formulas import Formulas

FALSE_ALARM_RATE = 5e-7
SETTINGS_PER_RESULT = 8
QUICK_DRAWS = 60_000
_compared = 0


def assert_agreement(rows):
    global _compared
    _compared += len(rows)
    assert rows
    assert [row for row in rows if not row.agrees] == []
    assert _compared * FALSE_ALARM <= FALSE_ALARM_RATE, "too many comparisons for the stated false-alarm rate"


@cache
def reported(id):
    return compare(CATALOGUE[id])


def run(id, setting):
    return EXPERIMENTS[id].run(Formulas(CATALOGUE[id], setting), QUICK_DRAWS)


def falsified(result, name, change):
    """The result, with `change` applied to what one part derives."""

    def altered(part):
        if not isinstance(part, Part) or part.name != name:
            return part
        *steps, last = part.derivation.steps
        wrong = change(last.after)
        assert wrong != last.after
        return replace(part, derivation=replace(part.derivation, steps=(*steps, replace(last, after=wrong))))

    return replace(result, work=lambda: map(altered, result.parts))
