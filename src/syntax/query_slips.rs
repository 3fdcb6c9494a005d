//! Says what to type in a field, an aggregate or a question that does not parse.

use super::mistake::{Failure, first_token};
use super::{Rule, parses};
use crate::diagnostic::words::{closest, did_you_mean, quote};

const FUNCTIONS: [&str; 10] = ["sum", "product", "min", "max", "count", "list", "lines", "bisect", "abs", "grid"];
const FOLDS: [&str; 6] = ["sum", "product", "min", "max", "list", "lines"];

const QUESTIONS: &str =
    "the questions are `least cost`, `solvable`, `most ITEM`, `reachable ITEM`, `plays` and `cheapest plays`";

/// A message and its help.
pub type Slip = Option<(&'static str, String)>;

pub fn tokens(mut text: &str) -> Vec<&str> {
    let next = || {
        let token = first_token(text.trim_start());
        text = &text.trim_start()[token.len()..];
        Some(token).filter(|token| !token.is_empty())
    };
    std::iter::from_fn(next).collect()
}

/// The word before the innermost bracket that is open, and the tokens after that bracket.
fn open_call<'a>(tokens: &'a [&'a str]) -> Option<(&'a str, &'a [&'a str])> {
    let mut depth = 0;
    let open = tokens.iter().rposition(|&token| {
        depth += i32::from(token == ")") - i32::from(token == "(");
        depth < 0
    })?;
    Some((tokens.get(open.checked_sub(1)?)?, &tokens[open + 1..]))
}

pub fn write(message: &'static str, text: &str) -> Slip {
    Some((message, format!("write `{text}`")))
}

fn is_like(word: &str, keyword: &'static str) -> bool {
    word != keyword && closest(word, [keyword]).is_some()
}

