"""In each page, a=b is typeset and x=y is not."""

import json
from pathlib import Path

import pytest

from lemmata.documents import DocumentError
from lemmata.documents.cache import Cache
from lemmata.documents.formats.loading import comment_for, load
from lemmata.documents.formats.settings import Settings

MATHJAX = '<script src="mathjax.js"></script>'
PAGES = [
    ("a.md", "```{made-up} Title\n:class: wide\n$$a=b$$\n```\n```{code-cell} python\n$x=y$\n```"),
    ("a.md", "````{note}\n```{math}\n:label: one\na=b\n```\n```python\n$x=y$\n```\n````"),
    ("a.md", "```{math} a=b\n```"),
    ("a.md", "::::{grid}\n:::{math}\na=b\n:::\n:::{code-block}\n$x=y$\n:::\n::::"),
    ("a.md", "- item\n\n  > ```math\n  > a=b\n  > ```"),
    ("a.md", "% $x=y$\n{math}`a=b`"),
    ("a.md", "```{eval-rst}\n.. math:: a=b\n```"),
    ("a.md", '!!! note "Title"\n\n    Text $a=b$\n\n        $x=y$'),
    ("a.md", '=== "Tab"\n\n    Text $a=b$'),
    ("a.md", "Term\n:   One\n\n    Two $a=b$"),
    ("a.md", "Text[^1]\n\n[^1]: One\n\n    Two $a=b$"),
    ("a.md", "It costs $5 or so, and we know ($a=b$) and \\$x=y\\$."),
    ("a.md", "``a ` $x=y$`` $`a=b`$"),
    ("a.md", "{% highlight r %}\n$x=y$\n{% endhighlight %}\n{% math %}a=b{% endmath %}"),
    ("a.md", "Text\n$$\na\n=\nb\n$$"),
    ("a.qmd", '---\ntitle: "On $a=b$"\nkey: $x=y$\n---\nText'),
    ("a.qmd", "---\nabstract: |\n  One.\n\n  So $a=b$.\nkey: $x=y$\n---\nText"),
    ("a.qmd", '```{r}\n#| fig-cap: "Here $a=b$"\nd$x=y$z\n```'),
    ("a.Rmd", '```{r, fig.cap="Here \\\\(a=b\\\\)"}\nd$x=y$z\n```'),
    ("a.Rmd", "(a) One\n\n    Two $a=b$\n\nCode:\n\n    $x=y$"),
    ("a.py", 'def f(c: int = {1: ":math:`x=y`"}): """:math:`a=b`"""\nd: ":math:`x=y`"'),
    ("a.mdx", "{/* $x=y$ */}\n\n<Tabs>\n\n      $a=b$\n\n</Tabs>"),
    ("a.Rmd", "```{r}\n$x=y$\n```\n```{block2, type='note'}\n$a=b$\n```"),
    ("a.qmd", "```{=latex}\n% $x=y$\n\\[a=b\\]\n```\n```{.python}\n$x=y$\n```"),
    ("a.qmd", "\\newcommand{\\be}{\\begin{equation}}\n\\def\\ee{\\end{equation}}\n\n\\be a=b \\ee"),
    ("a.rst", "Text :math:`a=b` and ``:math:`x=y` `` and `x=y`."),
    ("a.rst", "Text `a=b`:math:.\n\n::\n\n   :math:`x=y`\n\n.. :math:`x=y`\n\n>>> ':math:`x=y`'"),
    ("a.rst", ".. math::\n   :label: one\n\n   a=b\n\n.. code-block:: rst\n\n   :math:`x=y`"),
    ("a.rst", ".. _one: https://a.b\n\n.. [1] :math:`a=b`"),
    ("a.rst", ".. math::\n   :nowrap:\n\n   \\begin{center} So $a=b$ \\end{center}"),
    ("a.rst", ".. math:: a\n   =b"),
    ("a.rst", ".. math::\n\ta\n\t=b"),
    ("a.rst", "- Item\n\n  .. made-up:: Title\n     :option: 1\n\n     .. math::\n\n        a=b"),
    ("a.rst", ".. note:: Since :math:`a\n   =b`."),
    ("a.rst", ".. default-role:: math\n\nText `a=b` and `x=y`_."),
    ("a.rst", ".. |one| replace:: :math:`a=b`"),
    ("a.rst", "+---+----------+\n| c | :math:`a |\n| d | =b`      |\n+---+----------+"),
    ("a.rst", "=== ===\nc   :math:`a=b`\n=== ==="),
    ("a.rst", ":param c: with :math:`a=b`\n\n.. raw:: latex\n\n   % $x=y$"),
    (
        "a.py",
        'def f():\n    r"""One.\n\n    .. math:: a=b\n    """\n    return ":math:`x=y`"\nraise SystemExit',
    ),
    ("a.py", 'class A:\n    """One.\n\n    $$\n    a=b\n    $$\n\n    >>> "$x=y$"\n    """\n# $x=y$'),
    ("a.py", "c = 1\n'''With $a=b$.'''"),
    ("a.html", f"{MATHJAX}<p>\\(a=b\\)</p><pre>\\(x=y\\)</pre><!-- \\(x=y\\) --><img alt='\\(x=y\\)'>"),
    ("a.html", '<div class="tex2jax_ignore"><div></div>$$x=y$$</div>$$a<br>=b$$'),
    ("a.html", '<script type="math/tex; mode=display">a=b</script>'),
    ("a.html", '<span class="math inline">a=b</span>'),
    ("a.html", '<math><mi>c</mi><annotation encoding="application/x-tex">a=b</annotation></math>'),
    ("a.html", f"<script>MathJax = {{tex: {{inlineMath: [['@@', '@@']]}}}}</script>{MATHJAX} @@a=b@@"),
    ("a.html", f"<script>MathJax = {{tex: {{inlineMath: [['$', '$']]}}}}</script>{MATHJAX} $a=b$"),
    ("a.org", "#+BEGIN_SRC tex\n$x=y$\n#+END_SRC\n# $x=y$\n: $x=y$\n=$x=y$= ~$x=y$~ $a=b$"),
    ("a.org", "* COMMENT Old\n$x=y$\n** Older\n$x=y$\n* New\n#+begin_made\n\\[a=b\\]\n#+end_made"),
    ("a.org", "From $5 to $6.\n\\begin{equation}\na=b\n\\end{equation}"),
]


