//! A case that is given in parts, and not read from an input.

use super::{Lines, ReadOptions, Reader, check_values, hold_glyphs, input_named, plain_item};
use crate::compile::Rules;
use crate::diagnostic::Error;
use crate::model::Case;

#[derive(Clone, Debug, Default)]
pub struct CaseParts {
    pub rows: Vec<String>,
    pub values: Vec<(String, i64)>,
    /// Glyphs, as on a `line holding`.
    pub holding: String,
    pub held: Vec<(String, i64)>,
}

impl CaseParts {
    pub fn of_rows(rows: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { rows: rows.into_iter().map(|row| row.as_ref().into()).collect(), ..Self::default() }
    }

    /// Checks the rows as an input's would be checked.
    pub fn build(self, rules: &Rules) -> Result<Case, Error> {
        let table = &rules.table;
        let mut values = Vec::new();
        for (name, value) in &self.values {
            values.push((input_named(table, name)?, *value));
        }
        check_values(table, &values, |name| format!("give it one with `.set(\"{name}\", …)`"))?;
        let options = ReadOptions { bare: true, values, ..ReadOptions::default() };
        let mut case = Reader::new(rules, Lines::of_rows(&self.rows), "rows", options).only_case()?;
        if !self.holding.is_empty() {
            hold_glyphs(table, &self.holding, &mut case)?;
        }
        for (item, amount) in &self.held {
            case.hold(plain_item(table, item)?, *amount);
        }
        Ok(case)
    }
}
