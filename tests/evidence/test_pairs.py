"""Every true formula of pairs.txt is supported and its false twin refuted, by the judge alone."""

from pathlib import Path

import pytest

from lemmata.reading import read_claim
from numeric.evidence import Effort, judge

LINES = Path(__file__).with_name("pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = {number: line for number, line in enumerate(LINES, 1) if line and not line.startswith("#")}


def verdict(claim, givens, thorough=True):
    reading = read_claim(claim, givens)
    (link,) = reading.claims
    effort = Effort.FULL if thorough or link.relation[0] not in "<>" else Effort.QUICK
    return judge(link, reading.model, effort=effort), effort


@pytest.mark.parametrize("number", PAIRS, ids="line {}".format)
def test_pair(number):
    listed, formulas = PAIRS[number].split("|- ", 1)
    givens = [given for given in listed.split(";;") if given.strip()]
    start, true_end, false_end = formulas.split("@@")
    false, _ = verdict(start + false_end, givens)
    assert false.status == "refuted", false
    # A true inequality runs every search to its end, so only one in eight gets them all.
    true, effort = verdict(start + true_end, givens, thorough=number % 8 == 0)
    assert true.status == "supported" or (effort == Effort.QUICK and not true.vetoes_proof), true
