"""O(·), o(·) and approximations in a stated regime, each as a claim about the limit of a ratio."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context, NoForm, Unmet
from derivations.terms.asymptotics import LimitInProbability, Tightness
from derivations.theories.expansions import Expansion, approaching, deepening
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions.calls import number
from lemmata.binding.notation import asserts, restates_claim
from lemmata.binding.notations.limits.convergence import approaches, growing, require_sequence, size_in
from lemmata.binding.notes import Convention, Guess
from lemmata.binding.probability.laws import spells_law
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    ONE,
    ZERO,
    Apply,
    Binary,
    Frac,
    Name,
    Node,
    Relation,
    Sub,
    Sum,
    Unary,
    is_a,
    label,
    stem,
    walk,
)

_SIGN = "expands"  # of a restated claim. Its notes are the approach


def _remainders(draft: Draft | None, side: Node) -> list[Apply]:
    own = draft.known if draft else set()
    calls = (each for each in walk(side) if isinstance(each, Apply) and each.argument.text == "()")
    return [
        each
        for each in calls
        if is_a(stem(each.head), Name, "O", "Ocal", "o") and each.head not in own
        if each.head == stem(each.head) or _is_in_probability(each)
    ]


def _is_in_probability(remainder: Apply) -> bool:
    return isinstance(remainder.head, Sub) and label(remainder.head.script) in ("p", "P", "Pbb")


def _guessed_approach(draft: Draft, claim: Relation, remainder: Apply) -> Node:
    """A size grows. Any other letter goes where the remainder is small."""
    letters = [each for each in c.variables(remainder.inner) if each.text not in ("log", "ln", "e")]
    if _is_in_probability(remainder) or not letters and (draft.laws or "n" in c.names(claim)):
        return growing(draft, claim)
    if len(set(letters)) != 1:
        raise remainder.unreadable(r"a given that says what tends to a limit, as in n \to \infty")
    is_inverse = any(isinstance(x, Frac | Unary) or is_a(x, Binary, "/") for x in walk(remainder.inner))
    template = r"x \to \infty" if letters[0].text in customs.SIZE or is_inverse else r"x \to 0"
    draft.notes.append(Guess(f"{letters[0].written} tends to {'0' if template[-1] == '0' else 'infinity'}"))
    return filled(template, remainder, x=letters[0])


@restates_claim
def _with_regime(draft: Draft, claim: Node) -> list[Node] | None:
    if not c.is_link(claim, "=", "approx", "~") or claim.sign.text == "~" and not draft.laws:
        return None
    found, remainders = approaches(draft, claim), _remainders(draft, claim.right)
    if (
        claim.sign.text == "="
        and not remainders
        or claim.sign.text == "~"
        and any(map(spells_law, walk(claim.right)))
    ):
        return None
    found = found or [_guessed_approach(draft, claim, each) for each in remainders[:1]]
    if len(found) != 1 or len(remainders) > 1 or _remainders(draft, claim.left):
        if remainders:
            raise remainders[0].unreadable(
                "one remainder, on the right, and one letter that tends to a limit"
            )
        return None
    approach = found[0]
    is_positive = (c.is_link(x, ">") and x.args[::2] == (approach.args[0], ZERO) for x in draft.givens)
    sides = [approach, *[filled(r"x \downarrow 0", approach, x=approach.args[0])] * any(is_positive)]
    notes = (*(sides if approach.args[2] == ZERO else sides[:1]), claim.sign.with_args())
    return [claim.with_args(claim.left, claim.sign.with_text(_SIGN).with_args(*notes), claim.right)]


@asserts
def _expansion(scope: Scope, link: Relation) -> list[t.Claim] | None:
    if link.sign.text != _SIGN:
        return None
    *_, approach, sign = link.sign.notes
    if remainders := _remainders(None, link.right):
        return [_with_remainder(scope, link, approach, remainders[0])]
    limit = _near(scope, approach, link.left, link.left)
    left, right = limit.body, _near(scope, approach, link.right).body
    if sign.text == "~":
        return [t.Claim(limit.with_body(a.divided(scope, link, left, right)), "=", sp.S.One)]
    scope.notes.append(Convention("an approximation is right if its error is small beside its smallest term"))
    ratios = (a.divided(scope, link, a.minus(left, right), each) for each in _smallest(scope, limit, right))
    return [t.Claim(limit.with_body(sp.Abs(each, evaluate=False)), "=", sp.S.Zero) for each in ratios]


def _near(scope: Scope, approach: Node, node: Node, subject: Node | None = None) -> Any:
    """The limit of a node. A `subject` must be described well enough to have one."""
    limit = scope.read(filled(r"\lim_{s} (x)", node, s=approach, x=node))
    model, x = scope.model, limit.variable
    if t.is_matrix(limit):
        raise node.unreadable("an expansion of a number")
    if x.name in customs.SIZE and limit.point is sp.oo and model.draws:
        scope.facts += t.SIZES.conditions(x)
    if subject is not None:
        body = model.unfold(limit.body)
        unknown = (
            y for y in t.subterms(body) if isinstance(y, t.Entry) and y.has(x) and not model.is_random(y)
        )
        is_moving = x in body.free_symbols or t.contains(body, t.Conditional)
        if not is_moving or any(each.family not in model.recurrences for each in unknown):
            raise subject.unreadable(f"a formula in {x}, or a given that defines this")
    return limit


def _with_remainder(scope: Scope, link: Relation, approach: Node, remainder: Apply) -> t.Claim:
    """a = b + c O(r) says that (a - b) / (c r) stays bounded."""
    without, with_one = (replaced(link.right, {remainder: each}) for each in (ZERO, remainder.argument))
    rate: Node
    summands = link.right.terms if isinstance(link.right, Sum) else (link.right,)
    rest = [each for each in summands if each not in (remainder, Unary("-", (remainder,)))]
    if len(rest) < len(summands):
        without, rate = Sum("", tuple(rest)).at(link.right) if rest else ZERO, remainder.argument
    else:
        rate = filled("x - (y)", remainder, x=with_one, y=without)
    gap = filled("x - (y)", link.left, x=link.left, y=without) if rest else link.left
    ratio = (
        gap
        if remainder.inner == ONE and rate == remainder.argument
        else filled(r"\frac{x}{y}", gap, x=gap, y=rate)
    )
    is_small = stem(remainder.head).text == "o"
    if _is_in_probability(remainder):
        size, body = size_in(scope, link.sign), number(scope, ratio)
        require_sequence(scope, link.left, body, size)
        return t.Claim(
            (LimitInProbability if is_small else Tightness)(body, size), "=", sp.S(int(not is_small))
        )
    _near(scope, approach, link.left, link.left)
    limit = _near(scope, approach, ratio)
    limit = limit.with_body(sp.Abs(limit.body, evaluate=False))
    return t.Claim(limit, "=", sp.S.Zero) if is_small else t.Claim(limit, "<", sp.oo)


def _smallest(scope: Scope, limit: t.LimitOf, value: Any) -> list[Any]:
    """The terms that may be the smallest. A lone term with a limit also claims how that is approached."""
    x = limit.variable

    def tends_to(term: Any) -> Any:
        with suppress(NoForm, Unmet):
            context = Context.of(t.Model.of(*(each for each in scope.facts if not each.has(x))))
            u = context.fresh("t", term)
            near = t.substitute(
                scope.model.unfold(term), {x: approaching(u, limit.point, int(limit.side) or 1)}
            )
            return deepening(lambda depth: Expansion(u, context, depth).limit(near), 4)
        return None

    value = t.evaluated(value)
    terms = list(sp.Add.make_args(value))
    for factor in sp.Mul.make_args(value) if value.is_Mul else ():
        if factor.is_Add and factor.has(x) and 1 in factor.args and tends_to(factor) == 1:
            terms = [value / factor * each for each in factor.args]
    if len(terms) == 1 and (level := tends_to(value)) not in (None, 0, sp.oo, -sp.oo) and value.has(x):
        return [value - level]
    return [
        each for each in terms if not any(tends_to(other / each) == 0 for other in terms if other != each)
    ]
