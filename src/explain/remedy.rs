//! One small change that would help. Each candidate is tried by solving the changed case.

use super::{Cause, Inquiry, Link, Obstacle, survey};
use crate::engine::{Ask, Wanted};
use crate::model::{Aspect, Case, Cell, GlyphId, Place, Question, Role, Roles, RuleId, Slot, Stock, Table, Term, Verb};
use crate::query;
use crate::support::Meter;

/// Candidates tried in search of a better answer, and then of a cell that is newly reached.
const MOST_SOLVED: usize = 12;
const MOST_SURVEYED: usize = 2;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// Hold this many more from the beginning.
    Hold(Slot, i64),
    Replace(Vec<Cell>, GlyphId),
    Budget(i64),
}

#[derive(Clone, Debug)]
pub struct Remedy {
    pub change: Change,
    /// The answer with the change made.
    pub answer: Option<i64>,
    /// A cell that it lets a play reach, if it does not better the answer.
    pub reaches: Option<Cell>,
}

impl Change {
    /// `None` if the changed case cannot be played.
    pub fn apply(&self, table: &Table, case: &Case, mut ask: Ask, meter: &mut Meter) -> Option<(Case, Ask)> {
        let mut case = case.clone();
        match *self {
            Self::Hold(slot, more) => {
                // `hold` takes the place of what the rules hold, but not of the input's `line holding`.
                let holding = std::mem::take(&mut case.holding);
                let held = table.held(&case).ok().and_then(|held| held.get(&slot).copied()).unwrap_or(0);
                case.holding = holding;
                case.hold(slot, held.saturating_add(more));
            }
            Self::Replace(ref cells, glyph) => {
                cells.iter().for_each(|&cell| case.grid.set(cell, glyph));
                meter.borrowing(|meter| query::prepare(table, &mut case, meter));
                case.derived.check().ok()?;
                // A budget may read the grid through an aggregate.
                let Ask { budget, costs, .. } = Ask::of(table, &case).ok()?;
                ask = Ask { budget, costs, ..ask };
            }
            Self::Budget(budget) => ask.budget = Some(budget),
        }
        Some((case, ask))
    }

    fn size(&self) -> usize {
        if let Self::Replace(cells, _) = self { cells.len() } else { 1 }
    }
}

