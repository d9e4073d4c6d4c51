"""The base of logarithms. Entropies are in nats, unless the logarithms beside them are in another base."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import sympy as sp
from sympy import S

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.notation import finishes, reads
from lemmata.binding.notes import Choice, Convention
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import Apply, Number, Prefix, Sub, Word, is_a, stem, walk

_INFORMATION = (t.Entropy, t.MutualInformation, t.Divergence, t.CrossEntropy)


@finishes
def in_the_base_of_the_logarithms(scope: Scope, terms: list[Any]) -> list[Any]:
    measured = [each for each in terms if t.contains(unfolded(scope.model, each), *_INFORMATION)]
    if not measured:
        return terms
    nodes = (node for each in (scope.statement, *scope.symbols.givens) for node in walk(each))
    heads = {
        each.head
        for each in nodes
        if isinstance(each, Apply | Prefix) and stem(each.head).text in ("log", "ln")
    }
    if len(heads) == 1 and isinstance(head := next(iter(heads)), Sub):
        base = scope.read(head.script)
        scope.notes.append(Convention(f"information is in base {base}, as the logarithms are"))
    elif not heads and any(each.is_number and each != 0 for each in terms if each not in measured):
        if scope.chooses(Choice("information", "in nats", "in bits")):
            return terms
        base = S(2)
    else:
        return terms

    def scaled(term: Any) -> Any:
        if isinstance(term, _INFORMATION):
            return a.times(term, a.raised(sp.log(base, evaluate=False), -1))
        parts = t.children(term)
        return (
            t.with_children(term, list(map(scaled, parts)), evaluate=False)
            if t.contains(term, *_INFORMATION)
            else term
        )

    scope.facts = list(map(scaled, scope.facts))
    scope.definitions = [replace(each, value=scaled(each.value)) for each in scope.definitions]
    return list(map(scaled, terms))


@reads(Apply, Prefix)
def _logarithm_of_a_number(scope: Scope, node: Apply | Prefix) -> Any:
    """Where there are only numbers, as in log 100 = 2, a school's or a programmer's base may be meant."""
    if not is_a(node.head, Word, "log") or c.names(scope.statement) != {"log"}:
        return None
    for base in (10, 2):
        if not scope.chooses(Choice("log", "natural", f"in base {base}")):
            return scope.read(filled(r"\log_{b}(a)", node, a=node.argument, b=Number(str(base))))
    return None
