"""What books say in words about estimators and the data that they are made from."""

from __future__ import annotations

from typing import Any

from lemmata.binding.declarations import Kind
from lemmata.binding.notation import reads
from lemmata.binding.notations.sentences.said_of_numbers import declare
from lemmata.binding.phrases import Said, phrase
from lemmata.binding.probability import operators
from lemmata.binding.probability.densities import read_likelihood
from lemmata.binding.scope import Scope
from lemmata.syntax.tree import Apply, Node, Word, is_a, stem, ungrouped


@phrase("(mle|maximum likelihood estimat(e|or)s?) (of|for) $")
def _most_likely(said: Said) -> list[Node] | None:
    parameters = ungrouped(said.formulas[0])
    return None if said.statement else said.state(r"x = \arg\max_{p} \mathrm{likelihood}(p)", p=parameters)


@reads(Apply)
def _likelihood(scope: Scope, node: Apply) -> Any:
    is_likelihood = is_a(node.head, Word, "likelihood") and node.head.text not in scope.symbols.functions
    return operators.read(scope, node, read_likelihood) if is_likelihood else None


@phrase("sample (mean|average)|(unbiased )?sample variance")
def _statistic(said: Said) -> list[Node] | None:
    """Custom gives a bar, and the letter s, these meanings beside a sample."""
    letter = stem(said.subject).text
    is_customary = (
        letter in ("s", "S") and "unbiased" in said.words
        if "variance" in said.words
        else letter.endswith("bar")
    )
    return [] if is_customary or said.statement else None


@phrase("(observed|realised|realized) (values?|data|sample)|observations|data")
def _observed(said: Said) -> list[Node] | None:
    return [] if said.subject and not said.statement and stem(said.members[0]).text.islower() else None


@phrase("unbiased( estimat(e|or))? (of|for) $")
def _unbiased(said: Said) -> list[Node] | None:
    return None if said.statement or declare(said, Kind.RANDOM) is None else said.state("E[x] = a")
