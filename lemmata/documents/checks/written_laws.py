"""Formulas that a page offers as a law's density or moment, and the members of our laws that they may be."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cache, cached_property, lru_cache
from itertools import permutations
from typing import Any

import mpmath
import sympy as sp

from derivations import terms
from derivations.laws import Law
from derivations.laws.lookup import mentions
from lemmata.diagnosis import repairs
from lemmata.diagnosis.formal import Bench, Choice
from lemmata.diagnosis.formal.calls import compiled_density
from lemmata.diagnosis.formal.choices import AMBIGUITIES
from lemmata.diagnosis.formal.survey import is_average, is_density, split_at_bar
from lemmata.diagnosis.repairs import Edit, Slip
from lemmata.documents.checks.naming import introduces
from lemmata.documents.page import EQUAL, Entry, Page, is_law, spelled_laws
from lemmata.documents.prose import laws_named
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.tree import Node, is_a, stem
from numeric.evidence import Undefined, Unevaluable, evaluate

DENSITY = r"densit\w+|mass function|\bp\.?[dm]\.?f\b\.?|密度|分布律|分布列"
_DENSITY = re.compile(DENSITY, re.IGNORECASE)
_MEAN, _VARIANCE = re.compile(r"(?i)\bmean\b|expectation|均值|期望"), re.compile(r"(?i)\bvariance\b|方差")
_NEAR = 3  # sentences from a law's name to its formula
_MOST_LETTERS = 4
_POINTS = range(3)
Support = tuple[float, float, bool]  # its ends, and whether it is of whole numbers


class Quantity(Enum):
    DENSITY = "density"
    CDF = "distribution function"
    MGF = "moment generating function"
    MEAN = "mean"
    VARIANCE = "variance"


@dataclass(frozen=True)
class Offer:
    entry: Entry
    quantity: Quantity
    formula: Node  # in closed form
    point: Node | None
    conditions: tuple[Node, ...]
    choice: Choice | None = None

    @cached_property
    def letters(self) -> tuple[Node, ...]:
        return tuple(each for each in trees.variables(self.formula) if each != self.point)

    @cached_property
    def bench(self) -> Bench:
        return Bench((self.formula, self.formula), choices=frozenset(filter(None, [self.choice])))

    @cached_property
    def readings(self) -> list[Offer]:
        """Itself, and itself under each other way to read a slash or a logarithm."""
        return [self, *(replace(self, choice=x) for x in self.bench.choices.open if x.kind in AMBIGUITIES)]

    @property
    def is_called_density(self) -> bool:
        return self.quantity is Quantity.DENSITY and bool(_DENSITY.search(self.entry.cues.lead[-80:]))

    @cached_property
    def support(self) -> Support | None:
        """If a range of numbers is written with the formula."""
        for each in self.conditions:
            signs, sides = set(c.signs(each)), each.args[::2]
            if (
                c.is_link(each, "in")
                and each.left == self.point
                and isinstance(each.right, t.Group)
                and each.right.text != "{}"
            ):
                sides, signs = (
                    (*t.items(each.right.body)[:1], each.left, *t.items(each.right.body)[1:]),
                    {"<"},
                )
            if c.is_link(each, ">", ">="):
                sides, signs = (each.right, each.left, t.Name("infty")), {"<"}
            if (
                len(sides) == 3
                and sides[1] == self.point
                and signs <= {"<", "<="}
                and not trees.keys(*sides[::2])
            ):
                low, high = (
                    self.bench.value_at(x, {}) if "infty" not in t.label(x) else math.inf for x in sides[::2]
                )
                if low is not None and high is not None:
                    return -low if math.isinf(low) else low, high, False
        return None


@dataclass(frozen=True)
class Member:
    """A law whose parameters, in one convention, are the page's letters or standard values."""

    law: Any  # a subclass of Law
    rival: str
    parameters: tuple[Node | int, ...]

    def __str__(self) -> str:
        return f"the {self.law.title} law"

    @property
    def fixed(self) -> tuple[int | None, ...]:
        return tuple(each if isinstance(each, int) else None for each in self.parameters)


