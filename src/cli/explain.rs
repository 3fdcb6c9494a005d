//! `gatewalk explain`: the picture and the account of each case.

use super::cases::{ByDefault, Selection};
use super::console::Console;
use super::options::Options;
use super::watch::Watch;
use super::{Failure, Status, progress};
use crate::diagnostic::words::{list, quote};
use crate::explain::{self, Depth, FieldChoice, Findings, Verdict};
use crate::model::Table;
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
    pub selection: Selection,
    #[command(flatten)]
    drawing: Drawing,
    #[command(flatten)]
    pub watch: Watch,
}

/// What a picture takes in.
#[derive(clap::Args)]
pub struct Drawing {
    /// Draw all of a large grid
    #[arg(long)]
    pub whole: bool,
    /// Draw this spread or region, in place of the first that is read
    #[arg(long, value_name = "NAME")]
    field: Option<String>,
    /// Draw the tiles, with no spread or region over them
    #[arg(long, conflicts_with = "field")]
    no_field: bool,
}

impl Drawing {
    pub fn field(&self, table: &Table) -> Result<FieldChoice, Failure> {
        let Some(wanted) = &self.field else {
            return Ok(if self.no_field { FieldChoice::None } else { FieldChoice::First });
        };
        if let Some((id, _)) = table.fields().find(|(_, name)| name == wanted) {
            return Ok(FieldChoice::Named(id));
        }
        let tip = match list(table.fields().map(|(_, name)| quote(name)), "and") {
            names if names.is_empty() => "the rules have none; define one, as in `region island of land`".into(),
            names => format!("the rules have {names}"),
        };
        Err(Failure::with_tip(format!("no spread or region is named {}", quote(wanted)), tip))
    }
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    let rules = options.ruleset()?;
    let style = Style { whole: arguments.drawing.whole, ..console.style };
    let depth = Depth { field: arguments.drawing.field(&rules.table)?, ..Depth::FULL };
    let mut separator = "";
    arguments.selection.for_each(&rules, options, console, ByDefault::All, |case| {
        let wording = Wording { rules: &rules, case };
        explain_case(wording, depth, options, console, |findings, meter| {
            if console.is_json {
                let explanation = wording.explanation(findings, meter);
                console.record(&json::explanation(&rules.table, case, &explanation, findings));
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
    } else if let Some(stop) = &findings.grounds.unknown {
        console.diagnose(&report::grounds_unknown(rules, case, stop, allowance));
    } else if let Some(Verdict::Unknown(stop)) = &findings.softlock {
        console.diagnose(&report::softlock_unknown(rules, case, stop, allowance));
    }
    Ok(())
}
