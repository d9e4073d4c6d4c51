"""Verdicts for a terminal, a document or a program."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from derivations.rules import Derivation
from derivations.typeset import Detail, Line, plain_math, plain_prose
from derivations.typeset.lines import lines
from derivations.typeset.notes import with_math
from derivations.typeset.passage import displays, sentence, trusted
from derivations.typeset.styles import Latex, Markdown, Terminal
from lemmata.verdict import Explanation, Step, Verdict


def proof_of(derivations: Sequence[Derivation], detail: Detail = "normal") -> Explanation:
    """The lines alone, since a verdict lists its givens, conditions and theorems itself."""
    blocks = (block for derivation in derivations for block in displays(lines(derivation, detail)))
    return Explanation(
        tuple(
            block
            if isinstance(block, str)
            else tuple(Step(line.left, line.relation, line.right, line.reason, line.label) for line in block)
            for block in blocks
        )
    )


def note(phrase: str) -> str:
    return f"Note: {with_math(phrase)}."


def set_in(format: str, blocks: list[Any], caret: str = "", width: int = 100) -> str:
    """Paragraphs and displays in one format, and then a caret under the user's own text."""
    style = {"text": Terminal(width), "latex": Latex(), "markdown": Markdown()}[format]
    pointer = textwrap.indent(caret, "% " if format == "latex" else "    ", lambda line: True)
    text = "\n\n".join(filter(None, [style.passage(filter(None, blocks)), pointer]))
    return (
        re.sub(r"\n\n(?=Read as|Given |Provided that |Taken on trust: |Note: )", "\n", text)
        if format == "text"
        else text
    )


def verdict_in(format: str, verdict: Verdict, width: int = 100) -> str:
    repair = verdict.repair
    proof = verdict.explanation.proof if verdict.steps else ()
    blocks = [
        f"{verdict.status}: {verdict.reason}",
        verdict.reading and f"Read as ${verdict.reading}$",
        sentence("Given", verdict.givens),
        sentence("Provided that", verdict.conditions),
        trusted(verdict.theorems),
        *map(note, (*verdict.notes, *verdict.guesses, *verdict.faults)),
        verdict.correction and f"In fact {verdict.correction}.",
        repair and f"It holds after one edit ({repair.edit}): ${repair.latex}$",
        *(f"It would hold if {convention}." for convention in verdict.conventions),
        *(block if isinstance(block, str) else [Line(**vars(step)) for step in block] for block in proof),
    ]
    return set_in(format, blocks, verdict.caret, width)


def verdict_record(verdict: Verdict) -> dict[str, Any]:
    return {
        "status": str(verdict.status),
        "reason": plain_prose(verdict.reason),
        "reading": {"latex": verdict.reading, "text": plain_math(verdict.reading)},
        "given": list(map(plain_prose, verdict.givens)),
        "notes": [*verdict.notes, *verdict.guesses],
        "conditions": list(map(plain_prose, verdict.conditions)),
        "basis": verdict.basis and str(verdict.basis),
        "theorems": list(verdict.theorems),
        "position": verdict.position,
        "counterexample": verdict.counterexample and asdict(verdict.counterexample),
        "evidence": verdict.evidence,
        "steps": list(map(asdict, verdict.steps)),
        "correction": verdict.correction or None,
        "repair": verdict.repair and asdict(verdict.repair),
        "conventions": list(verdict.conventions),
        "links": [{"latex": link.reading, "status": str(link.status)} for link in verdict.links],
        "limit": verdict.limit,
        "faults": list(verdict.faults),
    }


def shown(verdict: Verdict, format: str, width: int) -> Any:
    return verdict_record(verdict) if format == "json" else verdict_in(format, verdict, width)