@lru_cache(maxsize=64)
def offer_of(page: Page, entry: Entry) -> Offer | None:
    statement, lead = entry.statement, entry.cues.lead[-80:]
    subject, formula = statement.sides[0], statement.sides[-1]
    if not subject or not formula or entry.continued or not set(statement.relations) <= set(EQUAL):
        return None
    conditions = list(statement.qualifiers)
    if isinstance(formula, t.Table) and formula.text == "cases":
        rows = [row.cells for row in formula.rows if t.items(row.cells[0])[:1] != (t.ZERO,)]
        if len(rows) != 1:
            return None
        formula, conditions = (
            t.items(rows[0][0])[0],
            [*conditions, *(x for cell in rows[0][1:] for x in t.items(cell))],
        )
    quantity, point = _quantity(subject, lead) if statement.signs else (Quantity.DENSITY, t.Name("x"))
    if not quantity or not statement.signs and not _DENSITY.search(lead[-20:]):
        return None
    offer = Offer(entry, quantity, formula, point, tuple(conditions))
    is_closed = not any(
        trees.is_operator(x)
        and stem(x.args[0]).text not in ("C", "Beta")
        or isinstance(x, t.Big | t.Integral | t.Dots | t.Derivative)
        for x in t.walk(formula)
    )
    if not is_closed or len(offer.letters) > _MOST_LETTERS or offer.bench.survey.ranks or not formula.args:
        return None
    return offer if point is None or point in trees.variables(formula) else None


def _quantity(subject: Node, lead: str) -> tuple[Quantity | None, Node | None]:
    if not trees.is_call(subject):
        # "The mean is m = ..." names the quantity in words.
        said = [
            (found.end(), kind)
            for words, kind in ((_MEAN, Quantity.MEAN), (_VARIANCE, Quantity.VARIANCE))
            for found in words.finditer(lead.rpartition("⟧")[2])
        ]
        is_fitting = len(said) == 1 and c.unsquared(subject).text == (
            "mu" if said[0][1] is Quantity.MEAN else "sigma"
        )
        return said[0][1] if is_fitting and (subject.args or subject.text == "mu") else None, None
    name, (before, _, _) = stem(subject.head).text, split_at_bar(subject.inner)
    point = before[0].right if c.is_link(before[0], "=", "<=") else before[0]
    if (
        len(before) != 1
        or not isinstance(point, t.Name)
        or is_law(subject)
        or is_a(subject.head, t.Postfix, "'")
        or isinstance(subject.head, t.Sup)
    ):
        return None, None
    if is_average(subject):
        return {"e": Quantity.MEAN, "v": Quantity.VARIANCE}.get(name[0].lower()) if point is before[
            0
        ] else None, None
    if name == "F" or c.is_link(before[0], "<="):
        return Quantity.CDF, point
    return Quantity.MGF if name == "M" else Quantity.DENSITY if is_density(
        subject
    ) or name == "f" else None, point


def members_for(page: Page, offer: Offer) -> list[Member]:
    """The law whose density is written before it in its section, or else those that are named near it."""
    entry = offer.entry
    earlier = [
        x
        for x in page.entries[: entry.order]
        if x.cues.section == entry.cues.section and x.blocks <= entry.blocks
    ]
    if offer.quantity is not Quantity.DENSITY:
        densities = (
            x for each in reversed(earlier) if (x := offer_of(page, each)) and x.quantity is Quantity.DENSITY
        )
        if density := next(densities, None):
            member = matching(density, density.formula, members_for(page, density))
            return [member] if member and set(offer.letters) <= set(density.letters) else []
    start = max(0, entry.cues.sentence - (_NEAR if offer.quantity is Quantity.DENSITY else 0))
    words = (
        "".join(page.prose.sentences[start : entry.cues.sentence]).rpartition("\f")[2]
        + page.prose.sentences[entry.cues.sentence]
    )
    # Books give a rare law's parameters in more ways than we know, and only a density has a mass to tell by.
    laws = [each for each in laws_named(words)[-2:] if each.is_usual or offer.quantity is Quantity.DENSITY]
    if offer.quantity is Quantity.DENSITY:
        drawn = [x for each in earlier[-3:] for x in each.givens if x.kind == "law"][-1:]
        laws += [
            law
            for each in drawn
            for part in t.walk(each.value)
            for law in spelled_laws(part)
            if part.start <= each.value.start + 12
        ]
        titles = [each.title for each in page.passage.formulas[entry.statement.formula].blocks if each.title]
        laws += [law for title in titles[-2:] for law, _, _ in mentions(title)] + [
            law for law, _, _ in mentions(words[-200:]) if law.is_usual
        ]
    return members(list(dict.fromkeys(laws)), offer.letters, offer.quantity is Quantity.DENSITY)


