//! `explain` and `show`, beyond what the manual's transcripts cover.

use crate::support::Desk;
use serde_json::json;

#[test]
fn a_route_lists_every_cell_with_null_for_outside() {
    let record = &Desk::new().sh("printf '*$*\\n***\\n*$*\\n' | gatewalk explain --bare --format json").records()[0];
    assert_eq!((&record["route"], &record["softlock"]), (&json!([null, [1, 2], null, [3, 2]]), &json!(null)));
}

#[test]
fn a_route_says_which_of_several_walkers_moves() {
    let record = &Desk::new().sh("echo 'a@#@Ab' | gatewalk explain -r vault-robots --format json").records()[0];
    assert_eq!(record["route"], json!([[1, 2, 1], [1, 4, 2], [1, 1, 1], [1, 5, 2], [1, 6, 2]]));
    assert_eq!(record["softlock"], json!({"verdict": "none", "route": null}));
}

#[test]
fn each_cause_has_its_reason() {
    let levels = [
        ("vault", "@#a", "walled-off"),
        ("vault", "@Ba", "key-missing"),
        ("vault", "c#@Ca", "key-shut-in"),
        ("vault", "bA@Ba", "key-cycle"),
        ("small-keys", "@kDDE", "too-few-keys"),
        ("treasure-hunt", "SK2T", "too-few-keys"),
        ("small-keys", "@<E", "one-way"),
        ("timed-escape --set t=3", "@...^", "over-budget"),
        ("ice-slide --set from_row=0 --set from_column=0 --set to_row=0 --set to_column=1", "10", "start-blocked"),
        ("hill-climb", "SazE", "step-refused"),
        ("ordered-keys --set m=1", "K.T", "goal-unmet"),
    ];
    for (rules, row, reason) in levels {
        let record =
            &Desk::new().sh(&format!("echo '{row}' | gatewalk explain --bare -r {rules} --format json")).records()[0];
        assert_eq!(record["unreached"].as_array().unwrap().last().unwrap()["reason"], reason, "{row}");
    }
}

#[test]
fn wide_glyphs_line_up() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my\ntile floor '.'\ntile wall '壁' blocks\ntile gem '💎' gives gem\nenter from border\nanswer most gem");
    let picture = desk.ok("printf '壁.壁\\n.💎.\\n' | gatewalk show -r my.rules");
    assert_eq!(picture.lines().skip(1).take(3).collect::<Vec<_>>(), ["  1  2  3", "1 壁 .  壁", "2 .  💎•."]);
}

#[test]
fn an_svg_keeps_glyphs_as_text() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my\ntile gem \"<&>\\\"\\u{ffff}\" gives gem\nenter from border\nanswer most gem")
        .write("my.in", "<&>\"\u{ffff}\n");
    let picture = desk.ok("gatewalk show -r my.rules my.in --svg -");
    for glyph in ["&lt;", "&amp;", "&gt;", "&quot;", "\u{fffd}"] {
        assert!(picture.contains(&format!(">{glyph}</text>")), "{glyph}");
    }
    assert!(
        picture.contains("<animate")
            && !picture.contains('\u{ffff}')
            && picture.matches('<').count() == picture.matches('>').count()
    );
    assert_eq!(desk.sh("gatewalk show -r my.rules my.in --svg ./my.in").code, 2);
}

#[test]
fn a_large_grid_is_cropped_and_its_account_is_short() {
    let desk = Desk::new();
    let account =
        desk.ok("gatewalk gen --bare --seed 1 --size 300x300 --style caves --weight door=8 | gatewalk explain --bare");
    assert!(
        account.contains("of 300x300")
            && account.lines().count() < 90
            && account.lines().all(|line| line.chars().count() <= 100),
        "{account}"
    );
}

const PAINTED: &str = "ruleset my\ntile night 10..99 colour \"#000000\"\ntile day 100.. colour white\n\
    tile wall -1 blocks\nstart at (1, 1)\ngoal at (2, 2)\nanswer least cost\ninput {\ngrid spaced\n}";

#[test]
fn a_colour_lies_behind_legible_text_and_moves_nothing() {
    let desk = Desk::new();
    desk.write("my.rules", PAINTED).write("my.in", "10 2000\n-1 300\n");
    let painted = desk.ok("gatewalk show -r my.rules my.in --color always");
    assert!(
        painted.contains("\x1b[38;5;231m\x1b[48;5;16m  10→ \x1b[0m\x1b[38;5;16m\x1b[48;5;231m2000↓ "),
        "{painted:?}"
    );
    let plain = desk.ok("gatewalk show -r my.rules my.in");
    assert_eq!(plain.lines().skip(3).take(2).collect::<Vec<_>>(), ["1 │   10→ 2000↓", "2 │   -1   300•"]);
}

