//! Why boxes cannot be brought to where the goal wants them.
//!
//! Each box is followed alone, past every gate and every box that may yet move, so it can come to no cell beyond those
//! found here. A box is **frozen** if each push of it needs the cell of another that is: none of them can move first.

use super::obstacles::{has_fixed_steps, reach};
use super::{Cause, Link, Obstacle};
use crate::engine::{Landing, World};
use crate::model::{Case, Cell, Estimate, Expr, PlaceId, Shape, Start, Stop, Table, Term};
use crate::support::{Limit, Meter};

/// A walker on `from` moves a box from `at` to `to`.
#[derive(Clone, Copy)]
struct Push {
    from: Cell,
    at: Cell,
    to: Cell,
}

/// A goal that counts the boxes at some places.
struct BoxGoal {
    expr: Expr,
    places: Vec<PlaceId>,
}

impl BoxGoal {
    fn of(table: &Table, case: &Case) -> Self {
        let expr = table.goal.as_ref().map_or(Expr::TRUE, |goal| case.bind(&goal.expr, &[]));
        let mut places = Vec::new();
        expr.for_each_term(&mut |term| {
            if let Term::BoxesAt(place) = *term
                && !places.contains(&place)
            {
                places.push(place);
            }
        });
        Self { expr, places }
    }

    /// Whether it is false while the boxes at a place number from `least` to `most`.
    fn fails(&self, place: PlaceId, least: usize, most: usize) -> bool {
        let of = |term: &Term| match *term {
            Term::BoxesAt(counted) if counted == place => Estimate::between(least as i64, most as i64),
            Term::BoxesAt(_) => Estimate::COUNT,
            _ => Estimate::ANY,
        };
        !self.expr.estimate(&of).may_be_true()
    }
}

/// The places at which the goal needs at least one box.
#[derive(Clone, Debug, Default)]
pub struct Targets(Vec<PlaceId>);

impl Targets {
    pub fn of(table: &Table, case: &Case) -> Self {
        if table.boxes.is_none() {
            return Self::default();
        }
        let goal = BoxGoal::of(table, case);
        let is_wanted = |&place: &PlaceId| goal.fails(place, 0, 0) && !goal.fails(place, 0, case.grid.area());
        Self(goal.places.iter().copied().filter(is_wanted).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, table: &Table, case: &Case, cell: Cell) -> bool {
        self.0.iter().any(|place| table.is_at(&table.places[place.index()].0, case, cell) == Ok(true))
    }
}

/// All the pushes that might ever be made, and the boxes that none of them moves.
struct Prospects {
    pushes: Vec<Push>,
    /// By cell.
    frozen: Vec<bool>,
}

impl Prospects {
    fn of(world: &World, walkers: &[Cell], boxes: &[Cell], meter: &mut Meter) -> Result<Self, Limit> {
        let mut frozen = meter.filled(false, world.topology.area())?;
        loop {
            let found = meter.borrowing(|meter| {
                let pushes = pushes(world, walkers, &frozen, meter)?;
                Ok::<_, Limit>(Self { frozen: frozen_boxes(&pushes, boxes, frozen.len(), meter)?, pushes })
            })?;
            if found.frozen == frozen {
                meter.charge(size_of_val(&found.pushes[..]))?;
                return Ok(found);
            }
            frozen = found.frozen;
        }
    }

    /// By cell, whether it is one of the `seeds`, or is come to from one by pushes, each taken the way that `ends` says.
    fn closure(
        &mut self,
        seeds: impl Iterator<Item = Cell>,
        ends: fn(&Push) -> [Cell; 2],
        meter: &mut Meter,
    ) -> Result<Vec<bool>, Limit> {
        meter.work(self.pushes.len())?;
        self.pushes.sort_unstable_by_key(ends);
        let mut is_found = meter.filled(false, self.frozen.len())?;
        let mut pending = meter.collect(seeds)?;
        while let Some(cell) = pending.pop() {
            if !std::mem::replace(&mut is_found[cell.index()], true) {
                let first = self.pushes.partition_point(|push| ends(push)[0] < cell);
                for [_, next] in self.pushes[first..].iter().map(ends).take_while(|&[own, _]| own == cell) {
                    meter.push(&mut pending, next)?;
                }
            }
        }
        Ok(is_found)
    }

