//! What a state must remember: the counts that can matter, and a flag for each `once` that must not apply twice.
//!
//! A count is capped where no reader could tell it from a larger one. A `once` needs no flag if applying it again would
//! change nothing, or if no play can come back to its cell, or if no best play needs to.

use super::Features;
use crate::engine::bound::{Bound, Form, unbounded};
use crate::engine::{Shortcut, World};
use crate::model::{Clause, Clock, Factor, ItemId, Offset, Slot, Stop, Term, TileId, Timing, Verb};
use crate::support::Meter;
use enumset::EnumSet;
use std::collections::BTreeMap;

/// The compass directions, and none.
const FACINGS: usize = 5;

#[derive(Default)]
pub struct StateShape {
    /// For each kind and each of its clauses, which of its cell's flags it has.
    pub flag_of: Vec<Vec<Option<usize>>>,
    /// The ways that a walker can face, as far as a state tells.
    pub facings: usize,
    pub flags: usize,
    pub flagged_cells: usize,
    pub counts: BTreeMap<Slot, Count>,
    /// What is held at first, with the counts that never change.
    pub held: BTreeMap<Slot, i64>,
    /// If the state must remember what the play has cost.
    pub timing: Option<Timing>,
    /// What multiplies the states, each with by how much, the greatest first.
    pub factors: Vec<(Factor, f64)>,
    /// The short cuts by which it remembers less than the reference engine would.
    pub shortcuts: EnumSet<Shortcut>,
}

#[derive(Clone, Copy)]
pub struct Count {
    pub most: i64,
    /// Plays may hold more than `most`, but no reader can tell.
    pub is_capped: bool,
    pub may_fall: bool,
    /// The flags alone do not settle it.
    pub is_free: bool,
}

/// What the clauses can do to one count.
#[derive(Clone, Copy, Default)]
struct Changes {
    highest_set: i64,
    given: i64,
    may_fall: bool,
}

struct Analysis<'a> {
    bound: &'a Bound<'a>,
    changes: BTreeMap<Slot, Changes>,
    only_rises: bool,
    may_forget: bool,
    never_returns: bool,
    need_not_return: bool,
}

impl StateShape {
    pub fn new(world: &World, features: &Features, meter: &mut Meter) -> Result<Self, Stop> {
        let bound = &*world.bound;
        let changes = changes(bound);
        let analysis = Analysis {
            bound,
            only_rises: changes.values().all(|change| !change.may_fall),
            changes,
            may_forget: Shortcut::Forgetting.is_sound_with(features),
            never_returns: Shortcut::NoReturn.is_sound_with(features) && always_makes_headway(bound),
            need_not_return: Shortcut::SimplePaths.is_sound_with(features)
                && bound.clauses().all(|clause| only_takes(clause, bound)),
        };
        let held = match world.midway {
            Some(state) => state.counts.clone(),
            None => bound.table.held(world.case)?,
        };
        let mut shape = Self { held, ..Self::default() };
        shape.add_flags(&analysis, meter)?;
        shape.add_counts(&analysis);
        if world.starts.walkers > 1 {
            shape.factors.push((Factor::Walkers(world.starts.walkers), 1.0));
        }
        if bound.is_timed() {
            let timing = *shape.timing.insert(Timing::of(bound.table, world.case, meter)?);
            let readings = (timing.clock != Clock::EXACT).then(|| timing.clock.most() as u64 + 1);
            shape.factors.push((Factor::Costs(readings), timing.clock.most() as f64));
        }
        if !world.boxes.is_empty() {
            shape.factors.push((
                Factor::Boxes(world.boxes.len()),
                (world.topology.area() as f64).powf(world.boxes.len() as f64),
            ));
        }
        shape.facings = if bound.table.reads_facing { FACINGS } else { 1 };
        shape.factors.sort_by(|left, right| right.1.total_cmp(&left.1));
        Ok(shape)
    }

