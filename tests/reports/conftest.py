import pytest

from derivations.results import TOPICS
from derivations.typeset.lines import Page
from reports.documents import Chapter
from reports.entry import Entry
from reports.writeup import write_up


@pytest.fixture(scope="session")
def chapters():
    """The whole catalogue written up, with no simulation."""
    made = []
    for number, topic in enumerate(TOPICS, 1):
        page = Page(f"{number}.")
        entries = [
            Entry(each.id, each.title, each.statement, "proved", write_up(each, page))
            for each in topic.results
        ]
        made.append(Chapter(topic.title, entries))
    return made
