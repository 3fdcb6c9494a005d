//! The root cause for each pickup and goal that no play reaches.

use super::Inquiry;
use super::hindrances::{Hindrances, opening, shut_by};
use super::obstacles::{Barrier, Force, Obstacles};
use super::steps::{can_refuse, cells_looked_at, goal_at, push_clauses, refusal, step_clauses, tile_clauses};
use super::supply::Supply;
use crate::engine::search::Cost;
use crate::engine::{Ask, Kind, Landing, Solution, Wanted, World};
use crate::model::{Aspect, Cell, Clause, Place, Question, RuleId, Start, Stock, Stop, Term, WayId};
use crate::support::{Limit, Meter};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// Links followed in a chain, and barriers that a change may remove.
const LONGEST_CHAIN: usize = 1000;
const MOST_BARRIERS: usize = 6;

/// Gates whose verdict is remembered. On a grid of numbers each cell may be a gate of its own.
const MOST_REMEMBERED: usize = 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Obstacle {
    Wall,
    /// No play begins at all.
    BlockedStart,
    /// No move leads there, even through walls.
    NoMove,
    /// This rule refuses the step, but not the step back.
    OneWay(RuleId),
    Refused(RuleId),
    Ends,
    /// Plays slide by.
    NoStop,
    /// No play rests beside it with a facing from which this way is taken.
    Facing(WayId),
    /// A box is there whenever a play could take the step, and none pushes it on.
    Box,
    /// This rule has shut the step for good before any play comes to it.
    TooLate(RuleId),
    /// This rule opens the step only after every play has left it.
    TooEarly(RuleId),
    /// A box that can never move, and is not where the goal wants it.
    Frozen,
    /// A box that can move, but not to where the goal wants it.
    Stranded,
    /// The goal counts a box here, but none can come.
    NoBox,
    /// The goal counts a box here, but needs more than there are.
    TooFewBoxes(usize),
    /// Nothing gives this.
    Missing(Stock),
    /// `most` is all that there is, if that is the trouble.
    TooFew {
        stock: Stock,
        rule: RuleId,
        most: Option<i64>,
    },
    /// Only `within` of this can be reached, and what would give more is not reached either.
    ShutIn {
        stock: Stock,
        within: i64,
    },
    /// A gate that no play passes, with its rule if it has just one.
    Shut(Option<RuleId>),
    OverBudget(i64),
    /// It is reached, but by no play that counts.
    Uncounted,
    /// A goal's cell is reached, but the rest of the goal never holds there.
    GoalUnmet,
    /// The search of all plays is the only reason known.
    Searched,
}

#[derive(Clone, Copy, Debug)]
pub struct Link {
    pub cell: Cell,
    pub obstacle: Obstacle,
    /// The cell that is in the way.
    pub barrier: Option<Cell>,
    /// The cell from which the step onto it is refused.
    pub from: Option<Cell>,
    /// The least cost of getting there, if that is over the budget, or of getting to `from`, if that is too late.
    pub cost: Option<i64>,
    /// The cost at which a rule shuts or opens the step.
    pub turning_point: i64,
    /// How many more of the item that is lacking might do; 0 if no number would.
    pub more: i64,
}

#[derive(Clone, Debug)]
pub struct Cause {
    /// The cells with this cause. The first matters most, and of those has least in its way.
    pub links: Vec<Link>,
    /// If a key is shut in: why it is, then why that one's key is, and so on.
    pub chain: Vec<Link>,
    /// The chain comes back to a key that is already in it.
    pub is_cycle: bool,
    /// All the cells in the way of the first, if they are few.
    pub barriers: Vec<Cell>,
    /// The other cells that are read by the rule which is in the way of the first.
    pub looked_at: Vec<Cell>,
}

struct Tracer<'a> {
    world: &'a World<'a>,
    obstacles: Option<Obstacles>,
    supply: Supply,
    hindrances: Hindrances<'a>,
    /// By cell, the least cost. It is empty if costs do not matter.
    arrivals: &'a [Cost],
    /// By a step's clauses, and whether a play beside it might not get to try it.
    lacks: FxHashMap<(Vec<Clause>, bool), (Obstacle, i64)>,
}

impl Obstacle {
    /// Whether it is about where boxes can go, and not where walkers can.
    pub fn is_of_boxes(self) -> bool {
        matches!(self, Self::Frozen | Self::Stranded | Self::NoBox | Self::TooFewBoxes(_))
    }
}

impl Link {
    pub(super) fn new(cell: Cell, obstacle: Obstacle) -> Self {
        Self { cell, obstacle, barrier: None, from: None, cost: None, turning_point: 0, more: 0 }
    }
}

