use super::{Key, Session};
use crate::compile::Rules;
use crate::input::CaseParts;
use crate::model::Direction::{East, North, South, West};
use crate::report::{Style, Teller};
use crate::support::Allowance;
use crate::testing::Puzzle;

/// The screen after some keys: `^v<>` arrows, `!` enter, `t` tab, `u` undo, `r` restart and `?` hint.
fn screen(rules: &Rules, case: &crate::model::Case, keys: &str) -> Option<String> {
    let mut session = Session::new(Teller { rules, case }, Allowance::new(1 << 20, None)).ok()?;
    for key in keys.chars() {
        let meanings = [
            Key::Arrow(North),
            Key::Arrow(South),
            Key::Arrow(West),
            Key::Arrow(East),
            Key::Confirm,
            Key::Next,
            Key::Undo,
            Key::Restart,
            Key::Hint,
        ];
        session.press(meanings["^v<>!tur?".find(key).unwrap()]).ok()?;
    }
    session.view((24, 80), Style::default()).ok()
}

#[test]
fn keys_do_what_they_say() {
    let plays = [
        ("small-keys", "k@DE", ">", "`once spends key` refuses the step onto door `D` at (1, 3)"),
        ("small-keys", "k@DE", "<", "cost 1 in 1 step; holding key"),
        ("small-keys", "k@DE", "<u", "cost 0 in 0 steps; holding nothing"),
        ("small-keys", "k@DE", "<>>>", "you win"),
        ("small-keys", "k@DE", "<>>r", "cost 0"),
        ("small-keys", "k@DE", "?!?!?!?!", "cost 4 in 4 steps; holding nothing; the goal is met"),
        ("small-keys", "Dk@DE", "<<?", "no play from here counts"),
        ("small-keys", "@#E", ">", "wall `#` at (1, 2) blocks"),
        ("small-keys", "@.@E", ">!>", "cost 1 in 1 step; holding nothing; the goal is met"),
        ("vault-robots", "a@#@Ab", "<t>>", "you win"),
        ("teleporters", "Sa#aG", ">!>!>", "cost 3 in 3 steps; holding nothing; the goal is met"),
        ("heist", "$*$", "!^>!", "holding 2 document"),
    ];
    for (name, row, keys, expected) in plays {
        let rules = Rules::bundled(name).unwrap();
        let screen = screen(&rules, &CaseParts::of_rows([row]).build(&rules).unwrap(), keys).unwrap();
        assert!(screen.contains(expected), "{row} {keys}\n{screen}");
    }
}

#[test]
fn any_keys_on_any_puzzle_give_a_screen_that_fits() {
    let mut random = crate::support::random::Random::new(1);
    for Puzzle { rules, case, text } in crate::testing::seeds(300).map(Puzzle::random) {
        let keys: String = (0..30).map(|_| char::from(random.pick(b"^^vv<<>>!!!tur?"))).collect();
        assert!(screen(&rules, &case, &keys).is_none_or(|screen| screen.lines().count() <= 24), "{keys}\n{text}");
    }
}
