"""A sentence that goes on after "with" or "and", where the parser has begun another."""

from __future__ import annotations

from lemmata.binding import phrases
from lemmata.binding.draft import Draft
from lemmata.binding.notation import Stage, restates
from lemmata.syntax.tree import Node, Prose, Sentence, joined


@restates(Stage.WORDS)
def rejoin_sentences(draft: Draft) -> None:
    """In "... the t law with n degrees of freedom", the last words say nothing of n by themselves."""
    givens: list[Node] = []
    for given in draft.givens:
        earlier = givens[-1] if givens else None
        if isinstance(earlier, Sentence) and isinstance(given, Sentence) and earlier.source == given.source:
            whole = joined(Sentence, [*earlier.parts, Prose("with").at(given), *given.parts])
            if phrases.understood(given) is None and phrases.understood(whole) is not None:
                givens[-1] = whole
                continue
        givens.append(given)
    draft.givens = givens
