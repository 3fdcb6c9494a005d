//! Cleans up when a signal ends the process.

use std::io;

/// Runs `clean_up` on a thread of its own, since the main one may be busy, and then lets the signal take its course.
#[cfg(unix)]
pub fn before_dying(clean_up: impl FnOnce() + Send + 'static) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use std::io::IsTerminal;

    let mut signals = signal_hook::iterator::Signals::new([SIGINT, SIGQUIT, SIGTERM])?;
    // Under `nohup`, which leaves no output on the terminal, a hang-up must stay ignored.
    if io::stdout().is_terminal() || io::stderr().is_terminal() {
        signals.add_signal(SIGHUP)?;
    }
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            clean_up();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

#[cfg(not(unix))]
pub fn before_dying(_: impl FnOnce()) -> io::Result<()> {
    Ok(())
}
