//! Finds the diagnostics of the open files on a thread of its own, since their tests may be slow. A newer text cuts that short.

use super::convert::View;
use super::workspace::Workspace;
use crate::editor::Testing;
use crate::support::Allowance;
use ls_types::notification::{Notification as _, PublishDiagnostics};
use ls_types::{PublishDiagnosticsParams, Uri};
use lsp_server::{Connection, Notification};
use std::ops::Range;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

/// For each test, and for all of a file's.
const TEST_MEMORY: usize = 256 << 20;
const TEST_TIME: Duration = Duration::from_millis(500);
const TESTS_TIME: Duration = Duration::from_millis(1500);

/// That of the main thread, which compiling is sized for.
const STACK_BYTES: usize = 8 << 20;

pub struct Publisher {
    jobs: Sender<(Workspace, Allowance)>,
    /// That of the latest job.
    allowance: Allowance,
}

pub fn small_allowance() -> Allowance {
    Allowance::new(TEST_MEMORY, Some(TEST_TIME))
}

pub fn testing(allowance: &Allowance, within: Range<usize>) -> Option<Testing<'_>> {
    Some(Testing { allowance, time: TESTS_TIME, within })
}

impl Publisher {
    pub fn start(connection: &Connection) -> std::io::Result<Self> {
        let (jobs, queue) = mpsc::channel::<(Workspace, Allowance)>();
        let sender = connection.sender.clone();
        let send = move |uri: &Uri, diagnostics, version| {
            let params = PublishDiagnosticsParams::new(uri.clone(), diagnostics, version);
            // The editor may have gone.
            let _ = sender.send(Notification::new(PublishDiagnostics::METHOD.into(), params).into());
        };
        std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let mut shown: Vec<Uri> = Vec::new();
            for (workspace, allowance) in queue {
                shown
                    .iter()
                    .filter(|uri| workspace.file(uri).is_none())
                    .for_each(|closed| send(closed, Vec::new(), None));
                shown = workspace.files.iter().map(|file| file.uri.clone()).collect();
                for file in workspace.files.iter().take_while(|_| !allowance.is_cancelled()) {
                    let view = View::new(&workspace, file);
                    let problems = view.document.problems(testing(&allowance, 0..usize::MAX));
                    if !allowance.is_cancelled() {
                        send(
                            &file.uri,
                            problems.iter().map(|problem| view.diagnostic(problem)).collect(),
                            Some(file.version),
                        );
                    }
                }
            }
        })?;
        Ok(Self { jobs, allowance: small_allowance() })
    }

    /// Every file is looked at again, since any may extend the one that changed.
    pub fn publish(&mut self, workspace: &Workspace) {
        std::mem::replace(&mut self.allowance, small_allowance()).cancel();
        self.jobs.send((workspace.clone(), self.allowance.clone())).expect("the thread lives as long as this does");
    }
}

impl Drop for Publisher {
    fn drop(&mut self) {
        self.allowance.cancel();
    }
}
