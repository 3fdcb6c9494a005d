//! Compiles an expression to be worked out for many cells or steps at once, a column of values at a time.
//!
//! Each operator is then one short loop that the compiler makes vector code. It is only ever a quicker way to the same values:
//! where any lane meets a fault or a number beyond 30 bits, even in a branch that is not chosen, the whole batch gives up,
//! and the caller works its lanes out one by one.

use super::topology::row_in_stack;
use super::{Arithmetic, Aspect, Case, Cell, Cells, Comparison, Expr, FieldValues, GlyphId, Outcome, Place, Problem};
use super::{Resolved, Table, Term, Topology, UNSPREAD};

pub const LANES: usize = 64;

/// Being the greatest value, it compares as `never` does.
pub const NEVER: i32 = i32::MAX;

/// Numbers lie within this of 0, so that adding two cannot wrap.
const LIMIT: i32 = 1 << 30;

/// Stands in a column for a value that it cannot hold.
const UNFIT: i32 = i32::MIN;

type Column = [i32; LANES];

/// The cells of each lane, and what they share.
#[derive(Clone, Copy)]
pub struct Lanes<'a> {
    pub here: &'a [Cell],
    pub next: &'a [Cell],
    pub clock: i64,
}

/// Fills a column with a term's values, made by `lane_of`.
pub type Leaf<'a> = Box<dyn Fn(&Lanes, &mut [i32]) + 'a>;

/// Fills the first of the columns, and may use the rest. `None` if it gives up.
type Code<'a> = Box<dyn Fn(&Lanes, &mut [Column]) -> Option<()> + 'a>;

pub struct Batched<'a> {
    code: Code<'a>,
    columns: Vec<Column>,
}

#[inline]
pub fn lane_of(outcome: Outcome) -> i32 {
    match outcome {
        Ok(number) if (-i64::from(LIMIT)..LIMIT.into()).contains(&number) => number as i32,
        Err(Problem::Never) => NEVER,
        _ => UNFIT,
    }
}

impl<'a> Batched<'a> {
    /// `leaf` compiles a term. That of an `On` is run with here on its cell.
    pub fn new<T>(expr: &Expr<T>, topology: Topology, leaf: &dyn Fn(&T) -> Leaf<'a>) -> Self {
        Self { code: compile(expr, topology, leaf), columns: vec![[0; LANES]; 2 * expr.depth() + 1] }
    }

    /// A value for each of at most `LANES` lanes, unless they must be worked out one by one.
    #[inline]
    pub fn run(&mut self, lanes: &Lanes) -> Option<&[i32]> {
        (self.code)(lanes, &mut self.columns)?;
        Some(&self.columns[0][..lanes.here.len()])
    }
}

/// Whether every value is a number that fits, or `never`.
#[inline(always)]
fn all_fit(values: &[i32]) -> Option<()> {
    let is_unfit = |value: i32| (value.wrapping_add(LIMIT) < 0) & (value != NEVER);
    (!values.iter().fold(false, |any, &value| any | is_unfit(value))).then_some(())
}

#[inline(always)]
fn is_true(value: i32) -> bool {
    (value != 0) & (value != NEVER)
}

fn unary<'a>(inner: Code<'a>, apply: impl Fn(i32) -> i32 + 'a) -> Code<'a> {
    Box::new(move |lanes, columns| {
        inner(lanes, columns)?;
        let values = &mut columns[0][..lanes.here.len()];
        values.iter_mut().for_each(|value| *value = apply(*value));
        all_fit(values)
    })
}

/// Takes one more operand into the first column. `apply` gives `UNFIT` for a fault.
fn then<'a>(operand: Operand<'a>, apply: impl Fn(i32, i32) -> i32 + 'a) -> Code<'a> {
    match operand {
        Operand::Constant(right) => Box::new(move |lanes, columns| {
            let values = &mut columns[0][..lanes.here.len()];
            values.iter_mut().for_each(|left| *left = apply(*left, right));
            all_fit(values)
        }),
        Operand::Code(code) => Box::new(move |lanes, columns| {
            let (own, rest) = columns.split_first_mut()?;
            code(lanes, rest)?;
            let values = &mut own[..lanes.here.len()];
            values.iter_mut().zip(&rest[0]).for_each(|(left, &right)| *left = apply(*left, right));
            all_fit(values)
        }),
    }
}

enum Operand<'a> {
    Constant(i32),
    Code(Code<'a>),
}

fn in_turn<'a>(first: Code<'a>, rest: impl Iterator<Item = Code<'a>>) -> Code<'a> {
    let codes: Vec<Code> = [first].into_iter().chain(rest).collect();
    Box::new(move |lanes, columns| codes.iter().try_for_each(|code| code(lanes, columns)))
}

