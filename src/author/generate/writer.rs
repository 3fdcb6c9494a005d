//! Writes cases in a ruleset's own layout, as `check --strict` wants them.

use crate::model::{Case, Framing, GridStyle, Layout, Part, Table};

pub fn write(table: &Table, layout: &Layout, cases: &[Case]) -> String {
    let mut text = if let Framing::Counted(_) = layout.framing { format!("{}\n", cases.len()) } else { String::new() };
    // Only a blank line can end a grid whose height is not stated.
    let mut gap = "";
    for case in cases {
        for part in &layout.parts {
            text += gap;
            text += &part_text(table, case, part);
            text.push('\n');
            gap = if matches!(part, Part::Grid(_)) && layout.grid_is_open_ended() { "\n" } else { "" };
        }
    }
    if let (Framing::UntilZeros, Some(Part::Numbers(fields, _))) = (layout.framing, layout.parts.first()) {
        text += &format!("{gap}{}\n", vec!["0"; fields.len()].join(" "));
    }
    text
}

fn part_text(table: &Table, case: &Case, part: &Part) -> String {
    match part {
        Part::Numbers(fields, _) => {
            fields.iter().map(|field| case.values[field.input.index()].to_string()).collect::<Vec<_>>().join(" ")
        }
        Part::Filled { .. } | Part::Lines { .. } | Part::Put(_) => todo!("STOPGAP"),
        Part::Grid(style) => grid_text(table, case, *style),
        Part::Holding { item, none, .. } => {
            let own = case.holding.iter().filter(|(held, _)| held == item);
            let symbols: String = own.map(|&(_, glyph)| table.glyphs.get(glyph).symbol.to_string()).collect();
            if symbols.is_empty() { none.clone() } else { symbols }
        }
    }
}

fn grid_text(table: &Table, case: &Case, style: GridStyle) -> String {
    let mut symbols = case.grid.topology.all().map(|cell| table.glyph_at(case, cell).symbol.to_string()); // STOPGAP: numbers
    let rows = (0..case.height()).map(|_| symbols.by_ref().take(case.width()).collect::<String>());
    let parted = |row: &str, gap: char| row.chars().flat_map(|symbol| [gap, symbol]).skip(1).collect::<String>();
    let is_numeric =
        table.glyphs.iter().all(|(_, glyph)| glyph.symbol.character().is_none_or(|symbol| symbol.is_ascii_digit()));
    let styled = |row: String| match style {
        GridStyle::Packed => row,
        GridStyle::Spaced => parted(&row, ' '),
        GridStyle::Json if is_numeric => format!("[{}]", parted(&row, ',')),
        GridStyle::Json => serde_json::Value::String(row).to_string(),
    };
    let rows: Vec<String> = rows.map(styled).collect();
    if style == GridStyle::Json { format!("[{}]", rows.join(",")) } else { rows.join("\n") }
}
