//! `fmt`.

use crate::support::{Desk, files};
use std::fs;

fn formatted(text: &str) -> String {
    Desk::new().write("my.rules", text).ok("gatewalk fmt my.rules && cat my.rules")
}

#[test]
fn the_bundled_rulesets_are_formatted() {
    Desk::new().ok("gatewalk fmt --check examples");
}

#[test]
fn the_rules_in_the_manual_are_formatted() {
    for page in files("docs", "md") {
        let text = fs::read_to_string(&page).unwrap();
        for block in text.split("\n```rules").skip(1) {
            let rules = block.split_once('\n').unwrap().1.split("```").next().unwrap();
            assert_eq!(formatted(rules), rules, "{}", page.display());
        }
    }
}

#[test]
fn spacing_is_made_regular_and_columns_line_up() {
    let messy = "\n\n  #top  \nruleset   my\n\n\n\ntile floor'.'#plain\ntile 벽 '#'blocks\n# among\ntile key 'a' .. 'c' gives matching key ,# one\n\
        \n   # two\ncosts 2\ntile n 0 ..\t9 -1..   costs value\n\nlet a=- 1+-b*( 2)\nlet long=max ( 1,\n 2\n   )\nprint \"  {a+1 }{{ \"\n\
        input{\n\nline height in 1 ..2\n#last\n\n}#end\ntest \"t\"{\n|a #  \n|  b\n| \n\texpect 1\n  }\n\n#tail\n\n";
    let tidy = r#"#top
ruleset my

tile floor '.'    #plain
tile 벽    '#'        blocks
# among
tile key   'a'..'c'   gives matching key,    # one
                      # two
                      costs 2
tile n     0..9 -1..  costs value

let a    = - 1 + -b * (2)
let long = max(1,
    2
    )
print "  {a + 1}{{ "
input {
    line height in 1..2
    #last
}    #end
test "t" {
    | a #<>
    |  b
    |
    expect 1
}

#tail
"#
    .replace("<>", "  ");
    assert_eq!(formatted(messy), tidy);
    assert_eq!(formatted(&tidy), tidy);
}

#[test]
fn a_file_keeps_its_line_ends_and_loses_its_byte_order_mark() {
    assert_eq!(formatted("\u{feff}ruleset  my\r\ngoal  1\r\n"), "ruleset my\r\ngoal 1\r\n");
}

#[test]
fn a_syntax_error_leaves_its_file_alone_and_the_others_are_still_done() {
    let desk = Desk::new();
    for broken in
        ["ruleset  my\ntile  '.'\n", "ruleset  my\ntest \"t\" {\nexpect  (\n}\n", "ruleset  my\n# caf\u{e9}\ninput {"]
    {
        desk.write("bad.rules", broken).write("good.rules", "ruleset  good");
        assert_eq!(desk.sh("gatewalk fmt bad.rules good.rules").code, 1);
        assert_eq!((desk.read("bad.rules").as_str(), desk.read("good.rules").as_str()), (broken, "ruleset good\n"));
        let filtered = desk.sh("gatewalk fmt < bad.rules");
        assert_eq!((filtered.code, filtered.out.as_str()), (1, broken));
    }
}

#[test]
fn check_lists_what_would_change_and_changes_nothing() {
    let desk = Desk::new();
    desk.write("a.rules", "ruleset  a\n").write("b.rules", "ruleset b\n");
    let run = desk.sh("gatewalk fmt --check a.rules b.rules");
    assert_eq!((run.code, run.out.as_str()), (1, "a.rules is not formatted\n"));
    assert_eq!(desk.ok("gatewalk fmt < a.rules; cat a.rules"), "ruleset a\nruleset  a\n");
}
