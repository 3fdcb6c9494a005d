//! Words a failed parse: what was expected, what stands there, and what to type.
//!
//! Advice is tried before it is given where that is possible: the line is mended and parsed again.

use super::{Grammar, Rule};
use crate::diagnostic::words::{closest, describe, list, look_alike, quote};
use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::support::limits::MAX_NESTING;
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

const STATEMENTS: [&str; 12] =
    ["ruleset", "tile", "move", "start", "enter", "hold", "goal", "budget", "answer", "print", "input", "test"];

pub fn too_deep(sources: &Sources, span: Span) -> Diagnostic {
    Diagnostic::new(Code::TooDeep, format!("this expression is nested more than {MAX_NESTING} deep"))
        .label(sources.excerpt(span), "one level too many")
        .advise("brackets, `not` and a leading `-` each add a level; a flat `a + b + c` adds none")
}

struct Failure<'a> {
    line: &'a str,
    rule: Rule,
    offset: usize,
    /// The token at `offset`; empty at the end of the line.
    found: &'a str,
    expected: Vec<Rule>,
}

/// A diagnostic for the line at `span`, and the offset at which to go on parsing.
pub fn explain(sources: &Sources, span: Span, rule: Rule, error: &Error<Rule>) -> (Diagnostic, usize) {
    let line = sources.text(span);
    let offset = position(error);
    let expected = match &error.variant {
        ErrorVariant::ParsingError { positives, .. } => positives.clone(),
        ErrorVariant::CustomError { .. } => Vec::new(),
    };
    let failure = Failure { line, rule, offset, found: token(&line[offset..]), expected };
    let excerpt = |offset: usize, length: usize| {
        sources.excerpt(Span { start: span.start + offset, end: span.start + offset + length, ..span })
    };

    if let Some(comma) = failure.trailing_comma() {
        let diagnostic = Diagnostic::new(Code::Syntax, "this comma has nothing after it")
            .label(excerpt(comma, 1), "remove it")
            .advise("a line that ends in a comma goes on in the next");
        return (diagnostic, span.start + offset);
    }
    let diagnostic = if failure.is_reserved_name() {
        Diagnostic::new(
            Code::ReservedName,
            format!("{} is a keyword, so it cannot name an item or an input", quote(failure.found)),
        )
        .label(excerpt(offset, failure.found.len()), "expected a name here")
        .advise(format!("choose another name, such as {}", quote(format!("my_{}", failure.found))))
    } else {
        let (message, help) = failure
            .known_slip()
            .map_or_else(|| (failure.message(), failure.advice()), |(message, help)| (message.into(), Some(help)));
        Diagnostic::new(Code::Syntax, message).label(excerpt(offset, failure.found.len()), "here").advise_if(help)
    };
    (diagnostic, span.end)
}

fn position(error: &Error<Rule>) -> usize {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    offset
}

/// The token with which `rest` starts.
fn token(rest: &str) -> &str {
    let is_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let length = match rest.chars().next() {
        None => 0,
        Some(first) if is_word(first) => rest.find(|symbol| !is_word(symbol)).unwrap_or(rest.len()),
        Some(mark @ ('\'' | '"')) => rest[1..].find(mark).map_or(1, |length| length + 2),
        Some(_)
            if ["&&", "||", "==", "!=", "<=", ">=", "//", "=>", "=<", ".."]
                .iter()
                .any(|pair| rest.starts_with(pair)) =>
        {
            2
        }
        Some(first) => first.len_utf8(),
    };
    &rest[..length]
}

fn keyword(rule: Rule) -> Option<String> {
    format!("{rule:?}").strip_prefix("kw_").map(String::from)
}

