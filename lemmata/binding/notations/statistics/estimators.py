"""What books say of estimates and of information: the method of moments, Fisher's information, ranks."""

from __future__ import annotations

from typing import Any

import sympy as sp

from derivations import terms as t
from derivations.terms.estimates import Rank, Solution
from lemmata.binding.draft import Draft
from lemmata.binding.expressions import arithmetic as a
from lemmata.binding.expressions import variables
from lemmata.binding.notation import Stage, finishes, reads, restates, restates_given, shorthand, states
from lemmata.binding.notes import Convention, Idle, Unused
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.scope import Scope
from lemmata.syntax import clauses as c
from lemmata.syntax.naming import unmarked
from lemmata.syntax.templates import filled
from lemmata.syntax.tree import (
    Apply,
    Big,
    Dots,
    Listing,
    Name,
    Node,
    Number,
    Prefix,
    Relation,
    Sub,
    Sup,
    Word,
    bracketed,
    gathered,
    is_a,
    items,
    label,
    stem,
    ungrouped,
)

_MOMENTS = "matching moments"  # the name of a call that no formula could write


def _estimated(estimate: Node) -> Node:
    """The parameter that has the estimate's letter."""
    letter = stem(estimate).with_text(unmarked(stem(estimate).text))
    return letter if estimate == c.unsquared(estimate) else filled("x^2", letter, x=letter)


@phrase("mles?|maximum likelihood estimat(e|or)s?")
def _most_likely(said: Said) -> list[Node] | None:
    estimates = items(ungrouped(said.subject))
    parameters = list(map(_estimated, estimates))
    if (
        said.statement
        or not estimates
        or any(stem(x) == stem(y) for x, y in zip(estimates, parameters, strict=True))
    ):
        return None
    return said.state(r"x = \arg\max_{p} \mathrm{likelihood}(p)", p=gathered(Listing, parameters, ","))


@phrase("sample median|(sample )?median of $")
def _named_median(said: Said) -> list[Node] | None:
    listed = said.formulas or [c.subject_of(each) for each in (said.draft.laws if said.draft else ())]
    if said.statement or not said.subject or len(listed) != 1 or (median := _median(listed[0])) is None:
        return None
    return said.state("x = m", m=median)


def _median(sample: Node) -> Node | None:
    listed = items(sample)
    if len(listed) < 3 or not isinstance(listed[-2], Dots) or not isinstance(last := listed[-1], Sub):
        return None
    middle = r"\frac{v_{(\lfloor \frac{n + 1}{2} \rfloor)} + v_{(\lceil \frac{n + 1}{2} \rceil)}}{2}"
    return filled(middle, sample, v=last.base, n=last.script)


@shorthand(Apply)
def _median_of(node: Apply, place: Any) -> Node | None:
    return _median(node.inner) if is_a(node.head, Word, "median", "med", "Median") else None


@phrase(
    "(method of moments?|moments?|mom|mme)( estimat(e|or)s?)?( (of|for) $)?"
    "( (from|using|based on|matching) first( one| two| three)?( raw| sample)? moments?)?"
)
def _by_moments(said: Said) -> list[Node] | None:
    estimates = items(ungrouped(said.subject))
    if said.statement or not estimates or not all(c.is_variable(c.unsquared(each)) for each in estimates):
        return None
    own = list(map(_estimated, estimates))
    parameters = items(ungrouped(said.formulas[0])) if said.formulas else own
    if len(parameters) != len(estimates):
        return None
    call = "x = f(k, " + ", ".join("pqr"[: len(parameters)]) + ")"
    parts = dict(zip("pqr", parameters, strict=False), f=Word(_MOMENTS).at(said.sentence))
    found = [filled(call, said.sentence, x=x, k=Number(str(k)), **parts) for k, x in enumerate(estimates)]
    return found if len(parameters) <= 3 else None


@phrase("not (equal|same|identical)")
def _spread_out(said: Said) -> list[Node] | None:
    listed = items(said.subject)
    if len(listed) < 3 or not isinstance(listed[-2], Dots) or not isinstance(last := listed[-1], Sub):
        return None
    spread = r"\sum_{i=1}^n v_i^2 > \frac{(\sum_{i=1}^n v_i)^2}{n}, \quad n \ge 2"
    return said.state(spread, v=last.base, n=last.script)


