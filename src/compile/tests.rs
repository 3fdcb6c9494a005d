use super::loader::Text;
use super::{Rules, bundled, compile};
use crate::diagnostic::{Diagnostic, Error};
use crate::model::Expr;

/// Three lines, so that a variant's first is line 4.
const WALK: &str = "ruleset walk\ntile floor '.'\nanswer solvable\n";

fn diagnostics(result: Result<Rules, Error>) -> Vec<Diagnostic> {
    result.map_or_else(|error| error.diagnostics().to_vec(), |rules| rules.warnings)
}

/// The line and the kind of each diagnostic, as in `2 syntax, 3 unknown-name`.
fn summary(result: Result<Rules, Error>) -> String {
    let brief = |each: &Diagnostic| format!("{} {}", each.line().unwrap_or(0), each.code().rsplit(':').next().unwrap());
    diagnostics(result).iter().map(brief).collect::<Vec<_>>().join(", ")
}

fn assert_reports(header: &str, cases: &[(&str, &str)]) {
    for (lines, expected) in cases {
        assert_eq!(summary(Rules::compile("my", &format!("{header}{lines}"))), *expected, "{lines}");
    }
}

fn heist(lines: &str) -> Result<Rules, Error> {
    Rules::compile("my", &format!("ruleset my extends heist\n{lines}"))
}

#[test]
fn a_bad_line_hides_no_other_mistake_and_causes_none() {
    assert_reports(
        "ruleset my extends heist\n",
        &[
            ("tile exit 'E' blocks blocks\ngoal at flor", "2 syntax, 3 unknown-name"),
            ("tile gem '+' givs gem\ngoal gem and at gem and at '+' and kye", "2 syntax, 3 unknown-name"),
            ("tile gem # gives gem\ngoal gem", "2 syntax"),
            ("tlie gem '+'\ngoal at gem", "2 syntax"),
            ("tile gem '++' gives gem\ngoal gem", "2 bad-glyph"),
            ("tile gem '+' gives gem,\ngoal gem or kye", "2 syntax, 3 unknown-name"),
            ("tile door 'A'..'Z' except 'T' neds key\ntile trap 'T'", "2 syntax"),
            ("door 'A'..'Z' except 'T'\ntile trap 'T'", "2 syntax"),
            ("tile key 'a'..'z' gives matching key 2\nhold key", "2 syntax"),
            ("answer lest cost\nprint \"{route}\"", "2 syntax"),
            ("input {\nline limit in 1-9\ngrd\n}\nbudget limit + limt", "3 syntax, 4 syntax, 6 unknown-name"),
            ("input\nline limit\ngrid\n}\nbudget limit + limt", "2 syntax, 6 unknown-name"),
            ("input {\nline limit\nbudget limit", "2 syntax"),
            ("test \"\\q\" {\n| .\nexpect 0\n}\ngoal kye", "2 syntax, 6 unknown-name"),
            // A bad line in a test stops nothing, so it must excuse nothing.
            ("test \"t\" {\nhold kye kye kye\n}\ngoal kye", "5 unknown-name"),
        ],
    );
    assert_reports(
        "",
        &[
            ("ruleset my\ntile a 'a'\nstart a\nanswer moast x\ngoal at b", "3 syntax, 4 syntax, 5 unknown-name"),
            ("ruleset my\ntile a 'a'\nstart a", "1 missing-statement, 3 syntax"),
            ("ruleset my extend heist\ngoal key", "1 syntax"),
            ("My puzzle\nruleset my extends heist\ngoal kye", "1 syntax, 3 unknown-name"),
            ("ruleset my extends hiest\ngoal key = 1", "1 unknown-ruleset, 2 syntax"),
        ],
    );
}

#[test]
fn spoiling_any_line_of_a_bundled_ruleset_gives_that_one_error() {
    for (name, source) in bundled::RULESETS {
        let lines: Vec<&str> = source.lines().take_while(|line| !line.starts_with("test ")).collect();
        for (index, line) in lines.iter().enumerate() {
            if line.is_empty() || line.contains(" # ") || line.starts_with(['#', '}']) || line.ends_with(',') {
                continue;
            }
            let spoilt = format!("{} ?\n{}", lines[..=index].join("\n"), lines[index + 1..].join("\n"));
            assert_eq!(summary(Rules::compile(name, &spoilt)), format!("{} syntax", index + 1), "{spoilt}");
        }
    }
}

