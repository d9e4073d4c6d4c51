"""The trusted core: rules, steps and replay. Every module here adds its rules to `RULES`."""

from importlib import import_module
from pkgutil import iter_modules

from derivations.rules.derivation import Derivation, ReplayError, Step, replay, take_step
from derivations.rules.rule import RULES, Rule

for module in iter_modules(__path__):
    import_module(f"{__name__}.{module.name}")

__all__ = ["RULES", "Derivation", "ReplayError", "Rule", "Step", "replay", "take_step"]
