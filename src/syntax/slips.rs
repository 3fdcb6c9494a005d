//! Says what to type in a line that does not parse.
//!
//! Where it can be, advice is tried before it is given: the line is mended and parsed again.

use super::mistake::{Failure, keyword};
use super::{Rule, parses};
use crate::diagnostic::words::{closest, did_you_mean, look_alike, quote};

impl Failure<'_> {
    /// The message and help for a slip that people are known to make.
    pub fn known_slip(&self) -> Option<(&'static str, String)> {
        let in_expression = self.expects(Rule::adder);
        let last_words: Vec<&str> = self.before().split_whitespace().rev().take(2).collect();
        let write = |text: &str| format!("write {}", quote(text));
        let word = self.line[self.offset..].split([' ', '\t', ',']).next().unwrap_or_default();
        Some(match self.found {
            _ if word.parse::<i64>().is_ok() && self.expects(Rule::place) => {
                ("a number is not a place", write(&format!("(value == {word})")))
            }
            "==" if self.expects(Rule::equals) => ("`==` compares", write("=")),
            "" | "," | ")" if self.expects(Rule::kw_else) && self.before().contains("then") => {
                ("this `if` has no `else`", "write `if CONDITION then A else B`".into())
            }
            "if" if self.mended_by("(if") && !self.expects(Rule::clause) && !self.expects(Rule::action) => {
                ("an `if` inside an expression needs brackets", "write `(if CONDITION then A else B)`".into())
            }
            "?" if in_expression => ("a choice is written with words", write("if CONDITION then A else B")),
            "=" if self.expects(Rule::comparator) && !self.after().starts_with(['<', '>']) => {
                ("`=` does not compare", write("=="))
            }
            "=" if self.expects(Rule::kw_to) => {
                ("`sets` takes `to`, not `=`", "write `sets ITEM to EXPRESSION`".into())
            }
            "=>" if in_expression => ("`=>` is not an operator", write(">=")),
            "=<" if in_expression => ("`=<` is not an operator", write("<=")),
            "&&" | "&" if in_expression => ("conditions are joined with words", write("and")),
            "||" | "|" if in_expression => ("conditions are joined with words", write("or")),
            "!" if self.mended_by("not ") => ("a condition is negated with a word", write("not")),
            "and" if self.expects(Rule::kw_by) => ("ways are joined with `or`", write("or")),
            "up" | "down" | "left" | "right" if self.mended_by("north") => {
                ("directions are the points of the compass", "write `north`, `south`, `west` or `east`".into())
            }
            r"'\'" => ("a backslash starts an escape", r"write `'\\'`".into()),
            number if number.parse::<u64>().is_ok() && matches!(last_words[..], [_, "gives" | "spends" | "hold"]) => {
                ("the amount goes before the item", write(&format!("{} {number} {}", last_words[1], last_words[0])))
            }
            item if in_expression
                && matches!(last_words[..], [number, "needs"] if number.parse::<u64>().is_ok())
                && parses(Rule::name, item) =>
            {
                ("`needs` takes a condition", write(&format!("needs {item} >= {}", last_words[0])))
            }
            "//" => ("a comment starts with `#`", write("#")),
            "/" if self.before().ends_with('/') => {
                ("`//` neither divides nor starts a comment", "write `/` to divide, or `#` for a comment".into())
            }
            "==" | "!=" | "<" | "<=" | ">" | ">=" if in_expression => {
                ("comparisons do not chain", "join two of them with `and`: `a < b and b < c`".into())
            }
            "if" if self.expects(Rule::clause) && !self.before().ends_with(',') || self.expects(Rule::action) => (
                "`if` has no clause before it to govern",
                format!("to allow the step only then, write {}", quote(format!("needs {}", self.after()))),
            ),
            "if" if self.expects(Rule::clause) => ("a comma separates `if` from its clause", "remove the comma".into()),
            "," if self.expects(Rule::kw_by) && self.mended_by(" or ") && !parses(Rule::clauses, self.after()) => {
                ("ways are joined with `or`", write("or"))
            }
            "," if self.expects(Rule::clause) && self.mended_by(" ") => {
                ("commas go only between clauses", "remove this comma".into())
            }
            "-" if self.expects(Rule::dots) => {
                ("a range is written with two dots", "write `'a'..'z'` or `1..100`".into())
            }
            "-" if !self.line[..self.offset].ends_with(' ') && self.before().ends_with(char::is_alphanumeric) => {
                ("only a ruleset's name may hold `-`", write("_"))
            }
            "'" | "\"" if !self.expects(Rule::close_brace) => (
                "this quote is never closed",
                r"close it on the same line; a backslash is written `'\\'` and a quote `'\''`".into(),
            ),
            "}" if self.expects(Rule::end_quote) => ("this `}` closes nothing", "write `}}` to print a brace".into()),
            _ if self.expects(Rule::comma)
                && self.rule != Rule::test_line
                && !self.found.is_empty()
                && self.mended_by(&format!(", {}", self.found)) =>
            {
                ("a comma is missing", format!("put one before {}", quote(self.found)))
            }
            _ => return None,
        })
    }

    /// Help for any other failure.
    pub fn advice(&self) -> Option<String> {
        self.misspelt_keyword()
            .or_else(|| self.typographic_mark())
            .or_else(|| self.misplaced_line().map(String::from))
            .or_else(|| self.wrong_quoting())
            .or_else(|| self.keyword_taken_for_a_name())
    }

    fn misspelt_keyword(&self) -> Option<String> {
        let keywords: Vec<String> = Rule::all_rules().iter().filter_map(|&rule| keyword(rule)).collect();
        let fits = |word: &&str| closest(self.found, [*word]).is_some() && self.mended_by(word);
        did_you_mean(self.found, keywords.iter().map(String::as_str).filter(fits))
    }

    fn typographic_mark(&self) -> Option<String> {
        let plain = match self.found.chars().next()? {
            '‘' | '’' => '\'',
            '“' | '”' => '"',
            symbol if symbol.is_ascii() => return None,
            symbol => look_alike(symbol, "(),'\"{}.-=<>*".chars())?,
        };
        Some(format!("type a plain {}", quote(plain)))
    }

    fn misplaced_line(&self) -> Option<&'static str> {
        if self.before().ends_with('{') && self.expects(Rule::EOI) {
            Some("a block has one part on each line, and `}` on its own")
        } else if self.rule != Rule::statement_line || self.found == "}" {
            None
        } else if parses(Rule::input_line, self.line) {
            Some("this line belongs inside `input { … }`")
        } else if parses(Rule::test_line, self.line) {
            Some("this line belongs inside `test \"…\" { … }`")
        } else if self.offset == 0 && parses(Rule::clause, self.line) {
            Some("a clause belongs to a tile or move; to go on from the line above, end that one with a comma")
        } else {
            None
        }
    }

    fn wrong_quoting(&self) -> Option<String> {
        if self.expects(Rule::glyphs) && self.found.chars().count() == 1 {
            Some(format!("a glyph goes in quotes: {}", quote(format!("'{}'", self.found))))
        } else if self.expects(Rule::glyphs) && self.found.is_empty() {
            Some("a glyph goes in quotes, such as `'#'`; a bare `#` starts a comment".into())
        } else if self.line.starts_with("ruleset") && self.expects(Rule::EOI) && self.before().contains("extends") {
            Some("a path goes in quotes: `extends \"base.rules\"`".into())
        } else if self.line.starts_with("print") && self.expects(Rule::close_brace) {
            Some("write `{{` to print a brace".into())
        } else {
            None
        }
    }

    /// A misspelt keyword can pass for a name, and the line then fails a word later.
    fn keyword_taken_for_a_name(&self) -> Option<String> {
        let word = self.before().rsplit(' ').next()?;
        let meant = closest(word, ["matching", "every", "holding", "heading"])?;
        if meant == word { None } else { Some(format!("did you mean {} for {}?", quote(meant), quote(word))) }
    }
}
