//! A set of boxes with a set of cells for the walker, both as bits, where no step changes anything else.
//!
//! Every step costs the same, and so does every push. So the walker's cells spread as a **wave**, and each push from an
//! arrangement of the boxes is tried once, however many ways lead to that arrangement. The lower bound reads only the boxes, and a
//! push lowers it by no more than it costs, so the first wave to reach a cell is the cheapest.

use super::BoxDistances;
use super::bitboard::{Bitboard, Bits, Rotation, each_bit};
use super::links::Link;
use crate::engine::search::{Buckets, Cost, CostQueue, Queue, Space, StateSet, TOO_DEAR};
use crate::engine::spaces::Plays;
use crate::engine::stepper::{Stance, Stepper};
use crate::model::{Cell, Route, Stop};
use crate::support::{Limit, Meter};

/// Steps of one cost.
struct Steps {
    rotations: Vec<Rotation>,
    cost: Cost,
}

#[derive(Clone, Copy)]
struct Arrangement {
    /// The cells to which no wave has come. There are none if the goal cannot be met from here.
    unwalked: Bits,
    cost_to_go: Cost,
}

#[derive(Clone, Copy)]
pub struct Wave {
    arrangement: u32,
    cells: Bits,
}

pub struct BoxSets<'a, 'w> {
    stepper: &'a Stepper<'w>,
    distances: BoxDistances,
    board: Bitboard,
    walks: Steps,
    pushes: Steps,
    /// By arrangement.
    boxes: StateSet,
    arrangements: Vec<Arrangement>,
    box_cells: Vec<Cell>,
    inventory: Vec<u64>,
}

impl Steps {
    /// The links that are ever legal, in a stance. `None` unless they all are always, and at the same cost.
    fn new(
        stepper: &mut Stepper,
        (board, links): (Bitboard, &[Link]),
        stance: Stance,
        meter: &mut Meter,
    ) -> Result<Option<Self>, Limit> {
        let (mut legal, mut common_cost) = (Vec::new(), None);
        for link in links.iter().filter(|link| !stance.pushes || !link.beyond.is_outside()) {
            let Some(action) = stepper.action_in(stance, link.landing(), meter)? else { continue };
            match stepper.actions[action as usize].fixed_cost {
                Some(cost) if *common_cost.get_or_insert(cost) == cost => meter.push(&mut legal, link)?,
                _ => return Ok(None),
            }
        }
        Ok(Some(Self { rotations: board.rotations(legal), cost: common_cost.unwrap_or(0) }))
    }
}

impl<'a, 'w> BoxSets<'a, 'w> {
    /// `None` if the room is too large, or its steps are not of this sort.
    pub fn new(stepper: &'a mut Stepper<'w>, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let Some((board, needed)) = Bitboard::new(stepper.world).zip(stepper.world.boxes_needed()) else {
            return Ok(None);
        };
        let distances = BoxDistances::new(stepper, needed, meter)?;
        let links = Link::all(stepper, |cell| distances.is_fatal(cell), meter)?;
        let walks = Steps::new(stepper, (board, &links), Stance::default(), meter)?;
        let pushes = Steps::new(stepper, (board, &links), Stance { facing: None, pushes: true }, meter)?;
        Ok(walks.zip(pushes).map(|(walks, pushes)| Self {
            inventory: stepper.packing.held_at_first(stepper.world),
            stepper,
            distances,
            board,
            walks,
            pushes,
            boxes: StateSet::new(2),
            arrangements: Vec::new(),
            box_cells: Vec::new(),
        }))
    }

    #[inline]
    fn boxes_of(&self, wave: &Wave) -> Bits {
        let words = self.boxes.get(wave.arrangement);
        Bits::from(words[0]) | Bits::from(words[1]) << 64
    }

