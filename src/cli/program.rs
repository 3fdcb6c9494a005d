//! Runs the user's own program on an input, with no shell.
//!
//! Its three streams are nameless files and not pipes, so nothing that it does or leaves running can block gatewalk.

use crate::diagnostic::words::clean_lines;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::process::Command;
use std::time::{Duration, Instant};

/// Bytes that it may write to each of its outputs.
const MOST_OUTPUT: u64 = 64 << 20;

pub enum Ending {
    Output(String),
    /// How it ended, and the last that it wrote to standard error.
    Crash(String),
    Timeout,
}

fn text(mut file: &File) -> io::Result<String> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(MOST_OUTPUT).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub fn run(command: &[OsString], input: &str, time_limit: Duration) -> io::Result<Ending> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    let mut child = Command::new(&command[0])
        .args(&command[1..])
        .stdin(stdin)
        .stdout(stdout.try_clone()?)
        .stderr(stderr.try_clone()?)
        .spawn()?;
    let began = Instant::now();
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        let is_endless = stdout.metadata()?.len().max(stderr.metadata()?.len()) > MOST_OUTPUT;
        if is_endless || began.elapsed() > time_limit {
            child.kill()?;
            child.wait()?;
            return Ok(if is_endless {
                Ending::Crash(format!("it was stopped after writing {} MiB", MOST_OUTPUT >> 20))
            } else {
                Ending::Timeout
            });
        }
        std::thread::sleep((began.elapsed() / 8).clamp(Duration::from_micros(100), Duration::from_millis(10)));
    };
    if status.success() {
        return text(&stdout).map(Ending::Output);
    }
    let errors = text(&stderr)?;
    let last: Vec<String> = errors
        .lines()
        .rev()
        .take(5)
        .map(|line| format!("\n  {}", line.chars().take(200).collect::<String>()))
        .collect();
    Ok(Ending::Crash(clean_lines(&format!("{status}{}", last.into_iter().rev().collect::<String>()))))
}