    fn add_flags(&mut self, analysis: &Analysis, meter: &mut Meter) -> Result<(), Stop> {
        let mut by_tile: BTreeMap<TileId, (usize, f64)> = BTreeMap::new();
        for kind in &analysis.bound.kinds {
            meter.work(1 + kind.clauses.len())?;
            let mut flag_of = Vec::new();
            let mut flags = 0;
            for clause in &kind.clauses {
                let needs_flag = clause.once && self.must_remember(analysis, clause);
                flag_of.push(needs_flag.then_some(flags));
                flags += usize::from(needs_flag);
            }
            self.flag_of.push(flag_of);
            if flags > 0
                && let Some(glyph) = kind.glyph
            {
                self.flags = self.flags.saturating_add(flags.saturating_mul(kind.cells));
                self.flagged_cells += kind.cells;
                let (cells, ways) = by_tile.entry(glyph.tile).or_insert((0, 1.0));
                *cells += kind.cells;
                *ways *= (flags as f64 * kind.cells as f64).exp2();
            }
        }
        self.factors.extend(by_tile.into_iter().map(|(tile, (cells, ways))| (Factor::Cells(tile, cells), ways)));
        Ok(())
    }

    /// Whether a `once` clause needs a flag. If not, the reason is noted.
    fn must_remember(&mut self, analysis: &Analysis, clause: &Clause) -> bool {
        if matches!(clause.verb, Verb::Gives(stock) if analysis.bound.demand.tracks(stock.slot(0))) {
            return true;
        }
        if analysis.never_returns {
            self.shortcuts |= Shortcut::NoReturn;
        } else if analysis.may_forget && analysis.is_idle_again(clause) {
            self.shortcuts |= Shortcut::Forgetting;
        } else if analysis.need_not_return {
            self.shortcuts |= Shortcut::SimplePaths;
        } else {
            return true;
        }
        false
    }

    fn add_counts(&mut self, analysis: &Analysis) {
        let bound = analysis.bound;
        for (&slot, change) in &analysis.changes {
            let Some(enough) = bound.demand.enough(slot) else { continue };
            let held = self.held.get(&slot).copied().unwrap_or(0);
            let most = held.max(change.highest_set).saturating_add(change.given).min(enough.max(1));
            self.counts
                .insert(slot, Count { most, is_capped: enough < i64::MAX, may_fall: change.may_fall, is_free: false });
        }
        let on_tiles = bound.kinds.iter().zip(&self.flag_of).flat_map(|(kind, flags)| kind.clauses.iter().zip(flags));
        for (clause, flag) in on_tiles.chain(bound.travel_clauses().map(|clause| (clause, &None))) {
            if let Some(count) = clause.slot().and_then(|slot| self.counts.get_mut(&slot)) {
                count.is_free |= flag.is_none() || clause.expr.constant().is_none();
            }
        }
        let mut by_item: BTreeMap<ItemId, f64> = BTreeMap::new();
        for (slot, count) in self.counts.iter().filter(|(_, count)| count.is_free && count.most > 0) {
            *by_item.entry(slot.item).or_insert(1.0) *= count.most as f64 + 1.0;
        }
        let factor = |item: ItemId, ways: f64| Factor::Counts(item, (ways < 4e18).then_some(ways as u64));
        self.factors.extend(by_item.into_iter().map(|(item, ways)| (factor(item, ways), ways)));
    }

    /// At most how many inventories there are, if those that differ only in the count `merged` are taken as one. The clock is left out.
    pub fn inventories(&self, merged: Option<Slot>) -> f64 {
        let free = self.counts.iter().filter(|(slot, count)| count.is_free && Some(**slot) != merged);
        self.facings as f64
            * (self.flags as f64).exp2()
            * free.map(|(_, count)| count.most as f64 + 1.0).product::<f64>()
    }

    /// Whether, of two states that differ only in their clocks, the earlier dominates.
    pub fn earlier_is_better(&self) -> bool {
        self.timing.is_some_and(|timing| timing.lower_is_better && timing.clock.period == 1)
    }

