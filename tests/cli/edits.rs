//! Valid inputs and rules, edited at random.

use crate::support::root;
use gatewalk::{Limits, Ruleset};
use miette::{GraphicalReportHandler, GraphicalTheme};
use std::fs;

#[allow(dead_code)]
#[path = "../../src/support/random.rs"]
mod random;
pub use random::Random;

fn example(name: &str, file: &str) -> Vec<u8> {
    fs::read(root().join("examples").join(name).join(file)).unwrap()
}

fn edit(text: &mut Vec<u8>, random: &mut Random) {
    let pieces: [&[u8]; 22] = [
        b"\n",
        b"\r",
        b" ",
        b"0",
        b"-",
        b"99999999999999999999",
        b"\xff",
        b"\x1b",
        b"\0",
        "é".as_bytes(),
        "\u{200b}".as_bytes(),
        b",",
        b"'",
        b"\"",
        b"(",
        b"{",
        b"}",
        b"[",
        b"]",
        b"\\",
        b" not ",
        b"```\n",
    ];
    for _ in 0..=random.below(3) {
        let (at, from) = (random.below(text.len() + 1), random.below(text.len() + 1));
        let length = random.pick(&[1, 1, 3, 12, 40]);
        let (run, copy) = (at..text.len().min(at + length), text[from..text.len().min(from + length)].to_vec());
        match random.below(8) {
            0 => text.truncate(at),
            1 | 2 => drop(text.drain(run)),
            3 => drop(text.splice(run, copy)),
            4 => drop(text.splice(at..at, copy)),
            _ => drop(text.splice(at..at, random.pick(&pieces).to_vec())),
        }
    }
}

/// Every error must say where it is, and print as plain text.
fn check_report(error: &gatewalk::Error, text: &[u8]) {
    let mut report = String::new();
    GraphicalReportHandler::new_themed(GraphicalTheme::unicode_nocolor())
        .with_links(false)
        .render_report(&mut report, error)
        .unwrap();
    assert!(!report.contains(|symbol: char| symbol.is_control() && symbol != '\n'), "{:?}", text.escape_ascii());
    assert!(
        error.diagnostics().iter().any(|found| found.is_error() || error.is_unknown()),
        "{:?}",
        text.escape_ascii()
    );
}

/// Says whether the input was good.
fn read_and_solve(rules: &Ruleset, input: &[u8]) -> bool {
    let solved = rules
        .cases("input", input)
        .try_for_each(|case| rules.solve_within(&case?, Limits::default().max_memory(1 << 20)).map(drop));
    solved.inspect_err(|error| check_report(error, input)).is_ok()
}

#[test]
fn an_edited_input_is_answered_or_diagnosed() {
    let (mut random, mut good, mut bad) = (Random::new(1), 0, 0);
    for name in Ruleset::bundled_names() {
        let (rules, original) = (Ruleset::bundled(name).unwrap(), example(name, "example.in"));
        for _ in 0..400 {
            let mut input = original.clone();
            edit(&mut input, &mut random);
            *(if read_and_solve(&rules, &input) { &mut good } else { &mut bad }) += 1;
        }
    }
    assert!(good > 100 && bad > 5000, "{good} good and {bad} bad");
}

#[test]
fn edited_rules_are_compiled_or_diagnosed() {
    let (mut random, mut good) = (Random::new(2), 0);
    for name in Ruleset::bundled_names() {
        for _ in 0..150 {
            let mut text = example(name, &format!("{name}.rules"));
            edit(&mut text, &mut random);
            match Ruleset::compile("rules", &String::from_utf8_lossy(&text)) {
                Ok(rules) => good += usize::from(read_and_solve(&rules, &example(name, "example.in"))),
                Err(error) => check_report(&error, &text),
            }
        }
    }
    assert!(good > 100, "{good}");
}

#[test]
fn a_planted_glyph_is_placed_exactly() {
    let mut random = Random::new(3);
    for name in Ruleset::bundled_names() {
        let (rules, text) = (Ruleset::bundled(name).unwrap(), String::from_utf8(example(name, "example.in")).unwrap());
        let lines: Vec<Vec<char>> = text.lines().map(|line| line.chars().collect()).collect();
        let mut planted = 0;
        for _ in 0..200 {
            let line = random.below(lines.len());
            if matches!(lines[line][..], [] | [';', ..]) {
                continue;
            }
            let (column, mut edited) = (random.below(lines[line].len()), lines.clone());
            let original = std::mem::replace(&mut edited[line][column], random.pick(&['`', '§', '界', '\x07']));
            // Only a cell's place is certain: a number or a mark that is spoiled may have several readings.
            if " ,[]\"".contains(original)
                || lines[line].len() < 5 && original.is_ascii_digit()
                || line == 0 && original.is_ascii_digit() && lines[0][0] != '['
                || lines[line].starts_with(&['[']) && line > 0
            {
                continue;
            }
            let input: String = edited.iter().flat_map(|line| line.iter().chain(&['\n'])).collect();
            let error = rules.cases("input", input.as_bytes()).find_map(Result::err).expect(&input);
            let places: Vec<_> =
                error.diagnostics().iter().map(|found| (found.code(), found.line(), found.column())).collect();
            let follows_sign = lines[line][..column].ends_with(&['-']) && original.is_ascii_digit();
            if places[0].0 == "input::not-a-number" || follows_sign {
                // A spoiled number, in a cell or not, is shown from its start.
                let start =
                    lines[line][..column].iter().rposition(|symbol| " ,[".contains(*symbol)).map_or(0, |gap| gap + 1);
                assert_eq!((places[0].1, places[0].2), (Some(line as u64 + 1), Some(start + 1)), "{name}\n{input}");
            } else {
                assert_eq!(
                    places.iter().map(|place| (place.1, place.2)).collect::<Vec<_>>(),
                    [(Some(line as u64 + 1), Some(column + 1))],
                    "{name}: {places:?}\n{input}"
                );
            }
            planted += 1;
        }
        // These two have no cell on a line that is edited.
        assert!(planted > 20 || ["ice-slide", "rockfall"].contains(&name), "{name}");
    }
}