    /// Queues a wave among these boxes. It comes by a step from an arrangement with that cost to go.
    #[inline]
    fn offer(
        &mut self,
        (boxes, cells): (Bits, Bits),
        (step_cost, parents_cost_to_go): (Cost, Cost),
        queue: &mut Buckets<Wave>,
        meter: &mut Meter,
    ) -> Result<(), Limit> {
        let (arrangement, is_new) = self.boxes.insert(&[boxes as u64, (boxes >> 64) as u64], meter)?;
        if is_new {
            self.box_cells.clear();
            self.box_cells.extend(self.board.cells(boxes));
            let new = match self.distances.cost_to_go(&self.box_cells, meter)? {
                Some(cost_to_go) => Arrangement { unwalked: !boxes, cost_to_go },
                None => Arrangement { unwalked: 0, cost_to_go: 0 },
            };
            meter.push(&mut self.arrangements, new)?;
        }
        let own = &self.arrangements[arrangement as usize];
        if cells & own.unwalked == 0 {
            return Ok(());
        }
        self.enqueue(Wave { arrangement, cells }, step_cost + own.cost_to_go - parents_cost_to_go, queue, meter)
    }

    #[inline]
    fn enqueue(&self, wave: Wave, more: Cost, queue: &mut Buckets<Wave>, meter: &mut Meter) -> Result<(), Limit> {
        let is_in_budget =
            queue.priority().saturating_add(more).min(TOO_DEAR) <= self.stepper.world.bound.ask.dearest_play();
        if is_in_budget { queue.push(more, wave, meter) } else { Ok(()) }
    }
}

impl Space for BoxSets<'_, '_> {
    type Queue = Buckets<Wave>;
    type State = Wave;

    #[inline]
    fn settle(&mut self, wave: Wave, meter: &mut Meter) -> Result<Option<Wave>, Stop> {
        let unwalked = &mut self.arrangements[wave.arrangement as usize].unwalked;
        let cells = wave.cells & *unwalked;
        if cells == 0 {
            return Ok(None);
        }
        *unwalked ^= cells;
        meter.visit()?;
        Ok(Some(Wave { cells, ..wave }))
    }

    #[inline]
    fn expand(&mut self, wave: Wave, queue: &mut Buckets<Wave>, meter: &mut Meter) -> Result<(), Stop> {
        let (boxes, Arrangement { unwalked, cost_to_go }) =
            (self.boxes_of(&wave), self.arrangements[wave.arrangement as usize]);
        meter.work(self.walks.rotations.len())?;
        let cells = self.walks.rotations.iter().fold(0, |cells, walk| cells | walk.landings(wave.cells)) & unwalked;
        if cells != 0 {
            self.enqueue(Wave { cells, ..wave }, self.walks.cost, queue, meter)?;
        }
        for index in 0..self.pushes.rotations.len() {
            let push = self.pushes.rotations[index];
            for pushed in each_bit(push.landings(wave.cells) & boxes & !boxes.rotate_right(push.distance)) {
                let after = boxes ^ pushed ^ pushed.rotate_left(push.distance);
                self.offer((after, pushed), (self.pushes.cost, cost_to_go), queue, meter)?;
            }
        }
        Ok(())
    }
}

impl Plays for BoxSets<'_, '_> {
    fn begin(&mut self, meter: &mut Meter) -> Result<Buckets<Wave>, Stop> {
        let (world, mut queue) = (self.stepper.world, Buckets::default());
        let [boxes, starts] = [&world.boxes, &world.starts.cells].map(|cells| self.board.bits(cells.iter().copied()));
        self.offer((boxes, starts), (0, 0), &mut queue, meter)?;
        Ok(queue)
    }

    #[inline]
    fn meets_goal(&mut self, wave: &Wave, meter: &mut Meter) -> Result<bool, Stop> {
        if self.arrangements[wave.arrangement as usize].cost_to_go > 0 {
            return Ok(false);
        }
        let boxes = self.board.cells(self.boxes_of(wave));
        self.stepper
            .packing
            .boxes
            .iter()
            .zip(boxes)
            .for_each(|(field, cell)| field.set(&mut self.inventory, cell.0.into()));
        for here in self.board.cells(wave.cells) {
            meter.work(1)?;
            if self.stepper.goal_holds(0, here, &self.inventory)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn inventory(&self, _: &Wave) -> &[u64] {
        &self.inventory
    }

    fn route(&mut self, _: &Wave, _: &mut Meter) -> Result<Option<Route>, Stop> {
        Ok(None)
    }
}
