//! `gatewalk lsp`: a language server on standard input and output. It only translates between the protocol and `editor`.

mod convert;
mod publisher;
mod requests;
mod workspace;

use super::{Failure, Status};
use crate::diagnostic::{Code, Diagnostic};
use ls_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument, DidSaveTextDocument, Exit,
    Notification as NotificationType,
};
use ls_types::{
    CodeActionProviderCapability, CompletionOptions, HoverProviderCapability, InitializeResult, OneOf, RenameOptions,
    SemanticTokensFullOptions, SemanticTokensLegend, SemanticTokensOptions, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};
use lsp_server::{Connection, Message, Notification};
use publisher::Publisher;
use serde::Deserialize;
use std::error::Error;
use workspace::Workspace;

/// Be a language server for rules files, on standard input and output
#[derive(clap::Args)]
#[command(after_help = "An editor starts this itself; docs/editors.md has the few lines of set-up for each.")]
pub struct Arguments {
    /// Some editors always pass this.
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run() -> Result<Status, Failure> {
    let (connection, threads) = Connection::stdio();
    let served = serve(&connection);
    drop(connection);
    let ended = served.and_then(|status| Ok(threads.join().map(|()| status)?));
    Ok(ended.map_err(|error| Diagnostic::new(Code::Unreadable, format!("cannot talk to the editor: {error}")))?)
}

/// The protocol asks for a failure if the editor leaves without a `shutdown`.
fn serve(connection: &Connection) -> Result<Status, Box<dyn Error>> {
    let (id, parameters) = connection.initialize_start()?;
    let server_info = Some(ServerInfo { name: "gatewalk".into(), version: Some(env!("CARGO_PKG_VERSION").into()) });
    let result = InitializeResult { capabilities: capabilities(), server_info, ..InitializeResult::default() };
    connection.initialize_finish(id, serde_json::to_value(result)?)?;
    let (mut workspace, mut publisher) = (Workspace::new(&parameters), Publisher::start(connection)?);
    for message in &connection.receiver {
        match message {
            Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(Status::Done),
            Message::Request(request) => connection.sender.send(requests::answer(&workspace, request).into())?,
            Message::Notification(notification) if notification.method == Exit::METHOD => break,
            Message::Notification(notification) => {
                if heed(&mut workspace, &notification) {
                    publisher.publish(&workspace);
                }
            }
            Message::Response(_) => {}
        }
    }
    Ok(Status::Failed)
}

/// Says whether anything may have changed.
fn heed(workspace: &mut Workspace, notification: &Notification) -> bool {
    fn read<N: NotificationType>(notification: &Notification) -> Option<N::Params> {
        (notification.method == N::METHOD).then(|| N::Params::deserialize(&notification.params).ok())?
    }
    if let Some(opened) = read::<DidOpenTextDocument>(notification) {
        workspace.open(opened.text_document);
    } else if let Some(changed) = read::<DidChangeTextDocument>(notification) {
        workspace.change(changed);
    } else if let Some(closed) = read::<DidCloseTextDocument>(notification) {
        workspace.close(&closed.text_document.uri);
    } else {
        return [DidSaveTextDocument::METHOD, DidChangeWatchedFiles::METHOD].contains(&notification.method.as_str());
    }
    true
}

fn capabilities() -> ServerCapabilities {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    let tokens = SemanticTokensOptions {
        legend: SemanticTokensLegend {
            token_types: convert::SHADES.map(|(_, name)| name).into(),
            token_modifiers: Vec::new(),
        },
        full: Some(SemanticTokensFullOptions::Bool(true)),
        ..SemanticTokensOptions::default()
    };
    let rename = RenameOptions { prepare_provider: Some(true), work_done_progress_options: Default::default() };
    ServerCapabilities {
        text_document_sync: Some(sync.into()),
        completion_provider: Some(CompletionOptions::default()),
        hover_provider: Some(HoverProviderCapability::Simple(true)),
        definition_provider: Some(OneOf::Left(true)),
        rename_provider: Some(OneOf::Right(rename)),
        document_formatting_provider: Some(OneOf::Left(true)),
        code_action_provider: Some(CodeActionProviderCapability::Simple(true)),
        semantic_tokens_provider: Some(tokens.into()),
        ..ServerCapabilities::default()
    }
}
