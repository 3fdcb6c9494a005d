//! `gatewalk explain`: the picture and the account of each case.

use super::cases::{ByDefault, Selection};
use super::console::Console;
use super::options::Options;
use super::{Failure, Status, progress};
use crate::explain::{self, Depth, Findings, Verdict};
use crate::report::{self, Style, Wording, json};
use crate::support::Meter;

/// Say how a case is solved, why anything is out of reach, and whether a player can get stuck
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk explain input.txt --case 2
  gatewalk explain -r small-keys level.txt --format json")]
pub struct Arguments {
    #[command(flatten)]
    selection: Selection,
    /// Draw all of a large grid
    #[arg(long)]
    whole: bool,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = options.ruleset()?;
    let style = Style { whole: arguments.whole, ..console.style };
    let mut separator = "";
    arguments.selection.for_each(&rules, options, console, ByDefault::All, |case| {
        let wording = Wording { rules: &rules, case };
        explain_case(wording, Depth::FULL, options, console, |findings, meter| {
            if console.is_json {
                let explanation = wording.explanation(findings, meter);
                console.record(&json::explanation(case.number, &explanation, findings));
            } else {
                console.print(&format!("{separator}{}", wording.account(findings, style)));
                separator = "\n";
            }
            Ok(())
        })
    })
}

/// Explains a case, has `present` show the findings, and then reports any search that ran out.
pub fn explain_case(
    wording: Wording,
    depth: Depth,
    options: &Options,
    console: &Console,
    present: impl FnOnce(&Findings, &mut Meter) -> Result<(), Failure>,
) -> Result<(), Failure> {
    let Wording { rules, case } = wording;
    let allowance = options.allowance();
    let depth = Depth { engine: options.engine(), ..depth };
    let meter = &mut allowance.meter(case.spent);
    let activity = format!("explaining case {}", case.number);
    let findings = progress::during(console, options, &activity, || explain::explain(&rules.table, case, depth, meter))
        .map_err(|fault| crate::input::fault(rules, case, &fault))?;
    present(&findings, meter)?;
    if let Err(stop) = &findings.answer {
        console.diagnose(&report::stop(rules, case, stop, allowance));
    } else if let Some(Verdict::Unknown(stop)) = &findings.softlock {
        console.diagnose(&report::softlock_unknown(rules, case, stop, allowance));
    }
    Ok(())
}
