"""Convergence in law, in probability, almost surely and in mean square, by arrows or in words."""

from __future__ import annotations

from functools import reduce
from operator import add, mul
from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.algebra import Context
from derivations.laws import Normal
from derivations.terms.asymptotics import AlmostSureLimit, LimitInProbability, LimitLaw
from lemmata.binding.declarations import Kind, Symbol
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions.calls import number
from lemmata.binding.givens import draws
from lemmata.binding.givens.assumptions import unfolded
from lemmata.binding.givens.randomness import values_in
from lemmata.binding.notation import Stage, asserts, finishes, reads, restates, restates_claim, restates_given
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.probability.laws import spells_law
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax import customs
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Apply,
    Binary,
    Frac,
    Label,
    Name,
    Node,
    Product,
    Relation,
    Sentence,
    Sign,
    Sub,
    Sum,
    Unary,
    Word,
    bracketed,
    factors,
    gathered,
    is_a,
    label,
    stem,
    ungrouped,
    walk,
)
from lemmata.syntax.vocabulary import spelled

_MODES = spelled(
    {
        "law": "d dcal l lcal w law dist distribution weakly",
        "probability": "p pbb pr pcal prob probability",
        "surely": "as wp1 surely one",
        "square": "l^2 l_2 lcal^2 qm ms square quadratic 2",
        "mean": "l^1 l_1 lcal^1",
    }
)


def mode_of(claim: Node) -> str:
    if not c.is_link(claim, "to"):
        return ""
    notes = (label(each).lower().replace(".", "").replace(" ", "") for each in claim.sign.notes)
    return next((_MODES[each] for each in notes if each in _MODES), "")


def _arrow(left: Node, mode: str, right: Node, *notes: Node) -> Node:
    word = next(each for each, meant in _MODES.items() if meant == mode)
    return c.relation(left, Sign("to", (Label(word), *notes)).at(left), right)


_IN_WORDS = "in (distribution|law|probability|mean square|quadratic mean)|weakly"
_IN_WORDS += "|almost surely|with probability one"


@phrase(f"{_IN_WORDS}|(converges|tends) (({_IN_WORDS}) to $|to $ ({_IN_WORDS}))")
def _in_words(said: Said) -> list[Node] | None:
    words = said.words.split()
    mode = next(_MODES[each] for each in reversed(words) if each in _MODES)
    if said.formulas:
        return [_arrow(said.subject, mode, said.formulas[0])] if said.subject and not said.statement else None
    link = said.statement
    return [_arrow(link.left, mode, link.right, *link.sign.notes)] if c.is_link(link, "to") else None


@phrase("(weakly |strongly )?consistent( estimator)? (for|of) $")
def _consistent(said: Said) -> list[Node] | None:
    mode = "surely" if "strongly" in said.words else "probability"
    return [_arrow(said.subject, mode, said.formulas[0])] if said.subject and not said.statement else None


def _is_approach(node: Node) -> bool:
    return c.is_link(node, "to", "down") and isinstance(node.left, Name)


def approaches(draft: Draft, claim: Relation) -> list[Node]:
    """What the claim's sign, or else a given, says tends to a limit."""
    noted: list[Node] = [each for each in claim.sign.notes if c.is_link(each, "to")]
    return noted or [each for each in draft.givens if _is_approach(each) and not each.args[1].args]


def growing(draft: Draft, claim: Relation) -> Node:
    """The statement n → ∞, made up if need be from the size of the sample."""
    if found := approaches(draft, claim):
        if len(found) > 1 or not is_a(found[0].args[2], Name, "infty"):
            raise claim.sign.unreadable("one size that grows")
    else:
        letters = (x for each in (claim, *draft.givens) for x in customs.SIZE.listed if x in c.names(each))
        found = [filled(r"n \to \infty", claim.sign, n=Name(next(letters, "n")).at(claim.sign))]
    draft.symbols.append(Symbol(found[0].args[0], Kind.CONSTANT, Sentence().at(claim.sign)))  # not random
    return found[0]


def _is_law(node: Node) -> bool:
    node = ungrouped(node)
    is_student = isinstance(node, Sub) and is_a(node.base, Name, "t", "F")
    return (
        spells_law(node) or is_student or isinstance(stem(c.head_of(node)), Word) and spells_law(node, False)
    )


def _is_surely_a_law(node: Node) -> bool:
    """After a plain arrow, exp(x) and Γ(x) are numbers."""
    is_function = c.head_of(node).text == "Gamma" and len(c.parameters_of(node)) == 1
    return spells_law(node) and not is_function


