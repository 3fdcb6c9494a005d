//! `--watch`: runs a command again whenever a file that it has read is saved.
//!
//! Many editors save by renaming a new file over the old, so it is the folders that are watched.

use super::console::Console;
use super::{Failure, Invocation, Status};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::maps;
use crate::support::disk;
use notify::{Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// One save may be several changes in a row.
const SETTLING_TIME: Duration = Duration::from_millis(80);

const CLEAR_SCREEN: &str = "\x1b[2J\x1b[H";

#[derive(clap::Args)]
pub struct Watch {
    /// Run again whenever the rules, a parent or an input is saved
    #[arg(long = "watch")]
    pub is_on: bool,
}

struct Watched {
    watcher: RecommendedWatcher,
    /// What the latest run has read, with the links in each folder's path resolved.
    paths: HashSet<PathBuf>,
    failure: Option<Diagnostic>,
}

impl Watched {
    fn add(&mut self, path: &Path) {
        let Ok(absolute) = std::path::absolute(path) else { return };
        // A file may be in a folder that is yet to be made. A link may be replaced, and so may what it leads to.
        let nearest =
            absolute.ancestors().find_map(|each| Some(each.parent()?.canonicalize().ok()?.join(each.file_name()?)));
        for path in nearest.into_iter().chain(absolute.canonicalize()) {
            for folder in path.parent().into_iter().chain(Some(&*path).filter(|path| path.is_dir())) {
                if let Err(error) = self.watcher.watch(folder, RecursiveMode::NonRecursive) {
                    let message = format!("cannot watch {}: {error}", folder.display());
                    self.failure.get_or_insert(Diagnostic::new(Code::Unreadable, message));
                }
            }
            self.paths.insert(path);
        }
    }

    fn is_changed_by(&self, event: &Event) -> bool {
        let is_test = |path: &Path| {
            let is_data =
                path.extension().is_some_and(|own| ["in", "out", "ans", "rules"].iter().any(|known| own == *known));
            (is_data || maps::is_map(path) || path.is_dir())
                && path.parent().is_some_and(|folder| self.paths.contains(folder))
        };
        let is_read = |path: &PathBuf| self.paths.contains(path) || is_test(path);
        event.need_rescan() || !matches!(event.kind, EventKind::Access(_)) && event.paths.iter().any(is_read)
    }
}

fn lock(watched: &Mutex<Watched>) -> MutexGuard<'_, Watched> {
    watched.lock().unwrap_or_else(PoisonError::into_inner)
}

/// It ends only by a signal, or if files cannot be watched. `invocation` gives fresh options for each run.
pub fn run(invocation: impl Fn() -> Invocation) -> Result<Status, Failure> {
    let (sender, events) = mpsc::channel();
    let watcher = notify::recommended_watcher(sender)
        .map_err(|error| Diagnostic::new(Code::Unreadable, format!("cannot watch files: {error}")))?;
    let watched = Arc::new(Mutex::new(Watched { watcher, paths: HashSet::new(), failure: None }));
    let observer = watched.clone();
    disk::observe(move |path| lock(&observer).add(path));
    loop {
        let invocation = invocation();
        let console = &invocation.console();
        lock(&watched).paths.clear();
        std::thread::scope(|scope| {
            scope.spawn(|| run_once(&invocation, console, &watched));
            wait_for_change(&events, &watched);
            // A search may still be going on, and what it finds is now out of date.
            console.mute();
            invocation.options.allowance().cancel();
        });
    }
}

fn run_once(invocation: &Invocation, console: &Console, watched: &Mutex<Watched>) {
    if console.is_terminal && !console.is_json {
        console.print(CLEAR_SCREEN);
    }
    let status = invocation.run(console);
    let watched = lock(watched);
    if let Some(failure) = &watched.failure {
        console.diagnose(failure);
        console.exit();
    }
    if watched.paths.is_empty() {
        console.note("error: this reads no file, so there is nothing to watch");
        std::process::exit(Status::Usage.exit_code().into());
    }
    let verdict = match status {
        Status::Done => "ok",
        Status::Unknown => "unknown",
        _ => "failed",
    };
    console.flush();
    console.note(&format!("[{verdict}] watching for changes; Ctrl-C ends"));
}

fn wait_for_change(events: &Receiver<notify::Result<Event>>, watched: &Mutex<Watched>) {
    let is_change = |event: notify::Result<Event>| event.is_ok_and(|event| lock(watched).is_changed_by(&event));
    events.iter().any(is_change);
    loop {
        std::thread::sleep(SETTLING_TIME);
        if events.try_iter().map(is_change).filter(|&is_change| is_change).count() == 0 {
            return;
        }
    }
}
