import pytest

import lemmata


@pytest.mark.parametrize("newline", ["\r", "\r\n"])
def test_text_with_other_line_ends_gives_the_same_findings(newline):
    page = "a\nb\n# c\n\n$$(x + 1)^2 = x^2 + 2x + 1$$\n"
    clean, other = (
        lemmata.check(text=each, name="p.md", cache=False, jobs=1)
        for each in (page, page.replace("\n", newline))
    )
    assert [(each.line, each.status) for each in other.findings] == [(5, "proved")]
    assert [(each.line, each.status) for each in clean.findings] == [(5, "proved")]
