//! Solving, as the library offers it.

use super::Ruleset;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::model::Case;
use crate::query::{Engine, Solver};
use crate::report;
use crate::support::{Allowance, DEFAULT_MEMORY};
use std::fmt;
use std::time::Duration;

/// What a search may use before its answer is unknown. The default is 2 GiB and no limit of time.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Limits {
    memory: usize,
    timeout: Option<Duration>,
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: DEFAULT_MEMORY, timeout: None }
    }
}

impl Limits {
    /// At most this many bytes for the states of a search.
    pub fn max_memory(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// At most this long for a search.
    pub fn timeout(self, time: Duration) -> Self {
        Self { timeout: Some(time), ..self }
    }

    pub(crate) fn allowance(self) -> Allowance {
        Allowance::new(self.memory, self.timeout)
    }
}

/// The answer to a case. It displays as the line that the rules `print`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome {
    answer: Option<i64>,
    text: String,
}

impl Outcome {
    /// `None` when no route reaches the goal, or the answer is `never`. For `answer solvable` it is otherwise 1.
    pub fn answer(&self) -> Option<i64> {
        self.answer
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&self.text)
    }
}

impl Ruleset {
    /// Solves a case within the default [`Limits`].
    pub fn solve(&self, case: &Case) -> Result<Outcome, Error> {
        self.solve_within(case, Limits::default())
    }

    /// Solves a case. It fails if a rule does, as by dividing by zero, or if the search runs out of its limits, which
    /// [`Error::is_unknown`] tells apart.
    ///
    /// ```
    /// use gatewalk::{Limits, Ruleset};
    ///
    /// let vault = Ruleset::bundled("vault")?;
    /// let case = vault.case(["b.A.@.a"]).build()?;
    /// assert_eq!(vault.solve_within(&case, Limits::default().max_memory(1 << 20))?.to_string(), "8");
    /// assert!(vault.solve_within(&case, Limits::default().max_memory(0)).unwrap_err().is_unknown());
    /// # Ok::<(), gatewalk::Error>(())
    /// ```
    pub fn solve_within(&self, case: &Case, limits: Limits) -> Result<Outcome, Error> {
        self.check_owns(case)?;
        let table = &self.rules.table;
        let allowance = limits.allowance();
        let mut text = String::new();
        let printed = Solver::new(table, Engine::Auto)
            .print(case, &mut text, &mut allowance.meter(case.spent))
            .map_err(|stop| report::stop(&self.rules, case, &stop, &allowance))?;
        Ok(Outcome { answer: printed.answer, text })
    }

    pub(crate) fn check_owns(&self, case: &Case) -> Result<(), Diagnostic> {
        if case.ruleset == self.rules.table.identity && case.grid.area() > 0 {
            return Ok(());
        }
        let error =
            Diagnostic::new(Code::OtherRuleset, format!("this case was not read or built by {}", quote(self.name())));
        Err(error.advise("a case stores its cells by the glyphs of one ruleset; read it again with this one"))
    }
}
