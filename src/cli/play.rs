//! `gatewalk play`: a level in the terminal.

use super::cases::Selection;
use super::console::Console;
use super::generate::Wishes;
use super::options::Options;
use super::terminal::Terminal;
use super::{Failure, Status};
use crate::author::generate::{Generator, Recipe};
use crate::author::play::{Key, Session};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Direction, Fault};
use crate::report::{Style, Teller};
use crate::support::Allowance;
use crossterm::event::{KeyCode, KeyModifiers};
use std::io::{self, IsTerminal};
use std::time::Duration;

/// For a hint, unless there is a `--timeout`.
const HINT_TIME: Duration = Duration::from_secs(1);

/// Play a level in the terminal; with no input, a random one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk play input.txt --case 2
  gatewalk play -r small-keys

Keys: arrows or wasd move, enter lists every move, tab picks the next walker or choice,
u undoes, r restarts, ? hints, q quits.")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(Arguments { selection }: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("play")?;
    if !console.is_terminal {
        return Err(no_terminal());
    }
    let (rules, mut chosen) = (options.ruleset()?, None);
    if selection.file.is_none() && io::stdin().is_terminal() {
        let recipe = Recipe { solvable: true, ..Wishes::default().recipe(&rules, options)? };
        chosen = Some(
            Generator::new(&rules, recipe).map_err(Failure::usage)?.case(1, &mut Wishes::default().random(console))?,
        );
    } else {
        selection.for_each(&rules, options, console, 1, |case| Ok((chosen = Some(case.clone()), Status::Done).1))?;
    }
    let Some(case) = &chosen else { return Ok(Status::Failed) };
    let fault = |fault: Fault| Failure::from(crate::input::fault(&rules, case, &fault));
    let lost = |error: io::Error| Failure::from(Diagnostic::io(Code::Unwritable, "the terminal", &error));
    let allowance = Allowance::new(options.max_memory, options.timeout.or(Some(HINT_TIME)));
    let mut session = Session::new(Teller { rules: &rules, case }, allowance).map_err(fault)?;
    let terminal = Terminal::open().map_err(|_| no_terminal())?;
    loop {
        terminal
            .draw(
                &session
                    .view(terminal.size(), Style { colour: console.colours_output, whole: false })
                    .map_err(fault)?,
            )
            .map_err(lost)?;
        let Some(pressed) = terminal.wait().map_err(lost)? else { continue };
        let key = match pressed.code {
            KeyCode::Char('c' | 'd' | '\\') if pressed.modifiers.contains(KeyModifiers::CONTROL) => break,
            KeyCode::Char('q') => break,
            KeyCode::Up | KeyCode::Char('w') => Key::Arrow(Direction::North),
            KeyCode::Down | KeyCode::Char('s') => Key::Arrow(Direction::South),
            KeyCode::Right | KeyCode::Char('d') => Key::Arrow(Direction::East),
            KeyCode::Left | KeyCode::Char('a') => Key::Arrow(Direction::West),
            KeyCode::Enter | KeyCode::Char(' ') => Key::Confirm,
            KeyCode::Tab => Key::Next,
            KeyCode::Esc => Key::Cancel,
            KeyCode::Backspace | KeyCode::Char('u' | 'z') => Key::Undo,
            KeyCode::Char('r') => Key::Restart,
            KeyCode::Char('?' | 'h') => Key::Hint,
            _ => continue,
        };
        session.press(key).map_err(fault)?;
    }
    drop(terminal);
    console.print_theirs(&(session.standing().map_err(fault)? + "\n"));
    Ok(Status::Done)
}

fn no_terminal() -> Failure {
    Failure::Usage("`play` needs a terminal\n\n  tip: `gatewalk explain` prints a best play anywhere".into())
}
