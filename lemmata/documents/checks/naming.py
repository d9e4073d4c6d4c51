"""Whether the words before a formula say that it is the thing that they name."""

from __future__ import annotations

import re

# Any other word may make it a relative: "a decreasing sigmoid", "the sample mean square".
_BEFORE = (
    r"(?:^|[^\w\s-]|[\u4e00-\u9fff]|\b(?:the|an?|its|their|our|has|have|with|following))\s*"
    r"(?:(?:(?:un)?biased|usual|ordinary|logistic|probability|joint|marginal|conditional)\s+)*"
)
_AFTER = (
    r"(?:\s*(?:functions?|estimat\w+|solution|coefficient|divergence|loss|(?:of |for )?⟦\d+⟧|函数|估计))*"
    r"(?:[\s,:]*(?:is|are|be|can|then|now|thus|defined|given|written|computed|as|by|follows|定义|为|是|如下))*"
    r"[\s,:]*$"
)


def introduces(lead: str, names: str) -> bool:
    return bool(re.search(rf"(?i){_BEFORE}(?:{names}){_AFTER}", lead))
