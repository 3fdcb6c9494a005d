//! Moves that were found at one cell, for use at any other whose surroundings are the same.
//!
//! That is sound where no rule can tell where it stands: each reads only glyphs and the border, at cells that it names from its
//! own. What a state does is then settled by the rest of the state and the look of the cells that were read, which a decision
//! tree tests in turn.

use super::{Expansion, Key};
use crate::engine::reference::Game;
use crate::model::{Arithmetic, Aspect, Cell, Expr, GlyphId, Offset, Place, Shape, Start, Table, Term};
use rustc_hash::FxHashMap;

/// Where surroundings seldom repeat, more would only take memory.
const MOST_BRANCHES: usize = 1 << 14;
const BYTES_PER_BRANCH: usize = 256;

/// A cell's glyph and whether it is on the border, unless it is off the grid.
type Look = Option<(GlyphId, bool)>;

enum Branch {
    /// It goes on by the look of the cell at an offset.
    Test(Offset),
    Moves {
        successors: Vec<(Offset, u32)>,
        meets_goal: bool,
        looked_at: Vec<Offset>,
    },
}

pub struct Patterns {
    /// The step of each way that goes somewhere.
    steps: Vec<Offset>,
    /// By the rest of a state, and a bit for each step that would leave the grid.
    roots: FxHashMap<(u32, u64), usize>,
    branches: Vec<Branch>,
    onward: FxHashMap<(usize, Look), usize>,
}

/// Whether an expression comes to the same wherever it stands, among the same surroundings.
fn is_unplaced(table: &Table, expr: &Expr) -> bool {
    let is_of_look = |aspect: Aspect| match aspect {
        Aspect::At(place) => {
            matches!(table.places[place.index()].0, Place::Tile(_) | Place::Glyph(_) | Place::Border | Place::Outside)
        }
        aspect => aspect == Aspect::Value,
    };
    match expr {
        Expr::Term(Term::Held(_) | Term::Input(_) | Term::IsGiven(_) | Term::Heading(_) | Term::Facing(_)) => true,
        &Expr::Term(Term::Here(aspect) | Term::Next(aspect)) => is_of_look(aspect),
        Expr::On(Term::Elsewhere(aspect), operands) if operands.len() == 2 => {
            is_of_look(*aspect)
                && goes_with_here(table, &operands[0], &[Aspect::Row, Aspect::StackRow])
                && goes_with_here(table, &operands[1], &[Aspect::Column])
        }
        Expr::Term(_) | Expr::On(..) => false,
        _ => {
            let mut are_all = true;
            expr.for_each_child(|child| are_all &= is_unplaced(table, child));
            are_all
        }
    }
}

/// Whether a coordinate moves along an axis just as here does, or else is always off the grid.
fn goes_with_here(table: &Table, expr: &Expr, axis: &[Aspect]) -> bool {
    match expr {
        Expr::Number(..=0) => true,
        Expr::If(parts) => {
            is_unplaced(table, &parts[0]) && parts[1..].iter().all(|part| goes_with_here(table, part, axis))
        }
        _ => is_from_here(table, expr, axis),
    }
}

/// Whether a number is the coordinate of here along an axis, plus what is unplaced. Two large terms might cancel, and overflow on
/// the way at some cells only.
fn is_from_here(table: &Table, expr: &Expr, axis: &[Aspect]) -> bool {
    let is_coordinate = |expr: &Expr| matches!(expr, Expr::Term(Term::Here(aspect)) if axis.contains(aspect));
    let is_small =
        |expr: &Expr| matches!(expr, Expr::Number(-0xffff..=0xffff) | Expr::Term(Term::Facing(_) | Term::Heading(_)));
    let Expr::Chain(first, rest) = expr else { return is_coordinate(expr) };
    let parts = rest.iter().map(|(operator, part)| (*operator, part)).chain([(Arithmetic::Add, &**first)]);
    let (unplaced, placed): (Vec<_>, Vec<_>) = parts.partition(|(_, part)| is_unplaced(table, part));
    rest.iter().all(|(operator, _)| matches!(operator, Arithmetic::Add | Arithmetic::Subtract))
        && matches!(placed[..], [(Arithmetic::Add, part)] if is_coordinate(part))
        && unplaced.iter().filter(|(_, part)| !is_small(part)).count() <= 1
}

#[inline]
fn look(game: &Game, origin: Offset, offset: Offset) -> Look {
    let grid = &game.case.grid;
    grid.topology.cell_beyond(origin, offset).map(|cell| (grid.glyph(cell), grid.topology.is_on_border(cell)))
}

