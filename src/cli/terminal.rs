//! Takes over the terminal for `play`, and gives it back however that ends: by return, panic or signal.

use crossterm::event::{self, Event, KeyEvent, KeyEventKind};
use crossterm::{cursor, execute, terminal};
use signal_hook::consts::TERM_SIGNALS;
use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

/// How soon a signal is noticed.
const TICK: Duration = Duration::from_millis(50);

pub struct Terminal {
    signal: Arc<AtomicUsize>,
}

pub enum Input {
    Key(KeyEvent),
    Resized,
    Ended,
}

fn restore() {
    // If the terminal is gone there is nothing to restore.
    let _ = execute!(io::stdout(), terminal::EnableLineWrap, terminal::LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let signal = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        signal_hook::flag::register_usize(
            signal_hook::consts::SIGHUP,
            signal.clone(),
            signal_hook::consts::SIGHUP as usize,
        )?;
        for &number in TERM_SIGNALS {
            signal_hook::flag::register_usize(number, signal.clone(), number as usize)?;
        }
        terminal::enable_raw_mode()?;
        let (opened, report_panic) = (Self { signal }, std::panic::take_hook());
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

    pub fn wait(&self) -> io::Result<Input> {
        while self.signal.load(Relaxed) == 0 {
            match event::poll(TICK)?.then(event::read).transpose()? {
                Some(Event::Key(key)) if key.kind != KeyEventKind::Release => return Ok(Input::Key(key)),
                Some(Event::Resize(..)) => return Ok(Input::Resized),
                _ => {}
            }
        }
        Ok(Input::Ended)
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
        if let signal @ 1.. = self.signal.load(Relaxed) {
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
