"""Every true formula of pairs.txt is supported and its false twin refuted, by the judge alone."""

from pathlib import Path

import pytest

from lemmata.reading import read_claim
from numeric.evidence import judge

LINES = Path(__file__).with_name("pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = {number: line for number, line in enumerate(LINES, 1) if line and not line.startswith("#")}


def verdict(claim, givens):
    reading = read_claim(claim, givens)
    (link,) = reading.claims
    return judge(link, reading.model)


@pytest.mark.parametrize("line", PAIRS.values(), ids=[f"line {number}" for number in PAIRS])
def test_pair(line):
    listed, formulas = line.split("|- ", 1)
    givens = [given for given in listed.split(";;") if given.strip()]
    start, true_end, false_end = formulas.split("@@")
    true, false = verdict(start + true_end, givens), verdict(start + false_end, givens)
    assert (true.status, false.status) == ("supported", "refuted"), (true, false)