fn arithmetic(operator: Arithmetic, operand: Operand) -> Code {
    #[inline(always)]
    fn unless_never(apply: impl Fn(i32, i32) -> i32) -> impl Fn(i32, i32) -> i32 {
        move |left, right| if (left == NEVER) | (right == NEVER) { NEVER } else { apply(left, right) }
    }
    match operator {
        Arithmetic::Add => then(operand, unless_never(i32::wrapping_add)),
        // The one difference that comes to `NEVER` is kept from passing for it.
        Arithmetic::Subtract => then(operand, unless_never(|left, right| left.wrapping_sub(right).min(LIMIT))),
        Arithmetic::Multiply => {
            then(operand, unless_never(|left, right| lane_of(Ok(i64::from(left) * i64::from(right)))))
        }
        Arithmetic::Divide => {
            then(operand, unless_never(|left, right| left.checked_div_euclid(right).unwrap_or(UNFIT)))
        }
        Arithmetic::Remainder => {
            then(operand, unless_never(|left, right| left.checked_rem_euclid(right).unwrap_or(UNFIT)))
        }
    }
}

fn comparison(test: Comparison, operand: Operand) -> Code {
    match test {
        Comparison::Equal => then(operand, |left, right| (left == right).into()),
        Comparison::Unequal => then(operand, |left, right| (left != right).into()),
        Comparison::Less => then(operand, |left, right| (left < right).into()),
        Comparison::AtMost => then(operand, |left, right| (left <= right).into()),
        Comparison::Greater => then(operand, |left, right| (left > right).into()),
        Comparison::AtLeast => then(operand, |left, right| (left >= right).into()),
    }
}

/// Puts each of three operands in a column, and the result in the first.
fn ternary<'a>(parts: [Code<'a>; 3], apply: impl Fn(i32, i32, i32) -> i32 + 'a) -> Code<'a> {
    Box::new(move |lanes, columns| {
        parts.iter().enumerate().try_for_each(|(index, part)| part(lanes, &mut columns[index..]))?;
        let [first, second, third, ..] = columns else { return None };
        let values = &mut first[..lanes.here.len()];
        for ((first, &second), &third) in values.iter_mut().zip(&*second).zip(&*third) {
            *first = apply(*first, second, third);
        }
        all_fit(values)
    })
}

fn compile<'a, T>(expr: &Expr<T>, topology: Topology, leaf: &dyn Fn(&T) -> Leaf<'a>) -> Code<'a> {
    let code = |part: &Expr<T>| compile(part, topology, leaf);
    let operand = |part: &Expr<T>| match part.constant().map(|number| lane_of(Ok(number))) {
        None | Some(UNFIT) => Operand::Code(code(part)),
        Some(number) => Operand::Constant(number),
    };
    let filled = |leaf: Leaf<'a>| -> Code<'a> {
        Box::new(move |lanes, columns| {
            let values = &mut columns[0][..lanes.here.len()];
            leaf(lanes, values);
            all_fit(values)
        })
    };
    let constant = |value: i32| filled(Box::new(move |_, values| values.fill(value)));
    match expr {
        &Expr::Number(number) => constant(lane_of(Ok(number))),
        Expr::Never => constant(NEVER),
        Expr::Term(term) => filled(leaf(term)),
        Expr::MayBeNever(inner) => code(inner),
        Expr::On(term, operands) => {
            let [row, column] = &operands[..] else { return constant(UNFIT) };
            let (term, row, column) = (leaf(term), code(row), code(column));
            Box::new(move |lanes, columns| {
                row(lanes, columns)?;
                column(lanes, &mut columns[1..])?;
                let (mut cells, length) = ([Cell::OUTSIDE; LANES], lanes.here.len());
                for ((cell, &row), &column) in cells[..length].iter_mut().zip(&columns[0]).zip(&columns[1]) {
                    *cell = topology.cell_at([row.into(), column.into()]);
                }
                term(&Lanes { here: &cells[..length], ..*lanes }, &mut columns[0][..length]);
                all_fit(&columns[0][..length])
            })
        }
        Expr::Stacked(parts) => ternary(parts.each_ref().map(code), |layer, row, rows| {
            let from_zero = [layer, row].map(|part| if part == NEVER { -1 } else { i64::from(part) - 1 });
            lane_of(Ok(row_in_stack(from_zero, rows.into()).map_or(0, |row| row + 1)))
        }),
        Expr::If(parts) => ternary(
            parts.each_ref().map(code),
            |condition, then, otherwise| if is_true(condition) { then } else { otherwise },
        ),
        Expr::Not(inner) => unary(code(inner), |value| (!is_true(value)).into()),
        Expr::Negate(inner) => unary(code(inner), |value| if value == NEVER { NEVER } else { -value }),
        Expr::Abs(inner) => unary(code(inner), i32::abs),
        Expr::Compare(test, sides) => in_turn(code(&sides[0]), [comparison(*test, operand(&sides[1]))].into_iter()),
        Expr::Chain(first, rest) => {
            in_turn(code(first), rest.iter().map(|(operator, right)| arithmetic(*operator, operand(right))))
        }
        Expr::And(parts) => in_turn(
            constant(1),
            parts.iter().map(|part| then(operand(part), |all, value| all & i32::from(is_true(value)))),
        ),
        Expr::Or(parts) => in_turn(
            constant(0),
            parts.iter().map(|part| then(operand(part), |any, value| any | i32::from(is_true(value)))),
        ),
        Expr::Min(parts) => in_turn(code(&parts[0]), parts[1..].iter().map(|part| then(operand(part), i32::min))),
        Expr::Max(parts) => in_turn(code(&parts[0]), parts[1..].iter().map(|part| then(operand(part), i32::max))),
    }
}

