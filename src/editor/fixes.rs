//! Quick fixes. A diagnostic says in backticks what to type, so each such snippet is tried at its place, and is offered only
//! if the problem is then gone.

use super::{Document, Edit, Problem, edited};
use crate::diagnostic::Code;
use crate::diagnostic::words::quote;
use crate::syntax::tokens::Kind;
use std::ops::Range;

const MOST_TRIED: usize = 24;
const MOST_OFFERED: usize = 3;

pub struct Fix {
    pub title: String,
    pub edit: Edit,
}

fn snippets(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

fn fix(title: String, range: Range<usize>, text: impl Into<String>) -> Fix {
    Fix { title, edit: Edit { range, text: text.into() } }
}

impl Document<'_> {
    /// The likeliest first.
    pub fn fixes(&self, problem: &Problem) -> Vec<Fix> {
        if let Some(actual) = &problem.actual {
            return vec![fix(format!("Change to {}", quote(actual)), problem.range.clone(), actual)];
        }
        if problem.is_inherited {
            return Vec::new();
        }
        let old = self.codes_around(&problem.range);
        let mut fixes: Vec<Fix> = Vec::new();
        for fix in self.candidates(problem).into_iter().take(MOST_TRIED) {
            if fixes.len() < MOST_OFFERED
                && fixes.iter().all(|known| known.title != fix.title)
                && self.is_mended(problem, &old, &fix.edit)
            {
                fixes.push(fix);
            }
        }
        fixes
    }

    /// The lines of the file that a range touches, without the last line end.
    fn rows_around(&self, range: &Range<usize>) -> Range<usize> {
        let text = self.text();
        let start = text[..range.start].rfind('\n').map_or(0, |end| end + 1);
        start..text[range.end..].find('\n').map_or(text.len(), |length| range.end + length)
    }

    fn candidates(&self, Problem { diagnostic, range, .. }: &Problem) -> Vec<Fix> {
        let (help, rows) = (diagnostic.help().unwrap_or_default(), self.rows_around(range));
        let change = |range: Range<usize>, new: &str| fix(format!("Change to {}", quote(new)), range, new);
        match diagnostic.kind() {
            Code::SkippedText => {
                return vec![fix("Remove this line".into(), rows.start..(rows.end + 1).min(self.text().len()), "")];
            }
            Code::MissingStatement if help.contains("`ruleset ") => {
                return vec![fix("Add a `ruleset` line".into(), rows.start..rows.start, "ruleset my-puzzle\n\n")];
            }
            Code::Syntax if help.contains("`}`") && self.text()[range.clone()].ends_with('{') => {
                let after = self.lines[0].iter().skip_while(|line| line.span.start <= range.start);
                let last = after.take_while(|line| line.is_in_block).last().map_or(range.end, |line| line.span.end);
                let end = self.rows_around(&(last..last)).end;
                return vec![fix("Close the block".into(), end..end, "\n}")];
            }
            Code::MissingStatement | Code::UnreadItem => return Vec::new(),
            _ => {}
        }
        // The words that it points at come first, and then the others of its line.
        let tokens = self.line_at(range.start).map_or(&[][..], |line| &line.tokens);
        let words = tokens.iter().filter(|token| matches!(token.kind, Kind::Name(_) | Kind::Keyword));
        let words: Vec<Range<usize>> = words.map(|token| token.span.start..token.span.end).collect();
        let mut candidates = Vec::new();
        if let Some((meant, mistaken)) = help.strip_prefix("did you mean `").and_then(|rest| rest.split_once("` for `"))
        {
            let written = words.iter().filter(|&word| Some(&self.text()[word.clone()]) == mistaken.split('`').next());
            return written.map(|word| change(word.clone(), meant)).collect();
        }
        let last_word =
            words.iter().rfind(|word| range.start <= word.start && word.end <= range.end).filter(|word| *word != range);
        for snippet in snippets(help) {
            candidates.extend(last_word.into_iter().chain([range]).map(|range| change(range.clone(), snippet)));
        }
        let expected = diagnostic.message().strip_prefix("expected ").and_then(|rest| rest.split(", but").next());
        for snippet in
            expected.into_iter().flat_map(snippets).filter(|snippet| !snippet.starts_with(char::is_alphabetic))
        {
            let end_of_last = self.text()[..range.start].trim_end().len();
            let gap = if matches!(snippet, "," | ")") { "" } else { " " };
            candidates.push(fix(
                format!("Insert {}", quote(snippet)),
                end_of_last..end_of_last,
                format!("{gap}{snippet}"),
            ));
        }
        candidates
    }

    /// Those of the problems on the lines that a range touches.
    fn codes_around(&self, range: &Range<usize>) -> Vec<Code> {
        let rows = self.rows_around(range);
        let problems =
            self.problems(None).into_iter().filter(|each| (rows.start..=rows.end).contains(&each.range.start));
        problems.map(|each| each.diagnostic.kind()).collect()
    }

    /// Whether an edit leaves fewer problems on the lines of one than the `old`, and no new sort of error there.
    fn is_mended(&self, problem: &Problem, old: &[Code], edit: &Edit) -> bool {
        let after = self.with_text(&edited(self.text(), std::slice::from_ref(edit)));
        let start = problem.range.start.min(edit.range.start);
        let new = after.codes_around(&(start..start));
        let is_error = |code: &&Code| code.severity() == miette::Severity::Error;
        let own = |codes: &[Code]| codes.iter().filter(|&&code| code == problem.diagnostic.kind()).count();
        own(&new) < own(old) && new.iter().filter(is_error).all(|code| old.contains(code))
    }
}
