//! A number for each cell, drawn over the grid: a spread as a heat map, or regions in colours.

use super::colour::Rgb;
use crate::explain::Grounds;
use crate::model::{Case, Cell, FieldValues, Loop, QueryId, Regions, Table, Term, Verb};
use crate::query::Shown;

/// The shades of a heat map.
const SHADES: i128 = 24;

/// A region that an aggregate leaves out. No other region is grey.
pub const UNCOUNTED: Rgb = Rgb([0xd9; 3]);

#[derive(Clone, Copy)]
enum Values<'a> {
    Field(&'a FieldValues),
    Printed(&'a [Option<i64>]),
}

pub struct Overlay<'a> {
    pub name: &'a str,
    values: Values<'a>,
    /// The first cells of the regions that are counted, if an aggregate goes through them.
    counted: Option<&'a [Cell]>,
}

/// The least and the greatest number in view.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scale {
    pub least: i64,
    pub most: i64,
}

/// The regions that an aggregate's here goes through, if it does.
pub fn regions_looped(table: &Table, aggregate: QueryId) -> Option<QueryId> {
    let moves_here = |each: &&Loop| !matches!(each, Loop::Numbers(_));
    match table.queries[aggregate.index()].loops().iter().rfind(moves_here) {
        Some(&Loop::Regions(id)) => Some(id),
        _ => None,
    }
}

/// The first aggregate that is drawn and has cells, with those.
pub fn counted(grounds: &Grounds) -> Option<(QueryId, &[Cell])> {
    grounds.evidence.drawn().find_map(|shown| match shown {
        Shown::Counted { id, cells, .. } if !cells.is_empty() => Some((*id, &cells[..])),
        _ => None,
    })
}

impl<'a> Overlay<'a> {
    pub fn of(table: &'a Table, grounds: &'a Grounds) -> Option<Self> {
        match &grounds.field()?.shown {
            Shown::Field(id, field) => {
                let counted = counted(grounds).filter(|&(by, _)| regions_looped(table, by) == Some(*id));
                let name = table.queries[id.index()].name.as_deref()?;
                Some(Self { name, values: Values::Field(field), counted: counted.map(|(_, cells)| cells) })
            }
            Shown::Numbers(values) => Some(Self { name: "as printed", values: Values::Printed(values), counted: None }),
            _ => None,
        }
    }

    /// The first spread that a rule compares with the cost, such as a fire.
    pub fn of_clock(table: &'a Table, case: &'a Case) -> Option<Self> {
        let timed =
            || table.clauses().filter(|clause| clause.verb == Verb::After || clause.reads(|term| *term == Term::Cost));
        let is_read = |id| timed().any(|clause| clause.reads(|term| term.query() == Some(id)));
        let mut fields = case.derived.fields();
        let (id, field) = fields.find(|&(id, field)| matches!(field, FieldValues::Distances(_)) && is_read(id))?;
        Some(Self { name: table.queries[id.index()].name.as_deref()?, values: Values::Field(field), counted: None })
    }

    pub fn regions(&self) -> Option<&'a Regions> {
        if let Values::Field(FieldValues::Regions(regions)) = self.values { Some(regions) } else { None }
    }

    /// `None` for `never`, and for a cell that is in no region.
    pub fn value(&self, cell: Cell) -> Option<i64> {
        match self.values {
            Values::Field(FieldValues::Regions(regions)) if regions.label(cell) == 0 => None,
            Values::Field(field) => field.read(None, cell).ok(),
            Values::Printed(values) => values[cell.index()],
        }
    }

    /// What it means that a cell has no value.
    pub fn blank(&self) -> &'static str {
        if self.regions().is_some() { "in no region" } else { "never" }
    }

    /// `None` if none of the cells has a value.
    pub fn scale(&self, cells: impl Iterator<Item = Cell>) -> Option<Scale> {
        let values = cells.filter_map(|cell| self.value(cell));
        let scales = values.map(|value| Scale { least: value, most: value });
        scales.reduce(|known, new| Scale { least: known.least.min(new.least), most: known.most.max(new.most) })
    }

    pub fn colour(&self, value: i64, scale: Scale) -> Rgb {
        let Some(regions) = self.regions() else { return scale.heat(value) };
        let is_among =
            |firsts: &[Cell]| firsts.binary_search_by_key(&value, |&cell| regions.label(cell).into()).is_ok();
        if self.counted.is_none_or(is_among) { region_colour(value) } else { UNCOUNTED }
    }

    /// At most so many colours for a legend, in the order of their values.
    pub fn samples(&self, scale: Scale, most: usize) -> Vec<Rgb> {
        if self.regions().is_some() {
            return (scale.least..=scale.most).take(most).map(region_colour).collect();
        }
        let steps = scale.length().min(most as i128 - 1);
        let value = |step: i128| (i128::from(scale.least) + scale.length() * step / steps.max(1)) as i64;
        (0..=steps).map(|step| scale.heat(value(step))).collect()
    }
}

fn region_colour(label: i64) -> Rgb {
    // The palette's pale yellow is too like the ground, and its grey is for what is not counted.
    const USED: [usize; 10] = [0, 3, 4, 5, 6, 2, 11, 9, 10, 7];
    Rgb(colorous::SET3[USED[(label as usize - 1) % USED.len()]].as_array())
}

impl Scale {
    fn length(self) -> i128 {
        i128::from(self.most) - i128::from(self.least)
    }

    /// Its lightness falls as the value rises, so it reads in grey too. The palest shades are left to the ground, and
    /// the darkest are left out so that black can be read on all.
    fn heat(self, value: i64) -> Rgb {
        let shade = (i128::from(value) - i128::from(self.least)) * (SHADES - 1) / self.length().max(1);
        let share = 0.08 + 0.58 * shade as f64 / (SHADES - 1) as f64;
        Rgb(colorous::YELLOW_ORANGE_RED.eval_continuous(share).as_array())
    }

    /// "0..8", or "3".
    pub fn ends(self) -> String {
        if self.least == self.most { self.least.to_string() } else { format!("{}..{}", self.least, self.most) }
    }
}
