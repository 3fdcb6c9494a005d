//! `gatewalk explain`: the picture and the account of each case.

use super::cases::Selection;
use super::console::Console;
use super::options::Options;
use super::{Failure, Status, progress};
use crate::explain::{self, Depth, Findings, Verdict};
use crate::report::Explanation;
use crate::report::{self, Style, Teller, json};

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
    let (rules, mut is_first) = (options.ruleset()?, true);
    arguments.selection.for_each(&rules, options, console, u64::MAX, |case| {
        let teller = Teller { rules: &rules, case };
        inquire(teller, Depth::FULL, options, console, |findings| {
            if console.is_json {
                console.record(&json::explanation(
                    case.number,
                    &Explanation::of(teller, findings),
                    findings.answer.is_ok(),
                ));
            } else {
                console.print(if std::mem::take(&mut is_first) { "" } else { "\n" });
                console
                    .print(&teller.account(findings, Style { colour: console.colours_output, whole: arguments.whole }));
            }
            Ok(())
        })
    })
}

/// Explains a case, has `present` show that, and then reports any search that ran out.
pub fn inquire(
    teller: Teller,
    depth: Depth,
    options: &Options,
    console: &Console,
    present: impl FnOnce(&Findings) -> Result<(), Failure>,
) -> Result<Status, Failure> {
    let (Teller { rules, case }, allowance) = (teller, options.allowance());
    let depth = Depth { engine: options.engine(), ..depth };
    let findings = progress::during(
        console,
        &allowance,
        || Some(format!("explaining case {}", case.number)),
        || explain::explain(&rules.table, case, depth, &mut allowance.meter(case.spent)),
    );
    let findings = findings.map_err(|fault| crate::input::fault(rules, case, &fault))?;
    present(&findings)?;
    let unknown = match (&findings.answer, &findings.softlock) {
        (Err(stop), _) => report::stop(rules, case, stop, &allowance),
        (_, Some(Verdict::Unknown(stop))) => report::softlock_unknown(rules, case, stop, &allowance),
        _ => return Ok(Status::Done),
    };
    console.diagnose(&unknown);
    Ok(Status::Unknown)
}