@pytest.mark.parametrize("name, page", PAGES)
def test_what_is_typeset_is_found_in_its_place(read, formulas, name, page):
    assert formulas(name, page) == ["a=b"]
    (placed,) = read(name, page).placed
    sign = placed.excerpt.origin(placed.formula.text.index("="))
    assert page[sign] == "=" and placed.start <= sign < placed.end


def test_cached_pieces_give_the_same_document(tmp_path):
    def loaded(name, page):
        document = load(Path(name), Settings(tmp_path), Cache(tmp_path), page)
        return [(each.formula, list(each.excerpt.origins), each.start, each.end) for each in document.placed]

    for name, page in PAGES:
        assert loaded(name, page) == loaded(name, page) != []


@pytest.mark.parametrize(
    "name, page, wanted",
    [
        ("a.md", r"$x\_1 \* y \> &lt; 2$", [r"x_1*y\><2"]),
        ("a.md", r"$$\\{a\\} \\\\ b$$", [r"\{a\}\\b"]),
        ("a.md", r"$$a \\{b} \\_c$$", [r"a\\{b}\\_c"]),
        ("a.md", r"\\(\\alpha\\)", [r"\alpha"]),
        ("a.md", "> $$\n> a\n> > b\n> $$", ["a>b"]),
        ("a.md", "| $P(A \\| B)$ | $\\|x\\|$ |\n|-|-|", ["P(A|B)", r"\|x\|"]),
        ("a.md", "```{math}\na=b\n\nc=d\n```", ["a=b", "c=d"]),
        ("a.rst", ".. math::\n   :nowrap:\n\n   \\begin{align}a\n\n   =b\\end{align}", ["a=b"]),
        ("a.html", "\\(a &lt; b\\) \\(a<b\\) <p>\\(c\\)", ["a<b", "a<b", "c"]),
        ("a.py", '""":math:`\\\\alpha + \\theta`"""', [r"\alpha+\theta"]),
    ],
)
def test_the_formula_is_what_the_renderer_gets(formulas, name, page, wanted):
    assert formulas(name, page) == wanted


def test_a_notebook_typesets_more_than_its_markdown(read):
    cells = [
        {"cell_type": "code", "source": ["%%latex\n", "\\begin{align}a=b\\end{align}"]},
        {"cell_type": "code", "source": "'$x=y$'"},
        {"cell_type": "raw", "source": "\\[c=d\\]", "metadata": {"raw_mimetype": "text/latex"}},
    ]
    placed = read("a.ipynb", json.dumps({"cells": cells})).placed
    assert [(each.source.cell, each.source.place(each.start)) for each in placed] == [
        (1, (2, 1)),
        (3, (1, 1)),
    ]


@pytest.mark.parametrize(
    "name, page",
    [
        ("a.md", "Text\n\n[latex]a = \\frac{b}{c}[/latex]"),
        ("a.rst", "Text\n\nSo $a = \\frac{b}{c}$."),
        ("a.html", f"{MATHJAX}\n\n$a = b^2$"),
        ("a.html", "\n\n<math><mi>a</mi><mo>=</mo><mi>b</mi></math>"),
        ("a.adoc", "Text\n\nstem:[a = b^2]"),
    ],
)
def test_mathematics_in_other_delimiters_is_reported(read, name, page):
    (problem,) = read(name, page).problems
    assert (problem.line, problem.fatal, "delimiters" in problem.message) == (3, False, True)


