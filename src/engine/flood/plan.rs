//! The proof that a flood gives the right answer, and the table that it runs.
//!
//! If every step can be walked back, items only pile up, and more of them never shuts a gate or undoes the goal, then
//! one play can visit everything that any play can. The answer depends only on that set of cells.
//!
//! A **toll** (`once spends`) breaks this, but only at its own cell: once it is chosen which tolls to pay, the rest
//! is a flood again.

use crate::engine::bound::{Bound, Form, Kind};
use crate::engine::demand::{Demand, gate, growing};
use crate::model::{Cell, Clause, Comparison, Expr, Fault, Question, RuleId, Slot, Stock, Term, TileId, Verb, WayId};
use crate::support::hardware::simd::ByteSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// An index into the running counts.
pub type Counter = usize;

#[derive(Clone, Debug)]
pub struct Condition {
    pub expr: Expr<Counter>,
    pub rule: RuleId,
}

#[derive(Clone, Debug, Default)]
pub struct Ground {
    /// Never entered.
    pub shut: bool,
    /// Its index among the gates, if it has conditions.
    pub gate: Option<usize>,
    pub gains: Vec<(Counter, i64)>,
    pub toll: Option<(Counter, i64)>,
    /// What it adds to the answer.
    pub score: i64,
    /// The counters for `all` that wait on a cell of this kind.
    pub offers: Vec<Counter>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Jump {
    Offset(i64, i64),
    Within(i64),
    Twin(TileId),
}

#[derive(Clone, Copy, Debug)]
pub struct Stride {
    pub way: WayId,
    pub jump: Jump,
    /// The gate of its move, if that has conditions.
    pub gate: Option<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// By kind.
    pub grounds: Vec<Ground>,
    pub goals: Vec<Condition>,
    pub gates: Vec<Vec<Condition>>,
    pub strides: Vec<Stride>,
    /// A counter for `all` starts at minus the number of pickups on the grid, so `all` is true once it reaches 0.
    counters: FxHashMap<Term, Counter>,
    /// For each counter, the count beyond which nothing changes.
    pub enough: Vec<i64>,
    pub goal_is_positional: bool,
    pub has_tolls: bool,
    pub reads_all: bool,
    /// If the strides are exactly the four orthogonal steps, or those and the four diagonal ones: which of the two.
    pub diagonals: Option<bool>,
    /// Each score, with the kinds that have it among the first 256.
    pub scores: Vec<(i64, ByteSet)>,
}

/// Why a table needs a search.
pub type Objection = &'static str;

impl Plan {
    pub fn prove(bound: &Bound) -> Result<Self, Objection> {
        if bound.ask.costs {
            return Err("costs matter");
        }
        if !bound.entry.is_empty() {
            return Err("going in has clauses");
        }
        let mut plan = Self { goal_is_positional: bound.goal_is_positional(), ..Self::default() };
        let mut reads = Demand::default();
        for kind in &bound.kinds {
            let goal = plan
                .condition(&kind.goal, bound.goal_rule(), &mut reads)
                .map_err(|_| "more of an item can undo the goal")?;
            plan.goals.push(goal);
            let ground = plan.ground(kind, &mut reads)?;
            plan.grounds.push(ground);
        }
        plan.add_strides(bound, &mut reads)?;

        plan.enough = vec![0; plan.counters.len()];
        for (term, &counter) in &plan.counters {
            if let Term::Held(stock) = term {
                plan.enough[counter] = bound.demand.enough_of(*stock);
            }
        }
        for (index, kind) in bound.kinds.iter().enumerate() {
            plan.add_pickups(index, kind, bound, &reads)?;
        }
        plan.has_tolls = plan.grounds.iter().any(|ground| ground.toll.is_some());
        plan.reads_all = plan.grounds.iter().any(|ground| !ground.offers.is_empty());
        plan.diagonals = plan.find_diagonals();
        let mut scores: BTreeMap<i64, ByteSet> = BTreeMap::new();
        for (ground, kind) in plan.grounds.iter().zip(0..=u8::MAX).filter(|(ground, _)| ground.score > 0) {
            scores.entry(ground.score).or_default().insert(kind);
        }
        plan.scores = scores.into_iter().collect();
        Ok(plan)
    }

    fn counter(&mut self, term: Term) -> Counter {
        let next = self.counters.len();
        *self.counters.entry(term).or_insert(next)
    }

    /// The counters that a slot adds to: its own and its family's, where they are read.
    pub fn counters_of(&self, slot: Slot, term: fn(Stock) -> Term) -> impl Iterator<Item = Counter> {
        slot.stocks().into_iter().filter_map(move |stock| self.counters.get(&term(stock)).copied())
    }

    fn condition(&mut self, expr: &Expr, rule: RuleId, reads: &mut Demand) -> Result<Condition, Objection> {
        if expr.reads(|term| !term.is_inventory()) {
            return Err("a step can be legal one way and not back");
        }
        if expr.estimate(&growing(|_| true)).truth().may_fall {
            return Err("more of an item can shut a gate");
        }
        reads.read(expr, true);
        let expr = expr.substitute(&mut |&term| match (term, Expr::Term(self.counter(term))) {
            (Term::All(_), counter) => Expr::Compare(Comparison::AtLeast, Box::new([counter, Expr::Number(0)])),
            (_, counter) => counter,
        });
        Ok(Condition { expr, rule })
    }

