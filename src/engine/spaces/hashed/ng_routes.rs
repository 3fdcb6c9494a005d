//! A lower bound on the cost of gathering some amount from many pickups, and going on to the goal.
//!
//! An **ng-route** (Baldacci, Mingozzi and Roberti) may take a pickup again, but only after it has been far enough away to forget it:
//! it remembers a pickup for as long as each that it takes has that one among its few neighbours. Every play is such a route, and
//! the cheapest are found by a table over the amount lacking, the pickup last taken and what is remembered there.
//!
//! A play takes each pickup at most once. So charging a penalty for each taking, and refunding those of all that are left, gives
//! another bound. Good penalties keep a route from going round a cluster.

use super::relaxed::FAR;
use crate::engine::search::Cost;
use crate::engine::spaces::MOST_SUBSET_PICKUPS;
use crate::support::{Limit, Meter};

const NEIGHBOURS: usize = 5;
const MEMORIES: usize = 1 << NEIGHBOURS;

/// Lengths and penalties are whole numbers of parts of a cost.
type Length = i64;
const PARTS: Length = 16;

/// A distance is taken to be no more than this, so that any route is far shorter than `NO_ROUTE`.
const FARTHEST: Cost = 1 << 40;
const NO_ROUTE: Length = 1 << 60;

/// The most rows of the table, each a pickup with an amount.
const MOST_ROWS: usize = 1 << 15;

/// Penalties are worked out in at most so many rounds, and with about so much work.
const ROUNDS: usize = 60;
const MOST_WORK: usize = 1 << 27;
const WORK_PER_SET: usize = 4;

#[derive(Clone, Copy)]
pub struct Pickup {
    pub gain: usize,
    /// It cannot be got to while more than this is lacking.
    pub most_lacking: usize,
    pub to_goal: Cost,
}

/// The amount for which the bound is to be tight.
#[derive(Clone, Copy)]
pub enum Aim {
    Amount(usize),
    MostWithin(Cost),
}

/// A leg from one pickup to another, where what is remembered matters.
struct NearLeg {
    to: usize,
    /// By memory, the next one; or `MEMORIES` if the pickup is remembered.
    memories: [u8; MEMORIES],
}

pub struct NgRoutes {
    pickups: Vec<Pickup>,
    /// By pickup and then pickup.
    between: Vec<Vec<Length>>,
    neighbours: Vec<Vec<usize>>,
    /// By pickup. After any other leg nothing is remembered.
    near_legs: Vec<Vec<NearLeg>>,
    far_legs: Vec<Vec<usize>>,
    penalties: Vec<Length>,
    /// By the amount lacking, the pickup just taken, and its memory. Each row ends in a `NO_ROUTE`.
    table: Vec<Vec<[Length; MEMORIES + 1]>>,
}

/// Where a walker stands, and what it has taken.
pub struct Standpoint<'a> {
    pub distances: &'a [Cost],
    pub is_taken: &'a [bool],
    /// A pickup that it has taken and stands on.
    pub on: Option<usize>,
}

fn in_parts(cost: Cost) -> Length {
    if cost >= FAR { NO_ROUTE } else { cost.min(FARTHEST) as Length * PARTS }
}

fn bits(members: &[usize], is_set: impl Fn(usize) -> bool) -> usize {
    members.iter().rfold(0, |bits, &member| bits << 1 | usize::from(is_set(member)))
}