impl Failure<'_> {
    pub fn query_slip(&self) -> Slip {
        let mut text = self.before();
        if self.line.starts_with("print") {
            text = &text[text.rfind('{')?..];
        }
        let before = tokens(text);
        let in_a_call = match open_call(&before) {
            Some(("count", inside)) => self.slip_in_count(inside),
            Some(("bisect", _)) if self.expects(Rule::kw_in) || self.found == ")" => {
                write("`bisect` takes a range and a condition", "bisect(NAME in A..B if CONDITION)")
            }
            Some(("bisect", inside)) => self.slip_in_loop(inside),
            Some((function, inside)) if FOLDS.contains(&function) => {
                self.slip_in_loop(inside).or_else(|| self.slip_in_aggregate(function, inside))
            }
            _ => None,
        };
        let in_a_term = || self.slip_in_question(&before).or_else(|| self.slip_in_term(&before));
        in_a_call.or_else(in_a_term).or_else(|| self.slip_in_statement(&before))
    }

    fn slip_in_count(&self, inside: &[&str]) -> Slip {
        match (inside, self.found) {
            (_, "") => Some(("this bracket is never closed", "add a `)`".into())),
            ([], number) if number.parse::<i64>().is_ok() => {
                write("a number is not a place", &format!("count(cell if value == {number})"))
            }
            ([], "\\") => Some(("a quote inside a hole needs no backslash", "remove it".into())),
            _ if inside.contains(&"if") => None,
            ([place], "where" | "when" | "with") => write("a filter starts with `if`", &format!("count({place} if …)")),
            _ => Some((
                "`count` takes one place or region, and perhaps a filter",
                "write it as in `count(floor)` or `count(cell if value > 1)`".into(),
            )),
        }
    }

    fn slip_in_loop(&self, inside: &[&str]) -> Slip {
        const NO_NAME: &str = "a loop over cells has no name: here is each cell in turn";
        const RANGE: &str = "a loop over numbers takes a range";
        let is_a_word = parses(Rule::tile_name, self.found);
        match (inside, self.found) {
            ([.., "for"], "all") => write("a loop over cells starts with `for each`", "each"),
            ([.., "for", "each", name], "in") if self.after().contains("..") => {
                write("a loop over numbers has no `each`", &format!("for {name} in A..B"))
            }
            ([.., "for", "each", _], "in") => write(NO_NAME, &format!("for each {}", first_token(self.after()))),
            ([.., "for", _, "in", place], ")" | "if" | "for") if parses(Rule::name, place) => {
                Some((RANGE, format!("for cells, write `for each {place}`; for numbers, a range such as `1..9`")))
            }
            ([.., "for", word], place) if is_a_word && (is_like(word, "each") || *word == "every") => {
                write("a loop over cells starts with `for each`", &format!("for each {place}"))
            }
            ([.., "for", place], ")" | "if" | "for" | "top" | "sorted") => {
                write("a loop over cells starts with `for each`", &format!("for each {place}"))
            }
            ([.., "for", name], _) if self.expects(Rule::kw_in) => {
                write("this loop has no `in`", &format!("for {name} in A..B"))
            }
            ([.., ".."], ".") => write("a range is written with two dots", "1..9"),
            _ if self.expects(Rule::dots) => write(RANGE, "NAME in A..B"),
            _ => None,
        }
    }

    fn slip_in_aggregate(&self, function: &str, inside: &[&str]) -> Slip {
        let shape = format!("{function}(EXPRESSION for each PLACE if CONDITION top N)");
        let has_loop = inside.contains(&"for");
        match (inside, self.found) {
            (["for"], _) => {
                write("an aggregate starts with what it takes from each turn", &format!("{function}(value for …)"))
            }
            ([.., ",", "for"], _) => Some(("no comma goes before `for`", "remove it".into())),
            (_, "where" | "when") if has_loop => write("a filter starts with `if`", "if"),
            (_, "foreach" | "each") if self.expects(Rule::close) => {
                write("a loop over cells starts with `for each`", "for each")
            }
            (_, word) if self.expects(Rule::close) && is_like(word, "for") && self.mended_by("for") => {
                write("a loop starts with `for`", "for")
            }
            (_, "if" | "for") if (has_loop || self.after().contains("for ")) && self.expects(Rule::close) => {
                write("the parts of an aggregate are out of order", &shape)
            }
            ([.., "top"], _) if has_loop => write("`top` takes how many to keep", "top 3"),
            (_, "") if self.expects(Rule::close) => Some(("this bracket is never closed", "add a `)`".into())),
            _ => None,
        }
    }

    fn slip_in_question(&self, before: &[&str]) -> Slip {
        let follows_a_question = self.expects(Rule::kw_modulo) || before.contains(&"modulo");
        match (before, self.found) {
            ([.., "cheapest"], "cost") | ([.., "shortest"], "path" | "route") => {
                write("there is no such question", "least cost")
            }
            (_, "from" | "to" | "via") if follows_a_question && self.expects(Rule::adder) => {
                write("the parts of a question are out of order", "from PLACE to PLACE via PLACE modulo N")
            }
            (_, "through") if self.expects(Rule::kw_via) => write("a place to pass is named with `via`", "via"),
            (_, "mod") if follows_a_question => write("plays are counted `modulo` a number", "modulo"),
            (_, "without") if self.expects(Rule::adder) => {
                write("a tile is taken away by putting another there", "with '.' at PLACE")
            }
            ([.., "with"], _) if self.expects(Rule::filling) => {
                write("`with` puts a glyph, a number or `(EXPRESSION)`", "with '#' at PLACE")
            }
            ([.., "with", filling], _) if self.expects(Rule::kw_at) => {
                write("`with` says where it puts that", &format!("with {filling} at PLACE"))
            }
            ([.., word @ ("from" | "to" | "via" | "each" | "of" | "over")], "" | ")") if self.expects(Rule::place) => {
                Some(("a place is missing", format!("write it as in `{word} exit`, `{word} 'E'` or `{word} (1, 1)`")))
            }
            _ => None,
        }
    }

    fn slip_in_term(&self, before: &[&str]) -> Slip {
        let last = *before.last()?;
        match self.found {
            _ if self.expects(Rule::measure) => {
                let help = did_you_mean(self.found, ["area", "perimeter", "sides"]);
                Some(("a region has no such measure", help.unwrap_or("write `area`, `perimeter` or `sides`".into())))
            }
            _ if !self.expects(Rule::adder) => None,
            "(" if ["area", "perimeter", "sides"].contains(&last) => {
                write("a measure follows its region", &format!("{}.{last}", first_token(self.after())))
            }
            "(" if parses(Rule::name, last) && self.line[..self.offset].ends_with(last) => {
                let all = "the functions are `sum`, `product`, `min`, `max`, `count`, `abs` and `bisect`";
                Some(("there is no such function", did_you_mean(last, FUNCTIONS).unwrap_or(all.into())))
            }
            "for" if !self.expects(Rule::turns) && open_call(before).is_none_or(|(word, _)| !FOLDS.contains(&word)) => {
                Some(("a loop stands only in an aggregate", "write it as in `sum(value for each cell)`".into()))
            }
            word if FUNCTIONS.contains(&last) && !self.expects(Rule::comma) && parses(Rule::name, word) => {
                Some(("a function takes brackets", format!("write {}", quote(format!("{last}({word} …)")))))
            }
            _ => None,
        }
    }

    fn slip_in_statement(&self, before: &[&str]) -> Slip {
        let expects_a_part = [Rule::kw_from, Rule::kw_of, Rule::EOI].iter().any(|&rule| self.expects(rule));
        let is_in_a_condition = self.expects(Rule::adder) && !["over", "by"].contains(&self.found);
        match before {
            ["answer", word] if parses(Rule::name, self.found) && !self.expects(Rule::kw_modulo) => {
                let help = match closest(word, ["most", "reachable", "least", "cheapest"]) {
                    Some(meant) if meant != *word => format!("did you mean `{meant}` for {}?", quote(word)),
                    _ => self.advice().unwrap_or(QUESTIONS.into()),
                };
                Some(("this is neither a question nor an expression", help))
            }
            ["spread", ..] if expects_a_part && !is_in_a_condition => write(
                "this is not how a spread is written",
                "spread NAME from PLACE [over PLACE] [by WAYS] [if CONDITION]",
            ),
            ["region", ..] if expects_a_part && !is_in_a_condition => {
                write("this is not how a region is written", "region NAME of PLACE [by WAYS] [if CONDITION]")
            }
            ["require", ..]
                if self.expects(Rule::text) || self.expects(Rule::kw_else) && self.found.starts_with([',', '"']) =>
            {
                write("a requirement's text follows `else`, in double quotes", "require CONDITION else \"TEXT\"")
            }
            _ => None,
        }
    }
}
