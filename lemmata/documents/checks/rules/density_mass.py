r"""A density whose mass is not 1: one with no parameters and a stated support, or one that is one edit from a
usual law's and has mass 1 on no usual support.

Wrong: Take the density $$f(x) = 2 x^2, \quad 0 < x < 1.$$
Right: Take the density $$f(x) = 3 x^2, \quad 0 < x < 1.$$
"""

from __future__ import annotations

import math
from collections.abc import Iterator

from derivations.laws import LAWS
from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks import written_laws
from lemmata.documents.checks.naming import introduces
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome


def findings(site: Site) -> Iterator[Outcome]:
    offer = written_laws.offer_of(site.page, site.entry)
    if not offer or not offer.is_called_density or site.entry.cues.rough or "supported" in site.statuses[:1]:
        return
    if not offer.letters and offer.support and len(offer.readings) == 1:
        masses = _masses(offer) if introduces(site.entry.cues.lead, written_laws.DENSITY) else []
        if masses and all(each is not None and _is_wrong(each, site) for each in masses):
            message = f"the mass of this density is {masses[0]:.4g}, and not 1"
            yield site.refuting(Fault(offer.formula, message))
    elif offer.letters and not written_laws.members_for(site.page, offer):
        members = written_laws.members(
            [each for each in LAWS if each.is_usual], offer.letters, is_standard=False
        )
        if not written_laws.matching(offer, offer.formula, members) and (
            found := written_laws.near_miss(offer, members)
        ):
            yield site.repairing(
                found[0], f"its mass is not 1; with one edit it is the density of {found[1]}"
            )


def _masses(offer: written_laws.Offer) -> list[float | None]:
    """As an integral, and as a sum over whole numbers with and without the ends."""
    assert offer.support
    low, high, _ = offer.support
    supports = [offer.support]
    if math.isfinite(low) and high - low > 1:
        supports += [(low + a, high - b, True) for a in (0, 1) for b in (0, 1)]
    return [written_laws.mass(offer, {}, each) for each in supports]


def _is_wrong(mass: float, site: Site) -> bool:
    """The rest of a mass below 1 may be in another piece, or in another clause of the sentence."""
    has_pieces = any(each.statement.sides[0] == site.sides[0] for each in site.neighbours(1))
    return mass > 1.02 or mass < 0.98 and not has_pieces and "," not in site.entry.cues.lead
