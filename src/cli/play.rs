//! `gatewalk play`: a level in the terminal.

use super::cases::{ByDefault, Selection};
use super::console::Console;
use super::generate::RecipeFlags;
use super::options::Options;
use super::terminal::{Press, Terminal};
use super::{Failure, Status};
use crate::author::generate::{Generator, Recipe};
use crate::author::level::for_a_player;
use crate::author::play::{Key, Session};
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::no_start;
use crate::model::{Case, Direction, Stop, Turn};
use crate::query::lacks_start;
use crate::report::{self, Wording};
use crossterm::event::KeyCode;
use std::io::{self, IsTerminal};
use std::time::Duration;

/// How long a hint is searched for, unless there is a `--timeout`.
const HINT_TIME: Duration = Duration::from_secs(1);

/// Play a level in the terminal; with no input, a random one
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk play input.txt --case 2
  gatewalk play -r small-keys

Keys: arrows or wasd move, enter lists every move, tab picks the next walker or choice,
u undoes, r restarts, ? hints, q quits.
Where the rules have them: < and > go up and down a layer, . waits,
and i j k l go forward, left, back and right.")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
}

pub fn run(Arguments { selection }: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    console.refuse_json("play")?;
    let rules = options.ruleset()?;
    if !rules.table.has_start {
        let message = format!("there is nothing to play: {} has no `start` or `enter`", quote(rules.name()));
        return Err(Failure::with_tip(message, "`gatewalk explain` shows how its answer comes about"));
    }
    if !console.is_terminal {
        return Err(no_terminal());
    }
    let Some(case) = &level(selection, &rules, options, console)? else { return Ok(Status::Failed) };
    let rules = for_a_player(&rules);
    if case.derived.check().is_ok() && lacks_start(&rules.table, case) == Ok(true) {
        return Err(no_start(&rules, case).into());
    }
    let wording = Wording { rules: &rules, case };
    // The time limit is for each hint, and not for the player.
    let mut allowance = options.allowance().clone();
    let hint_time = allowance.timeout.take().unwrap_or(HINT_TIME);
    let meter = allowance.meter(case.spent);
    let stopped = |stop: Stop| report::stop(&rules, case, &stop, options.allowance());
    let lost = |error: io::Error| Diagnostic::io(Code::Unwritable, "the terminal", &error);
    let mut session = Session::new(&rules.table, case, meter, hint_time).map_err(stopped)?;
    let terminal = Terminal::open(move || allowance.cancel()).map_err(|_| no_terminal())?;
    loop {
        terminal.draw(&wording.screen(&session, terminal.size(), console.style)).map_err(lost)?;
        match terminal.wait().map_err(lost)? {
            Press::Interrupt | Press::Key(KeyCode::Char('q')) => break,
            Press::Key(code) => {
                if let Some(key) = meaning(code) {
                    session.press(key).map_err(stopped)?;
                }
            }
            Press::Resize => {}
        }
    }
    drop(terminal);
    console.print_untrusted(&(wording.status(&session) + "\n"));
    Ok(Status::Done)
}

/// The case to play. `None` if it is bad, which has then been reported.
fn level(selection: &Selection, rules: &Rules, options: &Options, console: &Console) -> Result<Option<Case>, Failure> {
    if selection.file.is_none() && io::stdin().is_terminal() {
        let flags = RecipeFlags::default();
        let recipe = Recipe { solvable: true, ..flags.recipe(rules, options)? };
        let generator = Generator::new(rules, recipe).map_err(Failure::usage)?;
        return Ok(Some(generator.case(1, &mut flags.seed.random(console))?.case));
    }
    let mut chosen = None;
    selection.for_each(rules, options, console, ByDefault::First, |case| {
        chosen = Some(case.clone());
        Ok(())
    })?;
    Ok(chosen)
}

fn meaning(code: KeyCode) -> Option<Key> {
    Some(match code {
        KeyCode::Up | KeyCode::Char('w') => Key::Arrow(Direction::North),
        KeyCode::Down | KeyCode::Char('s') => Key::Arrow(Direction::South),
        KeyCode::Right | KeyCode::Char('d') => Key::Arrow(Direction::East),
        KeyCode::Left | KeyCode::Char('a') => Key::Arrow(Direction::West),
        KeyCode::PageUp | KeyCode::Char('<') => Key::Arrow(Direction::Up),
        KeyCode::PageDown | KeyCode::Char('>') => Key::Arrow(Direction::Down),
        KeyCode::Char('i') => Key::Turn(Turn::Forward),
        KeyCode::Char('j') => Key::Turn(Turn::Left),
        KeyCode::Char('k') => Key::Turn(Turn::Back),
        KeyCode::Char('l') => Key::Turn(Turn::Right),
        KeyCode::Char('.') => Key::Wait,
        KeyCode::Enter | KeyCode::Char(' ') => Key::Confirm,
        KeyCode::Tab => Key::Next,
        KeyCode::Esc => Key::Cancel,
        KeyCode::Backspace | KeyCode::Char('u' | 'z') => Key::Undo,
        KeyCode::Char('r') => Key::Restart,
        KeyCode::Char('?' | 'h') => Key::Hint,
        _ => return None,
    })
}

fn no_terminal() -> Failure {
    Failure::with_tip("`play` needs a terminal", "`gatewalk explain` prints a best route anywhere")
}
