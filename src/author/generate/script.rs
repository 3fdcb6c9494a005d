//! A case as its file gives it, and what the reader makes of that.

use super::coordinates::{Need, named_cells, whole_topology, written_cell};
use super::{Generator, Size, writer};
use crate::input::{Lines, Next, ReadOptions, Reader};
use crate::model::{Case, Origin, Part};
use crate::support::Spent;

/// The numbers on one of the `lines`.
pub type Line = Vec<i64>;

/// What a file says of one case.
#[derive(Clone, Debug)]
pub struct Script {
    /// Its grid is the one that is written, and of a `grid of` only the size counts. Its values are those that rules
    /// read, so `height` and `width` are the finished grid's.
    pub sheet: Case,
    /// By part of the layout.
    pub lines: Vec<Vec<Line>>,
    /// Rows stop short where `padded` would fill them.
    pub is_ragged: bool,
}

/// A case, with the script from which it was read.
#[derive(Clone, Debug)]
pub struct Sample {
    pub case: Case,
    pub(super) script: Script,
    /// About how much it took to find.
    pub work: u64,
}

impl Sample {
    /// Of the grid as it is written.
    pub fn size(&self) -> Size {
        let topology = self.script.sheet.grid.topology;
        Size { depth: topology.depth(), height: topology.rows(), width: topology.width }
    }
}

impl Generator<'_> {
    /// Reads a script strictly. It fails, with the reason, if the rules' input may not hold it.
    pub(super) fn read_back(&self, script: Script) -> Result<Sample, String> {
        let table = &self.rules.table;
        let has = |wanted: fn(&Part) -> bool| self.layout.parts.iter().any(wanted);
        // A file holds as many cases as its count allows at least. Where a case's end can be mistaken, a second shows it.
        let may_run_on = has(|part| matches!(part, Part::Lines { .. }))
            || !self.layout.comments.is_empty()
            || self.layout.is_layered();
        let (fewest, most) = self.case_counts().into_inner();
        let copies = if may_run_on { 2.clamp(fewest, most) } else { fewest };
        let text = writer::write(table, &self.layout, &vec![&script; copies as usize]);

        let sheet = &script.sheet;
        let is_unwritten = |input| self.recipe.is_bare || table.is_let(input);
        let fields = table.layout.fields().filter(|field| !field.sizes_grid()).map(|field| field.input);
        let unwritten = fields.chain(sheet.given.iter().copied()).filter(|&input| is_unwritten(input));
        let values = unwritten.map(|input| (input, sheet.values[input.index()])).collect();
        let options = ReadOptions { strict: true, bare: self.recipe.is_bare, values, ..ReadOptions::default() };
        let mut reader = Reader::new(self.rules, Lines::new(text.as_bytes()), "draft", options);
        let mut case = Case::default();
        let is_built = has(|part| matches!(part, Part::Filled { .. } | Part::Lines { .. } | Part::Put(_)));
        let is_faithful = (0..copies).all(|_| {
            reader.next(&mut case) == Next::Case
                && case.grid.topology == whole_topology(sheet)
                && case.holding == sheet.holding
                && (is_built || has_copies_of(&case, sheet))
        }) && reader.next(&mut Case::default()) == Next::End;

        if let Some(error) = reader.finish().iter().find(|found| found.is_error()) {
            Err(error.message().into())
        } else if !is_faithful {
            Err("it would be read back as another grid".into())
        } else if named_cells(table, &case).any(|named| named == (None, Need::Required)) {
            Err("a cell that the rules name is off the grid".into())
        } else {
            let case = Case { number: sheet.number, origin: Origin::default(), spent: Spent::default(), ..case };
            Ok(Sample { case, script, work: 0 })
        }
    }
}

fn has_copies_of(case: &Case, sheet: &Case) -> bool {
    case.grid == sheet.grid
        || case.grid.topology.all().all(|cell| case.grid.glyph(cell) == sheet.grid.glyph(written_cell(sheet, cell)))
}

/// An input with just this case, if the rules' layout can state it as it is.
#[cfg(feature = "playground")]
pub fn input_text(rules: &crate::compile::Rules, case: &Case) -> Option<String> {
    let layout = &rules.table.layout;
    let script = Script { sheet: case.clone(), lines: vec![Vec::new(); layout.parts.len()], is_ragged: false };
    let text = writer::write(&rules.table, layout, &[&script]);
    let read = Reader::new(rules, Lines::new(text.as_bytes()), "", ReadOptions::default()).only_case().ok()?;
    (read.grid == case.grid && read.values == case.values && read.holding == case.holding).then_some(text)
}
