//! The grid as the path search wants it: a byte for each cell, with a margin so that near steps need no bounds.

use super::action::least_cost;
use super::stepper::Stepper;
use crate::engine::board::Board;
use crate::engine::bound::{Form, OUTSIDE};
use crate::model::{Cell, Cells, Direction, MoveId, Start, Stop, Verb, WayId};
use crate::support::Meter;

/// Steps of up to this many rows and columns are near.
const NEAR: i64 = 3;

#[derive(Clone, Copy)]
pub struct NearStep {
    pub way: WayId,
    pub offset: (i32, i32),
    /// How far it goes in the frame, wrapping.
    pub distance: u32,
    /// Where its transitions start in a row. Steps that no clause can tell apart share them.
    pub column: u32,
}

/// Position 0 stands for the outside.
pub struct Frame {
    /// A cell's class is its kind, but a cell with flags has one of its own. The margin has the outside's.
    pub classes: Vec<u8>,
    pub class_count: usize,
    pub near: Vec<NearStep>,
    pub far: Vec<WayId>,
    /// Transitions in a row.
    pub row_length: usize,
    stride: u32,
    margin: u32,
    width: u32,
}

impl Frame {
    /// `None` if the classes do not fit in a byte.
    pub fn new(stepper: &Stepper, meter: &mut Meter) -> Result<Option<Self>, Stop> {
        let (board, grid) = (stepper.board, stepper.board.grid());
        let class_count = board.bound.kinds.len() + stepper.packing.first_flags.len();
        let (Cells::Narrow(kinds), ..=256) = (&board.cells, class_count) else { return Ok(None) };

        let (mut offsets, mut far) = (Vec::new(), Vec::new());
        for (id, way) in board.bound.table.way_ids().zip(&board.bound.ways) {
            let is_near = |length: i64, reach: i64| (-NEAR..=NEAR).contains(&length.saturating_mul(reach));
            match (way.form, way.reach.constant()) {
                (Form::Offset(rows, columns), Some(reach @ 0..)) if is_near(rows, reach) && is_near(columns, reach) => {
                    offsets.push((id, rows * reach, columns * reach))
                }
                (Form::Within, Some(reach @ 0..=NEAR)) => offsets
                    .extend((-reach..=reach).flat_map(|rows| (-reach..=reach).map(move |columns| (id, rows, columns)))),
                _ => far.push(id),
            }
        }
        offsets.retain(|&(_, rows, columns)| (rows, columns) != (0, 0));
        let margin =
            offsets.iter().map(|&(_, rows, columns)| rows.abs().max(columns.abs()) as usize).fold(1, usize::max);
        let stride = grid.topology.width + margin;
        let length = (grid.topology.height + 2 * margin) * stride + 2 * margin;
        if length > i32::MAX as usize {
            return Ok(None);
        }

        let slides = board.bound.has_slides();
        let mut groups: Vec<(MoveId, Option<Direction>, Option<WayId>)> = Vec::new();
        let step = |(way, rows, columns): (WayId, i64, i64)| {
            let group = (
                board.bound.ways[way.index()].of,
                crate::model::Offset::new(rows, columns).heading().filter(|_| stepper.reads_heading),
                slides.then_some(way),
            );
            let index =
                groups.iter().position(|&known| known == group).unwrap_or_else(|| (groups.len(), groups.push(group)).0);
            NearStep {
                way,
                offset: (rows as i32, columns as i32),
                distance: (rows * stride as i64 + columns) as u32,
                column: (index * class_count) as u32,
            }
        };
        let near = offsets.into_iter().map(step).collect();

        let (classes, row_length) = (meter.filled(OUTSIDE as u8, length)?, groups.len() * class_count);
        let mut frame = Self {
            classes,
            class_count,
            near,
            far,
            row_length,
            stride: stride as u32,
            margin: margin as u32,
            width: grid.topology.width as u32,
        };
        for (row, kinds) in
            frame.classes[margin * stride + margin..].chunks_mut(stride).zip(kinds.chunks(grid.topology.width))
        {
            row[..grid.topology.width].copy_from_slice(kinds);
        }
        for (&cell, class) in stepper.packing.first_flags.keys().zip(board.bound.kinds.len()..) {
            let position = frame.position(cell);
            frame.classes[position as usize] = class as u8;
        }
        Ok(Some(frame))
    }

