"""The Language Server Protocol: diagnostics, hovers and quick fixes."""

from __future__ import annotations

import asyncio
import os
import sys
from functools import lru_cache, partial
from importlib.metadata import version
from pathlib import Path

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from lemmata.documents import Finding
from lemmata.server import engine
from lemmata.server.buffer import Buffer, Shared
from lemmata.server.engine import Change, Draft
from lemmata.server.positions import Positions

_Severity = lsp.DiagnosticSeverity
_SEVERITIES = {"error": _Severity.Error, "warning": _Severity.Warning, "notice": _Severity.Information}
_SUFFIXES = {"latex": ".tex", "tex": ".tex", "restructuredtext": ".rst", "org": ".org", "python": ".py"}
_GATHERING = 0.02  # seconds for which findings are gathered into one message
_positions = lru_cache(maxsize=8)(Positions)


class Server(LanguageServer):
    def __init__(self, is_strict: bool) -> None:
        # Whole texts, because pygls misplaces a partial change after a form feed or a line separator.
        super().__init__("lemmata", version("lemmata"), lsp.TextDocumentSyncKind.Full)
        self.is_strict, self.is_shut_down = is_strict, False
        self.shared = Shared()
        self.buffers: dict[str, Buffer] = {}
        self.sent: dict[str, tuple[int, list[lsp.Diagnostic]]] = {}
        self.due: set[str] = set()

    def publish_soon(self, uri: str, buffer: Buffer) -> None:
        if uri not in self.due:
            self.due.add(uri)
            asyncio.get_running_loop().call_later(_GATHERING, self._publish, uri)

    def _publish(self, uri: str) -> None:
        self.due.discard(uri)
        if (buffer := self.buffers.get(uri)) and buffer.is_read.is_set():
            state = buffer.version, self._diagnostics(buffer)
            if self.sent.get(uri) != state:
                self.sent[uri] = state
                self.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, state[1], state[0]))

    def _diagnostics(self, buffer: Buffer) -> list[lsp.Diagnostic]:
        found = []
        for problem in buffer.problems:
            is_own = problem.path == str(buffer.path)
            line = (problem.line or 1) - 1 if is_own else 0
            place = lsp.Range(lsp.Position(line, 0), lsp.Position(line + 1, 0))
            message = problem.message if is_own else str(problem)
            found.append(lsp.Diagnostic(place, message, _Severity.Warning, source="lemmata"))
        if marks := buffer.marks:
            positions = self.positions(buffer, marks.draft)
            marked = ((k, each) for k, each in marks if engine.is_marked(each, self.is_strict))
            found += [self.diagnostic(positions, marks.draft, k, each) for k, each in marked]
        return found

    def diagnostic(self, positions: Positions, draft: Draft, number: int, finding: Finding) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            positions.range(*draft.mark(number, finding)),
            engine.headline(finding),
            _SEVERITIES[engine.level(finding)],
            code=engine.code(finding) or None,
            source="lemmata",
        )

    def positions(self, buffer: Buffer, draft: Draft) -> Positions:
        return _positions(draft.text, self.workspace.position_codec, buffer.text.startswith("\ufeff"))

    async def placed(self, uri: str) -> Buffer | None:
        """The buffer once its marks are in place, unless it is edited or closed meanwhile."""
        buffer = self.buffers.get(uri)
        if not buffer:
            return None
        asked = buffer.version
        await buffer.is_read.wait()
        return buffer if buffer.version == asked and self.buffers.get(uri) is buffer else None


def _opened(ls: Server, params: lsp.DidOpenTextDocumentParams) -> None:
    document = params.text_document
    file = to_fs_path(document.uri) if document.uri.startswith("file:") else None
    path = Path(file or "untitled" + _SUFFIXES.get(document.language_id, ".md"))
    if earlier := ls.buffers.get(document.uri):
        earlier.stop()
    ls.buffers[document.uri] = buffer = Buffer(path, ls.shared, partial(ls.publish_soon, document.uri))
    buffer.update(document.text, document.version)


