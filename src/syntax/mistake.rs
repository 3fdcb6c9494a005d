//! Words a failed parse: what was expected, and what stands there.

use super::ast::Keyword;
use super::{Grammar, Rule, parses};
use crate::diagnostic::words::{describe, list, quote};
use crate::diagnostic::{Code, Finding, Span};
use crate::support::limits::MAX_NESTING;
use pest::Parser;
use pest::error::{Error, ErrorVariant, InputLocation};

pub fn too_deep(span: Span) -> Finding {
    Finding::new(Code::TooDeep, format!("this expression is nested more than {MAX_NESTING} deep"))
        .label(span, "one level too many")
        .advise("brackets, `if`, `on`, `not` and a leading `-` each add a level; a flat `a + b + c` adds none")
}

/// A line that does not parse as `rule`.
pub struct Failure<'a> {
    pub line: &'a str,
    pub rule: Rule,
    /// Where in the line the parse failed.
    pub offset: usize,
    /// The token at `offset`; empty at the end of the line.
    pub found: &'a str,
    expected: Vec<Rule>,
    span: Span,
}

impl<'a> Failure<'a> {
    pub fn new(line: &'a str, span: Span, rule: Rule, error: Error<Rule>) -> Self {
        let offset = position(&error);
        let expected = match error.variant {
            ErrorVariant::ParsingError { positives, .. } => positives,
            ErrorVariant::CustomError { .. } => Vec::new(),
        };
        Self { line, rule, offset, found: first_token(&line[offset..]), expected, span }
    }

    pub fn finding(&self) -> Finding {
        let found = self.span.part(self.offset, self.found.len());
        if let Some(comma) = self.stray_comma() {
            Finding::new(Code::Syntax, "this comma has nothing after it")
                .label(comma, "remove it")
                .advise("a line that ends in a comma goes on in the next")
        } else if self.is_reserved_name() {
            let message = format!("{} is a keyword, so it cannot name an item or an input", quote(self.found));
            Finding::new(Code::ReservedName, message)
                .label(found, "expected a name here")
                .advise(format!("choose another name, such as {}", quote(format!("my_{}", self.found))))
        } else if let Some((message, help)) =
            self.world_slip().or_else(|| self.query_slip()).or_else(|| self.known_slip())
        {
            Finding::new(Code::Syntax, message).label(found, "here").advise(help)
        } else {
            Finding::new(Code::Syntax, self.message()).label(found, "here").advise_if(self.advice())
        }
    }

    /// A comma that joined this line to an unrelated one, or to nothing.
    pub fn stray_comma(&self) -> Option<Span> {
        /// A comment after the comma may hold commas too. Each one tried costs a parse.
        const MOST_TRIED: usize = 8;
        let mut above = self.line;
        if !self.found.is_empty() {
            let indent;
            (above, indent) = self.line[..self.offset].rsplit_once('\n')?;
            let below = self.line[self.offset..].lines().next()?;
            let starts_anew = parses(self.rule, below) || Keyword::named(self.found).is_some();
            if !indent.trim().is_empty() || !starts_anew {
                return None;
            }
        }
        let holds_no_token = |text: &str| text.trim().is_empty() || text.trim_start().starts_with('#');
        let mut commas = above.rmatch_indices(',').map(|(offset, _)| offset).take(MOST_TRIED);
        let comma = commas
            .find(|&comma| above[comma + 1..].lines().all(holds_no_token) && parses(self.rule, &above[..comma]))?;
        Some(self.span.part(comma, 1))
    }

    pub fn expects(&self, rule: Rule) -> bool {
        self.expected.contains(&rule)
    }

    pub fn before(&self) -> &str {
        self.line[..self.offset].trim_end()
    }

    pub fn after(&self) -> &str {
        self.line[self.offset + self.found.len()..].trim_start()
    }

    /// Whether the line parses past the failure with `replacement` for the token there.
    pub fn mended_by(&self, replacement: &str) -> bool {
        let mended = [&self.line[..self.offset], replacement, &self.line[self.offset + self.found.len()..]].concat();
        Grammar::parse(self.rule, &mended).err().is_none_or(|error| position(&error) >= self.offset + replacement.len())
    }

    fn is_reserved_name(&self) -> bool {
        let is_reserved = parses(Rule::tile_name, self.found) && !parses(Rule::name, self.found);
        let wants_name = [Rule::name, Rule::item, Rule::field].iter().any(|&rule| self.expects(rule));
        let stands_alone = self.after().is_empty() || self.after().starts_with(',') || self.rule == Rule::input_line;
        is_reserved && wants_name && stands_alone
    }

