//! Builds expressions, and the amounts, items and places that are made of them.

use super::ast::{Coordinates, Counted, Expr, Item, Place, Spanned, Term};
use super::pairs::{Built, Parts};
use super::{Rule, build, mistake, queries};
use crate::diagnostic::Span;
use crate::model::{Arithmetic, Comparison, Direction, Measure, Turn};
use crate::support::limits::MAX_NESTING;

/// Builds an expression of any precedence.
pub fn expression(mut parts: Parts) -> Built<Expr> {
    match parts.rule {
        Rule::expression => expression(parts.child()),
        Rule::choice => choice(parts),
        Rule::disjunction => joined(parts, Expr::Or),
        Rule::conjunction => joined(parts, Expr::And),
        Rule::negation => prefixed(parts, Expr::Not),
        Rule::comparison => comparison(parts),
        Rule::sum | Rule::product => chain(parts),
        Rule::signed => prefixed(parts, Expr::Negate),
        Rule::placed => placed(parts),
        Rule::call => queries::call(deepened(parts)?),
        Rule::tally => queries::tally(deepened(parts)?),
        Rule::bisect => queries::bisect(deepened(parts)?),
        Rule::question => queries::question(parts),
        Rule::integer => parts.integer().map(Expr::Number),
        Rule::term => term(parts).map(Expr::Term),
        other => unreachable!("{other:?} is no expression"),
    }
}

fn joined(parts: Parts, join: fn(Vec<Expr>) -> Expr) -> Built<Expr> {
    // Every second part is the `and` or `or`.
    let mut operands = parts.step_by(2).map(expression).collect::<Built<Vec<_>>>()?;
    Ok(if operands.len() == 1 { operands.remove(0) } else { join(operands) })
}

fn prefixed(mut parts: Parts, prefix: fn(Box<Expr>) -> Expr) -> Built<Expr> {
    let first = parts.child();
    if !matches!(first.rule, Rule::kw_not | Rule::minus) {
        return expression(first);
    }
    deepen(&mut parts, first.span)?;
    Ok(prefix(Box::new(prefixed(parts, prefix)?)))
}

/// Counts one more level of nesting, which `cause` adds.
fn deepen(parts: &mut Parts, cause: Span) -> Built<()> {
    parts.depth += 1;
    if parts.depth > MAX_NESTING { Err(mistake::too_deep(cause)) } else { Ok(()) }
}

fn deepened(mut parts: Parts) -> Built<Parts> {
    let span = parts.span;
    deepen(&mut parts, span).map(|()| parts)
}

fn choice(mut parts: Parts) -> Built<Expr> {
    let keyword = parts.child();
    deepen(&mut parts, keyword.span)?;
    let mut part = || expression(parts.seek(Rule::expression));
    Ok(Expr::choice(part()?, part()?, part()?))
}

/// A term, with any `next` before it, and `on` and `with` after it.
fn placed(mut parts: Parts) -> Built<Expr> {
    let mut is_next = false;
    while parts.has(Rule::kw_next) {
        is_next = true;
    }
    let mut last = parts.child();
    let mut expr = if last.rule == Rule::open {
        deepen(&mut parts, last.span)?;
        let inner = expression(parts.child())?;
        last = parts.child();
        inner
    } else {
        expression(last.clone())?
    };
    let start = parts.span;
    let up_to = |node: Term, end: Span| Expr::Term(Spanned { node, span: Span { end: end.end, ..start } });
    if is_next {
        expr = up_to(Term::Next(Box::new(expr)), last.span);
    }
    while let Some(first) = parts.next() {
        let cause = first.span;
        if first.rule == Rule::kw_on {
            let cell = parts.child();
            let end = cell.span;
            let coordinates = if cell.rule == Rule::kw_ahead { None } else { Some(coordinates(cell)?) };
            expr = up_to(Term::On(Box::new(expr), coordinates), end);
        } else {
            let changes = std::iter::successors(Some(first), |_| parts.optional(Rule::change));
            let changes: Vec<_> = changes.map(build::put).collect::<Built<_>>()?;
            let end = changes[changes.len() - 1].place.span;
            expr = up_to(Term::With(Box::new(expr), changes), end);
        }
        deepen(&mut parts, cause)?;
    }
    Ok(expr)
}

