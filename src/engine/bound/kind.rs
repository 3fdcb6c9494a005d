//! Two cells are of one **kind** if no rule can tell them apart.

use crate::model::{Clause, Expr, Glyph, GlyphId, Place, Slot, Table, Term};

#[derive(Clone, Debug)]
pub struct Kind {
    /// With none, it is the outside, or a code that no cell has.
    pub glyph_id: Option<GlyphId>,
    pub glyph: Option<Glyph>,
    /// Which of the terms that a glyph does not settle are true here.
    pub marks: Vec<Term>,
    /// How many cells are of it.
    pub cells: usize,
    pub blocks: bool,
    pub ends: bool,
    pub slides: bool,
    /// The count that each of the tile's pickups gives, whether or not it can be taken.
    pub offers: Vec<Slot>,
    /// The tile's clauses that can matter. They read only inventory and heading.
    pub clauses: Vec<Clause>,
    /// It reads only inventory.
    pub goal: Expr,
}

/// The terms that rules read of a cell, and that its glyph does not settle.
pub fn marks_read(table: &Table) -> Vec<Term> {
    let mut marks = Vec::new();
    table.for_each_term(&mut |term| {
        let is_mark = match term {
            Term::At(place) => match table.places[place.index()].0 {
                Place::Border | Place::Cell(_) => true,
                Place::Tile(_) | Place::Glyph(_) | Place::Outside => false,
            },
            Term::Near(_) => true,
            Term::Held(_) | Term::All(_) | Term::Input(_) | Term::Value | Term::NextValue => false,
            Term::Heading(_) | Term::Answer | Term::Case => false,
        };
        if is_mark {
            marks.push(*term);
        }
    });
    marks.sort_unstable();
    marks.dedup();
    marks
}

impl Kind {
    /// The outside, or a code that no cell has.
    pub const NONE: Self = Self {
        glyph_id: None,
        glyph: None,
        marks: Vec::new(),
        cells: 0,
        blocks: true,
        ends: false,
        slides: false,
        offers: Vec::new(),
        clauses: Vec::new(),
        goal: Expr::FALSE,
    };

    /// So many cells of a glyph, with no marks. Its clauses and goal are for `Bound` to fill in.
    pub fn of(table: &Table, id: GlyphId, cells: usize) -> Self {
        let (glyph, tile) = (table.glyphs[id], table.tile_of(id));
        Self {
            glyph_id: Some(id),
            glyph: Some(glyph),
            cells,
            blocks: tile.blocks,
            ends: tile.ends,
            slides: tile.slides,
            offers: tile.pickups().map(|(_, stock)| stock.slot(glyph.ordinal)).collect(),
            ..Self::NONE
        }
    }

    /// Whether a walker could ever stand on it.
    pub fn is_standable(&self) -> bool {
        self.cells > 0 && !self.blocks
    }

    pub fn value(&self) -> i64 {
        self.glyph.map_or(0, |glyph| glyph.value)
    }

    /// A term as it reads with this kind as here.
    pub fn settle(&self, table: &Table, term: &Term) -> Expr {
        let ordinal = self.glyph.map_or(0, |glyph| glyph.ordinal);
        let truth = |holds: bool| Expr::Number(holds.into());
        match *term {
            Term::Held(stock) => Expr::Term(Term::Held(stock.at(ordinal))),
            Term::All(stock) => Expr::Term(Term::All(stock.at(ordinal))),
            Term::Value => Expr::Number(self.value()),
            Term::Near(_) => truth(self.marks.contains(term)),
            Term::At(place) => truth(match table.places[place.index()].0 {
                Place::Tile(tile) => self.glyph.is_some_and(|glyph| glyph.tile == tile),
                Place::Glyph(glyph) => self.glyph_id == Some(glyph),
                Place::Outside => self.glyph.is_none(),
                Place::Border | Place::Cell(_) => self.marks.contains(term),
            }),
            Term::Input(_) | Term::NextValue | Term::Heading(_) | Term::Answer | Term::Case => Expr::Term(*term),
        }
    }
}
