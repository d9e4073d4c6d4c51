"""Coverage-guided fuzzing of the readers. It needs `pip install atheris`, and pytest does not collect it.

    python -m tests.lies.fuzz formulas|documents FOLDER -max_total_time=120

FOLDER keeps the corpus, and one input for each kind of crash or hang. Other options go to libFuzzer.
"""

import json
import re
import signal
import sys
import traceback
from contextlib import suppress
from pathlib import Path
from random import Random

import atheris

with atheris.instrument_imports(include=["lemmata"], enable_loader_override=False):
    from lemmata.documents.cache import Cache

    # These are loaded lazily, and would else not be traced.
    from lemmata.documents.formats import html, latex, markdown, org, python, rst  # noqa: F401
    from lemmata.documents.formats.loading import load
    from lemmata.documents.formats.settings import Settings
    from lemmata.documents.page import Page
    from lemmata.documents.passages import passages
    from lemmata.reading import ReadingError, read_claim

from derivations import typeset
from derivations.typeset.passage import givens as phrases

HANG = 3  # CPU-seconds for one input
SUFFIXES = (".md", ".tex", ".ipynb", ".txt", ".rst", ".org", ".html", ".py", ".qmd")
TESTS = Path(__file__).parents[1]
PAGES = (
    "# Title\nLet $X \\sim N(0, 1)$, where $a > 0$. Then\n$$\n\\begin{aligned} E[X] &= 0 \\\\ &\\le a"
    "\\end{aligned} \\tag{1}\n$$\n> \\[ x = y \\]\n```math\na = b\n```\n<!-- lemmata: given a > 1 -->\n",
    "---\nmath:\n  '\\R': '\\mathbb{R}'\n---\n"
    "$\\def\\f#1{#1^2}$ {math}`\\f x` <script>macros: {E: ['a', 1]}</script>",
    "\\documentclass{book}\\usepackage{own}\\newcommand{\\v}[2][a]{#1_#2}"
    "\\DeclareMathOperator*{\\tr}{tr}\n"
    "\\begin{document}\\section{A}\\input{part} % lemmata: ignore\n\\begin{theorem}If \\(A\\) is symmetric, "
    "\\begin{align}\\v i &= \\tr A \\label{a}\\\\ &= 1\\end{align}\\end{theorem}"
    "\\verb|$|\\let\\a\\v\\end{document}",
)

_PIECE = re.compile(r"(?:\\[A-Za-z]+|\w)(?:[_^]?(?:\{[^{}]*\}|\([^()]*\)|\[[^][]*\])|[_^]\w)*")
_ODD_PIECES = ("0", "{-1}", "99999999", "{9^{9^{9^9}}}", "{99999999!}", r"\infty ", r"\frac{1}{0}", "{}")


class Hang(BaseException):
    pass


def formulas(text, _folder):
    """The claim is the first line, and each other line is a given. What is read must also print."""
    claim, *givens = text.split("\n")
    with suppress(ReadingError):
        reading = read_claim(claim, givens)
        for each in (reading, *reading.rivals()):
            phrases(each.model)
            for link in each.claims:
                typeset.latex(link, written=True)


def documents(text, folder):
    """The first character picks the format. The root is an empty folder, so an include reads nothing."""
    root = folder / "empty"
    path = root / f"page{SUFFIXES[ord(text[:1] or '0') % len(SUFFIXES)]}"
    document = load(path, Settings(root), Cache(None), text[1:])
    for _, passage in passages([each.formula for each in document.placed], {}):
        page = Page(passage)
        for entry in page.entries:
            page.in_force(entry)


def _seeds(target):
    lines = (
        x for path in sorted(TESTS.glob("derivations/claims/*")) for x in path.read_text("utf-8").splitlines()
    )
    pairs = list(map(json.loads, lines))
    if target is formulas:
        return ["\n".join([each["true"], *each["given"]]) for each in pairs]
    pages = [*PAGES, *(f"Let ${'$ and $'.join(x['given'])}$. Then $${x['true']}$$" for x in pairs[::20])]
    notebooks = [json.dumps({"cells": [{"cell_type": "markdown", "source": [each]}]}) for each in PAGES]
    return [f"{kind}{page}" for kind in "013" for page in pages] + [f"2{each}" for each in notebooks]


def _splicing(seeds):
    """Most changes of a byte do not parse, so half the changes swap one balanced piece for another."""
    pieces = sorted({each for seed in seeds for each in _PIECE.findall(seed)})

    def mutate(data, size, seed):
        rng, text = Random(seed), data.decode("utf-8", "ignore")
        if rng.random() < 0.5 or not (found := list(_PIECE.finditer(text, rng.randrange(len(text) + 1)))):
            return atheris.Mutate(data, size)
        old = rng.choice(found)
        new = rng.choice([rng.choice(pieces), rng.choice(_PIECE.findall(text)), rng.choice(_ODD_PIECES)])
        return (text[: old.start()] + new + text[old.end() :]).encode()[:size]

    return mutate


def _stop(*_):
    raise Hang


def main(name, folder, *options):
    target, folder = {"formulas": formulas, "documents": documents}[name], Path(folder).resolve()
    seeds = _seeds(target)
    for each in ("corpus", "empty"):
        (folder / each).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (folder / "corpus" / f"seed-{number}").write_text(seed, "utf-8")
    words = sorted(set(re.findall(r"\\[A-Za-z]+(?:\{[a-z*]+\})?|[_^]\{[^{}\"]{,9}\}", "".join(seeds))))
    (folder / "words").write_text("".join(f"{json.dumps(each)}\n" for each in words if each.isascii()))
    signal.signal(signal.SIGVTALRM, _stop)

    def run(data):
        text = data.decode("utf-8", "ignore")
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG)
        try:
            target(text, folder)
        except (Hang, Exception) as error:
            own = [
                x
                for x in traceback.extract_tb(error.__traceback__)
                if x.filename.startswith(str(TESTS.parent))
            ]
            last = own[-2 if isinstance(error, Hang) else -1]  # a hang ends in the signal's handler
            kind = f"{type(error).__name__}-{Path(last.filename).stem}-{last.lineno}"
            (folder / kind).write_text(text, "utf-8")
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    fixed = [f"-dict={folder / 'words'}", f"-artifact_prefix={folder}/", "-seed=1", "-max_len=600"]
    atheris.Setup(
        [sys.argv[0], str(folder / "corpus"), *fixed, *options], run, custom_mutator=_splicing(seeds)
    )
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
