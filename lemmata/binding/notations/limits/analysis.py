"""Claims of analysis, restated as equations: limits, antiderivatives and equality up to a constant."""

from __future__ import annotations

from lemmata.binding.draft import Draft
from lemmata.binding.notation import restates_claim, restates_given
from lemmata.binding.probability.laws import spells_law
from lemmata.syntax import clauses as c
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Apply,
    Big,
    Integral,
    Name,
    Node,
    Prefix,
    Relation,
    Sum,
    Word,
    gathered,
    is_a,
    walk,
)


@restates_claim
def _limit(draft: Draft, claim: Node) -> list[Node] | None:
    """a_n -> L as n -> oo, and a_n ~ b_n, which says that their ratio tends to 1."""
    if not c.is_link(claim, "to", "~"):
        return None
    left, sign, right = claim.left, claim.sign, claim.right
    stated: list[Node] = [each for each in draft.givens if c.is_link(each, "to")]
    approaches: list[Node] = [each for each in sign.args if isinstance(each, Relation)]
    approaches = approaches or stated
    if sign.text == "~" and (draft.laws or any(map(spells_law, walk(right)))):
        return None
    if not approaches and sign.text == "~" and c.names(claim) - {"e", "pi", "Gamma", "ln", "log"} == {"n"}:
        approaches = [filled(r"n \to \infty", sign)]
    if len(approaches) != 1 or any(not isinstance(each, Relation) for each in sign.args):
        return None
    template = r"\lim_{s} (a) = b" if sign.text == "to" else r"\lim_{s} \frac{a}{b} = 1"
    limit = filled(template, sign, s=approaches[0], a=left, b=right)
    return [limit.spanning(claim.start, claim.end)]


@restates_claim
def _up_to_a_constant(draft: Draft, claim: Node) -> list[Node] | None:
    """log p(x) = ... + const says that p(x) is proportional to the exponential of the rest."""
    if not c.is_link(claim, "=") or not isinstance(claim.left, Prefix) or not isinstance(claim.right, Sum):
        return None
    (log, density), (*terms, constant) = claim.left.args, claim.right.args
    is_density = isinstance(density, Apply) and is_a(density.head, Name, "p", "q", "f", "pi", "L")
    if not is_a(log, Word, "log", "ln") or not is_density or not is_a(constant, Word, "const", "constant"):
        return None
    power = filled("e^{a}", claim.right, a=gathered(Sum, terms))
    return [claim.with_args(density, claim.sign.with_text("propto"), power)]


@restates_claim
def _antiderivative(draft: Draft, claim: Node) -> list[Node] | None:
    """An integral with no limits that equals something plus C is checked by differentiating."""
    if not c.is_link(claim, "=") or not isinstance(claim.left, Integral) or not isinstance(claim.right, Sum):
        return None
    (below, above, body, *names), (*terms, constant) = claim.left.args, claim.right.args
    if (
        below
        or above
        or len(names) > 1
        or not is_a(constant, Name, "C")
        or list(walk(claim)).count(constant) > 1
    ):
        return None
    slope = filled(r"\frac{d}{dx} [a]", claim.right, x=names[0], a=gathered(Sum, terms))
    return [claim.with_args(body, claim.sign, slope)]


@restates_given
def _approach(draft: Draft, given: Node) -> list[Node] | None:
    """A given such as n -> oo has done its work once a claim has become a limit."""
    is_used = c.is_link(given, "to") and any(
        is_a(x, Big, "lim") and x.below == given for each in draft.claims for x in walk(each)
    )
    return [] if is_used else None
