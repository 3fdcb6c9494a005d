//! Answers the editor's requests.

use super::convert::{self, SHADES, View};
use super::publisher::{small_allowance, testing};
use super::workspace::Workspace;
use crate::editor::Sort;
use ls_types::request::{
    CodeActionRequest, Completion, Formatting, GotoDefinition, HoverRequest, PrepareRenameRequest, Rename,
    Request as RequestType, SemanticTokensFullRequest,
};
use ls_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, CompletionItem, CompletionItemKind,
    CompletionParams, CompletionResponse, DocumentFormattingParams, Documentation, GotoDefinitionParams,
    GotoDefinitionResponse, Hover, HoverContents, HoverParams, MarkupContent, MarkupKind, PrepareRenameResponse,
    RenameParams, SemanticToken, SemanticTokens, SemanticTokensParams, SemanticTokensResult,
    TextDocumentPositionParams, TextEdit, Uri, WorkspaceEdit,
};
use lsp_server::{ErrorCode, Request, Response};
use std::collections::HashMap;

/// It fails with a reason for the user.
type Reply<T> = Result<Option<T>, String>;

pub fn answer(workspace: &Workspace, request: Request) -> Response {
    fn with<R: RequestType>(
        workspace: &Workspace,
        request: Request,
        handle: fn(&Workspace, R::Params) -> Result<R::Result, String>,
    ) -> Response {
        match serde_json::from_value(request.params).map(|params| handle(workspace, params)) {
            Ok(Ok(result)) => Response::new_ok(request.id, result),
            Ok(Err(reason)) => Response::new_err(request.id, ErrorCode::RequestFailed as i32, reason),
            Err(error) => Response::new_err(request.id, ErrorCode::InvalidParams as i32, error.to_string()),
        }
    }
    match request.method.as_str() {
        Completion::METHOD => with::<Completion>(workspace, request, complete),
        HoverRequest::METHOD => with::<HoverRequest>(workspace, request, hover),
        GotoDefinition::METHOD => with::<GotoDefinition>(workspace, request, define),
        PrepareRenameRequest::METHOD => with::<PrepareRenameRequest>(workspace, request, prepare_rename),
        Rename::METHOD => with::<Rename>(workspace, request, rename),
        Formatting::METHOD => with::<Formatting>(workspace, request, format),
        CodeActionRequest::METHOD => with::<CodeActionRequest>(workspace, request, fix),
        SemanticTokensFullRequest::METHOD => with::<SemanticTokensFullRequest>(workspace, request, colour),
        other => {
            Response::new_err(request.id.clone(), ErrorCode::MethodNotFound as i32, format!("{other} is not supported"))
        }
    }
}

fn view<'a>(workspace: &'a Workspace, uri: &Uri) -> Result<View<'a>, String> {
    Ok(View::new(workspace, workspace.file(uri).ok_or("that file is not open")?))
}

fn cursor<'a>(workspace: &'a Workspace, at: &TextDocumentPositionParams) -> Result<(View<'a>, usize), String> {
    let view = view(workspace, &at.text_document.uri)?;
    let offset = convert::offset(&view.positions(), at.position);
    Ok((view, offset))
}

fn complete(workspace: &Workspace, params: CompletionParams) -> Reply<CompletionResponse> {
    let (view, offset) = cursor(workspace, &params.text_document_position)?;
    let (typed, completions) = view.document.completions(offset);
    let range = convert::range(&view.positions(), typed);
    let items = completions.into_iter().enumerate().map(|(index, completion)| CompletionItem {
        kind: Some(match completion.sort {
            Sort::Keyword => CompletionItemKind::KEYWORD,
            Sort::Tile => CompletionItemKind::CLASS,
            Sort::Item => CompletionItemKind::PROPERTY,
            Sort::Value => CompletionItemKind::VARIABLE,
            Sort::Ruleset => CompletionItemKind::MODULE,
            Sort::Colour => CompletionItemKind::COLOR,
        }),
        detail: Some(completion.usage),
        documentation: Some(Documentation::String(completion.meaning)),
        sort_text: Some(format!("{index:05}")),
        text_edit: Some(TextEdit::new(range, completion.word.clone()).into()),
        label: completion.word,
        ..CompletionItem::default()
    });
    Ok(Some(CompletionResponse::Array(items.collect())))
}