def _standardised(left: Node, right: Node) -> tuple[Node, Node]:
    """T → c χ² + d says that (T - d) / c → χ²."""
    right = ungrouped(right)
    if _is_law(right):
        return left, right
    if isinstance(right, Apply) and _is_law(right.inner):
        right = Product("", right.args).at(right)
    is_quotient = isinstance(right, Frac) or is_a(right, Binary, "/")
    parts = right.args if isinstance(right, Sum | Binary | Frac | Unary) else factors(right)
    inner = [each for each in parts if any(map(_is_law, walk(each)))]
    if (
        len(inner) != 1
        or len(parts) == 1
        and not is_a(right, Unary, "-")
        or is_quotient
        and inner[0] != parts[0]
    ):
        return left, right
    rest = gathered(Sum if isinstance(right, Sum) else Product, [x for x in parts if x != inner[0]] or [left])
    template = r"(c) \cdot (x)" if is_quotient else _UNDOING[type(right)]
    return _standardised(filled(template, left, x=left, c=rest), inner[0])


_UNDOING: dict[type, str] = {Sum: "x - (c)", Unary: "-(x)", Product: r"\frac{x}{c}", Binary: r"\frac{x}{c}"}


@restates(Stage.SHORTHAND)
def name_limits(draft: Draft) -> None:
    """Before other passes take a plain arrow to a law, or a marked tilde, for something else."""

    def named(claim: Node) -> list[Node] | None:
        if c.is_link(claim, "to") and not mode_of(claim) and draft.givens and _is_surely_a_law(claim.right):
            return [_arrow(claim.left, "law", claim.right, *claim.sign.notes)]
        is_of_sample = c.is_link(claim, "to") and draft.givens and "n" in c.names(claim.left)
        if (
            isinstance(claim, Relation)
            and is_of_sample
            and not claim.sign.notes
            and not approaches(draft, claim)
        ):
            return [claim.with_args(claim.left, claim.sign.with_args(growing(draft, claim)), claim.right)]
        if c.is_link(claim, "~") and any(c.is_marked(claim, each) for each in ("a", "approx", "asy")):
            return [
                claim.with_args(
                    claim.left, Sign("to", (Label("d"), Label("near"))).at(claim.sign), claim.right
                )
            ]
        return None

    # In "a ≈ b, n → ∞" the second part is no claim.
    trailing = [
        x
        for x in draft.claims[1:]
        if c.is_link(x, "to") and isinstance(x.left, Name) and not c.names(x.right)
    ]
    draft.givens += trailing
    draft.change_claims(lambda claim: [] if claim in trailing else named(claim))


@restates_claim
def _converges(draft: Draft, claim: Node) -> list[Node] | None:
    if not (mode := mode_of(claim)) or not isinstance(claim, Relation):
        return None
    left, sign, right = claim.left, claim.sign, claim.right
    approach = growing(draft, claim)
    if mode in ("square", "mean"):
        size = "(x - (y))^2" if mode == "square" else "|x - (y)|"
        return [filled(rf"\lim_{{s}} E[{size}] = 0", claim, s=approach, x=bracketed(left), y=right)]
    left, right = _standardised(left, right) if mode == "law" else (left, right)
    notes = (each for each in sign.notes if not isinstance(each, Relation))
    return [claim.with_args(left, sign.with_args(*notes, approach), right)]


@restates_given
def _used_approach(draft: Draft, given: Node) -> list[Node] | None:
    """A given such as n → ∞ has done its work once it stands on the sign of a claim."""
    signs = (each for claim in draft.claims for each in walk(claim) if isinstance(each, Sign))
    return [] if c.is_link(given, "to", "down") and any(given in each.notes for each in signs) else None


def size_in(scope: Scope, sign: Sign) -> sp.Symbol:
    """The whole number that grows."""
    size = number(scope, next(each.left for each in sign.notes if isinstance(each, Relation)))
    if not size.is_Symbol or scope.model.meaning(size) is not None:
        raise sign.unreadable("a plain letter for the size that grows")
    scope.facts += t.SIZES.conditions(size)
    return size


def _require_no_cancelling(scope: Scope, at: Node, statistic: Any) -> None:
    """Arithmetic turns exp(log x) into x, before anything could check that x comes to be positive."""
    model, context = scope.model, Context.of(scope.model)

    def count(term: Any) -> int:
        partial = (x for x in t.subterms(term) if isinstance(x, sp.log) or x.is_Pow and not x.exp.is_Integer)
        bases = {t.evaluated(x.args[0]) for x in partial if model.is_random(x.args[0])}
        return sum(-1 in context.sign(each) for each in bases if not t.is_matrix(each))

    written = unfolded(model, statistic)
    if count(written) > count(t.evaluated(written)):
        raise at.unreadable("a statistic in which no root or logarithm cancels")


