"""Run generated claims through the reader, the prover and the judge, and print each lie, crash or hang.

python -m tests.lies.hunt FIRST_SEED LAST_SEED
"""

import signal
import sys
import time
from collections import Counter

from derivations.tactics import find_proof
from lemmata.reading import ReadingError, read_claim
from numeric.evidence import judge
from tests.lies.identities import pair

DEADLINE, HANG = 2, 5  # seconds: what each part is given, and the CPU time at which a claim is stopped
FAULTS = {"true refuted", "false proved", "false supported", "true crash", "false crash"}


class Hang(BaseException):
    pass


def outcomes(claim):
    """What the judge and the prover each say. Neither is allowed to mask the other."""
    try:
        reading = read_claim(claim.text, claim.givens)
    except ReadingError:
        return ["unreadable"]
    (read,) = reading.claims
    status = judge(read, reading.model, deadline=time.monotonic() + DEADLINE).status
    return [status, *["proved"] * bool(find_proof(read, reading.model, time.monotonic() + DEADLINE))]


def labelled(seed):
    return [(truth, claim) for truth, claim in zip(("true", "false"), pair(seed), strict=True) if claim]


def _stop(*_):
    raise Hang


def main(first, last):
    signal.signal(signal.SIGVTALRM, _stop)
    counts = Counter()
    for seed in range(first, last + 1):
        for truth, claim in labelled(seed):
            signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
            try:
                found = outcomes(claim)
            except (Hang, Exception) as error:
                found = ["hang" if isinstance(error, Hang) else "crash"]
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
            counts[truth] += 1
            for outcome in found:
                counts[name := f"{truth} {outcome}"] += 1
                if name in FAULTS or outcome in ("hang", "unreadable"):
                    print(f"{seed} {name}:", " ;; ".join([*claim.givens, claim.text]), flush=True)
    print(dict(sorted(counts.items())), f"in {time.process_time():.0f} CPU-seconds")
    return bool(FAULTS & counts.keys())


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
