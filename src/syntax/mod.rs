//! Rules text to an AST. This is the only module that knows pest.

pub mod ast;
mod build;
mod expression;
mod lines;
mod mistake;
mod pairs;

use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::support::limits::MAX_REPORTED;
use ast::{Spanned, Statement};
use build::Line;
use grammar::{Grammar, Rule};
use pairs::Parts;
use pest::Parser;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/rules.pest"]
    pub struct Grammar;
}

#[derive(Default)]
pub struct Parsed {
    pub file: ast::File,
    pub diagnostics: Vec<Diagnostic>,
    /// Mistakes inside `test` blocks, which do not stop the rules from running.
    pub test_diagnostics: Vec<Diagnostic>,
}

/// The block whose lines are being read, with the span of its first line.
enum Block {
    Input(Span, Vec<Spanned<ast::InputPart>>),
    Test(Span, ast::Test),
}

struct FileParser<'a> {
    sources: &'a Sources,
    block: Option<Block>,
    parsed: Parsed,
}

/// Parses one of `sources`, going on at the next line after each mistake.
pub fn parse(sources: &Sources, source: usize) -> Parsed {
    let mut parser = FileParser { sources, block: None, parsed: Parsed::default() };
    let mut position = 0;
    while let Some(line) = lines::next(&sources.0[source].text, source, position) {
        position = parser.line(line);
        if parser.parsed.diagnostics.iter().filter(|found| found.is_error()).count() > MAX_REPORTED {
            return parser.parsed;
        }
    }
    parser.abandon_block();
    parser.parsed
}

impl FileParser<'_> {
    /// Takes in a line, and returns where to go on.
    fn line(&mut self, line: lines::Extent) -> usize {
        let (span, text) = (line.span, self.sources.text(line.span));
        if text.starts_with("```") {
            let fence = Diagnostic::new(Code::SkippedText, "skipped a code fence");
            if self.parsed.diagnostics.iter().all(|found| found.kind() != Code::SkippedText) {
                self.parsed.diagnostics.push(fence.label(self.sources.excerpt(span), "not part of the rules"));
            }
            return span.end;
        }
        if let Some(offset) = line.too_deep {
            self.report(mistake::too_deep(self.sources, Span { start: offset, end: offset + 1, ..span }));
            return span.end;
        }
        let rule = match self.block {
            None => Rule::statement_line,
            Some(Block::Input(..)) => Rule::input_line,
            Some(Block::Test(..)) => Rule::test_line,
        };
        match Grammar::parse(rule, text) {
            Ok(pairs) => {
                match build::line(Parts::new(pairs, self.sources, span)) {
                    Ok(built) => self.accept(built),
                    Err(diagnostic) => self.report(diagnostic),
                }
                span.end
            }
            Err(_) if self.block.is_some() && Grammar::parse(Rule::statement_line, text).is_ok() => {
                self.abandon_block();
                span.start
            }
            // Past the limit, a mistake is not worth wording.
            Err(_) if self.in_test() && self.parsed.test_diagnostics.len() > MAX_REPORTED => span.end,
            Err(error) => {
                let (diagnostic, resume) = mistake::explain(self.sources, span, rule, &error);
                self.report(diagnostic);
                self.recover_block(span);
                resume
            }
        }
    }

    fn accept(&mut self, line: Spanned<Line>) {
        let span = line.span;
        match (line.node, &mut self.block) {
            (Line::Statement(node), _) => self.parsed.file.statements.push(Spanned { node, span }),
            (Line::OpenInput, _) => self.block = Some(Block::Input(span, Vec::new())),
            (Line::OpenTest(title), _) => self.block = Some(Block::Test(span, ast::Test { title, parts: Vec::new() })),
            (Line::Input(node), Some(Block::Input(_, parts))) => parts.push(Spanned { node, span }),
            (Line::Test(node), Some(Block::Test(_, test))) => test.parts.push(Spanned { node, span }),
            _ => match self.block.take() {
                Some(Block::Input(span, parts)) => {
                    self.parsed.file.statements.push(Spanned { node: Statement::Input(parts), span });
                }
                Some(Block::Test(_, test)) => self.parsed.file.tests.push(test),
                None => {}
            },
        }
    }

    /// After a bad line, guesses whether it opened or closed a block, so that the next lines are not blamed for it.
    fn recover_block(&mut self, span: Span) {
        let text = self.sources.text(span);
        let rest = &self.sources.0[span.source].text;
        let next = lines::next(rest, span.source, span.end).map_or("", |line| self.sources.text(line.span));
        if self.block.is_some() {
            if text.ends_with('}') {
                self.block = None;
            }
        } else if next == "{"
            || text == "{"
            || text.ends_with('{')
            || Grammar::parse(Rule::statement_line, next).is_err()
        {
            if text.starts_with("test") || Grammar::parse(Rule::row, next).is_ok() {
                let title = Spanned { node: String::new(), span };
                self.block = Some(Block::Test(span, ast::Test { title, parts: Vec::new() }));
            } else if !text.ends_with('}')
                && (text.starts_with("input") || Grammar::parse(Rule::input_line, next).is_ok())
            {
                self.block = Some(Block::Input(span, Vec::new()));
            }
        }
    }

    fn abandon_block(&mut self) {
        let Some(Block::Input(span, _) | Block::Test(span, _)) = self.block.take() else { return };
        // A block that was only guessed at after a mistake has had its error.
        if self.sources.text(span).ends_with('{') {
            let unclosed = Diagnostic::new(Code::Syntax, "this block is never closed");
            let unclosed = unclosed.label(self.sources.excerpt(span), "opened here");
            self.parsed.diagnostics.push(unclosed.advise("end it with `}` on a line of its own"));
        }
    }

    fn in_test(&self) -> bool {
        matches!(self.block, Some(Block::Test(..)))
    }

    fn report(&mut self, diagnostic: Diagnostic) {
        if !self.in_test() {
            self.parsed.diagnostics.push(diagnostic);
        } else if self.parsed.test_diagnostics.len() <= MAX_REPORTED {
            self.parsed.test_diagnostics.push(diagnostic);
        }
    }
}
