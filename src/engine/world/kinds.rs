//! Sorts a grid's cells into kinds: by glyph, and then by each mark that a rule reads.

use crate::engine::bound::Kind;
use crate::model::{Aspect, Case, Cell, Cells, CellsInOrder, GlyphId, Table, Tile};
use crate::support::hardware::simd::{self, ByteMap, ByteSet};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

/// Cells dealt with between looks at the clock.
const CHUNK: usize = 1 << 14;

/// Up to so many different bytes, a vector pass for each is quicker than one tally of all.
const FEW_BYTES: usize = 12;

/// The bytes that a chunk has, if they are few.
fn few_bytes(mut chunk: &[u8]) -> Option<Vec<u8>> {
    let (mut bytes, mut seen) = (Vec::new(), ByteSet::default());
    while let Some(index) = simd::find(chunk, &seen.complement()) {
        chunk = &chunk[index..];
        seen.insert(chunk[0]);
        bytes.push(chunk[0]);
        if bytes.len() > FEW_BYTES {
            return None;
        }
    }
    Some(bytes)
}

/// How many cells have each code below `codes`.
pub fn census(cells: &Cells, codes: usize, meter: &mut Meter) -> Result<Vec<usize>, Limit> {
    let mut counts = vec![0; codes];
    match cells {
        Cells::Narrow(bytes) => {
            // Eight tallies in turn, so that a run of one byte does not wait on itself.
            let mut tallies = [[0_u32; 256]; 8];
            for chunk in bytes.chunks(CHUNK) {
                meter.work(chunk.len())?;
                if let Some(bytes) = few_bytes(chunk) {
                    let count = |byte: u8| memchr::memchr_iter(byte, chunk).count();
                    bytes.into_iter().for_each(|byte| tallies[0][usize::from(byte)] += count(byte) as u32);
                    continue;
                }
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
        Cells::Wide(_) | Cells::Huge(_) => {
            for index in 0..cells.len() {
                meter.work(1)?;
                counts[cells.get(Cell::new(index))] += 1;
            }
        }
    }
    Ok(counts)
}

/// The kinds, with the outside first, and each cell's.
pub fn classify(table: &Table, case: &Case, marks: &[Aspect], meter: &mut Meter) -> Result<(Vec<Kind>, Cells), Limit> {
    let (mut kinds, mut cells) = match &case.grid.cells {
        Cells::Narrow(glyphs) if !table.glyphs.has_unlisted() => by_byte(table, case, glyphs, meter)?,
        _ => by_glyph(table, case, meter)?,
    };
    for &mark in marks {
        split(&mut kinds, &mut cells, mark, cells_marked(table, case, mark), meter)?;
    }
    Ok((kinds, cells))
}

fn by_byte(table: &Table, case: &Case, glyphs: &[u8], meter: &mut Meter) -> Result<(Vec<Kind>, Cells), Limit> {
    let mut kinds = vec![Kind::NONE];
    let mut kind_of = [0_u8; 256];
    for (glyph, cells) in census(&case.grid.cells, 256, meter)?.into_iter().enumerate().filter(|&(_, cells)| cells > 0)
    {
        kind_of[glyph] = kinds.len() as u8;
        kinds.push(Kind::of(table, GlyphId(glyph as u64), cells));
    }
    let mut cells = vec![0; glyphs.len()];
    ByteMap::new(kind_of).translate(glyphs, &mut cells);
    Ok((kinds, Cells::Narrow(cells)))
}

fn by_glyph(table: &Table, case: &Case, meter: &mut Meter) -> Result<(Vec<Kind>, Cells), Limit> {
    let is_one_kind = |tile: &Tile| table.glyphs.has_unlisted() && !tile.numbers.is_empty() && !tile.matches();
    let stand_ins: Vec<Option<GlyphId>> =
        table.tiles.iter().map(|tile| is_one_kind(tile).then(|| tile.glyphs[0])).collect();
    let mut kinds = vec![Kind::NONE];
    if let [Some(glyph)] = stand_ins[..] {
        kinds.push(Kind::of(table, glyph, case.grid.area()));
        return Ok((kinds, Cells::Narrow(vec![1; case.grid.area()])));
    }
    let mut kind_of: FxHashMap<GlyphId, usize> = FxHashMap::default();
    // For each listed glyph, the kind of all that are like it, once it is known to be one.
    let mut kind_of_class = vec![None; table.glyphs.listed_count()];
    let mut cells = Cells::Narrow(Vec::with_capacity(case.grid.area()));
    for cell in case.grid.topology.all() {
        meter.work(1)?;
        let own = case.grid.glyph(cell);
        let class = table.glyphs.class(own);
        let kind = kind_of_class[class].unwrap_or_else(|| {
            let stand_in = stand_ins[table.glyphs.get(own).tile.index()];
            let kind = *kind_of.entry(stand_in.unwrap_or(own)).or_insert_with_key(|&glyph| {
                kinds.push(Kind::of(table, glyph, 0));
                kinds.len() - 1
            });
            if stand_in.is_some() || !table.glyphs.has_unlisted() {
                kind_of_class[class] = Some(kind);
            }
            kind
        });
        kinds[kind].cells += 1;
        cells.push(kind as u64);
    }
    Ok((kinds, cells))
}

/// The cells at which a mark holds, some of them more than once.
fn cells_marked<'a>(table: &'a Table, case: &'a Case, mark: Aspect) -> CellsInOrder<'a> {
    match mark {
        // A place that fails does so only when a rule reads it.
        Aspect::At(place) => table.cells_at(place, case).unwrap_or_else(|_| Box::new(std::iter::empty())),
        Aspect::Near(tile) => {
            let cells = table.cells_of_tile(tile, case);
            Box::new(cells.flat_map(|cell| case.grid.topology.neighbours(cell)))
        }
        _ => unreachable!("only these terms are marks"),
    }
}

/// Moves each marked cell to a kind that is like its own but for having the mark.
fn split(
    kinds: &mut Vec<Kind>,
    cells: &mut Cells,
    mark: Aspect,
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
        cells.set(cell, new as u64);
    }
    Ok(())
}