#[test]
fn mistakes_in_a_parent_and_its_child_come_in_one_report() {
    let folder = tempfile::tempdir().unwrap();
    let parent = format!("{WALK}tile gem '+' gives gem gem gem\nstart at flor");
    std::fs::write(folder.path().join("base.rules"), parent).unwrap();
    std::fs::write(folder.path().join("my.rules"), "ruleset my extends \"base.rules\"\ngoal gem and jewel").unwrap();
    assert_eq!(summary(Rules::load(&folder.path().join("my.rules"))), "4 syntax, 5 unknown-name, 2 unknown-name");
}

#[test]
fn a_constant_hides_nothing_from_any_check() {
    assert_reports(
        "ruleset my extends heist\n",
        &[
            ("goal 1 or at nosuchtile", "2 unknown-name"),
            ("goal 0 and kye", "2 unknown-name"),
            ("budget 1 or key", "2 misplaced"),
            ("goal 1 or matching key", "2 misplaced"),
            ("tile pad '+' needs 1 or matching key", "2 family-length"),
            ("tile gem '+' gives (1 or key) gem\nanswer reachable gem", "2 misplaced"),
            ("tile gem '+' gives gem\ngoal gem or 1", ""),
            ("tile gate \"+-\" needs key and 0", "2 missing-matching"),
            ("input {\nline n, m\ngrid\n}\nbudget n and m and 0", ""),
        ],
    );
}

#[test]
fn only_parts_that_are_all_numbers_are_folded() {
    let goal = |text: &str| heist(&format!("goal {text}")).unwrap().table.goal.unwrap().expr;
    assert_eq!(goal("2 * (3 + 4)"), Expr::Number(14));
    assert_eq!(goal("1 or 1 / 0"), Expr::TRUE);
    assert!(matches!(goal("6 / key or 2 - 1"), Expr::Or(parts) if parts.len() == 2 && parts[1] == Expr::TRUE));
    assert!(goal("1 / 0 or 1").eval(&|_| None).is_err());
}

#[test]
fn a_goal_that_cannot_hold_is_warned_of() {
    assert_reports(
        WALK,
        &[
            ("goal at outside\nstart at floor", "4 impossible-goal"),
            ("goal height > 1 and (at outside or 0)\nstart at every floor", "4 impossible-goal"),
            ("goal at outside\nenter at floor", "4 impossible-goal"),
            ("goal at outside and at floor\nenter from border", "4 impossible-goal"),
            ("goal at outside\nenter from border", ""),
            ("goal at outside or at border\nstart at floor", ""),
            ("goal not at outside\nstart at floor", ""),
        ],
    );
}

#[test]
fn several_characters_that_look_like_one_glyph_get_advice() {
    let cases = [
        ("tile heart \"\u{2764}\u{fe0f}\"", "2 joined-glyphs", "such as '\u{2764}'"),
        ("tile heart '\u{2764}\u{fe0f}'", "2 bad-glyph", "U+FE0F"),
        ("tile cafe 'e\u{301}'", "2 bad-glyph", "such as '\u{e9}'"),
        ("tile flag \"+\u{1f1f0}\u{1f1f7}\"", "2 joined-glyphs", "REGIONAL INDICATOR"),
        ("tile two \"\u{2764}\u{fe0f}\u{2620}\u{fe0f}\"", "2 glyph-twice, 2 joined-glyphs", "a single character"),
        ("tile empty '-1'", "2 bad-glyph", "write `-1` with no quotes"),
        ("tile ten '10'", "2 bad-glyph", "write `10` with no quotes"),
        ("tile ripe '1'\ntile empty \"-1\"", "3 glyph-twice", "write `-1` with no quotes"),
        ("tile apart \"\u{2764}\\u{fe0f}\"", "", ""),
    ];
    for (lines, expected, advice) in cases {
        assert_eq!(summary(heist(lines)), expected, "{lines}");
        for diagnostic in diagnostics(heist(lines)) {
            assert!(diagnostic.help().unwrap().contains(advice), "{diagnostic:?}");
        }
    }
}

