//! Two cells are of one **kind** if no rule can tell them apart.

use super::Factored;
use crate::model::{Aspect, Clause, Expr, FieldId, Glyph, GlyphId, Place, Reads, Slot, Table, Term};

#[derive(Clone, Debug)]
pub struct Kind {
    /// With none, it is the outside, or a code that no cell has. Where a ruleset has numbers that are not listed, all those of
    /// a tile are of one kind, unless it has `matching`, and this is the first.
    pub glyph_id: Option<GlyphId>,
    pub glyph: Option<Glyph>,
    /// Which of the marks are true here.
    pub marks: Vec<Aspect>,
    /// The fields that have few enough values for each to be a kind, with their values here.
    pub fields: Vec<(FieldId, i64)>,
    /// How many cells are of it.
    pub cells: usize,
    pub blocks: bool,
    pub ends: bool,
    pub slides: bool,
    /// The count that each of the tile's pickups gives, whether or not it can be taken.
    pub offers: Vec<Slot>,
    /// The tile's clauses that can matter. They read only inventory, heading, and what differs within a kind.
    pub clauses: Vec<Clause>,
    /// Likewise, but for heading.
    pub goal: Expr,
}

/// How an aspect of a cell is known.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Source {
    Glyph,
    /// It holds at few cells, which are made kinds of their own.
    Mark,
    Cell,
}

fn source(table: &Table, aspect: Aspect) -> Source {
    let of_number = if table.glyphs.has_unlisted() { Source::Cell } else { Source::Glyph };
    match aspect {
        Aspect::Value => of_number,
        Aspect::Layer
        | Aspect::Row
        | Aspect::StackRow
        | Aspect::Column
        | Aspect::Query(_)
        | Aspect::Region(..)
        | Aspect::Field(_) => Source::Cell,
        Aspect::Near(_) => Source::Mark,
        Aspect::At(place) => match table.places[place.index()].0 {
            Place::Tile(_) | Place::Outside => Source::Glyph,
            Place::Glyph(_) => of_number,
            Place::Border | Place::Cell(_) | Place::Listed(_) => Source::Mark,
            Place::Where(_) => Source::Cell,
        },
    }
}

/// Whether a term may differ between cells that have one glyph and the same marks.
pub fn is_per_cell(table: &Table, term: &Term) -> bool {
    term.reads() == Reads::Grid || term.aspect().is_some_and(|aspect| source(table, aspect) == Source::Cell)
}

pub fn marks_read(table: &Table, rules: &Factored) -> Vec<Aspect> {
    let mut marks = Vec::new();
    for expr in rules.exprs() {
        expr.for_each_term(&mut |term| {
            if let Term::Here(aspect) | Term::Next(aspect) = *term
                && source(table, aspect) == Source::Mark
            {
                marks.push(aspect);
            }
        });
    }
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
        fields: Vec::new(),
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
        let (glyph, tile) = (table.glyphs.get(id), table.tile_of(id));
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

    /// `None` if its cells differ in this.
    pub fn aspect(&self, table: &Table, aspect: Aspect) -> Option<i64> {
        match (aspect, source(table, aspect)) {
            (Aspect::Field(id), _) => self.fields.iter().find(|(field, _)| *field == id).map(|&(_, value)| value),
            (_, Source::Cell) => None,
            (_, Source::Mark) => Some(self.marks.contains(&aspect).into()),
            (Aspect::At(place), Source::Glyph) => Some(self.is_at(&table.places[place.index()].0).into()),
            (_, Source::Glyph) => Some(self.glyph.map_or(0, |glyph| glyph.value)),
        }
    }

    fn is_at(&self, place: &Place) -> bool {
        match self.glyph.zip(self.glyph_id) {
            Some((glyph, id)) => *place == Place::Tile(glyph.tile) || *place == Place::Glyph(id),
            None => *place == Place::Outside,
        }
    }

    /// A term as it reads with this kind as here.
    pub fn settle(&self, table: &Table, term: &Term) -> Expr {
        let ordinal = self.glyph.map_or(0, |glyph| glyph.ordinal);
        match *term {
            Term::Held(stock) => Expr::Term(Term::Held(stock.at(ordinal))),
            Term::All(stock) => Expr::Term(Term::All(stock.at(ordinal))),
            Term::Here(aspect) => self.aspect(table, aspect).map_or(Expr::Term(*term), Expr::Number),
            Term::Next(_) | Term::Elsewhere(_) | Term::Query(_) | Term::Heading(_) => Expr::Term(*term),
            Term::Facing(_) | Term::Cost | Term::Boxed | Term::BoxesAt(_) | Term::WithBoxes(_) => Expr::Term(*term),
            Term::Input(_)
            | Term::IsGiven(_)
            | Term::Local(_)
            | Term::Variable(_)
            | Term::Depth
            | Term::Answer
            | Term::Case => Expr::Term(*term),
        }
    }
}
