//! A level that is being played. The page gives each game a worker of its own, so what it borrows is never freed here.

use super::levels::Level;
use super::{MEMORY, Reply, allowance, value};
use crate::author::level::{for_a_player, missing_start};
use crate::author::play::{Key, Session};
use crate::compile::Rules;
use crate::model::{Cell, Direction};
use crate::report::{self, Wording};
use crate::support::Allowance;
use serde::Deserialize;
use std::cell::RefCell;
use std::time::Duration;

const HINT_TIME: Duration = Duration::from_secs(2);

thread_local! {
    static GAME: RefCell<Option<(Wording<'static>, Session<'static>)>> = const { RefCell::new(None) };
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Press {
    North,
    South,
    East,
    West,
    Up,
    Down,
    Wait,
    Confirm,
    Next,
    Cancel,
    Undo,
    Restart,
    Hint,
    Cell(u32),
}

pub fn begin(rules: &Rules, level: &Level) -> Reply {
    let case = &*Box::leak(Box::new(level.case(rules)?));
    let rules = &*Box::leak(Box::new(for_a_player(rules).into_owned()));
    let mut meter = Allowance::new(MEMORY, None).meter(case.spent);
    if let Some(error) = missing_start(rules, case, &mut meter) {
        return Err(error.into());
    }
    let session = Session::new(&rules.table, case, meter, HINT_TIME)
        .map_err(|stop| report::stop(rules, case, &stop, &allowance()))?;
    let wording = Wording { rules, case };
    let turn = value(wording.turn(&session));
    GAME.set(Some((wording, session)));
    Ok(turn)
}

/// `null` if no game has begun.
pub fn press(press: Press) -> Reply {
    let key = match press {
        Press::North => Key::Arrow(Direction::North),
        Press::South => Key::Arrow(Direction::South),
        Press::East => Key::Arrow(Direction::East),
        Press::West => Key::Arrow(Direction::West),
        Press::Up => Key::Arrow(Direction::Up),
        Press::Down => Key::Arrow(Direction::Down),
        Press::Wait => Key::Wait,
        Press::Confirm => Key::Confirm,
        Press::Next => Key::Next,
        Press::Cancel => Key::Cancel,
        Press::Undo => Key::Undo,
        Press::Restart => Key::Restart,
        Press::Hint => Key::Hint,
        Press::Cell(index) => Key::Point(Cell(index)),
    };
    GAME.with_borrow_mut(|game| {
        let Some((wording, session)) = game else { return Ok(serde_json::Value::Null) };
        session.press(key).map_err(|stop| report::stop(wording.rules, wording.case, &stop, &allowance()))?;
        Ok(value(wording.turn(session)))
    })
}
