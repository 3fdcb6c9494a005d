//! `play`: what keys do, on set levels and on random puzzles.

use crate::author::play::{Choice, Hint, Key, MOST_CHOICES, Message, Progress, Session};
use crate::compile::Rules;
use crate::engine::Ask;
use crate::engine::reference::Game;
use crate::input::CaseParts;
use crate::model::Direction::{Down, East, North, South, Up, West};
use crate::model::{Case, Cell, Question, Stop, Turn};
use crate::query::{Engine, Solver};
use crate::report::{Style, Wording};
use crate::support::Allowance;
use crate::support::random::Random;
use crate::testing::{Graph, Puzzle, seeds};
use std::time::Duration;
use unicode_width::UnicodeWidthStr;

const KEYS: [(char, Key); 16] = [
    ('^', Key::Arrow(North)),
    ('v', Key::Arrow(South)),
    ('<', Key::Arrow(West)),
    ('>', Key::Arrow(East)),
    ('U', Key::Arrow(Up)),
    ('D', Key::Arrow(Down)),
    ('i', Key::Turn(Turn::Forward)),
    ('j', Key::Turn(Turn::Left)),
    ('k', Key::Turn(Turn::Back)),
    ('l', Key::Turn(Turn::Right)),
    ('.', Key::Wait),
    ('!', Key::Confirm),
    ('t', Key::Next),
    ('u', Key::Undo),
    ('r', Key::Restart),
    ('?', Key::Hint),
];

fn key(symbol: char) -> Key {
    KEYS.iter().find(|(own, _)| *own == symbol).unwrap().1
}

fn session<'a>(rules: &'a Rules, case: &'a Case) -> Result<Session<'a>, Stop> {
    Session::new(&rules.table, case, Allowance::new(64 << 20, None).meter(Default::default()), Duration::MAX)
}

/// The random puzzles whose every state can be listed, so that no rule fails in them.
fn small_puzzles(usual: u64) -> impl Iterator<Item = Puzzle> {
    let is_small = |puzzle: &Puzzle| {
        let (table, case) = (&puzzle.rules.table, &puzzle.case);
        Ask::of(table, case).is_ok() && matches!(Graph::explore(&Game::new(table, case), 1500), Ok(Some(_)))
    };
    seeds(usual).map(Puzzle::random).filter(is_small)
}

#[test]
fn a_step_that_costs_never_is_refused_until_a_let_is_set() {
    let source = "ruleset hills\nlet climb = 10\ntile hill -5..
move orthogonal costs (if next value - value > climb then never else abs(next value))
start at (1, 1)\ngoal at (height, width)\nanswer least cost\ninput {\ngrid spaced\n}";
    let rules = &Rules::compile("hills.rules", source).unwrap();
    for (values, cost, progress) in
        [(vec![], 5, Progress::UnderWay), (vec![("climb".into(), 999)], 705, Progress::AtGoal)]
    {
        let case = CaseParts { values, ..CaseParts::of_rows(["0 -5 700"]) }.build(rules).unwrap();
        let mut session = session(rules, &case).unwrap();
        ">>".chars().for_each(|symbol| session.press(key(symbol)).unwrap());
        assert_eq!(session.now().map(|now| (now.cost, now.progress)), Some((cost, progress)));
        assert_eq!(matches!(session.message(), Some(Message::Refused { .. })), progress == Progress::UnderWay);
    }
}

