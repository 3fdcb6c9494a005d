//! A file as lines of tokens, each with its part in the grammar. The formatter and the editors' help go by these.
//!
//! Compiling needs none of it, so each line is parsed again here.

use super::ast::{File, Keyword, Line, Statement, Trivia};
use super::lines::nests_too_deep;
use super::{Grammar, Rule};
use crate::diagnostic::Span;
use pest::Parser;
use pest::iterators::Pair;
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Keyword,
    /// A keyword whose bracket follows at once, as in `count(`.
    Function,
    Name(Usage),
    Number,
    Glyph,
    Text,
    /// Of a test, with its bar.
    Row,
    Operator,
    Open,
    Close,
    Punctuation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Usage {
    Ruleset,
    Parent,
    Colour,
    NewTile,
    /// A tile, a region, or a word such as `cell`.
    Place,
    /// By `let`, `spread` or `region`.
    NewDefinition,
    NewInput,
    /// A loop's name, or a number of `lines`. It is known within this span.
    NewLocal(Span),
    /// An item that is given, set, toggled or held.
    Written,
    Read,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub span: Span,
    pub kind: Kind,
    /// No space belongs before it.
    pub is_joined: bool,
}

/// A statement or one part of a block, as `ast::Line`.
#[derive(Clone, Debug)]
pub struct TokenLine {
    pub span: Span,
    /// That of the statement, or of the block that this is a part of.
    pub keyword: Option<Keyword>,
    pub is_in_block: bool,
    pub above: Vec<Trivia>,
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    /// The index of the token that begins its first clause.
    pub first_clause: Option<usize>,
}

struct Classifier {
    line: Span,
    /// The rules around the pair in hand, the innermost last, each with its span.
    around: Vec<(Rule, Span)>,
    tokens: Vec<Token>,
    joins_next: bool,
    first_clause: Option<usize>,
}

pub fn lines(text: &str, file: &File) -> Vec<TokenLine> {
    fn of<T>(text: &str, line: &Line<T>, keyword: Option<Keyword>, rule: Option<Rule>) -> TokenLine {
        let is_in_block = matches!(rule, Some(Rule::input_line | Rule::test_line));
        let classified = rule.and_then(|rule| classify(text, line.span, rule));
        let lexed = || (line.written.tokens.iter().flat_map(|&stretch| lex(text, stretch)).collect(), None);
        let (tokens, first_clause) = classified.unwrap_or_else(lexed);
        let (above, comments) = (line.written.above.clone(), line.written.comments.clone());
        TokenLine { span: line.span, keyword, is_in_block, above, tokens, comments, first_clause }
    }
    let mut lines = Vec::new();
    for line in &file.statements {
        let keyword = line.node.keyword();
        let is_broken = matches!(line.node, Statement::Broken(_));
        lines.push(of(text, line, keyword, (!is_broken).then_some(Rule::statement_line)));
        match &line.node {
            Statement::Input(parts) => {
                lines.extend(parts.iter().map(|part| of(text, part, keyword, Some(Rule::input_line))))
            }
            Statement::Test(test) => {
                lines.extend(test.parts.iter().map(|part| of(text, part, keyword, Some(Rule::test_line))))
            }
            _ => {}
        }
    }
    lines
}

fn classify(text: &str, line: Span, rule: Rule) -> Option<(Vec<Token>, Option<usize>)> {
    let text = &text[line.start..line.end];
    if nests_too_deep(text) {
        return None;
    }
    let mut classifier =
        Classifier { line, around: Vec::new(), tokens: Vec::new(), joins_next: false, first_clause: None };
    Grammar::parse(rule, text).ok()?.for_each(|pair| classifier.walk(pair));
    Some((classifier.tokens, classifier.first_clause))
}

impl Classifier {
    fn walk(&mut self, pair: Pair<Rule>) {
        let (rule, span) = (pair.as_rule(), self.line.part(pair.as_span().start(), pair.as_str().len()));
        let is_blank = pair.as_str().trim().is_empty() && rule != Rule::literal;
        let children = pair.into_inner();
        if children.is_empty() {
            if !is_blank {
                self.add(rule, span);
            }
            return;
        }
        if rule == Rule::clause {
            self.first_clause.get_or_insert(self.tokens.len());
        }
        self.around.push((rule, span));
        children.for_each(|child| self.walk(child));
        self.around.pop();
        // An open range ends with its dots.
        self.joins_next &= rule != Rule::range;
    }

    fn add(&mut self, rule: Rule, span: Span) {
        let kind = self.kind(rule);
        let is_in_hole = self.parent(0) == Rule::hole;
        let is_joined = match rule {
            Rule::close | Rule::comma | Rule::dot | Rule::dots | Rule::literal | Rule::end_quote => true,
            Rule::open_brace | Rule::close_brace if is_in_hole => true,
            // A sign that is joined to a number becomes a part of it.
            Rule::integer if self.tokens.last().is_some_and(|last| last.kind == Kind::Operator) => false,
            _ => self.joins_next,
        };
        self.joins_next = matches!(rule, Rule::open | Rule::dot | Rule::dots | Rule::minus)
            || kind == Kind::Function
            || rule == Rule::open_brace && is_in_hole;
        self.tokens.push(Token { span, kind, is_joined });
    }

