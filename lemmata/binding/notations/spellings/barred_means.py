"""A bar over a power or a product of samples' letters is the mean of its members."""

from __future__ import annotations

from typing import Any

from derivations import terms as t
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import variables
from lemmata.binding.notation import reads
from lemmata.binding.notes import Guess
from lemmata.binding.scope import Scope
from lemmata.syntax import trees
from lemmata.syntax.templates import barred_formula
from lemmata.syntax.tree import Name


@reads(Name)
def _mean_of_members(scope: Scope, node: Name) -> Any:
    symbols = scope.symbols
    if node.text in symbols.defined | symbols.drawn or not (body := barred_formula(node)):
        return None
    letters = [each.text for each in trees.variables(body) if isinstance(each, Name)]
    samples = {
        x: variables.sample(scope, x)
        for x in letters
        if (x, 0) in symbols.ranges and (x, 1) not in symbols.ranges
    }
    if len({(each.lower, each.upper) for each in samples.values()}) != 1:
        return None
    first = next(iter(samples.values()))
    with scope.binding({x: t.instance(each, first.variable) for x, each in samples.items()}):
        total = t.SumOver(scope.read(body), *first.args[1:])
    scope.notes.append(Guess(f"{node.written} is a mean over its sample"))
    return a.divided(scope, node, total, first.upper - first.lower + 1)
