"""A small grammar for what books say in words, with one entry for each meaning.

A sentence is a subject and then predicates: "A is symmetric and has rank r". It is understood only if every
word belongs to some predicate. The entries are in `notations/`.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass

from lemmata.binding import notation
from lemmata.binding.draft import Draft
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import EMPTY, Dots, Name, Node, Number, Prose, Relation, Sentence, items, stem

_IDLE_WORDS = frozenset(
    {"is", "are", "be", "let", "a", "an", "the", "has", "have", "that", "which", "all", "both"}
)
_JOINTS = re.compile(r"(?:(?:and|with|of) )*")
_TYPED_FORMULA = re.compile(r"(?<!\S)(\d+(?:\.\d+)?|[b-zB-Z])(?![^\s,])(?! (?:distr|law|stat))")
_SLOT = re.compile(r"\$(\d+)")


@dataclass(frozen=True)
class Said:
    """One predicate of a sentence."""

    draft: Draft | None  # the other givens, if there are any
    sentence: Sentence
    subject: Node
    words: str  # that it matched, with $ for each formula
    formulas: tuple[Node, ...]
    statement: Node  # the formula that opens the sentence, if that states something by itself

    def state(self, template: str, **parts: Node) -> list[Node]:
        """The statements in a template, where x stands for the subject and a, b for the formulas."""
        slots = dict(zip("ab", self.formulas, strict=False))
        return c.statements(filled(template, self.sentence, **{"x": self.subject, **slots, **parts}))

    def of_each(self, template: str) -> list[Node]:
        return [statement for member in self.members for statement in self.state(template, x=member)]

    @property
    def members(self) -> list[Node]:
        """The names that the subject lists. X_1, ..., X_n stand as X_i."""
        listed = items(self.subject)
        if any(isinstance(each, Dots) for each in listed):
            return [filled("X_i", self.subject, X=stem(listed[0]))]
        return list(listed)


Meaning = Callable[[Said], list[Node] | None]
_ENTRIES: list[tuple[re.Pattern[str], Meaning]] = []


def phrase(pattern: str) -> Callable[[Meaning], Meaning]:
    """Register a predicate. The pattern is a regular expression over lower-case words, and $ a formula.

    It leaves out articles, "be" and "have". The function gives the statements that the predicate means.
    One whose subject and sign are those of the opening statement takes the place of that.
    """

    def register(meaning: Meaning) -> Meaning:
        _ENTRIES.append((re.compile("(?:" + pattern.replace("$", r"\$\d+") + ") "), meaning))
        return meaning

    return register


def understood(sentence: Sentence, draft: Draft | None = None) -> list[Node] | None:
    """The plain statements that a sentence means, with its opening one. None if it is not understood."""
    notation.load()
    parts = [each for part in sentence.parts for each in _with_formulas_apart(part)]
    while parts and isinstance(parts[0], Prose) and not _words(parts[0].text):
        parts.pop(0)
    opening = EMPTY if not parts or isinstance(parts[0], Prose) else parts.pop(0)
    if not opening and len(parts) == 2 and c.is_variable(parts[1]):
        opening = parts.pop()  # as in "for binary x"
    statement = opening if isinstance(opening, Relation) else EMPTY
    text = "".join(_words(x.text) if isinstance(x, Prose) else f"${at} " for at, x in enumerate(parts))
    found: list[Node] = []
    at = 0
    while (at := _JOINTS.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        matches = [(match, meaning) for pattern, meaning in _ENTRIES if (match := pattern.match(text, at))]
        for match, meaning in sorted(matches, key=lambda each: -each[0].end()):
            formulas = tuple(parts[int(each)] for each in _SLOT.findall(match[0]))
            subject = c.subject_of(statement) if statement else opening
            said = Said(draft, sentence, subject, _SLOT.sub("$", match[0]).strip(), formulas, statement)
            if (meant := meaning(said)) is not None:
                break
        else:
            return None
        if any(_restates(each, statement) for each in meant):
            statement = next(each for each in meant if _restates(each, statement))
        found += [each for each in meant if each is not statement]
        at = match.end()
    return [statement] * bool(statement) + found if text else None


def _with_formulas_apart(part: Node) -> list[Node]:
    """A number or a lone letter among the words is a formula, as in "has mean 0 and variance v"."""
    if not isinstance(part, Prose):
        return [part]
    pieces = _TYPED_FORMULA.split(part.text)
    kinds = (
        Prose if at % 2 == 0 else Number if each[0].isdigit() else Name for at, each in enumerate(pieces)
    )
    return [kind(each).at(part) for kind, each in zip(kinds, pieces, strict=True) if each.strip()]


def _restates(new: Node, old: Node) -> bool:
    signs = ["=" if each == "=d" else each for each in c.signs(new)]
    is_alike = bool(old) and (c.left_of(new), signs) == (c.left_of(old), c.signs(old))
    return is_alike and (c.value_of(new) == c.value_of(old) or "~" in c.signs(old))


def _words(prose: str) -> str:
    found = re.findall(r"[^\W_]+", prose.lower().replace(".", "").replace("'s", ""))
    return "".join(f"{each} " for each in found if each not in _IDLE_WORDS)
