//! The regions of a grid. Cells that follow one another in a row of one region are a **run**, and share one label.

use super::{Cell, CellSet, Measure};

#[derive(Debug, Default)]
pub struct Regions {
    pub members: CellSet,
    /// The first cell of each run; and for each word of that, how many runs start before it.
    pub run_starts: CellSet,
    pub runs_before: Vec<u32>,
    /// By run, from 1.
    pub labels: Vec<u32>,
    pub count: usize,
    /// For each measure, by label. It is empty if no rule reads it.
    pub measures: [Vec<i64>; 3],
}

impl Regions {
    /// The run of a cell that is a member.
    #[inline]
    pub fn run(&self, cell: Cell) -> usize {
        let (word, bit) = (cell.index() / 64, cell.index() % 64);
        (self.runs_before[word] + (self.run_starts.words[word] << (63 - bit)).count_ones()) as usize - 1
    }

    /// 0 for a cell that is in none.
    #[inline]
    pub fn label(&self, cell: Cell) -> u32 {
        if self.members.contains(cell) { self.labels[self.run(cell)] } else { 0 }
    }

    #[inline]
    pub fn measure(&self, measure: Measure, cell: Cell) -> i64 {
        self.measures[measure as usize][self.label(cell) as usize]
    }

    /// The first cell of each, in order.
    pub fn first_cells(&self) -> impl Iterator<Item = Cell> {
        let mut seen = 0;
        let runs = self.run_starts.iter().zip(&self.labels);
        runs.filter_map(move |(cell, &label)| {
            let is_first = label > seen;
            seen = seen.max(label);
            is_first.then_some(cell)
        })
    }

    pub fn bytes(&self) -> usize {
        let measures: usize = self.measures.iter().map(|measure| size_of_val(&measure[..])).sum();
        2 * self.members.bytes() + size_of_val(&self.runs_before[..]) + size_of_val(&self.labels[..]) + measures
    }
}
