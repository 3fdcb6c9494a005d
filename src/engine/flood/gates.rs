//! The running counts of a flood, and which gates they have opened.
//!
//! A shut gate waits on counts that must be reached before it could open, and is looked at again only then. So a
//! pickup costs nothing for the gates that it does not concern, however many there are.

use super::plan::{Counter, Plan};
use crate::model::{Comparison, Expr, Fault};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Default)]
pub struct Gates {
    pub counts: Vec<i64>,
    pub open: Vec<bool>,
    /// Gates that have opened since this was last emptied.
    pub opened: Vec<usize>,
    /// Gates whose condition failed to evaluate. That is an error only if the flood comes to one.
    pub faults: Vec<(usize, Fault)>,
    /// For each counter: the count waited for, the gate, and its `generation` when it began to wait.
    watches: Vec<BinaryHeap<Reverse<(i64, u32, u32)>>>,
    generation: Vec<u32>,
}

impl Gates {
    pub fn reset(&mut self, plan: &Plan, counts: &[i64]) {
        counts.clone_into(&mut self.counts);
        self.open.clear();
        self.open.resize(plan.gates.len(), false);
        self.generation.resize(plan.gates.len(), 0);
        self.watches.resize_with(counts.len(), BinaryHeap::new);
        self.watches.iter_mut().for_each(BinaryHeap::clear);
        self.faults.clear();
        (0..plan.gates.len()).for_each(|gate| self.examine(plan, gate));
        self.opened.clear();
    }

    pub fn is_open(&self, gate: Option<usize>) -> bool {
        gate.is_none_or(|gate| self.open[gate])
    }

    /// Whether no gate or goal could tell if these were gained.
    pub fn has_enough(&self, plan: &Plan, gains: &[(Counter, i64)]) -> bool {
        gains.iter().all(|&(counter, _)| self.counts[counter] >= plan.enough[counter])
    }

    /// `None` if a count overflows.
    pub fn gain(&mut self, plan: &Plan, gains: &[(Counter, i64)]) -> Option<()> {
        for &(counter, amount) in gains {
            self.counts[counter] = self.counts[counter].checked_add(amount)?;
        }
        for &(counter, _) in gains {
            while let Some(&Reverse((wanted, gate, generation))) = self.watches[counter].peek()
                && wanted <= self.counts[counter]
            {
                self.watches[counter].pop();
                if generation == self.generation[gate as usize] {
                    self.examine(plan, gate as usize);
                }
            }
        }
        Some(())
    }

    fn examine(&mut self, plan: &Plan, gate: usize) {
        self.generation[gate] = self.generation[gate].wrapping_add(1);
        for condition in &plan.gates[gate] {
            match condition.holds(&self.counts) {
                Ok(true) => continue,
                Ok(false) => self.watch(&condition.expr, gate),
                Err(fault) => self.faults.push((gate, fault)),
            }
            return;
        }
        self.open[gate] = true;
        self.opened.push(gate);
    }

    /// Waits on counts of which one must be reached before a false condition can be true.
    fn watch(&mut self, condition: &Expr<Counter>, gate: usize) {
        let counts = &self.counts;
        let is_false = |expr: &Expr<Counter>, changed: Counter, count: i64| {
            expr.eval(&|&counter| Some(if counter == changed { count } else { counts[counter] })) == Ok(0)
        };
        let mut wait = |counter: Counter, wanted: i64| {
            if wanted > counts[counter] {
                self.watches[counter].push(Reverse((wanted, gate as u32, self.generation[gate])));
            }
        };
        match (condition, condition.as_threshold()) {
            (Expr::Term(counter), _) => wait(*counter, 1),
            (_, Some((&counter, Comparison::AtLeast, number))) => wait(counter, number),
            (Expr::Or(parts), _) => parts.iter().for_each(|part| self.watch(part, gate)),
            (Expr::And(parts), _) => {
                let shut = parts.iter().find(|part| is_false(part, Counter::MAX, 0));
                shut.into_iter().for_each(|part| self.watch(part, gate));
            }
            _ => {
                let mut read = Vec::new();
                condition.for_each_term(&mut |&counter| read.push(counter));
                read.dedup();
                let [counter] = read[..] else {
                    return read.into_iter().for_each(|counter| wait(counter, counts[counter].saturating_add(1)));
                };
                // It only ever opens, so the count at which it does can be found by halving.
                let (mut shut, mut open) = (counts[counter], i64::MAX);
                while shut.abs_diff(open) > 1 {
                    let middle = shut.midpoint(open);
                    *(if is_false(condition, counter, middle) { &mut shut } else { &mut open }) = middle;
                }
                wait(counter, open);
            }
        }
    }
}
