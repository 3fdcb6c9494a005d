//! The short cuts for a walker that faces, on grids large enough for them to be taken: sweeps of runs, and patterns of moves.

use crate::compile::Rules;
use crate::engine::{Ask, Method, Wanted, solve};
use crate::model::{Problem, Stop};
use crate::query::{Engine, Solver};
use crate::support::random::Random;
use crate::testing::{ample, case_of, meter, seeds};

#[test]
fn sweeps_of_runs_agree_with_a_search_state_by_state() {
    let (mut by_runs, mut solved) = (0, 0);
    for seed in seeds(60) {
        let mut random = Random::new(seed);
        let moves = random.pick(&[
            "move forward needs run < 3, gives run\nmove left or right sets run to 1",
            "move forward needs run < 6, gives run\nmove left or right needs run >= 3, sets run to 1",
            "move forward\nmove left or right costs 20",
            "move forward\nmove right costs 3",
            "move forward by 2\nmove left or back costs 1",
        ]);
        let goal = random.pick(&["at exit", "at exit and facing south", "at exit and run != 1"]);
        let goal = if moves.contains("run") { goal } else { "at exit" };
        let text = format!(
            "ruleset turning\ntile ground '0'..'9' costs value\ntile wall '#' blocks\ntile start 'S' costs 1\n\
             tile exit 'E' costs 2\n{moves}\nstart at start facing east\ngoal {goal}\nanswer least cost"
        );
        let rules = Rules::compile("turning.rules", &text).expect(&text);
        let ((height, width), walls) = (random.pick(&[(40, 45), (130, 17), (20, 97)]), random.pick(&[0, 5, 11]));
        let cell = |_| if random.percent(walls) { '#' } else { random.pick(b"0123456789").into() };
        let mut cells: Vec<char> = (0..height * width).map(cell).collect();
        let start = random.below(cells.len());
        let exit = (start + cells.len() / 2 + width / 2) % cells.len();
        (cells[start], cells[exit]) = ('S', 'E');
        let (case, rows) = case_of(&rules, &cells, width);
        let [fast, plain] = [Wanted::Answer, Wanted::Route].map(|wanted| {
            solve(&rules.table, &case, Ask::of(&rules.table, &case).unwrap(), wanted, &mut ample()).unwrap()
        });
        assert_eq!(fast.answer, plain.answer, "{text}\n{rows}");
        assert_ne!(plain.account.method, Method::Runs);
        by_runs += usize::from(fast.account.method == Method::Runs);
        solved += usize::from(fast.answer.is_some());
    }
    assert!(by_runs.min(solved) * 2 > seeds(60).count(), "{by_runs} by runs, {solved} solved");
}

#[test]
fn moves_are_used_elsewhere_only_if_no_rule_can_tell_where_it_stands() {
    for seed in seeds(150) {
        let mut random = Random::new(seed);
        let turns = random.pick(&[
            "at wall on ahead",
            "at wall on (row - 1, column + 2) or at wall on ahead",
            "not at floor on (1 + row, column - facing east)",
            "at wall on ahead or at border on ahead",
            "at wall on ahead or next at mud",
            "at wall on ahead or near mud",
            "at wall on ahead or row == 3",
            "at wall on ahead or at wall on (2, column)",
            "at wall on ahead or at wall on (column, row)",
            "at wall on ahead or at wall on (9 - row, column)",
            "at wall on ahead or at wall on (row * 2, column)",
            "at wall on ahead or at (4, 4)",
        ]);
        let forward = random.pick(&["", "by 2", "needs not turns", "needs not at mud or tired, toggles tired"]);
        let asked = random.pick(&[
            "goal at border\nanswer sum(row * 9 + column for each floor if solvable with '#' at here)",
            "goal at mud\nanswer sum(row * 9 + column for each wall if solvable with '.' at here)",
            "answer sum(r * count(cell if solvable from (r, 1) facing east to here) for r in 1..height)",
        ]);
        let text = format!(
            "ruleset turning\ntile floor '.'\ntile wall '#' blocks\ntile mud '~'\ntile start 'S'\nlet turns = {turns}\n\
             move forward {forward}\nmove right needs turns\nstart at start facing north\n{asked}"
        );
        let rules = Rules::compile("turning.rules", &text).expect(&text);
        let mut cells: Vec<char> = (0..9 * 8).map(|_| random.pick(b"...........##~").into()).collect();
        cells[4 * 8 + 3] = 'S';
        let (case, rows) = case_of(&rules, &cells, 8);
        let [fast, plain] = [Engine::Auto, Engine::Reference].map(|engine| {
            let mut solver = Solver::new(&rules.table, engine);
            (solver.threads, solver.options.is_eager) = (2, true);
            solver.solve(&case, &mut ample()).expect(&text).answer
        });
        assert_eq!(fast, plain, "{text}\n{rows}");
    }
}

#[test]
fn moves_are_not_used_where_their_rule_would_overflow() {
    let text = "ruleset far\ntile floor '.'\ntile wall '#' blocks\nlet big = 9223372036854775790\n\
                move forward needs not at wall on (row, column + big - big)\nstart at (1, 1) facing east\ngoal at wall\n\
                answer sum(solvable with '.' at (1, i) for i in 2..9)";
    let (rules, mut cells) = (Rules::compile("far.rules", text).unwrap(), ['.'; 80]);
    cells[8] = '#';
    let solved = Solver::new(&rules.table, Engine::Auto).solve(&case_of(&rules, &cells, 40).0, &mut ample());
    assert!(matches!(solved, Err(Stop::Fault(fault)) if fault.problem == Problem::Overflow));
}

#[test]
fn the_queue_takes_over_where_sweeps_lack_the_memory() {
    let (rules, mut random) = (Rules::bundled("crucible").unwrap(), Random::new(1));
    let cells: Vec<char> = (0..700 * 700).map(|_| random.pick(b"123456789").into()).collect();
    let (case, _) = case_of(&rules, &cells, 700);
    let [tight, roomy] =
        [meter(6), ample()].map(|mut meter| Solver::new(&rules.table, Engine::Auto).solve(&case, &mut meter).unwrap());
    assert_eq!((tight.answer, tight.account.method), (roomy.answer, Method::Runs));
}
