//! A case's grid as kinds, and where each way lands on it.

use super::bound::{Ask, Bound, Form, Kind, OUTSIDE, Site, marks_read};
use crate::model::{Case, Cell, Cells, Direction, Fault, GlyphId, Grid, Start, Table, Term, Travel, WayId};
use std::cell::OnceCell;

pub struct Board<'a> {
    pub bound: Bound<'a>,
    pub case: &'a Case,
    /// Each cell's kind.
    pub cells: Cells,
    twins: OnceCell<Twins>,
}

/// The cells of each glyph that some `twin` move serves.
pub struct Twins(Vec<Vec<Cell>>);

impl Twins {
    pub fn new(bound: &Bound, case: &Case) -> Self {
        let mut groups = Vec::new();
        for way in &bound.ways {
            let Form::Twin(tile) = way.form else { continue };
            let glyphs = &bound.table.tiles[tile.index()].glyphs;
            groups.resize(bound.table.glyphs.id_count(), Vec::new());
            if glyphs.iter().all(|glyph| groups[glyph.index()].is_empty()) {
                bound
                    .table
                    .cells_of(glyphs, case)
                    .into_iter()
                    .for_each(|cell| groups[case.grid.glyph(cell).index()].push(cell));
            }
        }
        Self(groups)
    }

    pub fn of(&self, glyph: GlyphId) -> &[Cell] {
        self.0.get(glyph.index()).map_or(&[], Vec::as_slice)
    }

    pub fn all(&self) -> impl Iterator<Item = Cell> {
        self.0.iter().flatten().copied()
    }
}

/// How many cells have each code below `codes`.
pub fn census(cells: &Cells, codes: usize) -> Vec<usize> {
    let mut counts = vec![0; codes];
    match cells {
        Cells::Narrow(bytes) => {
            // Eight tallies in turn, so that a run of one byte does not wait on itself.
            let mut tallies = [[0_u32; 256]; 8];
            let (chunks, tail) = bytes.as_chunks::<8>();
            for chunk in chunks {
                tallies.iter_mut().zip(chunk).for_each(|(tally, &byte)| tally[usize::from(byte)] += 1);
            }
            tail.iter().for_each(|&byte| tallies[0][usize::from(byte)] += 1);
            for tally in tallies {
                counts.iter_mut().zip(tally).for_each(|(count, more)| *count += more as usize);
            }
        }
        Cells::Wide(codes) => codes.iter().for_each(|&code| counts[code as usize] += 1),
    }
    counts
}

impl<'a> Board<'a> {
    pub fn new(table: &'a Table, case: &'a Case, ask: Ask) -> Result<Self, Fault> {
        let mut sites = vec![Site::default()];
        let mut kind_of = vec![0_u32; table.glyphs.id_count().max(256)];
        for (glyph, cells) in
            census(&case.grid.cells, table.glyphs.id_count()).into_iter().enumerate().filter(|&(_, cells)| cells > 0)
        {
            kind_of[glyph] = sites.len() as u32;
            sites.push(Site { glyph: Some(GlyphId::new(glyph)), marks: Vec::new(), cells });
        }
        let mut cells = match &case.grid.cells {
            Cells::Narrow(glyphs) => {
                let kind_of: [u8; 256] = std::array::from_fn(|glyph| kind_of[glyph] as u8);
                Cells::Narrow(glyphs.iter().map(|&glyph| kind_of[usize::from(glyph)]).collect())
            }
            Cells::Wide(glyphs) if sites.len() <= 256 => {
                Cells::Narrow(glyphs.iter().map(|&glyph| kind_of[glyph as usize] as u8).collect())
            }
            Cells::Wide(glyphs) => Cells::Wide(glyphs.iter().map(|&glyph| kind_of[glyph as usize]).collect()),
        };
        for mark in marks_read(table) {
            // For each kind, the kind that is the same but for having this mark.
            let mut marked: Vec<Option<usize>> = vec![None; sites.len()];
            let mut add_mark = |cell: Cell| {
                let plain = cells.get(cell);
                let Some(known) = marked.get_mut(plain) else { return };
                let kind = *known.get_or_insert_with(|| {
                    sites.push(Site { marks: [&sites[plain].marks[..], &[mark]].concat(), cells: 0, ..sites[plain] });
                    sites.len() - 1
                });
                sites[plain].cells -= 1;
                sites[kind].cells += 1;
                cells.set(cell, kind as u32);
            };
            match mark {
                // A place that fails does so only when a rule reads it; see `Bound::new`.
                Term::At(place) => table.cells_at(place, case).unwrap_or_default().into_iter().for_each(add_mark),
                Term::Near(tile) => {
                    let its_cells = table.cells_of(&table.tiles[tile.index()].glyphs, case);
                    its_cells.into_iter().flat_map(|cell| case.grid.topology.neighbours(cell)).for_each(&mut add_mark);
                }
                _ => unreachable!("only these terms are marks"),
            }
        }
        Ok(Self { bound: Bound::new(table, case, sites, ask)?, case, cells, twins: OnceCell::new() })
    }