fn hover(workspace: &Workspace, params: HoverParams) -> Reply<Hover> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params)?;
    Ok(view.document.hover(offset).map(|hover| {
        // No run of backticks in the user's code can close a longer fence.
        let longest = hover.code.split(|symbol| symbol != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        let value = format!("{fence}gatewalk\n{}\n{fence}\n\n{}", hover.code, hover.meaning);
        let contents = HoverContents::Markup(MarkupContent { kind: MarkupKind::Markdown, value });
        Hover { contents, range: Some(convert::range(&view.positions(), hover.range)) }
    }))
}

fn define(workspace: &Workspace, params: GotoDefinitionParams) -> Reply<GotoDefinitionResponse> {
    let (view, offset) = cursor(workspace, &params.text_document_position_params)?;
    Ok(view
        .document
        .definition(offset)
        .and_then(|span| view.location(span.source, span.start..span.end))
        .map(Into::into))
}

fn prepare_rename(workspace: &Workspace, params: TextDocumentPositionParams) -> Reply<PrepareRenameResponse> {
    let (view, offset) = cursor(workspace, &params)?;
    Ok(Some(PrepareRenameResponse::Range(convert::range(&view.positions(), view.document.renamable(offset)?))))
}

fn rename(workspace: &Workspace, params: RenameParams) -> Reply<WorkspaceEdit> {
    let (view, offset) = cursor(workspace, &params.text_document_position)?;
    let renaming = view.document.renaming(offset, &params.new_name)?;
    let others = renaming.home.iter().flat_map(|home| workspace.descendants(home, view.file));
    let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
    for file in [view.file.clone()].into_iter().chain(others) {
        let view = View::new(workspace, &file);
        for span in view.document.renamed_spans(&renaming)? {
            let location =
                view.location(span.source, span.start..span.end).ok_or("a file that mentions it has no address")?;
            let edits = changes.entry(location.uri).or_default();
            if edits.iter().all(|known| known.range != location.range) {
                edits.push(TextEdit::new(location.range, params.new_name.clone()));
            }
        }
    }
    Ok(Some(WorkspaceEdit::new(changes)))
}

fn format(workspace: &Workspace, params: DocumentFormattingParams) -> Reply<Vec<TextEdit>> {
    let view = view(workspace, &params.text_document.uri)?;
    let text = view.document.text();
    Ok(view.document.formatted().map(|formatted| {
        let line_end = if view.file.text.contains("\r\n") { "\r\n" } else { "\n" };
        let whole = TextEdit::new(convert::range(&view.positions(), 0..text.len()), formatted.replace('\n', line_end));
        if formatted == text { Vec::new() } else { vec![whole] }
    }))
}

fn fix(workspace: &Workspace, params: CodeActionParams) -> Reply<CodeActionResponse> {
    let view = view(workspace, &params.text_document.uri)?;
    let (positions, mut actions) = (view.positions(), Vec::new());
    let asked = convert::offsets(&positions, params.range);
    for problem in view.document.problems(testing(&small_allowance(), asked.clone())) {
        let diagnostic = view.diagnostic(&problem);
        // A cursor anywhere on its line will do.
        if diagnostic.range.end.line < params.range.start.line || diagnostic.range.start.line > params.range.end.line {
            continue;
        }
        for (index, fix) in view.document.fixes(&problem).into_iter().enumerate() {
            let edit = TextEdit::new(convert::range(&positions, fix.edit.range), fix.edit.text);
            let action = CodeAction {
                title: fix.title,
                kind: Some(CodeActionKind::QUICKFIX),
                diagnostics: Some(vec![diagnostic.clone()]),
                edit: Some(WorkspaceEdit::new([(view.file.uri.clone(), vec![edit])].into())),
                is_preferred: Some(index == 0),
                ..CodeAction::default()
            };
            actions.push(action.into());
        }
    }
    Ok(Some(actions))
}

fn colour(workspace: &Workspace, params: SemanticTokensParams) -> Reply<SemanticTokensResult> {
    let view = view(workspace, &params.text_document.uri)?;
    let (positions, mut last) = (view.positions(), ls_types::Position::default());
    let tokens = view.document.shades().into_iter().map(|(offsets, shade)| {
        let range = convert::range(&positions, offsets);
        let before = std::mem::replace(&mut last, range.start);
        SemanticToken {
            delta_line: range.start.line - before.line,
            delta_start: range.start.character - if range.start.line == before.line { before.character } else { 0 },
            length: range.end.character - range.start.character,
            token_type: SHADES.iter().position(|&(known, _)| known == shade).expect("each is in the legend") as u32,
            token_modifiers_bitset: 0,
        }
    });
    Ok(Some(SemanticTokens { result_id: None, data: tokens.collect() }.into()))
}
