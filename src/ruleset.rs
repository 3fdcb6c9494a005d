//! Compiled rules, and reading cases by them.

use crate::compile::{self, Text};
use crate::diagnostic::{Code, Diagnostic, Error, Excerpt, Sources, Span};
use crate::input::{Lines, Next, ReadOptions, Reader};
use crate::loader::{self, Files, NoFiles};
use crate::model::{Case, RuleId, Table};
use crate::syntax::ast;
use std::io::Read;
use std::path::Path;

/// A puzzle's rules, compiled and ready to read, solve and explain its cases.
///
/// ```
/// let rules = gatewalk::Ruleset::compile("walk.rules", "
///     ruleset walk
///     tile floor '.'
///     tile wall  '#' blocks
///     start at (1, 1)
///     goal at (height, width)
///     answer least cost
/// ")?;
/// let case = rules.case(["..#", "#.."]).build()?;
/// assert_eq!(rules.solve(&case)?.answer(), Some(3));
/// # Ok::<(), gatewalk::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Ruleset {
    pub(crate) table: Table,
    /// By rule id.
    pub(crate) spans: Vec<Span>,
    pub(crate) sources: Sources,
    pub(crate) warnings: Vec<Diagnostic>,
    pub(crate) tests: Vec<ast::Test>,
    pub(crate) test_errors: Vec<Diagnostic>,
}

impl Ruleset {
    /// Compiles rules from text, which diagnostics will call `name`. They can extend only a bundled ruleset.
    pub fn compile(name: &str, text: &str) -> Result<Self, Error> {
        compile::compile(Text { name: name.into(), path: None, bytes: text.into() }, &NoFiles)
    }

    /// Compiles a rules file, and any that it extends.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let unreadable =
            |error: std::io::Error| Diagnostic::io(Code::Unreadable, &path.as_ref().display().to_string(), &error);
        compile::compile(loader::read(path.as_ref()).map_err(unreadable)?, &Files)
    }

    /// One of the rulesets that come with gatewalk, such as `heist`.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        compile::compile(Text::bundled(name).ok_or_else(|| compile::unknown_bundled(name))?, &NoFiles)
    }

    /// The names of the bundled rulesets, in order.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        crate::bundled::names()
    }

    /// The name after `ruleset`.
    pub fn name(&self) -> &str {
        &self.table.name
    }

    /// What is legal in the rules but probably not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.warnings
    }

    /// Reads cases one at a time, laid out as the rules' `input` block says. Diagnostics will call the input `name`.
    ///
    /// At the first bad case the rest is searched for more mistakes, and one last item holds them all.
    ///
    /// ```
    /// let heist = gatewalk::Ruleset::bundled("heist")?;
    /// let error = heist.cases("input", "1\n2 2\n.#\n..\n0\n".as_bytes()).next().unwrap().unwrap_err();
    /// let first = &error.diagnostics()[0];
    /// assert_eq!((first.code(), first.line(), first.column()), ("input::unknown-glyph", Some(3), Some(2)));
    /// # Ok::<(), gatewalk::Error>(())
    /// ```
    pub fn cases<'a, R: Read + 'a>(
        &'a self,
        name: &str,
        input: R,
    ) -> impl Iterator<Item = Result<Case, Error>> + use<'a, R> {
        let mut reader =
            Some(Reader::new(self, Lines::new(input), name, ReadOptions { live: true, ..ReadOptions::default() }));
        std::iter::from_fn(move || {
            let mut case = Case::default();
            if reader.as_mut()?.next(&mut case) == Next::Case && !reader.as_ref()?.has_errors() {
                return Some(Ok(case));
            }
            Error::check(reader.take()?.finish()).err().map(Err)
        })
    }

    pub(crate) fn excerpt(&self, rule: RuleId) -> Excerpt {
        self.sources.excerpt(self.spans[rule.index()])
    }

    /// A rule as it was written, on one line.
    pub(crate) fn text_of(&self, rule: RuleId) -> String {
        self.sources.text(self.spans[rule.index()]).split_whitespace().collect::<Vec<_>>().join(" ")
    }
}
