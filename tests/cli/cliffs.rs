//! Rules that are a small change away from easy ones. Each must be answered in little memory, by the short cut meant for it.

use crate::edits::Random;
use crate::support::Desk;

const WALK: &str = "ruleset walk\ntile floor '.'\ntile wall '#' blocks\ntile start '@'\nstart at start\n";
const TO_EXIT: &str = "tile exit 'E'\ngoal at exit\nanswer least cost\n";

/// A square of glyphs drawn from a palette, with `@` first and `E` last.
fn scattered(side: usize, palette: &str) -> String {
    let mut random = Random::new(1);
    let mut cells: Vec<u8> = (0..side * side).map(|_| random.pick(palette.as_bytes())).collect();
    (cells[0], cells[side * side - 1]) = (b'@', b'E');
    cells.chunks(side).map(|row| String::from_utf8_lossy(row) + "\n").collect()
}

fn desk(rules: &str, grid: &str) -> Desk {
    let desk = Desk::new();
    desk.write("my.rules", rules).write("my.in", grid);
    desk
}

fn answer(rules: &str, grid: &str, shortcut: &str) -> i64 {
    let run = desk(rules, grid).sh("gatewalk run -v -r my.rules my.in --max-memory 24M");
    let mut taken = run.err.lines().filter(|line| !line.starts_with("  not "));
    assert!(run.code == 0 && taken.any(|line| line.contains(shortcut)), "{run:?}");
    run.out.trim().parse().unwrap()
}

#[test]
fn a_goal_that_ends_the_play_leaves_softlocks_easy() {
    let rules = format!(
        "{WALK}tile exit '!' ends\ntile key 'a'..'z' gives matching key\ntile door 'A'..'Z' needs matching key\n\
         goal at exit\nanswer solvable"
    );
    let grid = "@..........................\nabcdefghijklmnopqrstuvwxyz.\nABCDEFGHIJKLMNOPQRSTUVWXYZ!\n";
    desk(&rules, grid).ok("gatewalk check --softlocks -r my.rules my.in --max-memory 8M");
}

#[test]
fn a_search_is_tried_before_a_large_table_of_subsets() {
    let grid = format!("2 25 25\nS{}\n{}G\n", "o".repeat(24), ".".repeat(24));
    assert_eq!(answer("ruleset sweet extends candy-run", &grid, "hashed states"), 24);
}

/// A hall whose 40 gems lie in alcoves, so that each is a detour of 2 from a way of 82 steps.
fn alcoves(door: char) -> String {
    format!("#{}##\n@{}{door}E\n", "$#".repeat(40), ".".repeat(80))
}

#[test]
fn a_choice_among_dozens_of_pickups_does_not_try_every_set() {
    let (gems, led) = (format!("{WALK}tile gem '$' gives gem\ntile exit 'E'\n"), "routes among the pickups");
    for (rules, door, shortcut, expected) in [
        ("goal at exit\nbudget 123\nanswer most gem", '.', led, 20),
        ("goal at exit and gem >= 20\nanswer least cost", '.', led, 122),
        ("tile door 'D' needs gem >= 20\ngoal at exit\nanswer least cost", 'D', led, 122),
        ("tile door 'D' once spends 20 gem\ngoal at exit\nanswer least cost", 'D', led, 122),
        ("goal at exit and cost < 124\nanswer most gem", '.', "deadline as a budget", 20),
        ("move orthogonal spends fuel\nhold 123 fuel\ngoal at exit\nanswer most gem", '.', "fuel as a budget", 20),
        (
            "move orthogonal spends fuel\nhold 1000000000 fuel\ngoal at exit and all gem\nanswer least cost",
            '.',
            "spend nothing",
            162,
        ),
    ] {
        assert_eq!(answer(&format!("{gems}{rules}"), &alcoves(door), shortcut), expected, "{rules}");
    }
}

