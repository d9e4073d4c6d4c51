"""Sentences among the givens and the claims, as the statements that they mean."""

from __future__ import annotations

import re
from functools import partial

from derivations.laws import spelled
from derivations.terms import Domain
from lemmata.binding import phrases
from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.binding.notes import Cause, Idle, Unused, doubt
from lemmata.syntax import clauses as c
from lemmata.syntax import trees
from lemmata.syntax.templates import replaced, rewritten
from lemmata.syntax.tree import (
    Apply,
    Listing,
    Node,
    Product,
    Prose,
    Relation,
    Sentence,
    Word,
    gathered,
    items,
    joined,
    stem,
)

_NAMING = re.compile(
    r"\(?(?:is |are )?the(?: (?!(?:under|if|when|given|assuming|with|for|after|at|on|to)\b)[\w'-]+){1,6}\)?"
)
# Such words go on about the thing defined. Others, as "on average" or "is false", are about the equation.
_DESCRIBING = re.compile(r"\(?((is |are |be )?(the|an?|called)|denotes?|which|by)\b", re.I)
_OF_A_STATEMENT = re.compile(r"\b(hypothesis|event)\b", re.I)  # which need not hold


@restates(Stage.WORDS)
def read_sentences(draft: Draft) -> None:
    draft.change_givens(_with_conditions_stated)
    draft.change_givens(partial(_given, draft))
    draft.change_claims(partial(_claim, draft))
    draft.change_all(lambda each: _within(draft, replaced(each, draft.renamed) if draft.renamed else each))


def _with_conditions_stated(given: Node) -> list[Node] | None:
    """After "for" or "on", a set is that of the subject's values, and letters only say that they run."""
    loose = [each for each in c.qualifiers(given) if not isinstance(each, Relation | Sentence)]
    found = [c.qualified(c.core(given), [each for each in c.qualifiers(given) if each not in loose])]
    for each in loose:
        subject, statement = c.subject_of(given), c.core(given)
        if c.only_runs(each, statement):
            continue
        if isinstance(statement, Sentence):
            found[0] = statement.with_args(*statement.parts, Prose("given").at(each), each)
        elif c.is_link(statement, "perp") and statement.right:
            found[0] = c.relation(
                statement.left, statement.sign, joined(Listing, [statement.right, each], "|")
            )
        elif isinstance(subject, Apply):
            found[0] = c.qualified(found[0], [c.relation(c.parameters_of(subject)[0], "in", each)])
        elif c.classify(given) == "law":
            found.append(c.relation(subject, "in", each))
        else:
            raise each.unreadable("a condition, such as x > 0")
    return found


def _given(draft: Draft, given: Node) -> list[Node] | None:
    """A sentence that is not understood stays, beside the statement that opens it."""
    remarks = [each for each in c.qualifiers(given) if isinstance(each, Sentence)]
    ranges = [each for each in c.qualifiers(given) if each not in remarks]
    sentence = _as_sentence(c.core(given))
    if not isinstance(sentence, Sentence) and not remarks:
        return None
    for remark in [each for each in remarks if each.parts[0] in c.running_letters(given)]:
        narrowing = phrases.understood(remark)  # as in a_k = 0 for k odd
        if narrowing and not any(c.is_link(each, "to") for each in narrowing):
            ranges += narrowing
            remarks.remove(remark)
    meant = [sentence]
    if isinstance(sentence, Sentence):
        said = phrases.understood(sentence, draft)
        meant = [*_opening(sentence), sentence] if said is None else said
    found = [
        x if x is sentence and isinstance(x, Sentence) else c.qualified(x, ranges) for x in meant
    ] or ranges
    found += [each for remark in remarks for each in _given(draft, remark) or []]
    return [part for each in found for part in c.simple_givens(each)]


def _as_sentence(statement: Node) -> Node:
    """A name and then one word, typed with no space between them, is a sentence too."""
    *earlier, last = items(statement) or [statement]
    if isinstance(last, Product) and isinstance(word := last.factors[-1], Word) and len(last.factors) == 2:
        return joined(
            Sentence, [gathered(Listing, [*earlier, last.factors[0]], ","), Prose(word.text).at(word)]
        )
    return statement


def _opening(sentence: Sentence) -> list[Node]:
    return [each for each in sentence.parts[:1] if isinstance(each, Relation)]


def _claim(draft: Draft, claim: Node) -> list[Node] | None:
    if not isinstance(claim, Sentence):
        return None
    if meant := phrases.understood(claim, draft):
        return [c.core(each) for each in meant]
    prose = next(each for each in claim.parts if isinstance(each, Prose))
    if not _opening(claim) or len(claim.parts) > 2 and any(isinstance(x, Relation) for x in claim.parts[1:]):
        raise prose.unreadable("a formula: these words were not understood")
    draft.notes.append(doubt(Cause.REMARK, _quoted(prose)))
    return _opening(claim)


def _within(draft: Draft, statement: Node) -> Node:
    """Inside brackets a sentence is an event, as in P(X is even)."""

    def change(node: Node) -> Node | None:
        if not isinstance(node, Sentence) or node is statement:
            return None
        if meant := phrases.understood(node, draft):
            return gathered(Listing, meant, ",")
        raise node.unreadable("an event or a formula: these words were not understood")

    return statement if isinstance(statement, Sentence) else rewritten(statement, change)


def set_aside_if_not_understood(draft: Draft, given: Node) -> list[Node] | None:
    """What is left as a sentence becomes a note, which says how much it may matter."""
    if not isinstance(given, Sentence):
        return None
    first, *rest = given.parts
    prose = next(each for each in given.parts if isinstance(each, Prose))
    names = c.variables(c.subject_of(first) if isinstance(first, Relation) else first)
    stating = [each for each in draft.givens if c.classify(each) in ("law", "definition")]
    known = draft.known.union(*map(c.variables, draft.laws)).difference(*map(_telling_names, draft.laws))
    if isinstance(first, Relation) and _OF_A_STATEMENT.search(prose.text):
        draft.notes.append(doubt(Cause.NOT_UNDERSTOOD, _quoted(given)))
    elif rest == [prose] and _NAMING.fullmatch(prose.text) and names and names[0] in known:
        draft.notes.append(Unused(_quoted(prose), Idle.NAMING))
    elif (
        first in stating
        and first not in draft.laws
        and _DESCRIBING.match(prose.text)
        and not any(map(c.signs, rest))
    ):
        draft.notes.append(doubt(Cause.REMARK, _quoted(prose)))
    else:
        draft.notes.append(doubt(Cause.NOT_UNDERSTOOD, _quoted(given)))
    return []


def _telling_names(given: Node) -> list[Node]:
    """What a parameter is called may say which convention a law follows, and so may what a count counts."""
    law = c.value_of(given)
    families = spelled(stem(c.head_of(law)).text.removesuffix("cal").lower(), after_tilde=True)
    ambiguous = [family for family in families if any(rival.unlabelled for rival in family.rivals)]
    parameters = [c.left_of(each) or each for each in c.parameters_of(law)] if ambiguous else []
    is_count = any(isinstance(each.support, Domain) and each.support.integer for each in ambiguous)
    return parameters + c.introduced_variables(given) * is_count


def _quoted(node: Node) -> str:
    parts = node.parts if isinstance(node, Sentence) else [node]
    return '"' + " ".join(x.text if isinstance(x, Prose) else trees.shown(x) for x in parts) + '"'