@restates(Stage.NAMES)
def defer_estimates(draft: Draft) -> None:
    """As an arg max is, an estimate is read after all the laws."""

    def deferred(given: Node) -> list[Node] | None:
        call = c.value_of(given)
        if not isinstance(call, Apply) or not is_a(call.head, Word, _MOMENTS):
            return None
        return [given.with_args(*given.args[:2], Big("argmax", (call.head, call.head, call)).at(call))]

    draft.change_givens(deferred)


@reads(Big)
def _moment_estimate(scope: Scope, node: Big) -> Any:
    if not is_a(node.below, Word, _MOMENTS):
        return None
    place, *names = c.parameters_of(node.body)
    parameters = [c.unsquared(each) for each in names]
    letters = [variables.named(scope, each) for each in names]
    letters = [
        x if x.is_Symbol else variables.named(scope, y) for x, y in zip(letters, parameters, strict=True)
    ]
    draws = [each for each in scope.draws if len(each.ranges) == 1 and each.law.has(*letters)]
    if len(draws) != 1 or draws[0].law.shape:
        raise node.unreadable("parameters of the law of exactly one sample of numbers")
    (sample,), x = draws, t.value_of(t.symbol("x"))
    (index, lower, upper), member = sample.ranges[0], sample.variable
    if (seen := member.family.name.lower()) in scope.symbols.families and seen != member.family.name:
        member = t.Family(seen)[index]
        scope.facts += [
            t.Every(each, index) for each in sample.law.support.conditions(member) if not each.has(*letters)
        ]
    scope.notes.append(
        Convention("the method of moments matches the first raw moments that the parameters move")
    )
    unknowns = sp.Tuple(*(t.value_of(each) for each in letters))
    law = t.substitute(sample.law, dict(zip(letters, unknowns, strict=True)), evaluate=False)
    equations = [
        sp.Eq(
            t.ExpectUnder(x**k, x, law),
            t.SumOver(member**k, index, lower, upper) / (upper - lower + 1),
            evaluate=False,
        )
        for k in _orders(sample.law, x, len(letters))
    ]
    facts = [*scope.facts, *sample.law.conditions()]
    lowers, uppers = zip(
        *(scope.bounds_in([y for y in facts if y.free_symbols == {x}], x) for x in letters), strict=True
    )
    body = sp.Piecewise((unknowns[int(place.text)], sp.And(*equations, evaluate=False)), evaluate=False)
    value = Solution(body, unknowns, sp.Tuple(*lowers), sp.Tuple(*uppers))
    is_root = (
        names[int(place.text)] != parameters[int(place.text)]
        and letters[int(place.text)].name == parameters[int(place.text)].text
    )
    return a.raised(value, sp.S(2)) if is_root else value


def _orders(law: Any, x: sp.Symbol, count: int) -> list[int]:
    """The odd moments of a law that is symmetric about zero say nothing."""
    is_even = law.support.lower == -law.support.upper and law.density(x) == law.density(-x)
    return [k * (1 + is_even) for k in range(1, count + 1)]


@phrase(
    "(expected )?(fisher )?information( matrix| number)?( (about|for|on) $)?"
    "( (of|in|for|from|per) (one |single )*observation| (of|in|for|from) (whole |full )?sample)?"
)
def _information(said: Said) -> list[Node] | None:
    name = c.head_of(said.subject)
    if said.statement or stem(name).text not in ("I", "Ical", "J", "i") or said.draft is None:
        return None
    template = "I_1" if "observation" in said.words else "I_n" if "sample" in said.words else "I"
    if not isinstance(name, Sub):
        said.draft.renamed[name] = filled(template, name)
    return []


@restates_given
def _digamma(draft: Draft, given: Node) -> list[Node] | None:
    """ψ = Γ'/Γ says what ψ means anyway."""
    if not c.is_link(given, "=", ":=") or not is_a(given.left, Name, "psi"):
        return None
    if label(given.right).replace("/", "") not in ("GammaprimeGamma", "(logGamma)prime", "(lnGamma)prime"):
        return None
    draft.notes.append(Unused(given.written, Idle.ASSUMED))
    return []


@phrase("denotes?|stands for")
def _is(said: Said) -> list[Node]:
    return []


@phrase("(di|tri)gamma( function)?")
def _named_function(said: Said) -> list[Node] | None:
    return [] if stem(c.head_of(said.subject)).text == "psi" and not said.statement else None


