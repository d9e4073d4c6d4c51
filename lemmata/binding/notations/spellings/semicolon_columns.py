"""(a; b; c) is a column, as MATLAB and many books on machine learning write it."""

from __future__ import annotations

from typing import Any

from lemmata.binding.expressions import arrays
from lemmata.binding.notation import reads
from lemmata.binding.scope import Scope
from lemmata.syntax.tree import Group, Listing, Row, Table, is_a, items, joined


@reads(Group)
def _column(scope: Scope, node: Group) -> Any:
    if node.text not in ("()", "[]") or not is_a(node.body, Listing, ";"):
        return None
    rows = tuple(joined(Row, items(each)) for each in node.body.args)
    return arrays.table(scope, Table("matrix", rows).at(node))
