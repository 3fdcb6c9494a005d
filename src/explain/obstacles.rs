//! The least that stands between the cells that plays reach and each of the others.
//!
//! It is a cheapest-first search in which any step may be forced, at a price: a gate is cheap, a step that the rules
//! always refuse is dearer than all gates, and a wall dearer than all those. So if a cell's way forces a wall, every way
//! does, and likewise for a refused step.

use crate::engine::search::{Cost, Distances, Fifo, Next};
use crate::engine::{Kind, Landing, StepKind, World};
use crate::model::{Cell, Clause, RuleId, Stop, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    Free,
    Gate,
    /// No play comes to rest on the cell that it leaves.
    NoStop,
    Ends,
    Refused(RuleId),
    Wall,
}

impl Force {
    fn price(self) -> Cost {
        match self {
            Self::Free => 0,
            Self::Gate => 1,
            Self::NoStop | Self::Ends | Self::Refused(_) => 1 << 20,
            Self::Wall => 1 << 40,
        }
    }
}

/// A step that is forced.
#[derive(Clone, Copy, Debug)]
pub struct Barrier {
    pub force: Force,
    pub landing: Landing,
    /// The one before it on its way.
    earlier: u32,
    /// The first on its way that is as dear as any.
    chief: u32,
}

const NONE: u32 = u32::MAX;

pub struct Obstacles {
    /// By node, the price of its way.
    prices: Vec<Cost>,
    ways: Ways,
}

/// The barriers on the way to each cell.
struct Ways {
    /// By node, the last of them.
    last: Vec<u32>,
    barriers: Vec<Barrier>,
}

pub fn can_refuse(clause: &Clause) -> bool {
    matches!(clause.verb, Verb::Needs | Verb::Spends(_))
}

/// What it takes to make a kind of step, as far as the rules say.
fn force_of(world: &World, step: StepKind) -> Force {
    let Some(clauses) = world.bound.step_clauses(step) else { return Force::Wall };
    if world.bound.kind(step.from).ends {
        Force::Ends
    } else if let Some(rule) = world.bound.refusal(step) {
        Force::Refused(rule)
    } else if clauses.iter().any(|each| can_refuse(&each.clause)) {
        Force::Gate
    } else {
        Force::Free
    }
}

/// The `by` or `within` of each way, from a kind of cell. `None` if one depends on what is held.
fn reaches(world: &World, kind: &Kind) -> Option<Vec<i64>> {
    let settled =
        world.bound.ways.iter().map(|way| way.reach.substitute(&mut |term| kind.settle(world.bound.table, term)));
    settled.map(|reach| Some(reach.constant()?.max(0))).collect()
}

impl Ways {
    fn extend(&mut self, landing: Landing, force: Force, meter: &mut Meter) -> Result<(), Limit> {
        let earlier = self.last[landing.from.node()];
        if force == Force::Free {
            self.last[landing.to.node()] = earlier;
            return Ok(());
        }
        let own = self.barriers.len() as u32;
        let chief = match self.barriers.get(earlier as usize) {
            Some(barrier) if self.barriers[barrier.chief as usize].force.price() >= force.price() => barrier.chief,
            _ => own,
        };
        self.last[landing.to.node()] = own;
        meter.push(&mut self.barriers, Barrier { force, landing, earlier, chief })
    }
}

impl Obstacles {
    /// `None` if a move's distance depends on what is held, so that there is no one map of the steps.
    pub fn survey(
        world: &World,
        reached: &[bool],
        mut targets: Vec<Cell>,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        let reaches: Option<Vec<Vec<i64>>> = world.bound.kinds.iter().map(|kind| reaches(world, kind)).collect();
        let Some(reaches) = reaches else { return Ok(None) };
        let nodes = world.topology.area() + 1;
        let mut ways = Ways { last: meter.filled(NONE, nodes)?, barriers: Vec::new() };
        let mut forces: FxHashMap<StepKind, Force> = FxHashMap::default();
        let mut twins_done = FxHashSet::default();

        let mut distances = Distances::<Fifo<u32>>::new(nodes, meter)?;
        let sources = [Cell::OUTSIDE].into_iter().chain(world.topology.all().filter(|cell| reached[cell.index()]));
        distances.search(sources.map(|cell| (cell.node(), 0)), meter, |node, relaxer, meter| {
            let (from, price) = (Cell::of_node(node), relaxer.cost(node));
            while targets.pop_if(|target| relaxer.cost(target.node()) <= price).is_some() {}
            if targets.is_empty() {
                return Ok(Next::Finish);
            }
            let mut land = |landing: Landing| {
                if relaxer.cost(landing.to.node()) > price {
                    let step = world.step_kind(landing);
                    let force = match *forces.entry(step).or_insert_with(|| force_of(world, step)) {
                        Force::Free if price == 0 => Force::NoStop,
                        force => force,
                    };
                    // Of two walls, an inner one is the likelier mistake.
                    let is_outer_wall = force == Force::Wall && world.topology.is_on_border(landing.to);
                    if relaxer.relax(landing.to.node(), force.price() + Cost::from(is_outer_wall), meter)? {
                        ways.extend(landing, force, meter)?;
                    }
                }
                meter.work(1)
            };
            if from.is_outside() {
                world.entrances().try_for_each(land)?;
                return Ok(Next::Expand);
            }
            let kind = world.kind_id(from);
            for (way, &reach) in world.bound.table.way_ids().zip(&reaches[kind.index()]) {
                if world.twin_group(way, from).is_none_or(|group| twins_done.insert((way, group, kind))) {
                    world.landings(from, way, reach, &mut land)?;
                }
            }
            Ok(Next::Expand)
        })?;
        Ok(Some(Self { prices: distances.costs, ways }))
    }

    /// The lower this is, the less stands in the way.
    pub fn price(&self, cell: Cell) -> Cost {
        self.prices[cell.node()]
    }

    /// `None` if no move leads there at all.
    pub fn chief(&self, cell: Cell) -> Option<Barrier> {
        self.way(cell).next().map(|last| self.ways.barriers[last.chief as usize])
    }

    /// The barriers on a cell's way, from the last back.
    pub fn way(&self, cell: Cell) -> impl Iterator<Item = &Barrier> {
        let Ways { last, barriers } = &self.ways;
        std::iter::successors(barriers.get(last[cell.node()] as usize), |barrier| {
            barriers.get(barrier.earlier as usize)
        })
    }
}