impl Inquiry<'_> {
    fn candidates(&self, cause: &Cause, roles: &Roles) -> Vec<Change> {
        let floor = self.table.floor(roles);
        let (first, mut changes) = (cause.links[0], Vec::new());
        for link in cause.chain.last().into_iter().chain([&first]) {
            match link.obstacle {
                Obstacle::Missing(stock) | Obstacle::ShutIn { stock, .. } | Obstacle::TooFew { stock, .. }
                    if link.more > 0 =>
                {
                    changes.push(Change::Hold(stock.slot(0), link.more))
                }
                Obstacle::OverBudget(_) => changes.extend(link.cost.map(Change::Budget)),
                _ => {}
            }
        }
        let root = cause.chain.last().and_then(|link| link.barrier).map(|cell| vec![cell]);
        // A pickup or a goal's own tile is not worth clearing to get to it.
        let is_kept =
            |cell: &Cell| cell.is_outside() || *cell == first.cell && roles[self.case.grid.glyph(*cell)] != Role::Wall;
        let removable = [first.barrier.map(|cell| vec![cell]), Some(cause.barriers.clone()), root]
            .into_iter()
            .flatten()
            .filter(|cells| !cells.is_empty() && !cells.iter().any(is_kept));
        changes.extend(removable.filter_map(|cells| Some(Change::Replace(cells, floor?))));
        changes.extend(
            self.changes_to_what_is_read(&cause.looked_at, roles)
                .into_iter()
                .chain(self.changes_nearby(first, roles))
                .filter(|&(cell, _)| cell != first.cell)
                .map(|(cell, glyph)| Change::Replace(vec![cell], glyph)),
        );
        changes
    }

    /// For a rule that looks at other cells: each of them cleared, or else each of them walled up.
    fn changes_to_what_is_read(&self, cells: &[Cell], roles: &Roles) -> Vec<(Cell, GlyphId)> {
        const MOST_CELLS: usize = 4;
        let glyphs = [self.table.floor(roles), self.wall()].into_iter().flatten();
        let changes = glyphs.flat_map(|glyph| cells.iter().take(MOST_CELLS).map(move |&cell| (cell, glyph)));
        changes.filter(|&(cell, glyph)| self.case.grid.glyph(cell) != glyph).collect()
    }

    fn wall(&self) -> Option<GlyphId> {
        self.table.tiles.iter().filter(|tile| tile.blocks).find_map(|tile| tile.glyphs.first().copied())
    }

    /// The ground that may make a step less steep: what lies midway, and among numbers, what is level with either end.
    fn gentler_ground(&self, from: Cell, to: Cell, roles: &Roles) -> Vec<GlyphId> {
        let glyphs = &self.table.glyphs;
        let [from, to] = [from, to].map(|cell| self.table.glyph_at(self.case, cell).value);
        let middle = from.midpoint(to);
        let between = glyphs.iter().find(|&(id, glyph)| roles[id] == Role::Terrain && glyph.value == middle);
        let mut ground = Vec::from_iter(between.map(|(id, _)| id));
        if glyphs.has_numbers() {
            let numbers = [middle, from, to].into_iter().filter_map(|number| glyphs.find_number(number));
            ground.extend(numbers.filter(|&id| roles[id].is_ground()));
        }
        ground
    }

    /// A glyph of each tile that can be stood on, and that a rule asks about with `at`: the stairs that a move needs.
    fn glyphs_named(&self, rule: RuleId) -> Vec<GlyphId> {
        let (table, mut glyphs) = (self.table, Vec::new());
        for clause in table.clauses().filter(|clause| clause.rule == rule) {
            clause.gate().for_each_term(&mut |term| {
                if let Term::Here(Aspect::At(place)) | Term::Next(Aspect::At(place)) = *term {
                    match table.places[place.index()].0 {
                        Place::Tile(tile) => glyphs.extend(table.tiles[tile.index()].glyphs.first()),
                        Place::Glyph(glyph) => glyphs.push(glyph),
                        _ => {}
                    }
                }
            });
        }
        glyphs.retain(|&glyph| !table.tile_of(glyph).blocks);
        glyphs
    }

    /// Where no one cell is in the way: a wall to stop a slide, one more key, or a change to what a refused step reads.
    fn changes_nearby(&self, link: Link, roles: &Roles) -> Vec<(Cell, GlyphId)> {
        let (table, grid) = (self.table, &self.case.grid);
        let role = |cell: Cell| roles[grid.glyph(cell)];
        match (link.obstacle, link.from, link.barrier) {
            (Obstacle::NoStop, ..) => {
                let wall = self.wall();
                grid.topology
                    .neighbours(link.barrier.unwrap_or(link.cell))
                    .filter(|&cell| role(cell) != Role::Wall)
                    .filter_map(|cell| Some((cell, wall?)))
                    .collect()
            }
            (Obstacle::TooFew { stock, .. }, Some(from), _) if role(from).is_ground() => {
                let listed = table.glyphs.iter().find(|&(id, _)| roles[id] == Role::Key(stock)).map(|(id, _)| id);
                Vec::from_iter(listed.or_else(|| table.giver(stock.slot(0))).map(|key| (from, key)))
            }
            (Obstacle::Refused(rule), Some(from), Some(to)) => {
                let ground = self.gentler_ground(from, to, roles).into_iter();
                let evened = ground
                    .flat_map(|glyph| [(to, glyph), (from, glyph)])
                    .filter(|&(cell, glyph)| role(cell).is_ground() && grid.glyph(cell) != glyph);
                let beside =
                    grid.topology.neighbours(from).filter(|&cell| matches!(role(cell), Role::Wall | Role::Other));
                let cleared = beside.filter_map(|cell| Some((cell, table.floor(roles)?)));
                let named = self.glyphs_named(rule).into_iter().flat_map(|glyph| [(from, glyph), (to, glyph)]);
                evened.chain(named.filter(|&(cell, _)| role(cell).is_ground())).chain(cleared).collect()
            }
            _ => Vec::new(),
        }
    }

    /// The changes to try, smallest first, each with the link that it is meant to mend.
    fn changes_to_try(&self, causes: &[Cause], is_unsolvable: bool) -> Vec<(Change, Option<Link>)> {
        let roles = self.table.roles();
        let mut changes: Vec<(Change, Option<Link>)> = Vec::new();
        for cause in causes.iter().take(MOST_SOLVED) {
            for change in self.candidates(cause, &roles) {
                if changes.iter().all(|(known, _)| *known != change) {
                    changes.push((change, Some(cause.links[0])));
                }
            }
        }
        changes.sort_by_key(|(change, _)| change.size());
        changes.truncate(MOST_SOLVED);
        // A level may fail though nothing is out of reach, for want of what plays use up.
        if is_unsolvable {
            let mut spent = Vec::new();
            for clause in self.table.clauses() {
                if let Verb::Spends(Stock::One(slot)) = clause.verb {
                    spent.push(slot);
                }
            }
            spent.dedup();
            let holds = (1..=3).flat_map(|more| spent.iter().map(move |&slot| (Change::Hold(slot, more), None)));
            changes.extend(holds.take(MOST_SOLVED));
        }
        changes
    }

    pub(super) fn remedy(&mut self, causes: &[Cause], answer: Option<i64>) -> Option<Remedy> {
        let table = self.table;
        let mut no_worse = Vec::new();
        for (change, link) in self.changes_to_try(causes, answer.is_none()) {
            self.meter.check_time().ok()?;
            let Some((case, ask)) = change.apply(table, self.case, self.ask, self.meter) else { continue };
            if query::lacks_start(table, &case) != Ok(false) {
                continue;
            }
            let Some(solution) = self.solve(&case, ask, Wanted::Answer) else { continue };
            let is_better = match (solution.answer, answer) {
                (Some(new), Some(old)) if ask.question == Question::LeastCost => new < old,
                (new, old) => new > old,
            };
            if is_better {
                return Some(Remedy { change, answer: solution.answer, reaches: None });
            } else if solution.answer == answer
                && let Some(link) = link
            {
                no_worse.push((change, link));
            }
        }

        no_worse.retain(|(_, link)| {
            !matches!((link.obstacle, link.barrier), (Obstacle::Uncounted | Obstacle::NoStop, None))
                && !link.obstacle.is_of_boxes()
        });
        for (change, Link { cell, .. }) in no_worse.into_iter().take(MOST_SURVEYED) {
            let Some((case, ask)) = change.apply(table, self.case, self.ask, self.meter) else { continue };
            let Ok(survey) = self.meter.borrowing(|meter| survey(table, &case, ask, meter)) else { continue };
            if survey.reached[cell.index()] && survey.arrivals.get(cell.index()).is_none_or(|&cost| ask.allows(cost)) {
                return Some(Remedy { change, answer, reaches: Some(cell) });
            }
        }
        None
    }
}
