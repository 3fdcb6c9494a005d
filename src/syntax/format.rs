//! Rules in one style. Only white space changes, and a statement keeps its line breaks, so the meaning cannot.

use super::ast::{File, Keyword, Trivia};
use super::tokens::{self, Kind, TokenLine};
use crate::diagnostic::Span;
use unicode_width::UnicodeWidthStr;

const INDENT: usize = 4;

/// Spaces before a comment that follows code, and before a tile's clauses.
const COMMENT_GAP: usize = 4;
const CLAUSE_GAP: usize = 2;

/// A line of the file.
#[derive(Default)]
struct Row<'a> {
    code: String,
    comment: Option<&'a str>,
}

/// A statement or part that is being laid out, with what it has up to the token `next`.
struct Draft<'a> {
    line: &'a TokenLine,
    code: String,
    next: usize,
}

struct Formatter<'a> {
    text: &'a str,
    rows: Vec<Row<'a>>,
}

/// `file` must be `text` parsed with no mistake.
pub fn format(text: &str, file: &File) -> String {
    let lines = tokens::lines(text, file);
    let mut formatter = Formatter { text, rows: Vec::new() };
    let are_aligned = |above: &TokenLine, below: &TokenLine| {
        above.keyword == below.keyword && !below.above.iter().any(|trivia| matches!(trivia, Trivia::Blank(_)))
    };
    lines.chunk_by(are_aligned).for_each(|group| formatter.group(group));
    formatter.trivia(&file.trailer, 0);
    formatter.finish()
}

/// The tokens of a statement that line up with those of its neighbours, each with the least gap before it.
fn columns(line: &TokenLine) -> [Option<(usize, usize)>; 2] {
    match line.keyword {
        Some(Keyword::Tile) => [Some((2, 1)), line.first_clause.map(|first| (first, CLAUSE_GAP))],
        Some(Keyword::Move) => [line.first_clause.map(|first| (first, 1)), None],
        Some(Keyword::Let) => [Some((2, 1)), None],
        _ => [None; 2],
    }
}

fn spaces(count: usize) -> String {
    " ".repeat(count)
}

impl<'a> Formatter<'a> {
    fn text(&self, span: Span) -> &'a str {
        &self.text[span.start..span.end]
    }

    fn breaks_between(&self, start: usize, end: usize) -> bool {
        self.text[start..end].contains('\n')
    }

    fn group(&mut self, lines: &'a [TokenLine]) {
        let indent = |line: &TokenLine| if line.is_in_block && self.text(line.span) != "}" { INDENT } else { 0 };
        let mut drafts: Vec<Draft> =
            lines.iter().map(|line| Draft { line, code: spaces(indent(line)), next: 0 }).collect();
        for column in 0..2 {
            let mut aligned = Vec::new();
            for draft in &mut drafts {
                if let Some((token, gap)) = columns(draft.line)[column]
                    && !self.breaks_between(draft.line.span.start, draft.line.tokens[token].span.start)
                {
                    (draft.next..token).for_each(|index| self.add_token(draft, index));
                    aligned.push((draft, gap));
                }
            }
            let width = aligned.iter().map(|(draft, gap)| draft.code.width() + gap).max().unwrap_or(0);
            aligned.into_iter().for_each(|(draft, _)| draft.code += &spaces(width - draft.code.width()));
        }
        drafts.into_iter().for_each(|draft| self.rest_of(draft));
    }

    fn add_token(&self, draft: &mut Draft, index: usize) {
        let token = draft.line.tokens[index];
        if !token.is_joined && !draft.code.is_empty() && !draft.code.ends_with(' ') {
            draft.code.push(' ');
        }
        match self.text(token.span).strip_prefix('|').filter(|_| token.kind == Kind::Row) {
            Some("" | " ") => draft.code.push('|'),
            Some(cells) => draft.code += &format!("| {}", cells.strip_prefix(' ').unwrap_or(cells)),
            None => draft.code += self.text(token.span),
        }
        draft.next = index + 1;
    }

    /// Writes a statement out, with its comments and its later lines.
    fn rest_of(&mut self, mut draft: Draft<'a>) {
        let line = draft.line;
        let base = if line.is_in_block { INDENT } else { 0 };
        let is_first_in_block =
            self.rows.last().is_some_and(|row| row.code.ends_with('{') && !row.code.starts_with(' '));
        let above = line.above.iter().skip_while(|trivia| is_first_in_block && matches!(trivia, Trivia::Blank(_)));
        self.trivia(&Vec::from_iter(above.copied()), base);
        if self.text(line.span) == "}" {
            self.drop_last_blank();
        }
        // Later clauses go under the first.
        let hanging = if line.first_clause == Some(draft.next) { draft.code.width() } else { base + INDENT };
        let depth_change = |index: usize| {
            isize::from(line.tokens[index].kind == Kind::Open) - isize::from(line.tokens[index].kind == Kind::Close)
        };
        let mut depth: isize = (0..draft.next).map(depth_change).sum();
        let mut comments = line.comments.iter().peekable();
        for index in draft.next..line.tokens.len() {
            let (start, end_of_last) = (line.tokens[index].span.start, line.tokens[index.saturating_sub(1)].span.end);
            if index > 0 && self.breaks_between(end_of_last, start) {
                let indent = if depth > 0 { base + INDENT * depth as usize } else { hanging };
                self.rows.push(Row { code: std::mem::replace(&mut draft.code, spaces(indent)), comment: None });
                while let Some(&comment) = comments.next_if(|comment| comment.start < start) {
                    self.comment(comment, end_of_last, indent);
                }
            }
            self.add_token(&mut draft, index);
            depth += depth_change(index);
        }
        self.rows.push(Row { code: draft.code, comment: None });
        comments.for_each(|&comment| self.comment(comment, line.span.end, base));
    }

    /// Adds one that comes after the token which ends at `end`.
    fn comment(&mut self, comment: Span, end: usize, indent: usize) {
        let text = self.text(comment).trim_end();
        if self.breaks_between(end, comment.start) {
            self.rows.push(Row { code: spaces(indent) + text, comment: None });
        } else if let Some(row) = self.rows.last_mut() {
            row.comment = Some(text);
        }
    }

    fn trivia(&mut self, trivia: &[Trivia], indent: usize) {
        for each in trivia {
            match *each {
                Trivia::Blank(_) if self.rows.last().is_none_or(|row| row.code.is_empty()) => {}
                Trivia::Blank(_) => self.rows.push(Row::default()),
                Trivia::Comment(span) | Trivia::CodeFence(span) => {
                    self.rows.push(Row { code: spaces(indent) + self.text(span).trim_end(), comment: None });
                }
            }
        }
    }

    fn drop_last_blank(&mut self) {
        self.rows.pop_if(|row| row.code.is_empty());
    }

    /// The comments of neighbouring rows line up.
    fn finish(mut self) -> String {
        self.drop_last_blank();
        let mut text = String::new();
        for rows in self.rows.chunk_by(|above, below| above.comment.is_some() && below.comment.is_some()) {
            let width = rows.iter().map(|row| row.code.width()).max().unwrap_or(0) + COMMENT_GAP;
            for Row { code, comment } in rows {
                text += code;
                text.extend(comment.map(|comment| spaces(width - code.width()) + comment));
                text.push('\n');
            }
        }
        text
    }
}
