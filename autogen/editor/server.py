"""Speaks the Language Server Protocol: each request and notification has a handler."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from pygls.lsp.server import LanguageServer
from pygls.uris import to_fs_path

from autogen import __version__
from autogen.compiler.diagnostics import Diagnostic, Target
from autogen.compiler.parsing.document import Document
from autogen.compiler.project.config import PYPROJECT
from autogen.compiler.project.sources import SUFFIXES, absolute, is_definition
from autogen.editor import completion, lookup
from autogen.editor.cursor import Cursor
from autogen.editor.positions import Positions
from autogen.editor.workspace import Workspace

_SEVERITIES = {
    "error": lsp.DiagnosticSeverity.Error,
    "warning": lsp.DiagnosticSeverity.Warning,
}
_START = lsp.Range(lsp.Position(0, 0), lsp.Position(0, 0))


def serve(target: Target | None = None) -> None:
    """Answer a client on standard input and output. `target` overrides the settings."""
    _Session(target).server.start_io()


class _Session:
    def __init__(self, target: Target | None) -> None:
        # Ask for the whole text on each edit. Definitions are small, and our copy then
        # always equals the editor's.
        self.server = LanguageServer(
            "autogen",
            __version__,
            text_document_sync_kind=lsp.TextDocumentSyncKind.Full,
        )
        self._workspace = Workspace(target)
        self._positions = Positions()
        self._uris: dict[Path, str] = {}
        self._published: dict[Path, list[lsp.Diagnostic]] = {}
        self._on(lsp.INITIALIZED, self._start)
        self._on(lsp.TEXT_DOCUMENT_DID_OPEN, self._edited)
        self._on(lsp.TEXT_DOCUMENT_DID_CHANGE, self._edited)
        self._on(lsp.TEXT_DOCUMENT_DID_CLOSE, self._closed)
        self._on(lsp.TEXT_DOCUMENT_DID_SAVE, lambda _: self._publish())
        self._on(lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES, lambda _: self._publish())
        self._on(lsp.TEXT_DOCUMENT_HOVER, self._hover)
        self._on(lsp.TEXT_DOCUMENT_DEFINITION, self._definition)
        triggers = lsp.CompletionOptions(trigger_characters=[*"<\"' :/["])
        self._on(lsp.TEXT_DOCUMENT_COMPLETION, self._complete, triggers)
        kinds = lsp.CodeActionOptions(code_action_kinds=[lsp.CodeActionKind.QuickFix])
        self._on(lsp.TEXT_DOCUMENT_CODE_ACTION, self._fixes, kinds)

    def _on(
        self, method: str, handle: Callable[[Any], object], options: object = None
    ) -> None:
        # pygls sets attributes on a handler, which a bound method doesn't allow.
        self.server.feature(method, options)(lambda params: handle(params))

    def _start(self, _: lsp.InitializedParams) -> None:
        self._positions = Positions(self.server.workspace.position_encoding or "utf-16")
        if self._supports("workspace.did_change_watched_files.dynamic_registration"):
            patterns = (
                *(f"**/*{suffix}" for suffix in SUFFIXES.values()),
                f"**/{PYPROJECT}",
            )
            watch = lsp.Registration(
                "definitions",
                lsp.WORKSPACE_DID_CHANGE_WATCHED_FILES,
                {"watchers": [{"globPattern": pattern} for pattern in patterns]},
            )
            self.server.client_register_capability(lsp.RegistrationParams([watch]))

    def _supports(self, capability: str) -> bool:
        found: object = self.server.client_capabilities
        for name in capability.split("."):
            found = getattr(found, name, None)
        return bool(found)

    def _edited(
        self, params: lsp.DidOpenTextDocumentParams | lsp.DidChangeTextDocumentParams
    ) -> None:
        uri = params.text_document.uri
        path = _path(uri)
        # An editor sends every XML file, not only definitions.
        if path and is_definition(path.name):
            text = self.server.workspace.get_text_document(uri).source
            self._uris[path] = uri
            self._workspace.unsaved[path] = text.encode(errors="replace")
            self._publish(path, params.text_document.version)

    def _closed(self, params: lsp.DidCloseTextDocumentParams) -> None:
        path = _path(params.text_document.uri)
        if path in self._workspace.unsaved:
            del self._workspace.unsaved[path]
            self._publish()

    def _publish(self, edited: Path | None = None, version: int | None = None) -> None:
        """Check again, and send the findings of each file in which they differ."""
        workspace, client = self._workspace, self.server.workspace
        roots = filter(None, (client.root_uri, *client.folders))
        workspace.folders = list(filter(None, map(_path, roots)))
        workspace.refresh()
        findings = {
            path: [lsp.Diagnostic(_START, why, _SEVERITIES["error"], source="autogen")]
            for path, why in workspace.failures.items()
        }
        distinct = {id(each): each for each in workspace.analyses.values()}
        for analysis in distinct.values():
            for found in analysis.diagnostics:
                if workspace.analyses[found.path] is analysis:
                    converted = self._diagnostic(analysis.documents[found.path], found)
                    findings.setdefault(found.path, []).append(converted)
        last, self._published = self._published, findings
        changed = {p for p in (*last, *findings) if last.get(p) != findings.get(p)}
        # The edited file is last, so a client that gets its findings has them all.
        for path in filter(None, [*sorted(changed - {edited}, key=str), edited]):
            self.server.text_document_publish_diagnostics(
                lsp.PublishDiagnosticsParams(
                    uri=self._uri(path),
                    diagnostics=findings.get(path, []),
                    version=version if path == edited else None,
                )
            )

    def _diagnostic(self, document: Document, found: Diagnostic) -> lsp.Diagnostic:
        return lsp.Diagnostic(
            self._positions.range(document, found.span),
            found.full_message,
            _SEVERITIES[found.severity],
            code=found.rule,
            source="autogen",
        )

    def _complete(self, params: lsp.CompletionParams) -> list[lsp.CompletionItem]:
        cursor = self._cursor(params.text_document, params.position)
        if cursor is None:
            return []
        extent, choices = completion.complete(cursor)
        replaced = self._positions.range(cursor.document, cursor.document.span(extent))
        trigger = params.context and params.context.trigger_character
        # Do not open a list of elements when the user only indents or closes a tag.
        if trigger and cursor.place == "content":
            return []
        snippets = self._supports(
            "text_document.completion.completion_item.snippet_support"
        )
        items = []
        for rank, choice in enumerate(choices):
            snippet = choice.snippet if snippets else ""
            item = lsp.CompletionItem(
                choice.label,
                kind=choice.kind,
                detail=choice.detail or None,
                documentation=choice.documentation or None,
                sort_text=f"{rank:05}",
                text_edit=lsp.TextEdit(replaced, snippet or choice.label),
                insert_text_format=lsp.InsertTextFormat.Snippet if snippet else None,
            )
            items.append(item)
        return items

    def _hover(self, params: lsp.HoverParams) -> lsp.Hover | None:
        cursor = self._cursor(params.text_document, params.position)
        if cursor is None or not (text := lookup.hover(cursor)):
            return None
        word = self._positions.range(cursor.document, cursor.document.span(cursor.word))
        return lsp.Hover(lsp.MarkupContent(lsp.MarkupKind.Markdown, text), word)

    def _definition(self, params: lsp.DefinitionParams) -> lsp.Location | None:
        cursor = self._cursor(params.text_document, params.position)
        if cursor is None or not (node := lookup.declaration(cursor)):
            return None
        name = node.tag.attributes.get("Name")
        span = node.document.span(name.value if name else node.tag.extent)
        found = self._positions.range(node.document, span)
        return lsp.Location(self._uri(node.document.path), found)

    def _fixes(self, params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        cursor = self._cursor(params.text_document, params.range.start)
        if cursor is None:
            return []
        document, asked, actions = cursor.document, params.range, []
        for found in cursor.analysis.diagnostics:
            if found.fix is None or found.path != document.path:
                continue
            diagnostic = self._diagnostic(document, found)
            if diagnostic.range.end < asked.start or asked.end < diagnostic.range.start:
                continue
            span, replacement = found.fix
            edit = lsp.TextEdit(self._positions.range(document, span), replacement)
            actions.append(
                lsp.CodeAction(
                    f"Change to {replacement}",
                    kind=lsp.CodeActionKind.QuickFix,
                    diagnostics=[diagnostic],
                    is_preferred=True,
                    edit=lsp.WorkspaceEdit({params.text_document.uri: [edit]}),
                )
            )
        return actions

    def _cursor(
        self, file: lsp.TextDocumentIdentifier, position: lsp.Position
    ) -> Cursor | None:
        path = _path(file.uri)
        if path not in self._workspace.analyses:
            return None
        analysis = self._workspace.analyses[path]
        document = analysis.documents[path]
        return Cursor(analysis, document, self._positions.offset(document, position))

    def _uri(self, path: Path) -> str:
        """Return a file's URI, as the client wrote it if the client has sent it."""
        return self._uris.get(path) or path.as_uri()


def _path(uri: str) -> Path | None:
    path = to_fs_path(uri) if uri.startswith("file:") else None
    return absolute(path) if path else None
