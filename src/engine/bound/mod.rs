//! The bound table: a table with a case's numbers put in, worked out for each kind of cell, and with all that cannot
//! matter to the question left out.
#![deny(clippy::wildcard_enum_match_arm)]

mod demand;
mod factored;
mod fuel;
mod gathered;
mod goal;
mod keys;
mod kind;
mod ranges;
mod steps;

pub use demand::Demand;
pub use factored::{CellFormula, Factored};
pub use gathered::Gathered;
pub use goal::{Need, least_count};
pub use keys::{KeySet, Keys};
pub use kind::{Kind, marks_read};
pub use ranges::{FieldRange, Ranges, unbounded};
pub use steps::{Facing, StepClause, StepKind};

use super::Ask;
use crate::model::{
    Case, Clause, Expr, Fault, Folding, KindId, MoveId, Offset, Question, Reads, RuleId, Shape, Stock, Stop, Table,
    Term, TileId, Verb, WayId,
};
use crate::support::Meter;

/// Steps of at most this many rows and columns are near: a margin around the grid spares them any test of bounds.
pub const NEAR: u64 = 3;

/// About what one operand or operator of a bound clause takes, and how many of them count as the rules themselves.
const BYTES_PER_NODE: usize = 64;
const FREE_NODES: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Bound<'a> {
    pub table: &'a Table,
    pub ask: Ask,
    /// By kind id.
    pub kinds: Vec<Kind>,
    /// Each move's clauses. They may still read the two cells of a step.
    pub moves: Vec<Vec<Clause>>,
    pub entry: Vec<Clause>,
    /// Those of `boxes`.
    pub push: Vec<Clause>,
    pub ways: Vec<BoundWay>,
    pub ranges: Ranges,
    pub demand: Demand,
    /// What can fail is left out like anything else, since the best play is replayed to see whether it does. Only a
    /// `reachable` has no such play, and keeps it.
    pub folding: Folding,
}

#[derive(Clone, Debug)]
pub struct BoundWay {
    pub of: MoveId,
    pub form: Form,
    /// The N of `by N` or `within N`.
    pub reach: Expr,
    pub rule: RuleId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Offset(Offset),
    Within,
    Twin(Twinning),
    Wait,
}

/// What makes two cells twins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Twinning {
    /// They have the same glyph, of this tile.
    Glyph(TileId),
    /// The way's field is the same on both. Cells of one kind may differ in it.
    Field,
}

impl BoundWay {
    /// The offset of its one step, if that is the same everywhere.
    pub fn fixed_offset(&self) -> Option<Offset> {
        let (Form::Offset(offset), Some(reach @ 1..)) = (self.form, self.reach.constant()) else { return None };
        Some(offset.times(reach)).filter(|offset| !offset.is_zero())
    }

    /// The offsets of its steps, if they are the same everywhere and can be listed.
    pub fn fixed_offsets(&self) -> Option<Vec<Offset>> {
        let reach = self.reach.constant().filter(|&reach| reach >= 0)?;
        match self.form {
            Form::Offset(offset) if offset.times(reach).is_zero() => Some(Vec::new()),
            Form::Offset(offset) => Some(vec![offset.times(reach)]),
            Form::Within if reach as u64 <= NEAR => Some(Offset::within(reach).collect()),
            Form::Within | Form::Twin(_) | Form::Wait => None,
        }
    }

    /// As `fixed_offsets`, if they are all near.
    pub fn near_offsets(&self) -> Option<Vec<Offset>> {
        self.fixed_offsets().filter(|offsets| offsets.iter().all(|offset| offset.span() <= NEAR))
    }
}

/// Whether a clause can ever do anything.
fn can_apply(clause: &Clause, folding: Folding) -> bool {
    let always_holds = clause.verb == Verb::Needs && clause.expr.constant().is_some_and(|truth| truth != 0);
    let is_idle = always_holds && (folding == Folding::Full || clause.when.constant().is_some());
    !clause.when.is_false() && !is_idle
}

impl<'a> Bound<'a> {
    /// `kinds` say only what sets them apart.
    pub fn new(
        table: &'a Table,
        case: &Case,
        ask: Ask,
        rules: &Factored,
        kinds: Vec<Kind>,
        ranges: Ranges,
        meter: &mut Meter,
    ) -> Result<Self, Stop> {
        let keeps_faults = ranges.table_can_fail && matches!(ask.question, Question::Reachable(_));
        let folding = if keeps_faults { Folding::KeepingFaults } else { Folding::Full };
        let fold_all = |clauses: &Vec<Clause>| -> Vec<Clause> {
            let folded = clauses.iter().map(|clause| clause.fold(folding, &mut |term| Expr::Term(*term)));
            folded.filter(|clause| can_apply(clause, folding)).collect()
        };
        let mut bound = Self {
            table,
            ask,
            kinds,
            moves: rules.moves.iter().map(fold_all).collect(),
            entry: fold_all(&rules.entry),
            push: fold_all(&rules.push),
            ways: bind_ways(table, case, rules, folding)?,
            ranges,
            demand: Demand::default(),
            folding,
        };
        let mut nodes = 0;
        for index in 0..bound.kinds.len() {
            let added = bound.bind_kind(KindId::new(index), rules);
            nodes += added;
            meter.work(added)?;
            if nodes > FREE_NODES {
                meter.charge(added * BYTES_PER_NODE)?;
            }
        }
        bound.restate_spending();
        bound.drop_what_cannot_matter(meter)?;
        Ok(bound)
    }