def members(laws: Sequence[type[Law]], letters: Sequence[Node], is_standard: bool) -> list[Member]:
    """With `is_standard`, a location may be 0 and a scale 1."""
    found = []
    for law in (each for each in laws if all(x.rank == 0 for x in each.parameters.values())):
        spare = len(law.parameters) - len(letters)
        if spare < 0 or spare and not is_standard:
            continue
        for rival in ("", *(each.key for each in law.rivals)):
            for chosen in dict.fromkeys(permutations([*letters, *[None] * spare])):
                standard = (int(domain.lower == 0) for domain in law.parameters.values())
                found.append(Member(law, rival, tuple(x or y for x, y in zip(chosen, standard, strict=True))))
    return found


@cache
def _sample(
    law: Any, rival: str, fixed: tuple[int | None, ...], number: int
) -> tuple[list[float], Any] | None:
    """Values of the parameters that the law allows, and the law that they give."""
    make: Any = next((each.law for each in law.rivals if each.key == rival), law)
    for attempt in range(12):
        values: list[Any] = []
        for k, (domain, value) in enumerate(zip(law.parameters.values(), fixed, strict=True)):
            place = (k * (1 + attempt % 2) + attempt // 2) % 3
            share = sp.Rational(23 + 19 * place + 6 * number, 100)
            free = (
                12 - 3 * place + number
                if domain.integer
                else share
                if domain.upper == 1 or attempt > 5
                else 4 + 3 * share
            )
            values.append(sp.S(free if value is None else value))
        try:
            member = make(*values)
            if all(bool(terms.evaluated(each).doit()) for each in member.conditions() if each.is_Relational):
                return list(map(float, values)), member
        except (TypeError, ValueError, ArithmeticError):
            continue
    return None


def _ends(member: Any) -> Support:
    return float(member.support.lower), float(member.support.upper), member.support.integer


@cache
def _expected(
    law: Any, rival: str, fixed: tuple[int | None, ...], quantity: Quantity, number: int
) -> tuple[list[float], float, float] | None:
    """Values of the parameters, a point, and the quantity there."""
    if not (sample := _sample(law, rival, fixed, number)):
        return None
    values, member = sample
    low, high, is_whole = _ends(member)
    start = low if math.isfinite(low) else min(high - 2, values[0] - 1)
    point = (
        start + (1 + number) % (high - start + 1)
        if is_whole
        else start + min(high - start, 2) * (0.3 + 0.2 * number)
    )
    try:
        if quantity is Quantity.DENSITY and (compiled := compiled_density(law, rival)):
            return values, point, compiled(point, *values)
        x, at = (
            terms.symbol("X"),
            sp.Rational(1 + number, 50) if quantity is Quantity.MGF else sp.nsimplify(point),
        )
        asked = {
            Quantity.DENSITY: lambda: member.density(at),
            Quantity.CDF: lambda: member.cdf(at),
            Quantity.MGF: lambda: terms.Expect(sp.exp(at * x)),
            Quantity.MEAN: lambda: terms.Expect(x),
            Quantity.VARIANCE: lambda: terms.Variance(x),
        }[quantity]()
        return (
            None
            if asked is None
            else (
                values,
                float(at),
                float(evaluate(asked, {}, terms.Model(draws=(terms.Draw(x, member),)), 12)),
            )
        )
    except (Undefined, Unevaluable, ArithmeticError, TypeError, ValueError):
        return None


def _values(offer: Offer, member: Member, values: Sequence[float], point: float) -> dict[Node, float]:
    found = {
        name: value for name, value in zip(member.parameters, values, strict=True) if isinstance(name, Node)
    }
    return found | ({offer.point: point} if offer.point else {})


def matching(offer: Offer, formula: Node, members: Sequence[Member]) -> Member | None:
    def agrees(offer: Offer, member: Member, number: int) -> bool:
        expected = _expected(member.law, member.rival, member.fixed, offer.quantity, number)
        found = expected and offer.bench.value_at(formula, _values(offer, member, *expected[:2]))
        return bool(expected and found and math.isclose(found, expected[2], rel_tol=1e-7))

    found = (x for way in offer.readings for x in members if all(agrees(way, x, k) for k in _POINTS))
    return next(found, None)


def near_miss(offer: Offer, members: Sequence[Member]) -> tuple[Edit, Member] | None:
    """One edit that makes a formula a member's. A density with mass 1 is some other law's, and no slip."""
    if trees.size(offer.formula) < (6 if offer.quantity is Quantity.DENSITY else 4):
        return None
    model = t.gathered(t.Listing, [*offer.letters, offer.point or t.ONE], ",")
    for edit in repairs.edits((t.EMPTY, offer.formula), {1: model}, unlikely=len(members) < 20):
        if edit.slip is not Slip.ORDER and (member := matching(offer, edit.mended[1], members)):
            is_kept = set(trees.variables(edit.mended[1])) >= set(offer.letters)
            if not is_kept:
                continue
            is_meant = offer.quantity is Quantity.DENSITY and (
                _may_have_mass_one(offer, member) or _may_be_weighted(offer, edit.mended[1])
            )
            return None if is_meant else (edit, member)
    return None


def _may_be_weighted(offer: Offer, density: Node) -> bool:
    """Whether it is a share of a density, as a part of a mixture is, and is not itself called one."""
    assert offer.point
    lead = offer.entry.cues.lead
    if introduces(lead, rf"(?:\w+ )?(?:{DENSITY}|distribution|分布)"):
        return False
    points = ({**dict.fromkeys(offer.letters, 0.6), offer.point: x} for x in (0.3, 0.5))
    a, b, x, y = (offer.bench.value_at(each, at) or 0 for at in points for each in (offer.formula, density))
    return 0 < a < b and math.isclose(a * y, b * x)


def _may_have_mass_one(offer: Offer, member: Member) -> bool:
    sample = _sample(member.law, member.rival, member.fixed, 0)
    assert sample
    values, (low, high, is_whole) = _values(offer, member, sample[0], 0), _ends(sample[1])
    starts = [low, 0, 1, *values.values(), *[-math.inf] * (not is_whole)]
    supports = [
        (start, end, is_whole)
        for start in dict.fromkeys(starts)
        for end in dict.fromkeys([high, math.inf, 0, 1])
        if start < end
    ]
    supports = [(*offer.support[:2], is_whole)] if offer.support and not is_whole else supports
    masses = (
        mass(way, values, each, math.inf)
        for way in offer.readings
        for each in supports
        if not is_whole or each[0] == int(each[0])
    )
    return any(each is not None and abs(each - 1) < 5e-3 for each in masses)


def mass(
    offer: Offer, values: Mapping[Node, float], support: Support, tolerance: float = 1e-3
) -> float | None:
    """To about four digits."""
    assert offer.point
    low, high, is_whole = support

    def density(x: float) -> float:
        return offer.bench.value_at(offer.formula, {**values, offer.point: float(x)}) or 0.0  # type: ignore[dict-item]

    if is_whole:
        return sum(map(density, range(int(low), int(min(high, low + 150)) + 1)))
    # The tangent brings an infinite range in, and a cut at each parameter keeps a kink off the nodes.
    cuts = sorted({low, high, *(each for each in (0.0, *values.values()) if low < each < high)})
    total, error = mpmath.fp.quad(
        lambda u: density(math.tan(u)) / math.cos(u) ** 2, list(map(math.atan, cuts)), error=True, maxdegree=4
    )
    return total if error < tolerance * max(1, abs(total)) else None
