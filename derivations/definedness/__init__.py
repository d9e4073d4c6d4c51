"""When a term has a value: the facts that it needs, and whether those follow from what is known."""

from derivations.definedness.checking import Site, Undefined, sufficient
from derivations.definedness.existence import is_presumed
from derivations.definedness.needs import Throughout, core, is_existence, needs

__all__ = ["Site", "Throughout", "Undefined", "core", "is_existence", "is_presumed", "needs", "sufficient"]
