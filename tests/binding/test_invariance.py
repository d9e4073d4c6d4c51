"""What must not change a verdict, and that no part of a given is lost."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from derivations.typeset import latex
from lemmata.binding.notes import Unused
from lemmata.reading import names, parse, read_claim
from lemmata.syntax.customs import CUSTOMS
from lemmata.syntax.vocabulary import GREEK
from numeric.evidence import Effort, judge

TEXTBOOK = [json.loads(line) for line in (Path(__file__).parent / "textbook.jsonl").read_text().splitlines()]
ROWS = st.sampled_from(TEXTBOOK)
CUSTOMARY = set().union(*CUSTOMS)
PLAIN = sorted(each for each in GREEK - CUSTOMARY - {"pi", "partial"} if each.islower())
UNRELATED = [
    r"\upsilon \sim N(0, 1)",
    r"\Upsilon \in \mathbb{R}^{2 \times 2}",
    r"\boldsymbol\upsilon^\top \boldsymbol\upsilon = 1",
    r"\upsilon = 3",
    r"\upsilon \text{ is a quaternion}",
]


def verdict(claim, givens):
    reading = read_claim(claim, givens)
    statuses = [judge(each, reading.model, effort=Effort.QUICK).status for each in reading.claims]
    return statuses, len(reading.ambiguities), len(reading.doubts)


def meaning(claim, givens):
    """Equal meanings have equal verdicts, since searches are seeded."""
    reading = read_claim(claim, givens)
    model = reading.model
    parts = (
        model.draws,
        model.definitions,
        model.facts,
        model.arbitrary,
        reading.ambiguities,
        reading.doubts,
    )
    return reading.claims, *map(set, parts)


@settings(max_examples=30)
@given(st.sampled_from([each for each in TEXTBOOK if r"\lambda" in each["claim"]]), st.permutations(PLAIN))
def test_renaming_a_letter_changes_nothing(row, letters):
    """The letter lambda only makes room here: it is customary, and the two that take its place are not."""
    texts = [row["claim"], *row["given"]]
    first, second = (
        [re.sub(r"\\lambda(?![a-z])", rf"\\{new} ", text) for text in texts] for new in letters[:2]
    )
    assume(not any(f"\\{each}" in text for each in letters[:2] for text in texts))
    assert verdict(first[0], first[1:]) == verdict(second[0], second[1:])


@settings(max_examples=150)
@given(ROWS, st.randoms(use_true_random=False))
def test_the_order_of_the_givens_changes_nothing(row, random):
    shuffled = random.sample(row["given"], len(row["given"]))
    assert meaning(row["claim"], shuffled) == meaning(row["claim"], row["given"])


@settings(max_examples=150)
@given(ROWS, st.sampled_from(UNRELATED))
def test_a_given_about_other_letters_changes_nothing(row, other):
    more, usual = (row["claim"], [other, *row["given"]]), (row["claim"], row["given"])
    assert meaning(*more) == meaning(*usual) or verdict(*more) == verdict(*usual)


def _everything_said(reading):
    model = reading.model
    terms = [*model.draws, *model.definitions, *model.facts, *reading.claims]
    return " ".join([*map(latex, terms), *(each.text for each in reading.notes)])


@settings(max_examples=150)
@given(ROWS, st.randoms(use_true_random=False))
def test_every_number_of_a_given_matters(row, random):
    """If changing it changed neither the model nor a note, it would have been dropped."""
    places = [(at, x) for at, text in enumerate(row["given"]) for x in re.finditer(r"\d", text)]
    assume(places)
    at, digit = random.choice(places)
    changed = list(row["given"])
    changed[at] = changed[at][: digit.start()] + "7" + changed[at][digit.end() :]
    try:
        other = read_claim(row["claim"], changed)
    except ValueError:
        return
    assert _everything_said(other) != _everything_said(read_claim(row["claim"], row["given"]))


@pytest.mark.parametrize(
    "row", [each for each in TEXTBOOK if each["given"]][::3], ids=lambda row: row["claim"][:30]
)
def test_every_greek_letter_of_a_given_reaches_the_model_or_a_note(row):
    said = _everything_said(read_claim(row["claim"], row["given"]))
    letters = {name for text in row["given"] for name in names(parse(text)) if f"\\{name}" in text}
    assert {each for each in letters if each in GREEK and each not in said} == set()


@pytest.mark.parametrize(
    "words", ["is a martingale", "is truncated below", "(approximately)", r"dominates $Y$ stochastically"]
)
def test_every_word_of_a_given_is_used_or_named(words):
    for stated in (rf"X \text{{ {words}}}", rf"X \sim N(0, 1) \text{{ {words}}}"):
        (doubt,) = read_claim("E[X] = 0", [stated]).doubts[:1]
        assert all(word in doubt for word in re.findall("[a-z]{3,}", words))


def test_a_given_that_is_not_needed_is_named():
    (unused,) = read_claim("(a + b)^2 = a^2", ["y > 0"]).noted(Unused)
    assert unused.written == "y > 0"
