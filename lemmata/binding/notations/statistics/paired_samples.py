"""A sample of pairs from a normal law in two dimensions, as a sample and its regression on it."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import Apply, Dots, Node, Sub, Sup, Table, items, stem, ungrouped


def _entries(node: Node) -> list[Node]:
    node = ungrouped(node.base if isinstance(node, Sup) else node)
    return [cell for row in node.rows for cell in row.cells] if isinstance(node, Table) else list(items(node))


def _as_regression(given: Node) -> list[Node] | None:
    if not c.is_link(given, "~") or not isinstance(law := given.right, Apply):
        return None
    listed, parameters = items(given.left), c.parameters_of(law)
    if stem(law.head).text not in ("N", "Ncal") or len(parameters) != 2 or len(listed) < 3:
        return None
    pair, mean, spread = _entries(listed[-1]), *map(_entries, parameters)
    if not isinstance(listed[-2], Dots) or list(map(len, (pair, mean, spread))) != [2, 2, 4]:
        return None
    if not all(isinstance(each, Sub) for each in pair) or spread[1] != spread[2]:
        return None
    parts = dict(zip("XYabuwv", (*map(stem, pair), *mean, *spread[:2], spread[3]), strict=True))
    stated = (
        r"X_1, \dots, X_n \overset{iid}{\sim} N(a, u)",
        r"Y_i \mid X_i \sim N(b + \frac{w}{u} (X_i - (a)), v - \frac{(w)^2}{u}), \quad i = 1, \dots, n",
    )
    return [c.statements(filled(each, given, n=pair[0].args[1], **parts))[0] for each in stated]


@restates(Stage.LAWS)
def split_pairs(draft: Draft) -> None:
    draft.change_givens(_as_regression)
