"""The catalogue, one module a topic. `CATALOGUE` maps each id to its result, in the order of the report."""

from importlib import import_module

from derivations.results.catalogue import NumericPart, Part, Result, Slip, Topic

_CHAPTERS = [
    "normal",
    "likelihood",
    "bivariate",
    "multivariate",
    "transformations",
    "conjugate",
    "markov",
    "processes",
    "information",
    "slips",
]
TOPICS: list[Topic] = [import_module(f"{__name__}.{name}").topic for name in _CHAPTERS]
CATALOGUE: dict[str, Result] = {result.id: result for topic in TOPICS for result in topic.results}

__all__ = ["CATALOGUE", "TOPICS", "NumericPart", "Part", "Result", "Slip", "Topic"]
