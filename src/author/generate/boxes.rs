//! Lays boxes so that the goal can be met, by playing backwards: they start on their targets, and the walker pulls them off.
//!
//! What a box, a target and a start look like is found by trying glyphs on the places that the rules name. A pull heeds
//! offsets, walls, slides and `over`, but no clause, so a draft is still solved before it is called solvable.

use super::coordinates::reads_a_query;
use super::draft::Draft;
use super::pulling::{Position, Puller};
use crate::model::{Aspect, Cell, Comparison, Expr, GlyphId, PlaceId, Role, Table, Term, Tile};

/// The states of a search grow as the area to the power of the boxes.
const MOST_BOXES: usize = 4;
const CELLS_PER_BOX: usize = 12;

/// A goal may ask for up to this many.
const MOST_BOXES_NEEDED: usize = 64;

/// The glyphs that are tried on a cell.
const MOST_GLYPHS: usize = 64;

/// Of the plays that are made backwards, the one that ends farthest from the goal is kept.
const PLAYS: usize = 6;
const PULLS_PER_BOX: usize = 6;

/// What a cell is to show. `None` leaves it open.
#[derive(Clone, Copy, Default)]
struct Look {
    has_box: bool,
    is_start: bool,
    is_target: Option<bool>,
}

/// The conditions on a cell that make it one with a box at first, and one where the goal wants a box.
struct Legend {
    boxes: Expr,
    targets: Expr,
    glyphs: Vec<GlyphId>,
}

/// How well a position suits a level. The fields are in the order in which they matter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Merit {
    keeps_the_ground: bool,
    boxes_off_targets: usize,
    distance: u64,
}

fn at(place: PlaceId) -> Expr {
    Expr::Term(Term::Here(Aspect::At(place)))
}

/// Whether two tiles are alike to walk on.
fn feels_like(tile: &Tile, other: &Tile) -> bool {
    std::ptr::eq(tile, other)
        || tile.slides == other.slides && tile.ends == other.ends && tile.clauses.is_empty() && other.clauses.is_empty()
}

/// Whether a place can be tried on a draft, which has no fields yet.
pub fn is_plain(table: &Table, place: PlaceId) -> bool {
    let reads_a_field = |expr: &Expr| {
        reads_a_query(expr)
            || expr.reads(|term| matches!(term.aspect(), Some(Aspect::At(inner)) if !is_plain(table, inner)))
    };
    !table.places[place.index()].0.exprs().iter().any(reads_a_field)
}

