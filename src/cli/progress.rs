//! Shows on a terminal that long work is going on.

use super::console::Console;
use crate::support::Allowance;
use std::io::{self, IsTerminal};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);

/// Runs `work`. `doing` says what it is busy with, or `None` while it only waits for input.
pub fn during<T>(
    console: &Console,
    allowance: &Allowance,
    doing: impl Fn() -> Option<String> + Sync,
    work: impl FnOnce() -> T,
) -> T {
    if !io::stderr().is_terminal() {
        return work();
    }
    let (done, is_done) = mpsc::channel::<()>();
    let doing = &doing;
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut began = Instant::now();
            while is_done.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                let (states, bytes) = (allowance.states_in_use(), allowance.bytes_in_use());
                let searching =
                    if states > 0 { format!(", {states} states, {} MiB", bytes >> 20) } else { String::new() };
                match doing() {
                    Some(doing) if began.elapsed() >= QUIET => {
                        console.show_progress(Some(&format!("{doing}: {} s{searching}", began.elapsed().as_secs())))
                    }
                    Some(_) => {}
                    None => {
                        began = Instant::now();
                        console.show_progress(None);
                    }
                }
            }
            console.show_progress(None);
        });
        let result = work();
        drop(done);
        result
    })
}