#[test]
fn keys_do_what_they_say() {
    let plays = [
        ("small-keys", "k@DE", ">", "`once spends key` refuses the step onto door `D` at (1, 3)"),
        ("small-keys", "k@DE", "<", "cost 1 in 1 step; holding key"),
        ("small-keys", "k@DE", "<>", "1 . @◀D E"),
        ("small-keys", "k@DE", "<u", "cost 0 in 0 steps; holding nothing"),
        ("small-keys", "k@DE", "<u", "1 k @◀D E"),
        ("small-keys", "k@DE", "<>>>", "you win"),
        ("small-keys", "k@DE", "<>>r", "cost 0"),
        ("small-keys", "k@DE", "?!?!?!?!", "cost 4 in 4 steps; holding nothing; the goal is reached"),
        ("small-keys", "Dk@DE", "<<?", "no route from here reaches the goal"),
        ("small-keys", "@#E", ">", "wall `#` at (1, 2) blocks the way"),
        ("small-keys", "@#E", "^", "no move goes that way"),
        ("small-keys", "@.@.@E", ">", "start on start `@` at (1, 3) (one of 3)"),
        ("small-keys", "@.@.@E", ">><", "start on start `@` at (1, 3) (one of 3)"),
        ("small-keys", "@.@.@E", "?", "start on start `@` at (1, 5)\n"),
        ("small-keys", "@.@E", ">!>", "cost 1 in 1 step; holding nothing; the goal is reached"),
        ("vault-robots", "a@#@Ab", "<t>>", "you win"),
        ("teleporters", "Sa#aG", ">!>!>", "cost 3 in 3 steps; holding nothing; the goal is reached"),
        ("heist", "$*$", "!^>!", "holding 2 documents"),
    ];
    for (name, row, keys, expected) in plays {
        let rules = &Rules::bundled(name).unwrap();
        let case = &CaseParts::of_rows([row]).build(rules).unwrap();
        let mut session = session(rules, case).unwrap();
        for symbol in keys.chars() {
            session.press(key(symbol)).unwrap();
        }
        let screen = Wording { rules, case }.screen(&session, (24, 80), Style::default());
        assert!(screen.contains(expected), "{row} {keys}\n{screen}");
    }
}

#[test]
fn keys_push_turn_wait_and_climb() {
    let boxes = "tile floor \".$@\"\ntile target 'T'\nboxes at '$'\nstart at '@'\ngoal count(target if not boxed) == 0";
    let cart = "tile floor '.'\nmove forward\nmove right costs 5\nstart at (1, 1) facing east\ngoal at (2, 1)";
    let aimless = "tile floor '.'\nmove forward\nstart at (1, 1)\ngoal at (1, 2)";
    let gate = "tile floor '.'\ntile gate 'G' needs cost >= 2\nmove orthogonal or wait\nstart at (1, 1)\ngoal at gate";
    let lift = "tile room 0..9 after value\nstart at (1, 1)\ngoal at (1, 3)";
    let fire = "tile floor '.'\ntile flame '*'\nspread fire from flame\nmove orthogonal needs cost + 1 < next fire\n\
        start at (1, 1)\ngoal at flame";
    let tower = "tile floor '.'\nstart at (1, 1, 1)\ngoal at (2, 1, 2)\ninput {\ngrid layers\n}";
    let plays: [(&str, &[&str], &str, &str); 19] = [
        (boxes, &["@$.T"], "", "0 of 1 box on a target"),
        (boxes, &["@$.T"], ">", "1 . .◀▦ T"),
        (boxes, &["@$.T"], ">", "push the box at (1, 2) east to (1, 3)\n"),
        (boxes, &["@$.T"], ">>", "1 of 1 box on a target; the goal is reached"),
        (boxes, &["@$.T"], ">>>", "the box at (1, 4) cannot be pushed that way"),
        (boxes, &["@$.T"], ">>uu", "1 .◀▦ . T"),
        (boxes, &["@$T."], ">>?", "no route from here reaches the goal"),
        (cart, &["..", ".."], "i", "1 . →◀"),
        (cart, &["..", ".."], "ill", "cost 11 in 3 steps; facing west; holding nothing; the goal is reached"),
        (cart, &["..", ".."], ">v", "turn right to face south"),
        (cart, &["..", ".."], "ik", "no move turns the walker that way"),
        (aimless, &[".."], "i", "the walker faces no way"),
        (aimless, &[".."], ".", "these rules have no `wait`"),
        (gate, &[".G"], ".>", "`needs cost >= 2` refuses the step onto gate `G` at (1, 2)"),
        (gate, &[".G"], "..>", "cost 3 in 3 steps; holding nothing; the goal is reached"),
        (lift, &["070"], ">", "cost 8 in 1 step; holding nothing\nwait until cost 7"),
        (fire, &["...*"], ">", "1 3 2◀1 *"),
        (tower, &["..", "", ".."], "D>", "you win"),
        (tower, &["..", "", ".."], "DU", "go up"),
    ];
    for (source, rows, keys, expected) in plays {
        let rules = &Rules::compile("my.rules", &format!("ruleset my\nanswer least cost\n{source}")).unwrap();
        let case = &CaseParts::of_rows(rows.iter().copied()).build(rules).unwrap();
        let mut session = session(rules, case).unwrap();
        keys.chars().for_each(|symbol| session.press(key(symbol)).unwrap());
        let screen = Wording { rules, case }.screen(&session, (24, 80), Style::default());
        assert!(screen.contains(expected), "{rows:?} {keys}\n{screen}");
    }
}