impl NgRoutes {
    pub fn new(
        pickups: Vec<Pickup>,
        distance: impl Fn(usize, usize) -> Cost,
        meter: &mut Meter,
    ) -> Result<Self, Limit> {
        let all = || 0..pickups.len();
        meter.charge(2 * pickups.len().pow(2) * size_of::<Length>())?;
        let between: Vec<Vec<Length>> =
            all().map(|from| all().map(|to| in_parts(distance(from, to))).collect()).collect();
        let nearest = |own: usize| {
            let mut others: Vec<usize> = all().filter(|&other| other != own).collect();
            others.sort_by_key(|&other| between[own][other].min(between[other][own]));
            others.truncate(NEIGHBOURS);
            others
        };
        let neighbours: Vec<Vec<usize>> = all().map(nearest).collect();
        let (mut near_legs, mut far_legs) = (Vec::new(), Vec::new());
        for (from, own) in neighbours.iter().enumerate() {
            meter.work(pickups.len() * NEIGHBOURS)?;
            let is_near = |&to: &usize| {
                own.contains(&to) || neighbours[to].iter().any(|other| *other == from || own.contains(other))
            };
            let leg = |to: usize| {
                let next = |memory: usize| {
                    let remembers =
                        |pickup| own.iter().position(|&other| other == pickup).is_some_and(|at| memory >> at & 1 != 0);
                    if remembers(to) {
                        MEMORIES
                    } else {
                        bits(&neighbours[to], |other| other == from || remembers(other))
                    }
                };
                NearLeg { to, memories: std::array::from_fn(|memory| next(memory) as u8) }
            };
            let (near, far): (Vec<_>, _) =
                all().filter(|&to| to != from && between[from][to] < NO_ROUTE).partition(is_near);
            near_legs.push(meter.collect(near.into_iter().map(leg))?);
            far_legs.push(far);
        }
        let penalties = vec![0; pickups.len()];
        Ok(Self { pickups, between, neighbours, near_legs, far_legs, penalties, table: Vec::new() })
    }

    /// The greatest amount in the table. To gather more costs no less.
    pub fn most_amount(&self) -> usize {
        self.table.len() - 1
    }

    /// `None` if the amount, which is above 0, cannot be gathered.
    pub fn least_cost(&self, from: &Standpoint, amount: usize) -> Option<Cost> {
        let bound = self.bound(from, amount.min(self.most_amount()))?;
        Some((bound.max(0) as Cost).div_ceil(PARTS as Cost))
    }

    fn bound(&self, from: &Standpoint, amount: usize) -> Option<Length> {
        let length = match from.on {
            Some(pickup) => self.table[amount][pickup][bits(&self.neighbours[pickup], |other| from.is_taken[other])],
            None => self.first_leg(from, amount)?.0,
        };
        let refunds =
            self.penalties.iter().zip(from.is_taken).map(|(penalty, &is_taken)| penalty * Length::from(!is_taken));
        (length < NO_ROUTE).then(|| length - refunds.sum::<Length>())
    }

    /// The length of the cheapest route, and its first pickup.
    fn first_leg(&self, from: &Standpoint, amount: usize) -> Option<(Length, usize)> {
        let by_way_of = |to: usize| {
            let memory = bits(&self.neighbours[to], |other| from.is_taken[other]);
            (in_parts(from.distances[to]) + self.onward(amount, to, memory), to)
        };
        (0..self.pickups.len()).filter(|&to| !from.is_taken[to]).map(by_way_of).min()
    }

    /// From the moment of coming to a pickup.
    #[inline]
    fn onward(&self, lacking: usize, to: usize, memory: usize) -> Length {
        self.row_after(lacking, to).map_or(NO_ROUTE, |row| self.penalties[to] + row[memory])
    }

    #[inline]
    fn row_after(&self, lacking: usize, to: usize) -> Option<&[Length; MEMORIES + 1]> {
        let pickup = &self.pickups[to];
        (lacking <= pickup.most_lacking).then(|| &self.table[lacking.saturating_sub(pickup.gain)][to])
    }

    /// Fills the table as far as the aim needs, and gives the amount aimed at.
    fn fill(&mut self, start: &Standpoint, aim: Aim, meter: &mut Meter) -> Result<usize, Limit> {
        let row = |length: Length| std::array::from_fn(|memory| if memory < MEMORIES { length } else { NO_ROUTE });
        self.table.drain(..).for_each(|layer| meter.release(layer));
        self.table.push(meter.collect(self.pickups.iter().map(|pickup| row(in_parts(pickup.to_goal))))?);
        let in_all: usize = self.pickups.iter().map(|pickup| pickup.gain).sum();
        let most = in_all.min(MOST_ROWS / self.pickups.len());
        for lacking in 1..=most {
            meter.work(self.work_of_a_layer() / 8)?;
            let afresh: Vec<Length> = (0..self.pickups.len()).map(|to| self.onward(lacking, to, 0)).collect();
            let row_of = |from: usize| {
                let between = &self.between[from];
                let mut lengths =
                    row(self.far_legs[from].iter().map(|&to| between[to] + afresh[to]).fold(NO_ROUTE, Length::min));
                for &NearLeg { to, memories } in &self.near_legs[from] {
                    let Some(onward) = self.row_after(lacking, to) else { continue };
                    let leg = between[to] + self.penalties[to];
                    for (length, next) in lengths.iter_mut().zip(memories) {
                        *length = (*length).min(leg + onward[usize::from(next).min(MEMORIES)]);
                    }
                }
                lengths
            };
            let layer = meter.collect((0..self.pickups.len()).map(row_of))?;
            self.table.push(layer);
            match aim {
                Aim::Amount(amount) if lacking == amount => return Ok(amount),
                Aim::MostWithin(budget) if self.least_cost(start, lacking).is_none_or(|cost| cost > budget) => {
                    return Ok(lacking - 1);
                }
                _ => {}
            }
        }
        Ok(most)
    }

