"""Running TeX."""

from __future__ import annotations

import shutil
import subprocess
from pathlib import Path

HOW_TO_GET_A_PDF = (
    "No TeX engine was found, so no report.pdf was made. Install TeX Live (on Debian or Ubuntu: apt install "
    "texlive-latex-base texlive-latex-recommended) and run this again, or run pdflatex twice on report.tex."
)
_SECONDS = 120


class TexError(Exception):
    pass


def find_engine() -> str | None:
    return next(filter(None, map(shutil.which, ("pdflatex", "xelatex", "lualatex"))), None)


def compile_pdf(engine: str, folder: Path) -> None:
    """Make report.pdf from report.tex, and leave nothing else."""
    before = set(folder.iterdir())
    command = [engine, "-no-shell-escape", "-interaction=nonstopmode", "-halt-on-error", "report.tex"]
    name = Path(engine).name
    for _ in range(2):  # the second run fills in the contents
        try:
            run = subprocess.run(
                command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
            )
        except subprocess.TimeoutExpired:
            raise TexError(f"{name} did not finish in {_SECONDS} s") from None
        if run.returncode or not (folder / "report.pdf").exists():
            said = (run.stdout + run.stderr).decode(errors="replace").splitlines()
            first = next((at for at, line in enumerate(said) if line.startswith("!")), max(len(said) - 6, 0))
            raise TexError(
                "\n  ".join([f"{name} failed on report.tex:", *filter(None, said[first : first + 6])])
            )
    for leftover in set(folder.iterdir()) - before - {folder / "report.pdf"}:
        leftover.unlink()