impl Draft<'_> {
    /// With `is_rough`, half the drafts have their boxes anywhere. The grid is left as it is if it cannot show the boxes.
    pub fn lay_boxes(&mut self, halvings: usize, is_rough: bool) {
        let Some(boxes) = self.table.boxes.as_ref().filter(|boxes| is_plain(self.table, boxes.place)) else { return };
        let most = (self.case.grid.area() / CELLS_PER_BOX).min(MOST_BOXES) >> halvings;
        let (targets, count) = self.choose_targets(most.max(1));
        let mut glyphs = self.glyphs_where(|role| role != Role::Wall);
        glyphs.sort_by_key(|&glyph| !self.role(glyph).is_ground());
        glyphs.truncate(MOST_GLYPHS);
        let legend = Legend { boxes: at(boxes.place), targets, glyphs };

        let before = self.case.grid.clone();
        self.clear_boxes(&legend);
        let cleared = self.case.grid.clone();
        let is_pulled = !self.random.percent(if is_rough { 50 } else { 15 });
        let mut best: Option<(Merit, Position, Vec<Cell>)> = None;
        for _ in 0..PLAYS {
            let Some(won) = self.won_position(&legend, count) else { continue };
            if let Some((merit, position)) = self.play_backwards(&legend, &won, is_pulled)
                && best.as_ref().is_none_or(|(known, ..)| *known < merit)
            {
                best = Some((merit, position, won.boxes.clone()));
            }
            won.boxes.iter().for_each(|&cell| self.case.grid.set(cell, cleared.glyph(cell)));
        }
        let Some((_, position, targets)) = best else { return self.case.grid = before };
        for &cell in &targets {
            self.dress(&legend, cell, Look { is_target: Some(true), ..Look::default() });
        }
        for (cell, look) in self.looks(&legend, &position) {
            self.dress(&legend, cell, look);
            self.named.push(cell);
        }
        self.named.extend(targets);
        self.named.iter().for_each(|cell| self.is_taken[cell.index()] = true);
    }

    /// Where the goal wants boxes, and a number of them that meets it. With no such goal, any cell will do.
    fn choose_targets(&mut self, most: usize) -> (Expr, usize) {
        let (table, any_count) = (self.table, 1 + self.random.below(most));
        let goal = table.goal.as_ref().map_or(Expr::TRUE, |goal| self.case.bind(&goal.expr, &[]));
        for part in goal.conjuncts() {
            if let Expr::On(Term::Boxed, cell) = part
                && cell.iter().all(|part| part.constant().is_some())
            {
                let equals = |aspect, part: &Expr| {
                    Expr::compare(Expr::Term(Term::Here(aspect)), Comparison::Equal, part.clone())
                };
                return (Expr::And(vec![equals(Aspect::StackRow, &cell[0]), equals(Aspect::Column, &cell[1])]), 1);
            }
            let mut counted = None;
            part.for_each_term(&mut |&term| {
                if let Term::BoxesAt(place) = term {
                    counted = Some(place);
                }
            });
            let Some(place) = counted.filter(|&place| is_plain(table, place)) else { continue };
            // Any other count is taken to be of the targets or of the boxes, which are as many.
            let holds_with = |count: usize| {
                let read = |term: &Term| matches!(term, Term::BoxesAt(_) | Term::Query(_)).then_some(count as i64);
                part.eval(&read).is_ok_and(|truth| truth != 0)
            };
            match (any_count..=MOST_BOXES_NEEDED).chain((1..any_count).rev()).find(|&count| holds_with(count)) {
                Some(count) => return (at(place), count),
                None if holds_with(0) => return (Expr::Not(Box::new(at(place))), any_count),
                None => {}
            }
        }
        (Expr::TRUE, any_count)
    }

    fn holds(&self, condition: &Expr, cell: Cell) -> bool {
        self.table.eval_at(condition, &self.case, cell, &[]).is_ok_and(|truth| truth != 0)
    }

    /// A glyph that gives a cell a look, as like its own as can be.
    fn glyph_for(&mut self, legend: &Legend, cell: Cell, look: Look) -> Option<GlyphId> {
        let (table, own) = (self.table, self.case.grid.glyph(cell));
        let has_starts = self.has_role(|role| role == Role::Start);
        let mut has_look = |glyph: GlyphId| {
            self.case.grid.set(cell, glyph);
            (!has_starts || (self.role(glyph) == Role::Start) == look.is_start)
                && self.holds(&legend.boxes, cell) == look.has_box
                && look.is_target.is_none_or(|is_target| self.holds(&legend.targets, cell) == is_target)
        };
        let unlikeness = |glyph: &GlyphId| {
            let (tile, own_tile) = (table.tile_of(*glyph), table.tile_of(own));
            (!std::ptr::eq(tile, own_tile), !feels_like(tile, own_tile))
        };
        let found = match has_look(own) {
            true => Some(own),
            false => legend.glyphs.iter().copied().filter(|&glyph| has_look(glyph)).min_by_key(unlikeness),
        };
        self.case.grid.set(cell, own);
        found
    }

    /// Says whether the cell can have that look.
    fn dress(&mut self, legend: &Legend, cell: Cell, look: Look) -> bool {
        self.glyph_for(legend, cell, look).inspect(|&glyph| self.case.grid.set(cell, glyph)).is_some()
    }

    /// Takes away the boxes, the starts and the targets that other steps have strewn.
    fn clear_boxes(&mut self, legend: &Legend) {
        for cell in self.case.grid.topology.all() {
            if !self.table.tile_at(&self.case, cell).blocks
                && (legend.targets == Expr::TRUE
                    || !self.dress(legend, cell, Look { is_target: Some(false), ..Look::default() }))
            {
                self.dress(legend, cell, Look::default());
            }
        }
    }

    /// Makes so many targets near one another, each with a box. The walker is on the goal's tile, if it names one.
    fn won_position(&mut self, legend: &Legend, count: usize) -> Option<Position> {
        let (table, topology) = (self.table, self.case.grid.topology);
        let on_goal = topology.all().find(|&cell| self.role(self.case.grid.glyph(cell)) == Role::Goal);
        let mut anywhere = (0..MOST_GLYPHS).map(|_| Cell::new(self.random.below(topology.area())));
        let walker = on_goal.or_else(|| anywhere.find(|&cell| !table.tile_at(&self.case, cell).blocks))?;
        let puller = Puller::new(table, &self.case);
        let mut cells = puller.surroundings(walker);
        self.random.shuffle(&mut cells);
        cells.retain(|&cell| cell != walker && puller.can_be_pushed_to(cell));
        // Cells that are targets whatever their glyph come first.
        cells.sort_by_key(|&cell| !self.holds(&legend.targets, cell));
        let target = Look { is_target: Some(true), ..Look::default() };
        cells.retain(|cell| !self.named.contains(cell));
        let can_be_target = |&cell: &Cell| self.glyph_for(legend, cell, target).is_some();
        let boxes: Vec<Cell> = cells.into_iter().filter(can_be_target).take(count).collect();
        if boxes.len() < count {
            return None;
        }
        for &cell in &boxes {
            self.dress(legend, cell, target);
        }
        Some(Position { walker, boxes })
    }

    /// The best position that one play comes through, of those that the grid can show.
    fn play_backwards(&mut self, legend: &Legend, won: &Position, is_pulled: bool) -> Option<(Merit, Position)> {
        let puller = Puller::new(self.table, &self.case);
        let positions = match is_pulled {
            true => puller.play(won, PULLS_PER_BOX * won.boxes.len(), self.random),
            false => Vec::from_iter(puller.scatter(won, self.random)),
        };
        let rated = positions.into_iter().filter_map(|position| Some((self.merit(legend, won, &position)?, position)));
        rated.max_by_key(|(merit, _)| *merit)
    }

    fn looks(&self, legend: &Legend, position: &Position) -> Vec<(Cell, Look)> {
        let look = |cell: Cell| {
            let (is_start, is_target) = (cell == position.walker, Some(self.holds(&legend.targets, cell)));
            (cell, Look { has_box: !is_start, is_start, is_target })
        };
        position.boxes.iter().copied().chain([position.walker]).map(look).collect()
    }

    fn merit(&mut self, legend: &Legend, won: &Position, position: &Position) -> Option<Merit> {
        let (table, topology) = (self.table, self.case.grid.topology);
        let mut keeps_the_ground = true;
        for (cell, look) in self.looks(legend, position) {
            let glyph = self.glyph_for(legend, cell, look)?;
            keeps_the_ground &= feels_like(table.tile_of(glyph), table.tile_at(&self.case, cell));
        }
        let moved = won.boxes.iter().zip(&position.boxes).map(|(&from, &to)| topology.offset_between(from, to));
        Some(Merit {
            keeps_the_ground,
            boxes_off_targets: position.boxes.iter().filter(|cell| !won.boxes.contains(cell)).count(),
            distance: moved.flat_map(|offset| offset.parts()).map(i64::unsigned_abs).sum(),
        })
    }
}
