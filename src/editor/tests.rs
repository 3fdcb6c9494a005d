use super::*;
use crate::support::Allowance;
use crate::support::random::Random;
use std::time::Duration;

const HEAD: &str = "ruleset my extends moon-maze\n";

/// `§` marks the cursor.
fn at<T>(marked: &str, work: impl FnOnce(&Document, usize) -> T) -> T {
    let text = if marked.starts_with("ruleset") { marked.into() } else { format!("{HEAD}{marked}") };
    work(&Document::open("my.rules", None, &text.replace('§', ""), &Unsaved::default()), text.find('§').unwrap_or(0))
}

fn offered(marked: &str) -> Vec<String> {
    at(marked, |document, offset| document.completions(offset).1.into_iter().map(|each| each.word).collect())
}

#[test]
fn completion_offers_what_may_stand_there_and_nothing_else() {
    let cases = [
        ("ti§", "tile move answer", "blocks key"),
        ("tile mud '~' §", "costs blocks once except", "tile key north"),
        ("tile mud '~' costs 2,\n    §", "needs slides", "tile"),
        ("tile mud '~' needs §", "key at not matching", "door least blocks"),
        ("tile mud '~' needs key §", "and or if", "key needs"),
        ("tile mud '~' colour b§", "blue brown", "key"),
        ("goal at §", "exit wall border", "least"),
        ("move §", "orthogonal knight twin", "key blocks"),
        ("answer §", "least most count", "blocks"),
        ("answer least §", "cost", "key"),
        ("answer sum(n * § for n in 1..3)", "n key", "wall"),
        ("region 방 of floor\nanswer count(§", "방 floor", "most"),
        ("print \"a {§", "answer case", "wall"),
        ("input {\n    §\n}", "grid line cases", "tile expect"),
        ("input {\n    grid §\n}", "spaced json", "line"),
        ("input {\n    grid\n}\n§", "tile", "grid"),
        ("test \"t\" {\n    | 01\n    expect §\n}", "solvable never", "tile"),
        ("ruleset my extends small-§", "small-keys heist", "tile"),
    ];
    for (marked, present, absent) in cases {
        let words = offered(marked);
        assert!(present.split(' ').all(|word| words.contains(&word.into())), "{marked}: {words:?}");
        assert!(absent.split(' ').all(|word| !words.contains(&word.into())), "{marked}: {words:?}");
    }
    for marked in ["# ti§", "goal at exit # a§", "print \"a§", "tile §", "test \"t\" {\n    | a§\n}"] {
        assert_eq!(offered(marked), [""; 0], "{marked}");
    }
}

#[test]
fn every_keyword_is_in_the_glossary() {
    let rules = include_str!("../../grammar/rules.pest").lines().filter_map(|line| line.strip_prefix("kw_"));
    for keyword in rules.map(|rule| rule.split(' ').next().unwrap()) {
        assert!(glossary::entry(keyword).is_some(), "{keyword}");
    }
}

#[test]
fn hover_tells_a_tile_from_the_item_and_the_keyword_of_its_name() {
    let hover = |marked: &str| {
        at(marked, |document, offset| document.hover(offset).map(|hover| hover.code + "\n" + &hover.meaning))
    };
    assert!(
        hover("start at st§art").unwrap().contains("A tile that a play begins on. It comes from `moon-maze (bundled)`")
    );
    assert!(hover("st§art at start").unwrap().contains("Where the walker begins"));
    assert!(hover("goal k§ey > 1").unwrap().contains("needs matching key\nA family"));
    assert!(hover("goal at '§A'").unwrap().contains("only with `key`"));
    assert!(hover("# Of a walk.\nlet far = 3\nbudget f§ar").unwrap().starts_with("# Of a walk.\nlet far = 3\n"));
    assert_eq!(hover("budget 1§0"), None);
}

fn fixed(text: &str) -> Vec<String> {
    at(text, |document, _| {
        let testing = Testing { allowance: &Allowance::default(), time: Duration::MAX, within: 0..usize::MAX };
        let fixes = document.fixes(&document.problems(Some(testing))[0]);
        fixes.into_iter().map(|fix| edited(document.text(), &[fix.edit]).replace(HEAD, "")).collect()
    })
}

