"""Jekyll, Hugo and MkDocs, which configure the renderer in a template or a script."""

from __future__ import annotations

import re
from pathlib import Path

from lemmata.documents.formats.builds import mathjax
from lemmata.documents.formats.builds.build import Build, entries, listed

MARKERS = ("_layouts", "_includes", "mkdocs.yml", "mkdocs.yaml", "hugo.toml", "hugo.yaml")
_TEMPLATES = ("_includes", "_layouts", "layouts", "overrides")
_MOST_TEMPLATES = 500
_SPEAKS_OF_MACROS = re.compile(r"(?i)macros|newcommand|\\def\b|DeclareMath|inlineMath|delimiters")
_SCRIPT_FILE = re.compile(r"""<script[^>]{0,200}?src=["'][^>]{0,99}?([\w./-]+\.js)""")


def add(build: Build, folder: Path, names: frozenset[str], page: Path) -> None:
    if not names.intersection(MARKERS):
        return
    build.uses("site")
    files = [file for each in _TEMPLATES if each in names for file in sorted((folder / each).rglob("*.*"))]
    files = [each for each in files if each.suffix in (".html", ".js", ".tex", ".md", ".liquid")][
        :_MOST_TEMPLATES
    ]
    # Layouts may differ in their macros, and the page's own has the last word.
    layout = re.search(r"""(?m)^layout: *["']?([\w-]+)""", build.text(page)[:2_000])
    files.sort(key=lambda each: bool(layout and each.stem == layout[1]))
    scripts = [folder / name.lstrip("/") for each in files for name in _SCRIPT_FILE.findall(build.text(each))]
    for name in names.intersection(("mkdocs.yml", "mkdocs.yaml")):
        options = dict(entries(build.yaml(folder / name)))
        for each in listed(options.get("extra_javascript", [])):
            script = each.get("path") if isinstance(each, dict) else each
            scripts.append(folder / str(options.get("docs_dir", "docs")) / str(script))
    for file in (*(each for each in scripts if ".min." not in each.name), *files):
        if _SPEAKS_OF_MACROS.search(text := build.text(file)):
            build.preambles.append(file)
            build.dialect = mathjax.configured(build.dialect, text)
