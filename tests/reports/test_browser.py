"""The web pages fit a desk and a phone, in a real browser that can resolve no host."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from html import escape, unescape

import pytest

from lemmata.documents import check
from lemmata.documents.output import render
from numeric.evidence.experiments import Comparison
from reports.documents import Chapter, html_document
from reports.entry import Picture

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
WIDTHS = (1280, 390)

# A headless window cannot be as narrow as a phone, but a frame can, and media queries follow the frame.
MEASURE = """<script>onload = () => {
  const faults = {};
  for (const frame of document.querySelectorAll("iframe")) {
    const page = frame.contentDocument, found = faults[frame.name] = [];
    for (const each of page.querySelectorAll("details")) each.open = true;
    if (!page.querySelector("math")?.getBoundingClientRect().width) found.push("no formula");
    if ([...page.images].some(image => !image.naturalWidth)) found.push("missing image");
    for (const width of %s) {
      frame.width = width;
      frame.getBoundingClientRect();
      const root = page.documentElement;
      if (root.scrollWidth > root.clientWidth) found.push(`overflow at ${width}`);
    }
  }
  document.body.textContent = JSON.stringify(faults);
};</script>"""

LONG_SUM = " + ".join(["a b"] * 30)
DOCUMENT = (
    "Let $X \\sim N(m, s^2)$. Then $$E[X^2] = m^2 - s^2$$ and $$E[(X - m)^2] = s^2$$\n\n"
    f"$${LONG_SUM} = 30 a b$$\n\n$$y = \\{'unknown' * 20}{{x}}$$\n"
)


def illustrated(chapters):
    """With the table and the figure that a full run would add, at their widest."""
    row = Comparison(
        r"variance of $X_1$, by numerical search", "$N = 4$", -1234.5678, -1234.5, 7.1e-5, 1600000
    )
    svg = b'<svg xmlns="http://www.w3.org/2000/svg" width="432pt" height="187pt"/>'
    extras = {"comparisons": (row,), "picture": Picture("A figure.", b"", svg, 6)}
    return [Chapter(each.title, [replace(entry, **extras) for entry in each.entries]) for each in chapters]


@pytest.fixture(scope="module")
def faults(chapters, tmp_path_factory):
    with ThreadPoolExecutor(1) as executor:
        findings = check(text=DOCUMENT, name="folder/" * 12 + "page.md", executor=executor, cache=False)
    pages = {
        "report": html_document(illustrated(chapters)),
        "findings": render(findings, "html"),
        "faulty": '<!doctype html><img src="absent.png"><div style="width: 500px">wide</div>',
    }
    folder = tmp_path_factory.mktemp("browser")
    frames = "".join(
        f'<iframe name="{name}" srcdoc="{escape(page)}"></iframe>' for name, page in pages.items()
    )
    harness = folder / "frames.html"
    harness.write_text(f'<meta charset="utf-8">{MEASURE % list(WIDTHS)}{frames}', encoding="utf-8")
    options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={folder / 'profile'}"]
    options += ["--single-process", "--no-zygote"]  # several times quicker on a small machine
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [CHROMIUM, *options, *offline, "--dump-dom", harness.as_uri()]
    dom = subprocess.run(command, capture_output=True, text=True, timeout=300, check=True).stdout
    return json.loads(unescape(re.search(r"<body>(.*)</body>", dom, re.DOTALL)[1]))


@pytest.mark.parametrize("page", ["report", "findings"])
def test_the_page_loads_and_never_scrolls_sideways(faults, page):
    assert faults[page] == []


def test_a_faulty_page_is_caught(faults):
    assert faults["faulty"] == ["no formula", "missing image", "overflow at 390"]
