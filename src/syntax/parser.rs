//! Parses a file line by line, keeps track of blocks, and recovers from a bad line.

use super::ast::{File, InputPart, Keyword, Line, Salvage, Statement, TestPart, Trivia, Written};
use super::build::{self, Node};
use super::lines::{Extent, Scanner};
use super::mistake::{self, Failure};
use super::pairs::{self, Parts};
use super::{Grammar, Rule, parses};
use crate::diagnostic::words::closest;
use crate::diagnostic::{Code, Finding, Span};
use crate::support::limits::MAX_REPORTED;
use pest::Parser;
use unicode_ident::{is_xid_continue, is_xid_start};

#[derive(Default)]
pub struct Parsed {
    pub file: File,
    pub errors: Vec<Finding>,
    pub warning: Option<Finding>,
    /// Mistakes inside `test` blocks, which do not stop the rules from running.
    pub test_errors: Vec<Finding>,
}

/// The block whose lines are being read.
#[derive(Clone, Copy)]
struct Block {
    keyword: Keyword,
    /// Where it was opened. With none, a bad line only seemed to open it, and its lines are kept as broken statements.
    opening: Option<Span>,
}

struct FileParser<'a> {
    scanner: Scanner<'a>,
    block: Option<Block>,
    parsed: Parsed,
}

/// Parses `text`, which spans will call number `source`.
pub fn parse(text: &str, source: usize) -> Parsed {
    let mut parser = FileParser { scanner: Scanner::new(text, source), block: None, parsed: Parsed::default() };
    loop {
        let above = parser.scanner.trivia();
        parser.warn_of_fence(&above);
        let Some(extent) = parser.scanner.line() else {
            parser.abandon_block();
            parser.parsed.file.trailer = above;
            return parser.parsed;
        };
        parser.line(extent, above);
    }
}

