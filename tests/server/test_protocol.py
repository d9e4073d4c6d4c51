import re

import pytest
from lsprotocol import types as lsp

pytestmark = pytest.mark.asyncio(loop_scope="module")

WRONG, RIGHT = "(a+b)^2 = a^2 - 2ab + b^2", "(a+b)^2 = a^2 + 2ab + b^2"


def without_code(text):
    return re.sub(r"(lemmata: ignore) [a-z][\w-]*", r"\1", text)


async def test_a_slip_is_an_error_until_it_is_mended(edit):
    file = edit("a.md", f"$${WRONG}$$\n")
    (mark,) = await file.marks()
    assert (mark.severity, mark.source) == (lsp.DiagnosticSeverity.Error, "lemmata")
    assert "change the sign" in mark.message
    assert "left: " in await file.hover("2ab")
    file.type(f"$${RIGHT}$$\n")
    await file.marks(0)
    assert re.search("proved: .*step: ", await file.hover("2ab"), re.DOTALL)


@pytest.mark.parametrize("before", ["中文 😀𝔼 ", "\ufeff😀 ", "a\fb\u2028c\n\n> ", "one\r\n\r\n中文 "])
async def test_columns_count_as_the_editor_does(edit, before):
    file = edit("a.md", f"{before}${WRONG}$ 😀")
    (mark,) = await file.marks()
    assert file.text[file.offset(mark.range.start)] in "=-"
    assert (await file.fixes(mark))["Repair"] == f"{before}${RIGHT}$ 😀"


@pytest.mark.parametrize(
    "name, text, ignored",
    [
        ("a.md", "So\n$$\n@\n$$\n", "So\n<!-- lemmata: ignore -->\n$$\n@\n$$\n"),
        ("a.md", "So\r\n\r\n$$@$$\r\n", "So\r\n\r\n<!-- lemmata: ignore -->\r\n$$@$$\r\n"),
        ("a.md", "So $@$ holds.\nMore.", "So $@$ holds. <!-- lemmata: ignore -->\nMore."),
        ("a.md", "> $$\n> @\n> $$", "> <!-- lemmata: ignore -->\n> $$\n> @\n> $$"),
        (
            "a.md",
            "$$\n\\begin{aligned}\n@\n\\end{aligned}\n$$",
            "<!-- lemmata: ignore -->\n$$\n\\begin{aligned}\n@\n\\end{aligned}\n$$",
        ),
        ("a.rst", "So\n\n.. math::\n\n   @\n", "So\n\n.. lemmata: ignore\n.. math::\n\n   @\n"),
        ("a.rst", "So\n\nIt is\n:math:`@`.\n", "So\n\n.. lemmata: ignore\n\nIt is\n:math:`@`.\n"),
        ("a.org", "So\n\\[ @ \\]\n", "So\n# lemmata: ignore\n\\[ @ \\]\n"),
        ("a.tex", "So\n  \\[\n@\n\\]\n", "So\n  % lemmata: ignore\n  \\[\n@\n\\]\n"),
    ],
)
async def test_ignoring_writes_a_comment_that_silences_it(edit, name, text, ignored):
    file = edit(name, text.replace("@", WRONG))
    fixed = (await file.fixes(*await file.marks()))["Ignore"]
    assert without_code(fixed) == ignored.replace("@", WRONG)
    file.type(fixed)
    await file.marks(0)
    assert "ignored" in await file.hover("2ab")


async def test_a_repair_keeps_macros_and_is_not_offered_within_one(edit):
    macros = "\\newcommand{\\p}{\\alpha}\\newcommand{\\bad}{- 2\\p b}\n"
    file = edit("a.tex", macros + r"\[ (\p+b)^2 = \p^2 - 2\p b + b^2 \]")
    assert (await file.fixes(*await file.marks()))["Repair"] == file.text.replace("^2 - 2", "^2 + 2")
    file = edit("b.tex", macros + r"\[ (\p+b)^2 = \p^2 \bad + b^2 \]")
    assert list(await file.fixes(*await file.marks())) == ["Ignore"]


async def test_a_mark_moves_with_its_formula_and_only_the_last_edit_counts(edit):
    file = edit("a.md", f"$${WRONG}$$\n")
    await file.marks()
    for digit in "3456":
        file.type(f"$$(x+1)^2 = x^2 + {digit}x + 1$$\n\n$${WRONG}$$\n")
    file.type(f"$$(x+1)^2 = x^2 + 2x + 1$$\n\n$${WRONG}$$\n")
    assert "proved" in await file.hover("2x")

    async def moved():
        return [each.range.start.line for each in file.client.diagnostics[file.uri]] == [2]

    await file.until(moved)


async def test_a_change_of_a_given_is_felt_below_it(edit):
    page = "Let $X \\sim N(m, s^2)$. Then\n$$E[X] = m$$\n"
    file = edit("a.md", page)
    assert "proved" in await file.hover("E[X]")
    file.type(page.replace("N(m", "N(-m"))
    assert (await file.marks())[0].range.start.line == 1


async def test_wrong_settings_are_shown_until_they_are_saved_right(edit, tmp_path):
    (settings := tmp_path / "lemmata.toml").write_text("colour = 1")
    file = edit("a.md", f"$${RIGHT}$$")
    (mark,) = await file.marks()
    assert "unknown setting" in mark.message
    settings.write_text("")
    file.client.text_document_did_save(
        lsp.DidSaveTextDocumentParams(lsp.TextDocumentIdentifier(settings.as_uri()))
    )
    await file.marks(0)


async def test_closing_a_file_clears_its_marks(edit):
    file = edit("a.md", f"$${WRONG}$$")
    await file.marks()
    file.close()
    await file.marks(0)


async def test_strict_marks_what_is_unchecked_and_columns_may_be_bytes(strict_editor):
    (mark,) = await strict_editor(r"中😀 $$a + b = \frac{$$").marks()
    assert mark.severity != lsp.DiagnosticSeverity.Error
    assert mark.range.start.character == len("中😀 $$a + b ".encode())


async def test_a_chapter_is_read_unsaved_under_its_main_file(edit, tmp_path):
    main = r"\documentclass{book}\newcommand{\sq}[1]{{#1}^2}\begin{document}$$%s$$\input{one}\end{document}"
    (tmp_path / "main.tex").write_text(main % WRONG)
    (tmp_path / "one.tex").write_text("Nothing yet.")
    file = edit("one.tex", "So\n" + r"\[ \sq{(x+y)} = \sq{x} - 2xy + \sq{y} \]")
    (mark,) = await file.marks()
    assert mark.range.start.line == 1
    assert (await file.fixes(mark))["Repair"] == file.text.replace("- 2", "+ 2")


async def test_an_excluded_file_gets_no_marks(edit, tmp_path):
    (tmp_path / "lemmata.toml").write_text('exclude = ["draft*"]')
    draft, other = edit("draft.md", f"$${WRONG}$$"), edit("a.md", f"$${WRONG}$$")
    await other.marks()
    assert not await draft.marks(0)
