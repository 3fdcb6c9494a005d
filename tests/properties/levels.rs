//! The short cuts for mazes of keys, rooms of boxes and halls of gems, on levels large enough for them to be taken.

use crate::compile::Rules;
use crate::engine::reference::Game;
use crate::engine::search::Counted;
use crate::engine::{Ask, Counting, Method, Options, Shortcut, Wanted, softlock, solve_with};
use crate::support::random::Random;
use crate::testing::engines::{by_reference, worth};
use crate::testing::{Graph, ample, case_of, seeds};

/// The answer, with the method that gave it. It and its route must be the reference's.
fn solved(text: &str, cells: &[char], width: usize, options: Options) -> Option<(Option<i64>, Method)> {
    let rules = Rules::compile("level.rules", text).expect(text);
    let (table, (case, rows)) = (&rules.table, case_of(&rules, cells, width));
    let (expected, ask) = (by_reference(table, &case, 8)?, Ask::of(table, &case).unwrap());
    let [plain, routed] = [Wanted::Answer, Wanted::Route]
        .map(|wanted| solve_with(options, table, &case, ask, wanted, &mut ample()).unwrap());
    assert_eq!([plain.answer, routed.answer], [expected; 2], "{:?}\n{text}\n{rows}", plain.account);
    assert_eq!(routed.route.and_then(|route| worth(&Game::new(table, &case), &route, ask)), expected, "{text}\n{rows}");
    Some((expected, plain.account.method))
}

/// Puts each glyph on a different cell of the floor.
fn scatter(glyphs: &str, cells: &mut [char], random: &mut Random) {
    for glyph in glyphs.chars() {
        let floor: Vec<usize> = (0..cells.len()).filter(|&cell| cells[cell] == '.').collect();
        cells[random.pick(&floor)] = glyph;
    }
}

/// A square maze with some loops. Its side is odd.
fn maze(side: usize, random: &mut Random) -> Vec<char> {
    let (mut cells, mut path) = (vec!['#'; side * side], vec![0]);
    cells[0] = '.';
    while let Some(&here) = path.last() {
        let is_beside = |cell: usize| (cell / side).abs_diff(here / side) + (cell % side).abs_diff(here % side) == 2;
        let beyond = [here + 2, here + 2 * side, here.wrapping_sub(2), here.wrapping_sub(2 * side)];
        let ways: Vec<usize> =
            beyond.into_iter().filter(|&cell| cells.get(cell) == Some(&'#') && is_beside(cell)).collect();
        if ways.is_empty() {
            path.pop();
            continue;
        }
        let next = random.pick(&ways);
        (cells[next], cells[(here + next) / 2]) = ('.', '.');
        path.push(next);
    }
    (0..random.pick(&[0, 3, 12])).for_each(|_| cells[random.below(side * side)] = '.');
    cells
}

#[test]
fn mazes_of_keys_agree_with_the_reference() {
    let (mut can_be_solved, mut cannot) = (0, 0);
    for seed in seeds(400) {
        let mut random = Random::new(seed);
        let key = random.pick(&["", "", "", ", costs 3", ", needs heading east or heading south", " if not tag"]);
        let door = random.pick(&["needs matching key", "needs matching key, costs 2", "once needs matching key"]);
        let odd = random.pick(&[
            "",
            "",
            "costs 4",
            "ends",
            "needs heading east",
            "gives tag",
            "toggles tag",
            "needs key >= 2",
        ]);
        let goal = random.pick(&["all key", "all key", "all key and at exit", "at exit and key >= 3", "at exit"]);
        let (start, starts) = random.pick(&[
            ("start at start", "@"),
            ("start at start", "@"),
            ("start at start", "@@"),
            ("start at every start", "@@"),
            ("start at \"@a\"", "@"),
            ("enter at start needs not tag", "@@"),
        ]);
        let moves = random.pick(&["", "", "", "move orthogonal\nmove diagonal", "move orthogonal\nmove east"]);
        let text = format!(
            "ruleset maze\ntile floor '.'\ntile wall '#' blocks\ntile start '@'\ntile exit '!'\ntile odd '?' {odd}\n\
             tile key 'a'..'z' gives matching key{key}\ntile door 'A'..'Z' {door}\ntile tagged '*' gives tag\n\
             {moves}\n{start}\ngoal {goal}\nanswer least cost"
        );
        let side = if start.contains("every") { 7 } else { 13 };
        let mut cells = maze(side, &mut random);
        scatter(
            &[starts, random.pick(&["abcdefABC!?", "abcdeffgAD!??", "abcdABCD!"])].concat(),
            &mut cells,
            &mut random,
        );
        let options =
            Options { disabled: Shortcut::FlatArrays | Shortcut::Relaxation, is_eager: true, ..Options::default() };
        match solved(&text, &cells, side, options) {
            Some((Some(_), Method::Hashed)) => can_be_solved += 1,
            Some((None, Method::Hashed)) => cannot += 1,
            _ => {}
        }
    }
    assert!(can_be_solved.min(cannot) * 5 > seeds(400).count(), "{can_be_solved} can be solved, and {cannot} cannot");
}

