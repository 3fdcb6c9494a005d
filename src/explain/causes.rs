//! The root cause for each pickup and goal that no play reaches.

use super::Inquiry;
use super::obstacles::{Barrier, Force, Obstacles, StepKind, can_refuse};
use super::supply::Supply;
use crate::engine::{Ask, Board, Solution, Wanted};
use crate::model::{Cell, Direction, Place, Question, RuleId, Stock, Term};
use rustc_hash::{FxHashMap, FxHashSet};
use std::cmp::Reverse;

/// Links followed in a chain, and barriers that a change may remove.
const LONGEST_CHAIN: usize = 1000;
const MOST_BARRIERS: usize = 6;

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
    /// The least cost of getting there, if that is over the budget.
    pub cost: Option<i64>,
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
}

struct Tracer<'a> {
    board: &'a Board<'a>,
    obstacles: Option<Obstacles<'a>>,
    supply: Supply<'a>,
    lacks: FxHashMap<StepKind, (Obstacle, i64)>,
}

impl Link {
    fn new(cell: Cell, obstacle: Obstacle) -> Self {
        Self { cell, obstacle, barrier: None, from: None, cost: None, more: 0 }
    }
}

fn cell_in_the_way(barrier: &Barrier) -> Cell {
    if matches!(barrier.force, Force::Ends | Force::NoStop) { barrier.from } else { barrier.to }
}

impl Tracer<'_> {
    fn price(&self, cell: Cell) -> u64 {
        self.obstacles.as_ref().map_or(0, |obstacles| obstacles.price(cell))
    }

    fn link(&mut self, cell: Cell) -> Link {
        let Some(obstacles) = &self.obstacles else { return Link::new(cell, Obstacle::Searched) };
        let Some(barrier @ Barrier { from, travel, to, .. }) = obstacles.chief(cell) else {
            return Link::new(cell, Obstacle::NoMove);
        };
        let board = self.board;
        let (obstacle, more) = match barrier.force {
            Force::Wall => (Obstacle::Wall, 0),
            Force::Ends => (Obstacle::Ends, 0),
            Force::NoStop | Force::Free => (Obstacle::NoStop, 0),
            Force::Refused(rule) if self.is_one_way(barrier) => (Obstacle::OneWay(rule), 0),
            Force::Refused(rule) => (Obstacle::Refused(rule), 0),
            Force::Gate => {
                let step = (travel, board.kind_index(from), board.heading(from, travel, to), board.kind_index(to));
                *self.lacks.entry(step).or_insert_with(|| self.supply.lack(barrier))
            }
        };
        Link {
            barrier: Some(cell_in_the_way(&barrier)),
            from: Some(from).filter(|from| !from.is_outside()),
            more,
            ..Link::new(cell, obstacle)
        }
    }

    /// Whether the same step would be let through with another heading.
    fn is_one_way(&self, Barrier { from, travel, to, .. }: Barrier) -> bool {
        let (from, to) = (self.board.kind_index(from), self.board.kind_index(to));
        Direction::ALL.into_iter().any(|heading| self.board.bound.refusal(travel, from, Some(heading), to).is_none())
    }

    /// `rank` is lower for a cell that matters more to the answer.
    fn cause(&mut self, mut links: Vec<Link>, rank: impl Fn(Cell) -> u8) -> Cause {
        let nearest = (0..links.len())
            .min_by_key(|&index| (rank(links[index].cell), links[index].cost, self.price(links[index].cell)))
            .unwrap_or(0);
        links[..=nearest].rotate_right(1);
        let is_the_tile_s = |barrier: &&Barrier| {
            barrier.force != Force::Gate || self.board.kind(barrier.to).clauses.iter().any(can_refuse)
        };
        let way = self.obstacles.iter().flat_map(|obstacles| obstacles.way(links[0].cell));
        let mut barriers: Vec<Cell> = way.filter(is_the_tile_s).map(cell_in_the_way).take(MOST_BARRIERS + 1).collect();
        barriers.truncate(if barriers.len() > MOST_BARRIERS { 0 } else { MOST_BARRIERS });
        barriers.reverse();
        barriers.dedup();
        let (mut last, mut seen) = (links[0], FxHashSet::default());
        let mut cause = Cause { links, chain: Vec::new(), is_cycle: false, barriers };
        while let Obstacle::ShutIn { stock, .. } = last.obstacle
            && cause.chain.len() < LONGEST_CHAIN
        {
            cause.is_cycle = !seen.insert(stock);
            let key = self.supply.beyond(stock).iter().copied().min_by_key(|&cell| self.price(cell));
            let Some(key) = key.filter(|_| !cause.is_cycle) else { break };
            last = self.link(key);
            cause.chain.push(last);
        }
        cause
    }
}

