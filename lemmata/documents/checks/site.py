"""What a check is given, and how the checks are run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from importlib import import_module

from lemmata.diagnosis.repairs import Edit, Path
from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks import RULES
from lemmata.documents.findings import CONFIRMED, Outcome
from lemmata.documents.mending import mended, place
from lemmata.documents.page import EQUAL, Entry, Page
from lemmata.documents.steps.cases import Meter
from lemmata.syntax.tree import EMPTY, Node
from lemmata.syntax.trees import shown


@dataclass(frozen=True)
class Site:
    page: Page
    entry: Entry
    statuses: Sequence[str]  # of its relations
    meter: Meter

    @property
    def sides(self) -> list[Node]:
        """Those that could be read. The first may be the last side of the display before."""
        return [each for each in self.entry.statement.sides if each]

    @property
    def is_equation(self) -> bool:
        statement = self.entry.statement
        return (
            statement.relations[:1] in (["="], [":="])
            and all(statement.sides[:2])
            and not self.entry.continued
        )

    def open_sides(self) -> Iterator[tuple[Node, list[Node]]]:
        """Each side of its own that no confirmed step touches, with all else that the statement says."""
        statement = self.entry.statement
        for at, side in enumerate(statement.sides):
            is_vouched = any(
                each in (*CONFIRMED, "conditional") for each in self.statuses[max(0, at - 1) : at + 1]
            )
            if side and not is_vouched and not (at == 0 and self.entry.continued) and not statement.fault:
                others = (self.entry.subject, *statement.sides, *statement.qualifiers)
                yield side, [each for each in others if each and each is not side]

    def neighbours(self, sentences: int) -> Iterator[Entry]:
        """The other formulas within so many sentences, in its section."""
        own = self.entry.cues
        for each in self.page.readable:
            if (
                each is not self.entry
                and each.cues.section == own.section
                and abs(each.cues.sentence - own.sentence) <= sentences
            ):
                yield each

    def refuting(self, fault: Fault, advice: str = "") -> Outcome:
        statement = self.entry.statement
        span = place(statement, fault.part)
        outcome = Outcome("refuted", fault.message, offset=span[0] if span else 0, span=span)
        side, path = next(((x, path) for x in self.sides for path in _paths_to(x, fault.part)), (None, ()))
        if fault.new is not None and side:
            edit = Edit((EMPTY, side), 1, path, fault.new, "")
            outcome.repair = advice or f"write {shown(fault.new)} for {shown(fault.part)}"
            outcome.mended = mended(self.page.passage.formulas[statement.formula].text, statement, edit)
        return outcome

    def repairing(self, edit: Edit, message: str) -> Outcome:
        return self.refuting(Fault(edit.part, message, edit.new), edit.wording)

    @property
    def values(self) -> list[Node]:
        """The sides that its subject is said to equal."""
        statement = self.entry.statement
        count = next(
            (k for k, sign in enumerate(statement.relations) if sign not in EQUAL), len(statement.signs)
        )
        return [each for each in statement.sides[1 : count + 1] if each]


def _paths_to(node: Node, part: Node, path: Path = ()) -> Iterator[Path]:
    if node is part:
        yield path
    for at, each in enumerate(node.args):
        yield from _paths_to(each, part, (*path, at))


def first_finding(site: Site) -> Outcome:
    """The first refutation that is not silenced, or else a confirmation, or else an empty outcome."""
    found = Outcome("assumed", "")
    ignored = site.page.passage.formulas[site.entry.statement.formula].ignored
    for name in (each for each in RULES if each.replace("_", "-") not in ignored):
        for outcome in import_module(f"lemmata.documents.checks.rules.{name}").findings(site):
            if outcome.status == "refuted":
                return replace(outcome, code=name.replace("_", "-"))
            found = outcome
    return found
