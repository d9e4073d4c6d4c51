r"""A formula that is one edit from its law's density, mean, variance, distribution function or moment
generating function, in every usual parametrisation. The law is the one that the prose or the heading names,
or the one whose density is written before. A density is refuted only if its mass is not 1.

Wrong: A count has the Poisson distribution: $$p(x) = e^{\lambda} \frac{\lambda^x}{x!}$$
Right: A count has the Poisson distribution: $$p(x) = e^{-\lambda} \frac{\lambda^x}{x!}$$
"""

from __future__ import annotations

from collections.abc import Iterator

from lemmata.documents.checks import written_laws
from lemmata.documents.checks.site import Site
from lemmata.documents.findings import Outcome


def findings(site: Site) -> Iterator[Outcome]:
    offer = written_laws.offer_of(site.page, site.entry)
    if not offer or any(each in ("proved", "supported") for each in site.statuses[:1]):
        return
    members = written_laws.members_for(site.page, offer)
    if member := written_laws.matching(offer, offer.formula, members):
        outcome = Outcome("supported", f"it is the {offer.quantity.value} of {member}")
        yield from [outcome] * (len(site.statuses) == 1)
        return
    cues = site.entry.cues
    if members and not cues.rough and not cues.varied and (found := written_laws.near_miss(offer, members)):
        message = f"it is not the {offer.quantity.value} of {found[1]}, in any usual parameters"
        yield site.repairing(found[0], message)
