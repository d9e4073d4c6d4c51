import pytest
from hypothesis import given, reject, settings
from hypothesis import strategies as st

from derivations.results import CATALOGUE
from derivations.typeset import plain_prose
from numeric.evidence.experiments import EXPERIMENTS, FALSE_ALARM, compare
from numeric.evidence.experiments.bounds import Unsuitable
from tests.simulations.harness import FALSE_ALARM_RATE, SETTINGS_PER_RESULT, assert_agreement, reported, run
from tests.simulations.strategies import settings_of


def test_every_entry_has_an_experiment():
    assert set(EXPERIMENTS) == set(CATALOGUE)


@pytest.mark.parametrize("id", CATALOGUE)
def test_the_reported_setting_agrees_and_is_sharp(id):
    rows = reported(id)
    assert_agreement(rows)
    assert len(rows) <= 4
    for row in rows:
        assert 0 < row.tolerance < 0.2 * (abs(row.formula) or 0.1), row
        assert "\\" not in plain_prose(row.quantity + row.setting)


@pytest.mark.parametrize("id", CATALOGUE)
@settings(max_examples=SETTINGS_PER_RESULT)
@given(data=st.data())
def test_any_setting_agrees(id, data):
    try:
        rows = run(id, data.draw(settings_of(EXPERIMENTS[id])))
    except Unsuitable:
        reject()
    assert_agreement(rows)


def test_the_count_of_comparisons_keeps_the_false_alarm_rate():
    """A result runs at the drawn settings, at the report's, and compiled. The harness keeps a tally too."""
    rows, elsewhere = 4 * len(CATALOGUE), 200
    assert all(len(reported(id)) <= 4 for id in CATALOGUE)
    assert (rows * (SETTINGS_PER_RESULT + 2) + elsewhere) * FALSE_ALARM <= FALSE_ALARM_RATE <= 1e-6


def test_a_comparison_is_repeatable():
    assert compare(CATALOGUE["beta-posterior"]) == reported("beta-posterior")