    /// The rule so many levels further out than the innermost.
    fn parent(&self, levels: usize) -> Rule {
        self.around.iter().nth_back(levels).map_or(Rule::EOI, |&(rule, _)| rule)
    }

    fn kind(&self, rule: Rule) -> Kind {
        match rule {
            Rule::name => Kind::Name(self.usage()),
            Rule::tile_name => Kind::Name(if self.parent(0) == Rule::tile { Usage::NewTile } else { Usage::Place }),
            Rule::ruleset_name => Kind::Name(if self.tokens.len() == 1 { Usage::Ruleset } else { Usage::Parent }),
            Rule::integer => Kind::Number,
            Rule::glyph => Kind::Glyph,
            Rule::text | Rule::literal | Rule::open_quote | Rule::end_quote => Kind::Text,
            Rule::row => Kind::Row,
            Rule::comparator | Rule::adder | Rule::multiplier | Rule::minus | Rule::equals => Kind::Operator,
            Rule::open => Kind::Open,
            Rule::close => Kind::Close,
            Rule::comma | Rule::dot | Rule::dots | Rule::open_brace | Rule::close_brace => Kind::Punctuation,
            Rule::kw_count | Rule::kw_bisect => Kind::Function,
            _ if self.parent(0) == Rule::function => Kind::Function,
            _ => Kind::Keyword,
        }
    }

    fn usage(&self) -> Usage {
        let innermost =
            |wanted: &[Rule]| self.around.iter().rfind(|(rule, _)| wanted.contains(rule)).map(|&(_, span)| span);
        match (self.parent(0), self.parent(1)) {
            (Rule::binding | Rule::spread | Rule::region, _) => Usage::NewDefinition,
            (Rule::field, Rule::lines) => Usage::NewLocal(self.line),
            (Rule::field, _) => Usage::NewInput,
            (Rule::stretch, _) => Usage::NewLocal(innermost(&[Rule::call, Rule::bisect]).unwrap_or(self.line)),
            (Rule::action, _) => Usage::Colour,
            (Rule::item, Rule::action | Rule::hold) => Usage::Written,
            _ => Usage::Read,
        }
    }
}

/// The tokens of a stretch that does not parse, as far as they can be told by their looks. Every word is taken for a name.
pub fn lex(text: &str, stretch: Span) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut start = stretch.start;
    while let Some(first) = text[start..stretch.end].chars().next() {
        let rest = &text[start..stretch.end];
        let run = |belongs: fn(char) -> bool| rest.find(|symbol| !belongs(symbol)).unwrap_or(rest.len());
        let (length, kind) = match first {
            '\'' | '"' => (quoted_length(rest, first), if first == '"' { Kind::Text } else { Kind::Glyph }),
            '0'..='9' => (run(is_xid_continue), Kind::Number),
            '(' => (1, Kind::Open),
            ')' => (1, Kind::Close),
            '+' | '-' | '*' | '/' | '%' | '<' | '>' | '=' | '!' => (1, Kind::Operator),
            _ if is_xid_start(first) => {
                let usage = match &tokens[..] {
                    [only] if &text[only.span.start..only.span.end] == "tile" => Usage::NewTile,
                    [only] if ["let", "spread", "region"].contains(&&text[only.span.start..only.span.end]) => {
                        Usage::NewDefinition
                    }
                    _ => Usage::Read,
                };
                (run(is_xid_continue), Kind::Name(usage))
            }
            _ => (first.len_utf8(), Kind::Punctuation),
        };
        if !first.is_whitespace() {
            tokens.push(Token { span: Span { start, end: start + length, ..stretch }, kind, is_joined: false });
        }
        start += length;
    }
    tokens
}

/// Up to its closing quote, or else to the end of its line.
fn quoted_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    for (offset, symbol) in text.char_indices().skip(1) {
        match symbol {
            '\n' => return offset,
            _ if symbol == quote && !is_escaped => return offset + 1,
            _ => is_escaped = symbol == '\\' && !is_escaped,
        }
    }
    text.len()
}

/// Whether a line in this block, or a statement, can begin with this text and end there or go on.
pub fn may_begin_with(text: &str, block: Option<Keyword>) -> bool {
    let rule = match block {
        None => Rule::statement_line,
        Some(Keyword::Test) => Rule::test_line,
        Some(_) => Rule::input_line,
    };
    // No rule takes this character, so the parse fails at it unless it fails sooner.
    let probe = format!("{text} \u{1}");
    !nests_too_deep(text)
        && Grammar::parse(rule, &probe).err().is_none_or(|error| match error.location {
            pest::error::InputLocation::Pos(offset) | pest::error::InputLocation::Span((offset, _)) => {
                offset >= text.len()
            }
        })
}
