//! Standard output and standard error: colour, JSON, and ending quietly when a pipe closes.

use super::options::{Format, Options};
use super::{Failure, Status};
use crate::diagnostic::words::clean_lines;
use crate::diagnostic::{Code, Diagnostic};
use crate::report::json;
use clap::ColorChoice;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, PoisonError};

const BUFFERED: usize = 32 << 10;

pub struct Console {
    pub is_json: bool,
    pub is_terminal: bool,
    pub colours_output: bool,
    colours_errors: bool,
    screen: Mutex<Screen>,
}

#[derive(Default)]
struct Screen {
    pending: Vec<u8>,
    shows_progress: bool,
}

impl Console {
    pub fn new(options: &Options) -> Self {
        let colours = |is_terminal: bool| match options.color {
            ColorChoice::Always => true,
            ColorChoice::Never => false,
            ColorChoice::Auto => {
                is_terminal
                    && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
                    && std::env::var_os("TERM").is_none_or(|term| term != "dumb")
            }
        };
        let is_terminal = io::stdout().is_terminal();
        Self {
            is_json: options.format == Format::Json,
            is_terminal,
            colours_output: colours(is_terminal),
            colours_errors: colours(io::stderr().is_terminal()),
            screen: Mutex::default(),
        }
    }

    /// For a command whose output has no JSON form.
    pub fn refuse_json(&self, command: &str) -> Result<(), Failure> {
        if self.is_json { Err(Failure::Usage(format!("`{command}` has no JSON output"))) } else { Ok(()) }
    }

    fn screen(&self) -> MutexGuard<'_, Screen> {
        self.screen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn print(&self, text: &str) {
        let mut screen = self.screen();
        screen.pending.extend_from_slice(text.as_bytes());
        if self.is_terminal || screen.pending.len() >= BUFFERED {
            screen.flush();
        }
    }

    /// Prints text that the user wrote. A file gets it as it is, and a terminal gets nothing that could command it.
    pub fn print_theirs(&self, text: &str) {
        if self.is_terminal {
            self.print(&text.split('\t').map(clean_lines).collect::<Vec<_>>().join("\t"))
        } else {
            self.print(text)
        }
    }

    pub fn record(&self, record: &impl serde::Serialize) {
        let mut text = String::new();
        json::write(&mut text, record);
        self.print(&text);
    }

    pub fn flush(&self) {
        self.screen().flush();
    }

    /// A line on standard error.
    pub fn note(&self, text: &str) {
        self.write_error(&(clean_lines(text) + "\n"));
    }

    fn write_error(&self, text: &str) {
        let mut screen = self.screen();
        screen.flush();
        screen.clear_progress();
        // There is nowhere left to report a failure of standard error.
        let _ = io::stderr().write_all(text.as_bytes());
    }

    pub fn diagnose(&self, diagnostic: &Diagnostic) {
        if self.is_json {
            self.record(&json::diagnostic(diagnostic))
        } else {
            self.write_error(&(diagnostic.render(self.colours_errors) + "\n"))
        }
    }

    /// Says whether any was an error.
    pub fn diagnose_all(&self, diagnostics: &[Diagnostic]) -> Status {
        diagnostics.iter().for_each(|diagnostic| self.diagnose(diagnostic));
        if diagnostics.iter().any(Diagnostic::is_error) { Status::Failed } else { Status::Done }
    }

    /// Shows a line on the terminal until anything else is written; with none, takes it away.
    pub fn show_progress(&self, line: Option<&str>) {
        let mut screen = self.screen();
        screen.clear_progress();
        screen.shows_progress = line.is_some_and(|line| io::stderr().write_all(line.as_bytes()).is_ok());
    }

    /// Ends the process without waiting for other threads.
    pub fn exit(&self, status: Status) -> ! {
        let mut screen = self.screen();
        screen.flush();
        screen.clear_progress();
        std::process::exit(status.code().into())
    }
}

impl Screen {
    fn clear_progress(&mut self) {
        if std::mem::take(&mut self.shows_progress) {
            let _ = io::stderr().write_all(b"\r\x1b[K");
        }
    }

    fn flush(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        self.clear_progress();
        let mut output = io::stdout().lock();
        match output.write_all(&self.pending).and_then(|()| output.flush()) {
            Ok(()) => self.pending.clear(),
            // Whoever was reading has all that they wanted.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => std::process::exit(0),
            Err(error) => {
                let _ = io::stderr()
                    .write_all(Diagnostic::io(Code::Unwritable, "standard output", &error).render(false).as_bytes());
                std::process::exit(Status::Failed.code().into())
            }
        }
    }
}
