"""Definitions and inferences, a topic to a module, and in `theorems` what is taken on trust.

Each module adds its rules to `RULES`.
"""

from importlib import import_module
from pkgutil import walk_packages

from derivations.kernel import algebraic  # noqa: F401  (adds its rules)
from derivations.kernel.conditions import Condition, Need
from derivations.kernel.derivation import Derivation, ReplayError, Step, take_step
from derivations.kernel.rule import RULES, Kind, Rule
from derivations.kernel.theorem import Theorem, replay

for module in walk_packages(__path__, f"{__name__}."):
    import_module(module.name)

__all__ = [
    "RULES",
    "Condition",
    "Derivation",
    "Kind",
    "Need",
    "ReplayError",
    "Rule",
    "Step",
    "Theorem",
    "replay",
    "take_step",
]