#[test]
fn rooms_of_boxes_agree_with_the_reference() {
    let mut by_box_sets = 0;
    for seed in seeds(300) {
        let mut random = Random::new(seed);
        let (moves, push) = random.pick(&[
            ("", ""),
            ("", ""),
            ("move orthogonal costs 0", "costs 1"),
            ("move orthogonal costs 2", "costs 300"),
            ("move orthogonal\nmove diagonal", ""),
            ("move orthogonal\nmove east by 2", ""),
            ("move east\nmove south\nmove west\nmove north costs 2", ""),
        ]);
        let odd = random.pick(&["", "blocks", "ends", "needs heading east"]);
        let goal = random.pick(&[
            "count(target if not boxed) == 0",
            "count(target if not boxed) == 0",
            "count(target if not boxed) == 0 and at start",
            "count(target if boxed) >= 2 and row > 2",
        ]);
        let text = format!(
            "ruleset room\ntile floor \".$\"\ntile wall '#' blocks\ntile start '@'\ntile target 'o'\ntile odd '?' {odd}\n\
             {moves}\nboxes at '$' {push}\nstart at start\ngoal {goal}\nanswer least cost"
        );
        let ((height, width), margin) = (random.pick(&[(5, 5), (4, 7), (6, 5)]), random.pick(&[0, 1, 6]));
        let side = width + 2 * margin;
        let is_within = |cell: usize, edge: usize| {
            (margin + edge..margin + height - edge).contains(&(cell / side))
                && (margin + edge..margin + width - edge).contains(&(cell % side))
        };
        let mut cells: Vec<char> =
            (0..side * (height + 2 * margin)).map(|cell| if is_within(cell, 1) { '.' } else { '#' }).collect();
        let (boxes, targets) = random.pick(&[("$$", "oo"), ("$$", "oo"), ("$$$", "oo"), ("$$", "ooo"), ("$$$", "ooo")]);
        scatter(boxes, &mut cells, &mut random);
        (0..cells.len()).filter(|&cell| is_within(cell, 0) && !is_within(cell, 1)).for_each(|cell| cells[cell] = '.');
        scatter(&[targets, random.pick(&["@?#", "@@?"])].concat(), &mut cells, &mut random);
        let outcome =
            solved(&text, &cells, side, Options { disabled: Shortcut::FlatArrays.into(), ..Options::default() });
        by_box_sets += usize::from(matches!(outcome, Some((Some(_), Method::BoxSets))));
    }
    assert!(by_box_sets * 5 > seeds(300).count(), "only {by_box_sets} were solved with sets of boxes");
}

/// Rules for a hall of gems with some odd tiles, but for the question; and its cells, five to a row.
fn hall_of_gems(random: &mut Random) -> (String, Vec<char>) {
    let odd = random.pick(&["slides", "slides", "needs heading east", "toggles lit", "ends", "costs 3", "spends fuel"]);
    let (exit, goal) = random.pick(&[
        ("ends, needs all gem", "at exit"),
        ("needs gem >= 5", "at exit"),
        ("slides, needs gem >= 3", "at exit"),
        ("", "at exit and all gem"),
        ("", "gem >= 4"),
        ("", "at exit and gem == 5"),
    ]);
    let rules = format!(
        "ruleset hall\ntile floor '.'\ntile wall '#' blocks\ntile start '@'\ntile exit '!' {exit}\ntile odd '?' {odd}\n\
         tile ledge '>' needs heading east\n\
         tile gem '$' gives gem\ntile gate 'G' needs lit\ntile lamp 'l' gives lit\nstart at start\ngoal {goal}\nhold {} fuel\n",
        random.pick(&[4, 9, 14, 60])
    );
    let mut cells = vec!['.'; 20];
    if random.percent(80) {
        // A ledge across the hall.
        let column = 1 + random.below(3);
        cells.iter_mut().skip(column).step_by(5).for_each(|cell| *cell = random.pick(&['>', '>', '>', '#', '?']));
    }
    scatter(&["@!$$$$$", random.pick(&["?", "???#", "?????##", "??Gl##"])].concat(), &mut cells, random);
    (rules, cells)
}

