//! Builds a case that is not read from an input.

use super::Ruleset;
use crate::compile::Rules;
use crate::diagnostic::Error;
use crate::input::CaseParts;
use crate::model::Case;

/// A case under construction; see [`Ruleset::case`].
#[derive(Clone, Debug)]
#[must_use = "call `build` to get the case"]
pub struct CaseBuilder<'a> {
    rules: &'a Rules,
    parts: CaseParts,
}

impl Ruleset {
    /// Starts a case from the rows of a bare grid, whatever the rules' `input` block says. If they read layers, an empty
    /// row ends each.
    ///
    /// ```
    /// let heist = gatewalk::Ruleset::bundled("heist")?;
    /// let case = heist.case(["***", "A$*", "***"]).holding("a").build()?;
    /// assert_eq!(heist.solve(&case)?.answer(), Some(1));
    /// # Ok::<(), gatewalk::Error>(())
    /// ```
    pub fn case(&self, rows: impl IntoIterator<Item = impl AsRef<str>>) -> CaseBuilder<'_> {
        CaseBuilder { rules: &self.rules, parts: CaseParts::of_rows(rows) }
    }
}

impl CaseBuilder<'_> {
    /// Gives an input name its value. Each one that a rule reads needs one, but for the sizes.
    pub fn set(mut self, name: &str, value: i64) -> Self {
        self.parts.values.push((name.into(), value));
        self
    }

    /// Holds these glyphs from the beginning, as a `line holding` of the input would.
    pub fn holding(mut self, glyphs: &str) -> Self {
        self.parts.holding += glyphs;
        self
    }

    /// Holds this many of a plain item from the beginning, in place of what the rules `hold` of it.
    pub fn hold(mut self, item: &str, amount: u32) -> Self {
        self.parts.held.push((item.into(), amount.into()));
        self
    }

    /// Checks the rows as an input's would be checked.
    pub fn build(self) -> Result<Case, Error> {
        self.parts.build(self.rules)
    }
}
