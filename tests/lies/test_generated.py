"""A short run of the generator. `hunt.py` gives the command for a long one."""

from collections import Counter

from tests.lies.hunt import FAULTS, labelled, outcomes


def test_no_generated_claim_gets_a_wrong_verdict():
    counts = Counter()
    for seed in range(12):
        for truth, claim in labelled(seed):
            found = {f"{truth} {outcome}" for outcome in outcomes(claim)}
            assert not found & FAULTS, (seed, claim.text)
            counts.update(found)
    assert min(counts["true proved"], counts["false refuted"]) >= 6, "saying nothing is never wrong"
