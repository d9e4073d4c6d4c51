"""A search that runs out of work stops cleanly, wherever that happens, and leaves nothing behind."""

import pytest

from derivations.rules import replay
from derivations.tactics import NoClosedForm, find_proof, prove, questions, solve
from lemmata.reading import read_claim

READING = read_claim(r"E[\min(X, c)] = \frac{1 - e^{-a c}}{a}", [r"X \sim \mathrm{Exp}(a)", "c > 0"])
(CLAIM,), MODEL = READING.claims, READING.model


def test_running_out_of_work_harms_no_replay_and_no_later_search(monkeypatch):
    proof, outcomes = find_proof(CLAIM, MODEL), set()
    for work in (0, 7, 30, 90, 200, 400, 5000):
        with monkeypatch.context() as patch:
            patch.setattr(questions, "WORK_OF_A_PROOF", work)
            patch.setattr(questions, "WORK_OF_AN_ANSWER", work)
            outcomes.add(find_proof(CLAIM, MODEL))
            try:
                replay(solve(CLAIM.lhs, MODEL))
            except NoClosedForm as failure:
                replay(failure.partial)
            replay(proof)
    assert outcomes == {None, proof}


def test_a_search_that_breaks_down_finds_no_proof(monkeypatch):
    monkeypatch.setattr(questions, "work_out", lambda chain: 1 / 0)
    assert prove(CLAIM, MODEL) is None
    with pytest.raises(ZeroDivisionError):
        find_proof(CLAIM, MODEL)