fn cell_in_the_way(barrier: &Barrier) -> Cell {
    if matches!(barrier.force, Force::Ends | Force::Hindered) { barrier.landing.from } else { barrier.landing.to }
}

impl Tracer<'_> {
    fn price(&self, cell: Cell) -> u64 {
        self.obstacles.as_ref().map_or(0, |obstacles| obstacles.price(cell))
    }

    fn link(&mut self, cell: Cell, meter: &mut Meter) -> Link {
        let Some(obstacles) = &self.obstacles else { return Link::new(cell, Obstacle::Searched) };
        let Some(Barrier { force, landing, .. }) = obstacles.chief(cell) else {
            return Link::new(cell, Obstacle::NoMove);
        };
        let mut link = match force {
            Force::Wall => Link::new(cell, Obstacle::Wall),
            Force::Ends => Link::new(cell, Obstacle::Ends),
            Force::Hindered | Force::Free => Link::new(cell, self.hindrances.blame(landing, None, meter)),
            Force::Refused(rule) if self.is_one_way(landing) => Link::new(cell, Obstacle::OneWay(rule)),
            Force::Refused(rule) => Link::new(cell, Obstacle::Refused(rule)),
            Force::Gate => self.gate(cell, landing, meter),
        };
        if link.obstacle == Obstacle::Box {
            // The push may need an item that cannot be had.
            match self.lack(push_clauses(self.world, landing).unwrap_or_default(), true) {
                (Obstacle::Shut(_), _) => {}
                lack => (link.obstacle, link.more) = lack,
            }
        }
        link.from = Some(landing.from).filter(|from| !from.is_outside());
        link.barrier = match link.obstacle {
            Obstacle::Searched => None,
            Obstacle::Ends | Obstacle::NoStop => Some(landing.from),
            _ => Some(landing.to),
        };
        link
    }

    /// Why no play takes a step that its clauses may or may not refuse.
    fn gate(&mut self, cell: Cell, landing: Landing, meter: &mut Meter) -> Link {
        let mut clauses = step_clauses(self.world, landing).unwrap_or_default();
        let (slides, may_be_hindered) = (self.world.kind(landing.from).slides, self.hindrances.may_hinder(landing));
        let (obstacle, more) = self.lack(clauses.clone(), slides || may_be_hindered);
        if !matches!(obstacle, Obstacle::Shut(_)) {
            return Link { more, ..Link::new(cell, obstacle) };
        }
        clauses.retain(can_refuse);
        if !landing.from.is_outside()
            && let Some(arrival) = self.arrivals.get(landing.from.index()).and_then(|&cost| cost.try_into().ok())
            && let Some((rule, turning_point)) = shut_by(&clauses, arrival)
        {
            return Link { cost: Some(arrival), turning_point, ..Link::new(cell, Obstacle::TooLate(rule)) };
        }
        if may_be_hindered {
            return Link::new(cell, self.hindrances.blame(landing, Some(obstacle), meter));
        }
        if let ([only], false) = (&clauses[..], slides)
            && let Some(turning_point) = opening(only)
        {
            return Link { turning_point, ..Link::new(cell, Obstacle::TooEarly(only.rule)) };
        }
        Link::new(cell, obstacle)
    }

    fn lack(&mut self, clauses: Vec<Clause>, may_be_hindered: bool) -> (Obstacle, i64) {
        if self.lacks.len() >= MOST_REMEMBERED {
            self.lacks.clear();
        }
        let known = self.lacks.entry((clauses, may_be_hindered));
        *known.or_insert_with_key(|(clauses, _)| self.supply.lack(clauses, may_be_hindered))
    }

    /// Whether the same step would be let through with another heading.
    fn is_one_way(&self, landing: Landing) -> bool {
        let headed = self.world.topology.directions().map(|heading| Landing { heading: Some(heading), ..landing });
        headed.filter_map(|step| step_clauses(self.world, step)).any(|clauses| refusal(&clauses).is_none())
    }

    fn looked_at(&self, link: Link) -> Vec<Cell> {
        let barrier = self.obstacles.as_ref().and_then(|obstacles| obstacles.chief(link.cell));
        match (link.obstacle, barrier) {
            (Obstacle::Refused(rule) | Obstacle::Shut(Some(rule)) | Obstacle::TooLate(rule), Some(barrier)) => {
                cells_looked_at(self.world, barrier.landing, rule)
            }
            (Obstacle::Box, Some(Barrier { landing: Landing { from, to, .. }, .. })) if !from.is_outside() => {
                Vec::from_iter(self.world.topology.shift(to, self.world.topology.offset_between(from, to)))
            }
            _ => Vec::new(),
        }
    }

    /// `rank` is lower for a cell that matters more to the answer.
    fn cause(&mut self, mut links: Vec<Link>, rank: impl Fn(Cell) -> u8, meter: &mut Meter) -> Cause {
        let nearest = (0..links.len())
            .min_by_key(|&index| (rank(links[index].cell), links[index].cost, self.price(links[index].cell)))
            .unwrap_or(0);
        links[..=nearest].rotate_right(1);
        let lies_in_a_cell = |barrier: &&Barrier| {
            barrier.force != Force::Gate
                || tile_clauses(self.world, barrier.landing.to).any(|clause| can_refuse(&clause))
        };
        let way = self.obstacles.iter().flat_map(|obstacles| obstacles.way(links[0].cell));
        let mut barriers: Vec<Cell> = way.filter(lies_in_a_cell).map(cell_in_the_way).take(MOST_BARRIERS + 1).collect();
        barriers.truncate(if barriers.len() > MOST_BARRIERS { 0 } else { MOST_BARRIERS });
        barriers.reverse();
        barriers.dedup();
        let (mut last, mut seen) = (links[0], FxHashSet::default());
        let mut cause = Cause { links, chain: Vec::new(), is_cycle: false, barriers, looked_at: self.looked_at(last) };
        while let Obstacle::ShutIn { stock, .. } = last.obstacle
            && cause.chain.len() < LONGEST_CHAIN
        {
            cause.is_cycle = !seen.insert(stock);
            let key = self.supply.beyond(stock).iter().copied().min_by_key(|&cell| self.price(cell));
            let Some(key) = key.filter(|_| !cause.is_cycle) else { break };
            last = self.link(key, meter);
            cause.chain.push(last);
        }
        cause
    }
}

