"""Our other packages have common names, and a user's module of one of those names would take its place."""

import os
import sys
from importlib.util import find_spec

_PACKAGES = ("derivations", "numeric", "reports")
_ROOT = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def refuse_clashes() -> None:
    """Raises `ImportError`, or ends the `lemmata` command. It runs nothing of the user's."""
    for name in _PACKAGES:
        spec = find_spec(name)
        if spec is None or spec.origin is None:
            sys.path.append(_ROOT)  # a plain folder is taken for the package only if none is on the path
        elif os.path.realpath(spec.origin) != os.path.realpath(os.path.join(_ROOT, name, "__init__.py")):
            is_package = spec.submodule_search_locations is not None
            theirs = os.path.dirname(spec.origin) if is_package else spec.origin
            message = f"{theirs} hides lemmata's own package `{name}`; rename it, or work in another folder"
            if _is_the_command():
                print(f"lemmata: {message}", file=sys.stderr)
                sys.exit(2)  # a traceback's status, 1, would mean "refuted"
            raise ImportError(message, name=name, path=theirs)


def _is_the_command() -> bool:
    """It is still being imported, so `main` cannot catch anything yet."""
    program = os.path.basename(sys.argv[0]) if sys.argv else ""
    if program == "-m":
        return sys.orig_argv[-len(sys.argv)] in ("lemmata", "-mlemmata")
    return program in ("lemmata", "lemmata.exe")
