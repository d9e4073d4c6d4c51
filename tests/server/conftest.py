import asyncio
import os
import sys

import pytest_asyncio
from lsprotocol import types as lsp
from pytest_lsp import ClientServerConfig, client_capabilities

PATIENCE = 120  # seconds


async def started(cache, *options, capabilities=None):
    command = [sys.executable, "-m", "lemmata", "server", *options]
    config = ClientServerConfig(command, server_env=os.environ | {"LEMMATA_CACHE_DIR": str(cache)})
    client = await config.start()
    abilities = capabilities or client_capabilities("visual-studio-code")
    await client.initialize_session(lsp.InitializeParams(abilities))
    return client


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def client(tmp_path_factory):
    client = await started(tmp_path_factory.mktemp("cache"), "--stdio")
    yield client
    await client.shutdown_session()
    await client.stop()


@pytest_asyncio.fixture(loop_scope="module")
async def strict_editor(tmp_path):
    """A client that counts bytes and shows no Markdown, with a server that is strict."""
    abilities = lsp.ClientCapabilities(general=lsp.GeneralClientCapabilities(position_encodings=["utf-8"]))
    client = await started(tmp_path / "cache", "--strict", capabilities=abilities)
    yield lambda text: Editor(client, tmp_path / "a.md", text)
    await client.shutdown_session()
    await client.stop()


class Editor:
    """One open file. It counts columns in UTF-16, as VS Code does."""

    def __init__(self, client, path, text):
        self.client, self.uri, self.text, self.version = client, path.as_uri(), text, 1
        self.id = lsp.TextDocumentIdentifier(self.uri)
        client.text_document_did_open(
            lsp.DidOpenTextDocumentParams(lsp.TextDocumentItem(self.uri, "", 1, text))
        )

    def type(self, text):
        self.text, self.version = text, self.version + 1
        document = lsp.VersionedTextDocumentIdentifier(self.version, self.uri)
        change = lsp.TextDocumentContentChangeWholeDocument(text)
        self.client.text_document_did_change(lsp.DidChangeTextDocumentParams(document, [change]))

    def position(self, part):
        *above, line = self.text[: self.text.index(part)].split("\n")
        return lsp.Position(len(above), len(line.encode("utf-16-le")) // 2)

    def offset(self, position):
        lines = self.text.split("\n")
        before = lines[position.line].encode("utf-16-le")[: 2 * position.character].decode("utf-16-le")
        return sum(len(each) + 1 for each in lines[: position.line]) + len(before)

    async def until(self, get):
        async with asyncio.timeout(PATIENCE):
            while not (found := await get()):
                await asyncio.sleep(0.02)
        return found

    async def marks(self, count=1):
        async def have_come():
            found = self.client.diagnostics.get(self.uri)
            return found is not None and len(found) == count

        await self.until(have_come)
        return self.client.diagnostics[self.uri]

    async def hover(self, part):
        params = lsp.HoverParams(self.id, self.position(part))
        return (await self.until(lambda: self.client.text_document_hover_async(params))).contents.value

    async def fixes(self, mark):
        """The text after each quick fix, by the first word of its title."""
        params = lsp.CodeActionParams(self.id, mark.range, lsp.CodeActionContext([mark]))
        found = {}
        for action in await self.client.text_document_code_action_async(params):
            text = self.text
            for edit in reversed(action.edit.changes[self.uri]):
                text = (
                    text[: self.offset(edit.range.start)]
                    + edit.new_text
                    + text[self.offset(edit.range.end) :]
                )
            found[action.title.split()[0].strip(":")] = text
        return found

    def close(self):
        self.client.text_document_did_close(lsp.DidCloseTextDocumentParams(self.id))


@pytest_asyncio.fixture(loop_scope="module")
async def edit(client, tmp_path):
    (tmp_path / ".git").mkdir()
    opened = []

    def open_file(name, text):
        opened.append(Editor(client, tmp_path / name, text))
        return opened[-1]

    yield open_file
    for each in opened:
        each.close()
