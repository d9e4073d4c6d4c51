"""Inside a probability, C_k says that one variable, the class, has the value k."""

from __future__ import annotations

from lemmata.binding.notation import shorthand
from lemmata.binding.notations.shorthand import Place
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Apply, Node, Sub, stem


@shorthand(Apply)
def _as_values_of_the_class(node: Apply, place: Place) -> Node | None:
    if stem(node.head).text not in customs.DENSITY:
        return None
    classes = (x for x in c.parameters_of(node) if isinstance(x, Sub) and x.base.text in customs.CLASS)
    values: dict[Node, Node] = {
        x: c.relation(x.base, "=", x.script) for x in classes if x not in place.stated
    }
    return node.with_args(node.head, replaced(node.argument, values)) if values else None
