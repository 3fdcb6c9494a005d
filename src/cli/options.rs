//! The options that all commands share.

use super::Failure;
use crate::compile::{self, Rules, bundled};
use crate::diagnostic::words::{closest, quote};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::{ReadOptions, check_values, input_named};
use crate::query::Engine;
use crate::support::Allowance;
use clap::{ColorChoice, ValueEnum};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

const DEFAULT_RULESET: &str = "heist";

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Options {
    /// A bundled ruleset, or a .rules file [default: heist]
    #[arg(short, long, global = true, value_name = "NAME_OR_PATH")]
    pub rules: Option<PathBuf>,
    /// Read the input as one plain grid, whatever the rules' input block says
    #[arg(long, global = true)]
    pub bare: bool,
    /// Give an input name a value; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = assignment::<i64>)]
    pub set: Vec<(String, i64)>,
    /// Plain text, or JSON Lines on standard output
    #[arg(long, global = true, value_enum, default_value_t = Format::Text)]
    pub format: Format,
    /// How to solve; the reference engine is slow, and takes no short cuts
    #[arg(long, global = true, value_enum, default_value_t = EngineChoice::Auto)]
    pub engine: EngineChoice,
    /// Cases to solve at once [default: one for each core]
    #[arg(long, global = true, value_name = "N")]
    pub threads: Option<NonZeroUsize>,
    /// Memory for all threads together, such as 200M
    #[arg(long, global = true, value_name = "SIZE", default_value = "2G", value_parser = size)]
    pub max_memory: usize,
    /// Time for each case [default: none]
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// When to use colour; auto follows the terminal and NO_COLOR
    #[arg(long, global = true, value_name = "WHEN", default_value_t = ColorChoice::Auto)]
    pub color: ColorChoice,
    /// Say on standard error which engine solved each case, and why
    #[arg(short, long, global = true)]
    pub verbose: bool,
    #[arg(skip)]
    allowance: OnceLock<Allowance>,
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

pub fn assignment<N: std::str::FromStr>(text: &str) -> Result<(String, N), &'static str> {
    const EXPECTED: &str = "expected a name and a whole number, as in `k=3`";
    let (name, value) = text.split_once('=').ok_or(EXPECTED)?;
    let value = value.trim().parse().map_err(|_| EXPECTED)?;
    Ok((name.trim().into(), value))
}

fn size(text: &str) -> Result<usize, &'static str> {
    // The leading zero lets `.5G` through.
    match parse_size::Config::new().with_binary().parse_size(format!("0{}", text.trim_start_matches([' ', '+']))) {
        Ok(bytes @ 1024..) => Ok(bytes.try_into().unwrap_or(usize::MAX)),
        Err(parse_size::Error::PosOverflow) => Ok(usize::MAX),
        _ => Err("expected a size of at least 1K, such as 200M or 4G"),
    }
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.strip_suffix('s').unwrap_or(text);
    match number.parse().map(Duration::try_from_secs_f64) {
        Ok(Ok(time)) if !time.is_zero() => Ok(time),
        _ => Err("expected a number of seconds above 0, such as 2 or 0.5"),
    }
}

/// Finds rules by a bundled name or a path. A word that could be either is refused.
pub fn find_rules(wanted: &Path) -> Result<Rules, Error> {
    let Some(name) = wanted.to_str().filter(|word| !word.contains(['/', '\\', '.'])) else {
        return load_rules(wanted);
    };
    if let Some(name) = name.strip_prefix("bundled:") {
        return Rules::bundled(name);
    }
    if bundled::source(name).is_some() {
        if wanted.is_file() {
            let message = format!("{} is both a bundled ruleset and a file here", quote(name));
            let help = format!("write `./{name}` for the file, or `bundled:{name}` for the bundled ruleset");
            return Err(Diagnostic::new(Code::AmbiguousRuleset, message).advise(help).into());
        }
        return Rules::bundled(name);
    }
    if wanted.exists() {
        return Rules::load(wanted);
    }
    let mut error = compile::unknown_bundled(name);
    if wanted.with_extension("rules").is_file() {
        error = error.advise(format!("for the file here, write `{name}.rules`"));
    }
    Err(error.into())
}

/// Loads a file. If it is missing, a bundled ruleset of much the same name may have been meant.
fn load_rules(path: &Path) -> Result<Rules, Error> {
    Rules::load(path).map_err(|error| {
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        match closest(&stem, bundled::names()) {
            Some(name) if !path.exists() => {
                error.diagnostics()[0].clone().advise(format!("for the bundled ruleset, write just `{name}`")).into()
            }
            _ => error,
        }
    })
}

impl Options {
    pub fn ruleset(&self) -> Result<Rules, Error> {
        self.rules.as_deref().map_or_else(|| Rules::bundled(DEFAULT_RULESET), find_rules)
    }

    /// The command's one allowance, which reading, solving and explaining share.
    pub fn allowance(&self) -> &Allowance {
        self.allowance.get_or_init(|| Allowance::new(self.max_memory, self.timeout))
    }

    pub fn engine(&self) -> Engine {
        match self.engine {
            EngineChoice::Auto => Engine::Auto,
            EngineChoice::Reference => Engine::Reference,
        }
    }

    pub fn reading(&self, rules: &Rules) -> Result<ReadOptions, Failure> {
        let mut values = Vec::new();
        for (name, value) in &self.set {
            values.push((input_named(&rules.table, name).map_err(Failure::usage)?, *value));
        }
        if self.bare {
            check_values(&rules.table, &values, |name| format!("give each a value, as in `--set {name}=3`"))
                .map_err(Failure::usage)?;
        }
        Ok(ReadOptions { bare: self.bare, values, allowance: self.allowance().clone(), ..ReadOptions::default() })
    }
}

#[test]
fn sizes_count_in_powers_of_1024() {
    for spelling in ["2048", "2048B", "2k", "2KB", "2 KiB", "2.K", "+2K", " 2kib", ".001953125M"] {
        assert_eq!(size(spelling), Ok(2048), "{spelling}");
    }
    assert_eq!(["1K", "1.5G", "99999999999T"].map(size), [Ok(1024), Ok(3 << 29), Ok(usize::MAX)]);
    for mistake in ["", "1023", "G", "-2G", "2X"] {
        assert!(size(mistake).is_err(), "{mistake}");
    }
}
