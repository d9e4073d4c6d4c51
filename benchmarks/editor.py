"""How long after an edit the language server's mark arrives, in a chapter of 200 relations."""

from __future__ import annotations

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.client import LanguageClient

SECTIONS, EDITS = 50, 10
SECTION = r"""## Part @

Let $X \sim N(m, s^2)$. Then
$$E[(X + @)^2] = E[X^2] + 2 \cdot @ E[X] + @^2 = m^2 + s^2 + 2 \cdot @ m + @^2.$$
Also
$$(a + @ b)^2 = a^2 + 2 \cdot @ a b + @^2 b^2.$$

"""


def chapter(slip: int | None = None) -> str:
    parts = [SECTION.replace("@", str(k + 2)) for k in range(SECTIONS)]
    if slip is not None:
        parts[slip] = parts[slip].replace("m^2 + s^2", "m^2 - s^2")
    return "".join(parts)


async def delays(folder: Path) -> list[float]:
    """Each edit is made while the whole chapter is still being checked after the one before."""
    client, published = LanguageClient("benchmark", "0"), asyncio.Queue[lsp.PublishDiagnosticsParams]()

    @client.feature(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS)
    def receive(params: lsp.PublishDiagnosticsParams) -> None:
        published.put_nowait(params)

    environment = os.environ | {"LEMMATA_CACHE_DIR": str(folder)}
    await client.start_io(sys.executable, "-m", "lemmata", "server", env=environment)
    await client.initialize_async(lsp.InitializeParams(lsp.ClientCapabilities()))
    uri, found = (folder / "chapter.md").as_uri(), []
    client.text_document_did_open(lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(uri, "", 0, chapter())))
    await asyncio.sleep(8)
    for version, slip in enumerate(range(0, SECTIONS, SECTIONS // EDITS), 1):
        change = lsp.TextDocumentContentChangeWholeDocument(chapter(slip))
        document, start = lsp.VersionedTextDocumentIdentifier(version, uri), time.perf_counter()
        client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))
        line = slip * SECTION.count("\n") + 3
        while line not in [each.range.start.line for each in (await published.get()).diagnostics]:
            pass
        found.append(time.perf_counter() - start)
        await asyncio.sleep(1)
    await client.shutdown_async(None)
    client.exit(None)
    await client.stop()
    return found


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        seconds = asyncio.run(delays(Path(name)))
    print(f"median {statistics.median(seconds):.2f} s, worst {max(seconds):.2f} s, over {len(seconds)} edits")
