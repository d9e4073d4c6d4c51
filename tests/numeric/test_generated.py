"""The committed code is what the generator makes of the laws and the catalogue today."""

import ast
from pathlib import Path

from numeric import generated
from numeric.codegen.__main__ import sources


def test_generated_code_is_fresh():
    fresh = sources()
    folder = Path(generated.__file__).parent
    assert set(folder.glob("*.py")) == {*fresh, folder / "__init__.py"}
    for path, source in fresh.items():
        # Compared as trees, so that a new layout from the formatter is no difference.
        committed = ast.unparse(ast.parse(path.read_text(encoding="utf-8")))
        assert committed == ast.unparse(ast.parse(source)), "run `python -m numeric.codegen`"
