"""The proofs of a claim that are shown to a reader. They are looked for only after its verdict."""

from __future__ import annotations

import time
from typing import Any

from derivations.rules import Derivation, Theorem
from derivations.tactics.exposition import explain_claim
from lemmata.stating import read


def proofs_to_read(claim: Any, givens: tuple[Any, ...], seconds: float) -> list[Derivation]:
    """One for each relation of the claim, or none unless all are proved."""
    deadline, reading = time.monotonic() + 0.9 * seconds, read(claim, givens)
    proofs = [proof for each in reading.claims if (proof := explain_claim(each, reading.model, deadline))]
    return proofs if len(proofs) == len(reading.claims) else []


def rewritten(proof: Theorem, deadline: float) -> Theorem:
    """The book's proof of the same claim, if it needs no more than this one."""
    written = explain_claim(proof.claim, proof.model, deadline)
    return (
        written
        if isinstance(written, Theorem) and set(written.conditions) <= set(proof.conditions)
        else proof
    )
