//! The least that stands between the cells that plays reach and each of the others.
//!
//! It is a cheapest-first search in which any step may be forced, at a price: a gate is cheap, a step that the rules
//! always refuse is dearer than all gates, and a wall dearer than all those. So if a cell's way forces a wall, every way
//! does, and likewise for a refused step.

use crate::engine::Board;
use crate::model::{Cell, Clause, Direction, RuleId, Stop, Term, Travel, Verb};
use crate::support::Meter;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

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
    fn price(self) -> u64 {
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
    pub from: Cell,
    pub travel: Travel,
    pub to: Cell,
    /// The one before it on its way.
    earlier: u32,
    /// The first on its way that is as dear as any.
    chief: u32,
}

/// All that the rules can tell of a step: how it travels, from what kind, with what heading, onto what kind.
pub type StepKind = (Travel, usize, Option<Direction>, usize);

const NONE: u32 = u32::MAX;

pub struct Obstacles<'a> {
    board: &'a Board<'a>,
    /// By cell: the price of its way, and the last barrier on it.
    prices: Vec<u64>,
    last: Vec<u32>,
    barriers: Vec<Barrier>,
    queue: BTreeMap<u64, Vec<Cell>>,
    forces: FxHashMap<StepKind, Force>,
}

pub fn can_refuse(clause: &Clause) -> bool {
    matches!(clause.verb, Verb::Needs | Verb::Spends(_))
}

impl<'a> Obstacles<'a> {
    /// `None` if a move's distance depends on what is held, so that there is no one map of the steps.
    pub fn survey(
        board: &'a Board<'a>,
        reached: &[bool],
        targets: &[Cell],
        meter: &mut Meter,
    ) -> Result<Option<Self>, Stop> {
        let bound = &board.bound;
        let reach = |kind: &crate::engine::Kind| {
            let settled =
                bound.ways.iter().map(|way| way.reach.substitute(&mut |term: &Term| kind.settle(bound.table, term)));
            settled.map(|reach| reach.constant().map(|reach| reach.max(0))).collect::<Option<Vec<i64>>>()
        };
        let Some(reaches) = bound.kinds.iter().map(reach).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let prices = reached.iter().map(|&is_reached| if is_reached { 0 } else { u64::MAX }).collect();
        let queue = BTreeMap::from([(0, board.grid().topology.all().filter(|cell| reached[cell.index()]).collect())]);
        let mut this = Self {
            board,
            prices,
            last: vec![NONE; reached.len()],
            barriers: Vec::new(),
            queue,
            forces: FxHashMap::default(),
        };
        for (heading, to) in board.entrances()? {
            this.force(Cell::OUTSIDE, Travel::Enter(heading), heading, to);
        }

        let (mut has_jumped, mut waiting) = (FxHashMap::default(), targets.to_vec());
        while let Some((price, mut cells)) = this.queue.pop_first() {
            while waiting.pop_if(|target| this.prices[target.index()] <= price).is_some() {}
            if waiting.is_empty() {
                break;
            }
            cells.retain(|cell| this.prices[cell.index()] == price);
            for from in cells {
                let kind = board.kind_index(from);
                for (way, &reach) in bound.table.way_ids().zip(&reaches[kind]) {
                    if board.is_twin(way, from) && has_jumped.insert((way, kind), ()).is_some() {
                        continue;
                    }
                    board.landings(from, way, reach, |to, heading| {
                        if this.prices[to.index()] > price {
                            this.force(from, Travel::Way(way), heading, to);
                        }
                        meter.work(1)
                    })?;
                }
            }
        }
        Ok(Some(this))
    }

    fn force(&mut self, from: Cell, travel: Travel, heading: Option<Direction>, to: Cell) {
        let board = self.board;
        let (price, earlier) =
            if from.is_outside() { (0, NONE) } else { (self.prices[from.index()], self.last[from.index()]) };
        let kinds = (board.kind_index(from), board.kind_index(to));
        let by_rules = || match board.bound.refusal(travel, kinds.0, heading, kinds.1) {
            Some(rule) => Force::Refused(rule),
            None if board
                .bound
                .step_clauses(travel, kinds.0, heading, kinds.1)
                .iter()
                .flatten()
                .any(|(_, clause)| can_refuse(clause)) =>
            {
                Force::Gate
            }
            None => Force::Free,
        };
        let force = match () {
            () if board.kind(to).blocks => Force::Wall,
            () if board.kind(from).ends => Force::Ends,
            () => match *self.forces.entry((travel, kinds.0, heading, kinds.1)).or_insert_with(by_rules) {
                Force::Free if price == 0 => Force::NoStop,
                force => force,
            },
        };
        // Of two walls, an inner one is the likelier mistake.
        let is_outer_wall = force == Force::Wall && board.grid().topology.is_on_border(to);
        let price = price.saturating_add(force.price() + u64::from(is_outer_wall)).min(u64::MAX - 1);
        if price >= self.prices[to.index()] {
            return;
        }
        (self.prices[to.index()], self.last[to.index()]) = (price, earlier);
        if force != Force::Free {
            let (own, so_far) =
                (self.barriers.len() as u32, self.barriers.get(earlier as usize).map(|barrier| barrier.chief));
            let chief =
                so_far.filter(|&chief| self.barriers[chief as usize].force.price() >= force.price()).unwrap_or(own);
            self.barriers.push(Barrier { force, from, travel, to, earlier, chief });
            self.last[to.index()] = own;
        }
        self.queue.entry(price).or_default().push(to);
    }

    /// The lower this is, the less stands in the way.
    pub fn price(&self, cell: Cell) -> u64 {
        self.prices[cell.index()]
    }

    /// `None` if no move leads there at all.
    pub fn chief(&self, cell: Cell) -> Option<Barrier> {
        self.barriers.get(self.last[cell.index()] as usize).map(|last| self.barriers[last.chief as usize])
    }

    /// The barriers on a cell's way, from the last back.
    pub fn way(&self, cell: Cell) -> impl Iterator<Item = &Barrier> {
        std::iter::successors(self.barriers.get(self.last[cell.index()] as usize), |barrier| {
            self.barriers.get(barrier.earlier as usize)
        })
    }
}
