//! The table that a flood runs: what each kind of cell needs and gives, over a few running counters.

use crate::engine::bound::{Bound, Form, Kind};
use crate::engine::facts::{Feature, Neighbourhood, RuleFacts};
use crate::model::{Clause, Comparison, Expr, Question, Slot, Stock, Term, Verb, WayId};
use crate::support::hardware::simd::ByteSet;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// An index into the running counts.
pub type Counter = usize;

/// An index among the gates.
pub type GateId = usize;

/// More never makes it false, and the facts prove that it cannot fail.
pub type Condition = Expr<Counter>;

#[derive(Clone, Copy, Debug)]
pub struct Amount {
    pub counter: Counter,
    pub amount: i64,
}

/// What a kind of cell is to a flood.
#[derive(Clone, Debug, Default)]
pub struct Ground {
    pub blocks: bool,
    pub gate: Option<GateId>,
    pub gains: Vec<Amount>,
    pub toll: Option<Amount>,
    /// What it adds to the answer.
    pub score: i64,
    /// And the amounts that differ from cell to cell.
    pub cell_scores: Vec<Expr>,
    /// The counters for `all` that wait on a cell of this kind.
    pub offers: Vec<Counter>,
}

#[derive(Clone, Copy, Debug)]
pub struct FloodWay {
    pub way: WayId,
    pub way_back: WayId,
    pub reach: i64,
    /// The gate of its move.
    pub gate: Option<GateId>,
}

#[derive(Clone, Debug, Default)]
pub struct FloodTable {
    /// By kind.
    pub grounds: Vec<Ground>,
    pub goals: Vec<Condition>,
    pub gates: Vec<Condition>,
    pub ways: Vec<FloodWay>,
    /// A counter for `all` starts at minus the number of pickups on the grid, so `all` is true once it reaches 0.
    counters: FxHashMap<Term, Counter>,
    /// For each counter, the count beyond which nothing changes.
    pub enough: Vec<i64>,
    pub goal_is_positional: bool,
    pub reads_all: bool,
    pub has_diagonals: bool,
    /// Each score, with the kinds that have it among the first 256.
    pub scores: Vec<(i64, ByteSet)>,
    /// Of the first 256 kinds that do not block: those with no gate, those with a gate or a gain, and that of each gate.
    pub ungated: ByteSet,
    pub special: ByteSet,
    pub gated_kinds: Vec<Option<u8>>,
    /// For each counter, the gates that only wait for it to reach some count, in order of that.
    pub thresholds: Vec<Vec<(i64, GateId)>>,
    pub other_gates: Vec<GateId>,
}

impl Condition {
    pub fn holds(&self, counts: &[i64]) -> bool {
        self.eval(&|&counter| Some(counts[counter])) != Ok(0)
    }

    /// The counter and the count, if it asks no more than that one reaches the other.
    pub fn count_wanted(&self) -> Option<(Counter, i64)> {
        match (self, self.as_threshold()) {
            (&Expr::Term(counter), _) => Some((counter, 1)),
            (_, Some((&counter, Comparison::AtLeast, wanted))) => Some((counter, wanted)),
            _ => None,
        }
    }
}

impl FloodTable {
    /// The facts must allow a flood, or branch and bound over rooms.
    pub fn new(bound: &Bound, facts: &RuleFacts) -> Self {
        let mut table = Self {
            goal_is_positional: facts.features.has(Feature::PositionalGoal),
            has_diagonals: facts.neighbourhood == Some(Neighbourhood::Eight),
            ..Self::default()
        };
        for kind in &bound.kinds {
            let (goal, gate) = (table.condition(&kind.goal), table.gate(&kind.clauses));
            let toll = kind.clauses.iter().find_map(|clause| {
                let Verb::Spends(stock) = clause.verb else { return None };
                Some(Amount { counter: table.counter(Term::Held(stock)), amount: clause.expr.constant()? })
            });
            table.goals.push(goal);
            table.grounds.push(Ground { blocks: !kind.is_standable(), gate, toll, ..Ground::default() });
        }
        let move_gates: Vec<Option<GateId>> = bound.moves.iter().map(|clauses| table.gate(clauses)).collect();
        for (id, way_back) in bound.table.way_ids().zip(&facts.ways_back) {
            let way = bound.way(id);
            if let (Some(way_back), Some(reach), false) = (*way_back, way.reach.constant(), way.form == Form::Wait) {
                table.ways.push(FloodWay { way: id, way_back, reach, gate: move_gates[way.of.index()] });
            }
        }

        // Now that all that is read has a counter, the pickups can be told which they add to.
        table.enough = vec![0; table.counters.len()];
        for (term, &counter) in &table.counters {
            if let Term::Held(stock) = term {
                table.enough[counter] = bound.demand.enough_of(*stock);
            }
        }
        let mut scores: BTreeMap<i64, ByteSet> = BTreeMap::new();
        for (index, kind) in bound.kinds.iter().enumerate() {
            table.grounds[index] = table.with_pickups(table.grounds[index].clone(), kind, bound.ask.question);
            table.reads_all |= !table.grounds[index].offers.is_empty();
            if let (score @ 1.., Ok(byte)) = (table.grounds[index].score, u8::try_from(index)) {
                scores.entry(score).or_default().insert(byte);
            }
        }
        table.scores = scores.into_iter().collect();
        table.sort_kinds();
        table.sort_gates();
        table
    }

