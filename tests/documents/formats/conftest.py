import re
from pathlib import Path

import pytest

from lemmata.documents.cache import Cache
from lemmata.documents.formats.finding_files import documents_at


@pytest.fixture
def read(project):
    """Writes the files, and gives the document of the first."""

    def document(name, page, others=None):
        for other, content in (others or {}).items():
            project(other, content)
        (found,) = documents_at([Path(project(name, page))], None, Cache(None))
        return found

    return document


@pytest.fixture
def formulas(read):
    """The formulas of a page that gives no problem, without their spaces and outer environments."""

    def texts(name, page, others=None):
        document = read(name, page, others)
        assert document.problems == []
        assert [each.formula.fault for each in document.placed if each.formula.fault] == []
        layout = re.compile(r"\s|\\(?:begin|end)\{(?:equation|align)\*?\}")
        return [layout.sub("", each.formula.text) for each in document.placed]

    return texts
