"""Moving a finished report into the user's folder, where nothing else may come to harm."""

from __future__ import annotations

import errno
from itertools import count
from pathlib import Path

MARK = "Written by lemmata report"


def publish(finished: Path, folder: Path) -> tuple[list[Path], list[str]]:
    """Move the report's files into place. Gives their paths, and notes for the user."""
    sources = [*sorted(finished.glob("figures/*")), *sorted(finished.glob("report.*"))]
    targets = [folder / source.relative_to(finished) for source in sources]
    for target in targets:
        target.parent.mkdir(exist_ok=True)
        if target.is_dir():
            raise IsADirectoryError(errno.EISDIR, f"{target.name} is a folder")
    notes = []
    ours = _is_marked(folder / "report.tex") or _is_marked(folder / "report.html")
    for target in [each for each in targets if each.exists()]:
        if not (_is_marked(target) if target.suffix in (".tex", ".html") else ours):
            spare = next(path for n in count(1) if not (path := Path(f"{target}.{n}.bak")).exists())
            target.rename(spare)
            notes.append(f"{target} was not from an earlier report, so it is kept as {spare.name}.")
    for source, target in zip(sources, targets, strict=True):
        source.replace(target)
    if (folder / "report.pdf").exists() and folder / "report.pdf" not in targets:
        notes.append(f"{folder / 'report.pdf'} is from before, and was not brought up to date.")
    return targets, notes


def _is_marked(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return MARK.encode() in file.read(200)