    /// Whether every count soon comes to its end, so that a search may go deep before it goes wide.
    pub fn is_shallow(&self) -> bool {
        let is_vast = |&(factor, ways): &(Factor, f64)| matches!(factor, Factor::Counts(..)) && ways >= 32_f64.exp2();
        !self.factors.iter().any(is_vast) && self.counts.values().all(|count| count.most < 1 << 12)
    }
}

impl Analysis<'_> {
    /// Whether a `once` clause would change nothing, and could not fail, if it applied a second time.
    fn is_idle_again(&self, clause: &Clause) -> bool {
        let Clause { verb, expr, once: _, when: _, rule: _ } = clause;
        let is_idle = match *verb {
            Verb::Gives(stock) => {
                let (demand, slot) = (&self.bound.demand, stock.slot(0));
                demand.enough(slot).is_none() || demand.filled_by(slot, expr).is_some() && !self.changes[&slot].may_fall
            }
            Verb::Needs => {
                let stays_true = !expr.estimate(&unbounded(|_| true)).truth().may_fall;
                self.only_rises
                    && stays_true
                    && clause.is_unconditional()
                    && !expr.reads(|term| !Term::is_inventory(term))
            }
            Verb::Costs | Verb::After | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => false,
        };
        is_idle && !self.bound.ranges.can_fail(clause)
    }
}

fn changes(bound: &Bound) -> BTreeMap<Slot, Changes> {
    let mut changes: BTreeMap<Slot, Changes> = BTreeMap::new();
    let on_tiles = bound.kinds.iter().flat_map(|kind| kind.clauses.iter().map(|clause| (clause, kind.cells)));
    for (clause, cells) in on_tiles.chain(bound.travel_clauses().map(|clause| (clause, 0))) {
        let Some(slot) = clause.slot() else { continue };
        let change = changes.entry(slot).or_default();
        let amount = clause.expr.estimate(&unbounded(|_| false)).most.max(0);
        match clause.verb {
            Verb::Gives(_) if clause.once => {
                change.given = change.given.saturating_add(amount.saturating_mul(cells as i64))
            }
            Verb::Gives(_) => change.given = i64::MAX,
            Verb::Spends(_) => change.may_fall = true,
            Verb::Sets(_) => {
                *change = Changes { highest_set: change.highest_set.max(amount), may_fall: true, ..*change }
            }
            Verb::Toggles(_) => *change = Changes { highest_set: change.highest_set.max(1), may_fall: true, ..*change },
            Verb::Needs | Verb::Costs | Verb::After => {}
        }
    }
    changes
}

/// Whether a clause gives a play nothing for going round a loop.
///
/// If none does, cutting the loops out of a play leaves one that costs no more and holds no less. It enters each cell once, so
/// a `once` may as well apply each time. That never makes a play cheaper, as it costs at least what a step does without it.
pub fn only_takes(clause: &Clause, bound: &Bound) -> bool {
    let Clause { verb, expr, once, when: _, rule: _ } = clause;
    let is_steady =
        !clause.reads(Term::is_inventory) && (!once || clause.is_unconditional() && !clause.reads(Term::is_of_a_play));
    match *verb {
        Verb::Needs => !once,
        Verb::Spends(_) => is_steady,
        Verb::Costs => is_steady && (!once || bound.ranges.estimate(expr).least >= 1),
        Verb::Gives(stock) => bound.demand.enough(stock.slot(0)).is_none() && !bound.demand.tracks(stock.slot(0)),
        Verb::After | Verb::Sets(_) | Verb::Toggles(_) => false,
    }
}

/// Whether every step makes headway along one and the same bearing.
fn always_makes_headway(bound: &Bound) -> bool {
    Offset::bearings().any(|bearing| {
        bound.ways.iter().all(|way| match way.form {
            Form::Offset(offset) => offset.dot(bearing) > 0,
            // Waiting enters no tile.
            Form::Wait => true,
            Form::Within | Form::Twin(_) => false,
        })
    })
}
