//! An explanation as data, as the library offers it and as `explain --format json` prints it.

use super::causes::reason_code;
use super::{Ground, Wording};
use crate::explain::{Cause, Findings, Misplaced, Play, Stride, Verdict};
use crate::model::{Case, Route, Table};
use crate::support::{Limit, Meter};
use std::fmt;

/// Why a case has its answer. It displays as the text of `gatewalk explain`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// `None` when no route reaches the goal, or the answer is `never`.
    pub answer: Option<i64>,
    /// A best route, its start included. `None` if there is none, or if each pickup is judged on its own. Where the
    /// answer is an expression, this and `unreached` are those of the `question` among its grounds.
    pub route: Option<Vec<Stand>>,
    /// What the cells of that route do not show.
    pub course: Course,
    /// The pickups and goal cells that no route reaches or can use, in reading order. `None` if they are unknown.
    pub unreached: Option<Vec<Unreached>>,
    /// One small change that would help, checked by solving again.
    pub suggestion: Option<String>,
    /// `None` unless the rules have a goal that can be met.
    pub softlock: Option<Softlock>,
    /// What the cells of the route into a softlock do not show.
    pub softlock_course: Course,
    /// The fields, aggregates and questions that the answer and its text rest on, each before those within it. `None` if
    /// they are unknown.
    pub grounds: Option<Vec<Ground>>,
    pub(crate) text: String,
}

/// Where a walker stands at some point of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Stand {
    /// Row and column from 1; `None` outside the grid.
    pub cell: Option<[usize; 2]>,
    /// From 1, in the reading order of the start cells.
    pub walker: u32,
}

/// How time, facing and boxes change along a route. Each list is empty where the rules do not have its subject.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Course {
    /// For each [`Stand`], what the play has cost by then.
    pub costs: Vec<i64>,
    /// For each, the way that its walker faces, such as `north`.
    pub facings: Vec<Option<&'static str>>,
    /// For each, the cell to which a box is pushed from that one.
    pub pushes: Vec<Option<[usize; 2]>>,
    /// Where the boxes begin, in reading order.
    pub first_boxes: Vec<[usize; 2]>,
    /// Where they end.
    pub last_boxes: Vec<[usize; 2]>,
}

/// A pickup or goal cell that is missed, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// Row and column from 1.
    pub cell: [usize; 2],
    /// The name of its tile.
    pub tile: String,
    /// The stable name of the cause, such as `walled-off`. Later versions may add more.
    pub reason: &'static str,
    /// The cause in words.
    pub message: String,
    /// The wall or gate that is in the way.
    pub barrier: Option<[usize; 2]>,
}

/// Whether a player can get stuck.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Softlock {
    /// No player can.
    None,
    /// A cheapest route after which the goal cannot be reached.
    Found(Vec<Stand>),
    /// The search ran out of its limits.
    Unknown,
}

impl fmt::Display for Explanation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl Course {
    fn of(table: &Table, case: &Case, route: &Route, play: &Play) -> Self {
        let start = Stride { cost: 0, facing: table.start_facing, pushed: None, waits: false };
        let strides = || route.starts.iter().map(|_| &start).chain(&play.strides);
        let mut course = Self::default();
        if table.is_timed() {
            course.costs = strides().map(|stride| stride.cost).collect();
        }
        if table.reads_facing {
            course.facings = strides().map(|stride| Some(stride.facing?.name())).collect();
        }
        if let Some(boxes) = &table.boxes {
            course.pushes = strides().map(|stride| case.position(stride.pushed?)).collect();
            let first = table.cells_at(boxes.place, case).into_iter().flatten();
            course.first_boxes = first.filter_map(|cell| case.position(cell)).collect();
            course.last_boxes = play.boxes.iter().filter_map(|&cell| case.position(cell)).collect();
        }
        course
    }
}

impl Wording<'_> {
    /// All but the text. The cells that are missed, and the grounds, are unknown if there is no room for them.
    pub fn explanation(self, findings: &Findings, meter: &mut Meter) -> Explanation {
        let grounds = &findings.grounds;
        let is_known = findings.answer.is_ok() && grounds.unknown.is_none();
        let (played, unreached) = match &grounds.question {
            Some(question) if question.misplaced == Some(Misplaced::NoStart) => (&question.findings, Some(Vec::new())),
            Some(question) => {
                (&question.findings, self.of_question(question, |wording| wording.missed(&question.findings, meter)))
            }
            None if self.rules.table.answer.is_some() && is_known => (findings, Some(Vec::new())),
            None => (findings, self.missed(findings, meter)),
        };
        let table = grounds.question.as_ref().map_or(&self.rules.table, |question| &question.table);
        let case = grounds.question.as_ref().map_or(self.case, |question| &question.case);
        let course = played.route.as_ref().zip(played.play.as_ref());
        Explanation {
            course: course.map(|(route, play)| Course::of(table, case, route, play)).unwrap_or_default(),
            softlock_course: match &findings.softlock {
                Some(Verdict::Found(route, play)) => Course::of(&self.rules.table, self.case, route, play),
                _ => Course::default(),
            },
            answer: findings.answer.as_ref().ok().copied().flatten(),
            route: played.route.as_ref().map(|route| self.stands(route)),
            unreached,
            suggestion: findings.remedy.as_ref().map(|remedy| self.remedy(remedy)),
            softlock: findings.softlock.as_ref().map(|verdict| match verdict {
                Verdict::Clear => Softlock::None,
                Verdict::Found(route, _) => Softlock::Found(self.stands(route)),
                Verdict::Unknown(_) => Softlock::Unknown,
            }),
            grounds: if is_known { self.grounds(grounds, meter).ok() } else { None },
            text: String::new(),
        }
    }

    fn missed(self, findings: &Findings, meter: &mut Meter) -> Option<Vec<Unreached>> {
        if findings.is_traced { self.unreached(&findings.causes, meter).ok() } else { None }
    }

    fn stands(self, route: &Route) -> Vec<Stand> {
        let starts = route.starts.iter().copied().zip(0..);
        let steps = route.steps.iter().map(|step| (step.to, step.walker));
        starts.chain(steps).map(|(cell, walker)| Stand { cell: self.case.position(cell), walker: walker + 1 }).collect()
    }

    fn unreached(self, causes: &[Cause], meter: &mut Meter) -> Result<Vec<Unreached>, Limit> {
        let mut unreached = Vec::new();
        for cause in causes {
            let chain: String = self.chain(cause).iter().flat_map(|line| ["; ", line]).collect();
            for link in &cause.links {
                let missed = Unreached {
                    cell: self.case.position(link.cell).unwrap_or_default(),
                    tile: self.rules.table.tile_at(self.case, link.cell).name.clone(),
                    reason: reason_code(cause),
                    message: self.obstacle(link) + &chain,
                    barrier: link.barrier.and_then(|cell| self.case.position(cell)),
                };
                // The words are held once here, and once more as JSON.
                meter.charge(2 * (missed.tile.capacity() + missed.message.capacity()))?;
                meter.push(&mut unreached, missed)?;
            }
        }
        unreached.sort_unstable_by_key(|missed| missed.cell);
        Ok(unreached)
    }
}
