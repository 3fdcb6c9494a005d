//! What keeps plays from a step, other than what they hold: a slide, the way that they face, a box, or the time.
//!
//! The step leaves a cell that plays reach, and lands on one that none does. Where only one thing could keep them from it,
//! that is the cause. Where several could, the engine is asked whether any play is free of each in turn.

use super::Obstacle;
use super::steps::may_pass_at;
use super::supply::least_that_is;
use crate::engine::{self, Ask, Landing, Wanted, World};
use crate::model::{Aspect, Cell, Clause, Direction, Estimate, Expr, Formula, Place, PlaceId, RuleId, Table};
use crate::model::{Term, Travel, Verb};
use crate::support::Meter;
use enumset::EnumSet;
use rustc_hash::FxHashMap;

/// Each is a search of all plays.
const MOST_QUESTIONS: usize = 16;

pub struct Hindrances<'a> {
    world: &'a World<'a>,
    /// By a cell and a condition, whether a play rests there while that holds. `None` if the search could not tell.
    answers: FxHashMap<(Cell, Expr), Option<bool>>,
}

fn coordinates(world: &World, cell: Cell) -> [Expr; 2] {
    let (row, column) = world.topology.coordinates(cell);
    [row, column].map(|part| Expr::Number(part as i64 + 1))
}

impl<'a> Hindrances<'a> {
    pub fn new(world: &'a World<'a>) -> Self {
        Self { world, answers: FxHashMap::default() }
    }

    /// The facings from which a step is taken, unless it is from all.
    fn facings(&self, landing: Landing) -> Option<EnumSet<Direction>> {
        let Travel::Way(way) = landing.travel else { return None };
        self.world.bound.table.ways[way.index()].facings.filter(|facings| facings.len() < Direction::COMPASS.len())
    }

    /// Whether a play that rests beside a step might be kept from it by something other than its clauses.
    pub fn may_hinder(&self, landing: Landing) -> bool {
        self.facings(landing).is_some() || !self.world.boxes.is_empty()
    }

    /// Each thing that might keep plays from a step, with the condition under which it does not.
    fn suspects(&self, landing: Landing) -> Vec<(Obstacle, Expr)> {
        let mut suspects = Vec::new();
        if self.world.kind(landing.from).slides {
            suspects.push((Obstacle::NoStop, Expr::TRUE));
        }
        if let (Some(facings), Travel::Way(way)) = (self.facings(landing), landing.travel) {
            let others = Direction::COMPASS.into_iter().filter(|&facing| !facings.contains(facing));
            let is_turned_away = Expr::Or(others.map(|facing| Expr::Term(Term::Facing(facing))).collect());
            suspects.push((Obstacle::Facing(way), Expr::Not(Box::new(is_turned_away))));
        }
        if !self.world.boxes.is_empty() {
            let is_boxed = Expr::On(Term::Boxed, coordinates(self.world, landing.to).into());
            suspects.push((Obstacle::Box, Expr::Not(Box::new(is_boxed))));
        }
        suspects
    }

    /// Why no play takes a step. `gate` is what to say if its clauses are to blame, for one that has any that can refuse.
    pub fn blame(&mut self, landing: Landing, gate: Option<Obstacle>, meter: &mut Meter) -> Obstacle {
        let mut suspects = self.suspects(landing);
        let last = gate.or_else(|| Some(suspects.pop()?.0)).unwrap_or(Obstacle::NoStop);
        let mut conditions = Vec::new();
        for (obstacle, condition) in suspects {
            conditions.push(condition);
            match self.has_play(landing.from, Expr::And(conditions.clone()), meter) {
                Some(true) => {}
                Some(false) => return obstacle,
                None if gate.is_some() => return Obstacle::Shut(None),
                None => return Obstacle::Searched,
            }
        }
        last
    }

    fn has_play(&mut self, cell: Cell, condition: Expr, meter: &mut Meter) -> Option<bool> {
        let (world, question) = (self.world, (cell, condition));
        if let Some(&known) = self.answers.get(&question) {
            return known;
        }
        // A goal must hold for every walker.
        if self.answers.len() >= MOST_QUESTIONS || world.starts.walkers > 1 {
            return None;
        }
        let mut table: Table = world.bound.table.clone();
        let (place, rule) = (PlaceId::new(table.places.len()), table.question_rule);
        table
            .places
            .push((if cell.is_outside() { Place::Outside } else { Place::Cell(coordinates(world, cell)) }, rule));
        let expr = Expr::And(vec![Expr::Term(Term::Here(Aspect::At(place))), question.1.clone()]);
        table.goal = Some(Formula { expr, rule });
        let solved = meter.borrowing(|meter| engine::solve(&table, world.case, Ask::SOLVABLE, Wanted::Answer, meter));
        *self.answers.entry(question).or_insert(solved.ok().map(|solution| solution.answer.is_some()))
    }
}

/// A rule that has shut for good by the cost of `arrival`, and the cost from which it has.
pub fn shut_by(clauses: &[Clause], arrival: i64) -> Option<(RuleId, i64)> {
    let is_shut_from = |clause: &Clause, cost: i64| !may_pass_at(clause, cost, i64::MAX);
    let clause = clauses.iter().find(|clause| is_shut_from(clause, arrival) && !is_shut_from(clause, 0))?;
    Some((clause.rule, least_that_is(|cost| cost >= arrival || is_shut_from(clause, cost))))
}

/// The cost from which a step's one gate is open for good, if it is shut until then.
pub fn opening(gate: &Clause) -> Option<i64> {
    let is_open_from = |cost: i64| {
        let of = |term: &Term| if *term == Term::Cost { Estimate::between(cost, i64::MAX) } else { Estimate::ANY };
        !gate.gate().estimate(&of).may_be_false()
    };
    let opens = least_that_is(is_open_from);
    (gate.verb == Verb::Needs && opens > 0 && !may_pass_at(gate, 0, opens - 1)).then_some(opens)
}