THEOREMS = {
    "a.tex": r"""\newtheorem{main}{Theorem}\section{A}\subsection{B}\begin{main}[T]\label{t}
        \begin{itemize}\item $a$ \item $b$\end{itemize}\end{main} $c$
        \section{C} \[d \label{e}\] \cref{e} $f$""",
    "a.md": "# A\n## B\n```{prf:theorem} T\n:label: t\n- $a$\n- $b$\n```\n$c$\n# C\n$$d$$ (e)\n\n{eq}`e` $f$",
    "a.qmd": "# A\n## B\n::: {#thm-t}\n- $a$\n- $b$\n:::\n$c$\n\n# C\n$$d$$ {#eq-e}\n\n@eq-e $f$",
    "a.Rmd": "# A\n## B\n```{theorem}\n- $a$\n- $b$\n```\n$c$\n# C\n$$d (\\#eq:e)$$\n\\@ref(eq:e) $f$",
    "a.rst": "A\n====\n\nB\n----\n\n.. theorem:: T\n\n   - :math:`a`\n   - :math:`b`\n\n:math:`c`\n\n"
    "C\n====\n\n.. math:: d\n   :label: e\n\n:eq:`e` :math:`f`",
    "a.org": "* A\n** B\n#+begin_theorem\n- $a$\n- $b$\n#+end_theorem\n$c$\n"
    "* C\n#+NAME: eq:e\n\\[d\\]\n[[eq:e]] $f$",
    "a.html": r"""<h1>A</h1><h2>B</h2><div class="theorem"><ul><li>\(a\)<li>\(b\)</ul></div>\(c\)
        <h1>C</h1>\[d \label{e}\] \eqref{e} \(f\)""",
}


@pytest.mark.parametrize("name", THEOREMS)
def test_every_format_gives_the_same_structure(read, name):
    a, b, c, d, f = (each.formula for each in read(name, THEOREMS[name]).placed)
    assert [each.kind for each in a.blocks] == ["section", "section", "theorem", "item"]
    assert a.blocks[:3] == b.blocks[:3] and a.blocks[3] != b.blocks[3]
    assert [[each.title for each in formula.blocks] for formula in (c, d)] == [["A", "B"], ["C"]]
    assert [label for _, label in d.labels] == f.references != []


@pytest.mark.parametrize(
    "name, page",
    [
        ("a.md", "| $a$ | $b$ |\n|-|-|\n| $c$ | |\n\n$d$"),
        ("a.tex", r"\begin{tabular}{cc} $a$ & $b$ \\ $c$ \end{tabular} $d$"),
        ("a.org", "| $a$ | $b$ |\n| $c$ | |\n$d$"),
        ("a.rst", "========= =========\n:math:`a` :math:`b`\n:math:`c`\n========= =========\n\n:math:`d`"),
    ],
)
def test_a_row_is_a_block(read, name, page):
    a, b, c, d = (each.formula.blocks for each in read(name, page).placed)
    assert (a == b != c, c[0].kind, d) == (True, "row", ())


@pytest.mark.parametrize("name", ["a.md", "a.mdx", "a.tex", "a.org", "a.html", "a.rst", "a.py"])
def test_each_format_has_a_comment(read, name):
    formula = ":math:`a=b`" if name in ("a.rst", "a.py") else "\\(a=b\\)"
    page = f"{comment_for(Path(name), 'lemmata: ignore')}\n\n{formula}\n\n{formula}"
    placed = read(name, f'"""\n{page}"""' if name == "a.py" else page).placed
    assert [each.formula.silenced for each in placed] == [True, False]


def test_comments_and_settings_name_checks(read):
    page = """<!-- lemmata: ignore unused-index because --> $$a=b$$ <!-- lemmata: off stray-index -->
$$b$$ <!-- lemmata: ignore well-known typo -->
<!-- lemmata: on stray-index -->
$$c$$"""
    placed = read("a.md", page).placed
    found = [(each.formula.silenced, each.formula.ignored) for each in placed]
    assert found == [(False, ("unused-index",)), (True, ("stray-index",)), (False, ())]
    (placed,) = read("a.md", "$a$", {"lemmata.toml": "ignore = ['unused-index']"}).placed
    assert placed.formula.ignored == ("unused-index",)


def test_a_mistyped_code_is_reported(read):
    (problem,) = read("a.md", "<!-- lemmata: ignore unused-indx --> $a$").problems
    assert "unused-indx" in problem.message
    with pytest.raises(DocumentError, match="no-such"):
        read("a.md", "$a$", {"lemmata.toml": "ignore = ['no-such']"})
