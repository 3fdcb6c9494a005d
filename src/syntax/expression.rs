//! Builds expressions, and the amounts, items and places that are made of them.

use super::ast::{Counted, Expr, Item, Place, Spanned, Term};
use super::pairs::{Built, Parts};
use super::{Rule, mistake};
use crate::model::{Arithmetic, Comparison, Direction};
use crate::support::limits::MAX_NESTING;

pub fn expression(parts: Parts) -> Built<Expr> {
    nested(parts, 0)
}

fn nested(mut parts: Parts, depth: usize) -> Built<Expr> {
    Ok(match parts.rule {
        Rule::expression | Rule::conjunction => {
            let is_or = parts.rule == Rule::expression;
            let mut operands = parts.step_by(2).map(|operand| nested(operand, depth)).collect::<Built<Vec<_>>>()?;
            match operands.len() {
                1 => operands.remove(0),
                _ if is_or => Expr::Or(operands),
                _ => Expr::And(operands),
            }
        }
        Rule::negation | Rule::signed => {
            let wrap = if parts.rule == Rule::negation { Expr::Not } else { Expr::Negate };
            let (mut prefixes, mut inner_depth) = (0, depth);
            let operand = loop {
                let part = parts.child();
                if !matches!(part.rule, Rule::kw_not | Rule::minus | Rule::open) {
                    break part;
                }
                prefixes += usize::from(part.rule != Rule::open);
                inner_depth += 1;
                if inner_depth > MAX_NESTING {
                    return Err(mistake::too_deep(part.sources, part.span));
                }
            };
            (0..prefixes).fold(nested(operand, inner_depth)?, |inner, _| wrap(Box::new(inner)))
        }
        Rule::comparison => {
            let left = nested(parts.child(), depth)?;
            match parts.next() {
                Some(mark) => Expr::Compare(
                    operator(&Comparison::SYMBOLS, &mark),
                    Box::new([left, nested(parts.child(), depth)?]),
                ),
                None => left,
            }
        }
        Rule::sum | Rule::product => {
            let (first, mut rest) = (nested(parts.child(), depth)?, Vec::new());
            while let Some(mark) = parts.next() {
                rest.push((operator(&Arithmetic::SYMBOLS, &mark), nested(parts.child(), depth)?));
            }
            if rest.is_empty() { first } else { Expr::Chain(Box::new(first), rest) }
        }
        Rule::integer => Expr::Number(parts.integer()?),
        _ => Expr::Term(term(parts, depth)?),
    })
}

fn operator<T: Copy>(symbols: &[(T, &str)], mark: &Parts) -> T {
    symbols.iter().find(|(_, symbol)| *symbol == mark.text()).expect("the grammar has the same operators").0
}

fn term(mut parts: Parts, depth: usize) -> Built<Spanned<Term>> {
    let first = parts.child();
    let node = match first.rule {
        Rule::kw_all => Term::All(item(parts.child())),
        Rule::kw_next => Term::NextValue,
        Rule::kw_value => Term::Value,
        Rule::kw_at => Term::At(place(parts.child(), depth)?),
        Rule::kw_near => Term::Near(parts.child().name()),
        Rule::kw_heading => Term::Heading(direction(parts.child())),
        Rule::kw_answer => Term::Answer,
        Rule::kw_case => Term::Case,
        _ => Term::Name(item(first)),
    };
    Ok(parts.spanned(node))
}

pub fn direction(mut parts: Parts) -> Direction {
    match parts.child().rule {
        Rule::kw_north => Direction::North,
        Rule::kw_south => Direction::South,
        Rule::kw_east => Direction::East,
        _ => Direction::West,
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
        _ => nested(parts.child(), 1)?,
    };
    Ok(parts.spanned(node))
}

pub fn place(mut parts: Parts, depth: usize) -> Built<Spanned<Place>> {
    let only = parts.child();
    Ok(parts.spanned(match only.rule {
        Rule::kw_border => Place::Border,
        Rule::kw_outside => Place::Outside,
        Rule::tile_name => Place::Tile(only.text().to_owned()),
        Rule::glyph => Place::Glyph(only.glyph()?),
        _ => Place::Cell(Box::new(pair(only, depth)?)),
    }))
}

pub fn pair(mut parts: Parts, depth: usize) -> Built<[Expr; 2]> {
    Ok([nested(parts.seek(Rule::expression), depth + 1)?, nested(parts.seek(Rule::expression), depth + 1)?])
}
