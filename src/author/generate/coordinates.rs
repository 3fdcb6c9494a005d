//! The layers, rows and columns that rules name.

use super::Recipe;
use super::inversion::values_within;
use super::screening::meter_for;
use super::subjects::ends_of_queries;
use crate::model::{
    Arithmetic, Aspect, Case, Cell, Expr, InputId, Layout, Offset, Part, Place, PlaceId, Reads, Table, Term, Topology,
};
use crate::query::prepare_for;
use std::ops::RangeInclusive;

#[derive(Clone, Copy, PartialEq)]
pub enum Axis {
    Layers,
    Rows,
    Columns,
}

/// A layer, row or column, from 1. It reads only input names, and the numbers of a line.
#[derive(Clone)]
pub struct Coordinate {
    pub axis: Axis,
    pub expr: Expr,
    pub need: Need,
}

/// How much it matters that a coordinate is on the grid.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// It is only compared with `row` or `column`.
    Compared,
    /// It names a cell that a level can do without, as in `needs not at (9, 9)`.
    Wanted,
    /// It names the start, the goal, or where something is put.
    Required,
}

impl Axis {
    /// Those of one layer.
    pub const BOTH: [Self; 2] = [Self::Rows, Self::Columns];

    pub fn choose<T>(self, for_layers: T, for_rows: T, for_columns: T) -> T {
        match self {
            Self::Layers => for_layers,
            Self::Rows => for_rows,
            Self::Columns => for_columns,
        }
    }

    pub fn length(self, topology: Topology) -> usize {
        self.choose(topology.depth(), topology.rows(), topology.width)
    }

    /// The depth, the height or the width of the finished grid.
    pub fn whole_length(self, case: &Case) -> i64 {
        self.choose(case.depth() as i64, case.values[InputId::HEIGHT.index()], case.values[InputId::WIDTH.index()])
    }

    /// A cell's layer, row or column, from 1.
    pub fn position(self, topology: Topology, cell: Cell) -> i64 {
        let Offset { layers, rows, columns } = topology.offset_of(cell);
        1 + self.choose(layers, rows, columns)
    }

    /// The parts of the coordinates of a cell, as they were written.
    pub fn parts(cell: &[Expr]) -> Vec<(Self, &Expr)> {
        match &cell[0] {
            Expr::Stacked(parts) => vec![(Self::Layers, &parts[0]), (Self::Rows, &parts[1]), (Self::Columns, &cell[1])],
            row => vec![(Self::Rows, row), (Self::Columns, &cell[1])],
        }
    }

    fn read_by(expr: &Expr) -> Option<Self> {
        let Expr::Term(term) = expr else { return None };
        match term.aspect()? {
            Aspect::Layer => Some(Self::Layers),
            Aspect::Row => Some(Self::Rows),
            Aspect::Column => Some(Self::Columns),
            _ => None,
        }
    }
}

/// Works out an expression that reads no play and no here, on a draft. One that reads the grid has no value until there is one.
pub fn eval(table: &Table, expr: &Expr, case: &Case, locals: &[i64]) -> Option<i64> {
    if !reads_a_query(expr) {
        return table.eval_at(expr, case, Cell::OUTSIDE, locals).ok();
    }
    if case.grid.area() == 0 || case.grid.cells.len() != case.grid.area() {
        return None;
    }
    let mut prepared = case.clone();
    prepare_for(table, [expr], &mut prepared, &mut meter_for(table, case));
    table.eval_at(expr, &prepared, Cell::OUTSIDE, locals).ok()
}

pub fn reads_a_query(expr: &Expr) -> bool {
    expr.reads(|term| term.query().is_some())
}

/// The places that the rules name, each with how much a cell there is needed.
fn named_places(table: &Table) -> impl Iterator<Item = (&Place, Need)> {
    let need = |id: PlaceId| {
        let at_it = Expr::Term(Term::Here(Aspect::At(id)));
        let is_goal = table.goal.as_ref().is_some_and(|goal| goal.expr.conjuncts().contains(&&at_it));
        if is_goal || table.start.place() == Some(id) { Need::Required } else { Need::Wanted }
    };
    let of_plays = table.places.iter().enumerate().map(move |(index, (place, _))| (place, need(PlaceId::new(index))));
    let reads_only_inputs =
        |expr: &Expr| !expr.reads(|term| !matches!(term, Term::Input(_) | Term::IsGiven(_) | Term::Depth));
    let of_queries = ends_of_queries(table).filter(move |place| place.exprs().iter().all(reads_only_inputs));
    of_plays.chain(of_queries.map(|place| (place, Need::Wanted)))
}

/// Those of the rules, and of the layout's `put` lines.
pub fn of_rules(table: &Table, layout: &Layout, recipe: &Recipe) -> Vec<Coordinate> {
    let puts = layout.parts.iter().filter_map(|part| if let Part::Put(put) = part { Some(&put.place) } else { None });
    let places = named_places(table).chain(puts.map(|place| (place, Need::Required)));
    let mut found: Vec<Coordinate> = places.flat_map(|(place, need)| with_need(place, need, recipe)).collect();
    let clauses = table.clauses().flat_map(|clause| [&clause.expr, &clause.when]);
    for expr in clauses.chain(table.goal.iter().map(|goal| &goal.expr)) {
        find_compared(&recipe.settled(expr), &mut found);
    }
    found
}

