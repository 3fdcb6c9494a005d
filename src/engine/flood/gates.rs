//! The running counts of a flood, and which gates they have opened.
//!
//! A shut gate waits on counts that must be reached before it could open, and is looked at again only then. So a
//! pickup costs nothing for the gates that it does not concern, however many there are.

use super::table::{Amount, Condition, Counter, FloodTable, GateId};
use crate::model::Expr;
use crate::support::{Limit, Meter};
use std::cmp::Reverse;
use std::collections::BinaryHeap;

#[derive(Default)]
pub struct Gates {
    pub counts: Vec<i64>,
    pub open: Vec<bool>,
    /// Gates that have opened since this was last emptied.
    pub opened: Vec<GateId>,
    /// For each counter, how many of its `thresholds` it has reached.
    passed: Vec<usize>,
    /// The other gates, for each counter: the count waited for, the gate, and its `generation` when it began to wait.
    watches: Vec<BinaryHeap<Reverse<(i64, u32, u32)>>>,
    generation: Vec<u32>,
}

impl Gates {
    pub fn reset(&mut self, table: &FloodTable, counts: &[i64]) {
        counts.clone_into(&mut self.counts);
        self.open.clear();
        self.open.resize(table.gates.len(), false);
        self.generation.resize(table.gates.len(), 0);
        self.watches.resize_with(counts.len(), BinaryHeap::new);
        self.watches.iter_mut().for_each(BinaryHeap::clear);
        table.other_gates.iter().for_each(|&gate| self.examine(table, gate));
        self.passed.clear();
        self.passed.resize(counts.len(), 0);
        (0..counts.len()).for_each(|counter| self.pass_thresholds(table, counter));
        self.opened.clear();
    }

    pub fn is_open(&self, gate: Option<GateId>) -> bool {
        gate.is_none_or(|gate| self.open[gate])
    }

    /// Whether no gate or goal could tell if these were gained.
    pub fn has_enough(&self, table: &FloodTable, gains: &[Amount]) -> bool {
        gains.iter().all(|gain| self.counts[gain.counter] >= table.enough[gain.counter])
    }

    pub fn gain(&mut self, table: &FloodTable, gains: &[Amount], meter: &mut Meter) -> Result<(), Limit> {
        gains.iter().for_each(|gain| self.counts[gain.counter] += gain.amount);
        for &Amount { counter, .. } in gains {
            self.pass_thresholds(table, counter);
            while let Some(&Reverse((wanted, gate, generation))) = self.watches[counter].peek()
                && wanted <= self.counts[counter]
            {
                self.watches[counter].pop();
                if generation == self.generation[gate as usize] {
                    meter.work(table.gates[gate as usize].size())?;
                    self.examine(table, gate as usize);
                }
            }
        }
        Ok(())
    }

    #[inline]
    fn pass_thresholds(&mut self, table: &FloodTable, counter: Counter) {
        while let Some(&(wanted, gate)) = table.thresholds[counter].get(self.passed[counter])
            && wanted <= self.counts[counter]
        {
            self.passed[counter] += 1;
            self.open[gate] = true;
            self.opened.push(gate);
        }
    }

    fn examine(&mut self, table: &FloodTable, gate: GateId) {
        self.generation[gate] = self.generation[gate].wrapping_add(1);
        if table.gates[gate].holds(&self.counts) {
            self.open[gate] = true;
            self.opened.push(gate);
        } else {
            self.watch(&table.gates[gate], gate);
        }
    }

    /// Waits on counts of which one must be reached before a false condition can be true.
    fn watch(&mut self, condition: &Condition, gate: GateId) {
        let counts = &self.counts;
        let is_false = |expr: &Condition, changed: Counter, count: i64| {
            expr.eval(&|&counter| Some(if counter == changed { count } else { counts[counter] })) == Ok(0)
        };
        let mut wait = |counter: Counter, wanted: i64| {
            if wanted > counts[counter] {
                self.watches[counter].push(Reverse((wanted, gate as u32, self.generation[gate])));
            }
        };
        match (condition, condition.count_wanted()) {
            (_, Some((counter, wanted))) => wait(counter, wanted),
            (Expr::Or(parts), _) => parts.iter().for_each(|part| self.watch(part, gate)),
            (Expr::And(parts), _) => {
                if let Some(shut) = parts.iter().find(|part| !part.holds(counts)) {
                    self.watch(shut, gate);
                }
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
                    if is_false(condition, counter, middle) { shut = middle } else { open = middle }
                }
                wait(counter, open);
            }
        }
    }
}