impl Inquiry<'_> {
    /// `answer` is the case's own, if that is known.
    pub(super) fn causes(&self, board: &Board, survey: &Solution, answer: Option<Option<i64>>) -> Vec<Cause> {
        let is_unsolvable = answer == Some(None);
        let goals = self.goal_cells(board, is_unsolvable);
        let is_source = |kind: usize| !board.bound.kinds[kind].offers.is_empty();
        let mut targets = [board.cells_where(is_source), goals.clone()].concat();
        targets.sort_unstable();
        targets.dedup();
        let (reached, unreached): (Vec<Cell>, Vec<Cell>) =
            targets.into_iter().partition(|cell| survey.reached[cell.index()]);

        let supply = Supply::new(board, &survey.reached);
        let is_setter =
            |kind: usize| board.bound.kinds[kind].clauses.iter().any(|clause| clause.verb.target().is_some());
        let wanted = [unreached.clone(), board.cells_where(|kind| is_setter(kind) && !is_source(kind))].concat();
        let survey_obstacles =
            || self.meter.borrow_mut().borrowing(|meter| Obstacles::survey(board, &survey.reached, &wanted, meter));
        let obstacles = (!unreached.is_empty()).then(survey_obstacles).and_then(Result::ok).flatten();
        let mut tracer = Tracer { board, obstacles, supply, lacks: FxHashMap::default() };

        let mut links: Vec<Link> = match self.table.blocked_start(self.case) {
            None => unreached.iter().map(|&cell| tracer.link(cell)).collect(),
            barrier => {
                unreached.iter().map(|&cell| Link { barrier, ..Link::new(cell, Obstacle::BlockedStart) }).collect()
            }
        };
        links.extend(self.out_of_count(board, survey, &reached, &goals, answer));
        let mut groups: FxHashMap<Obstacle, Vec<Link>> = FxHashMap::default();
        links.into_iter().for_each(|link| groups.entry(link.obstacle).or_default().push(link));
        let scores = |cell: Cell| board.kind(cell).offers.iter().any(|&slot| self.table.asks_for(Stock::One(slot)));
        let rank = |cell: Cell| if goals.binary_search(&cell).is_ok() { 0 } else { 2 - u8::from(scores(cell)) };
        let mut causes: Vec<Cause> = groups.into_values().map(|links| tracer.cause(links, rank)).collect();
        causes.sort_by_cached_key(|cause| {
            let (first, best) = (cause.links[0], rank(cause.links[0].cell));
            let alike = cause.links.iter().filter(|link| rank(link.cell) == best).count();
            // A goal that is not met is more often the result of another cause than a cause itself.
            (first.obstacle == Obstacle::GoalUnmet, best, Reverse(alike), first.cell)
        });
        causes
    }

    /// The cells that the goal names. Others at which it could hold are of interest only if it is never met.
    fn goal_cells(&self, board: &Board, is_unsolvable: bool) -> Vec<Cell> {
        let Some(goal) = self.table.goal.as_ref().filter(|_| board.bound.goal_is_positional() || is_unsolvable) else {
            return Vec::new();
        };
        let has_none = !board.bound.has_goal_cell();
        let mut named = Vec::new();
        goal.expr.for_each_term(&mut |term| match term {
            Term::At(place) if has_none || self.table.places[place.index()].0 != Place::Border => {
                named.extend(self.table.cells_at(*place, self.case).unwrap_or_default())
            }
            _ => {}
        });
        named.retain(|&cell| !board.kind(cell).goal.is_false() || board.kind(cell).blocks && is_unsolvable);
        if named.is_empty() && is_unsolvable && board.bound.goal_is_positional() {
            named = board.cells_where(|kind| !board.bound.kinds[kind].goal.is_false());
        }
        named.sort_unstable();
        named.dedup();
        named
    }

    /// The targets that plays do reach, but not in a way that counts.
    fn out_of_count(
        &self,
        board: &Board,
        survey: &Solution,
        reached: &[Cell],
        goals: &[Cell],
        answer: Option<Option<i64>>,
    ) -> Vec<Link> {
        let (ask, is_unsolvable) = (self.ask, answer == Some(None));
        let over_budget = |cell: Cell, cost: i64| {
            let budget = ask.budget.filter(|&budget| cost > budget)?;
            Some(Link { cost: Some(cost), ..Link::new(cell, Obstacle::OverBudget(budget)) })
        };
        let unlimited = Ask { question: Question::LeastCost, budget: None, costs: true, ..ask };
        let cheapest = match ask.budget {
            _ if !is_unsolvable => None,
            None => Some(None),
            Some(_) => {
                self.solve(self.case, unlimited, Wanted::Route).map(|solution| solution.answer.zip(solution.route))
            }
        };
        let is_never_met = matches!(cheapest, Some(None));
        let goal_link = cheapest.flatten().and_then(|(cost, route)| {
            let end = route.end();
            over_budget(end, cost).filter(|_| !end.is_outside())
        });
        let judges_each =
            matches!(ask.question, Question::Reachable(_)) && self.table.goal.is_some() && answer.flatten().is_some();
        let counted = judges_each.then(|| self.solve(self.case, ask, Wanted::Reach)).flatten();

        let link = |&cell: &Cell| {
            let kind = board.kind(cell);
            if is_never_met && goals.binary_search(&cell).is_ok() {
                let slides_by = kind.slides
                    && kind.goal.constant().is_some()
                    && !matches!(self.table.start, crate::model::Start::AtEvery(_));
                return Some(Link::new(cell, if slides_by { Obstacle::NoStop } else { Obstacle::GoalUnmet }));
            }
            let is_uncounted =
                counted.as_ref().is_some_and(|counted| counted.reached.get(cell.index()) == Some(&false))
                    && kind.offers.iter().any(|&slot| ask.scores(slot));
            let late = survey.arrivals.get(cell.index()).and_then(|&cost| over_budget(cell, cost));
            late.or(is_uncounted.then(|| Link::new(cell, Obstacle::Uncounted)))
        };
        let others = reached.iter().filter(|&&cell| goal_link.is_none_or(|link| link.cell != cell));
        goal_link.into_iter().chain(others.filter_map(link)).collect()
    }
}
