"""Priors that are given up to a factor: flat, Jeffreys's, and others that may have no finite mass."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.laws.written import Improper, Written
from derivations.typeset import plain
from lemmata.binding.draft import Draft
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notation import Stage, finishes, reads, restates
from lemmata.binding.notes import Convention
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled, rewritten
from lemmata.syntax.tree import Apply, Name, Node, Word, is_a, items, stem

_INFORMATION = "information about"  # the name of a call that no formula could write


@phrase(
    "(improper |non ?informative )?(jeffreys|flat|improper|non ?informative|reference|uniform)"
    " prior( (for|on) $)?"
)
def _prior(said: Said) -> list[Node] | None:
    if said.statement:
        return [] if c.is_link(said.statement, "propto") else None
    named = said.formulas[0] if said.formulas else said.subject
    parameter = named.inner if isinstance(named, Apply) else named
    if not c.is_variable(c.unsquared(parameter)) or not {"jeffreys", "flat"} & {*said.words.split()}:
        return None
    return said.state(r"p(x) \propto 1" if "flat" in said.words else r"p(x) \propto \sqrt{I(x)}", x=parameter)


@restates(Stage.NAMES)
def restate_priors(draft: Draft) -> None:
    held = {x for law in draft.laws for x in c.variables(c.value_of(law))}

    def restated(given: Node) -> list[Node] | None:
        if not c.is_link(given, "propto") or not isinstance(density := given.left, Apply):
            return None
        names = items(density.inner)
        if not is_a(density.head, Name, "p", "pi") or not all(c.unsquared(x) in held for x in names):
            return None
        moving = [each for each in names if c.unsquared(each) in c.variables(given.right)]
        if len(moving) > 1:
            return None

        def named(node: Node) -> Node | None:
            is_own = (
                isinstance(node, Apply)
                and stem(node.head).text in ("I", "Ical")
                and node.head not in draft.known
            )
            return (
                node.with_args(Word(_INFORMATION).at(node), node.args[1])
                if is_own and node.args[1].args[0] in moving
                else None
            )

        formula = rewritten(given.right, named)
        return [
            filled(
                r"f(x) \propto d" if x in moving or not at + len(moving) else r"f(x) \propto 1",
                given,
                f=density.head,
                x=x,
                d=formula,
            )
            for at, x in enumerate(names)
        ]

    draft.change_givens(restated)


@reads(Apply)
def _information(scope: Scope, node: Apply) -> Any:
    """The law that it is about has yet to be read."""
    return t.Call(_INFORMATION, scope.read(node.inner)) if is_a(node.head, Word, _INFORMATION) else None


@finishes
def as_kernels(scope: Scope, terms: list[Any]) -> list[Any]:
    """A posterior does not depend on the prior's constant, which need not exist."""
    model = scope.model
    asked = [x for each in terms for x in t.subterms(unfolded(model, each)) if isinstance(x, t.Conditional)]
    for at, draw in enumerate(scope.draws):
        children = [each for each in model.draws if draw.variable in model.unfold(each.law).free_symbols]
        if not children or (kernel := _kernel(draw.law)) is None:
            continue
        x, data = kernel.variable, set().union(*(each.names for each in children))
        if not asked or not all(data & each.given.free_symbols for each in asked):
            if any(each.name == _INFORMATION for each in kernel.atoms(t.Call)):
                raise scope.statement.unreadable("a question about the posterior, under Jeffreys's prior")
            continue
        facts = [
            *draw.law.support.conditions(draw.variable),
            *(y for each in children for y in each.law.conditions()),
        ]
        lower, upper = scope.bounds_in([y for y in facts if y.free_symbols == {draw.variable}], draw.variable)
        calls = {
            y: _fisher(scope, children, draw.variable, x)
            for y in kernel.atoms(t.Call)
            if y.name == _INFORMATION
        }
        law = Improper(
            kernel.with_body(t.substitute(kernel.body, calls, evaluate=False)), lower, upper, draw.law.args[3]
        )
        scope.draws[at] = replace(draw, law=law)
        if (lower, upper) != draw.law.args[1:3]:
            scope.notes.append(
                Convention(f"the prior of {draw.variable} is on the values that its laws allow")
            )
    return terms


def _kernel(law: Any) -> t.Formula | None:
    """The f of a density that was read as f / ∫ f."""
    if type(law) is not Written:
        return None
    formula, *ends, _ = law.args
    for total in formula.body.atoms(t.IntegralOver):
        if (
            total.args[1:] == (formula.variable, *ends)
            and t.evaluated(formula.body * total / total.body) == 1
        ):
            return formula.with_body(total.body)
    return None


def _fisher(scope: Scope, children: list[t.Draw], parameter: sp.Symbol, value: sp.Symbol) -> sp.Expr:
    """In one observation. Left as a mean, it would stand under a root that no rule could show defined."""
    from derivations.tactics import NoClosedForm, solve

    law = t.substitute(children[0].law, {parameter: value})
    ends = sp.Tuple(law.support.lower, law.support.upper)
    if (
        len(children) > 1
        or law.shape
        or ends.has(value)
        or scope.model.is_random(t.substitute(law, {value: sp.Dummy()}))
    ):
        raise scope.statement.unreadable(
            "one law, with one unknown parameter and a fixed support, for Jeffreys's prior"
        )
    y = t.fresh(t.symbol("y@"), law)
    log = sp.expand_log(sp.log(law.density(y)), force=True)
    inside = [
        x
        for each, domain in zip(law.args, law.parameters.values(), strict=True)
        for x in domain.interior.conditions(each)
    ]
    try:
        found = solve(t.ExpectUnder(log.diff(value) ** 2, y, law), t.Model.of(*scope.facts, *inside))
    except NoClosedForm:
        raise scope.statement.unreadable("a law whose Fisher information has a closed form") from None
    shown = plain(t.rename(found.result, {value: parameter}))
    scope.notes.append(Convention(f"the Fisher information about {parameter} is derived to be {shown}"))
    return found.result