#[test]
fn fuel_that_does_not_bind_leaves_one_way_ground_easy() {
    let rules = format!(
        "{WALK}tile gem '$' gives gem\ntile drop '>' needs heading east\nmove orthogonal spends fuel\nhold 1000000000 fuel\nanswer most gem"
    );
    assert_eq!(answer(&rules, &format!("@{0}\n.{0}\n", "$$>".repeat(10)), "spend nothing"), 40);
}

#[test]
fn a_tour_of_ten_pickups_is_as_quick_as_one_of_more() {
    let rules = format!("{WALK}tile gem '$' gives gem\ngoal all gem\nanswer least cost");
    assert_eq!(answer(&rules, &format!("@{}\n", "....$".repeat(10)), "spanning tree"), 50);
}

#[test]
fn pickups_that_no_play_needs_are_not_contracted() {
    let rules = format!("{WALK}tile gem '$' gives gem\ntile door 'D' needs gem >= 5\n{TO_EXIT}");
    let grid =
        format!("@{0}\n{1}D{0}\n.{2}E\n", ".".repeat(29), format!("{}\n", ".$.".repeat(10)).repeat(20), ".".repeat(28));
    let run = desk(&rules, &grid).sh("gatewalk run -v -r my.rules my.in");
    assert!(run.out == "51\n" && !run.err.contains("short cut: a grid contracted"), "{run:?}");
}

#[test]
fn a_key_that_is_locked_away_needs_no_search() {
    let grid = format!("@abcdefghijklm.Zz\n.nopqrstuvwxy..##\n{}", ".................\n".repeat(20));
    assert_eq!(answer("ruleset locked extends vault", &grid, "spanning tree"), -1);
}

#[test]
fn walls_that_are_paid_for_once_need_no_memory() {
    let rules = |clauses: &str| format!("{WALK}{TO_EXIT}tile rubble 'x' {clauses}\nhold 30 bomb");
    let grid = scattered(50, ".xx");
    let each_time = answer(&rules("spends bomb, costs 3"), &grid, "");
    assert!(each_time > 98);
    assert_eq!(answer(&rules("once spends bomb, once costs 3"), &grid, "no best play needs one twice"), each_time);
}

#[test]
fn vast_counts_are_not_searched_one_by_one() {
    let rules = format!(
        "{WALK}tile gem '$' gives gem\nhold 2000000000 lefts\nhold 1 rights\n\
         move north or south\nmove west spends lefts\nmove east spends rights\nanswer reachable gem"
    );
    assert_eq!(answer(&rules, "$$@$$\n$#$#$\n", "by what has been spent"), 5);
}

#[test]
fn any_few_of_many_pickups_are_found_with_no_contraction() {
    let rules = format!("{WALK}tile gem '$' gives gem\ntile exit 'E'\ngoal at exit and gem >= 4\nanswer least cost");
    let grid = scattered(120, &format!("{}$", ".".repeat(40)));
    assert_eq!(answer(&rules, &grid, "led by the cost to the goal"), 238);
    assert!(!desk(&rules, &grid).ok("gatewalk run -v -r my.rules my.in 2>&1").contains("short cut: a grid contracted"));
}

#[test]
fn a_corridor_of_keys_and_doors_is_walked_once() {
    assert_eq!(answer("ruleset long extends small-keys", &format!("@{}E\n", "kD".repeat(1500)), ""), 3001);
}

#[test]
fn an_exit_that_needs_every_pickup_leads_the_search_as_a_goal_does() {
    let rules = |exit: &str| {
        format!(
            "{WALK}tile chip 'c' gives chip\ntile key 'k' gives key\ntile door 'D' once spends key\n{exit}\nanswer least cost"
        )
    };
    let grid = "c.c#c.c#c.c\n.k.D.k.D.k.\nc@c#c.c#c.c\n#D###D###D#\nc.c#c.c#c.c\n.k.D.k.#..E\n";
    let as_goal = answer(&rules("tile exit 'E'\ngoal at exit and all chip"), grid, "spanning tree");
    assert!(as_goal > 40);
    assert_eq!(answer(&rules("tile exit 'E' needs all chip\ngoal at exit"), grid, "spanning tree"), as_goal);
    // A walker that starts on it has not had to meet that need.
    assert_eq!(
        answer(
            &rules("tile exit 'E' needs all chip\ngoal at exit\nstart at exit").replace("start at start", ""),
            grid,
            ""
        ),
        0
    );
}