    pub fn position(&self, cell: Cell) -> u32 {
        if cell.is_outside() {
            0
        } else {
            (cell.0 / self.width + self.margin) * self.stride + cell.0 % self.width + self.margin
        }
    }

    pub fn cell(&self, position: u32) -> Cell {
        let (row, column) = self.coordinates(position);
        if position == 0 {
            Cell::OUTSIDE
        } else {
            Cell((row as u32 - self.margin) * self.width + column as u32 - self.margin)
        }
    }

    /// Row and column, margin included.
    #[inline]
    pub fn coordinates(&self, position: u32) -> (i32, i32) {
        ((position / self.stride) as i32, (position % self.stride) as i32)
    }
}

/// Whether every step onto a cell costs the same. The first way found to a state is then a cheapest one.
pub fn cost_is_the_cell_s_own(board: &Board) -> bool {
    let bound = &board.bound;
    let mut costs =
        bound.kinds.iter().flat_map(|kind| &kind.clauses).filter(|clause| clause.verb == Verb::Costs).peekable();
    !bound.has_slides()
        && bound.travel_clauses().all(|clause| clause.verb != Verb::Costs)
        && (costs.peek().is_none() || bound.ways.iter().all(|way| way.form != Form::Wait))
        && costs.all(|clause| !clause.once && !clause.reads(|_| true))
}

/// A lower bound on the cost to the goal that no step lowers by more than it costs: the rows and columns to the box
/// around the goal cells, but no more than from the best twin, since a jump may lead there.
#[derive(Clone, Copy, Default)]
pub struct Compass {
    rows: (i32, i32),
    columns: (i32, i32),
    cap: i32,
}

impl Compass {
    /// `None` unless every step costs at least 1 and goes at most one cell, twins aside.
    pub fn new(board: &Board, frame: &Frame) -> Option<Self> {
        let bound = &board.bound;
        let goal_cells: usize =
            bound.kinds.iter().filter(|kind| !kind.goal.is_false()).map(|kind| kind.site.cells).sum();
        let suits = least_cost(bound.clauses()) == 1
            && bound.table.start != Start::FromBorder
            && bound.kinds[OUTSIDE].goal.is_false()
            && (1..=board.grid().area() / 4).contains(&goal_cells)
            && frame.near.iter().all(|step| step.offset.0.abs() + step.offset.1.abs() == 1)
            && frame.far.iter().all(|way| matches!(bound.ways[way.index()].form, Form::Twin(_) | Form::Wait));
        let at = |cell: Cell| frame.coordinates(frame.position(cell));
        let mut compass = suits.then_some(Self { rows: (i32::MAX, 0), columns: (i32::MAX, 0), cap: i32::MAX })?;
        for (row, column) in board.cells_where(|kind| !bound.kinds[kind].goal.is_false()).into_iter().map(at) {
            compass.rows = (compass.rows.0.min(row), compass.rows.1.max(row));
            compass.columns = (compass.columns.0.min(column), compass.columns.1.max(column));
        }
        compass.cap = board.twins().all().map(|cell| compass.distance(at(cell)) as i32).fold(i32::MAX, i32::min);
        Some(compass)
    }

    #[inline(always)]
    pub fn distance(&self, (row, column): (i32, i32)) -> i64 {
        let beyond = |at: i32, (least, most): (i32, i32)| (least - at).max(at - most).max(0);
        (beyond(row, self.rows) + beyond(column, self.columns)).min(self.cap).into()
    }
}