def _changed(ls: Server, params: lsp.DidChangeTextDocumentParams) -> None:
    uri = params.text_document.uri
    if buffer := ls.buffers.get(uri):
        buffer.update(ls.workspace.get_text_document(uri).source, params.text_document.version)


def _saved(ls: Server, params: lsp.DidSaveTextDocumentParams) -> None:
    """The other open files may take their macros or settings from this one."""
    ls.shared.engine.parents.clear()
    for uri, buffer in ls.buffers.items():
        if uri != params.text_document.uri:
            buffer.update(buffer.text, buffer.version)


def _closed(ls: Server, params: lsp.DidCloseTextDocumentParams) -> None:
    uri = params.text_document.uri
    if buffer := ls.buffers.pop(uri, None):
        buffer.stop()
        buffer.is_read.set()  # for a request that is waiting
        ls.sent.pop(uri, None)
        ls.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))


async def _hover(ls: Server, params: lsp.HoverParams) -> lsp.Hover | None:
    buffer = await ls.placed(params.text_document.uri)
    if not buffer or not (marks := buffer.marks):
        return None
    positions = ls.positions(buffer, marks.draft)
    if not (found := marks.at(positions.offset(params.position))):
        return None
    text, kind = "\n".join(engine.explanation(found[1])), lsp.MarkupKind.PlainText
    abilities = ls.client_capabilities.text_document
    if abilities and abilities.hover and lsp.MarkupKind.Markdown in (abilities.hover.content_format or ()):
        text, kind = f"```text\n{text}\n```", lsp.MarkupKind.Markdown  # so that TeX is not taken for markup
    return lsp.Hover(lsp.MarkupContent(kind, text), positions.range(*marks.draft.extent(found[0])))


async def _actions(ls: Server, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
    uri = params.text_document.uri
    buffer = await ls.placed(uri)
    if not buffer or not (marks := buffer.marks):
        return []
    draft, positions = marks.draft, ls.positions(buffer, marks.draft)
    start, end = positions.offset(params.range.start), positions.offset(params.range.end)
    newline = "\r\n" if "\r\n" in buffer.text else "\n"

    def action(title: str, changes: list[Change], mark: lsp.Diagnostic, is_repair: bool) -> lsp.CodeAction:
        edits = [
            lsp.TextEdit(positions.range(c.start, c.end), c.text.replace("\n", newline)) for c in changes
        ]
        edit = lsp.WorkspaceEdit({uri: edits})
        return lsp.CodeAction(title, lsp.CodeActionKind.QuickFix, [mark], is_preferred=is_repair, edit=edit)

    actions, loop = [], asyncio.get_running_loop()
    for number, finding in list(marks):
        first, last = draft.extent(number)
        if engine.is_marked(finding, ls.is_strict) and first <= end and start <= last:
            mark = ls.diagnostic(positions, draft, number, finding)
            if changes := await loop.run_in_executor(ls.shared.reader, draft.repairing, number, finding):
                actions.append(action(f"Repair: {finding.repair}", changes, mark, True))
            if changes := await loop.run_in_executor(ls.shared.reader, draft.ignoring, number, finding):
                actions.append(action("Ignore this finding", changes, mark, False))
    return actions if buffer.marks and buffer.marks.draft is draft and buffer.is_read.is_set() else []


def _shut_down(ls: Server, params: None) -> None:
    ls.is_shut_down = True
    for buffer in ls.buffers.values():
        buffer.stop()


def serve(is_strict: bool = False) -> int:
    """Serve until the editor leaves. As the protocol asks, the status is 0 only after a shutdown request."""
    server = Server(is_strict)
    fixes = lsp.CodeActionOptions([lsp.CodeActionKind.QuickFix])
    server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)(_opened)
    server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)(_changed)
    server.feature(lsp.TEXT_DOCUMENT_DID_SAVE)(_saved)
    server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(lsp.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, fixes)(_actions)
    server.feature(lsp.SHUTDOWN)(_shut_down)
    engine.warm_up()
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a stray print must not land among the replies
    server.start_io(sys.stdin.buffer, replies)
    return int(not server.is_shut_down)
