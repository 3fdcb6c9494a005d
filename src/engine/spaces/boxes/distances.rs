//! An admissible heuristic for boxes, where the goal needs some number of them at a place.
//!
//! Each box is taken on its own, with no other in the way and the walker wherever it is wanted. A step pushes at most one box,
//! so the costs of bringing different boxes to different targets add up. A cell from which a box can reach no target is
//! **dead**, and a box there is fatal only if the goal cannot do without it. The same goes for a box that is
//! **frozen** off the targets: walls, dead cells and other frozen boxes bar each of its pushes.

use super::assignment::Assignment;
use crate::engine::Landing;
use crate::engine::search::{Buckets, Cost, Distances, Next};
use crate::engine::spaces::hashed::FAR;
use crate::engine::stepper::Stepper;
use crate::model::{Cell, Offset, PlaceId, Stop, Travel};
use crate::support::{Limit, Meter};

/// Up to so many targets, and distances in all, each target has its own.
const FEW_TARGETS: usize = 32;
const FEW_DISTANCES: usize = 1 << 22;

pub struct BoxDistances {
    needed: usize,
    boxes: usize,
    /// By cell, to the nearest target.
    nearest: Vec<Cost>,
    /// By cell and then target, if every target needs a box and they are few.
    to_each: Vec<Cost>,
    targets: usize,
    is_target: Vec<bool>,
    /// By cell and then way, where the walker would stand to push a box, and where it would go. Both are outside if it cannot.
    pushes: Vec<[Cell; 2]>,
    ways: usize,
    /// By cell, during one estimate.
    is_frozen: Vec<bool>,
    /// By box, during one estimate: the cost to its nearest target.
    costs: Vec<Cost>,
    assignment: Assignment,
}

impl BoxDistances {
    pub fn new(stepper: &mut Stepper, (place, needed): (PlaceId, usize), meter: &mut Meter) -> Result<Self, Stop> {
        let (world, area) = (stepper.world, stepper.world.topology.area());
        let targets = meter.collect(world.box_place(place).iter())?;
        let mut distances = Distances::new(area, meter)?;
        search(stepper, &targets, &mut distances, meter)?;
        let nearest = meter.collect(distances.costs.iter().map(|&cost| cost.min(FAR)))?;
        let mut to_each = Vec::new();
        if needed == targets.len() && (2..=FEW_TARGETS).contains(&needed) && needed * area <= FEW_DISTANCES {
            to_each = meter.filled(FAR, needed * area)?;
            for (index, &target) in targets.iter().enumerate() {
                search(stepper, &[target], &mut distances, meter)?;
                to_each.chunks_mut(needed).zip(&distances.costs).for_each(|(row, &cost)| row[index] = cost.min(FAR));
            }
        }
        let offsets = world.bound.table.way_ids().filter_map(|way| world.fixed_offset(way)).collect::<Vec<_>>();
        let mut this = Self {
            needed,
            boxes: world.boxes.len(),
            nearest,
            to_each,
            targets: targets.len(),
            is_target: meter.collect(world.topology.all().map(|cell| world.box_place(place).contains(cell)))?,
            pushes: Vec::new(),
            ways: offsets.len(),
            is_frozen: meter.filled(false, area)?,
            costs: Vec::new(),
            assignment: Assignment::default(),
        };
        let push = |cell: Cell, offset: Offset| {
            let behind = world.topology.shift(cell, offset.opposite()).filter(|&behind| !world.kind(behind).blocks)?;
            let beyond = world.topology.shift(cell, offset)?;
            (world.bound.table.bears_box(world.case, beyond) && !this.is_fatal(beyond)).then_some([behind, beyond])
        };
        let pushes = world.topology.all().flat_map(|cell| offsets.iter().map(move |&offset| (cell, offset)));
        this.pushes = meter.collect(pushes.map(|(cell, offset)| push(cell, offset).unwrap_or([Cell::OUTSIDE; 2])))?;
        Ok(this)
    }

    pub fn is_fatal(&self, cell: Cell) -> bool {
        self.needed >= self.boxes && self.nearest[cell.index()] == FAR
    }

    /// Takes every box for frozen, and frees each that the rest leave a push.
    fn freeze(&mut self, boxes: &[Cell], meter: &mut Meter) -> Result<(), Limit> {
        boxes.iter().for_each(|cell| self.is_frozen[cell.index()] = true);
        loop {
            meter.work(self.boxes)?;
            let (mut has_freed, mut has_frozen) = (false, false);
            for &cell in boxes {
                let is_free = |cell: Cell| self.is_frozen.get(cell.index()) == Some(&false);
                if is_free(cell) {
                    continue;
                }
                let pushes = &self.pushes[cell.index() * self.ways..][..self.ways];
                let can_move = pushes.iter().any(|&[behind, beyond]| is_free(behind) & is_free(beyond));
                self.is_frozen[cell.index()] = !can_move;
                has_freed |= can_move;
                has_frozen |= !can_move;
            }
            if !has_freed || !has_frozen {
                return Ok(());
            }
        }
    }

    /// `None` if the goal can no longer be met. A push lowers it by no more than the push costs.
    pub fn cost_to_go(&mut self, boxes: &[Cell], meter: &mut Meter) -> Result<Option<Cost>, Limit> {
        if self.needed > self.boxes.min(self.targets) {
            return Ok(None);
        }
        self.freeze(boxes, meter)?;
        self.costs.clear();
        self.costs.extend(boxes.iter().map(|cell| {
            let is_lost = std::mem::take(&mut self.is_frozen[cell.index()]) && !self.is_target[cell.index()];
            if is_lost { FAR } else { self.nearest[cell.index()] }
        }));
        if self.needed < self.boxes {
            self.costs.select_nth_unstable(self.needed);
        }
        let mut least = self.costs[..self.needed].iter().fold(0, |sum, cost| (sum + cost).min(FAR));
        if least < FAR && !self.to_each.is_empty() {
            meter.work(self.targets * self.boxes / 4)?;
            let cost = |target: usize, index: usize| self.to_each[boxes[index].index() * self.targets + target] as i64;
            least = least.max(self.assignment.least_cost((self.targets, self.boxes), cost) as Cost);
        }
        Ok((least < FAR).then_some(least))
    }
}

/// Finds the least cost of pushing a box from each cell to any of `targets`, by pulling one from there.
fn search(
    stepper: &mut Stepper,
    targets: &[Cell],
    distances: &mut Distances<Buckets<u32>>,
    meter: &mut Meter,
) -> Result<(), Stop> {
    let (world, topology) = (stepper.world, stepper.world.topology);
    distances.search(targets.iter().map(|target| (target.index(), 0)), meter, |node, relaxer, meter| {
        if !world.bound.table.bears_box(world.case, Cell::new(node)) {
            return Ok(Next::Skip);
        }
        for way in world.bound.table.way_ids() {
            meter.work(1)?;
            let Some(offset) = world.fixed_offset(way) else { continue };
            let behind = |cell: Cell| topology.shift(cell, offset.opposite()).filter(|&cell| !world.kind(cell).blocks);
            let Some((to, from)) = behind(Cell::new(node)).and_then(|to| Some((to, behind(to)?))) else { continue };
            let landing = Landing { from, travel: Travel::Way(way), heading: offset.heading(), to };
            if let Some(cost) = stepper.least_cost(landing, true, meter)? {
                relaxer.relax(to.index(), cost, meter)?;
            }
        }
        Ok(Next::Expand)
    })
}
