//! Decodes and parses a rules file and each ancestor that `extends` names.

use super::bundled;
use super::loader::{Text, Unsaved, unknown_bundled};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Source, Sources, Span};
use crate::support::encoding;
use crate::support::limits::{MAX_ANCESTORS, MAX_RULES_BYTES};
use crate::syntax::ast::{Parent, Spanned, Statement};
use crate::syntax::{self, Parsed};
use std::io::Read;

/// A file, then its ancestors.
#[derive(Default)]
pub struct Chain {
    pub sources: Sources,
    pub files: Vec<Parsed>,
}

impl Chain {
    /// Of texts that have been loaded before.
    pub fn of(sources: Sources) -> Self {
        let files = sources.0.iter().enumerate().map(|(index, source)| syntax::parse(&source.text, index)).collect();
        Self { sources, files }
    }

    /// After an error, the files read until then are kept, and so are their own mistakes.
    pub fn load(&mut self, mut text: Text, unsaved: &Unsaved) -> Result<(), Diagnostic> {
        loop {
            self.decode(&text)?;
            let source = self.files.len();
            self.files.push(syntax::parse(&self.sources.0[source].text, source));
            let Some(parent) = parent_of(&self.files[source]) else { return Ok(()) };
            let named_here = |error: Diagnostic| error.label(self.sources.excerpt(parent.span), "named here");
            text = fetch(&parent.node, &text, unsaved).map_err(named_here)?;
            if let Some(first) = self.sources.0.iter().position(|read| read.path.is_some() && read.path == text.path) {
                return Err(self.cycle(first, parent.span));
            }
            if self.files.len() == MAX_ANCESTORS {
                let message = format!("a chain of `extends` holds at most {MAX_ANCESTORS} rulesets");
                return Err(named_here(Diagnostic::new(Code::TooDeep, message)));
            }
        }
    }

    fn cycle(&self, first: usize, closing: Span) -> Diagnostic {
        let message = format!("{} extends itself", quote(&self.sources.0[first].name));
        let mut error =
            Diagnostic::new(Code::ExtendsCycle, message).label(self.sources.excerpt(closing), "this closes the cycle");
        for link in self.files[first..closing.source].iter().filter_map(parent_of) {
            error = error.label(self.sources.excerpt(link.span), "by way of this");
        }
        error.advise("one ruleset in the chain must extend nothing, or a bundled ruleset")
    }

    /// Adds the text to `sources`, as UTF-8 with line feeds.
    pub fn decode(&mut self, text: &Text) -> Result<(), Diagnostic> {
        let name = quote(&text.name);
        let mut bytes = Vec::new();
        let decoded = encoding::Decoder::new(&text.bytes[..]).read_to_end(&mut bytes);
        decoded.map_err(|error| Diagnostic::io(Code::Unreadable, &text.name, &error))?;
        if encoding::looks_binary(&bytes) {
            return Err(Diagnostic::new(Code::Binary, format!("{name} is not a text file")).in_file(&text.name));
        }
        if text.bytes.len() > MAX_RULES_BYTES {
            let message = format!("{name} is larger than the {} MiB allowed for rules", MAX_RULES_BYTES >> 20);
            return Err(Diagnostic::new(Code::RulesTooLarge, message)
                .in_file(&text.name)
                .advise("is it an input? `--rules` takes the rules file"));
        }
        let whole = with_line_feeds(&bytes);
        // Old editors end a file with Ctrl-Z.
        let whole = whole.trim_end_matches(|symbol: char| symbol == '\u{1a}' || symbol.is_whitespace());
        self.sources.0.push(Source { name: text.name.clone(), path: text.path.clone(), text: whole.into() });

        let Err(error) = std::str::from_utf8(&bytes) else { return Ok(()) };
        let (valid, invalid) = bytes.split_at(error.valid_up_to());
        let start = with_line_feeds(valid).len();
        let span = Span { source: self.files.len(), start, end: start + char::REPLACEMENT_CHARACTER.len_utf8() };
        Err(Diagnostic::new(Code::NotUtf8, format!("the byte 0x{:02X} is not UTF-8", invalid[0]))
            .label(self.sources.excerpt(span), "not a character")
            .advise("the file is in another encoding, such as Windows-1252, Shift-JIS or CP949; save it as UTF-8"))
    }
}

fn with_line_feeds(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace("\r\n", "\n").replace('\r', "\n")
}

pub fn parent_of(parsed: &Parsed) -> Option<&Spanned<Parent>> {
    parsed.file.statements.iter().find_map(|statement| match &statement.node {
        Statement::Ruleset { parent, .. } => parent.as_ref(),
        _ => None,
    })
}

fn fetch(parent: &Parent, child: &Text, unsaved: &Unsaved) -> Result<Text, Diagnostic> {
    match parent {
        Parent::Bundled(name) => Text::bundled(name).ok_or_else(|| {
            let quoted = quote(format!("extends \"{name}.rules\""));
            unknown_bundled(name).advise(format!("to extend a file, quote its path: {quoted}"))
        }),
        Parent::Path(path) => child.beside(path, unsaved).map_err(|error| {
            let error = Diagnostic::io(Code::Unreadable, &quote(path), &error);
            match bundled::source(path) {
                Some(_) => error.advise(format!("for the bundled ruleset, leave out the quotes: `extends {path}`")),
                None => error,
            }
        }),
    }
}
