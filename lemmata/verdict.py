"""What `verify` answers. It is plain data: formulas are LaTeX, and prose holds `$math$`."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

from derivations.workers import Limit, Limits


class Status(StrEnum):
    PROVED = "proved"
    SUPPORTED = "supported"
    CONDITIONAL = "conditional"  # it holds, but only under a condition that the givens lack
    REFUTED = "refuted"
    UNDECIDED = "undecided"
    UNREADABLE = "unreadable"


@dataclass(frozen=True)
class Step:
    """One line of a derivation. `left` is empty where the line goes on from the one before."""

    left: str
    relation: str
    right: str
    reason: str
    label: str = ""

    def latex(self) -> str:
        return f"{self.left} {self.relation} {self.right}".strip()

    def _repr_latex_(self) -> str:
        return f"${self.latex()}$"


@dataclass(frozen=True)
class Counterexample:
    """Values at which every given holds and the claim does not. The sides are None if shapes clash."""

    point: dict[str, str]
    lhs: str | None
    rhs: str | None
    note: str = ""

    @property
    def sentence(self) -> str:
        place = ", ".join(f"${name} = {value}$" for name, value in self.point.items())
        if self.lhs is None or self.rhs is None:
            finding = f"the shapes cannot match: {self.note}"
        else:
            finding = f"the left side is ${self.lhs}$ and the right side is ${self.rhs}$"
            finding += f" ({self.note})" if self.note else ""
        return f"at {place} {finding}" if place else finding


@dataclass(frozen=True)
class Repair:
    """The claim after one edit, with the verdict that it then gets."""

    latex: str
    edit: str
    status: Status


@dataclass(frozen=True)
class Explanation:
    """The part of a verdict that the status does not wait for."""

    proof: tuple[str | tuple[Step, ...], ...] = ()  # paragraphs and displays
    correction: str = ""
    repair: Repair | None = None
    conventions: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Verdict:
    status: Status
    reason: str
    reading: str = ""  # the claim as it was understood
    givens: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # conventions that the reading used
    guesses: tuple[str, ...] = ()  # what the reading assumed although the text did not say it
    counterexample: Counterexample | None = None
    evidence: dict[str, Any] = field(default_factory=dict, hash=False)
    position: int | None = None  # of the fault, or of the sign of the relation that settles a chain
    caret: str = ""
    links: tuple[Verdict, ...] = ()  # one for each relation of a chain
    limit: Limit | None = None  # what cut the work short
    faults: tuple[str, ...] = ()  # internal errors
    explained: Explanation | None = field(default=None, compare=False)
    question: tuple[Any, tuple[Any, ...], Limits] | None = field(default=None, compare=False)
    conditions: tuple[str, ...] = ()  # all that an accepted claim needs beyond its givens
    basis: Status | None = None  # of an accepted claim: whether it is proved or supported, under those
    theorems: tuple[str, ...] = ()  # that its proof takes on trust

    @cached_property
    def explanation(self) -> Explanation:
        """Worked out when first wanted, under the same limits as the verdict."""
        if self.explained is None and self.question and (self.is_proved or self.status == Status.REFUTED):
            from lemmata.verifying import ask

            again = ask(*self.question, explain=True)
            if again.status == self.status and again.explained:
                return again.explained
        return self.explained or Explanation()

    @property
    def is_proved(self) -> bool:
        """Whether there is a proof, be it under `conditions`."""
        return Status.PROVED in (self.status, self.basis)

    @property
    def steps(self) -> tuple[Step, ...]:
        """The lines of the proof."""
        blocks = self.explanation.proof if self.is_proved else ()
        return tuple(step for block in blocks if not isinstance(block, str) for step in block)

    @property
    def correction(self) -> str:
        """What a side of a refuted claim really equals, if the engine derives it."""
        return self.explanation.correction if self.status == Status.REFUTED else ""

    @property
    def repair(self) -> Repair | None:
        return self.explanation.repair if self.status == Status.REFUTED else None

    @property
    def conventions(self) -> tuple[str, ...]:
        """Other common conventions, or a further hypothesis, under which a refuted claim would hold."""
        return self.explanation.conventions if self.status == Status.REFUTED else ()

    def __bool__(self) -> bool:
        return self.status in (Status.PROVED, Status.SUPPORTED)

    def text(self, width: int = 100) -> str:
        return _showing().verdict_in("text", self, width)

    def markdown(self) -> str:
        return _showing().verdict_in("markdown", self)

    def latex(self) -> str:
        """A fragment to paste into a document that loads amsmath and amssymb."""
        return _showing().verdict_in("latex", self)

    def record(self) -> dict[str, Any]:
        """What `--format json` prints."""
        return _showing().verdict_record(self)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        return f"<Verdict {self.status}: {self.reason}>"

    def _repr_markdown_(self) -> str:
        return self.markdown()


def _showing() -> Any:
    from lemmata import showing  # which loads SymPy

    return showing
