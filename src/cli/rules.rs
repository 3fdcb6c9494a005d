//! `gatewalk rules`: lists the bundled rulesets, or prints one.

use super::console::Console;
use super::options::{Options, find_rules};
use super::{Failure, Status};
use crate::compile::bundled::{self, summary};
use crate::report;
use std::path::PathBuf;

/// List the bundled rulesets, or print one's source or compiled table
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  gatewalk rules
  gatewalk rules vault > my.rules      save one to edit
  gatewalk rules my.rules --table")]
pub struct Arguments {
    /// A bundled ruleset, or a .rules file
    #[arg(value_name = "NAME_OR_PATH", conflicts_with = "rules")]
    name: Option<PathBuf>,
    /// Print each glyph's gate, effects and cost, and the moves
    #[arg(long)]
    table: bool,
}

#[derive(serde::Serialize)]
#[serde(tag = "type", rename = "ruleset")]
struct Record<'a> {
    name: &'a str,
    summary: &'a str,
    source: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    table: Option<&'a str>,
}

pub fn run(arguments: &Arguments, options: &Options, console: &Console) -> Result<Status, Failure> {
    if arguments.name.is_none() && options.rules.is_none() && !arguments.table {
        let width = bundled::names().map(str::len).max().unwrap_or(0);
        for &(name, source) in bundled::RULESETS {
            let summary = summary(source);
            if console.is_json {
                console.record(&Record { name, summary, source, table: None })
            } else {
                console.print(&format!("{name:width$}  {summary}\n"))
            }
        }
        return Ok(Status::Done);
    }
    let rules = arguments.name.as_deref().map_or_else(|| options.ruleset(), find_rules)?;
    let source = &format!("{}\n", rules.sources.0[0].text);
    let table = if arguments.table { Some(report::rule_table(&rules.table)) } else { None };
    if console.is_json {
        console.record(&Record { name: rules.name(), summary: summary(source), source, table: table.as_deref() });
    } else {
        console.print_untrusted(table.as_ref().unwrap_or(source));
    }
    Ok(Status::Done)
}
