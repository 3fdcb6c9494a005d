//! The least that stands between the cells that plays reach and each of the others.
//!
//! It is a cheapest-first search in which any step may be forced, at a price: a gate is cheap, a step that the rules
//! always refuse is dearer than all gates, and a wall dearer than all those. So if a cell's way forces a wall, every way
//! does, and likewise for a refused step. Boxes, and the way that a walker faces, count only at the first step.

use super::steps::{Site, can_refuse, reads_cell, refusal};
use crate::engine::search::{Cost, Distances, Fifo, Next};
use crate::engine::{Landing, StepClause, StepKind, World};
use crate::model::{Cell, Clause, RuleId, Stop, Term, WayId};
use crate::support::{Limit, Meter};
use rustc_hash::{FxHashMap, FxHashSet};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Force {
    Free,
    Gate,
    /// No clause refuses it, yet no play takes it from the cell that it leaves.
    Hindered,
    Ends,
    Refused(RuleId),
    Wall,
}

impl Force {
    fn price(self) -> Cost {
        match self {
            Self::Free => 0,
            Self::Gate => 1,
            Self::Hindered | Self::Ends | Self::Refused(_) => 1 << 20,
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

/// What it takes to make a kind of step, as far as the rules say.
enum Rule {
    Alike(Force),
    /// The clauses that can refuse it, some of which read what differs within a kind.
    ByCell(Vec<StepClause>),
}

fn force_of(gates: &[Clause]) -> Force {
    match refusal(gates) {
        Some(rule) => Force::Refused(rule),
        None if gates.is_empty() => Force::Free,
        None => Force::Gate,
    }
}

impl Rule {
    fn of(world: &World, landing: Landing) -> Self {
        let Some(mut gates) = world.bound.step_clauses(world.step_kind(landing)) else {
            return Self::Alike(Force::Wall);
        };
        if world.kind(landing.from).ends {
            return Self::Alike(Force::Ends);
        }
        gates.retain(|each| can_refuse(&each.clause));
        let differs = gates.iter().any(|each| each.clause.reads(reads_cell));
        let by_cell = Self::ByCell(gates);
        if differs { by_cell } else { Self::Alike(by_cell.force(world, landing)) }
    }

    fn force(&self, world: &World, landing: Landing) -> Force {
        match self {
            Self::Alike(force) => *force,
            Self::ByCell(gates) => {
                let settled = |each: &StepClause| Site::of_step(world, landing, each.on_tile).clause(&each.clause);
                force_of(&gates.iter().filter_map(settled).collect::<Vec<_>>())
            }
        }
    }
}

/// Whether there is one map of the steps, as no move's distance depends on the play.
pub fn has_fixed_steps(world: &World) -> bool {
    !world.bound.ways.iter().any(|way| way.reach.reads(Term::is_of_a_play))
}

/// The `by` or `within` of a way from a cell, even one that blocks. Where it fails, the way makes no step.
pub fn reach(world: &World, way: WayId, from: Cell) -> i64 {
    let table = world.bound.table;
    let from_here = || table.eval_at(&table.ways[way.index()].reach, world.case, from, &[]).unwrap_or(0);
    world.bound.way(way).reach.constant().unwrap_or_else(from_here).max(0)
}

/// Whether the cells of one kind may differ in the steps that a way lets them make.
fn differs_within_kinds(world: &World, way: WayId) -> bool {
    let bound = &world.bound;
    let mut gates = bound.moves[bound.way(way).of.index()].iter().filter(|clause| can_refuse(clause));
    gates.any(|clause| clause.reads(|term| bound.is_per_cell(term)))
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
    /// `None` unless the world `has_fixed_steps`.
    pub fn survey(
        world: &World,
        reached: &[bool],
        mut targets: Vec<Cell>,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        if !has_fixed_steps(world) {
            return Ok(None);
        }
        let nodes = world.topology.area() + 1;
        let mut ways = Ways { last: meter.filled(NONE, nodes)?, barriers: Vec::new() };
        let mut rules: FxHashMap<StepKind, Rule> = FxHashMap::default();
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
                    let rule = rules.entry(world.step_kind(landing)).or_insert_with(|| Rule::of(world, landing));
                    if let Rule::ByCell(gates) = rule {
                        meter.work(gates.iter().map(|each| each.clause.expr.size() + each.clause.when.size()).sum())?;
                    }
                    let force = match rule.force(world, landing) {
                        Force::Free if price == 0 => Force::Hindered,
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
            for way in world.bound.table.way_ids() {
                let is_new = |group| twins_done.insert((way, group, kind)) || differs_within_kinds(world, way);
                if world.twin_group(way, from).is_none_or(is_new) {
                    world.landings(from, way, reach(world, way, from), &mut land)?;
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
