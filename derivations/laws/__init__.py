"""The named distributions. Each file defines one, which is then in `LAWS` and can be imported by name."""

from importlib import import_module
from pkgutil import iter_modules
from typing import Any

from derivations.laws.law import LAWS as LAWS
from derivations.laws.law import Law as Law
from derivations.laws.law import Weights as Weights

for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")


def __getattr__(name: str) -> Any:
    for family in Law.__subclasses__():
        if family.__name__ == name:
            return family
    raise AttributeError(f"there is no law named {name}")
