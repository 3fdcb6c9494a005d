//! The clauses of one kind of step, with everything but the inventory worked out.

use super::{Bound, Form, Kind, can_apply};
use crate::model::{Clause, Direction, Expr, KindId, Term, Travel, Verb};

/// All that the rules can tell of a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StepKind {
    pub travel: Travel,
    pub from: KindId,
    pub heading: Option<Direction>,
    pub to: KindId,
    pub facing: Facing,
    pub pushes: bool,
}

/// What is known of the way that a walker faces before a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Facing {
    Known(Option<Direction>),
    Unknown,
}

impl Facing {
    pub fn settle(self, term: &Term) -> Option<Expr> {
        let (Self::Known(facing), &Term::Facing(direction)) = (self, term) else { return None };
        Some(Expr::Number((facing == Some(direction)).into()))
    }
}

pub struct StepClause {
    /// It reads only inventory, and what differs within a kind.
    pub clause: Clause,
    /// Its index among the clauses of the kind landed on, if it is one of them.
    pub on_tile: Option<usize>,
}

impl StepClause {
    pub fn always_refuses(&self) -> bool {
        let Self { clause, .. } = self;
        clause.verb == Verb::Needs && !clause.once && clause.is_unconditional() && clause.expr.is_false()
    }
}

impl Bound<'_> {
    /// The move's clauses, then those of any push, then the tile's. `None` if the step lands on a tile that blocks.
    pub fn step_clauses(&self, step: StepKind) -> Option<Vec<StepClause>> {
        let (own, enters) = match step.travel {
            Travel::Way(way) => (&self.moves[self.way(way).of.index()], self.way(way).form != Form::Wait),
            Travel::Enter(_) => (&self.entry, true),
            Travel::Leave => return Some(Vec::new()),
        };
        let (from, to) = (self.kind(step.from), self.kind(step.to));
        if enters && to.blocks {
            return None;
        }
        let settle = |term: &Term, here: &Kind| {
            if let Some(truth) = step.facing.settle(term) {
                truth
            } else if let Term::Heading(direction) = *term {
                Expr::Number((step.heading == Some(direction)).into())
            } else if let Term::Next(aspect) = *term {
                to.aspect(self.table, aspect).map_or(Expr::Term(*term), Expr::Number)
            } else {
                here.settle(self.table, term)
            }
        };
        let on_tile = if enters { &to.clauses[..] } else { &[] };
        let all = own
            .iter()
            .chain(if step.pushes { &self.push[..] } else { &[] })
            .map(|clause| (clause, None))
            .chain(on_tile.iter().zip((0..).map(Some)));
        let settled = all.map(|(clause, on_tile)| {
            let here = if on_tile.is_some() { to } else { from };
            StepClause { clause: clause.fold(self.folding, &mut |term| settle(term, here)), on_tile }
        });
        // A `once needs` that holds still has to be remembered.
        Some(
            settled
                .filter(|StepClause { clause, .. }| {
                    clause.once && !clause.when.is_false() || can_apply(clause, self.folding)
                })
                .collect(),
        )
    }

    /// The pickups that a walker takes by starting on a kind.
    pub fn start_clauses(&self, kind: KindId) -> Vec<StepClause> {
        let facing = Facing::Known(self.table.start_facing);
        let mut no_heading = |term: &Term| {
            if matches!(term, Term::Heading(_)) {
                Expr::FALSE
            } else {
                facing.settle(term).unwrap_or(Expr::Term(*term))
            }
        };
        let pickups =
            self.kind(kind).clauses.iter().enumerate().filter(|(_, clause)| matches!(clause.verb, Verb::Gives(_)));
        pickups
            .map(|(index, clause)| StepClause {
                clause: clause.fold(self.folding, &mut no_heading),
                on_tile: Some(index),
            })
            .collect()
    }
}