    fn sort_kinds(&mut self) {
        self.gated_kinds = vec![None; self.gates.len()];
        for (ground, kind) in self.grounds.iter().zip(0..=u8::MAX).filter(|(ground, _)| !ground.blocks) {
            match ground.gate {
                Some(gate) => self.gated_kinds[gate] = Some(kind),
                None => self.ungated.insert(kind),
            }
            if ground.gate.is_some() || !ground.gains.is_empty() {
                self.special.insert(kind);
            }
        }
    }

    fn sort_gates(&mut self) {
        self.thresholds = vec![Vec::new(); self.counters.len()];
        for (gate, condition) in self.gates.iter().enumerate() {
            match condition.count_wanted() {
                Some((counter, wanted)) => self.thresholds[counter].push((wanted, gate)),
                None => self.other_gates.push(gate),
            }
        }
        self.thresholds.iter_mut().for_each(|gates| gates.sort_unstable());
    }

    fn counter(&mut self, term: Term) -> Counter {
        let next = self.counters.len();
        *self.counters.entry(term).or_insert(next)
    }

    /// The counters that a slot adds to: its own and its family's, where they are read.
    pub fn counters_of(&self, slot: Slot, term: fn(Stock) -> Term) -> impl Iterator<Item = Counter> {
        slot.stocks().into_iter().filter_map(move |stock| self.counters.get(&term(stock)).copied())
    }

    fn condition(&mut self, expr: &Expr) -> Condition {
        expr.substitute(&mut |&term| match (term, Expr::Term(self.counter(term))) {
            (Term::All(_), counter) => Expr::Compare(Comparison::AtLeast, Box::new([counter, Expr::Number(0)])),
            (_, counter) => counter,
        })
    }

    /// A `once needs` that has applied is never asked again, but nor would it refuse.
    fn gate(&mut self, clauses: &[Clause]) -> Option<GateId> {
        let needs = clauses.iter().filter(|clause| clause.verb == Verb::Needs);
        let mut conditions: Vec<Condition> = needs.map(|clause| self.condition(&clause.gate())).collect();
        self.gates.push(if conditions.len() > 1 { Expr::And(conditions) } else { conditions.pop()? });
        Some(self.gates.len() - 1)
    }

    fn with_pickups(&self, mut ground: Ground, kind: &Kind, question: Question) -> Ground {
        ground.offers = kind.offers.iter().flat_map(|&slot| self.counters_of(slot, Term::All)).collect();
        for clause in &kind.clauses {
            let Verb::Gives(stock) = clause.verb else { continue };
            let slot = stock.slot(0);
            let is_asked_for =
                matches!(question, Question::Most(asked) | Question::Reachable(asked) if asked.covers(slot));
            ground.gains.extend(self.counters_of(slot, Term::All).map(|counter| Amount { counter, amount: 1 }));
            if let Some(amount) = clause.expr.constant() {
                ground.gains.extend(self.counters_of(slot, Term::Held).map(|counter| Amount { counter, amount }));
                ground.score += if is_asked_for { amount } else { 0 };
            } else if is_asked_for {
                ground.cell_scores.push(clause.expr.clone());
            }
        }
        ground
    }
}
