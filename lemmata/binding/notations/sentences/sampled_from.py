"""A sample that is said to be iid, beside a formula for its distribution function or its density."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import Apply, Name, Word, is_a, items, stem


@restates(Stage.NAMES)
def give_sample_its_law(draft: Draft) -> None:
    """The parser ends a sentence at "with", so "iid with F(x) = ..." arrives as two givens."""
    for sample, formula in zip(draft.givens, draft.givens[1:], strict=False):
        call, first = c.defined_side(formula), items(c.subject_of(sample))[:1]
        if not c.is_link(sample, "perp") or not c.is_marked(sample, "iid") or sample.source != formula.source:
            continue
        if not isinstance(call, Apply) or not is_a(call.head, Name, "F", "f", "p") or not first:
            continue
        point, value = c.parameters_of(call)[0], c.value_of(formula)
        name = Word("law" + stem(first[0]).text).at(call)
        value = filled(r"\frac{d}{dx} [a]", value, x=point, a=value) if call.head.text == "F" else value
        density = c.qualified(
            c.relation(call.with_args(name, call.argument), "=", value), c.qualifiers(formula)
        )
        at = draft.givens.index(sample)
        draft.givens[at : at + 2] = [density, filled(r"x \sim f", sample, x=sample.left, f=name)]
        return
