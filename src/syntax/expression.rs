//! Builds expressions, and the amounts, items and places that are made of them.

use super::ast::{Counted, Expr, Item, Place, Spanned, Term};
use super::pairs::{Built, Parts};
use super::{Rule, mistake};
use crate::model::{Arithmetic, Comparison, Direction};
use crate::support::limits::MAX_NESTING;

/// Builds an expression of any precedence.
pub fn expression(parts: Parts) -> Built<Expr> {
    match parts.rule {
        Rule::expression => joined(parts, Expr::Or),
        Rule::conjunction => joined(parts, Expr::And),
        Rule::negation => prefixed(parts, Expr::Not),
        Rule::comparison => comparison(parts),
        Rule::sum | Rule::product => chain(parts),
        Rule::signed => prefixed(parts, Expr::Negate),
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
    if !matches!(first.rule, Rule::kw_not | Rule::minus | Rule::open) {
        return expression(first);
    }
    parts.depth += 1;
    if parts.depth > MAX_NESTING {
        return Err(mistake::too_deep(first.span));
    }
    if first.rule == Rule::open { expression(parts.child()) } else { Ok(prefix(Box::new(prefixed(parts, prefix)?))) }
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
        Rule::kw_next => Term::NextValue,
        Rule::kw_value => Term::Value,
        Rule::kw_at => Term::At(place(parts.child())?),
        Rule::kw_near => Term::Near(parts.child().name()),
        Rule::kw_heading => Term::Heading(direction(parts.child())),
        Rule::kw_answer => Term::Answer,
        Rule::kw_case => Term::Case,
        Rule::item => Term::Name(item(first)),
        other => unreachable!("{other:?} is no term"),
    };
    Ok(parts.spanned(node))
}

pub fn direction(mut parts: Parts) -> Direction {
    match parts.child().rule {
        Rule::kw_north => Direction::North,
        Rule::kw_south => Direction::South,
        Rule::kw_east => Direction::East,
        Rule::kw_west => Direction::West,
        other => unreachable!("{other:?} is no direction"),
    }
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
    Ok(parts.spanned(match only.rule {
        Rule::kw_border => Place::Border,
        Rule::kw_outside => Place::Outside,
        Rule::tile_name => Place::Tile(only.text.to_owned()),
        Rule::glyph => Place::Glyph(only.glyph()?),
        Rule::pair => Place::Cell(Box::new(pair(only)?)),
        other => unreachable!("{other:?} is no place"),
    }))
}

pub fn pair(mut parts: Parts) -> Built<[Expr; 2]> {
    Ok([bracketed(&mut parts)?, bracketed(&mut parts)?])
}

/// The next expression among `parts`, which stands in brackets.
fn bracketed(parts: &mut Parts) -> Built<Expr> {
    let mut inner = parts.seek(Rule::expression);
    inner.depth += 1;
    expression(inner)
}