/// What a rule is called to a user.
fn wording(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::statement => "a statement such as `tile`, `move` or `answer`",
        Rule::input_part => "`cases`, `line`, `grid` or `}`",
        Rule::test_part => "a row that starts with `|`, `set`, `hold`, `holding`, `expect` or `}`",
        Rule::ruleset_name => "a ruleset's name",
        Rule::tile_name => "a tile's name",
        Rule::name | Rule::field => "a name",
        Rule::item | Rule::kw_matching => "an item",
        Rule::glyph | Rule::glyphs => "a glyph in quotes",
        Rule::text | Rule::template => "text in double quotes",
        Rule::place => "a place (a tile's name, a glyph, `border` or `(ROW, COLUMN)`)",
        Rule::way => "a way to move such as `orthogonal`, `north`, `knight` or `(1, 2)`",
        Rule::direction => "`north`, `south`, `east` or `west`",
        Rule::clause | Rule::action => "a clause such as `blocks`, `needs` or `gives`",
        Rule::amount | Rule::integer => "a number",
        Rule::expression | Rule::conjunction | Rule::negation | Rule::comparison => "an expression",
        Rule::sum | Rule::product | Rule::signed | Rule::term | Rule::kw_not => "an expression",
        Rule::comparator | Rule::adder | Rule::multiplier | Rule::kw_and => "an operator",
        Rule::comma => "a comma",
        Rule::dots => "`..`",
        Rule::equals => "`=`",
        Rule::open => "`(`",
        Rule::close => "`)`",
        Rule::open_brace => "`{`",
        Rule::close_brace => "`}`",
        Rule::end_quote => "a closing `\"`",
        Rule::EOI => "the end of the line",
        _ => return keyword(rule).map(quote),
    };
    Some(words.into())
}

