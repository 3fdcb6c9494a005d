//! Starts a thread on a core of its own.
//!
//! Linux often queues a new thread behind its parent while another core idles, and takes some milliseconds to part them. That
//! is a third of a short run.

use std::io;
use std::thread::{self, Scope};

#[cfg(target_os = "linux")]
pub fn spawn_apart<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) -> io::Result<()> {
    use rustix::thread::{sched_getaffinity, sched_getcpu, sched_setaffinity};

    let parents_core = sched_getcpu();
    thread::Builder::new().spawn_scoped(scope, move || {
        if sched_getcpu() == parents_core
            && let Ok(allowed) = sched_getaffinity(None)
        {
            let mut others = allowed;
            others.unset(parents_core);
            // It stays where the first call moves it. If that fails, it only shares a core for a while.
            let _ = sched_setaffinity(None, &others).and_then(|()| sched_setaffinity(None, &allowed));
        }
        work();
    })?;
    thread::yield_now();
    Ok(())
}

#[cfg(not(target_os = "linux"))]
pub fn spawn_apart<'scope>(scope: &'scope Scope<'scope, '_>, work: impl FnOnce() + Send + 'scope) -> io::Result<()> {
    thread::Builder::new().spawn_scoped(scope, work).map(drop)
}
