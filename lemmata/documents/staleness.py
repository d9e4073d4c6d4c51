"""Signs that a letter has moved on since the page gave it a law or a meaning."""

from __future__ import annotations

import re

from lemmata.documents.page import Entry, Given, Page
from lemmata.documents.statements import expression_of
from lemmata.syntax import trees
from lemmata.syntax.tree import Apply, Listing, Prefix, is_a, stem, walk

_FURTHEST = 25  # sentences
_INTRODUCED = re.compile(
    r"(?i)(?:\b(?:let|suppose|assume|consider|if)\b[a-z ]{0,40}|[设若令]|如果|随机变量)\s*⟦(\d+)⟧"
    r"\s*(?:(?:be|is|has|denotes?|follows?|takes?|counts?)\b|[为是表服的])"
)
# A law's names in prose, and how its name starts in a formula
_LAWS = {
    r"log-?normal|对数正态": ("logn", "ln"),
    r"(?<!log-)normal(?![i])|gaussian|正态|高斯": ("n", "gauss", "mvn"),
    "exponential(?:ly)? (?:dis|ran|law)|指数分布": ("exp",),
    "poisson|泊松": ("po",),
    "bernoulli|伯努利|两点分布": ("ber", "bin"),
    "binomial (?:dis|ran|law)|二项分布": ("b", "n"),
    "geometric (?:dis|ran|law)|几何分布": ("geo",),
    "gamma (?:dis|ran|law)|伽[马玛]分布": ("ga", "ig", "inv"),
    "beta (?:dis|ran|law)|贝塔分布": ("be",),
    "uniform|均匀": ("u",),
    "laplace|拉普拉斯": ("lap",),
    "cauchy (?:dis|ran|law)|柯西分布": ("cau",),
}


def is_stale(page: Page, given: Given, entry: Entry) -> bool:
    """Whether a given is too doubtful, at a later statement, to refute that with."""
    if given.entry.kind == "given":
        return False
    start, end = given.entry.cues.sentence, entry.cues.sentence
    if not given.is_near(entry) or end - start > _FURTHEST:
        return True
    if entry.cues.varied and start < end:
        return True
    between = "".join(page.prose.sentences[start + 1 : end]) + entry.cues.lead * (start < end)
    own = set(map(trees.key, given.introduced))
    for found in _INTRODUCED.finditer(between):
        name = expression_of(page.passage.formulas[int(found[1])].text)
        if name and trees.is_name(name) and trees.key(name) in own:
            return True
    return given.kind == "law" and _names_another_law(given, between)


def _names_another_law(law: Given, words: str) -> bool:
    heads = [stem(each.head).text.lower() for each in walk(law.value) if isinstance(each, Apply | Prefix)]
    named = [
        (found.end(), starts)
        for names, starts in _LAWS.items()
        for found in re.finditer(names, words.lower())
    ]
    is_revised = bool(re.search("posterior|后验", words[-200:])) and not is_a(law.subject, Listing, "|")
    return is_revised or bool(named) and not "".join(heads[:1]).startswith(max(named)[1])
