//! The options that all commands share.

use super::Failure;
use crate::compile::Rules;
use crate::compile::{self, bundled};
use crate::diagnostic::words::{closest, quote};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::ReadOptions;
use crate::input::{check_values, input_named};
use crate::query::Engine;
use crate::support::Allowance;
use clap::{ColorChoice, ValueEnum};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// A bundled ruleset, or a .rules file [default: heist]
    #[arg(short, long, global = true, value_name = "NAME_OR_PATH")]
    pub rules: Option<PathBuf>,
    /// The input is one bare grid, whatever the rules' input block says
    #[arg(long, global = true)]
    pub bare: bool,
    /// Give an input name a value; may be repeated
    #[arg(long, global = true, value_name = "NAME=N", value_parser = assignment::<i64>)]
    pub set: Vec<(String, i64)>,
    /// Plain text, or JSON Lines on standard output
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// The reference engine takes no short cuts
    #[arg(long, global = true, value_enum, default_value_t = EngineChoice::Auto)]
    pub engine: EngineChoice,
    /// Cases to solve at once [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Memory for searches, all threads together, such as 200M
    #[arg(long, global = true, value_name = "SIZE", default_value = "2G", value_parser = size)]
    pub max_memory: usize,
    /// Time for the search of each case [default: none]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
    /// Say on standard error which engine solved each case, and why
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum EngineChoice {
    Auto,
    Reference,
}

pub fn assignment<N: std::str::FromStr>(text: &str) -> Result<(String, N), String> {
    let parts = text.split_once('=').and_then(|(name, value)| Some((name.trim().into(), value.trim().parse().ok()?)));
    parts.ok_or("expected a name and a whole number, as in `k=3`".into())
}

fn size(text: &str) -> Result<usize, String> {
    let (number, unit) = text.split_at(text.find(|symbol: char| symbol.is_alphabetic()).unwrap_or(text.len()));
    let unit = unit.to_ascii_uppercase();
    let power = ["", "K", "M", "G", "T"]
        .iter()
        .position(|prefix| ["", "B", "IB"].iter().any(|suffix| unit == format!("{prefix}{suffix}")));
    let bytes =
        number.trim().parse::<f64>().ok().zip(power).map(|(number, power)| number * 1024_f64.powi(power as i32));
    bytes
        .filter(|&bytes| bytes >= 1024.0)
        .map(|bytes| bytes as usize)
        .ok_or("expected a size of at least 1K, such as 200M or 4G".into())
}

pub fn seconds(text: &str) -> Result<Duration, String> {
    let time = text
        .strip_suffix('s')
        .unwrap_or(text)
        .parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.filter(|time| !time.is_zero()).ok_or("expected a number of seconds above 0, such as 2 or 0.5".into())
}

/// Finds rules by a bundled name or a path. A word that could be either is refused.
pub fn find_rules(wanted: &Path) -> Result<Rules, Error> {
    let word = wanted.to_str().filter(|word| !word.contains(['/', '\\', '.']));
    match (word, wanted.is_file()) {
        (Some(name), true) if bundled::source(name).is_some() => {
            let error = Diagnostic::new(
                Code::AmbiguousRuleset,
                format!("{} is both a bundled ruleset and a file here", quote(name)),
            );
            Err(error
                .advise(format!("write `./{name}` for the file, or `bundled:{name}` for the bundled ruleset"))
                .into())
        }
        (Some(name), _) if name.starts_with("bundled:") => Rules::bundled(&name["bundled:".len()..]),
        (Some(name), false) if bundled::source(name).is_some() => Rules::bundled(name),
        (Some(name), false) if !wanted.exists() => {
            let file =
                wanted.with_extension("rules").is_file().then(|| format!("for the file here, write `{name}.rules`"));
            Err(compile::unknown_bundled(name).advise_if(file).into())
        }
        _ if !wanted.exists() => {
            let stem = wanted.file_stem().and_then(|stem| closest(stem.to_str()?, bundled::names()));
            let missing = Rules::load(wanted).map_err(|error| error.diagnostics()[0].clone());
            Ok(missing.map_err(|error| {
                error.advise_if(stem.map(|name| format!("for the bundled ruleset, write just `{name}`")))
            })?)
        }
        _ => Rules::load(wanted),
    }
}

impl Options {
    pub fn ruleset(&self) -> Result<Rules, Error> {
        self.rules.as_deref().map_or_else(|| Rules::bundled(DEFAULT_RULESET), find_rules)
    }

    pub fn allowance(&self) -> Allowance {
        Allowance::new(self.max_memory, self.timeout)
    }

    pub fn engine(&self) -> Engine {
        match self.engine {
            EngineChoice::Auto => Engine::Auto,
            EngineChoice::Reference => Engine::Reference,
        }
    }

    pub fn reading(&self, rules: &Rules) -> Result<ReadOptions, Failure> {
        let values = self.set.iter().map(|(name, value)| Ok((input_named(&rules.table, name)?, *value)));
        let values: Vec<_> = values.collect::<Result<_, _>>().map_err(Failure::usage)?;
        if self.bare {
            check_values(&rules.table, &values, |name| format!("give each a value, as in `--set {name}=3`"))
                .map_err(Failure::usage)?;
        }
        Ok(ReadOptions { bare: self.bare, values, allowance: self.allowance(), ..ReadOptions::default() })
    }
}

const DEFAULT_RULESET: &str = "heist";