#[test]
fn a_fix_mends_its_problem() {
    let cases = [
        ("goal at exti", "goal at exit"),
        ("tile mud '~' cots 2", "tile mud '~' costs 2"),
        ("tiel mud '~'", "tile mud '~'"),
        ("tile door 'A'..'F' needs matching kye", "tile door 'A'..'F' needs matching key"),
        ("tile door 'A'..'F' needs matchng key", "tile door 'A'..'F' needs matching key"),
        ("tile door 'A'..'F' needs key", "tile door 'A'..'F' needs matching key"),
        ("let far 3", "let far = 3"),
        ("budget (1 + 2", "budget (1 + 2)"),
        ("input {\n    grid\ngoal at exit", "input {\n    grid\n}\ngoal at exit"),
        ("test \"t\" {\n| 0.1\nexpect 5\n}", "test \"t\" {\n| 0.1\nexpect 2\n}"),
        ("test \"t\" {\n| 0а1\nexpect 2\n}", "test \"t\" {\n| 0a1\nexpect 2\n}"),
        ("ruleset my extends moon-maz\n", ""),
    ];
    for (broken, mended) in cases {
        assert_eq!(fixed(broken).first().map(String::as_str), Some(mended), "{broken}");
    }
}

fn renamed(marked: &str, new: &str) -> Result<String, String> {
    at(marked, |document, offset| {
        let spans = document.renamed_spans(&document.renaming(offset, new)?)?;
        let edits: Vec<Edit> =
            spans.iter().map(|span| Edit { range: span.start..span.end, text: new.into() }).collect();
        Ok(edited(document.text(), &edits).replace(HEAD, ""))
    })
}

#[test]
fn a_rename_keeps_to_what_the_name_means() {
    let gems = |tile: &str, item: &str| {
        format!("tile {tile} '*' gives {item} # gem\ngoal at {tile}\nprint \"gem {{most {item}}}\"")
    };
    assert_eq!(renamed(&gems("gem", "gem").replacen("gem", "§gem", 1), "보석"), Ok(gems("보석", "gem")));
    assert_eq!(renamed(&gems("gem", "gem").replacen("gives ", "gives §", 1), "loot"), Ok(gems("gem", "loot")));
    let sums = |first: &str| format!("answer sum({first} for {first} in 1..2) + sum(n for n in 1..3)");
    assert_eq!(renamed(&sums("n").replacen("n for", "§n for", 1), "m"), Ok(sums("m")));
    for (marked, new) in [
        ("goal at §exit", "way_out"),
        ("let §far = 1\nbudget far\ngoal row > 1", "row"),
        ("let §far = 1\nbudget far", "key"),
        ("let §far = 1\nbudget far", "not"),
        ("let §far = 1\nbudget far", "a b"),
        ("let §far = 1\nbudget far +", "near_by"),
        ("input {\nline §height, width\ngrid\n}", "rows"),
    ] {
        assert!(renamed(marked, new).is_err(), "{marked} to {new}");
    }
}

#[test]
fn nothing_panics_on_text_that_is_being_typed() {
    let mut random = Random::new(1);
    for &(_, source) in compile::bundled::RULESETS {
        let mut symbols: Vec<char> = source.chars().collect();
        for _ in 0..3 {
            let index = random.below(symbols.len());
            symbols[index] =
                random.pick(&['🔑', '가', '"', '\'', '{', '}', '(', ',', '#', '|', '\n', '\r', '\0', '\u{a0}']);
            let text = String::from_iter(&symbols[..random.below(symbols.len()).max(index + 1)]);
            let unsaved = Unsaved::default();
            let document = Document::open("my.rules", None, &text, &unsaved);
            let shades = document.shades();
            assert!(shades.windows(2).all(|pair| pair[0].0.end <= pair[1].0.start), "{text}");
            assert!(shades.iter().all(|(range, _)| !document.text()[range.clone()].contains('\n')), "{text}");
            document.problems(None).iter().take(2).for_each(|problem| drop(document.fixes(problem)));
            let offsets: Vec<usize> =
                document.text().char_indices().map(|(offset, _)| offset).chain([document.text().len()]).collect();
            for offset in [(); 6].map(|()| random.pick(&offsets)) {
                assert_eq!(document.completions(offset).0.end, offset);
                assert!(
                    document.hover(offset).is_none_or(|hover| (hover.range.start..=hover.range.end).contains(&offset))
                );
                let _ = (document.definition(offset), document.renaming(offset, "other"));
            }
        }
    }
}
