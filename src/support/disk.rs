//! Opens the files that a command reads, so that one observer can know them all: parents, tilesets and levels too.

use std::fs::File;
use std::io;
use std::path::Path;
use std::sync::OnceLock;

type Observer = Box<dyn Fn(&Path) + Send + Sync>;

static OBSERVER: OnceLock<Observer> = OnceLock::new();

/// From now on `observer` is told of each file or folder before it is read. There can be only one.
pub fn observe(observer: impl Fn(&Path) + Send + Sync + 'static) {
    let _ = OBSERVER.set(Box::new(observer));
}

pub fn will_read(path: &Path) {
    if let Some(observer) = OBSERVER.get() {
        observer(path);
    }
}

pub fn open(path: &Path) -> io::Result<File> {
    will_read(path);
    File::open(path)
}