@phrase(
    "(ranges|varies|lies) (over|in) open (interval|set)|(in )?interior (point )?of (natural )?parameter space"
)
def _open_range(said: Said) -> list[Node] | None:
    """A letter of which no more is said may take any value."""
    return [] if said.subject and not said.statement else None


@phrase("rows $|columns $|(i ?th|$ th) (row|column) (of )?$")
def _lines(said: Said) -> list[Node] | None:
    if not said.subject:
        return None
    if said.words.startswith(("rows", "columns")):
        matrix, listed = said.subject, items(said.formulas[0])
        if len(listed) < 3 or not isinstance(listed[-2], Dots):
            return None
        line = listed[0]
    else:
        matrix, line = said.formulas[-1], said.subject
    is_transposed = not isinstance(line, Sub)
    is_row = "row" in said.words
    if not is_row and is_transposed or isinstance(line, Sup) and not isinstance(line.base, Sub):
        return None
    return said.state(r"v_i = M_{i,:}^\top" if is_row else "v_i = M_{:,i}", v=stem(line), M=matrix)


@reads(Apply, Prefix)
def _rank(scope: Scope, node: Apply | Prefix) -> Any:
    if not is_a(node.head, Word, "rank", "rk", "Rank"):
        return None
    if not t.is_matrix(matrix := scope.read(node.argument)):
        raise node.argument.unreadable("a matrix of stated shape")
    return Rank(matrix)


@states
def _rank_of_projection(scope: Scope, given: Node) -> bool:
    """The rank of an idempotent matrix is its trace."""
    if (
        not c.is_link(given, "=")
        or not isinstance(given.left, Apply | Prefix)
        or not is_a(given.left.head, Word, "rank", "rk")
    ):
        return False
    name = ungrouped(given.left.argument)
    said = (each for each in map(c.core, scope.symbols.givens) if c.is_link(each, "is", "="))
    squares = [filled(each, name, A=name) for each in ("A^2 = A", "A A = A")]
    if not any(
        x in squares or x.left == name and x.right.text in ("idempotent", "orthogonal projection")
        for x in said
    ):
        return False
    if not t.is_matrix(matrix := scope.read(name)):
        return False
    rank = scope.read(given.right)
    scope.facts += [
        sp.Eq(sp.Trace(matrix), rank, evaluate=False),
        *t.integers(0, matrix.shape[0]).conditions(rank),
    ]
    return True


@finishes
def _positive_draws(scope: Scope, terms: list[Any]) -> list[Any]:
    """A search over the lower end of a support would forget that the data are positive."""
    searched = {x for each in scope.definitions for y in each.value.atoms(t.ArgMax) for x in y.bound}
    for draw in (each for each in scope.draws if each.ranges and not each.law.shape):
        if (end := draw.law.support.lower) in searched:
            facts = [x for x in (*scope.facts, *draw.law.conditions()) if x.free_symbols == {end}]
            if scope.bounds_in(facts, end)[0] == 0:
                scope.facts.append(t.Every(sp.Gt(draw.variable, 0, evaluate=False), draw.ranges[0][0]))
    return terms


@restates(Stage.SHORTHAND)
def keep_critical_values(draft: Draft) -> None:
    """Where c is asked for, P(T > c) = α is an equation for it, and no definition of α."""
    asked = {each.left if isinstance(each, Relation) else each for each in draft.claims}

    def kept(given: Node) -> list[Node] | None:
        if not c.is_link(given, "=") or c.is_variable(given.left) or not isinstance(given.right, Name):
            return None
        is_for_it = any(isinstance(each, Name) and each in asked for each in c.variables(given.left))
        is_for_it = is_for_it and given.right not in asked and given.right not in draft.known
        return [given.with_args(*given.args[:2], bracketed(given.right))] if is_for_it else None

    draft.change_givens(kept)


@phrase("non ?central chi squared? (law|distribution) with mean $")
def _noncentral(said: Said) -> list[Node] | None:
    """With the mean k + λ, which is the usual convention."""
    law = said.subject
    if not isinstance(law, Apply) or not isinstance(degrees := c.unsquared(law.head), Sub):
        return None
    return [] if said.formulas[0] == filled("k + l", law, k=degrees.script, l=law.inner) else None