def require_sequence(scope: Scope, at: Node, statistic: Any, size: sp.Symbol) -> None:
    """Of an X_n that no given describes, a limit says nothing that could be judged."""
    model = scope.model
    _require_no_cancelling(scope, at, statistic)
    samples = (each for each in t.subterms(model.unfold(statistic)) if isinstance(each, t.OverIndex))
    laws = (x.law for x in model.draws if x.names & model.mentions(statistic))
    if not any(size in model.mentions(each) for each in (*samples, *laws)):
        raise at.unreadable(
            f"a statistic of a sample of size {size}, or a variable whose law depends on {size}"
        )


@asserts
def _limit(scope: Scope, link: Relation) -> list[t.Claim] | None:
    if not (mode := mode_of(link)):
        return None
    size, statistic = size_in(scope, link.sign), scope.read(link.left)
    require_sequence(scope, link.left, statistic, size)
    if t.is_matrix(statistic):
        statistic = _written_out(scope, link.left, unfolded(scope.model, statistic))
    if mode == "law" and _is_law(link.right):
        law = draws.named_law(scope, link.right, t.shape_of(statistic))
        if c.is_marked(link, "near") and size in scope.model.mentions(law):
            statistic, law = _as_standard(link.right, statistic, law)
        limit: Any = law
    else:
        limit = scope.read(link.right)
    if size in scope.model.mentions(limit):
        raise link.right.unreadable(f"a limit that does not depend on {size}")
    if mode == "law" and (_is_law(link.right) or scope.model.is_random(limit)):
        return [t.Claim(LimitLaw(statistic, size), "=", limit if _is_law(link.right) else t.LawOf(limit))]
    if scope.model.is_random(limit):
        statistic, limit = a.minus(statistic, limit), sp.S.Zero
    kind = AlmostSureLimit if mode == "surely" else LimitInProbability
    return [
        t.Claim(kind(a.scalar(scope, link.left, statistic), size), "=", a.scalar(scope, link.right, limit))
    ]


def _written_out(scope: Scope, at: Node, vector: Any) -> Any:
    """A multiple of a sum of written-out vectors, as one."""
    if isinstance(vector, sp.MatrixBase):
        return vector
    if not isinstance(vector, sp.MatAdd | sp.MatMul | sp.Transpose):
        raise at.unreadable("a number, or a vector whose components are written out")
    parts = [_written_out(scope, at, each) if t.is_matrix(each) else each for each in vector.args]
    if isinstance(vector, sp.Transpose):
        return parts[0].T
    return reduce(add if isinstance(vector, sp.MatAdd) else mul, parts)


def _as_standard(at: Node, statistic: Any, law: Any) -> tuple[Any, Any]:
    """T is about N(m, v) if (T - m) / √v tends to N(0, 1)."""
    if not isinstance(law, Normal):
        raise at.unreadable("a normal law, or one that does not depend on the size")
    return a.times(a.minus(statistic, law.args[0]), a.raised(law.args[1], -sp.S.Half)), Normal(0, 1)


@finishes
def _almost_surely(scope: Scope, terms: list[Any]) -> list[Any]:
    """A plain limit of a random sequence is one that it has almost surely."""

    def changed(term: Any) -> Any:
        if not isinstance(term, t.LimitOf) or term.point is not sp.oo or term.is_Matrix:
            return term
        model = scope.model
        lawless = (each.free_symbols for each in model.facts if each.has(t.Independent))
        samples = {x for x in model.random.union(*lawless) if isinstance(x, t.Family)}
        is_random = not samples.isdisjoint(values_in(unfolded(model, term.body)))
        return AlmostSureLimit(term.body, term.variable) if is_random else term

    return list(map(changed, terms))


@reads(Product, Apply)
def _plim(scope: Scope, node: Node) -> Any:
    head, *rest = node.args
    if not is_a(stem(head), Word, "plim"):
        return None
    approach = head.script if isinstance(head, Sub) else filled(r"n \to \infty", head)
    size, statistic = size_in(scope, Sign("to", (approach,)).at(head)), number(scope, gathered(Product, rest))
    require_sequence(scope, node, statistic, size)
    return LimitInProbability(statistic, size)