/// Which cell of a lane a leaf reads.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Here,
    Next,
}

impl Side {
    pub fn of(term: &Term) -> Self {
        if matches!(term, Term::Next(_)) { Self::Next } else { Self::Here }
    }

    pub fn leaf<'a>(self, read: impl Fn(Cell) -> i32 + 'a) -> Leaf<'a> {
        Box::new(move |lanes, values| {
            let cells = if self == Self::Here { lanes.here } else { lanes.next };
            values.iter_mut().zip(cells).for_each(|(value, &cell)| *value = read(cell));
        })
    }
}

impl Table {
    /// The leaf that reads an aspect of a cell, which is any but the engine's own fields.
    pub fn leaf<'a>(&'a self, aspect: Aspect, side: Side, case: &'a Case) -> Leaf<'a> {
        let topology = case.grid.topology;
        let place = if let Aspect::At(place) = aspect { Some(&self.places[place.index()].0) } else { None };
        let field = if let Aspect::Query(id) = aspect { case.derived.get(id) } else { None };
        match (aspect, &case.grid.cells, place, field) {
            (Aspect::Value, Cells::Narrow(ids), ..)
            | (_, Cells::Narrow(ids), Some(Place::Tile(_) | Place::Glyph(_)), _) => {
                let by_id: [i32; 256] =
                    std::array::from_fn(|id| match (self.glyphs.try_get(GlyphId(id as u64)), place) {
                        (None, _) => 0,
                        (Some(glyph), None) => lane_of(Ok(glyph.value)),
                        (Some(glyph), Some(place)) => {
                            (*place == Place::Tile(glyph.tile) || *place == Place::Glyph(GlyphId(id as u64))).into()
                        }
                    });
                side.leaf(move |cell| ids.get(cell.index()).map_or(0, |&id| by_id[usize::from(id)]))
            }
            (Aspect::Value, Cells::Wide(ids), ..) => side
                .leaf(|cell| ids.get(cell.index()).map_or(0, |&id| lane_of(Ok(self.glyphs.value(GlyphId(id.into())))))),
            (.., Some(Resolved::Field(field))) => match &**field {
                FieldValues::Distances(distances) => side.leaf(|cell| match distances.get(cell.index()) {
                    None | Some(&UNSPREAD) => NEVER,
                    Some(&distance) => lane_of(Ok(distance.into())),
                }),
                FieldValues::Regions(_) => side.leaf(|cell| lane_of(field.read(None, cell))),
            },
            (Aspect::StackRow | Aspect::Row, ..) if !topology.is_layered() => {
                side.leaf(move |cell| if cell.is_outside() { 0 } else { topology.coordinates(cell).0 as i32 + 1 })
            }
            (Aspect::Column, ..) => {
                side.leaf(move |cell| if cell.is_outside() { 0 } else { topology.coordinates(cell).1 as i32 + 1 })
            }
            // A query may take long, so it is worked out only where it is read.
            (Aspect::Query(_), ..) | (_, _, Some(Place::Where(_)), _) => side.leaf(|_| UNFIT),
            _ => side.leaf(move |cell| lane_of(self.aspect(case, aspect, cell))),
        }
    }

    /// Compiles a bound expression that reads no play.
    pub fn batched<'a>(&'a self, expr: &Expr, case: &'a Case) -> Batched<'a> {
        Batched::new(expr, case.grid.topology, &|term| match term.aspect() {
            Some(aspect) => self.leaf(aspect, Side::of(term), case),
            None => Side::Here.leaf(|_| UNFIT),
        })
    }
}
