//! The tiles that fields, questions and requirements are about, and how much of each a draft has.

use super::coordinates::eval;
use super::draft::Draft;
use super::terrain::{Landscape, blobs};
use crate::model::{
    Aspect, Cell, Comparison, Expr, Fold, GlyphId, Loop, Order, Place, QueryForm, Reads, Role, Table, Term, TileId,
};
use std::ops::RangeInclusive;

/// Each place in it is a tile or a glyph.
#[derive(Clone, Default)]
pub struct Subjects {
    /// What a region is of, or a spread goes over. It comes in patches.
    patches: Vec<Place>,
    /// What a spread starts from, or a question goes from, to or via. There are one or a few of each.
    landmarks: Vec<Place>,
    counts: Vec<Count>,
}

/// A requirement such as `count(exit) <= n`.
#[derive(Clone)]
struct Count {
    place: Place,
    test: Comparison,
    bound: Expr,
}

/// The places at which spreads and questions begin, end or pass.
pub fn ends_of_queries(table: &Table) -> impl Iterator<Item = &Place> {
    let ends = table.queries.iter().flat_map(|query| match &query.form {
        QueryForm::Spread { from, .. } => [Some(from), None, None],
        QueryForm::Question(question) => question.places(),
        _ => [None; 3],
    });
    ends.flatten()
}

fn is_tile_or_glyph(place: &Place) -> bool {
    matches!(place, Place::Tile(_) | Place::Glyph(_))
}

fn holds(table: &Table, place: &Place, glyph: GlyphId) -> bool {
    *place == Place::Glyph(glyph) || *place == Place::Tile(table.glyphs.get(glyph).tile)
}

/// The tiles and glyphs that a place names.
fn named_in(table: &Table, place: &Place) -> Vec<Place> {
    let named = if let Place::Where(condition) = place { table.places_named(condition) } else { vec![place] };
    named.into_iter().filter(|place| is_tile_or_glyph(place)).cloned().collect()
}

/// Whether a place is just a list of tiles and glyphs, as `"AB"` is.
fn is_a_list(place: &Place) -> bool {
    let is_at = |part: &Expr| matches!(part, Expr::Term(Term::Here(Aspect::At(_))));
    match place {
        Place::Where(Expr::Or(parts)) => parts.iter().all(is_at),
        Place::Where(condition) => is_at(condition),
        _ => true,
    }
}

/// The tile or glyph of an expression that is just `count` of one.
fn counted<'a>(table: &'a Table, expr: &Expr) -> Option<&'a Place> {
    let Expr::Term(Term::Query(id)) = expr else { return None };
    let QueryForm::Aggregate(sum) = &table.queries[id.index()].form else { return None };
    let [Loop::Cells(place)] = &sum.loops[..] else { return None };
    let is_count = sum.fold == Fold::Sum && sum.body == Expr::Number(1) && matches!(sum.order, Order::AsFound);
    Some(place).filter(|place| is_count && sum.filter == Expr::TRUE && is_tile_or_glyph(place))
}

impl Count {
    fn of(table: &Table, condition: &Expr) -> Option<Self> {
        let count = |count: &Expr, test: Comparison, bound: &Expr| {
            let place = counted(table, count).filter(|_| !bound.reads(|term| term.reads() != Reads::Case))?;
            Some(Self { place: place.clone(), test, bound: bound.clone() })
        };
        match condition {
            Expr::Compare(test, sides) => {
                count(&sides[0], *test, &sides[1]).or_else(|| count(&sides[1], test.mirrored(), &sides[0]))
            }
            Expr::Not(inner) => count(inner, Comparison::Equal, &Expr::FALSE),
            _ => count(condition, Comparison::Greater, &Expr::FALSE),
        }
    }

    fn range(&self, bound: i64) -> RangeInclusive<i64> {
        match self.test {
            Comparison::Equal => bound..=bound,
            Comparison::Less => 0..=bound.saturating_sub(1),
            Comparison::AtMost => 0..=bound,
            Comparison::Greater => bound.saturating_add(1)..=i64::MAX,
            Comparison::AtLeast => bound..=i64::MAX,
            Comparison::Unequal => (bound == 0).into()..=i64::MAX,
        }
    }
}

impl Subjects {
    pub fn of(table: &Table) -> Self {
        let areas = table.queries.iter().filter_map(|query| match &query.form {
            QueryForm::Region { of, .. } => Some(of),
            QueryForm::Spread { over, .. } => over.as_ref(),
            _ => None,
        });
        let mut subjects = Self::default();
        for place in areas.flat_map(|place| named_in(table, place)) {
            if !subjects.patches.contains(&place) {
                subjects.patches.push(place);
            }
        }
        for place in ends_of_queries(table).filter(|place| is_a_list(place)).flat_map(|place| named_in(table, place)) {
            if !subjects.patches.contains(&place) && !subjects.landmarks.contains(&place) {
                subjects.landmarks.push(place);
            }
        }
        let conditions = table.requirements.iter().flat_map(|requirement| requirement.condition.expr.conjuncts());
        subjects.counts = conditions.filter_map(|condition| Count::of(table, condition)).collect();
        subjects
    }

    pub fn comes_in_patches(&self, tile: TileId) -> bool {
        self.patches.contains(&Place::Tile(tile))
    }