#[test]
fn halls_of_gems_agree_with_the_reference() {
    let mut methods = std::collections::BTreeSet::new();
    for seed in seeds(500) {
        let mut random = Random::new(seed);
        let (rules, cells) = hall_of_gems(&mut random);
        let limit = random.pick(&[
            "",
            "budget 12",
            "budget 40",
            "move orthogonal spends fuel",
            "move east or south\nmove west or north spends 2 fuel",
        ]);
        let question = random.pick(&["most gem", "most gem", "solvable", "most fuel"]);
        let options = Options { is_eager: true, ..Options::default() };
        methods.extend(
            solved(&format!("{rules}{limit}\nanswer {question}"), &cells, 5, options).map(|(_, method)| method),
        );
    }
    assert!(methods.is_superset(&[Method::Unlimited, Method::Budgeted, Method::Components].into()), "{methods:?}");
}

/// More gems than a route remembers, of which a play takes only some.
#[test]
fn choices_among_gems_agree_with_the_reference() {
    let mut by_method = std::collections::BTreeMap::new();
    for seed in seeds(400) {
        let mut random = Random::new(seed);
        let gift = random.pick(&[
            "gem",
            "gem",
            "value gem",
            "(value * 37 + column) gem",
            "gem, gives 2 gem if lit",
            "matching gem",
        ]);
        let (count, cost) = (1 + random.below(8), 4 + random.below(20));
        let door =
            random.pick(&["needs gem >= 3", "needs gem == 2", "needs lit", "once needs gem > 3", "costs 4", "ends"]);
        let toll =
            random.pick(&["once spends gem", "spends 2 gem", "gives gem, once spends 2 gem", "spends gem if lit"]);
        let door = if gift != "matching gem" && random.percent(40) { toll } else { door };
        let question = random.pick(&[
            "goal at exit\nbudget COST\nanswer most gem",
            "budget COST\nanswer most gem",
            "goal at exit and COST > cost\nanswer most gem",
            "goal at exit and gem >= COUNT and cost <= COST\nbudget 16\nanswer solvable",
            "goal at exit and gem >= COUNT\nbudget COST\nanswer most lit",
            "goal at exit and gem >= COUNT\nanswer least cost",
            "goal gem == COUNT\nanswer least cost",
            "goal at exit\nanswer least cost",
            "move orthogonal spends fuel\nhold COST fuel\ngoal at exit and gem >= COUNT\nanswer least cost",
            "move orthogonal spends fuel\nhold COST fuel\ngoal at exit and gem >= COUNT\nanswer solvable",
            "move orthogonal spends fuel\nhold COST fuel\nanswer most gem",
            "move north or south\nmove east or west spends fuel\nhold COUNT fuel\nbudget COST\nanswer most gem",
        ]);
        let rules = format!(
            "ruleset choices\ntile floor '.'\ntile wall '#' blocks\ntile start '@'\ntile exit '!'\ntile lamp 'l' gives lit\n\
             tile ledge '>' needs heading east\ntile gem '1'..'4' gives {gift}\ntile door 'D' {door}\n{}\n{}",
            random.pick(&["start at start", "start at start", "start at gem", "enter at start", "enter from border"]),
            question.replace("COST", &cost.to_string()).replace("COUNT", &count.to_string()),
        );
        let mut cells = vec!['.'; 24];
        scatter(&["@!l11223344", random.pick(&["D", "DD###", "DDD#>>", "DD#####"])].concat(), &mut cells, &mut random);
        let disabled = Shortcut::FlatArrays | Shortcut::Subsets | Shortcut::Unlimited | Shortcut::GoalDistances;
        let options = Options { disabled, is_eager: true, ..Options::default() };
        if let Some((Some(_), method)) = solved(&rules, &cells, random.pick(&[4, 6, 8, 12]), options) {
            *by_method.entry(method).or_insert(0) += 1;
        }
    }
    assert!(
        [Method::Hashed, Method::Deadline, Method::FreeMoves, Method::Budgeted]
            .iter()
            .all(|way| by_method[way] * 25 > seeds(400).count()),
        "{by_method:?}"
    );
}

