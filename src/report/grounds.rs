//! What an answer rests on, as data.

use super::Wording;
use crate::explain::Grounds;
use crate::model::{Cell, FieldValues};
use crate::query::{Fact, Shown};
use crate::support::{Limit, Meter};

/// About what a number takes as JSON.
const BYTES_AS_JSON: usize = 8;

/// A field, aggregate, `with` or question that an answer or its text rests on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ground {
    /// `spread`, `region`, `grid`, `counted`, `best`, `changed`, `question` or `number`. Later versions may add more.
    pub kind: &'static str,
    /// The part of the rules that it is.
    pub rule: String,
    /// How many of the grounds before it it lies within.
    pub depth: usize,
    /// `None` for `never`, and for what has no one value.
    pub value: Option<i64>,
    /// Those that are counted or changed, or the one that is best. Row and column from 1, in reading order.
    pub cells: Vec<[usize; 2]>,
    /// The names of its loops, with the values that decide it.
    pub names: Vec<(String, i64)>,
    /// Of a field or a grid, the rows of its values. `None` is `never`.
    pub rows: Vec<Vec<Option<i64>>>,
}

impl Wording<'_> {
    pub(super) fn grounds(self, grounds: &Grounds, meter: &mut Meter) -> Result<Vec<Ground>, Limit> {
        grounds.evidence.facts.iter().map(|fact| self.ground(fact, meter)).collect()
    }

    fn ground(self, fact: &Fact, meter: &mut Meter) -> Result<Ground, Limit> {
        let (kind, value, cells) = match &fact.shown {
            Shown::Field(_, field) if matches!(**field, FieldValues::Regions(_)) => ("region", None, &[][..]),
            Shown::Field(..) => ("spread", None, &[][..]),
            Shown::Numbers(_) => ("grid", None, &[][..]),
            Shown::Counted { value, cells, .. } => ("counted", *value, &cells[..]),
            Shown::Best { value, cell, .. } => ("best", *value, std::slice::from_ref(cell)),
            Shown::Changed { value, cells } => ("changed", value.flatten(), &cells[..]),
            Shown::Question { value, .. } => ("question", *value, &[][..]),
            Shown::Number(_, value) => ("number", *value, &[][..]),
        };
        meter.charge(cells.len() * (size_of::<[usize; 2]>() + 2 * BYTES_AS_JSON))?;
        let cells = cells.iter().filter_map(|&cell| self.case.position(cell)).collect();
        let (mut names, mut rows) = (Vec::new(), Vec::new());
        match &fact.shown {
            Shown::Field(_, field) => rows = self.rows(|cell| field.read(None, cell).ok(), meter)?,
            Shown::Numbers(values) => rows = self.rows(|cell| values[cell.index()], meter)?,
            Shown::Best { numbers, .. } => {
                names.extend(numbers.iter().map(|&(name, number)| (self.rules.table.loop_name(name).into(), number)));
            }
            _ => {}
        }
        Ok(Ground { kind, rule: self.rule_of(fact), depth: fact.depth, value, cells, names, rows })
    }

    fn rows(self, value: impl Fn(Cell) -> Option<i64>, meter: &mut Meter) -> Result<Vec<Vec<Option<i64>>>, Limit> {
        let (height, width) = (self.case.height(), self.case.width());
        meter.charge(height * (size_of::<Vec<()>>() + width * (size_of::<Option<i64>>() + BYTES_AS_JSON)))?;
        let row = |row: usize| (0..width).map(|column| value(Cell::new(row * width + column))).collect();
        Ok((0..height).map(row).collect())
    }
}
