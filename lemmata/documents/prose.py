"""What the words around a formula say about it, in English or Chinese."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from derivations.laws import Law
from derivations.laws.lookup import mentions
from lemmata.documents.formats.formula import Formula
from lemmata.documents.statements import expression_of
from lemmata.reading import Node
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.tree import Clauses, Dots, Word, items, stem


def _words(english: str, chinese: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{english})\b|{chinese}", re.IGNORECASE)


_ASSUMING = _words(
    r"let|assum\w+|suppos\w+|defin\w+|denot\w+|w?here|with(?! respect)|given(?! +by| +as)"
    r"|consider|if|when|set|setting|put|choos\w+"
    r"|substitut(?:e|ion)|subject to|constraints?|conditions?"
    r"|solv\w+|satisf\w+|requir\w+|introduc\w+|call|under"
    r"|such that|unless|provided|case|hypothes\w+|equat(?:e|ing)|write|updates?",
    "令|设|其中|式中|这里|定义|记|若|如果|当|满足|已知|约束|求解|解方程|对于",
)
_CONCLUDING = _words(
    r"then|thus|hence|therefore|so|gives?|yields?|becomes?|obtain"
    r"|get|have|follows|implies|find|shows?|leads? to"
    r"|because|since|equals?|given +by|expressed|(?<=⟧, )[^⟦]{0,90} (?:is|are)",
    "则|那么|所以|因此|于是|可得|得到|从而|可知|故|有",
)
_DENYING = _words(
    r"wrong\w*|incorrect\w*|(?:is|or) false|erroneous\w*|mistakes?|typo\w*|fallacy|(?:should|must) read"
    r"|not (?:true|hold|equal|valid|correct|imply|follow|the case|necessarily|generally|always|in general)"
    r"|impossible|absurd|nonsens\w+|inconsistent|misconceptions?|counter-?examples?|(?:why|that) no"
    r"|(?:common|frequent|classic) errors?|correct (?:the following|each)"
    r"|tempt\w+|na[iï]vely|contradict\w+|by symmetry|which of|disprove|(?:find|spot) the (?:error|flaw)"
    r"|(?:student|someone|friend)s? (?:\w+ )?(?:writes?|wrote|claims?|says?|argues?)",
    "错误(?![率分])|有误|笔误|不成立|不等于|矛盾|由对称性|下列哪",
)
# These may quote one wrong equation, and seldom a whole derivation.
_DOUBTING = _words(
    r"false|errors? in|(?:should|must) be|not have|(?:doesn|isn|don|can)['’]t|cannot|instead of|rather than"
    r"|whether|fails?|for (?:which|what)",
    "不是|并不|不能|是否",
)
# These govern each item of the list under them.
_QUIZ = _words(
    r"true or false|which of|(?:find|spot|correct) (?:the|each) (?:error|flaw|mistake)s?", "判断|下列哪"
)
_LOOSE = _words(
    r"approximat\w+|up to|ignor\w+|neglect\w*|drop(?:s|ped|ping)?|omit\w*"
    r"|(?:un|non|not )-?normali[sz]ed"
    r"|discard\w*|absorb\w*|roughly|asymptotic\w*|abus\w+|negligible|(?:keep|retain)\w* only"
    r"|(?:first|second|leading|lowest)[- ]order(?! (?:cond|deriv|partial|moment|stat))|in the limit"
    r"|(?:for|when|if) (?:\w+ )?(?:large|small)|⟧ is (?:\w+ )?(?:large|small)"
    r"|modulo|(?:binary|finite) field|GF(?=\()|integer division|in (?:hundred|thousand|[mb]illion)s",
    "近似|未归一化|忽略|去掉|省略|略去|舍去|很[大小]|充分[大小]|足够[大小]|只保留",
)
# A phrase such as "after centring," or "for a fair coin," may change what the page's letters stand for.
_VARIED = _words(
    r"(?<![a-z,] )(?:after|over|for|in|with|without|under|per|on|at|during)"
    r"(?! (?:example|instance|all|any|this)\b) [^,⟦]*(?=[,.])",
    "之后|不妨|不失一般性|特别地",
)
_REARRANGING = _words(
    r"solv\w+|rearrang\w+|simplif\w+|multiplying|dividing|that is|i\.e|equivalent\w*|or$", "即|整理|化简|解得"
)
_UNIT = re.compile(
    r"(?i)\s*(?:%|(?:per ?cent|hours|minutes|seconds|days|weeks|months|years|degrees|thousand|[mb]illion"
    r"|[kcm]?m|[km]?g|m?s|h|min)\b|[万亿])"
)
_CONDITION = _words(
    r"(?:set|setting|equat\w+)\b.{0,80}\bto (?:zero|0)|solv\w+"
    r"|roots?|if and only if|iff|constraints?|requir\w+"
    r"|satisf\w+|conditions?|hypothes\w+|equality|tight",
    "等号|令|求解|解方程|约束|满足|条件|当且仅当",
)
_ZEROED = _words(
    r"(?:set|setting|equat\w+)\b.{0,80}\bto (?:zero|0|⟦\d+⟧)", "令.{0,20}(?:等于|为)\\s*(?:0|零)"
)
_INDEPENDENT = _words(r"independen\w+|uncorrelated|i\.?i\.?d", "独立|不相关")
_NOT_INDEPENDENT = _words(r"(?:not|conditionally|linearly|n't)(?: \w+)? independent", "不独立|条件独立")
_THEOREM = re.compile(
    r"(?im)^\W*(?:(theorem|lemma|proposition|corollary|claim|定理|引理|命题|推论)|proof|证明|证)(?![a-z])"
)
_SENTENCE_END = re.compile(
    r"(?<!\bi\.e)(?<!\be\.g)(?<!i\.d)[.?!](?=\s|$)|[。\f]|\n\s*\n(?=\s*(?!其中)[A-Z\d•\u4e00-\u9fff-])"
)
_MARKUP = re.compile(
    r"\]\([^()\s]*\)|\\(?:eq|c|auto)?(?:ref|cite\w*|label)\{[^{}]*\}|\\[A-Za-z]+|<\w+>|[*\[\]{}_]"
)

LAW_WORD = _words("prior|posterior|follows|distributed", "先验|后验|服从")
# Conditions that a section need only mention
_SYMMETRY = _words(r"(?<!skew-)(?<!anti-)(?<!non-)symmetr\w+|definite|undirected", "对称|正定")
_SPECIAL = _words(
    r"idempotent|project\w+|orthogonal|orthonormal|perpendicular|rotations?", "幂等|投影|正交|垂直"
)
_BINARY = _words(r"indicators?|bernoulli|binary", "示性|指示|伯努利|两点")
_INTRODUCED = re.compile(
    r"(?i)(?:\b(?:let|suppose|assume|consider|if)\b[a-z ]{0,40}|[设若令]|如果|随机变量)\s*⟦(\d+)⟧"
    r"\s*(?:(?:be|is|has|denotes?|follows?|takes?|counts?)\b|[为是表服的])"
)
_LAW_NOUN = re.compile(r"(?i)[- ]?(?:distribut|random var|variable|densit|law\b|prior|p\.?[dm]\.?f|分布)")
_CASED = _words(
    r"if|when|cases?|otherwise|similarly|likewise|analogous\w*"
    r"|alternativ\w+|whereas|while|other|or(?= ⟦)",
    "若|当|如果|否则|同理|类似|或",
)
_GLOSSES = ("where", "here", "with", "if", "when", "其中", "式中", "这里")
_MAIN = re.compile(r",(?:\s*$|[^,]* (?:is|are|can be)\b)")
_SUBORDINATING = ("if", "when", "given", "with", "under", "provided", "case", "若", "如果", "当", "对于")
_EXAMPLE = re.compile(r"\W*(?:(?:Example|Exercise|Problem|Question)\b|[例习]题?\s*\d)")

_ONE = r"⟦\d+⟧"
_MANY = rf"{_ONE}(?:\s*(?:,? and|,|和|与|、)\s*{_ONE})*"
_IS = r"\s*(?:is|be|are|denotes?|being|为|是|表示)\s*"
_SUBJECT = rf"{_ONE}(?=\s*(?:is|denotes)\b)|{_MANY}(?!\s*(?:is|denotes)\b)"
_FILLER = r"(?:(?!not\b|of\b|with\b)[a-z-]+,? ){0,4}?"
_UNNEGATED = r"(?<![a-z反不非])(?<!no[nt][- ])(?<!skew[- ])(?<!anti[- ])"
_SKEW = r"(?:skew|anti)[- ]?symmetric|反对称"
_PROPERTIES = {
    r"positive[- ]semi-?definite|半正定": r"# \succeq 0",
    r"positive[- ]definite|(?:covariance|precision) matri\w+|(?<!半)正定|协方差矩阵": r"# \succ 0",
    r"symmetric(?! about| around| distr)|对称": "# = #^\\top",
    _SKEW: r"#^\top = -#",
    r"orthogonal matri\w+|正交矩阵": r"# \text{ is orthogonal}",
    r"idempotent|幂等": r"# \text{ is idempotent}",
    r"(?:positive integer|natural number)s?|正整数": r"# \in \mathbb{N}",
    r"non-?negative integers?|非负整数": r"# \in \mathbb{N}_0",
    r"positive(?! ?-?(?:semi|def|int))(?: real)?(?: numbers?| constants?)?|正数|正实数": "# > 0",
}
_PARAMETERS = {
    "mean": "mean|均值",
    "variance": "(?<!co)variance|方差",
    "sd": "standard deviation|标准差",
    "scale": "scale|尺度",
    "precision": "precision|精度",
}
_MOMENTS = {
    "mean|expected value|expectation|均值|期望": r"\mathrm{E}",
    "(?<!co)variance|(?<!协)方差": r"\mathrm{Var}",
    "standard deviation|标准差": r"\mathrm{sd}",
}


@dataclass(frozen=True)
class Cues:
    """What is known of one formula from the words near it."""

    section: int
    sentence: int
    lead: str  # the words of its sentence that come before it
    assumed: bool  # it follows "let", "where" or their like
    trailing: bool = False  # it explains a formula before it
    conditional: bool = False  # it is an equation to be solved, or a condition
    denied: bool = False  # it may be quoted as wrong, or in another unit
    theorem: int = 0  # the number of the theorem whose statement it is in, or 0
    independence: bool = False  # its section has spoken of independence
    cased: bool = False  # it may be one case among several
    inferred: bool = False  # it is offered as following from the formula just before it
    varied: bool = False  # the words that lead to it change the setting
    rough: bool = False  # it may be meant approximately, or up to a constant
    symmetry: bool = False  # its page speaks of symmetry
    binary: bool = False  # the sentences near it speak of what is 0 or 1
    special_matrices: bool = False  # its page speaks of what is idempotent or orthogonal
    zeroed: bool = False  # it is what comes of setting the formula before it to zero


class Prose:
    def __init__(self, formulas: Sequence[Formula]) -> None:
        self.formulas = formulas
        marked = (
            _plain(each.prose) + f"⟦{k}⟧" * (each.kind != "given") + _stop(each) + _plain(each.closing)
            for k, each in enumerate(formulas)
        )
        self.text = "".join(marked)
        self.sentences = list(self._split())
        self.cues: dict[int, Cues] = {}
        self._find_cues()

    def _split(self) -> Iterator[str]:
        start = 0
        for found in _SENTENCE_END.finditer(self.text):
            yield self.text[start : found.end()]
            start = found.end()
        yield self.text[start:]

    def _find_cues(self) -> None:
        section = theorem = 0
        independence = is_quiz = False
        symmetry, special = bool(_SYMMETRY.search(self.text)), bool(_SPECIAL.search(self.text))
        for number, sentence in enumerate(self.sentences):
            if _EXAMPLE.match(sentence):
                section, theorem, independence = section + 1, 0, False
            for found in _THEOREM.finditer(sentence):
                theorem = number + 1 if found[1] else 0
            independence = independence or bool(_INDEPENDENT.search(sentence))
            following = "".join(self.sentences[number + 1 : number + 2])
            earlier = self.sentences[number - 1] if number else ""
            around = sentence + earlier * (
                not any(self.formulas[k].kind == "display" for k in _marks(earlier))
            )
            denied, rough = (
                bool(
                    _DENYING.search(sentence)
                    or _DENYING.search(following[:60])
                    or earlier.rstrip().endswith("?")
                    and _DENYING.search(earlier)
                ),
                bool(_LOOSE.search(around)),
            )
            is_doubted = bool(_DOUBTING.search(sentence + following[:60])) or sentence.rstrip().endswith("?")
            is_listed = all(any(x.kind == "item" for x in self.formulas[k].blocks) for k in _marks(sentence))
            is_quiz = bool(_QUIZ.search(sentence)) or is_quiz and is_listed and not earlier.endswith("\f")
            ranges = (self.formulas[int(k)].text for k in re.findall(r"[Ff]or (?:all )?⟦(\d+)⟧", sentence))
            cased = bool(_CASED.search(sentence)) or any(
                re.search(r"[<>=]|\\(?:[lgn]eq?|in)\b", each) for each in ranges
            )
            for found in re.finditer(r"⟦(\d+)⟧", sentence):
                lead = sentence[max(0, found.start() - 400) : found.start()]
                cue, conclusion = _last(_ASSUMING, lead), _last(_CONCLUDING, lead)
                assumed = bool(cue and (not conclusion or cue.start() > conclusion.start()))
                # In "If X is normal, ⟦⟧" the formula is the main clause.
                is_main = (
                    self.formulas[int(found[1])].kind == "display" and cue and _MAIN.search(lead, cue.end())
                )
                assumed = assumed and not (is_main and cue and cue[0].lower() in _SUBORDINATING)
                trailing = bool(assumed and cue and cue[0].lower() in _GLOSSES)
                conditional = bool(_CONDITION.search(lead))
                link = lead.rpartition("⟧")[2].strip(" \n,:：，")
                is_linked = not link and "⟧" in lead or _CONCLUDING.search(link) or _REARRANGING.search(link)
                self.cues[int(found[1])] = Cues(
                    section,
                    number,
                    lead,
                    assumed,
                    trailing,
                    conditional,
                    denied
                    or is_quiz
                    or is_doubted
                    and self.formulas[int(found[1])].text.count("=") < 2
                    or bool(_UNIT.match(sentence, found.end())),
                    theorem,
                    independence,
                    cased,
                    bool(is_linked) and not _CASED.search(link.removesuffix("or")),
                    _varies(lead) or _varies(earlier) and not _marks(earlier),
                    rough,
                    symmetry,
                    any(map(_BINARY.search, self.sentences[max(0, number - 6) : number + 2])),
                    special,
                    bool(_ZEROED.search(lead)),
                )
            if sentence.endswith("\f"):
                section, theorem, independence = section + 1, 0, False

    def givens(self) -> Iterator[tuple[int, str]]:
        """What the prose states, as formulas, each with the number of the formula that it stands by."""
        for sentence in self.sentences:
            if "⟦" in sentence:
                sentence = " ".join(sentence.split())
                for find in (self._shapes, self._properties, self._independence, self._laws_and_moments):
                    yield from find(sentence)

    def introduced(self, words: str) -> list[str]:
        """The formulas that these words introduce anew, as "let X be a die's roll" does."""
        return [self.formulas[int(each[1])].text for each in _INTRODUCED.finditer(words)]

    def _text(self, mark: str) -> str:
        return self.formulas[int(mark.strip("⟦⟧"))].text.strip()

    def _subjects(self, marks: str) -> list[tuple[int, str]]:
        """The variables that these formulas are, or are about."""
        found = []
        for number in _marks(marks):
            text = re.split(r"=|\\in\b|\\sim\b|>", self.formulas[number].text)[0]
            parts = _listed(expression_of(text))
            if parts and all(trees.is_name(each) or isinstance(each, Dots) for each in parts):
                names = (
                    [text] if len(parts) == 1 else [each for each in text.split(",") if "dots" not in each]
                )
                found += [(number, each.strip()) for each in names if expression_of(each)]
        return found

    def _shapes(self, sentence: str) -> Iterator[tuple[int, str]]:
        noun = (
            rf"(?P<size>{_ONE})(?P<flat>[- ]?dimensional|\s*维)?[\s的]*{_FILLER}"
            rf"(?:随机|列|实)?(?P<noun>matri\w+|vectors?|矩阵|向量)"
        )
        for pattern in (
            rf"{noun}\s*(?P<name>{_MANY})",
            rf"(?P<name>{_SUBJECT}){_IS}(?:an? |the |一个)?\s*{noun}",
        ):
            for found in re.finditer(pattern, sentence):
                size = self._text(found["size"])
                if r"\times" in size and "=" not in size or found["flat"] and found["noun"][0] in "v向":
                    size = re.sub(r"\s*\\times\s*1$", "", size)
                    yield from (
                        (k, rf"{x} \in \mathbb{{R}}^{{{size}}}") for k, x in self._subjects(found["name"])
                    )

    def _properties(self, sentence: str) -> Iterator[tuple[int, str]]:
        for words, template in _PROPERTIES.items():
            if not re.search(words, sentence):
                continue
            word = f"{_UNNEGATED}(?:{words})"
            after = rf"(?P<name>{_SUBJECT}){_IS}(?:an? |the |一个)?(?:{_ONE} )?{_FILLER}{word}"
            before = rf"{word}[\s,]*(?:{_ONE} )?(?:matri\w+|矩阵)?\s*(?P<name>{_ONE})(?! matri)"
            for found in (each for pattern in (after, before) for each in re.finditer(pattern, sentence)):
                yield from ((k, template.replace("#", x)) for k, x in self._subjects(found["name"]))

    def _independence(self, sentence: str) -> Iterator[tuple[int, str]]:
        if not _INDEPENDENT.search(sentence) or _NOT_INDEPENDENT.search(sentence):
            return
        after = rf"(?P<name>{_MANY})(?:{_IS}(?:[a-z]+ ){{0,2}}?(?:independent|i\.?i\.?d)|\s*是?(?:相互)?独立)"
        before = (
            rf"(?:independent|i\.?i\.?d\.?|独立的?)[a-z ,随机变量]{{0,50}}?"
            rf"(?:variables|变量)\s*(?P<name>{_MANY})"
        )
        for found in (each for pattern in (after, before) for each in re.finditer(pattern, sentence)):
            subjects = self._subjects(found["name"])
            if subjects and "dots" in self.formulas[subjects[0][0]].text:
                family = subjects[0][1].partition("_")[0]
                yield subjects[0][0], rf"{family}_i \perp {family}_j"
            elif len(subjects) > 1:
                yield subjects[-1][0], r" \perp ".join(name for _, name in subjects)

    def _laws_and_moments(self, sentence: str) -> Iterator[tuple[int, str]]:
        pattern = (
            rf"({_ONE})\s*(?:be|is|follows?|has|服从)([^⟦]{{0,90}}?(?:with|having|为)[^⟦]{{0,40}})(?={_ONE})"
        )
        for found in re.finditer(pattern, sentence):
            subjects = self._subjects(found[1])
            described = re.match(rf"(?:[^⟦]{{0,45}}?{_ONE}){{1,3}}[^⟦]{{0,20}}", sentence[found.end() :])
            if not subjects or not described:
                continue
            number, name = subjects[0]
            name = name.partition("_")[0] + "_i" if "dots" in self.formulas[number].text else name
            words = found[2] + described[0]
            if law := self._law(found[2], words):
                yield number, rf"{name} \sim {law}"
            elif re.search("random variable|随机变量", found[2]):
                for moment, operator in _MOMENTS.items():
                    said = re.search(rf"(?:{moment})为?\s*({_ONE})", words)
                    if said and self._subjects(said[1]) and "=" not in self._text(said[1]):
                        yield number, f"{operator}({name}) = {self._text(said[1])}"

    def _law(self, before: str, words: str) -> str:
        laws = laws_named(before if "服从" not in before else words) or laws_named(words)
        if not laws or not (law := laws[-1]).spellings:
            return ""
        # "With mean m and variance v" names its parameters, and "with parameters a and b" takes their order.
        said = list(re.finditer(rf"([^⟦]*)({_ONE})", words))[: len(law.parameters)]
        values = [re.split(r">|\\in\b", self._text(each[2]).rpartition("=")[2])[0] for each in said]
        labels = [
            next((name for name, words in _PARAMETERS.items() if re.search(words, each[1])), "")
            for each in said
        ]
        if len(values) < len(law.parameters):
            return ""
        if labels[-1] == "sd" and list(law.parameters)[-1] == "variance":
            values[-1], labels[-1] = f"{{{values[-1]}}}^2", "variance"
        is_named_rightly = all(
            label in ("", name) for label, name in zip(labels, law.parameters, strict=True)
        )
        is_sure = is_named_rightly or len(values) == 1 and not law.rivals
        return rf"\mathrm{{{max(law.spellings, key=len).title()}}}({', '.join(values)})" if is_sure else ""


def _varies(words: str) -> bool:
    """A phrase that only names the law, or the algebra, changes nothing."""
    return any(
        not laws_named(each[0]) and not _REARRANGING.search(each[0]) for each in _VARIED.finditer(words)
    )


def laws_named(words: str) -> list[type[Law]]:
    """The laws that these words name, in their order."""
    return [law for law, _, end in mentions(words) if _LAW_NOUN.match(words, end)]


def _marks(text: str) -> list[int]:
    return [int(each) for each in re.findall(r"⟦(\d+)⟧", text)]


def _listed(node: Node | None) -> tuple[Node, ...]:
    if node is None or isinstance(stem(node), Word):
        return ()
    return node.clauses if isinstance(node, Clauses) else items(c.core(node))


def _last(pattern: re.Pattern[str], text: str) -> re.Match[str] | None:
    return next(reversed(list(pattern.finditer(text))), None)


def _plain(prose: str) -> str:
    prose = _MARKUP.sub("", unicodedata.normalize("NFKC", prose).replace("~", " "))
    prose = re.sub(r"(\f\s*[^\n]+)(?=\n\s*\n)", r"\1.", prose)  # a heading's words govern no formula
    return re.sub(r"[⟦⟧]|(\n\s*\n)(?=[a-z])", lambda found: " " * bool(found[1]), prose)


def _stop(formula: Formula) -> str:
    """The punctuation at the end of a formula belongs to its sentence."""
    ending = re.sub(r"\\(?:end|label|tag)\{[^{}]*\}|\\\\|\s", "", formula.text[-200:])
    if formula.kind == "given" or ending.endswith((r"\right.", r"\,")):
        return ""
    if ending.endswith(("?", "？")):
        return "? "
    return ". " if ending.endswith((".", "。")) else "," * ending.endswith(",")