impl Patterns {
    /// `None` if a state may have cells in it besides its walker's, or a rule may tell where it stands.
    pub fn new(&Game { table, case, .. }: &Game) -> Option<Self> {
        let mut steps = Vec::new();
        for id in table.way_ids() {
            let way = &table.ways[id.index()];
            match &way.shape {
                Shape::Offset(offset) => {
                    steps.push(case.offset(offset, table.move_of(id).rule).ok()?.times(way.reach.constant()?));
                }
                Shape::Wait => {}
                Shape::Within | Shape::Twin(_) | Shape::TwinBy(_) => return None,
            }
        }
        let is_sound = !matches!(table.start, Start::AtEvery(_))
            && table.boxes.is_none()
            && !case.grid.topology.is_layered()
            && !table.tiles.iter().any(|tile| tile.slides)
            && table
                .clauses()
                .all(|clause| !clause.once && is_unplaced(table, &clause.expr) && is_unplaced(table, &clause.when))
            && table.goal.iter().all(|goal| is_unplaced(table, &goal.expr));
        let (roots, branches, onward) = Default::default();
        (is_sound && steps.len() <= u64::BITS as usize).then_some(Self { steps, roots, branches, onward })
    }

    fn root(&self, game: &Game, (cell, rest): Key) -> (u32, u64) {
        let (topology, origin) = (game.case.grid.topology, game.case.grid.topology.offset_of(cell));
        (
            rest,
            self.steps
                .iter()
                .fold(0, |bits, &step| bits << 1 | u64::from(topology.cell_beyond(origin, step).is_none())),
        )
    }

    /// Fills in what a state does, and says whether that was known.
    pub fn recall(&self, game: &Game, key @ (cell, _): Key, expansion: &mut Expansion) -> bool {
        if cell.is_outside() {
            return false;
        }
        let (topology, origin) = (game.case.grid.topology, game.case.grid.topology.offset_of(cell));
        let at = |&offset: &Offset| topology.cell_beyond(origin, offset).expect("it was tested");
        let mut next = self.roots.get(&self.root(game, key));
        while let Some(&index) = next {
            match &self.branches[index] {
                &Branch::Test(offset) => next = self.onward.get(&(index, look(game, origin, offset))),
                Branch::Moves { successors, meets_goal, looked_at } => {
                    expansion.successors.extend(successors.iter().map(|(offset, rest)| (at(offset), *rest)));
                    expansion.meets_goal = *meets_goal;
                    expansion.looked_at.extend(looked_at.iter().map(at));
                    return true;
                }
            }
        }
        false
    }

    /// Keeps what `recall` did not know, and gives the bytes that this takes.
    pub fn learn(&mut self, game: &Game, key @ (cell, _): Key, expansion: &Expansion) -> usize {
        // How far off the grid a cell lies is not recorded.
        let mut cells = expansion.looked_at.iter().chain(expansion.successors.iter().map(|(cell, _)| cell));
        if self.branches.len() >= MOST_BRANCHES || cells.any(|cell| cell.is_outside()) {
            return 0;
        }
        let origin = game.case.grid.topology.offset_of(cell);
        let offset_of = |&other: &Cell| game.case.grid.topology.offset_between(cell, other);
        let mut looked_at: Vec<Offset> = expansion.looked_at.iter().map(offset_of).collect();
        // The nearest are likeliest to be looked at by others too.
        looked_at.sort_unstable_by_key(|&offset| (offset.span(), offset));
        let successors = expansion.successors.iter().map(|(other, rest)| (offset_of(other), *rest)).collect();

        let (known, mut untested) = (self.branches.len(), looked_at.clone());
        let mut index = *self.roots.entry(self.root(game, key)).or_insert(known);
        loop {
            let offset = match (self.branches.get(index), untested.first()) {
                (Some(&Branch::Test(offset)), _) => offset,
                (Some(Branch::Moves { .. }), _) => unreachable!("they would have been recalled"),
                (None, Some(&offset)) => {
                    self.branches.push(Branch::Test(offset));
                    offset
                }
                (None, None) => break,
            };
            untested.retain(|&other| other != offset);
            index = *self.onward.entry((index, look(game, origin, offset))).or_insert(self.branches.len());
        }
        self.branches.push(Branch::Moves { successors, meets_goal: expansion.meets_goal, looked_at });
        (self.branches.len() - known) * BYTES_PER_BRANCH
    }
}