#[test]
fn a_legacy_encoding_is_told_to_become_utf_8() {
    let [windows_1252, shift_jis, cp949]: [&[u8]; 3] = [b"caf\xe9", b"\x95\xc7", b"\xba\xae"];
    for comment in [windows_1252, shift_jis, cp949] {
        let bytes = [b"ruleset my extends heist\r\n# ", comment, b"\r\n"].concat();
        let found = diagnostics(compile(Text { name: "my".into(), path: None, bytes }));
        assert_eq!((found.len(), found[0].code(), found[0].line()), (1, "file::not-utf-8", Some(2)));
        assert!(found[0].help().unwrap().ends_with("save it as UTF-8"));
    }
}

#[test]
fn glyphs_keep_their_ordinals_around_gaps() {
    let rules = heist("tile odd \"+-\" '0'..'3' '\\u{d7ff}'..'\\u{e001}' except '-' '1' '\\u{e000}'").unwrap();
    let table = rules.table;
    let glyphs = table.tiles.last().unwrap().glyphs.iter().map(|&id| table.glyphs.get(id));
    let found: Vec<_> = glyphs.map(|glyph| (glyph.symbol.character().unwrap(), glyph.ordinal, glyph.value)).collect();
    assert_eq!(found, [('+', 0, 0), ('0', 2, 0), ('2', 4, 2), ('3', 5, 3), ('\u{d7ff}', 6, 6), ('\u{e001}', 8, 8)]);
}

#[test]
fn the_first_mistakes_are_shown_and_the_rest_noted() {
    let with_mistakes = |count: usize| {
        let found = diagnostics(heist(&"move east blocks\n".repeat(count)));
        (found.len(), found[19].line(), found.last().unwrap().code())
    };
    assert_eq!(with_mistakes(20), (20, Some(21), "rules::misplaced"));
    assert_eq!(with_mistakes(21), (21, Some(21), "file::more"));
    assert_eq!(with_mistakes(500), (21, Some(21), "file::more"));
}

#[test]
fn each_check_holds_at_its_edge() {
    assert_reports(
        "ruleset my extends heist\n",
        &[
            ("tile mud '~' value 1, value 2", "2 repeated"),
            ("tile mud '~' ends if key", "2 misplaced"),
            ("tile mud '~' '\\u{7f}'", "2 bad-glyph"),
            ("tile mud '0'..'5' '5'", "2 glyph-twice"),
            ("goal heading north", "2 misplaced"),
            ("goal kye or kye", "2 unknown-name"),
            ("input {\nline size, width\ngrid\n}", "3 repeated"),
            ("input {\nline size in 0..1\ngrid\n}", ""),
            ("input {\nline size in 0..0\ngrid\n}", "3 bad-number"),
            ("input {\ncases until zeros\ngrid\n}", "3 bad-input-block"),
            ("tile key 'a'..'z' gives matching key if near wall", "17 bad-input-block"),
            ("hold rope\ngoal rope\ninput {\ngrid\nline holding rope or \"0\"\n}", "6 bad-input-block"),
        ],
    );
    assert_reports(
        "ruleset my\ntile floor '.'\nstart at floor\ngoal 1\nanswer least cost\nprint \"{route}\"\n",
        &[("move (0, 2 - 1)", ""), ("move east by 2", "6 bad-print"), ("move diagonal", "6 bad-print")],
    );
}

#[test]
fn number_tiles_are_checked() {
    assert_reports(
        "ruleset my extends heist\n",
        &[
            ("tile low -5..-1 7 9..", ""),
            ("tile low 1 '+'", "2 bad-glyph"),
            ("tile low 5..1", "2 bad-number"),
            ("tile low 5.. 0 .. 1", "2 bad-number"),
            ("tile low 0..5\ntile high 5..", "3 glyph-twice"),
            ("tile low 0..5 except 3", "2 misplaced"),
            ("tile low 0..5 value 3", "2 misplaced"),
            ("tile low 10\ntile one '1'", "3 bad-glyph"),
            ("tile low 10\ntile dash '-'", "3 bad-glyph"),
            ("tile pad 1..65536 toggles matching lamp, needs lamp > 0", ""),
            ("tile pad 0..65536 toggles matching lamp, needs matching lamp", "2 family-length"),
            ("tile pad 1..25 needs matching key", "2 family-length"),
            ("tile pad 1 colour purpel", "2 unknown-name"),
            ("tile pad 1 color \"#a0B1c2\", colour red", "2 repeated"),
            ("move east colour red", "2 misplaced"),
        ],
    );
}