    pub fn grid(&self) -> &'a Grid {
        &self.case.grid
    }

    #[inline]
    pub fn kind_index(&self, cell: Cell) -> usize {
        if cell.is_outside() { OUTSIDE } else { self.cells.get(cell) }
    }

    #[inline]
    pub fn kind(&self, cell: Cell) -> &Kind {
        &self.bound.kinds[self.kind_index(cell)]
    }

    pub fn twins(&self) -> &Twins {
        self.twins.get_or_init(|| Twins::new(&self.bound, self.case))
    }

    /// The cells whose kind is `wanted`, in reading order.
    pub fn cells_where(&self, wanted: impl Fn(usize) -> bool) -> Vec<Cell> {
        let wanted: Vec<bool> = (0..self.bound.kinds.len()).map(wanted).collect();
        if wanted.contains(&true) { self.cells.positions(&wanted) } else { Vec::new() }
    }

    /// Gives `land` each cell on which a way lands from `from` when its `by` or `within` is `reach`, with its heading.
    #[inline]
    pub fn landings<E>(
        &self,
        from: Cell,
        way: WayId,
        reach: i64,
        mut land: impl FnMut(Cell, Option<Direction>) -> Result<(), E>,
    ) -> Result<(), E> {
        let grid = self.grid();
        match self.bound.ways[way.index()].form {
            Form::Offset(rows, columns) => {
                match grid
                    .topology
                    .shift(from, crate::model::Offset::new(rows.saturating_mul(reach), columns.saturating_mul(reach)))
                {
                    Some(to) if to != from => land(to, crate::model::Offset::new(rows, columns).heading()),
                    _ => Ok(()),
                }
            }
            Form::Within => {
                grid.topology.around(from, reach).try_for_each(|to| land(to, grid.topology.heading(from, to)))
            }
            Form::Twin(_) if !self.is_twin(way, from) => Ok(()),
            Form::Twin(_) => {
                self.twins().of(grid.glyph(from)).iter().filter(|&&to| to != from).try_for_each(|&to| land(to, None))
            }
            Form::Wait => land(from, None),
        }
    }

    /// Whether a way is a `twin` move that can be taken from a cell.
    #[inline]
    pub fn is_twin(&self, way: WayId, from: Cell) -> bool {
        matches!(self.bound.ways[way.index()].form, Form::Twin(tile) if self.kind(from).glyph.is_some_and(|glyph| glyph.tile == tile))
    }

    pub fn heading(&self, from: Cell, travel: Travel, to: Cell) -> Option<Direction> {
        match travel {
            Travel::Way(way) if !self.is_twin(way, from) => self.grid().topology.heading(from, to),
            Travel::Enter(heading) => heading,
            Travel::Way(_) | Travel::Leave => None,
        }
    }

    /// The steps in from outside, each with its heading.
    pub fn entrances(&self) -> Result<Vec<(Option<Direction>, Cell)>, Fault> {
        let grid = self.grid();
        Ok(match self.bound.table.start {
            Start::EnterAt(place) => {
                self.bound.table.cells_at(place, self.case)?.into_iter().map(|to| (None, to)).collect()
            }
            Start::FromBorder => grid
                .topology
                .border()
                .flat_map(|to| grid.topology.ways_in(to).map(move |heading| (Some(heading), to)))
                .collect(),
            Start::At(_) | Start::AtEvery(_) => Vec::new(),
        })
    }

    pub fn can_leave(&self, from: Cell) -> bool {
        self.bound.table.start == Start::FromBorder && self.grid().topology.is_on_border(from)
    }
}