    /// Whether a term may differ between two cells of one kind, and so must be read at each step.
    pub fn is_per_cell(&self, term: &Term) -> bool {
        let is_in_kinds = |aspect| self.kind(KindId::OUTSIDE).aspect(self.table, aspect).is_some();
        term.reads() == Reads::Grid || term.aspect().is_some_and(|aspect| !is_in_kinds(aspect))
    }

    /// Fills in a kind's clauses and goal, and gives the size of what it took them from.
    fn bind_kind(&mut self, id: KindId, rules: &Factored) -> usize {
        let (table, ask, folding) = (self.table, self.ask, self.folding);
        let kind = &self.kinds[id.index()];
        let mut settle = |term: &Term| kind.settle(table, term);
        let mut size = 1;

        let can_be_here = if id == KindId::OUTSIDE { table.start.is_outside() } else { kind.is_standable() };
        let goal = match &rules.goal {
            _ if !can_be_here => Expr::FALSE,
            Some(goal) if ask.goal => {
                size += goal.size();
                goal.fold(folding, &mut settle)
            }
            Some(_) | None => Expr::TRUE,
        };

        let mut clauses = Vec::new();
        if let Some(glyph) = kind.glyph.filter(|_| kind.is_standable()) {
            for clause in &rules.tiles[glyph.tile.index()] {
                size += clause.expr.size() + clause.when.size();
                let settled = Clause { verb: clause.verb.at(glyph.ordinal), ..clause.fold(folding, &mut settle) };
                let is_left_out = ask.without.is_some_and(|slot| settled.verb == Verb::Gives(Stock::One(slot)));
                if can_apply(&settled, folding) && !is_left_out {
                    clauses.push(settled);
                }
            }
        }
        self.kinds[id.index()].goal = goal;
        self.kinds[id.index()].clauses = clauses;
        size
    }

    #[inline]
    pub fn kind(&self, id: KindId) -> &Kind {
        &self.kinds[id.index()]
    }

    #[inline]
    pub fn way(&self, id: WayId) -> &BoundWay {
        &self.ways[id.index()]
    }

    /// The ways whose steps can be listed, an offset at a time.
    pub fn fixed_offsets(&self) -> Vec<Offset> {
        self.ways.iter().filter_map(BoundWay::fixed_offsets).flatten().collect()
    }

    /// Whether more may happen on a kind of cell than near steps: it may meet the goal, end a play or have twins.
    pub fn is_special(&self, kind: &Kind) -> bool {
        let has_twins = |way: &BoundWay| match way.form {
            Form::Twin(Twinning::Glyph(tile)) => kind.glyph.is_some_and(|glyph| glyph.tile == tile),
            Form::Twin(Twinning::Field) => true,
            Form::Offset(_) | Form::Within | Form::Wait => false,
        };
        !kind.goal.is_false() || kind.ends || self.ways.iter().any(has_twins)
    }

    /// The clauses of moves, of `enter` and of `boxes`.
    pub fn travel_clauses(&self) -> impl Iterator<Item = &Clause> {
        self.moves.iter().flatten().chain(&self.entry).chain(&self.push)
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.kinds.iter().flat_map(|kind| &kind.clauses).chain(self.travel_clauses())
    }

    /// Whether a move reads the cell that it leaves.
    pub fn moves_read_source(&self) -> bool {
        self.travel_clauses().any(|clause| clause.reads(|term| term.reads() == Reads::Here))
    }

    /// Whether a step's cost, or what it may do, depends on what the play has cost so far.
    pub fn is_timed(&self) -> bool {
        self.table.reads_cost || self.clauses().any(|clause| clause.verb == Verb::After)
    }

    pub fn goal_rule(&self) -> RuleId {
        self.table.goal.as_ref().map_or(self.table.question_rule, |goal| goal.rule)
    }

    pub fn has_goal_cell(&self) -> bool {
        self.kinds.iter().any(|kind| !kind.goal.is_false())
    }

    /// Whether it matters to the goal where a walker stands.
    pub fn goal_is_positional(&self) -> bool {
        let outside = self.table.start.is_outside().then(|| self.kind(KindId::OUTSIDE));
        let mut goals = self.kinds.iter().filter(|kind| kind.is_standable()).chain(outside).map(|kind| &kind.goal);
        goals.next().is_some_and(|first| first.reads(|term| self.is_per_cell(term)) || goals.any(|goal| goal != first))
    }

    /// Whether a tile's clause is a pickup that adds to a `reachable`.
    pub fn scores(&self, clause: &Clause) -> bool {
        matches!(clause.verb, Verb::Gives(stock) if self.ask.scores(stock.slot(0)))
    }

    /// Whether it scores, and a walker may stand on its cell without taking it.
    pub fn scores_conditionally(&self, clause: &Clause) -> bool {
        self.scores(clause) && !clause.is_unconditional()
    }
}

fn bind_ways(table: &Table, case: &Case, rules: &Factored, folding: Folding) -> Result<Vec<BoundWay>, Fault> {
    let mut ways = Vec::new();
    for (way, reach) in table.ways.iter().zip(&rules.reaches) {
        let rule = table.moves[way.of.index()].rule;
        let form = match &way.shape {
            Shape::Offset(offset) => Form::Offset(case.offset(offset, rule)?),
            Shape::Within => Form::Within,
            Shape::Twin(tile) => Form::Twin(Twinning::Glyph(*tile)),
            Shape::TwinBy(_) => Form::Twin(Twinning::Field),
            Shape::Wait => Form::Wait,
        };
        let reach = reach.fold(folding, &mut |term| Expr::Term(*term));
        ways.push(BoundWay { of: way.of, form, reach, rule });
    }
    Ok(ways)
}
