//! The language server.

mod actions;
mod completion;
mod convert;
mod cursor;
mod diagnostics;
mod documents;
mod hover;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use gen_lsp_types as lsp;
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use diagnostics::Publisher;
use documents::Documents;

/// Serves one client on the standard streams, and returns whether it asked for the shutdown.
pub fn serve() -> Result<bool, String> {
    let (connection, threads) = Connection::stdio();
    let was_shut_down = Server::start(connection)?.run()?;
    threads.join().map_err(|error| error.to_string())?;
    Ok(was_shut_down)
}

struct Server {
    connection: Connection,
    documents: Documents,
    publisher: Publisher,
}

impl Server {
    fn start(connection: Connection) -> Result<Self, String> {
        let (id, client) = connection.initialize_start().map_err(|error| error.to_string())?;
        let introduction = json!({
            "serverInfo": {"name": "flaglint", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": {
                "positionEncoding": "utf-16",
                "textDocumentSync": {"openClose": true, "change": 2, "save": true},
                "codeActionProvider": {"codeActionKinds": ["quickfix"]},
                "completionProvider": {"triggerCharacters": ["-", "="]},
                "declarationProvider": true,
                "definitionProvider": true,
                "hoverProvider": true,
            },
        });
        connection.initialize_finish(id, introduction).map_err(|error| error.to_string())?;
        let watching = &client["capabilities"]["workspace"]["didChangeWatchedFiles"];
        let is_watched = watching["dynamicRegistration"] == true;
        let documents = Documents::new(workspace_folders(&client), is_watched);
        let server = Self { connection, documents, publisher: Publisher::default() };
        if is_watched {
            let registration = json!({"registrations": [{
                "id": "files",
                "method": "workspace/didChangeWatchedFiles",
                "registerOptions": {"watchers": [{"globPattern": "**/*"}]},
            }]});
            server.send(Request::new(0.into(), "client/registerCapability".into(), registration));
        }
        Ok(server)
    }

    /// Checks only while no message waits, so that a burst of edits is checked once.
    fn run(mut self) -> Result<bool, String> {
        loop {
            if self.connection.receiver.is_empty()
                && let Some(location) = self.documents.next_stale()
            {
                let checked = self
                    .surviving(|server| server.publisher.refresh(&mut server.documents, &location));
                checked.into_iter().flatten().for_each(|notification| self.send(notification));
                continue;
            }
            match self.connection.receiver.recv() {
                Ok(Message::Request(request)) if request.method == "shutdown" => {
                    let ended = self.connection.handle_shutdown(&request);
                    return ended.map_err(|error| error.to_string());
                }
                Ok(Message::Request(request)) => {
                    let response = self.answer(request);
                    self.send(response);
                }
                Ok(Message::Notification(notification)) if notification.method != "exit" => {
                    self.surviving(|server| server.take_note(notification));
                }
                Ok(Message::Response(_)) => {}
                _ => return Ok(false),
            }
        }
    }

    fn answer(&mut self, Request { id, method, params }: Request) -> Response {
        let answer = self.surviving(|Self { documents, publisher, .. }| match method.as_str() {
            "textDocument/codeAction" => {
                reply(params, |asked| actions::quick_fixes(documents, publisher, &asked))
            }
            "textDocument/completion" => {
                reply(params, |place| completion::complete(&documents.cursor(&place)?))
            }
            "textDocument/definition" | "textDocument/declaration" => {
                reply(params, |place| hover::declaration(&documents.cursor(&place)?))
            }
            "textDocument/hover" => reply(params, |place| hover::hover(&documents.cursor(&place)?)),
            _ => Err((ErrorCode::MethodNotFound, format!("{method} is not supported"))),
        });
        match answer.unwrap_or(Err((ErrorCode::InternalError, format!("{method} failed")))) {
            Ok(result) => Response::new_ok(id, result),
            Err((code, message)) => Response::new_err(id, code as i32, message),
        }
    }

    /// A notification gets no answer, not even one that is malformed.
    fn take_note(&mut self, Notification { method, params }: Notification) {
        fn with<Params: DeserializeOwned>(params: Value, handle: impl FnOnce(Params)) {
            serde_json::from_value(params).map(handle).unwrap_or_default();
        }
        let documents = &mut self.documents;
        match method.as_str() {
            "textDocument/didOpen" => with(params, |opened: lsp::DidOpenTextDocumentParams| {
                documents.open(opened.text_document);
            }),
            "textDocument/didChange" => with(params, |changed| documents.change(changed)),
            "textDocument/didSave" => documents.saved(),
            "textDocument/didClose" => with(params, |closed: lsp::DidCloseTextDocumentParams| {
                documents.close(&closed.text_document.uri);
            }),
            "workspace/didChangeWatchedFiles" => {
                with(params, |events: lsp::DidChangeWatchedFilesParams| {
                    events.changes.iter().for_each(|event| documents.changed_on_disk(event));
                });
            }
            _ => {}
        }
    }

    /// A bug that one text brings out must not end the editor's session.
    fn surviving<Result>(&mut self, work: impl FnOnce(&mut Self) -> Result) -> Option<Result> {
        let result = catch_unwind(AssertUnwindSafe(|| work(self))).ok();
        if result.is_none() {
            self.documents.drop_projects();
        }
        result
    }

    /// If the client is gone, the next attempt to receive says so.
    fn send(&self, message: impl Into<Message>) {
        let _ = self.connection.sender.send(message.into());
    }
}

fn reply<Params: DeserializeOwned, Answer: Serialize>(
    params: Value,
    handle: impl FnOnce(Params) -> Option<Answer>,
) -> Result<Value, (ErrorCode, String)> {
    let params = serde_json::from_value(params)
        .map_err(|error| (ErrorCode::InvalidParams, error.to_string()))?;
    Ok(json!(handle(params)))
}

fn workspace_folders(client: &Value) -> Vec<PathBuf> {
    let folders = client["workspaceFolders"].as_array().into_iter().flatten();
    let uris = folders.map(|folder| &folder["uri"]).chain([&client["rootUri"]]);
    uris.filter_map(|uri| convert::location(uri.as_str()?)).collect()
}
