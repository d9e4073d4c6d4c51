"""`derive`, and what it answers."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from derivations import terms as t
from derivations.laws import Law
from derivations.rules import Derivation
from derivations.typeset import Detail, checked_detail, latex, lines, plain, plain_prose
from derivations.typeset.notes import with_math
from derivations.typeset.passage import conclusion, conditions, formulas, needs, passage
from derivations.workers import DEFAULT_MEGABYTES, DEFAULT_SECONDS, Limits, run
from lemmata.project import Project
from lemmata.showing import note, set_in
from lemmata.verdict import Status, Step
from lemmata.verifying import checked, listed


def derive(
    query: Any,
    given: Any = (),
    *,
    timeout: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEGABYTES,
    detail: Detail = "normal",
) -> Answer:
    """Find a closed form, with its steps: `brief`, `normal` or `full`. The rest is as for `verify`."""
    detail, limits = checked_detail(detail), Limits(timeout, memory)
    query, givens = Project().question(checked(query), listed(given))
    outcome = run("lemmata.deriving:answers", query, givens, timeout, limits=limits)
    answer = Answer(Status.UNDECIDED, outcome.problem) if outcome.value is None else outcome.value
    faults = (*answer.faults, outcome.problem) if outcome.limit == "crash" else answer.faults
    return replace(answer, detail=detail, faults=faults)


@dataclass(frozen=True, repr=False)
class Answer:
    """Unless the status is `proved`, `result` is None and `derivation` shows how far the search got."""

    status: Status
    reason: str
    derivation: Derivation | None = None
    notes: tuple[str, ...] = ()
    caret: str = ""
    slopes: tuple[Derivation, ...] = ()  # derivatives that vanish at an optimum with no closed form
    asked: str = ""  # the query as it was typed, if that is LaTeX that can be printed
    detail: Detail = "normal"
    faults: tuple[str, ...] = ()  # internal errors

    def __bool__(self) -> bool:
        return self.status == Status.PROVED

    @property
    def result(self) -> Any:
        """Stock SymPy wherever that has the notion, with defined names written out, or a law."""
        return t.to_sympy(self.term) if self else None

    @property
    def term(self) -> Any:
        """The result in the engine's own terms."""
        if not (self and self.derivation):
            raise ValueError(f"there is no result: {self.reason}")
        return t.bottom_up(self.derivation.model.unfold(self.derivation.result), _with_plain_variable)

    @property
    def density(self) -> Any:
        """If the result is the law of a variable, its density on its support."""
        if not (self and self.derivation and isinstance(self.term, Law)):
            return None
        return t.to_sympy(self.term.density(self.derivation.start.args[0]))

    @property
    def hypotheses(self) -> tuple[Any, ...]:
        """What the derivation had to assume beyond the givens."""
        return tuple(map(t.to_sympy, self.derivation.hypotheses)) if self.derivation else ()

    @property
    def conditions(self) -> tuple[str, ...]:
        """The hypotheses and all that the question presupposes, as phrases with `$math$`."""
        return tuple(needs(self.derivation)) if self and self.derivation else ()

    @property
    def theorems(self) -> tuple[str, ...]:
        """The classical theorems that it takes on trust."""
        return self.derivation.theorems if self and self.derivation else ()

    @property
    def steps(self) -> tuple[Step, ...]:
        found = self.derivation
        shown = lines(found, self.detail) if found and (self or found.steps) else []
        return tuple(Step(each.left, each.relation, each.right, each.reason, each.label) for each in shown)

    def function(self) -> Any:
        """The result compiled. It takes symbols by keyword, and a law gives its parameters."""
        from lemmata.functions import Function

        return Function(self.term, self.derivation)

    def export(self, target: str) -> str:
        """A module for "numpy", "jax", "torch" or "r" that defines f."""
        from lemmata.functions import specification
        from numeric.exports import export

        return export(specification(self.term, self.derivation), target)

    def figure(self) -> Any:
        """The figure that a sheet gives this answer, or None if none would help. A notebook shows it."""
        from reports.figures.answers import figure_of

        return figure_of(self.derivation) if self and self.derivation else None

    def shown(self, format: str, width: int = 100) -> str:
        blocks: list[Any] = []
        if (
            self and self.derivation and format == "latex"
        ):  # it is pasted into a handout, so remarks are comments
            remarks = plain_prose(
                "\n".join([f"{self.status}: {self.reason}", *map(note, map(with_math, self.notes))])
            )
            return set_in(format, passage(self.derivation, self.detail), remarks) + "\n"
        if self and self.derivation:
            blocks += [
                *passage(self.derivation, self.detail),
                f"Result: ${conclusion(self.derivation, self.asked)}$",
            ]
        elif self.derivation and self.derivation.steps:
            blocks += ["This is how far the derivation got.", *passage(self.derivation, self.detail)]
        for slope in self.slopes:
            blocks += [f"An interior optimum solves ${latex(slope.result)} = 0$. {conditions(slope)}".strip()]
        blocks += [f"{self.status}: {self.reason}", *map(note, map(with_math, self.notes))]
        return set_in(format, blocks, self.caret, width)

    def latex(self) -> str:
        """A fragment to paste into a document that loads amsmath and amssymb."""
        return self.shown("latex")

    def markdown(self) -> str:
        return self.shown("markdown")

    def record(self) -> dict[str, Any]:
        found = self.derivation if self else None
        return {
            "status": str(self.status),
            "reason": plain_prose(self.reason),
            "result": found and plain(found.result),
            "latex": found and latex(found.result),
            "hypotheses": list(map(plain_prose, formulas(found.hypotheses))) if found else [],
            "conditions": list(map(plain_prose, self.conditions)),
            "theorems": list(self.theorems),
            "steps": list(map(vars, self.steps)),
            "equations": [f"{latex(slope.result)} = 0" for slope in self.slopes],
            "notes": list(self.notes),
            "caret": self.caret,
            "faults": list(self.faults),
        }

    def __str__(self) -> str:
        return self.shown("text")

    def __repr__(self) -> str:
        return f"<Answer {self.status}: {plain(self.term) if self else self.reason}>"

    def _repr_markdown_(self) -> str:
        return self.markdown()


def _with_plain_variable(term: Any) -> Any:
    """The search binds z@ for a value of the random z. Outside the model, the mark means nothing."""
    if not isinstance(term, t.Binder) or not term.variable.is_Symbol or "@" not in term.variable.name:
        return term
    return t.rename(term, {term.variable: t.fresh(t.symbol(term.variable.name.rstrip("@")), term)})
