//! Values for input names and items that come from a flag, a test or the library, and not from the input.

use crate::diagnostic::words::{closest, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{InputId, ItemId, Slot, Table};

/// Says that the rules have no `what` of this name, and what they do have.
pub fn unknown<'a>(table: &Table, what: &str, name: &str, known: impl Iterator<Item = &'a str> + Clone) -> Diagnostic {
    let error =
        Diagnostic::new(Code::UnknownName, format!("{} has no {what} named {}", quote(&table.name), quote(name)));
    let all = list(known.clone().map(quote), "and");
    match closest(name, known) {
        Some(closest) => error.advise(format!("did you mean {}?", quote(closest))),
        None if all.is_empty() => error,
        None => error.advise(format!("it has {all}")),
    }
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
    let names = table.items.iter().map(|item| item.name.as_str());
    let Some(item) = names.clone().position(|known| known == name) else {
        return Err(unknown(table, "item", name, names));
    };
    if table.items[item].is_family {
        let message = format!("{} is a family, so it cannot be held by name", quote(name));
        let help = "list the glyphs that are held, as in `holding \"ab\"`";
        return Err(Diagnostic::new(Code::FamilyMisuse, message).advise(help));
    }
    Ok(Slot { item: ItemId::new(item), ordinal: 0 })
}

/// Checks that a bare grid has a value for every input that a rule reads.
pub fn check_values(
    table: &Table,
    values: &[(InputId, i64)],
    advice: impl Fn(&str) -> String,
) -> Result<(), Diagnostic> {
    let missing = needed_values(table).into_iter().filter(|&input| values.iter().all(|&(given, _)| given != input));
    let names: Vec<&String> = missing.map(|input| &table.inputs[input.index()]).collect();
    let Some(first) = names.first() else { return Ok(()) };
    let listed = list(names.iter().map(quote), "and");
    let message = format!("{} reads {listed}, which a bare grid does not give", quote(&table.name));
    Err(Diagnostic::new(Code::MissingValue, message).advise(advice(first)))
}

/// The input names that the rules read, and that a bare grid does not give.
pub fn needed_values(table: &Table) -> Vec<InputId> {
    let is_read = table.inputs_read();
    let is_size = |input: InputId| {
        matches!(table.inputs[input.index()].as_str(), "height" | "width" | "size")
            || table.depth_input() == Some(input)
    };
    let inputs = (0..table.inputs.len()).map(InputId::new);
    inputs.filter(|&input| is_read[input.index()] && !table.is_let(input) && !is_size(input)).collect()
}