    fn gate(&mut self, clauses: &[Clause], reads: &mut Demand) -> Result<Option<usize>, Objection> {
        let needs = clauses.iter().filter(|clause| clause.verb == Verb::Needs);
        // A `once needs` that has applied is never asked again, but nor would it refuse.
        let conditions =
            needs.map(|clause| self.condition(&gate(clause), clause.rule, reads)).collect::<Result<Vec<_>, _>>()?;
        if conditions.is_empty() {
            return Ok(None);
        }
        self.gates.push(conditions);
        Ok(Some(self.gates.len() - 1))
    }

    fn ground(&mut self, kind: &Kind, reads: &mut Demand) -> Result<Ground, Objection> {
        if kind.is_standable() && (kind.ends || kind.slides) {
            return Err("a tile ends or slides");
        }
        let mut ground =
            Ground { shut: !kind.is_standable(), gate: self.gate(&kind.clauses, reads)?, ..Ground::default() };
        let effects = kind.clauses.iter().filter(|clause| clause.verb != Verb::Needs);
        for (index, clause) in effects.enumerate() {
            match (clause.verb, clause.expr.constant()) {
                _ if !clause.once || !clause.is_unconditional() => {
                    return Err("an item changes other than by plain pickups");
                }
                (Verb::Gives(_), Some(0..)) => {}
                (Verb::Spends(stock), Some(amount @ 1..)) if index == 0 => {
                    ground.toll = Some((self.counter(Term::Held(stock)), amount))
                }
                _ => return Err("an item changes other than by plain pickups"),
            }
        }
        Ok(ground)
    }

    fn add_pickups(&mut self, index: usize, kind: &Kind, bound: &Bound, reads: &Demand) -> Result<(), Objection> {
        let mut ground = std::mem::take(&mut self.grounds[index]);
        ground.offers = kind.offers.iter().flat_map(|&slot| self.counters_of(slot, Term::All)).collect();
        for clause in &kind.clauses {
            let Some((slot, amount)) = clause.verb.target().map(|stock| stock.slot(0)).zip(clause.expr.constant())
            else {
                continue;
            };
            if let Verb::Spends(_) = clause.verb {
                if reads.enough(slot).is_some() || bound.answer_stock().is_some_and(|stock| stock.covers(slot)) {
                    return Err("an item is both spent and read");
                }
                continue;
            }
            ground.gains.extend(self.counters_of(slot, Term::Held).map(|counter| (counter, amount)));
            ground.gains.extend(self.counters_of(slot, Term::All).map(|counter| (counter, 1)));
            if matches!(bound.ask.question, Question::Most(stock) | Question::Reachable(stock) if stock.covers(slot)) {
                ground.score = ground.score.checked_add(amount).ok_or("a pickup overflows")?;
            }
        }
        self.grounds[index] = ground;
        Ok(())
    }

    fn add_strides(&mut self, bound: &Bound, reads: &mut Demand) -> Result<(), Objection> {
        if bound.moves.iter().flatten().any(|clause| clause.verb != Verb::Needs) {
            return Err("a move changes an item");
        }
        let gates = bound.moves.iter().map(|clauses| self.gate(clauses, reads)).collect::<Result<Vec<_>, _>>()?;
        for (index, way) in bound.ways.iter().enumerate() {
            let Some(reach @ 0..) = way.reach.constant() else { return Err("the length of a step varies") };
            let jump = match way.form {
                Form::Offset(rows, columns) => Jump::Offset(rows.saturating_mul(reach), columns.saturating_mul(reach)),
                Form::Within => Jump::Within(reach),
                Form::Twin(tile) => Jump::Twin(tile),
                Form::Wait => continue,
            };
            if jump != Jump::Offset(0, 0) {
                self.strides.push(Stride { way: WayId::new(index), jump, gate: gates[way.of.index()] });
            }
        }
        if self.strides.iter().all(|stride| self.way_back(stride).is_some()) {
            Ok(())
        } else {
            Err("a step can be legal one way and not back")
        }
    }

    /// A way that undoes a stride, and is open whenever it is.
    pub fn way_back(&self, stride: &Stride) -> Option<WayId> {
        let Jump::Offset(rows, columns) = stride.jump else { return Some(stride.way) };
        let back = Jump::Offset(rows.checked_neg()?, columns.checked_neg()?);
        self.strides
            .iter()
            .find(|other| other.jump == back && (other.gate.is_none() || other.gate == stride.gate))
            .map(|other| other.way)
    }

    fn find_diagonals(&self) -> Option<bool> {
        let mut seen = 0_u16;
        for stride in &self.strides {
            let (None, Jump::Offset(rows @ -1..=1, columns @ -1..=1)) = (stride.gate, stride.jump) else { return None };
            seen |= 1 << (3 * rows + columns + 4);
        }
        [(0b010_101_010, false), (0b111_101_111, true)]
            .into_iter()
            .find(|&(pattern, _)| pattern == seen)
            .map(|(_, diagonals)| diagonals)
    }
}

impl Condition {
    pub fn holds(&self, counts: &[i64]) -> Result<bool, Fault> {
        let value = self.expr.eval(&|&counter| Some(counts[counter]));
        value.map(|truth| truth != 0).map_err(|problem| problem.at(self.rule, Cell::OUTSIDE))
    }
}