    fn message(&self) -> String {
        let mut rules = self.expected.clone();
        // The end of the line reads best last.
        rules.sort_by_key(|&rule| rule == Rule::EOI);
        if self.expects(Rule::kw_and) {
            // Here `or` is just one more operator.
            rules.retain(|&rule| rule != Rule::kw_or);
        }
        let mut options: Vec<String> = Vec::new();
        for words in rules.into_iter().filter_map(wording) {
            if !options.contains(&words) {
                options.push(words);
            }
        }
        let found = match self.found.parse::<char>() {
            Ok(symbol) => format!("found {}", describe(symbol)),
            Err(_) if self.found.is_empty() => "the line ends".into(),
            Err(_) => format!("found {}", quote(self.found)),
        };
        if options.is_empty() {
            format!("{found}, which does not belong here")
        } else {
            format!("expected {}, but {found}", list(options, "or"))
        }
    }
}

fn position(error: &Error<Rule>) -> usize {
    let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
    offset
}

pub fn first_token(text: &str) -> &str {
    const DOUBLE_MARKS: [&str; 10] = ["&&", "||", "==", "!=", "<=", ">=", "//", "=>", "=<", ".."];
    let is_in_word = |symbol: char| symbol.is_alphanumeric() || symbol == '_';
    let length = match text.chars().next() {
        None => 0,
        Some(first) if is_in_word(first) => text.find(|symbol| !is_in_word(symbol)).unwrap_or(text.len()),
        Some(mark @ ('\'' | '"')) => text[1..].find(mark).map_or(1, |length| length + 2),
        Some(_) if DOUBLE_MARKS.iter().any(|mark| text.starts_with(mark)) => 2,
        Some(first) => first.len_utf8(),
    };
    &text[..length]
}

/// The word that a rule matches, if it is a keyword's.
pub fn keyword(rule: Rule) -> Option<String> {
    format!("{rule:?}").strip_prefix("kw_").map(String::from)
}

/// What a rule is called to a user.
fn wording(rule: Rule) -> Option<String> {
    let words = match rule {
        Rule::statement => "a statement such as `tile`, `move` or `answer`",
        Rule::input_part => "`cases`, `line`, `grid`, `lines`, `put`, `comments` or `}`",
        Rule::test_part => "a row that starts with `|`, `set`, `hold`, `holding`, `expect` or `}`",
        Rule::ruleset_name => "a ruleset's name",
        Rule::tile_name => "a tile's name",
        Rule::name | Rule::field => "a name",
        Rule::item | Rule::kw_matching => "an item",
        Rule::glyph | Rule::glyphs => "a glyph in quotes",
        Rule::text | Rule::template | Rule::open_quote => "text in double quotes",
        Rule::place => "a place (a tile's name, a glyph, `border`, `(ROW, COLUMN)` or `(CONDITION)`)",
        Rule::filling => "a glyph in quotes, a number or `(EXPRESSION)`",
        Rule::size => "a size such as `5 by 5`",
        Rule::put => "`put`",
        Rule::plain | Rule::asked | Rule::question => "a question such as `least cost`",
        Rule::function | Rule::tally | Rule::bisect => "an expression",
        Rule::turns => "`for`",
        Rule::stretch => "`NAME in A..B`",
        Rule::order => "`top N`",
        Rule::measure => "`area`, `perimeter` or `sides`",
        Rule::change | Rule::kw_with | Rule::dot => "an operator",
        Rule::pair => "`(ROW, COLUMN)`",
        Rule::choice | Rule::disjunction | Rule::placed | Rule::call | Rule::kw_next => "an expression",
        Rule::way => "a way to move such as `orthogonal`, `north`, `knight` or `(1, 2)`",
        Rule::direction => "`north`, `south`, `east` or `west`",
        Rule::turn => "`forward`, `left`, `right` or `back`",
        Rule::facing => "`facing`",
        Rule::layers => "`layers`",
        Rule::clause | Rule::action => "a clause such as `blocks`, `needs` or `gives`",
        Rule::amount | Rule::integer | Rule::range => "a number",
        Rule::expression | Rule::conjunction | Rule::negation | Rule::comparison => "an expression",
        Rule::sum | Rule::product | Rule::signed | Rule::term | Rule::kw_not => "an expression",
        Rule::comparator | Rule::adder | Rule::multiplier | Rule::kw_and | Rule::kw_on => "an operator",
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