/// Those of a place at which something is put.
pub fn of_place(place: &Place, recipe: &Recipe) -> Vec<Coordinate> {
    with_need(place, Need::Required, recipe)
}

fn with_need(place: &Place, need: Need, recipe: &Recipe) -> Vec<Coordinate> {
    let mut found = Vec::new();
    if let Place::Cell(parts) = place {
        let parts = Axis::parts(parts).into_iter().map(|(axis, part)| (axis, recipe.settled(part)));
        let fixed = parts.filter(|(_, expr)| is_fixed(expr));
        found.extend(fixed.map(|(axis, expr)| Coordinate { axis, expr, need }));
    }
    for expr in place.exprs() {
        find_compared(&recipe.settled(expr), &mut found);
    }
    found
}

fn is_fixed(expr: &Expr) -> bool {
    !expr.reads(|term| term.reads() != Reads::Case)
}

/// Finds the `r` of `row <= r`, `row - 1 == r`, `abs(row - r)` and `value on (r, 1)`.
fn find_compared(expr: &Expr, found: &mut Vec<Coordinate>) {
    let mut note = |axis: Option<Axis>, expr: &Expr| {
        if let Some(axis) = axis
            && is_fixed(expr)
            && expr.constant().is_none()
        {
            found.push(Coordinate { axis, expr: expr.clone(), need: Need::Compared });
        }
    };
    match expr {
        Expr::On(_, cell) => Axis::parts(cell).into_iter().for_each(|(axis, part)| note(Some(axis), part)),
        Expr::Stacked(parts) => {
            note(Some(Axis::Layers), &parts[0]);
            note(Some(Axis::Rows), &parts[1]);
        }
        Expr::Chain(first, rest) => {
            if let [(Arithmetic::Subtract, operand), ..] = &rest[..] {
                note(Axis::read_by(first), operand);
                note(Axis::read_by(operand), first);
            }
        }
        Expr::Compare(_, sides) => {
            for [side, other] in [[&sides[0], &sides[1]], [&sides[1], &sides[0]]] {
                note(Axis::read_by(side), other);
                if let Expr::Chain(first, rest) = side
                    && let [(operator @ (Arithmetic::Add | Arithmetic::Subtract), shift)] = &rest[..]
                {
                    let undo = if *operator == Arithmetic::Add { Arithmetic::Subtract } else { Arithmetic::Add };
                    note(Axis::read_by(first), &Expr::Chain(Box::new(other.clone()), vec![(undo, shift.clone())]));
                }
            }
        }
        _ => {}
    }
    expr.for_each_child(|child| find_compared(child, found));
}

/// The values of a name that keep the coordinates which read it on the grid, or failing that the first of them.
pub fn values_on_grid(
    coordinates: &[Coordinate],
    name: Term,
    case: &Case,
    locals: &[i64],
) -> Option<RangeInclusive<i64>> {
    let reading = coordinates.iter().filter(|coordinate| coordinate.expr.reads(|term| *term == name));
    let ranges = reading.filter_map(|Coordinate { axis, expr, .. }| {
        values_within(|value| eval_with(expr, (name, value), case, locals), axis.whole_length(case))
    });
    ranges.reduce(|known, next| {
        let both = *known.start().max(next.start())..=*known.end().min(next.end());
        if both.is_empty() { known } else { both }
    })
}

/// Works out an expression that reads no cell, with another value for one name.
pub fn eval_with(expr: &Expr, (name, value): (Term, i64), case: &Case, locals: &[i64]) -> Option<i64> {
    let read = |term: &Term| match *term {
        _ if *term == name => Some(value),
        Term::Local(index) => locals.get(index as usize).copied(),
        _ => case.read(term),
    };
    expr.eval(&read).ok()
}

/// The finished grid's cell at some coordinates, if they are on it.
pub fn cell_named(table: &Table, [row, column]: &[Expr; 2], case: &Case) -> Option<Cell> {
    let cell = whole_topology(case).cell_at([eval(table, row, case, &[])?, eval(table, column, case, &[])?]);
    Some(cell).filter(|cell| !cell.is_outside())
}

/// The finished grid's cells that the rules name by row and column; `None` for one that is off the grid.
pub fn named_cells<'a>(table: &'a Table, case: &'a Case) -> impl Iterator<Item = (Option<Cell>, Need)> + 'a {
    named_places(table).filter_map(move |(place, need)| {
        let Place::Cell(coordinates) = place else { return None };
        Some((cell_named(table, coordinates, case), need))
    })
}

/// That of the finished grid, which `repeated` makes larger than the one that is written.
pub fn whole_topology(case: &Case) -> Topology {
    let [height, width] = Axis::BOTH.map(|axis| axis.whole_length(case) as usize);
    Topology::new(case.grid.topology.layers(), height, width)
}

/// The written cell of which a cell of the finished grid is a copy.
pub fn written_cell(case: &Case, cell: Cell) -> Cell {
    let whole = whole_topology(case);
    let (row, column) = case.grid.topology.original(whole, whole.coordinates(cell));
    Cell::new(row * case.width() + column)
}
