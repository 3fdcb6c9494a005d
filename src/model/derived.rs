//! The values of queries, as a case carries them for the rules of a play to read.

use super::{Case, Cell, Measure, Outcome, Problem, QueryId, Regions, Table};
use crate::support::Limit;
use std::fmt;
use std::sync::Arc;

/// The distance of a cell to which a spread does not come.
pub const UNSPREAD: u32 = u32::MAX;

#[derive(Debug)]
pub enum FieldValues {
    /// By cell.
    Distances(Vec<u32>),
    Regions(Regions),
}

/// Works out a query that a rule reads.
pub type OnDemand = dyn Fn(&Table, &Case, Reading) -> Outcome + Send + Sync;

#[derive(Clone, Copy)]
pub struct Reading<'a> {
    pub id: QueryId,
    pub here: Cell,
    pub arguments: &'a [i64],
    /// In order. With none, they are where they begin.
    pub boxes: Option<&'a [Cell]>,
}

#[derive(Clone)]
pub enum Resolved {
    /// Or the problem that it meets, which is reported only if it is read.
    Number(Outcome),
    Field(Arc<FieldValues>),
}

/// The places of a question, each found once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CellList {
    From,
    To,
    Via,
}

#[derive(Clone, Default)]
pub struct Derived {
    /// By query, for the numbers and fields that rules read.
    pub queries: Vec<Option<Resolved>>,
    /// For the other queries that they read.
    pub on_demand: Option<Arc<OnDemand>>,
    /// The allowance ran out while they were being worked out, so the case has no answer.
    pub exhausted: Option<Limit>,
    /// By list, each in reading order.
    pub lists: [Vec<Cell>; 3],
}

impl fmt::Debug for Derived {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Derived").finish_non_exhaustive()
    }
}

impl FieldValues {
    /// Its value on a cell, which may be the outside, or a measure of that cell's region.
    #[inline]
    pub fn read(&self, measure: Option<Measure>, cell: Cell) -> Outcome {
        match (self, measure) {
            (Self::Distances(distances), _) => match distances.get(cell.index()) {
                None | Some(&UNSPREAD) => Err(Problem::Never),
                Some(&distance) => Ok(distance.into()),
            },
            (Self::Regions(regions), None) => Ok(regions.label(cell).into()),
            (Self::Regions(regions), Some(measure)) => Ok(regions.measure(measure, cell)),
        }
    }

    /// Of a field that is known to be regions.
    pub fn regions(&self) -> &Regions {
        if let Self::Regions(regions) = self { regions } else { unreachable!("it is no spread") }
    }

    pub fn bytes(&self) -> usize {
        match self {
            Self::Distances(distances) => size_of_val(&distances[..]),
            Self::Regions(regions) => regions.bytes(),
        }
    }
}

impl Derived {
    pub fn bytes(&self) -> usize {
        self.fields().map(|(_, field)| field.bytes()).sum()
    }

    pub fn fields(&self) -> impl Iterator<Item = (QueryId, &FieldValues)> {
        let resolved = self.queries.iter().enumerate();
        resolved.filter_map(|(index, each)| {
            if let Some(Resolved::Field(field)) = each { Some((QueryId::new(index), &**field)) } else { None }
        })
    }

    /// Fails if the allowance ran out while they were being worked out.
    pub fn check(&self) -> Result<(), Limit> {
        self.exhausted.map_or(Ok(()), Err)
    }

    pub fn get(&self, id: QueryId) -> Option<&Resolved> {
        self.queries.get(id.index())?.as_ref()
    }
}

impl Table {
    /// A query that the rules of a play read, on a cell.
    #[inline]
    pub fn read_query(
        &self,
        case: &Case,
        id: QueryId,
        measure: Option<Measure>,
        cell: Cell,
        arguments: &[i64],
    ) -> Outcome {
        match case.derived.get(id) {
            Some(Resolved::Number(outcome)) => *outcome,
            Some(Resolved::Field(field)) => field.read(measure, cell),
            None => self.work_out(case, Reading { id, here: cell, arguments, boxes: None }),
        }
    }

    pub fn work_out(&self, case: &Case, reading: Reading) -> Outcome {
        case.derived.on_demand.as_ref().expect("a case is prepared before it is played")(self, case, reading)
    }
}
