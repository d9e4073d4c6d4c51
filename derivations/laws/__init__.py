"""The named distributions. Each file defines one, which is then in `LAWS` and can be imported by name."""

from importlib import import_module
from pkgutil import walk_packages

from derivations.laws.law import LAWS as LAWS
from derivations.laws.law import Law as Law
from derivations.laws.law import Rival as Rival
from derivations.laws.law import Weights as Weights
from derivations.laws.lookup import mentions as mentions
from derivations.laws.lookup import spelled as spelled

for _module in walk_packages(__path__, f"{__name__}."):
    import_module(_module.name)

# A search takes the first law that fits, so the order must not depend on the folders.
LAWS.sort(key=lambda family: (not family.is_usual, family.__name__))


# The result is left as Any by default, since mypy cannot yet resolve an annotation when it needs this one.
def __getattr__(name: str):  # type: ignore[no-untyped-def]
    for family in Law.__subclasses__():
        if family.__name__ == name:
            return family
    raise AttributeError(f"there is no law named {name}")
