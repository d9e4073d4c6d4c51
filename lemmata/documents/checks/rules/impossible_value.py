r"""A probability outside [0, 1], a negative variance or a correlation outside [-1, 1], stated as a number at
the end of a sentence.

Wrong: The spread is $$\mathrm{Var}(X) = -0.25$$
Right: The spread is $$\mathrm{Var}(X) = 0.25$$
"""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome
from lemmata.syntax import clauses as c
from lemmata.syntax import tree as t


def findings(site: Site) -> Iterator[Outcome]:
    cues = site.entry.cues
    # What is supposed, or follows from it, may be on its way to a contradiction.
    if not site.is_equation or cues.denied or cues.assumed or cues.conditional or cues.rough:
        return
    # One whose sentence goes on may be giving it a unit, or remarking on it.
    rest = "".join(site.page.prose.sentences[cues.sentence :][:1]).partition(
        f"⟦{site.entry.statement.formula}⟧"
    )[2]
    if any(map(str.isalpha, rest)) or "refuted" in site.statuses or not (limits := _limits(site.sides[0])):
        return
    lowest, highest, rule = limits
    last = site.entry.statement.sides[-1]
    # One who goes on, as in "= 1.2 > 1", has seen it.
    value = _number(last) if any(each is last for each in site.values) else None
    if last and value is not None and not lowest <= value <= highest:
        yield site.refuting(Fault(last, f"{rule}, and this is {value:g}"))


def _limits(subject: t.Node) -> tuple[float, float, str] | None:
    if not isinstance(subject, t.Apply) or not subject.inner:
        return None
    name, about = subject.head.text, t.items(subject.inner, "|")[0]
    if name in ("Var", "var"):
        return 0, inf, "a variance is never negative"
    if name in ("Corr", "corr"):
        return -1, 1, "a correlation is between -1 and 1"
    # P(A) may be a polynomial, and P(X = x) is often written for a density.
    is_event = t.is_a(about, t.Binary, "cap", "cup") or c.is_link(about, "<", "<=", ">", ">=")
    if name in ("P", "Pr", "Pbb") and is_event:
        return 0, 1, "a probability is between 0 and 1"
    return None


def _number(node: t.Node | None) -> float | None:
    match node:
        case t.Number():
            return float(node.text)
        case t.Unary(text="-"):
            value = _number(node.operand)
            return None if value is None else -value
        case t.Frac() | t.Binary(text="/"):
            above, below = map(_number, node.args)
            return above / below if above is not None and below else None
    return None
