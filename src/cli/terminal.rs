//! Takes over the terminal for `play`, and gives it back however that ends: by return, panic or signal.

use crossterm::event::{self, Event, KeyEvent, KeyEventKind};
use crossterm::{cursor, execute, terminal};
use std::io::{self, Write};

pub struct Terminal(());

fn restore() {
    // If the terminal is gone there is nothing to restore.
    let _ = execute!(io::stdout(), terminal::EnableLineWrap, terminal::LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

/// Has a thread wait for a signal, since the main one may be deep in a search, or reading a terminal that is gone.
#[cfg(unix)]
fn restore_on_signal() -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    let mut signals = signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM])?;
    let wait = move || {
        for signal in &mut signals {
            let _no_more_drawing = io::stdout().lock();
            restore();
            let _ = signal_hook::low_level::emulate_default_handler(signal);
        }
    };
    std::thread::Builder::new().spawn(wait).map(drop)
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        #[cfg(unix)]
        restore_on_signal()?;
        terminal::enable_raw_mode()?;
        let (opened, report_panic) = (Self(()), std::panic::take_hook());
        std::panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        Ok(opened)
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        terminal::size()
            .ok()
            .filter(|&(columns, rows)| columns > 0 && rows > 0)
            .map_or((24, 80), |(columns, rows)| (rows.into(), columns.into()))
    }

    pub fn draw(&self, screen: &str) -> io::Result<()> {
        let lines: Vec<&str> = screen.lines().take(self.size().0).collect();
        let mut output = io::stdout().lock();
        write!(output, "{}{}\x1b[J", cursor::MoveTo(0, 0), lines.join("\x1b[K\r\n"))?;
        output.flush()
    }

    /// The next key, or `None` if the terminal changed size.
    pub fn wait(&self) -> io::Result<Option<KeyEvent>> {
        loop {
            match event::read()? {
                Event::Key(key) if key.kind != KeyEventKind::Release => return Ok(Some(key)),
                Event::Resize(..) => return Ok(None),
                _ => {}
            }
        }
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}
