"""Sphinx's conf.py, which is parsed and never run, Jupyter Book's _config.yml, and MyST's myst.yml."""

from __future__ import annotations

import ast
import warnings
from functools import lru_cache
from pathlib import Path
from typing import Any

from lemmata.documents.formats.builds import mathjax
from lemmata.documents.formats.builds.build import Build, entries, listed
from lemmata.documents.formats.text import DocumentError

MARKERS = ("conf.py", "_toc.yml", "myst.yml")
_PREAMBLES = ("preamble", "latex_preamble", "imgmath_latex_preamble", "pngmath_latex_preamble")
_LONGEST = 1_000_000  # of a string that conf.py builds


def add(build: Build, folder: Path, names: frozenset[str], page: Path) -> None:
    trees = [build.yaml(folder / each) for each in ("_config.yml", "myst.yml") if each in names]
    if "conf.py" in names:
        try:
            trees.append(_assigned(build.text(folder / "conf.py")))
        except DocumentError as error:
            build.faults.append((folder / "conf.py", str(error)))
    if names.intersection(MARKERS):
        build.uses("sphinx")
    found = list(entries(trees))
    build.preambles += [value for key, value in found if key in _PREAMBLES and isinstance(value, str)]
    build.preambles += mathjax.in_data(trees)
    for key, value in found:
        if key in ("rst_prolog", "rst_epilog") and isinstance(value, str):
            build.preambles.append(value)
            build.dialect = build.dialect._replace(
                has_math_role="default-role:: math" in value or build.dialect.has_math_role
            )
        elif key == "default_role":
            build.dialect = build.dialect._replace(has_math_role=value == "math")
        elif key == "extensions" and any("dollar" in str(each) for each in listed(value)):
            build.dialect = build.dialect._replace(has_dollars=True)
        elif key in ("html_js_files", "latex_additional_files", "mathjax_config_path"):
            files = (folder / inner / str(each) for each in listed(value) for inner in ("_static", ""))
            build.preambles += [
                each for each in files if each.suffix in (".js", ".sty", ".tex") and each.is_file()
            ]


@lru_cache(16)
def _assigned(code: str) -> dict[str, Any]:
    """The values of the top-level names, as far as they are made of literals and of one another."""
    try:
        with warnings.catch_warnings(action="ignore"):  # about "\d" in a string that is not raw
            statements = ast.parse(code).body
        names: dict[str, Any] = {}
        for each in statements:
            if isinstance(each, ast.Assign | ast.AnnAssign | ast.AugAssign) and each.value:
                target = each.targets[0] if isinstance(each, ast.Assign) else each.target
                is_sum = isinstance(each, ast.AugAssign)
                value = _value(ast.BinOp(target, ast.Add(), each.value) if is_sum else each.value, names)
                if isinstance(target, ast.Name):
                    names[target.id] = value
                elif isinstance(target, ast.Subscript) and isinstance(
                    table := _value(target.value, names), dict
                ):
                    table[str(_value(target.slice, names))] = value
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise DocumentError(f"it is not Python ({error})") from None
    return names


def _value(node: ast.expr | None, names: dict[str, Any]) -> Any:
    match node:
        case ast.Constant(value):
            return value
        case ast.Name(name):
            return names.get(name)
        case ast.List(items) | ast.Tuple(items):
            return [_value(each, names) for each in items]
        case ast.Dict(keys, values):
            return {str(_value(k, names)): _value(v, names) for k, v in zip(keys, values, strict=True)}
        case ast.Call(ast.Name("dict"), [], keywords):
            return {str(each.arg): _value(each.value, names) for each in keywords}
        case ast.Subscript(table, key) if isinstance(found := _value(table, names), dict):
            return found.get(str(_value(key, names)))
        case ast.BinOp(left, ast.Add(), right):
            first, second = _value(left, names), _value(right, names)
            is_sum = isinstance(first, str | list) and type(first) is type(second)
            return (first + second)[:_LONGEST] if is_sum else first or second
    return None
