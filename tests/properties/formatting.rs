//! Formatting changes no token, comment or meaning, and is done after one pass.

use crate::compile::{Rules, bundled, formatted};
use crate::report::rule_table;
use crate::support::random::Random;
use crate::syntax::parse;
use crate::syntax::tokens::{Kind, lines};

/// The same rules with other white space, more line breaks and more comments.
fn dishevelled(text: &str, random: &mut Random) -> String {
    let mut text = text.to_owned();
    let all = lines(&text, &parse(&text, 0).file);
    for line in all.iter().rev().filter(|line| line.tokens[0].kind != Kind::Row) {
        let is_in_quotes = |index: usize| text[line.span.start..line.tokens[index].span.end].contains('"');
        let gaps: Vec<(usize, &str)> = (0..line.tokens.len() - 1)
            .filter(|&index| {
                !is_in_quotes(index)
                    && !text[line.tokens[index].span.end..]
                        .starts_with(|next: char| next == '.' || next.is_ascii_digit())
            })
            .map(|index| {
                let may_break = matches!(&text[line.tokens[index].span.start..line.tokens[index].span.end], "," | "(");
                (
                    line.tokens[index].span.end,
                    random.pick(if may_break { &["", "\n  ", " # why\n\t"] } else { &["", "  ", "\t"] }),
                )
            })
            .collect();
        gaps.into_iter().rev().for_each(|(offset, gap)| text.insert_str(offset, gap));
        text.insert_str(line.span.start, random.pick(&["", "", "   ", "\n\n", "# note\n"]));
    }
    text
}

fn without_space(text: &str) -> String {
    text.split_whitespace().collect()
}

#[test]
fn formatting_keeps_all_but_white_space() {
    for seed in super::seeds(400) {
        let random = &mut Random::new(seed);
        let source = if seed % 2 == 0 {
            random.pick(bundled::RULESETS).1.into()
        } else {
            super::Puzzle::asking(seed).rules.sources.0.swap_remove(0).text
        };
        let Ok(rules) = Rules::compile("before", &source) else { continue };
        let messy = dishevelled(&source, random);
        let tidy = formatted("messy", messy.as_bytes()).unwrap_or_else(|error| panic!("{messy}\n{error}"));
        assert_eq!(without_space(&tidy), without_space(&messy));
        assert_eq!(formatted("tidy", tidy.as_bytes()).unwrap(), tidy);
        let after = Rules::compile("after", &tidy).unwrap();
        assert_eq!(rule_table(&after.table), rule_table(&rules.table), "{tidy}");
    }
}