#[test]
fn one_way_steps_take_one_pass() {
    let rules = format!("{WALK}tile gem '$' gives gem\ntile drop '>' needs heading east\nanswer most gem");
    assert_eq!(answer(&rules, &format!("@{}\n", "$>".repeat(30_000)), "strong components"), 30_000);
}

const LEDGES: &str = "tile gem '$' gives gem\ntile drop '>' needs heading east\n\
                      tile key 'a'..'z' gives matching key\ntile door 'A'..'Z' needs matching key\nanswer most gem";

#[test]
fn one_way_steps_take_one_pass_for_each_set_of_keys() {
    let gems = "$>".repeat(5_000);
    let grid = format!("@{gems}a{gems}Ab>{gems}B{gems}C{gems}\n");
    assert_eq!(answer(&format!("{WALK}{LEDGES}"), &grid, "strong components"), 20_000);
}

#[test]
fn gems_that_a_key_leads_back_to_count_once() {
    let grid = "@$$$$$$$$$$$$>a$\n############A...\n";
    assert_eq!(answer(&format!("{WALK}{LEDGES}"), grid, "districts"), 13);
}

#[test]
fn the_cheapest_plays_through_walls_that_are_paid_for_once_need_no_memory() {
    let plays = |once: &str| {
        let rubble = format!("tile rubble 'x' {once} spends bomb, {once} costs 3\nhold 30 bomb\n");
        let rules = format!("{WALK}{rubble}{}", TO_EXIT.replace("least cost", "cheapest plays"));
        desk(&rules, &scattered(40, ".xx")).ok("gatewalk run -r my.rules my.in --max-memory 24M")
    };
    assert!(plays("").trim().parse::<i64>().unwrap() > 1);
    assert_eq!(plays("once"), plays(""));
}

#[test]
fn searches_that_share_their_moves_agree_with_the_reference() {
    let turning = "ruleset turning\ntile floor \".@E\"\ntile wall '#' blocks\nstart at (7, 7) facing north\n\
                   move forward\nmove right needs at wall on ahead\ngoal at (1, 1) or at border and row > 9\n";
    let questions = [
        "print \"{grid(solvable with '#' at here)}\"",
        "print \"{grid(solvable with '.' at here)}\"",
        "print \"{list(count(cell if solvable from (r, c) facing east to here) for r in 1..height for c in 1..2)}\"",
    ];
    for question in questions {
        let desk = desk(&format!("{turning}answer 1\n{question}"), &scattered(13, "......#"));
        let on = |engine: &str| desk.ok(&format!("gatewalk run -r my.rules my.in --engine {engine}"));
        assert_eq!(on("auto"), on("reference"), "{question}");
    }
}

#[test]
fn a_pickup_that_no_play_can_come_back_to_is_taken_once() {
    let tiles = "tile key 'k' gives key\ntile door 'D' needs all key\ntile coin '$' gives x\n\
        tile hoard 'H' gives 1000000000000 x\n";
    let rules = format!("{WALK}{tiles}move south or east\nanswer most x\n");
    assert_eq!(answer(&rules, &format!("H@${}D$\n", "k".repeat(40)), "districts"), 2);
    let rules = rules.replace("1000000000000", &i64::MAX.to_string());
    assert_eq!(answer(&rules, &format!("@H{}D\n", "k".repeat(40)), "no memory of cells"), i64::MAX);
}

