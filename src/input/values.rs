//! Values for input names and items that come from a flag, a test or the library, and not from the input.

use crate::diagnostic::words::{closest, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{InputId, ItemId, Slot, Table};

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
        Some(item) => Ok(Slot { item: ItemId::new(item), ordinal: 0 }),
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
