import pytest

from lemmata.reading import read_claim
from numeric.evidence import judge


@pytest.mark.parametrize("claim", ["I(X;Y) > 0", r"H(X \mid Y) < H(X)"])
def test_a_strict_inequality_that_independence_breaks_is_not_supported(claim):
    reading = read_claim(claim)
    assert judge(reading.claims[0], reading.model).status != "supported"