#[test]
fn walls_that_are_paid_for_once_are_easy_for_any_question() {
    let grid = scattered(50, ".xx");
    let rules = |once: &str, question: &str| {
        format!(
            "{WALK}tile exit 'E'\ntile rubble 'x' {once} spends bomb\nhold 45 bomb\ngoal at exit\nanswer {question}"
        )
    };
    let left = answer(&rules("", "most bomb"), &grid, "");
    assert!((1..45).contains(&left));
    assert_eq!(answer(&rules("once", "most bomb"), &grid, "no best play needs one twice"), left);
    let can_do_with = |bombs: i64| {
        let rules = rules("once", "solvable").replace("45", &bombs.to_string());
        desk(&rules, &grid).ok("gatewalk run -r my.rules my.in --max-memory 24M")
    };
    assert_eq!([45 - left, 44 - left].map(can_do_with), ["yes\n", "no\n"]);
}

#[test]
fn a_limit_that_does_not_bind_leaves_a_flood() {
    let grid = scattered(30, "........$");
    let gems = grid.matches('$').count() as i64;
    for limit in ["budget 5000", "hold 5000 fuel\nmove orthogonal spends fuel"] {
        let rules = format!("{WALK}tile exit 'E'\ntile gem '$' gives gem\n{limit}\ngoal at exit\nanswer most gem");
        assert_eq!(answer(&rules, &grid, "flood with no budget or fuel"), gems);
    }
}

#[test]
fn fuel_is_as_quick_as_a_budget() {
    let grid = scattered(60, &format!("{}$", ".".repeat(250)));
    let rules =
        |limit: &str| format!("{WALK}tile exit 'E'\ntile gem '$' gives gem\n{limit}\ngoal at exit\nanswer most gem");
    let within_budget = answer(&rules("budget 170"), &grid, "");
    assert!((3..grid.matches('$').count() as i64).contains(&within_budget));
    assert_eq!(answer(&rules("hold 170 fuel\nmove orthogonal spends fuel"), &grid, "fuel as a budget"), within_budget);
}

#[test]
fn one_way_steps_and_slides_take_one_pass_though_the_goal_counts_pickups() {
    let rules = |goal: &str| {
        format!(
            "{WALK}tile gem '$' gives gem\ntile drop '>' needs heading east\ntile ice '~' slides\ngoal {goal}\nanswer most gem"
        )
    };
    let grid = format!("@{}\n", "$>~~".repeat(20_000));
    assert_eq!(answer(&rules("gem >= 20000"), &grid, "strong components"), 20_000);
    let has_all = |grid: &str| {
        desk(&rules("all gem").replace("most gem", "solvable"), grid)
            .ok("gatewalk run -r my.rules my.in --max-memory 24M")
    };
    assert_eq!([has_all(&grid), has_all(&format!("$>{grid}"))], ["yes\n", "no\n"]);
}

#[test]
fn pickups_that_only_the_exit_reads_leave_softlocks_easy() {
    for (exit, odd) in [("ends, ", "needs heading east"), ("", "slides"), ("", "toggles lit")] {
        let rules = format!(
            "{WALK}tile exit 'E' {exit}needs all gem\ntile gem '$' gives gem\ntile odd '?' {odd}\n\
             tile lamp 'L' needs lit\ntile switch 's' toggles lit\ngoal at exit\nanswer solvable"
        );
        let grid = format!("@.?.L.s...\n{}.........E\n", ".$$$$$$$$.\n".repeat(5));
        desk(&rules, &grid).ok("gatewalk check --softlocks -r my.rules my.in --max-memory 8M");
    }
}

#[test]
fn a_slide_is_followed_once_however_many_cells_lead_onto_it() {
    let rules = format!("{WALK}tile gem '$' gives gem\ntile ice '~' slides\nanswer most gem");
    let grid = format!("@{}\n{}\n", "$".repeat(60_000), "~".repeat(60_001));
    assert_eq!(answer(&rules, &grid, "strong components"), 60_000);
}

#[test]
fn a_price_that_no_fuel_can_pay_only_bars_the_way() {
    let rules = format!(
        "{WALK}tile gem '$' gives gem\ntile toll 'x' spends {} fuel\nhold 5 fuel\nmove orthogonal spends fuel\nanswer most gem",
        i64::MAX
    );
    assert_eq!(answer(&rules, &format!("x@{}\n", "$".repeat(12)), ""), 5);
}