impl FileParser<'_> {
    fn line(&mut self, mut extent: Extent, above: Vec<Trivia>) {
        let (node, tokens) = match self.build(&mut extent) {
            Some((node, tokens)) => (Some(node), tokens),
            None => (None, self.scanner.unparsed_tokens(&extent)),
        };
        let span = extent.span;
        let written = Written { above, tokens, comments: extent.comments };
        let Some(block) = self.block else { return self.statement(node, span, written) };
        let closes_block = match &node {
            Some(node) => matches!(node, Node::Input(InputPart::Close) | Node::Test(TestPart::Close)),
            None => self.scanner.text(span).ends_with('}'),
        };
        self.part_of_block(block, node, span, written);
        if closes_block {
            self.block = None;
        }
    }

    /// The line's node and tokens, or `None` after a mistake. A stray comma cuts the extent short.
    fn build(&mut self, extent: &mut Extent) -> Option<(Node, Vec<Span>)> {
        if self.has_given_up() {
            self.block = None;
            return None;
        }
        if let Some(bracket) = extent.too_deep {
            self.errors().push(mistake::too_deep(bracket));
            return None;
        }
        let text = self.scanner.text(extent.span);
        let rule = match self.block.map(|block| block.keyword) {
            None => Rule::statement_line,
            Some(Keyword::Test) => Rule::test_line,
            Some(_) => Rule::input_line,
        };
        match Grammar::parse(rule, text) {
            Ok(pairs) => match build::line(Parts::new(pairs.clone(), extent.span)) {
                Ok(node) => return Some((node, pairs::tokens(pairs, extent.span))),
                Err(error) => self.errors().push(error),
            },
            Err(_) if self.block.is_some() && parses(Rule::statement_line, text) => {
                self.abandon_block();
                return self.build(extent);
            }
            Err(_) if self.errors().len() > MAX_REPORTED => {}
            Err(error) => {
                let failure = Failure::new(text, extent.span, rule, error);
                self.errors().push(failure.finding());
                if let Some(comma) = failure.stray_comma() {
                    self.scanner.cut(extent, comma.end);
                }
            }
        }
        None
    }

    fn statement(&mut self, node: Option<Node>, span: Span, written: Written) {
        let node = if let Some(Node::Statement(statement)) = node {
            if let Some(keyword @ (Keyword::Input | Keyword::Test)) = statement.keyword() {
                self.block = Some(Block { keyword, opening: Some(span) });
            }
            statement
        } else if self.has_given_up() {
            Statement::Broken(Salvage { keyword: None, words: Vec::new() })
        } else {
            self.block = self.guess_block(span).map(|keyword| Block { keyword, opening: None });
            Statement::Broken(salvage(self.scanner.to_line_end(span)))
        };
        self.parsed.file.statements.push(Line { node, span, written });
    }

    fn part_of_block(&mut self, block: Block, node: Option<Node>, span: Span, written: Written) {
        let scanner = &self.scanner;
        let salvage = || Salvage { keyword: Some(block.keyword), words: words(scanner.to_line_end(span)) };
        let statements = &mut self.parsed.file.statements;
        match (statements.last_mut().map(|line| &mut line.node), node) {
            (Some(Statement::Input(parts)), Some(Node::Input(node))) => parts.push(Line { node, span, written }),
            (Some(Statement::Input(parts)), _) => {
                parts.push(Line { node: InputPart::Broken(salvage()), span, written })
            }
            (Some(Statement::Test(test)), Some(Node::Test(node))) => test.parts.push(Line { node, span, written }),
            (Some(Statement::Test(test)), _) => test.parts.push(Line { node: TestPart::Broken, span, written }),
            _ => statements.push(Line { node: Statement::Broken(salvage()), span, written }),
        }
    }

    /// The block that a bad line seems to open, so that the lines after it are not blamed for it.
    fn guess_block(&self, span: Span) -> Option<Keyword> {
        let text = self.scanner.text(span);
        let next = self.scanner.peek();
        if !text.ends_with('{') && parses(Rule::statement_line, next) {
            None
        } else if text.starts_with("test") || parses(Rule::row, next) {
            Some(Keyword::Test)
        } else if !text.ends_with('}') && (text.starts_with("input") || parses(Rule::input_line, next)) {
            Some(Keyword::Input)
        } else {
            None
        }
    }

    fn abandon_block(&mut self) {
        if let Some(Block { opening: Some(opening), .. }) = self.block.take() {
            let unclosed = Finding::new(Code::Syntax, "this block is never closed").label(opening, "opened here");
            self.parsed.errors.push(unclosed.advise("end it with `}` on a line of its own"));
        }
    }

    fn warn_of_fence(&mut self, trivia: &[Trivia]) {
        for each in trivia {
            if let (Trivia::CodeFence(span), None) = (each, &self.parsed.warning) {
                let fence = Finding::new(Code::SkippedText, "skipped a code fence");
                self.parsed.warning = Some(fence.label(*span, "not part of the rules"));
            }
        }
    }

    /// With this many errors the file is no ruleset. The rest of it is kept, but neither parsed nor checked.
    fn has_given_up(&self) -> bool {
        self.parsed.errors.len() > MAX_REPORTED
    }

    /// Where a mistake in the current line belongs.
    fn errors(&mut self) -> &mut Vec<Finding> {
        match self.block {
            Some(Block { keyword: Keyword::Test, .. }) => &mut self.parsed.test_errors,
            _ => &mut self.parsed.errors,
        }
    }
}

fn salvage(text: &str) -> Salvage {
    let opening = text.split(|symbol| !is_xid_continue(symbol)).next().unwrap_or_default();
    let keyword = closest(opening, Keyword::WORDS.map(|(_, word)| word)).and_then(Keyword::named);
    Salvage { keyword, words: words(text) }
}

/// Quotes and comments are searched too, since the mistake may be a stray `'` or `#`.
fn words(text: &str) -> Vec<String> {
    let runs = text.split(|symbol| !is_xid_continue(symbol));
    let words = runs.map(|run| run.trim_start_matches(|symbol| !is_xid_start(symbol)));
    words.filter(|word| !word.is_empty()).map(String::from).collect()
}