#[test]
fn any_keys_give_a_screen_that_fits_and_a_step_that_can_be_undone() {
    let mut random = Random::new(1);
    let mut steps_undone = 0;
    for Puzzle { rules, case, text } in small_puzzles(300) {
        let mut session = session(&rules, &case).expect(&text);
        for _ in 0..30 {
            let before = session.now().cloned();
            session.press(key(random.pick(b"^^^vvv<<<>>>!!!!tur?UDijkl.").into())).expect(&text);
            let screen = Wording { rules: &rules, case: &case }.screen(&session, (24, 80), Style::default());
            assert!(screen.lines().count() <= 24 && screen.lines().all(|line| line.width() <= 80), "{screen}{text}");
            if session.here().is_some_and(|here| !here.is_outside()) {
                assert!(screen.contains("◀ you") || session.choices()[0].cell() == session.here().unwrap(), "{screen}");
            }
            let has_stepped = before.as_ref().zip(session.now()).is_some_and(|(before, now)| now.steps > before.steps);
            if has_stepped && random.percent(30) {
                session.press(Key::Undo).expect(&text);
                assert_eq!(session.now(), before.as_ref(), "{text}");
                steps_undone += 1;
            }
        }
    }
    assert!(steps_undone >= 100, "only {steps_undone} steps were undone");
}

#[test]
fn hints_that_are_followed_reach_the_goal_at_the_least_cost() {
    let mut wins = 0;
    for Puzzle { rules, case, text } in small_puzzles(600) {
        if rules.table.question != Question::LeastCost || rules.table.goal.is_none() {
            continue;
        }
        let meter = &mut Allowance::default().meter(Default::default());
        let answer = Solver::new(&rules.table, Engine::Reference).solve(&case, meter).expect(&text).answer;
        let mut session = session(&rules, &case).expect(&text);
        let mut hints = (0..1000).map(|_| {
            session.press(Key::Hint).expect(&text);
            let Some(&Message::Hint(hint)) = session.message() else { panic!("no hint\n{text}") };
            if let Hint::StartHere | Hint::ThisWay = hint {
                session.press(Key::Confirm).expect(&text);
            }
            hint
        });
        let last = hints.find(|hint| !matches!(hint, Hint::StartHere | Hint::ThisWay));
        if answer.is_some() {
            let now = session.now().expect(&text);
            assert_eq!((last, now.progress, Some(now.cost)), (Some(Hint::Stop), Progress::AtGoal, answer), "{text}");
            wins += 1;
        } else {
            assert!(matches!(last, Some(Hint::Unsolvable | Hint::Lost)), "{last:?}\n{text}");
        }
    }
    assert!(wins >= 20, "only {wins} were won");
}

#[test]
fn only_so_many_starts_are_listed_but_a_hint_finds_any() {
    let rules = &Rules::bundled("small-keys").unwrap();
    for (starts, has_unlisted) in [(MOST_CHOICES, false), (MOST_CHOICES + 1, true)] {
        let case = &CaseParts::of_rows(["@".repeat(starts) + "E"]).build(rules).unwrap();
        let meter = Allowance::default().meter(Default::default());
        let mut session = Session::new(&rules.table, case, meter, Duration::MAX).unwrap();
        assert_eq!((session.choices().len(), session.has_unlisted_choices()), (MOST_CHOICES, has_unlisted));
        session.press(Key::Hint).unwrap();
        assert_eq!(session.choices(), [Choice::Begin(Cell::new(starts - 1))]);
    }
}

#[test]
fn more_walkers_than_there_is_memory_for_are_refused() {
    let rules = &Rules::bundled("vault-robots").unwrap();
    let case = &CaseParts::of_rows(["@".repeat(100_000) + "a"]).build(rules).unwrap();
    let meter = Allowance::new(1 << 20, None).meter(Default::default());
    assert!(matches!(Session::new(&rules.table, case, meter, Duration::MAX), Err(Stop::Exhausted(_))));
}
