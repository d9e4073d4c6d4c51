"""Normalising flows: the density of a vector that is an invertible function of another."""

from __future__ import annotations

from functools import partial

from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notations.distributions import calls
from lemmata.binding.notes import Guess
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.templates import filled, replaced
from lemmata.syntax.tree import EMPTY, Apply, Name, Node, label, stem, walk

_DENSITIES = {"p", "q"}


@restates(Stage.NAMES)
def read_flow(draft: Draft) -> None:
    """Only where the claims speak of both ends of the map, which they can only if it is one to one."""
    at: dict[Node, set[Node]] = {}
    for call in (each for tree in draft.statements for each in calls.calls_in(tree, _DENSITIES)):
        at.setdefault(call.args[1].args[0], set()).add(call)
    laws = {c.left_of(each): each for each in draft.laws}
    asked = {each for tree in draft.claims for each in walk(tree)}
    for given in (
        each for each in draft.givens if c.classify(each) == "definition" and _is_vector(c.left_of(each))
    ):
        image = c.left_of(given)
        sources = [x for x in dict.fromkeys(c.variables(c.value_of(given))) if x in laws or x in at]
        if len(sources) != 1 or not _is_vector(source := sources[0]) or at.keys() - {image, source}:
            continue
        base, other = (image, source) if image in laws else (source, image)
        is_asked = bool(at.get(other, set()) & asked) and (
            base in asked or base == image or len(draft.claims) == 1 and not c.signs(draft.claims[0])
        )
        if is_asked and other not in laws and len(at[other]) == 1 >= len(at.get(base, ())):
            _restate(
                draft,
                laws.get(base, EMPTY),
                at,
                base,
                other,
                filled(r"|\det \frac{\partial x}{\partial z}|", given, x=image, z=source),
                base == image,
            )
            draft.notes.append(
                Guess(f"{trees.shown(image)} is an invertible function of {trees.shown(source)}")
            )
            return


def _is_vector(node: Node) -> bool:
    return c.is_variable(node) and "bold" in stem(node).text


def _restate(
    draft: Draft, law: Node, at: dict[Node, set[Node]], base: Node, other: Node, stretch: Node, is_image: bool
) -> None:
    if calls.is_law(c.value_of(law)):
        density = calls.with_point(c.value_of(law), base)
    else:  # any positive function: that it adds up to 1 plays no part
        head = next((x.args[0] for x in at.get(base, ()) if isinstance(x, Apply)), c.head_of(c.value_of(law)))
        density = calls.called(Name(f"{label(head) or 'p'}@").at(head or base), [base])
        draft.givens.append(filled("f > 0", base, f=density))
    changed = filled(r"(f \cdot J)" if is_image else r"\frac{f}{J}", other, f=density, J=stretch)
    draft.givens = [each for each in draft.givens if each != law]
    draft.change_all(
        partial(replaced, parts=dict.fromkeys(at.get(base, ()), density) | dict.fromkeys(at[other], changed))
    )
    draft.givens = list(dict.fromkeys(draft.givens))
