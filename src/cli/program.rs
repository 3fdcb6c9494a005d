//! Runs the user's own program on an input, with no shell.
//!
//! Its input is a file, as at a judge. Its outputs are pipes, since opening /dev/stdout would empty a file. It has a
//! process group of its own, so that whatever it starts ends with it.

use super::{Failure, signals};
use crate::author::referee::Ending;
use crate::author::suite::Contestant;
use crate::diagnostic::words::{clean, quote, system_reason};
use crate::diagnostic::{Code, Diagnostic};
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use wait_timeout::ChildExt;

/// Bytes that it may write to each of its outputs.
const MAX_OUTPUT: usize = 64 << 20;
/// How long an output may stay open once the program has ended. Only a daemon keeps one open.
const LAST_OUTPUT_TIME: Duration = Duration::from_secs(1);
/// What a report shows of its output.
const SHOWN_ERROR_LINES: usize = 5;
const SHOWN_COLUMNS: usize = 200;

/// The process group of the run in progress.
static RUNNING: Mutex<Option<u32>> = Mutex::new(None);

pub struct Program<'a> {
    command: &'a [OsString],
    time_limit: Duration,
}

impl<'a> Program<'a> {
    pub fn new(command: &'a [OsString], time_limit: Duration) -> Result<Self, Failure> {
        let program = Self { command, time_limit };
        // Ctrl-C reaches only gatewalk's own process group.
        let listening = signals::before_dying(|| {
            let mut running = running();
            kill_group(&mut running);
            // The lock is never released, so no other run begins.
            std::mem::forget(running);
        });
        listening.map_err(|error| program.cannot_run(&error))?;
        Ok(program)
    }

    /// Fails as a mistake in the arguments if there is no such program.
    pub fn try_starting(&self) -> Result<(), Failure> {
        let mut child = self.start(Stdio::null()).map_err(|error| self.cannot_run(&error))?;
        kill_group(&mut running());
        child.kill().and_then(|()| child.wait()).map(drop).map_err(|error| self.cannot_run(&error))
    }

    pub fn run(&self, input: &str) -> Result<Ending, Failure> {
        let input = temporary_file(input).map_err(|error| {
            let name = format!("a temporary file in {}", std::env::temp_dir().display());
            Diagnostic::io(Code::Unwritable, &name, &error).advise("set TMPDIR to a folder that you can write to")
        })?;
        self.start(input.into()).and_then(|child| self.wait(child)).map_err(|error| self.cannot_run(&error))
    }

    fn start(&self, input: Stdio) -> io::Result<Child> {
        let mut command = Command::new(&self.command[0]);
        command.args(&self.command[1..]).stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut running = running();
        let child = command.spawn()?;
        *running = Some(child.id());
        Ok(child)
    }

    fn wait(&self, mut child: Child) -> io::Result<Ending> {
        let output = capture(child.stdout.take().expect("it is piped"));
        let errors = capture(child.stderr.take().expect("it is piped"));
        let status = child.wait_timeout(self.time_limit);
        kill_group(&mut running());
        child.kill()?;
        child.wait()?;
        let output = collect(&output);
        let errors = collect(&errors);
        if output.len().max(errors.len()) > MAX_OUTPUT {
            return Ok(Ending::Crash(format!("too much output: it was stopped after {} MiB", MAX_OUTPUT >> 20)));
        }
        Ok(match status? {
            None => Ending::Timeout,
            Some(status) if status.success() => Ending::Output(String::from_utf8_lossy(&output).into_owned()),
            Some(status) => Ending::Crash(format!("{status}{}", last_lines(&String::from_utf8_lossy(&errors)))),
        })
    }

    fn cannot_run(&self, error: &io::Error) -> Failure {
        let name = self.command[0].to_string_lossy();
        let tip = if Path::new(&self.command[0]).is_file() && !name.contains('/') {
            format!("for the program here, write `./{name}`")
        } else {
            "the command runs with no shell, so each word of it is an argument".into()
        };
        Failure::with_tip(format!("cannot run {}: {}", quote(&name), system_reason(error)), tip)
    }
}

impl Contestant for Program<'_> {
    fn run(&mut self, input: &str) -> Result<Option<Ending>, Diagnostic> {
        Program::run(self, input).map(Some).map_err(|failure| match failure {
            Failure::Error(error) => error.diagnostics()[0].clone(),
            Failure::Usage(message) => Diagnostic::new(Code::Unreadable, message.lines().next().unwrap_or_default()),
        })
    }
}

fn temporary_file(text: &str) -> io::Result<File> {
    // The caller names the folder, so the path that `tempfile` adds to an error is dropped.
    let mut file = tempfile::tempfile().map_err(|error| error.kind())?;
    file.write_all(text.as_bytes())?;
    file.rewind()?;
    Ok(file)
}

fn running() -> MutexGuard<'static, Option<u32>> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

fn kill_group(running: &mut Option<u32>) {
    #[cfg(unix)]
    if let Some(group) = running.and_then(|id| rustix::process::Pid::from_raw(id as i32)) {
        // This fails if none of the group is left.
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    *running = None;
}

/// Reads a pipe on a thread of its own, and closes it once it has given too much.
fn capture(pipe: impl Read + Send + 'static) -> Receiver<Vec<u8>> {
    let (sender, chunks) = mpsc::channel();
    std::thread::spawn(move || {
        let mut pipe = pipe.take(MAX_OUTPUT as u64 + 1);
        let mut buffer = [0; 1 << 16];
        while let Ok(length @ 1..) = pipe.read(&mut buffer)
            && sender.send(buffer[..length].to_vec()).is_ok()
        {}
    });
    chunks
}

fn collect(chunks: &Receiver<Vec<u8>>) -> Vec<u8> {
    let deadline = Instant::now() + LAST_OUTPUT_TIME;
    let mut bytes = Vec::new();
    while let Ok(chunk) = chunks.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
        bytes.extend(chunk);
    }
    bytes
}

/// A line of the program's, made short and safe to show.
pub fn clipped(line: &str) -> String {
    clean(&line.chars().take(SHOWN_COLUMNS).collect::<String>())
}

fn last_lines(text: &str) -> String {
    let earlier = text.lines().count().saturating_sub(SHOWN_ERROR_LINES);
    text.lines().skip(earlier).map(|line| format!("\n  {}", clipped(line))).collect()
}
