//! A level that is being played. The page gives each game a worker of its own, so what it borrows is never freed here.

use super::levels::Level;
use super::{MEMORY, Reply, allowance, value};
use crate::author::level::{for_a_player, missing_start};
use crate::author::play::{Key, Session};
use crate::compile::Rules;
use crate::report::{self, Wording};
use crate::support::Allowance;
use std::cell::RefCell;
use std::time::Duration;

const HINT_TIME: Duration = Duration::from_secs(2);

thread_local! {
    static GAME: RefCell<Option<(Wording<'static>, Session<'static>)>> = const { RefCell::new(None) };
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
pub fn press(key: Key) -> Reply {
    GAME.with_borrow_mut(|game| {
        let Some((wording, session)) = game else { return Ok(serde_json::Value::Null) };
        session.press(key).map_err(|stop| report::stop(wording.rules, wording.case, &stop, &allowance()))?;
        Ok(value(wording.turn(session)))
    })
}
