"""Standard formulas that are no law's, and no operator's: their names in prose, and their usual forms."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import permutations

from lemmata.diagnosis.formal.survey import variables
from lemmata.diagnosis.scope import bound_variables
from lemmata.syntax import tree as t
from lemmata.syntax import trees
from lemmata.syntax.parser import parse
from lemmata.syntax.templates import replaced
from lemmata.syntax.tree import Node

_REACH = 70  # characters between a name and its formula
# "The derivative of the sigmoid" and "the negative entropy" name something else.
_GOVERNED = re.compile(
    r"(?i)(?:\b(?:of|to|for|from|with|by|negative|minus|log|inverse)\W+(?:the |an? |its )?|负)$"
)


@dataclass(frozen=True)
class Notion:
    """In a form, a, b and c stand for the page's letters, and n for its sample size."""

    title: str
    names: str
    forms: tuple[str, ...]
    subject: str = ""  # a left side that names it without words, as a pattern for its spelling

    def is_named_by(self, lead: str) -> bool:
        words = lead[-_REACH - 30 :]
        found = [
            each
            for each in re.finditer(rf"(?i)(?<![a-z-])(?:{self.names})", words)
            if len(words) - each.end() < _REACH
        ]
        return (
            bool(found)
            and not _GOVERNED.search(words[: found[-1].start()])
            and words[found[-1].end() :].count("⟦") < 3
        )

    def is_subject(self, side: Node) -> bool:
        return bool(re.fullmatch(self.subject, t.label(side)))

    def forms_in(self, value: Node) -> Iterator[Node]:
        """Each form, with the formula's letters in each order."""
        bound = {each for part in t.walk(value) for each in bound_variables(part)}
        sizes = [x.above for x in t.walk(value) if isinstance(x, t.Big) and isinstance(x.above, t.Name)] or [
            t.Name("n")
        ]
        powers = (
            x
            for each in t.walk(value)
            if isinstance(each, t.Sup) and t.Name("pi") in t.walk(each.base)
            for x in variables(each.script)
        )
        lengths = [*powers, *sizes]
        heads = (x.head for x in t.walk(value) if trees.is_operator(x) and isinstance(x, t.Apply))
        stems = (
            t.stem(each) for each in (*variables(value), *heads) if each not in bound and each not in lengths
        )
        letters = list(dict.fromkeys(x.text.replace("bar", "") for x in stems if x.text not in ("e", "pi")))
        for form in map(parse, self.forms):
            holes = sorted(
                {each.text[0] for each in t.walk(form) if each.text in ("a", "b", "c", "abar", "bbar")}
            )
            for chosen in permutations(letters) if len(letters) == len(holes) else ():
                names = {"n": lengths[0].text} | dict(zip(holes, chosen, strict=True))
                names |= {hole + "bar": name + "bar" for hole, name in names.items()}
                yield replaced(form, {t.Name(old): t.Name(new) for old, new in names.items()})


_SQUARES = r"\sum_{i=1}^n (a_i - \bar a)^2"
_OTHERS = r"\sum_{i=1}^n (b_i - \bar b)^2"
_PRODUCTS = r"\sum_{i=1}^n (a_i - \bar a)(b_i - \bar b)"
_SPREADS = tuple(rf"\frac{{{_SQUARES}}}{{{count}}}" for count in ("n", "n - 1"))
_FIT = r"(a^\top a)^{-1} a^\top b"

NOTIONS = (
    Notion(
        "the sample mean",
        "sample mean|sample average|样本均值",
        (r"\frac{1}{n} \sum_{i=1}^n a_i",),
        "[a-zA-Z]bar(_n)?",
    ),
    Notion("the sample variance", "sample variance|样本方差", _SPREADS),
    Notion(
        "the sample standard deviation",
        "sample standard deviation|样本标准差",
        tuple(rf"\sqrt{{{x}}}" for x in _SPREADS),
    ),
    Notion(
        "the sample covariance",
        "sample covariance|样本协方差",
        tuple(rf"\frac{{{_PRODUCTS}}}{{{x}}}" for x in ("n", "n - 1")),
    ),
    Notion(
        "the sample correlation",
        "correlation|相关系数",
        (rf"\frac{{{_PRODUCTS}}}{{\sqrt{{{_SQUARES}}} \sqrt{{{_OTHERS}}}}}",),
    ),
    Notion(
        "the least-squares estimate",
        "least[- ]squares|OLS\\b|最小二乘",
        (_FIT, rf"a {_FIT}", r"(a a^\top)^{-1} a b", rf"\frac{{{_PRODUCTS}}}{{{_SQUARES}}}"),
        "beta(bold)?hat(_1)?",
    ),
    Notion(
        "the multivariate normal density",
        "multi-?variate (?:normal|gaussian)|多元(?:正态|高斯)",
        tuple(
            rf"(2 \pi)^{{-n/2}} |c|^{{{sign}1/2}} \exp(-(a - b)^\top c{power} (a - b) / 2)"
            for sign, power in (("-", "^{-1}"), ("", ""))
        ),
    ),
    Notion("the logistic function", "sigmoid|logistic function", (r"\frac{1}{1 + e^{-a}}",)),
    Notion("the logit", "logit|log[- ]odds", (r"\log \frac{a}{1 - a}",)),
    Notion("the hyperbolic tangent", "tanh|hyperbolic tangent", (r"\frac{e^a - e^{-a}}{e^a + e^{-a}}",)),
    Notion(
        "the softmax", "softmax", tuple(rf"\frac{{e^{{a_{k}}}}}{{\sum_{{l=1}}^n e^{{a_l}}}}" for k in "ijkc")
    ),
    Notion(
        "the entropy",
        "(?<!cross )(?<!relative )entropy|(?<!叉)熵",
        (r"-\sum_{i=1}^n a_i \log a_i", r"-\sum_{i=1}^n a_i \log_2 a_i", r"-a \log a - (1 - a) \log(1 - a)"),
    ),
    Notion(
        "the cross-entropy",
        "cross[- ]entropy|交叉熵",
        (r"-\sum_{i=1}^n a_i \log b_i", r"-a \log b - (1 - a) \log(1 - b)"),
    ),
    Notion(
        "the KL divergence",
        "KL\\b|Kullback|relative entropy|相对熵",
        (r"\sum_{i=1}^n a_i \log \frac{a_i}{b_i}",),
    ),
    Notion("the binomial coefficient", "binomial coefficient|组合数", (r"\frac{a!}{b! (a - b)!}",)),
)
