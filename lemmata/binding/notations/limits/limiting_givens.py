"""Givens that are limits. Each is met by one plain model, which a limit cannot tell from the others."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates, states
from lemmata.binding.notations.limits.convergence import mode_of
from lemmata.binding.notes import Convention
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import (
    ONE,
    Apply,
    Frac,
    Group,
    Name,
    Node,
    Sum,
    Unary,
    factors,
    is_a,
    stem,
    ungrouped,
)


def _deviation(statistic: Node) -> Node | None:
    """The T - θ of c (T - θ) / d."""
    parts = factors(statistic.above if isinstance(statistic, Frac) else statistic)
    parts = tuple(x.argument if isinstance(x, Apply) else x for x in parts)
    sums = [each for each in parts if isinstance(inner := ungrouped(each), Sum) and len(inner.terms) == 2]
    fits = (
        len(sums) == 1
        and c.is_variable(ungrouped(sums[0]).args[0])
        and is_a(ungrouped(sums[0]).args[1], Unary, "-")
    )
    return sums[0] if fits else None


def _asymptotically_normal(draft: Draft, given: Node) -> list[Node] | None:
    """A limit of a smooth function of T is the same for every T with this limit law, so T is made normal."""
    law = c.value_of(given)
    is_normal = isinstance(law, Apply) and law.head.text in ("N", "Ncal") and len(c.parameters_of(law)) == 2
    if not c.is_link(given, "to") or not is_normal or draft.laws:
        return None
    is_asked = draft.claims and all(mode_of(each) in ("law", "probability") for each in draft.claims)
    if not is_asked or (deviation := _deviation(given.left)) is None:
        return None
    (name, centre), (mean, variance) = ungrouped(deviation).args, c.parameters_of(law)
    scale = replaced(given.left, {deviation: Group("()", (ONE,)).at(deviation)})
    if name in draft.known or name in c.variables(scale):
        return None
    draft.notes.append(
        Convention(f"{name.written} is taken to be exactly normal, which changes no limit law")
    )
    parts = {"T": name, "a": centre.args[0], "m": mean, "v": variance, "s": scale}
    return [filled(r"T \sim N(a + \frac{m}{s}, \frac{v}{(s)^2})", given, **parts)]


def _rare_events(draft: Draft, given: Node) -> list[Node] | None:
    """n p → λ, where only the limit of a law or of a probability is asked for."""
    if (
        not c.is_link(given, "to", "=")
        or len(parts := factors(given.left)) != 2
        or not is_a(parts[0], Name, "n")
    ):
        return None
    chance = parts[1]
    is_of_trials = any(c.parameters_of(c.value_of(each)) == list(parts) for each in draft.laws)
    subjects = [c.subject_of(each) for each in draft.claims if c.is_link(each, "to")]
    is_plain = all(
        x in draft.known or isinstance(x, Apply) and stem(x.head).text in customs.DENSITY for x in subjects
    )
    if (
        not is_of_trials
        or not subjects
        or len(subjects) < len(draft.claims)
        or not is_plain
        or chance in draft.known
    ):
        return None
    draft.notes.append(Convention(f"{chance.written} is taken to be {given.right.written} / n"))
    return [filled(r"p = \frac{l}{n}", given, p=chance, l=given.right)]


@states
def _other_limit(scope: Scope, given: Node) -> bool:
    if mode_of(given):
        raise given.unreadable(
            r"a law. A limit is read as a given only like \sqrt{n}(T - \theta) \to N(0, v),"
            " alone, and for a claim about a limit"
        )
    return False


@restates(Stage.NAMES)
def meet_limits(draft: Draft) -> None:
    is_alone = sum(bool(mode_of(each)) for each in draft.givens) <= 1  # two limits say nothing of a joint law
    for restate in [_rare_events, *[_asymptotically_normal] * is_alone]:
        draft.change_givens(partial(restate, draft))