#[test]
fn a_let_is_checked_where_it_is_used() {
    assert_reports(
        "ruleset my extends heist\n",
        &[
            ("goal late\nlet late = early + 1\nlet early = key", ""),
            ("let loop = loop", "2 let-cycle"),
            ("let a = b\nlet b = value on (c, 1)\nlet c = next a\ngoal a", "4 let-cycle"),
            ("let key = 1", "2 name-clash"),
            ("let a = 1\nlet a = 2", "3 repeated"),
            ("let a = 1\nhold a", "2 name-clash"),
            ("let a = kye", "2 unknown-name"),
            ("let a = next value\ngoal a", "3 misplaced"),
            ("let a = key\nbudget a", "3 misplaced"),
            ("let a = row\nprint \"{a on (1, 1)}\"", ""),
            ("let a = row\nprint \"{a}\"", "3 misplaced"),
            ("let own = matching key\ngoal own", "3 misplaced"),
            ("let own = matching key\ntile pad '+' needs own", "3 family-length"),
            ("tile pad '+' gives row document", "2 misplaced"),
        ],
    );
}

#[test]
fn what_is_spelt_out_has_limits() {
    let chain = |length: usize, step: &str| {
        let lets: String = (1..=length)
            .map(|index| format!("let a{index} = {}\n", step.replace('a', &format!("a{}", index - 1))))
            .collect();
        diagnostics(heist(&format!("let a0 = row\n{lets}goal a{length}")))
            .iter()
            .map(Diagnostic::code)
            .collect::<Vec<_>>()
    };
    assert_eq!(chain(200, "a + 1"), [""; 0]);
    assert_eq!(chain(20_000, "a + 1"), ["rules::too-deep"]);
    assert_eq!(chain(10, "a + a"), [""; 0]);
    assert_eq!(chain(60, "a + a"), ["rules::too-large"]);
    assert_eq!(chain(60, "a on (row, column)"), ["rules::too-large"]);
    for nested in
        ["if key then 1 else ".repeat(10_000) + "1", "if ".repeat(10_000), format!("row{}", " on (1, 1)".repeat(65))]
    {
        assert_eq!(summary(heist(&format!("goal {nested}"))), "2 too-deep");
    }
}

#[test]
fn the_lines_that_build_a_grid_are_checked() {
    assert_reports(
        "ruleset my\ntile floor '.'\nstart at floor\ngoal 1\nanswer solvable\ninput {\n",
        &[
            ("comments \";\"\ncases counted\nline n\ngrid of '.' n by 2\nlines all of x put '.' at (x, index)\n}", ""),
            ("grid of '.'\n}", "7 bad-input-block"),
            ("grid of '.' n by 2\nline n\n}", "7 bad-input-block"),
            ("grid of (value) 2 by 2\n}", "7 misplaced"),
            ("put '.' at floor\ngrid\n}", "7 bad-input-block"),
            ("grid\nput 7 at floor\n}", "8 unknown-name"),
            ("grid\nlines 1 of x, x put '.' at (x, 1)\n}", "8 repeated"),
            ("grid\nlines 1 of x put '.' at (x, 1)\nput '.' at (x, 1)\n}", "9 unknown-name"),
            ("grid padded '?'\n}", "7 unknown-name"),
            ("comments \" \"\ngrid\n}", "7 bad-input-block"),
            ("cases until end\ngrid of '.' 2 by 2\n}", "7 bad-input-block"),
        ],
    );
}

