//! Takes over the terminal for `play`, and gives it back however that ends: by return, panic or signal.

use super::signals;
use crossterm::event::{self, Event, KeyCode, KeyEventKind, KeyModifiers};
use crossterm::{cursor, execute, terminal};
use std::io::{self, Write};
use std::sync::mpsc::{self, Receiver};
use std::{panic, thread};

pub struct Terminal {
    presses: Receiver<io::Result<Press>>,
}

pub enum Press {
    Key(KeyCode),
    /// Ctrl-C or its like, which in raw mode is a key and not a signal.
    Interrupt,
    Resize,
}

fn restore() {
    // If the terminal is gone there is nothing to restore.
    let _ = execute!(io::stdout(), terminal::EnableLineWrap, terminal::LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
}

fn read_press() -> io::Result<Press> {
    loop {
        match event::read()? {
            Event::Key(key) if key.kind != KeyEventKind::Release => {
                let has_control = key.modifiers.contains(KeyModifiers::CONTROL);
                let is_interrupt = has_control && matches!(key.code, KeyCode::Char('c' | 'd' | '\\'));
                return Ok(if is_interrupt { Press::Interrupt } else { Press::Key(key.code) });
            }
            Event::Resize(..) => return Ok(Press::Resize),
            _ => {}
        }
    }
}

impl Terminal {
    /// Keys are read on a thread of their own, which calls `on_interrupt` even while this one is deep in a search.
    pub fn open(on_interrupt: impl Fn() + Send + 'static) -> io::Result<Self> {
        signals::before_dying(|| {
            // The lock is never released, so nothing is drawn after this.
            std::mem::forget(io::stdout().lock());
            restore();
        })?;
        terminal::enable_raw_mode()?;
        let (sender, presses) = mpsc::channel();
        let opened = Self { presses };
        let report_panic = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            restore();
            report_panic(panic);
        }));
        execute!(io::stdout(), terminal::EnterAlternateScreen, terminal::DisableLineWrap, cursor::Hide)?;
        thread::Builder::new().spawn(move || {
            loop {
                let press = read_press();
                let is_last = matches!(press, Ok(Press::Interrupt) | Err(_));
                if sender.send(press).is_err() || is_last {
                    return on_interrupt();
                }
            }
        })?;
        Ok(opened)
    }

    /// Rows and columns.
    pub fn size(&self) -> (usize, usize) {
        match terminal::size() {
            Ok((columns @ 1.., rows @ 1..)) => (rows.into(), columns.into()),
            _ => (24, 80),
        }
    }

    pub fn draw(&self, screen: &str) -> io::Result<()> {
        let lines: Vec<&str> = screen.lines().take(self.size().0).collect();
        let mut output = io::stdout().lock();
        write!(output, "{}{}\x1b[J", cursor::MoveTo(0, 0), lines.join("\x1b[K\r\n"))?;
        output.flush()
    }

    pub fn wait(&self) -> io::Result<Press> {
        self.presses.recv().map_err(io::Error::other)?
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        restore();
    }
}
