//! Decodes and parses a rules file and each ancestor that `extends` names.

use super::bundled;
use crate::diagnostic::words::{closest, quote};
use crate::diagnostic::{Code, Diagnostic, Source, Sources, Span};
use crate::support::encoding;
use crate::support::limits::{MAX_ANCESTORS, MAX_RULES_BYTES};
use crate::syntax::ast::{Parent, Spanned, Statement};
use crate::syntax::{self, Parsed};
use std::io::{self, Read};
use std::path::PathBuf;

/// A rules file as it was stored.
pub struct Text {
    /// What diagnostics call it.
    pub name: String,
    /// Where it is, if it is a file. Two paths to one file must be equal.
    pub path: Option<PathBuf>,
    /// At least one byte past the limit, if it is too large.
    pub bytes: Vec<u8>,
}

pub trait Loader {
    /// The file that `child` names with `extends "path"`.
    fn beside(&self, child: &Text, path: &str) -> io::Result<Text>;
}

impl Text {
    pub fn bundled(name: &str) -> Option<Self> {
        Some(Self { name: format!("{name} (bundled)"), path: None, bytes: bundled::source(name)?.into() })
    }
}

pub fn unknown_bundled(name: &str) -> Diagnostic {
    let suggestion = closest(name, bundled::names()).map(|known| format!("did you mean {}?", quote(known)));
    Diagnostic::new(Code::UnknownRuleset, format!("no bundled ruleset is named {}", quote(name)))
        .advise(suggestion.unwrap_or_else(|| "`gatewalk rules` lists the bundled rulesets".into()))
}

/// The file, then its ancestors, in the order of `sources`.
pub fn load(mut text: Text, loader: &dyn Loader, sources: &mut Sources) -> Result<Vec<Parsed>, Vec<Diagnostic>> {
    let mut chain = Vec::new();
    let mut links: Vec<(Option<PathBuf>, Span)> = Vec::new();
    loop {
        decode(&text, sources).map_err(|error| vec![error])?;
        let parsed = syntax::parse(sources, chain.len());
        if parsed.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(parsed.diagnostics);
        }
        let parent = parsed.file.statements.iter().find_map(|statement| match &statement.node {
            Statement::Ruleset { parent, .. } => parent.clone(),
            _ => None,
        });
        chain.push(parsed);
        let Some(Spanned { node: parent, span }) = parent else { return Ok(chain) };
        let named_here = |error: Diagnostic| vec![error.label(sources.excerpt(span), "named here")];
        links.push((text.path.clone(), span));
        text = match parent {
            Parent::Bundled(name) => Text::bundled(&name).ok_or_else(|| {
                named_here(unknown_bundled(&name).advise(format!(
                    "to extend a file, quote its path: {}",
                    quote(format!("extends \"{name}.rules\""))
                )))
            })?,
            Parent::Path(path) => loader.beside(&text, &path).map_err(|error| {
                let unquoted = bundled::source(&path)
                    .map(|_| format!("for the bundled ruleset, leave out the quotes: `extends {path}`"));
                named_here(Diagnostic::io(Code::Unreadable, &quote(&path), &error).advise_if(unquoted))
            })?,
        };
        if let Some(first) = links.iter().position(|(path, _)| path.is_some() && *path == text.path) {
            let cycle =
                Diagnostic::new(Code::ExtendsCycle, format!("{} extends itself", quote(&sources.0[first].name)));
            let cycle = cycle.label(sources.excerpt(span), "this closes the cycle");
            let earlier = links[first..links.len() - 1].iter();
            let cycle = earlier.fold(cycle, |cycle, &(_, span)| cycle.label(sources.excerpt(span), "by way of this"));
            return Err(vec![cycle.advise("one ruleset in the chain must extend nothing, or a bundled ruleset")]);
        }
        if chain.len() == MAX_ANCESTORS {
            return Err(named_here(Diagnostic::new(
                Code::TooDeep,
                format!("a chain of `extends` holds at most {MAX_ANCESTORS} rulesets"),
            )));
        }
    }
}

/// Adds the text to `sources`, as UTF-8 with line feeds.
fn decode(text: &Text, sources: &mut Sources) -> Result<(), Diagnostic> {
    let name = quote(&text.name);
    let mut bytes = Vec::new();
    encoding::Decoder::new(&text.bytes[..]).read_to_end(&mut bytes).expect("memory can be read");
    if encoding::looks_binary(&bytes) {
        return Err(Diagnostic::new(Code::Binary, format!("{name} is not a text file")).in_file(&text.name));
    }
    if text.bytes.len() > MAX_RULES_BYTES {
        let message = format!("{name} is larger than the {} MiB allowed for rules", MAX_RULES_BYTES >> 20);
        return Err(Diagnostic::new(Code::RulesTooLarge, message)
            .in_file(&text.name)
            .advise("is it an input? `--rules` takes the rules file"));
    }
    let tidy = |text: &str| text.replace("\r\n", "\n").replace('\r', "\n");
    let whole = tidy(
        String::from_utf8_lossy(&bytes).trim_end_matches(|symbol: char| symbol == '\u{1a}' || symbol.is_whitespace()),
    );
    sources.0.push(Source { name: text.name.clone(), path: text.path.clone(), text: whole });
    let Err(error) = std::str::from_utf8(&bytes) else { return Ok(()) };
    let start = tidy(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])).len();
    let span = Span { source: sources.0.len() - 1, start, end: start + char::REPLACEMENT_CHARACTER.len_utf8() };
    Err(Diagnostic::new(Code::NotUtf8, format!("the byte 0x{:02X} is not UTF-8", bytes[error.valid_up_to()]))
        .label(sources.excerpt(span), "not a character")
        .advise("save the file as UTF-8"))
}