    /// The boxes that can come to none of these cells.
    fn stranded(
        &mut self,
        boxes: &[Cell],
        cells: impl Iterator<Item = Cell>,
        meter: &mut Meter,
    ) -> Result<Vec<Link>, Limit> {
        let leads_there = self.closure(cells, |push| [push.to, push.at], meter)?;
        let link = |&cell: &Cell| {
            Link::new(cell, if self.frozen[cell.index()] { Obstacle::Frozen } else { Obstacle::Stranded })
        };
        meter.collect(boxes.iter().filter(|cell| !leads_there[cell.index()]).map(link))
    }
}

/// The pushes from every cell that a walker might come to, if only walls and frozen boxes were in its way.
fn pushes(world: &World, walkers: &[Cell], frozen: &[bool], meter: &mut Meter) -> Result<Vec<Push>, Limit> {
    let (table, topology) = (world.bound.table, world.topology);
    let mut is_seen = meter.filled(false, topology.area() + 1)?;
    let mut pending = meter.collect(walkers.iter().copied())?;
    pending.extend((table.start == Start::FromBorder).then_some(Cell::OUTSIDE));
    pending.iter().for_each(|cell| is_seen[cell.node()] = true);
    let mut pushes = Vec::new();
    while let Some(from) = pending.pop() {
        let mut land = |Landing { to: at, .. }: Landing, can_push: bool| {
            meter.work(1)?;
            if world.kind(at).blocks || frozen[at.index()] {
                return Ok(());
            }
            if can_push
                && let Some(to) = topology.shift(at, topology.offset_between(from, at))
                && table.bears_box(world.case, to)
                && !frozen[to.index()]
            {
                meter.push(&mut pushes, Push { from, at, to })?;
            }
            if std::mem::replace(&mut is_seen[at.node()], true) { Ok(()) } else { meter.push(&mut pending, at) }
        };
        if from.is_outside() {
            world.entrances().try_for_each(|landing| land(landing, false))?;
            continue;
        }
        for (id, way) in table.way_ids().zip(&table.ways) {
            let can_push = matches!(way.shape, Shape::Offset(_));
            world.landings(from, id, reach(world, id, from), |landing| land(landing, can_push))?;
        }
    }
    Ok(pushes)
}

/// By cell, the greatest set of boxes that hold one another in place.
fn frozen_boxes(pushes: &[Push], boxes: &[Cell], area: usize, meter: &mut Meter) -> Result<Vec<bool>, Limit> {
    let mut frozen = meter.filled(false, area)?;
    boxes.iter().for_each(|cell| frozen[cell.index()] = true);
    let first_pushes = meter.collect(pushes.iter().filter(|push| frozen[push.at.index()]))?;
    let mut has_thawed = true;
    while std::mem::take(&mut has_thawed) {
        meter.work(first_pushes.len())?;
        for &&Push { from, at, to } in &first_pushes {
            if !frozen[from.index()] && !frozen[to.index()] {
                has_thawed |= std::mem::take(&mut frozen[at.index()]);
            }
        }
    }
    Ok(frozen)
}

/// The boxes or cells that keep the goal from ever being met, with walkers and boxes standing so. It is empty if that
/// cannot be proved here.
pub fn deadlock(world: &World, walkers: &[Cell], boxes: &[Cell], meter: &mut Meter) -> Result<Vec<Link>, Stop> {
    let (table, topology) = (world.bound.table, world.topology);
    let goal = BoxGoal::of(table, world.case);
    if goal.places.is_empty() || !has_fixed_steps(world) {
        return Ok(Vec::new());
    }
    let mut prospects = Prospects::of(world, walkers, boxes, meter)?;
    for &place in &goal.places {
        let cells = meter.collect(table.cells_at(place, world.case)?)?;
        if goal.fails(place, 0, cells.len()) {
            continue;
        }
        if goal.fails(place, 0, boxes.len()) {
            let bare = cells.iter().filter(|cell| boxes.binary_search(cell).is_err());
            return Ok(meter.collect(bare.map(|&cell| Link::new(cell, Obstacle::TooFewBoxes(boxes.len()))))?);
        }
        let kept_out = prospects.stranded(boxes, cells.iter().copied(), meter)?;
        if goal.fails(place, 0, boxes.len() - kept_out.len()) {
            return Ok(kept_out);
        }
        let kept_in =
            prospects.stranded(boxes, topology.all().filter(|cell| cells.binary_search(cell).is_err()), meter)?;
        if goal.fails(place, kept_in.len(), cells.len()) {
            return Ok(kept_in);
        }
        let is_covered = prospects.closure(boxes.iter().copied(), |push| [push.at, push.to], meter)?;
        let bare = cells.iter().filter(|cell| !is_covered[cell.index()]);
        let bare = meter.collect(bare.map(|&cell| Link::new(cell, Obstacle::NoBox)))?;
        if goal.fails(place, 0, cells.len() - bare.len()) {
            return Ok(bare);
        }
    }
    Ok(Vec::new())
}

/// What the boxes show of why a level cannot be won.
pub fn causes(world: &World, meter: &mut Meter) -> Result<Vec<Cause>, Stop> {
    if world.bound.table.blocked_start(world.case).is_some() {
        return Ok(Vec::new());
    }
    let mut links = deadlock(world, &world.starts.cells, &world.boxes, meter)?;
    links.sort_by_key(|link| link.obstacle != Obstacle::Frozen);
    let cause = |links: &[Link]| {
        let mut looked_at = Vec::new();
        if !matches!(links[0].obstacle, Obstacle::TooFewBoxes(_)) {
            looked_at.extend(world.topology.neighbours(links[0].cell).filter(|&cell| world.kind(cell).blocks));
            // An inner wall is the likelier mistake.
            looked_at.sort_by_key(|&cell| world.topology.is_on_border(cell));
        }
        Cause { links: links.to_vec(), chain: Vec::new(), is_cycle: false, barriers: Vec::new(), looked_at }
    };
    Ok(links.chunk_by(|one, other| one.obstacle == other.obstacle).map(cause).collect())
}
