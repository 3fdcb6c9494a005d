//! Where one step leads, with a given set of keys. A slide has no pickup on it, so it is one step to where it stops.

use crate::engine::bound::{KeySet, Keys, StepKind};
use crate::engine::{Landing, World};
use crate::model::{Cell, Term, Travel, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

pub struct Steps<'a> {
    world: &'a World<'a>,
    keys: &'a Keys,
    held: KeySet,
    is_legal: FxHashMap<StepKind, bool>,
    /// By way and then cell, where a slide that has passed over it stopped. It is the outside if none has.
    /// Where there are slides there are no keys, so this never goes stale.
    stops: Vec<Vec<Cell>>,
}

impl<'a> Steps<'a> {
    pub fn new(world: &'a World<'a>, keys: &'a Keys) -> Self {
        Self { world, keys, held: 0, is_legal: FxHashMap::default(), stops: vec![Vec::new(); world.bound.ways.len()] }
    }

    pub fn hold(&mut self, keys: KeySet) {
        self.held = keys;
        self.is_legal.clear();
    }

    /// Adds to `stops` the nodes on which a step from this one may come to rest.
    pub fn from(&mut self, node: u32, stops: &mut Vec<u32>, meter: &mut Meter) -> Result<(), Limit> {
        let (world, from) = (self.world, Cell::of_node(node as usize));
        let mut land = |landing: Landing| {
            meter.work(1)?;
            if self.is_legal(landing) {
                let stop = self.end_of_slide(landing, meter)?;
                meter.push(stops, stop.node() as u32)?;
            }
            Ok(())
        };
        if from.is_outside() {
            world.entrances().try_for_each(land)?;
        } else if !world.kind(from).ends {
            for (id, way) in world.bound.table.way_ids().zip(&world.bound.ways) {
                world.landings(from, id, way.reach.constant().expect("every step has a fixed length"), &mut land)?;
            }
            world.exit(from).into_iter().try_for_each(land)?;
        }
        Ok(())
    }

    fn is_legal(&mut self, landing: Landing) -> bool {
        let &mut Self { world, keys, held, .. } = self;
        *self.is_legal.entry(world.step_kind(landing)).or_insert_with_key(|&step| {
            let count = |term: &Term| {
                let Term::Held(stock) = *term else { return None };
                Some(world.held_at_first(stock).saturating_add(keys.count(stock, held)))
            };
            world.bound.step_clauses(step).is_some_and(|clauses| {
                let mut gates = clauses.iter().map(|each| &each.clause).filter(|clause| clause.verb == Verb::Needs);
                gates.all(|clause| clause.gate().eval(&count).expect("a gate reads only keys, and cannot fail") != 0)
            })
        })
    }

    /// Where a walker comes to rest after a step.
    fn end_of_slide(&mut self, Landing { travel, to, .. }: Landing, meter: &mut Meter) -> Result<Cell, Limit> {
        let (world, Travel::Way(way)) = (self.world, travel) else { return Ok(to) };
        let Some(offset) = world.fixed_offset(way).filter(|_| world.kind(to).slides) else { return Ok(to) };
        if self.stops[way.index()].is_empty() {
            self.stops[way.index()] = meter.filled(Cell::OUTSIDE, world.topology.area())?;
        }
        let mut last = to;
        while self.stops[way.index()][last.index()].is_outside()
            && world.kind(last).slides
            && !world.kind(last).ends
            && let Some(next) = world.topology.shift(last, offset)
            && self.is_legal(world.landing(last, travel, next))
        {
            meter.work(1)?;
            last = next;
        }
        let stops = &mut self.stops[way.index()];
        let stop = if stops[last.index()].is_outside() { last } else { stops[last.index()] };
        let passed = std::iter::successors(Some(to), |&cell| world.topology.shift(cell, offset));
        passed.take_while(|&cell| cell != last).for_each(|cell| stops[cell.index()] = stop);
        Ok(stop)
    }
}
