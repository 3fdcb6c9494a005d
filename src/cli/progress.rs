//! Shows on a terminal that long work is going on.

use super::console::Console;
use super::options::Options;
use indicatif::{HumanBytes, HumanCount};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

/// Work that is over sooner shows nothing.
const QUIET: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(250);

pub fn during<T>(console: &Console, options: &Options, activity: &str, work: impl FnOnce() -> T) -> T {
    following(console, options, || Some(activity.into()), work)
}

/// Runs `work`. `activity` says what it is busy with, or `None` while it only waits for input.
pub fn following<T>(
    console: &Console,
    options: &Options,
    activity: impl Fn() -> Option<String> + Send,
    work: impl FnOnce() -> T,
) -> T {
    let Some(bar) = &console.progress else { return work() };
    let allowance = options.allowance();
    std::thread::scope(|scope| {
        // Dropping the sender ends the thread.
        let (_sender, finished) = mpsc::channel::<()>();
        scope.spawn(move || {
            bar.reset();
            while finished.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                match activity() {
                    Some(activity) if bar.elapsed() >= QUIET => {
                        let mut line = format!("{activity}: {} s", bar.elapsed().as_secs());
                        if let states @ 1.. = allowance.states_in_use() {
                            let bytes = HumanBytes(allowance.bytes_in_use() as u64);
                            line += &format!(", {} states, {bytes}", HumanCount(states));
                        }
                        bar.set_message(line);
                    }
                    Some(_) => {}
                    None => {
                        bar.set_message("");
                        bar.reset_elapsed();
                    }
                }
            }
            bar.finish_with_message("");
        });
        work()
    })
}