    /// Whether a grid has too few of a glyph to be made of it.
    pub fn is_scarce(&self, table: &Table, glyph: GlyphId) -> bool {
        let capped = self.counts.iter().filter(|count| *count.range(1).end() < i64::MAX).map(|count| &count.place);
        self.landmarks.iter().chain(capped).any(|place| holds(table, place, glyph))
    }
}

impl Draft<'_> {
    fn glyphs_at(&self, place: &Place) -> Vec<GlyphId> {
        self.glyphs.iter().flatten().copied().filter(|&glyph| holds(self.table, place, glyph)).collect()
    }

    fn is_at(&self, place: &Place, cell: Cell) -> bool {
        holds(self.table, place, self.case.grid.glyph(cell))
    }

    /// The glyphs of the first tile of ground that is not of a place.
    fn ground_besides(&self, place: &Place) -> Vec<GlyphId> {
        let is_other = |&glyph: &GlyphId| self.role(glyph).is_ground() && !holds(self.table, place, glyph);
        let by_tile = self.glyphs.iter().map(|glyphs| Vec::from_iter(glyphs.iter().copied().filter(is_other)));
        by_tile.into_iter().find(|glyphs| !glyphs.is_empty()).unwrap_or_default()
    }

    /// Divides the free ground between each patch's tile and another. A tile with no other is parted by the walls.
    pub fn lay_patches(&mut self, subjects: &Subjects, landscape: Option<Landscape>) {
        let topology = self.case.grid.topology;
        for (place, shares) in subjects.patches.iter().zip(1..) {
            let (inside, outside) = (self.glyphs_at(place), self.ground_besides(place));
            if outside.is_empty() || inside.first().is_none_or(|&glyph| self.role(glyph) == Role::Wall) {
                continue;
            }
            let density = self.random.pick(&[4, 8, 15, 30, 40, 50, 60, 70]) / shares;
            let is_inside: Vec<bool> = match landscape.filter(|_| shares == 1 && !self.has_wall()) {
                Some(style) => style.walls(topology, self.table.start, self.random).iter().map(|wall| !wall).collect(),
                None => blobs(topology, density, self.random),
            };
            for cell in self.free.clone() {
                let glyphs = if is_inside[cell.index()] { &inside } else { &outside };
                if is_inside[cell.index()] != self.is_at(place, cell) && !self.is_taken[cell.index()] {
                    self.case.grid.set(cell, self.random.pick(glyphs));
                }
            }
        }
    }

    /// Gives each landmark a few cells, and each tile that is counted as many as are required.
    pub fn ration(&mut self, subjects: &Subjects) {
        if subjects.landmarks.is_empty() && subjects.counts.is_empty() {
            return;
        }
        let area = self.case.grid.area();
        let most = self.random.pick(&[1, 1, 1, 3, 3, 2 + area / 12]);
        for place in &subjects.landmarks {
            let is_free_to_vary = |glyph: &GlyphId| self.role(*glyph) == Role::Other;
            if self.glyphs_at(place).iter().all(is_free_to_vary) {
                let wanted = 1 + self.random.below(most);
                self.set_count(place, wanted);
            }
        }
        for Count { place, .. } in &subjects.counts {
            let (mut least, mut most) = (0, area as i64);
            for count in subjects.counts.iter().filter(|count| count.place == *place) {
                let Some(bound) = eval(self.table, &count.bound, &self.case, &[]) else { continue };
                least = least.max(*count.range(bound).start());
                most = most.min(*count.range(bound).end());
            }
            let present = self.case.grid.topology.all().filter(|&cell| self.is_at(place, cell)).count() as i64;
            if least <= most && !(least..=most).contains(&present) {
                let nearest = present.clamp(least, most);
                let wanted = self.random.between(least.max(nearest - nearest / 2), most.min(nearest + 2));
                self.set_count(place, wanted as usize);
            }
        }
    }

    fn set_count(&mut self, place: &Place, wanted: usize) {
        let (glyphs, mut filler) = (self.glyphs_at(place), self.ground_besides(place));
        if filler.is_empty() {
            filler.extend(self.glyphs.iter().flatten().find(|&&glyph| !holds(self.table, place, glyph)));
        }
        if glyphs.is_empty() || filler.is_empty() {
            return;
        }
        let mut cells: Vec<Cell> = self.case.grid.topology.all().collect();
        self.random.shuffle(&mut cells);
        let (own, mut others): (Vec<Cell>, Vec<Cell>) = cells.into_iter().partition(|&cell| self.is_at(place, cell));
        for &cell in own.iter().skip(wanted) {
            self.case.grid.set(cell, self.random.pick(&filler));
        }
        let mut lacking = wanted.saturating_sub(own.len());
        while lacking > 0 {
            let glyph = self.random.pick(&glyphs);
            if self.scatter(glyph).is_none() {
                break;
            }
            lacking -= 1;
        }
        // The free ground has run out.
        others
            .retain(|&cell| matches!(self.role(self.case.grid.glyph(cell)), Role::Floor | Role::Terrain | Role::Wall));
        others.retain(|&cell| !self.is_at(place, cell));
        for cell in others.into_iter().take(lacking) {
            let glyph = self.random.pick(&glyphs);
            self.put(cell, glyph);
        }
    }
}