impl Failure<'_> {
    fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    fn before(&self) -> &str {
        self.line[..self.offset].trim_end()
    }

    fn after(&self) -> &str {
        self.line[self.offset + self.found.len()..].trim_start()
    }

    /// Whether the line parses past the place of the failure with `replacement` in place of the token there.
    fn mended_by(&self, replacement: &str) -> bool {
        let mended = [&self.line[..self.offset], replacement, &self.line[self.offset + self.found.len()..]].concat();
        Grammar::parse(self.rule, &mended).err().is_none_or(|error| position(&error) >= self.offset + replacement.len())
    }

    /// The offset of a comma that joined this line to an unrelated one, or to nothing.
    fn trailing_comma(&self) -> Option<usize> {
        let (joined, indent) = match self.found {
            "" => (self.line, ""),
            _ => self.line[..self.offset].rsplit_once('\n')?,
        };
        let starts_anew =
            self.found.is_empty() || Grammar::parse(self.rule, self.line[self.offset..].lines().next()?).is_ok();
        let parses_alone = |&comma: &usize| Grammar::parse(self.rule, &joined[..comma]).is_ok();
        // A comment after the comma may hold commas too.
        let comma = joined.rmatch_indices(',').map(|(comma, _)| comma).take(8).filter(parses_alone).find(|comma| {
            joined[comma + 1..].lines().all(|rest| rest.trim().is_empty() || rest.trim_start().starts_with('#'))
        });
        comma.filter(|_| indent.trim().is_empty() && (starts_anew || STATEMENTS.contains(&self.found)))
    }

    fn is_reserved_name(&self) -> bool {
        let is_word = Grammar::parse(Rule::tile_name, self.found).is_ok();
        let wants_name = [Rule::name, Rule::item, Rule::field].iter().any(|&rule| self.expects(rule));
        let stands_alone = self.after().is_empty() || self.after().starts_with(',') || self.rule == Rule::input_line;
        is_word && wants_name && stands_alone && Grammar::parse(Rule::name, self.found).is_err()
    }

    /// The message and help for a slip that people are known to make.
    fn known_slip(&self) -> Option<(&'static str, String)> {
        let in_expression = self.expects(Rule::adder);
        let last_words: Vec<&str> = self.before().split_whitespace().rev().take(2).collect();
        let write = |text: &str| format!("write {}", quote(text));
        Some(match self.found {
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
                && Grammar::parse(Rule::name, item).is_ok() =>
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
            "if" if self.expects(Rule::clause) => ("a comma parts `if` from its clause", "remove the comma".into()),
            "," if self.expects(Rule::kw_by) && self.mended_by(" or ") => ("ways are joined with `or`", write("or")),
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

    fn message(&self) -> String {
        let mut options: Vec<String> = Vec::new();
        // The end of the line sorts first, but reads best last. `or` is one of the operators.
        let rules = self
            .expected
            .iter()
            .filter(|&&rule| rule != Rule::EOI)
            .chain(self.expected.iter().filter(|&&rule| rule == Rule::EOI));
        for words in
            rules.filter(|&&rule| rule != Rule::kw_or || !self.expects(Rule::kw_and)).filter_map(|&rule| wording(rule))
        {
            if !options.contains(&words) {
                options.push(words);
            }
        }
        let found = match self.found.chars().next() {
            None => "the line ends".into(),
            Some(symbol) if symbol.len_utf8() == self.found.len() => format!("found {}", describe(symbol)),
            Some(_) => format!("found {}", quote(self.found)),
        };
        if options.is_empty() {
            format!("{found}, which does not belong here")
        } else {
            format!("expected {}, but {found}", list(options, "or"))
        }
    }

    fn advice(&self) -> Option<String> {
        let keywords: Vec<String> = Rule::all_rules().iter().filter_map(|&rule| keyword(rule)).collect();
        let near = |word: &&String| closest(self.found, [word.as_str()]).is_some();
        let fitting = keywords.iter().filter(near).filter(|word| self.mended_by(word)).map(String::as_str);
        if let Some(word) = closest(self.found, fitting) {
            return Some(format!("did you mean {}?", quote(word)));
        }
        let first = self.found.chars().next();
        if let Some(plain) = first.filter(|first| !first.is_ascii()).and_then(|first| match first {
            '‘' | '’' => Some('\''),
            '“' | '”' => Some('"'),
            _ => look_alike(first, "(),'\"{}.-=<>*".chars()),
        }) {
            return Some(format!("type a plain {}", quote(plain)));
        }
        let fits_in = |rule: Rule| Grammar::parse(rule, self.line).is_ok();
        let word_before = self.before().rsplit(' ').next().unwrap_or_default();
        Some(match first {
            _ if self.before().ends_with('{') && self.expects(Rule::EOI) => {
                "a block has one part on each line, and `}` on its own".into()
            }
            _ if self.rule == Rule::statement_line && self.found != "}" && fits_in(Rule::input_line) => {
                "this line belongs inside `input { … }`".into()
            }
            _ if self.rule == Rule::statement_line && self.found != "}" && fits_in(Rule::test_line) => {
                "this line belongs inside `test \"…\" { … }`".into()
            }
            _ if self.offset == 0
                && self.rule == Rule::statement_line
                && Grammar::parse(Rule::clause, self.line).is_ok() =>
            {
                "a clause belongs to a tile or move; to go on from the line above, end that one with a comma".into()
            }
            Some(symbol) if self.expects(Rule::glyphs) && self.found.chars().count() == 1 => {
                format!("a glyph goes in quotes: {}", quote(format!("'{symbol}'")))
            }
            None if self.expects(Rule::glyphs) => {
                "a glyph goes in quotes, such as `'#'`; a bare `#` starts a comment".into()
            }
            _ if self.line.starts_with("ruleset") && self.expects(Rule::EOI) && self.before().contains("extends") => {
                "a path goes in quotes: `extends \"base.rules\"`".into()
            }
            _ if self.line.starts_with("print") && self.expects(Rule::close_brace) => {
                "write `{{` to print a brace".into()
            }
            // A misspelt keyword can pass for a name, and the line then fails a word later.
            _ => format!(
                "did you mean {} for {}?",
                quote(
                    closest(word_before, ["matching", "every", "holding", "heading"])
                        .filter(|word| *word != word_before)?
                ),
                quote(word_before)
            ),
        })
    }
}