#[test]
fn a_mistake_in_a_query_is_reported_once_with_its_mend() {
    let mistakes = [
        ("answer sum(value for eahc land)", "syntax", "`for each land`"),
        ("answer sum(value for land)", "syntax", "`for each land`"),
        ("answer sum(value fro each land)", "syntax", "`for`"),
        ("answer sum(value for each c in land)", "syntax", "`for each land`"),
        ("answer sum(k for each k in 1..3)", "syntax", "`for k in A..B`"),
        ("answer sum(k for k = 1..3)", "syntax", "`for k in A..B`"),
        ("answer sum(k for k in 1 to 3)", "syntax", "`NAME in A..B`"),
        ("answer sum(value for each land where value > 1)", "syntax", "`if`"),
        ("answer sum(value if value > 1 for each land)", "syntax", "for each PLACE if CONDITION"),
        ("answer value for each land", "syntax", "`sum(value for each cell)`"),
        ("answer count land", "syntax", "`count(land …)`"),
        ("answer count(0)", "syntax", "value == 0"),
        ("answer count(islands)", "unknown-name", "`island`"),
        ("answer land", "unknown-name", "`count(land)`"),
        ("answer max(area(island) for each island)", "syntax", "`island.area`"),
        ("answer max(area for each island)", "unknown-name", "`island.area`"),
        ("answer max(isand for each land)", "unknown-name", "`island`"),
        ("answer island.area", "misplaced", "`max(island.area for each island)`"),
        ("answer solvable from here", "misplaced", "`count(cell if"),
        ("answer lines(value for each land)", "misplaced", "print"),
        ("answer reachable", "syntax", "`reachable ITEM`"),
        ("answer moast coin", "syntax", "`most`"),
        ("answer fewest steps", "syntax", "`least cost`"),
        ("answer plays mod 7", "syntax", "`modulo`"),
        ("answer solvable via land to water", "syntax", "to PLACE via PLACE"),
        ("answer count(island) with land at (1, 1)", "syntax", "`with '#' at PLACE`"),
        ("answer count(island) with 0", "syntax", "`with 0 at PLACE`"),
        ("answer bisect(k in 1..5)", "syntax", "if CONDITION"),
        ("goal solvable from land", "misplaced", "`spread`"),
        ("move twin island", "unknown-name", "`(island)`"),
        ("region land of land", "name-clash", "another name"),
        ("region zone from land", "syntax", "region NAME of PLACE"),
        ("spread far from land by diagonal over water", "syntax", "[over PLACE] [by WAYS]"),
        ("require count(land) == 1, \"one\"", "syntax", "else \"TEXT\""),
    ];
    for (line, code, mend) in mistakes {
        let found = diagnostics(Rules::compile("my", &format!("ruleset my extends islands\n{line}")));
        let [only] = &found[..] else { panic!("{line}: {found:?}") };
        assert!(only.code().ends_with(code) && only.help().is_some_and(|help| help.contains(mend)), "{line}: {only:?}");
    }
}

#[test]
fn the_words_of_an_expectation_are_free_as_names() {
    assert_reports(WALK, &[("start at floor\nhold yes\nhold no\nlet never = 1\ngoal yes + no == never + 1", "")]);
}

#[test]
fn a_mistake_with_time_facing_boxes_or_layers_gets_its_mend() {
    let mistakes = [
        ("box at key", "`boxes at PLACE`"),
        ("boxes on key", "`boxes at PLACE`"),
        ("boxes at key on floor", "over PLACE"),
        ("boxes at key\ngoal all document boxed", "count(target if not boxed)"),
        ("boxes at key\ngoal all boxed", "count(target if not boxed)"),
        ("boxes at key\ngoal count(boxes) == 0", "count(target if not boxed)"),
        ("start at floor heading east", "facing east"),
        ("start at floor, facing east", "remove it"),
        ("enter from border facing east", "start at PLACE facing"),
        ("answer least cost facing east", "from PLACE facing"),
        ("answer cost", "`least cost`"),
        ("goal facing", "`facing east`"),
        ("move straight", "`forward`"),
        ("move turn left", "`left`"),
        ("move forward needs not at wall ahead", "`on ahead`"),
        ("move forward needs at wall on forward", "`on ahead`"),
        ("move forward needs at ahead", "on ahead"),
        ("move east needs time < 3", "`cost`"),
        ("move east, after 3", "remove this comma"),
        ("move up", "`north`"),
        ("input {\nlayers 3\ngrid\n}", "`grid layers N`"),
        ("input {\ngrid 3 layers\n}", "`layers 3`"),
        ("input {\ngrid layers spaced\n}", "`grid spaced layers`"),
        ("input {\ngrid layers 3 spaced\n}", "[layers [N]]"),
        ("input {\ngrid layers padded '.'\n}", "[layers [N]]"),
        ("input {\ngrid repeated 2 by 2 layers\n}", "[layers [N]]"),
        ("input {\ngrid of '.' 3 by 3 by 3\n}", "layers N"),
        ("input {\ngrid layers depth\n}", "`line depth`"),
    ];
    for (lines, mend) in mistakes {
        let found = diagnostics(heist(lines));
        assert!(found.len() == 1 && found[0].help().is_some_and(|help| help.contains(mend)), "{lines}: {found:?}");
    }
}