    fn work_of_a_layer(&self) -> usize {
        self.near_legs.iter().map(|legs| legs.len() * MEMORIES + self.pickups.len()).sum()
    }

    /// How often the cheapest route takes each pickup.
    fn takings(&self, start: &Standpoint, mut lacking: usize) -> Vec<Length> {
        let mut takings = vec![0; self.pickups.len()];
        let mut next = self.first_leg(start, lacking).map(|(_, first)| (first, 0));
        while let Some((here, memory)) = next {
            takings[here] += 1;
            lacking = lacking.saturating_sub(self.pickups[here].gain);
            let near = self.near_legs[here].iter().map(|leg| (leg.to, usize::from(leg.memories[memory])));
            let legs = near.chain(self.far_legs[here].iter().map(|&to| (to, 0))).filter(|_| lacking > 0);
            next = legs.min_by_key(|&(to, memory)| self.between[here][to] + self.onward(lacking, to, memory));
        }
        takings
    }

    /// Subgradient ascent on the bound for a whole play: a pickup that is taken twice gets dearer, and one that is left cheaper.
    /// There must be some pickups.
    pub fn prepare(&mut self, distances: &[Cost], aim: Aim, meter: &mut Meter) -> Result<(), Limit> {
        let count = self.pickups.len();
        let start = &Standpoint { distances, is_taken: &vec![false; count], on: None };
        let mut amount = self.fill(start, aim, meter)?;
        // With few pickups, a table of all their sets would be quicker than many rounds.
        let work = MOST_WORK.min((WORK_PER_SET * count) << count.min(MOST_SUBSET_PICKUPS));
        let rounds = ROUNDS.min(work / (self.table.len() * self.work_of_a_layer()).max(1)) as Length;
        let mut best = None;
        for round in 0..rounds {
            let Some(bound) = self.bound(start, amount).filter(|_| amount > 0) else { return Ok(()) };
            let takings = self.takings(start, amount);
            // A route that takes no pickup twice is a tour, and its own length is the bound without the refunds of what it leaves.
            let refunded = takings.iter().zip(&self.penalties).filter(|(times, _)| **times == 0);
            let length_of_tour = bound + refunded.map(|(_, penalty)| penalty).sum::<Length>();
            let is_tight = match aim {
                Aim::Amount(_) => length_of_tour == bound,
                Aim::MostWithin(budget) => length_of_tour <= in_parts(budget.min(FARTHEST)),
            };
            if is_tight && takings.iter().all(|&times| times <= 1) {
                return Ok(());
            }
            best = best.max(Some((std::cmp::Reverse(amount), bound, self.penalties.clone())));
            // The step begins at a quarter of a leg, and shrinks with the square of the rounds that are left.
            let typical_leg = best.as_ref().map_or(0, |best| best.1) / takings.iter().sum::<Length>();
            let step = 1 + typical_leg.max(0) / 4 * (rounds - round) / rounds * (rounds - round) / rounds;
            for (penalty, times) in self.penalties.iter_mut().zip(takings) {
                *penalty = (*penalty + step * (times - 1)).clamp(0, in_parts(FARTHEST));
            }
            amount = self.fill(start, aim, meter)?;
        }
        if let Some((_, _, penalties)) = best {
            self.penalties = penalties;
            self.fill(start, aim, meter)?;
        }
        Ok(())
    }
}
