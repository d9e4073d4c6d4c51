"""The trusted rules, a topic to a module. Each module here adds its rules to `RULES`."""

from importlib import import_module
from pkgutil import iter_modules

from derivations.kernel import algebraic  # noqa: F401  (adds its rules)
from derivations.kernel.conditions import Condition, Need
from derivations.kernel.derivation import Derivation, ReplayError, Step, take_step
from derivations.kernel.rule import RULES, Kind, Rule
from derivations.kernel.theorem import Theorem, replay

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")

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
