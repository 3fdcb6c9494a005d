//! A compiled `input` block, written as a rules file would.

use super::notation::Writer;
use super::queries::escaped;
use crate::model::{
    Bounds, Field, Filling, Formula, Framing, GridStyle, Layers, Layout, Part, Put, Table, symbol_list,
};

/// The lines of the block, if it does more than read a grid and numbers as they stand.
pub fn input_block(table: &Table) -> Vec<String> {
    let Layout { framing, parts, padding, repeats, comments, .. } = &table.layout;
    let builds = |part: &Part| matches!(part, Part::Filled { .. } | Part::Lines { .. } | Part::Put(_));
    if !Writer::new(table).is_layered()
        && padding.is_none()
        && repeats.is_none()
        && comments.is_empty()
        && !parts.iter().any(builds)
    {
        return Vec::new();
    }
    let mut lines = Vec::new();
    if !comments.is_empty() {
        lines.push(format!("comments {}", comments.iter().map(|prefix| text(prefix)).collect::<Vec<_>>().join(" ")));
    }
    match *framing {
        Framing::Single => {}
        Framing::Counted(bounds) => lines.push(bounded("cases counted", bounds)),
        Framing::UntilZeros => lines.push("cases until zeros".into()),
        Framing::UntilEnd => lines.push("cases until end".into()),
    }
    lines.extend(parts.iter().map(|part| Writer::new(table).part(part)));
    let indented = lines.into_iter().map(|line| format!("    {line}"));
    ["input {".into()].into_iter().chain(indented).chain(["}".into()]).collect()
}

pub fn text(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

fn bounded(name: &str, bounds: Option<Bounds>) -> String {
    bounds.map_or(name.into(), |Bounds { least, most, .. }| format!("{name} in {least}..{most}"))
}

impl Writer<'_> {
    fn part(&self, part: &Part) -> String {
        let table = self.table;
        match part {
            Part::Numbers(fields, _) => {
                let named = |field: &Field| bounded(&table.inputs[field.input.index()], field.bounds);
                format!("line {}", fields.iter().map(named).collect::<Vec<_>>().join(", "))
            }
            Part::Grid(style) => self.grid(*style),
            Part::Holding { item, none, .. } => {
                format!("line holding {} or {}", table.items[item.index()].name, text(none))
            }
            Part::Filled { filling, size: None, .. } => format!("grid of {}{}", self.filling(filling), self.layers()),
            Part::Filled { filling, size: Some(size), .. } => {
                format!("grid of {} {}{}", self.filling(filling), self.size(size), self.layers())
            }
            Part::Lines { count, fields, put } => {
                let count = count.as_ref().map_or("all".into(), |count| self.amount(&count.expr));
                let named: Vec<String> = fields.iter().map(|field| bounded(&field.name, field.bounds)).collect();
                let locals: Vec<&str> = ["index"].into_iter().chain(fields.iter().map(|field| &*field.name)).collect();
                format!("lines {count} of {} {}", named.join(", "), Writer { locals: &locals, ..*self }.put(put))
            }
            Part::Put(put) => self.put(put),
        }
    }

    fn grid(&self, style: GridStyle) -> String {
        let mut line = String::from(match style {
            GridStyle::Packed => "grid",
            GridStyle::Spaced => "grid spaced",
            GridStyle::Json => "grid json",
        });
        if let Some(glyph) = self.table.layout.padding {
            line += &format!(" padded {}", self.filling(&Filling::Glyph(glyph)));
        }
        line += &self.layers();
        if let Some(repeats) = &self.table.layout.repeats {
            line += &format!(" repeated {}", self.size(repeats));
        }
        line
    }

    fn layers(&self) -> String {
        match &self.table.layout.layers {
            Layers::Flat => String::new(),
            Layers::All => " layers".into(),
            Layers::Counted(depth) => format!(" layers {}", self.amount(&depth.expr)),
        }
    }

    fn size(&self, [rows, columns]: &[Formula; 2]) -> String {
        format!("{} by {}", self.amount(&rows.expr), self.amount(&columns.expr))
    }

    pub(super) fn filling(&self, filling: &Filling) -> String {
        match filling {
            Filling::Glyph(glyph) => symbol_list([self.table.glyphs.get(*glyph).symbol]),
            Filling::Number(expr) => format!("({})", self.expr(expr)),
        }
    }

    fn put(&self, put: &Put) -> String {
        format!("put {} at {}", self.filling(&put.filling), self.place(&put.place))
    }
}
