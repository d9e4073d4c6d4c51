r"""A density whose mass is not 1: one with no parameters and a stated support, or one that is one edit from a
usual law's and has mass 1 on no usual support.

Wrong: Take the density $$f(x) = 2 x^2, \quad 0 < x < 1.$$
Right: Take the density $$f(x) = 3 x^2, \quad 0 < x < 1.$$
"""

from __future__ import annotations

from collections.abc import Iterator

from derivations.laws import LAWS
from lemmata.diagnosis.scope import Fault
from lemmata.documents.checks import written_laws
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome


def findings(site: Site) -> Iterator[Outcome]:
    offer = written_laws.offer_of(site.page, site.entry)
    if not offer or not offer.is_called_density or site.entry.cues.rough or "supported" in site.statuses[:1]:
        return
    if not offer.letters and offer.support and len(offer.readings) == 1:
        mass = written_laws.mass(offer, {}, offer.support)
        if mass is not None and abs(mass - 1) > 0.02:
            yield site.refuting(Fault(offer.formula, f"the mass of this density is {mass:.4g}, and not 1"))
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
