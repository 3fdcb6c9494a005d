//! Compiled rules, and reading cases by them.

use crate::compile::{Rules, bundled};
use crate::diagnostic::{Diagnostic, Error};
use crate::input::{Lines, Next, ReadOptions, Reader};
use crate::model::Case;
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
    pub(super) rules: Rules,
}

impl Ruleset {
    /// Compiles rules from text, which diagnostics will call `name`. They can extend only a bundled ruleset.
    pub fn compile(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self { rules: Rules::compile(name, text)? })
    }

    /// Compiles a rules file, and any that it extends.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self { rules: Rules::load(path.as_ref())? })
    }

    /// One of the rulesets that come with gatewalk, such as `heist`.
    pub fn bundled(name: &str) -> Result<Self, Error> {
        Ok(Self { rules: Rules::bundled(name)? })
    }

    /// The names of the bundled rulesets, in order.
    pub fn bundled_names() -> impl Iterator<Item = &'static str> {
        bundled::names()
    }

    /// The name after `ruleset`.
    pub fn name(&self) -> &str {
        self.rules.name()
    }

    /// What is legal in the rules but probably not what was meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.rules.warnings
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
        let options = ReadOptions { live: true, ..ReadOptions::default() };
        let mut unfinished = Some(Reader::new(&self.rules, Lines::new(input), name, options));
        std::iter::from_fn(move || {
            let reader = unfinished.as_mut()?;
            let mut case = Case::default();
            if reader.next(&mut case) == Next::Case && !reader.has_errors() {
                return Some(Ok(case));
            }
            let problems = unfinished.take()?.finish();
            Error::check(problems).err().map(Err)
        })
    }
}
