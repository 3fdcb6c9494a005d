//! Builds a case that is not read from an input.

use crate::diagnostic::words::{closest, list, quote};
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::{Lines, ReadOptions, Reader, hold_glyphs};
use crate::model::{Case, InputId, ItemId, Slot, Table};
use crate::ruleset::Ruleset;

/// A case under construction; see [`Ruleset::case`].
#[derive(Clone, Debug)]
#[must_use = "call `build` to get the case"]
pub struct CaseBuilder<'a> {
    rules: &'a Ruleset,
    rows: Vec<String>,
    values: Vec<(String, i64)>,
    holding: String,
    held: Vec<(String, i64)>,
}

impl Ruleset {
    /// Starts a case from the rows of a bare grid, whatever the rules' `input` block says.
    ///
    /// ```
    /// let heist = gatewalk::Ruleset::bundled("heist")?;
    /// let case = heist.case(["***", "A$*", "***"]).holding("a").build()?;
    /// assert_eq!(heist.solve(&case)?.answer(), Some(1));
    /// # Ok::<(), gatewalk::Error>(())
    /// ```
    pub fn case(&self, rows: impl IntoIterator<Item = impl AsRef<str>>) -> CaseBuilder<'_> {
        let rows = rows.into_iter().map(|row| row.as_ref().into()).collect();
        CaseBuilder { rules: self, rows, values: Vec::new(), holding: String::new(), held: Vec::new() }
    }
}

impl CaseBuilder<'_> {
    /// Gives an input name its value. Each one that a rule reads needs one, but for the sizes.
    pub fn set(mut self, name: &str, value: i64) -> Self {
        self.values.push((name.into(), value));
        self
    }

    /// Holds these glyphs from the beginning, as a `line holding` of the input would.
    pub fn holding(mut self, glyphs: &str) -> Self {
        self.holding += glyphs;
        self
    }

    /// Holds this many of a plain item from the beginning, in place of what the rules `hold` of it.
    pub fn hold(mut self, item: &str, amount: u32) -> Self {
        self.held.push((item.into(), amount.into()));
        self
    }

    /// Checks the rows as an input's would be checked.
    pub fn build(self) -> Result<Case, Error> {
        let table = &self.rules.table;
        let values = self
            .values
            .iter()
            .map(|(name, value)| Ok((input_named(table, name)?, *value)))
            .collect::<Result<Vec<_>, Diagnostic>>()?;
        check_values(table, &values, |name| format!("give it one with `.set(\"{name}\", …)`"))?;
        let mut case = Reader::new(
            self.rules,
            Lines::of_rows(&self.rows),
            "rows",
            ReadOptions { bare: true, values, ..ReadOptions::default() },
        )
        .only_case()?;
        if !self.holding.is_empty() {
            hold_glyphs(table, &self.holding, &mut case)?;
        }
        for (item, amount) in &self.held {
            case.hold(plain_item(table, item)?, *amount);
        }
        Ok(case)
    }
}

/// Says that the rules have no `what` of this name, and what they do have.
pub fn unknown<'a>(table: &Table, what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Diagnostic {
    let all = list(known.clone().map(quote), "and");
    let help = closest(name, known)
        .map(|known| format!("did you mean {}?", quote(known)))
        .or((!all.is_empty()).then(|| format!("it has {all}")));
    Diagnostic::new(Code::UnknownName, format!("{} has no {what} named {}", quote(&table.name), quote(name)))
        .advise_if(help)
}

/// An input that can be given a value. The sizes cannot: they are the grid's.
pub fn input_named(table: &Table, name: &str) -> Result<InputId, Diagnostic> {
    match table.input_named(name) {
        Some(InputId::HEIGHT | InputId::WIDTH) => {
            Err(Diagnostic::new(Code::Misplaced, format!("{} is the grid's own, and cannot be set", quote(name))))
        }
        Some(input) => Ok(input),
        None => Err(unknown(table, "input", name, table.inputs[2..].iter().map(String::as_str))),
    }
}

pub fn plain_item(table: &Table, name: &str) -> Result<Slot, Diagnostic> {
    match table.items.iter().position(|item| item.name == name) {
        Some(item) if table.items[item].is_family => Err(Diagnostic::new(
            Code::FamilyMisuse,
            format!("{} is a family, so it cannot be held by name", quote(name)),
        )
        .advise("list the glyphs that are held, as in `holding \"ab\"`")),
        Some(item) => Ok(Slot { item: ItemId::new(item), place: 0 }),
        None => Err(unknown(table, "item", name, table.items.iter().map(|item| item.name.as_str()))),
    }
}

/// Checks that a bare grid has a value for every input that a rule reads.
pub fn check_values(
    table: &Table,
    values: &[(InputId, i64)],
    advice: impl Fn(&str) -> String,
) -> Result<(), Diagnostic> {
    let read = table
        .inputs
        .iter()
        .zip(table.inputs_read())
        .enumerate()
        .skip(2)
        .filter(|(_, (name, is_read))| *is_read && *name != "size");
    let missing: Vec<&String> = read
        .filter(|&(input, _)| values.iter().all(|(given, _)| given.index() != input))
        .map(|(_, (name, _))| name)
        .collect();
    let Some(first) = missing.first() else { return Ok(()) };
    let message = format!(
        "{} reads {}, which a bare grid does not give",
        quote(&table.name),
        list(missing.iter().map(quote), "and")
    );
    Err(Diagnostic::new(Code::MissingValue, message).advise(advice(first)))
}
