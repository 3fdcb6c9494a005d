//! Regions by connected-component labelling: union-find over runs, with 64 cells tested at a time.
//!
//! A run is a stretch of a row whose cells are joined one to the next. Two runs are united once, however many steps join them
//! side by side. A set's root is its first run, so labels come out in reading order.

use super::Links;
use crate::model::{Cell, CellSet, Direction, Measure, Regions, Topology};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};
use std::collections::BTreeSet;

/// Every link joins two members. `along_rows` has each member that is joined to the next cell of its row.
pub fn regions(
    topology: Topology,
    members: CellSet,
    along_rows: &CellSet,
    links: &[Links],
    measures: &BTreeSet<Measure>,
    meter: &mut Meter,
) -> Result<Regions, Limit> {
    let mut run_starts = CellSet::empty(topology, meter)?;
    for (index, (starts, members)) in run_starts.words.iter_mut().zip(&members.words).enumerate() {
        *starts = members & !along_rows.word_at(64 * index as i64 - 1);
    }
    let mut runs_before = meter.filled(0, members.words.len())?;
    let runs = simd::accelerated(
        #[inline(always)]
        || {
            runs_before.iter_mut().zip(run_starts.counts_before()).for_each(|(before, count)| *before = count);
            run_starts.len()
        },
    );
    let mut parents = meter.filled(0, runs)?;
    parents.iter_mut().zip(0..).for_each(|(parent, run)| *parent = run);
    let mut regions = Regions { members, run_starts, runs_before, ..Regions::default() };
    for each in links {
        simd::accelerated(
            #[inline(always)]
            || unite(&regions, each, &mut parents, meter),
        )?;
    }
    // A parent comes before its child, so it has its label by then.
    let mut count = 0;
    for run in 0..parents.len() {
        let parent = parents[run] as usize;
        count += u32::from(parent == run);
        parents[run] = count;
        parents[run] = parents[parent];
    }
    (regions.labels, regions.count) = (parents, count as usize);
    for &measure in measures {
        regions.measures[measure as usize] = measure_each(topology, &regions, measure, meter)?;
    }
    Ok(regions)
}

#[inline(always)]
fn unite(
    regions: &Regions,
    Links { distance, sources, .. }: &Links,
    parents: &mut [u32],
    meter: &mut Meter,
) -> Result<(), Limit> {
    for (index, &word) in sources.words.iter().enumerate() {
        meter.work(4)?;
        let first = 64 * index as i64;
        let starts_a_run = regions.run_starts.words[index] | regions.run_starts.word_at(first + distance);
        for cell in CellSet::cells_of_word(index, word & (starts_a_run | !sources.word_at(first - 1))) {
            let other = Cell(cell.0.wrapping_add(*distance as u32));
            // Rem's algorithm, with splicing.
            let (mut one, mut other) = (regions.run(cell), regions.run(other));
            while parents[one] != parents[other] {
                if parents[one] < parents[other] {
                    std::mem::swap(&mut one, &mut other);
                }
                let above = parents[one] as usize;
                parents[one] = parents[other];
                if above == one {
                    break;
                }
                one = above;
            }
        }
    }
    Ok(())
}

/// By label.
fn measure_each(topology: Topology, regions: &Regions, measure: Measure, meter: &mut Meter) -> Result<Vec<i64>, Limit> {
    let mut totals = meter.filled(0, regions.count + 1)?;
    for cell in regions.members.iter() {
        meter.work(1)?;
        let label = regions.label(cell);
        totals[label as usize] += if measure == Measure::Area { 1 } else { faces(topology, regions, cell, measure) };
    }
    Ok(totals)
}

/// The faces of a cell that do not touch its region or, for `sides`, those of them at which a side ends.
#[inline]
fn faces(topology: Topology, regions: &Regions, cell: Cell, measure: Measure) -> i64 {
    let (label, origin) = (regions.label(cell), topology.offset_of(cell));
    let is_in_it = |offset| topology.cell_beyond(origin, offset).is_some_and(|other| regions.label(other) == label);
    let ends_a_side =
        |face: Direction| !is_in_it(face.clockwise().offset()) || is_in_it(face.clockwise().offset() + face.offset());
    let open = topology.directions().filter(|face| !is_in_it(face.offset()));
    open.filter(|&face| measure == Measure::Perimeter || ends_a_side(face)).count() as i64
}