#[test]
fn an_svg_has_wide_cells_in_their_own_colours() {
    let desk = Desk::new();
    desk.write("my.rules", PAINTED).write("my.in", "10 2000 -1 20\n-1 300 -1 -1\n");
    let picture = desk.ok("gatewalk show -r my.rules my.in --svg -");
    let parts = [
        r##"<path fill="#000000" shape-rendering="crispEdges" d="M36 36h44v20h-44z"/>"##,
        r##"<text x="58" y="51" fill="#ffffff">10</text>"##,
        r##"<text x="102" y="51" fill="#000000">2000</text>"##,
        r#"<polyline points="58,46 102,46 102,66""#,
        // The cell that is not reached is faded.
        r##"<path fill="#616368" shape-rendering="crispEdges" d="M168 36h44v20h-44z"/>"##,
    ];
    for part in parts {
        assert!(picture.contains(part), "{part}\n{picture}");
    }
}

#[test]
fn an_account_of_many_numbers_is_short() {
    let desk = Desk::new();
    desk.write(
        "my.rules",
        "ruleset my\ntile wall -1 blocks\ntile gem 1.. gives value gold\nstart at (1, 1)\nanswer most gold\ninput {\ngrid spaced\n}",
    );
    let number = |row: i64, column: i64| if column == 50 { -1 } else { 1 + row * 100 + column };
    let line = |row| (0..100).map(|column| format!("{} ", number(row, column))).collect::<String>() + "\n";
    desk.write("my.in", (0..100).map(line).collect::<String>());
    let account = desk.ok("gatewalk explain -r my.rules my.in");
    assert!(account.contains("with 5000 gems from `1` to `9950`"), "{account}");
    assert!(account.lines().count() < 45 && account.lines().all(|line| line.chars().count() <= 100), "{account}");
}

#[test]
fn a_pickup_that_gives_nothing_is_not_named_as_the_key() {
    let desk = Desk::new();
    let rules = "ruleset my\ntile ore 0.. gives value gold\ntile gate 'G' needs gold\ntile exit 'E'\n\
        start at (1, 1)\ngoal at exit\nanswer least cost\ninput {\ngrid spaced\n}";
    desk.write("my.rules", rules);
    let account = desk.ok("echo '0 G 0 700 E' | gatewalk explain -r my.rules");
    assert!(account.contains("- ore `700` at (1, 4) is behind gate"), "{account}");
    let account = desk.ok("echo '0 G 0 E' | gatewalk explain -r my.rules");
    assert!(account.contains("there is no gold anywhere"), "{account}");
}

#[test]
fn a_route_hides_no_glyph_whose_value_is_read() {
    let desk = Desk::new();
    let rules = "ruleset my\ntile floor '.'\ntile mud 'm' value 5\nmove orthogonal costs next value\nstart at (1, 1)\ngoal at (1, 4)\n";
    desk.write("my.rules", format!("{rules}answer least cost\n"));
    assert!(desk.ok("echo ..m. | gatewalk show -r my.rules").contains("→ m→•"));
    assert!(desk.ok("echo ..m. | gatewalk show -r my.rules --svg -").contains(">m</text>"));
}

#[test]
fn a_route_shows_its_direction_and_the_order_of_its_pickups() {
    let desk = Desk::new();
    assert!(desk.ok("echo b.A@..a | gatewalk show -r vault").contains("b₂← A←@⇄⇄ ⇄ a₁"));
    let long = desk.ok("echo @abcdefghijk | gatewalk show -r vault");
    assert!(long.contains("i₉j→k•") && long.contains("j (1, 11)   k (1, 12)"), "{long}");
    let svg = desk.ok("echo b.A@..a | gatewalk show -r vault --svg -");
    assert!(svg.contains("class=\"direction\"") && svg.contains("order of pickups"));
}

#[test]
fn a_key_takes_the_colour_that_its_door_is_given() {
    let desk = Desk::new();
    desk.write("my.rules", "ruleset my extends small-keys\ntile door 'D' once spends key, colour \"#123456\"\n");
    let svg = desk.ok("echo @k.DE | gatewalk show -r my.rules --plain --svg -");
    let painted = svg.lines().find(|line| line.starts_with("<path fill=\"#123456\"")).unwrap();
    assert_eq!(painted.matches('M').count(), 2);
}
