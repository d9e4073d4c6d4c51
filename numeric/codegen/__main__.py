"""`python -m numeric.codegen` writes numeric/generated again. It needs ruff, which lays the code out."""

from __future__ import annotations

import subprocess
import sys
from pathlib import Path

from numeric import generated
from numeric.codegen.catalogue import TOPICS
from numeric.codegen.module import module_source


def sources() -> dict[Path, str]:
    notice = "Written by `python -m numeric.codegen` from the laws and the catalogue. Do not edit."
    folder = Path(generated.__file__).parent
    return {
        folder / f"{topic.__name__}.py": module_source(f"{topic.__doc__}\n\n{notice}", list(topic()))
        for topic in TOPICS
    }


def main() -> None:
    for path, source in sources().items():
        command = [sys.executable, "-m", "ruff", "format", "--stdin-filename", str(path)]
        formatted = subprocess.run(
            command, input=source, stdout=subprocess.PIPE, encoding="utf-8", check=True
        )
        path.write_text(formatted.stdout, encoding="utf-8")


if __name__ == "__main__":
    main()