impl Inquiry<'_> {
    /// `answer` is the case's own, if that is known.
    pub(super) fn causes(
        &mut self,
        world: &World,
        survey: &Solution,
        answer: Option<Option<i64>>,
    ) -> Result<Vec<Cause>, Stop> {
        let goals = self.goal_cells(world, answer == Some(None))?;
        let is_goal = |cell: Cell| goals.binary_search(&cell).is_ok();
        let pickups = world.cells_where(|kind| !kind.offers.is_empty()).filter(|&cell| !is_goal(cell));
        let mut targets = self.meter.collect(pickups.chain(goals.iter().copied()))?;
        targets.sort_unstable();
        let reached = self.meter.collect(targets.iter().copied().filter(|cell| survey.reached[cell.index()]))?;
        let mut unreached = targets;
        unreached.retain(|cell| !survey.reached[cell.index()]);

        let mut obstacles = None;
        if !unreached.is_empty() {
            let is_setter =
                |kind: &Kind| kind.offers.is_empty() && kind.clauses.iter().any(|clause| clause.slot().is_some());
            let wanted = self.meter.collect(unreached.iter().copied().chain(world.cells_where(is_setter)))?;
            // Without it the cells are still listed, with no reason.
            obstacles = Obstacles::survey(world, &survey.reached, wanted, self.meter).unwrap_or(None);
        }
        let supply = Supply::new(world, &survey.reached, self.meter)?;
        let (hindrances, arrivals) = (Hindrances::new(world), &survey.arrivals[..]);
        let mut tracer = Tracer { world, obstacles, supply, hindrances, arrivals, lacks: FxHashMap::default() };

        let blocked_start = self.table.blocked_start(self.case);
        let mut groups: FxHashMap<Obstacle, Vec<Link>> = FxHashMap::default();
        let mut add = |link: Link, meter: &mut Meter| {
            meter.work(1)?;
            meter.push(groups.entry(link.obstacle).or_default(), link)
        };
        for &cell in &unreached {
            let link = match blocked_start {
                None => tracer.link(cell, self.meter),
                barrier => Link { barrier, ..Link::new(cell, Obstacle::BlockedStart) },
            };
            add(link, self.meter)?;
        }
        for link in self.out_of_count(world, survey, &reached, &goals, answer)? {
            add(link, self.meter)?;
        }

        let scores = |cell: Cell| world.kind(cell).offers.iter().any(|&slot| self.table.asks_for(Stock::One(slot)));
        let rank = |cell: Cell| if is_goal(cell) { 0 } else { 2 - u8::from(scores(cell)) };
        let mut causes: Vec<Cause> = groups.into_values().map(|links| tracer.cause(links, rank, self.meter)).collect();
        causes.sort_by_cached_key(|cause| {
            let (first, best) = (cause.links[0], rank(cause.links[0].cell));
            let alike = cause.links.iter().filter(|link| rank(link.cell) == best).count();
            // A goal that is not met is more often the result of another cause than a cause itself.
            (first.obstacle == Obstacle::GoalUnmet, best, Reverse(alike), first.cell)
        });
        Ok(causes)
    }

    /// Whether the goal could hold anywhere, given the right inventory.
    pub(super) fn has_goal_cell(&mut self, world: &World) -> Result<bool, Limit> {
        for cell in [Cell::OUTSIDE].into_iter().chain(world.cells_where(|kind| !kind.goal.is_false())) {
            self.meter.work(world.kind(cell).goal.size())?;
            if !goal_at(world, cell).is_false() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The cells that the goal names. Others at which it could hold are of interest only if it is never met.
    fn goal_cells(&mut self, world: &World, is_unsolvable: bool) -> Result<Vec<Cell>, Limit> {
        let (table, is_positional) = (self.table, world.bound.goal_is_positional());
        let Some(goal) = table.goal.as_ref().filter(|_| is_positional || is_unsolvable) else { return Ok(Vec::new()) };
        let has_goal_cell = self.has_goal_cell(world)?;
        let mut places = Vec::new();
        goal.expr.for_each_term(&mut |term| {
            if let Term::Here(Aspect::At(place)) = *term
                && (table.places[place.index()].0 != Place::Border || !has_goal_cell)
            {
                places.push(place);
            }
        });
        let named = places.into_iter().filter_map(|place| table.cells_at(place, self.case).ok()).flatten();
        let matters = |&cell: &Cell| !goal_at(world, cell).is_false() || world.kind(cell).blocks && is_unsolvable;
        let mut cells = self.meter.collect(named.filter(matters))?;
        if cells.is_empty() && is_unsolvable && is_positional {
            return self.meter.collect(world.cells_where(|kind| !kind.goal.is_false()).filter(matters));
        }
        cells.sort_unstable();
        cells.dedup();
        Ok(cells)
    }

    /// The targets that plays do reach, but not in a way that counts.
    fn out_of_count(
        &mut self,
        world: &World,
        survey: &Solution,
        reached: &[Cell],
        goals: &[Cell],
        answer: Option<Option<i64>>,
    ) -> Result<Vec<Link>, Limit> {
        let (table, ask) = (self.table, self.ask);
        let over_budget = |cell: Cell, cost: i64| {
            let budget = ask.budget.filter(|&budget| cost > budget)?;
            Some(Link { cost: Some(cost), ..Link::new(cell, Obstacle::OverBudget(budget)) })
        };
        let mut is_never_met = answer == Some(None);
        let mut goal_link = None;
        if is_never_met && ask.budget.is_some() {
            let unlimited = Ask { question: Question::LeastCost, budget: None, costs: true, ..ask };
            let cheapest = self.solve(self.case, unlimited, Wanted::Route);
            is_never_met = cheapest.as_ref().is_some_and(|cheapest| cheapest.answer.is_none());
            if let Some(Solution { answer: Some(cost), route: Some(route), .. }) = cheapest
                && !route.end().is_outside()
            {
                goal_link = over_budget(route.end(), cost);
            }
        }
        let mut counted = None;
        if matches!(ask.question, Question::Reachable(_)) && table.goal.is_some() && answer.flatten().is_some() {
            counted = self.solve(self.case, ask, Wanted::Reach);
        }

        let link = |&cell: &Cell| {
            let kind = world.kind(cell);
            if is_never_met && goals.binary_search(&cell).is_ok() {
                let slides_by = kind.slides
                    && goal_at(world, cell).constant().is_some()
                    && !matches!(table.start, Start::AtEvery(_));
                return Some(Link::new(cell, if slides_by { Obstacle::NoStop } else { Obstacle::GoalUnmet }));
            }
            let cost = survey.arrivals.get(cell.index()).map(|&cost| cost.try_into().unwrap_or(i64::MAX));
            let is_uncounted =
                counted.as_ref().is_some_and(|counted| counted.reached.get(cell.index()) == Some(&false))
                    && kind.offers.iter().any(|&slot| ask.scores(slot));
            cost.and_then(|cost| over_budget(cell, cost)).or(is_uncounted.then(|| Link::new(cell, Obstacle::Uncounted)))
        };
        let others = reached.iter().filter(|&&cell| goal_link.is_none_or(|link| link.cell != cell));
        self.meter.collect(goal_link.into_iter().chain(others.filter_map(link)))
    }
}