fn comparison(mut parts: Parts) -> Built<Expr> {
    let left = expression(parts.child())?;
    let Some(mark) = parts.next() else { return Ok(left) };
    let right = expression(parts.child())?;
    Ok(Expr::Compare(operator(&Comparison::SYMBOLS, &mark), Box::new([left, right])))
}

fn chain(mut parts: Parts) -> Built<Expr> {
    let first = expression(parts.child())?;
    let mut rest = Vec::new();
    while let Some(mark) = parts.next() {
        rest.push((operator(&Arithmetic::SYMBOLS, &mark), expression(parts.child())?));
    }
    Ok(if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) })
}

fn operator<T: Copy>(symbols: &[(T, &str)], mark: &Parts) -> T {
    symbols.iter().find(|(_, symbol)| *symbol == mark.text).expect("the grammar has the same operators").0
}

fn term(mut parts: Parts) -> Built<Spanned<Term>> {
    let first = parts.child();
    let node = match first.rule {
        Rule::kw_all => Term::All(item(parts.child())),
        Rule::kw_value => Term::Value,
        Rule::kw_at => Term::At(place(parts.child())?),
        Rule::kw_near => Term::Near(parts.child().name()),
        Rule::kw_heading => Term::Heading(direction(parts.child())),
        Rule::facing => Term::Facing(facing(first)),
        Rule::kw_answer => Term::Answer,
        Rule::kw_case => Term::Case,
        Rule::name => {
            let measure = parts.seek(Rule::measure);
            Term::Region(first.name(), operator(&Measure::NAMES, &measure))
        }
        Rule::item => Term::Name(item(first)),
        other => unreachable!("{other:?} is no term"),
    };
    Ok(parts.spanned(node))
}

pub fn direction(parts: Parts) -> Spanned<Direction> {
    parts.spanned(operator(&Direction::SIX.map(|direction| (direction, direction.name())), &parts))
}

pub fn facing(mut parts: Parts) -> Spanned<Direction> {
    direction(parts.seek(Rule::direction))
}

pub fn turn(parts: &Parts) -> Turn {
    operator(&Turn::NAMES, parts)
}

pub fn item(mut parts: Parts) -> Item {
    Item { matching: parts.has(Rule::kw_matching), name: parts.child().name(), span: parts.span }
}

pub fn counted(parts: &mut Parts) -> Built<Counted> {
    Ok(Counted { amount: parts.optional(Rule::amount).map(amount).transpose()?, item: item(parts.child()) })
}

pub fn amount(mut parts: Parts) -> Built<Spanned<Expr>> {
    let first = parts.child();
    let node = match first.rule {
        Rule::integer => Expr::Number(first.integer()?),
        Rule::kw_value => Expr::Term(first.spanned(Term::Value)),
        Rule::name => Expr::Term(first.spanned(Term::Input(first.name()))),
        Rule::open => bracketed(&mut parts)?,
        other => unreachable!("{other:?} is no amount"),
    };
    Ok(parts.spanned(node))
}

pub fn place(mut parts: Parts) -> Built<Spanned<Place>> {
    let only = parts.child();
    let node = match only.rule {
        Rule::kw_border => Place::Border,
        Rule::kw_outside => Place::Outside,
        Rule::tile_name => Place::Named(only.text.to_owned()),
        Rule::glyph => Place::Glyph(only.glyph()?),
        Rule::text => Place::Glyphs(only.unescaped()?),
        Rule::open => {
            let mut inside = coordinates(parts.clone())?;
            if inside.len() == 1 { Place::Where(Box::new(inside.remove(0))) } else { Place::Cell(inside) }
        }
        other => unreachable!("{other:?} is no place"),
    };
    Ok(parts.spanned(node))
}

/// The expressions in a pair of brackets, between commas.
pub fn coordinates(mut parts: Parts) -> Built<Coordinates> {
    let mut coordinates = vec![bracketed(&mut parts)?];
    while parts.has(Rule::comma) {
        coordinates.push(bracketed(&mut parts)?);
    }
    Ok(coordinates)
}

/// The next expression among `parts`, which stands in brackets.
pub fn bracketed(parts: &mut Parts) -> Built<Expr> {
    let mut inner = parts.seek(Rule::expression);
    inner.depth += 1;
    expression(inner)
}