/// Keys behind ledges, some of which open a way back to gems that have been taken.
#[test]
fn ledges_with_doors_agree_with_the_reference() {
    let mut by_components = [0; 2];
    for seed in seeds(1500) {
        let mut random = Random::new(seed);
        let door = random.pick(&["matching key", "matching key", "key", "key >= 2", "matching key or heading west"]);
        let rules = format!(
            "ruleset ledges\ntile floor '.'\ntile wall '#' blocks\ntile start '@'\ntile exit '!' {}\n\
             tile ledge '>' needs heading east\ntile drop 'v' needs heading south\ntile gem '1'..'3' gives value gem\n\
             tile key 'a'..'c' gives {} matching key\ntile door 'A'..'C' needs {door}\n{}\n{}\n{}",
            random.pick(&["", "ends", "needs key"]),
            random.pick(&[1, 1, 2]),
            random.pick(&["start at start", "start at gem", "start at door", "enter at start", "enter from border"]),
            random.pick(&["", "", "move east or south", "move east or south\nmove west or north needs key"]),
            random.pick(&[
                "answer most gem",
                "goal at exit\nanswer most gem",
                "goal gem >= 7\nanswer solvable",
                "goal at exit and all gem\nanswer solvable"
            ]),
        );
        let mut cells = vec!['.'; 24];
        scatter(
            &["@!11223aAbB", random.pick(&[">>vv##", ">>>>vvv####", "cCA>>>vv###"])].concat(),
            &mut cells,
            &mut random,
        );
        let options = Options { is_eager: true, ..Options::default() };
        if let Some((_, method)) = solved(&rules, &cells, random.pick(&[4, 6, 8, 12]), options) {
            by_components[usize::from(method == Method::Components)] += 1;
        }
    }
    assert!(by_components.iter().all(|&levels| levels * 10 > seeds(1500).count()), "{by_components:?}");
}

#[test]
fn the_cheapest_plays_through_rubble_agree_with_the_reference() {
    let mut several = 0;
    for seed in seeds(500) {
        let mut random = Random::new(seed);
        let rules = format!(
            "ruleset rubble\ntile floor '.'\ntile start '@'\ntile exit '!' {}\ntile odd '?' {}\ntile rubble 'x' {}\n\
             hold {} bomb\n{}\n{}\ngoal {}\nanswer cheapest plays",
            random.pick(&["", "ends", "needs bomb", "once costs 2"]),
            random.pick(&[
                "blocks",
                "needs heading east",
                "costs 0",
                "slides",
                "gives bomb",
                "needs bomb == 0",
                "spends bomb"
            ]),
            random.pick(&[
                "once spends bomb",
                "once costs 3",
                "once costs 1",
                "once costs 0",
                "once spends bomb, once costs 2"
            ]),
            random.pick(&[1, 2, 4]),
            random.pick(&["start at start", "start at rubble", "enter at start", "enter from border"]),
            random.pick(&["", "", "move orthogonal costs 2", "move orthogonal\nmove diagonal", "budget 6"]),
            random.pick(&["at exit", "at exit", "at exit and bomb", "at exit and bomb == 0"]),
        );
        let mut cells = vec!['.'; 16];
        scatter("@!??xxxxxx", &mut cells, &mut random);
        let compiled = Rules::compile("level.rules", &rules).expect(&rules);
        let (case, rows) = case_of(&compiled, &cells, 4);
        let counting = Counting { table: &compiled.table, case: &case, counted: Counted::Cheapest, modulus: None };
        let expected = counting.plainly(&mut ample()).ok();
        assert_eq!(counting.with(Options::default(), &mut ample()).ok(), expected, "{rules}\n{rows}");
        several += usize::from(expected > Some(1));
    }
    assert!(several * 5 > seeds(500).count(), "only {several} had several cheapest plays");
}

#[test]
fn softlocks_among_gems_agree_with_brute_force() {
    let mut verdicts = [0; 2];
    for seed in seeds(400) {
        let (text, cells) = hall_of_gems(&mut Random::new(seed));
        let rules = Rules::compile("hall.rules", &format!("{text}answer solvable")).expect(&text);
        let (case, rows) = case_of(&rules, &cells, 5);
        let game = Game::new(&rules.table, &case);
        let Some(graph) = Graph::explore(&game, 2000).unwrap().filter(|graph| graph.meets_goal.contains(&true)) else {
            continue;
        };
        let is_clear = softlock(&rules.table, &case, &mut ample()).unwrap().is_none();
        assert_eq!(is_clear, graph.softlocks(&game).is_empty(), "{text}{rows}");
        verdicts[usize::from(is_clear)] += 1;
    }
    assert!(verdicts.iter().all(|&count| count * 10 > seeds(400).count()), "{verdicts:?}");
}
