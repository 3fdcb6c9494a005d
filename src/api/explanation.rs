//! Explanations, as the library offers them.

use super::{Limits, Ruleset};
use crate::diagnostic::Error;
use crate::explain::{self, Depth};
use crate::model::Case;
use crate::report::{self, Explanation, Style, Wording};

impl Ruleset {
    /// Explains a case. It fails where [`solve_within`](Self::solve_within) would.
    ///
    /// ```
    /// use gatewalk::{Limits, Ruleset};
    ///
    /// let heist = Ruleset::bundled("heist")?;
    /// let case = heist.case(["*****", ".$A$*", "*****"]).build()?;
    /// let explanation = heist.explain(&case, Limits::default())?;
    /// assert_eq!(explanation.answer, Some(1));
    /// let missed = &explanation.unreached.unwrap()[0];
    /// assert_eq!((missed.cell, missed.reason), ([2, 4], "key-missing"));
    /// # Ok::<(), gatewalk::Error>(())
    /// ```
    pub fn explain(&self, case: &Case, limits: Limits) -> Result<Explanation, Error> {
        self.check_owns(case)?;
        let allowance = limits.allowance();
        let wording = Wording { rules: &self.rules, case };
        let meter = &mut allowance.meter(case.spent);
        let findings = explain::explain(&self.rules.table, case, Depth::FULL, meter)
            .map_err(|fault| crate::input::fault(&self.rules, case, &fault))?;
        if let Err(stop) = &findings.answer {
            return Err(report::stop(&self.rules, case, stop, &allowance).into());
        }
        Ok(Explanation { text: wording.account(&findings, Style::default()), ..wording.explanation(&findings, meter) })
    }
}
