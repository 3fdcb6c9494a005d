//! Standard output and standard error: colour, JSON, the progress line, and what happens when a pipe closes.

use super::options::{Format, Options};
use super::{Failure, Status};
use crate::diagnostic::words::clean_lines;
use crate::diagnostic::{Code, Diagnostic};
use crate::report::{Style, json};
use anstream::AutoStream;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

const BUFFER_BYTES: usize = 32 << 10;

/// What a command does once nobody reads its output, as under `| head`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OnClosedPipe {
    /// The output was the point, so it ends with the status that it has so far.
    Stop,
    /// The exit code is a verdict, so it works on until it has one.
    Finish,
}

pub struct Console {
    pub is_json: bool,
    pub is_terminal: bool,
    /// How to draw on standard output.
    pub style: Style,
    /// Present if standard error is a terminal.
    pub progress: Option<ProgressBar>,
    colours_errors: bool,
    on_closed_pipe: OnClosedPipe,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Standard output that is not yet written.
    pending: Vec<u8>,
    is_pipe_closed: bool,
    is_muted: bool,
    /// The worst that has been diagnosed.
    status: Status,
}

impl Console {
    pub fn new(options: &Options, on_closed_pipe: OnClosedPipe) -> Self {
        let colours = |detected| match options.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => detected != anstream::ColorChoice::Never,
        };
        let progress_line = || {
            let style = ProgressStyle::with_template("{msg}").expect("the template is valid");
            ProgressBar::no_length().with_style(style)
        };
        Self {
            is_json: options.format == Format::Json,
            is_terminal: io::stdout().is_terminal(),
            style: Style { colour: colours(AutoStream::choice(&io::stdout())), whole: false },
            progress: io::stderr().is_terminal().then(progress_line),
            colours_errors: colours(AutoStream::choice(&io::stderr())),
            on_closed_pipe,
            state: Mutex::default(),
        }
    }

    /// For a command whose output has no JSON form.
    pub fn refuse_json(&self, command: &str) -> Result<(), Failure> {
        if self.is_json { Err(Failure::Usage(format!("`{command}` has no JSON output"))) } else { Ok(()) }
    }

    pub fn print(&self, text: &str) {
        let mut state = self.state();
        state.pending.extend_from_slice(text.as_bytes());
        if self.is_terminal || state.pending.len() >= BUFFER_BYTES {
            drop(state);
            self.flush();
        }
    }

    /// Prints text that the user wrote. A file gets it as it is, and a terminal gets no control characters.
    pub fn print_untrusted(&self, text: &str) {
        if self.is_terminal {
            self.print(&text.split('\t').map(clean_lines).collect::<Vec<_>>().join("\t"))
        } else {
            self.print(text)
        }
    }

    pub fn record(&self, record: &impl serde::Serialize) {
        self.print(&json_line(record));
    }

    /// Writes what has been printed. If nobody reads it, this may end the process; see [`OnClosedPipe`].
    pub fn flush(&self) {
        let mut state = self.state();
        self.write_pending(&mut state);
        if state.is_pipe_closed && self.on_closed_pipe == OnClosedPipe::Stop {
            std::process::exit(state.status.exit_code().into())
        }
    }

    /// Writes what has been printed, for a command that already knows its status.
    pub fn finish(&self) {
        self.write_pending(&mut self.state());
    }

    /// Ends the process with the status so far, without waiting for other threads.
    pub fn exit(&self) -> ! {
        let mut state = self.state();
        self.write_pending(&mut state);
        self.progress.iter().for_each(ProgressBar::finish_and_clear);
        std::process::exit(state.status.exit_code().into())
    }

    /// Drops all that is written from now on.
    pub fn mute(&self) {
        self.state().is_muted = true;
    }

    /// A line on standard error.
    pub fn note(&self, text: &str) {
        self.write_error(&mut self.state(), &clean_lines(text));
    }

    pub fn diagnose(&self, diagnostic: &Diagnostic) {
        let mut state = self.state();
        if diagnostic.is_error() {
            state.status = Status::Failed;
        } else if diagnostic.kind() == Code::Unknown {
            state.status = state.status.max(Status::Unknown);
        }
        if self.is_json {
            state.pending.extend_from_slice(json_line(&json::diagnostic(diagnostic)).as_bytes());
            self.write_pending(&mut state);
        } else {
            self.write_error(&mut state, &diagnostic.render(self.colours_errors));
        }
    }

    pub fn diagnose_all(&self, diagnostics: &[Diagnostic]) {
        diagnostics.iter().for_each(|diagnostic| self.diagnose(diagnostic));
    }

    /// The worst that has been diagnosed so far.
    pub fn status(&self) -> Status {
        self.state().status
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Writes with the progress line out of the way.
    fn write(&self, mut stream: impl Write, bytes: &[u8]) -> io::Result<()> {
        let mut write = || stream.write_all(bytes).and_then(|()| stream.flush());
        match &self.progress {
            Some(progress) => progress.suspend(write),
            None => write(),
        }
    }

    fn write_error(&self, state: &mut State, text: &str) {
        self.write_pending(state);
        if state.is_muted {
            return;
        }
        // There is nowhere left to report a failure of standard error.
        let _ = self.write(io::stderr(), format!("{text}\n").as_bytes());
    }

    fn write_pending(&self, state: &mut State) {
        if state.pending.is_empty() || state.is_muted {
            return state.pending.clear();
        }
        let written = self.write(io::stdout(), &state.pending);
        state.pending.clear();
        match written {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => state.is_pipe_closed = true,
            Err(error) => {
                let diagnostic = Diagnostic::io(Code::Unwritable, "standard output", &error);
                self.write_error(state, diagnostic.render(self.colours_errors).trim_end());
                std::process::exit(Status::Failed.exit_code().into())
            }
        }
    }
}

fn json_line(record: &impl serde::Serialize) -> String {
    let mut line = String::new();
    json::write(&mut line, record);
    line
}
