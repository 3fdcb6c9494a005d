//! Sorts a grid's cells into kinds: by glyph, and then by each mark that a rule reads.

use crate::engine::bound::{Kind, marks_read};
use crate::model::{Case, Cells, CellsInOrder, GlyphId, Table, Term};
use crate::support::{Limit, Meter};

/// Cells dealt with between looks at the clock.
const CHUNK: usize = 1 << 20;

/// How many cells have each code below `codes`.
pub fn census(cells: &Cells, codes: usize, meter: &mut Meter) -> Result<Vec<usize>, Limit> {
    let mut counts = vec![0; codes];
    match cells {
        Cells::Narrow(bytes) => {
            // Eight tallies in turn, so that a run of one byte does not wait on itself.
            let mut tallies = [[0_u32; 256]; 8];
            for chunk in bytes.chunks(CHUNK) {
                meter.work(chunk.len())?;
                let (eights, rest) = chunk.as_chunks::<8>();
                for eight in eights {
                    tallies.iter_mut().zip(eight).for_each(|(tally, &byte)| tally[usize::from(byte)] += 1);
                }
                rest.iter().for_each(|&byte| tallies[0][usize::from(byte)] += 1);
            }
            for tally in tallies {
                counts.iter_mut().zip(tally).for_each(|(count, more)| *count += more as usize);
            }
        }
        Cells::Wide(codes) => {
            for chunk in codes.chunks(CHUNK) {
                meter.work(chunk.len())?;
                chunk.iter().for_each(|&code| counts[code as usize] += 1);
            }
        }
    }
    Ok(counts)
}

/// The kinds, with the outside first, and each cell's.
pub fn classify(table: &Table, case: &Case, meter: &mut Meter) -> Result<(Vec<Kind>, Cells), Limit> {
    let mut kinds = vec![Kind::NONE];
    let mut kind_of = vec![0_u32; table.glyphs.id_count().max(256)];
    for (glyph, cells) in census(&case.grid.cells, table.glyphs.id_count(), meter)?.into_iter().enumerate() {
        if cells > 0 {
            kind_of[glyph] = kinds.len() as u32;
            kinds.push(Kind::of(table, GlyphId::new(glyph), cells));
        }
    }
    let mut cells = match &case.grid.cells {
        Cells::Narrow(glyphs) => {
            let kind_of: [u8; 256] = std::array::from_fn(|glyph| kind_of[glyph] as u8);
            Cells::Narrow(glyphs.iter().map(|&glyph| kind_of[usize::from(glyph)]).collect())
        }
        Cells::Wide(glyphs) if kinds.len() <= 256 => {
            Cells::Narrow(glyphs.iter().map(|&glyph| kind_of[glyph as usize] as u8).collect())
        }
        Cells::Wide(glyphs) => Cells::Wide(glyphs.iter().map(|&glyph| kind_of[glyph as usize]).collect()),
    };
    for mark in marks_read(table) {
        split(&mut kinds, &mut cells, mark, cells_marked(table, case, mark), meter)?;
    }
    Ok((kinds, cells))
}

/// The cells at which a mark holds, some of them more than once.
fn cells_marked<'a>(table: &Table, case: &'a Case, mark: Term) -> CellsInOrder<'a> {
    match mark {
        // A place that fails does so only when a rule reads it.
        Term::At(place) => table.cells_at(place, case).unwrap_or_else(|_| Box::new(std::iter::empty())),
        Term::Near(tile) => {
            let cells = table.cells_of(&table.tiles[tile.index()].glyphs, case);
            Box::new(cells.flat_map(|cell| case.grid.topology.neighbours(cell)))
        }
        _ => unreachable!("only these terms are marks"),
    }
}

/// Moves each marked cell to a kind that is like its own but for having the mark.
fn split(
    kinds: &mut Vec<Kind>,
    cells: &mut Cells,
    mark: Term,
    marked: CellsInOrder,
    meter: &mut Meter,
) -> Result<(), Limit> {
    meter.work(kinds.len() + cells.len() / 32)?;
    let mut with_mark: Vec<Option<usize>> = vec![None; kinds.len()];
    for cell in marked {
        meter.work(1)?;
        let old = cells.get(cell);
        let new = match with_mark.get(old) {
            None => continue,
            Some(&Some(new)) => new,
            Some(None) => {
                let mut kind = Kind { cells: 0, ..kinds[old].clone() };
                kind.marks.push(mark);
                if kinds.len() >= 256 {
                    meter.charge(size_of::<Kind>() + size_of_val(&kind.marks[..]) + size_of_val(&kind.offers[..]))?;
                }
                kinds.push(kind);
                *with_mark[old].insert(kinds.len() - 1)
            }
        };
        kinds[old].cells -= 1;
        kinds[new].cells += 1;
        if kinds[old].cells == 0 {
            kinds[old].offers.clear();
        }
        cells.set(cell, new as u32);
    }
    Ok(())
}
