//! Builds the AST of one parsed line.

use super::Rule;
use super::ast::{
    Action, Clause, Expectation, Field, Glyphs, InputPart, Parent, Piece, Question, Spanned, Statement, TestPart, Tile,
    Way,
};
use super::expression::{amount, counted, direction, expression, item, pair, place};
use super::pairs::{Built, Parts};
use crate::diagnostic::Span;
use crate::model::{Direction, GridStyle};

pub enum Line {
    Statement(Statement),
    OpenInput,
    Input(InputPart),
    OpenTest(Spanned<String>),
    Test(TestPart),
    Close,
}

pub fn line(mut whole: Parts) -> Built<Spanned<Line>> {
    let mut outer = whole.child();
    let mut parts = outer.child();
    if parts.rule == Rule::row {
        let margin = if parts.text().starts_with("| ") { 2 } else { 1 };
        let span = Span { start: parts.span.start + margin, ..parts.span };
        return Ok(Spanned { node: Line::Test(TestPart::Row), span });
    }
    // Every other line opens with its keyword.
    parts.next();
    Ok(whole.spanned(match (outer.rule, parts.rule) {
        (_, Rule::close_brace) => Line::Close,
        (_, Rule::input) => Line::OpenInput,
        (_, Rule::test) => {
            let title = parts.child();
            Line::OpenTest(title.spanned(title.unescaped()?))
        }
        (Rule::input_part, _) => Line::Input(input_part(parts)?),
        (Rule::test_part, _) => Line::Test(test_part(parts)?),
        _ => Line::Statement(statement(parts)?),
    }))
}

fn statement(mut parts: Parts) -> Built<Statement> {
    Ok(match parts.rule {
        Rule::ruleset => {
            Statement::Ruleset { name: parts.child().name(), parent: parts.nth(1).map(parent).transpose()? }
        }
        Rule::tile => Statement::Tile(Tile {
            name: parts.child().name(),
            glyphs: glyph_list(&mut parts)?,
            except: if parts.has(Rule::kw_except) { glyph_list(&mut parts)? } else { Vec::new() },
            clauses: parts.all(Rule::clause, clause)?,
        }),
        Rule::movement => {
            let mut ways = vec![way(parts.child())?];
            while parts.has(Rule::kw_or) {
                ways.push(way(parts.child())?);
            }
            let by = parts.has(Rule::kw_by).then(|| amount(parts.child())).transpose()?;
            Statement::Move { ways, by, clauses: parts.all(Rule::clause, clause)? }
        }
        Rule::start => {
            parts.next();
            Statement::Start { every: parts.has(Rule::kw_every), place: place(parts.child(), 0)? }
        }
        Rule::enter => Statement::Enter {
            place: parts.has(Rule::kw_at).then(|| place(parts.child(), 0)).transpose()?,
            clauses: parts.all(Rule::clause, clause)?,
        },
        Rule::hold => Statement::Hold(counted(&mut parts)?),
        Rule::goal => Statement::Goal(expression(parts.child())?),
        Rule::budget => Statement::Budget(expression(parts.child())?),
        Rule::answer => Statement::Answer(match parts.child().rule {
            Rule::kw_most => Question::Most(item(parts.child())),
            Rule::kw_reachable => Question::Reachable(item(parts.child())),
            Rule::kw_least => Question::LeastCost,
            _ => Question::Solvable,
        }),
        _ => {
            Statement::Print { answered: template(parts.child())?, otherwise: parts.nth(1).map(template).transpose()? }
        }
    })
}

fn parent(name: Parts) -> Built<Spanned<Parent>> {
    Ok(name.spanned(if name.rule == Rule::text {
        Parent::Path(name.unescaped()?)
    } else {
        Parent::Bundled(name.text().into())
    }))
}

fn glyph_list(parts: &mut Parts) -> Built<Vec<Spanned<Glyphs>>> {
    let glyphs = |mut parts: Parts| {
        let first = parts.child();
        let node = match (first.rule, parts.nth(1)) {
            (Rule::text, _) => Glyphs::List(first.unescaped()?),
            (_, last) => Glyphs::Range(first.glyph()?, last.as_ref().unwrap_or(&first).glyph()?),
        };
        Ok(parts.spanned(node))
    };
    std::iter::from_fn(|| parts.optional(Rule::glyphs)).map(glyphs).collect()
}

fn clause(mut parts: Parts) -> Built<Clause> {
    let once = parts.has(Rule::kw_once);
    let mut words = parts.child();
    let action = match words.child().rule {
        Rule::kw_needs => Action::Needs(expression(words.child())?),
        Rule::kw_spends => Action::Spends(counted(&mut words)?),
        Rule::kw_gives => Action::Gives(counted(&mut words)?),
        Rule::kw_sets => Action::Sets(item(words.child()), expression(words.seek(Rule::expression))?),
        Rule::kw_toggles => Action::Toggles(item(words.child())),
        Rule::kw_costs => Action::Costs(expression(words.child())?),
        Rule::kw_value => Action::Value(words.child().integer()?),
        Rule::kw_blocks => Action::Blocks,
        Rule::kw_ends => Action::Ends,
        _ => Action::Slides,
    };
    Ok(Clause { once, action, when: parts.nth(1).map(expression).transpose()?, span: parts.span })
}

fn way(mut parts: Parts) -> Built<Spanned<Way>> {
    let first = parts.child();
    let node = match first.rule {
        Rule::direction => Way::Named([direction(first).offset()].map(|offset| (offset.rows, offset.columns)).into()),
        Rule::kw_orthogonal => Way::Named(Direction::ALL.map(|way| (way.offset().rows, way.offset().columns)).into()),
        Rule::kw_diagonal => Way::Named(vec![(-1, -1), (-1, 1), (1, -1), (1, 1)]),
        Rule::kw_knight => Way::Named(vec![(-2, -1), (-2, 1), (-1, -2), (-1, 2), (1, -2), (1, 2), (2, -1), (2, 1)]),
        Rule::pair => Way::Offset(pair(first, 0)?),
        Rule::kw_within => Way::Within(amount(parts.child())?),
        Rule::kw_twin => Way::Twin(parts.child().name()),
        _ => Way::Wait,
    };
    Ok(parts.spanned(node))
}

fn template(parts: Parts) -> Built<Vec<Piece>> {
    let piece = |mut part: Parts| match part.rule {
        Rule::literal => Ok(Piece::Text(part.unescaped()?)),
        _ => expression(part.seek(Rule::expression)).map(|expr| Piece::Hole(part.spanned(expr))),
    };
    parts.filter(|part| part.rule != Rule::end_quote).map(piece).collect()
}

fn input_part(mut parts: Parts) -> Built<InputPart> {
    Ok(match parts.rule {
        Rule::cases => {
            if parts.has(Rule::kw_counted) {
                InputPart::Counted(parts.next().map(bounds).transpose()?)
            } else if parts.any(|part| part.rule == Rule::kw_zeros) {
                InputPart::UntilZeros
            } else {
                InputPart::UntilEnd
            }
        }
        Rule::holding => {
            InputPart::Holding { item: parts.seek(Rule::name).name(), none: parts.seek(Rule::text).unescaped()? }
        }
        Rule::numbers => InputPart::Numbers(parts.all(Rule::field, |mut field| {
            Ok(Field { name: field.child().name(), bounds: field.next().map(bounds).transpose()? })
        })?),
        _ => InputPart::Grid(match parts.next().map(|style| style.rule) {
            None => GridStyle::Packed,
            Some(Rule::kw_spaced) => GridStyle::Spaced,
            Some(_) => GridStyle::Json,
        }),
    })
}

fn bounds(mut parts: Parts) -> Built<Spanned<(i64, i64)>> {
    let ends = (parts.seek(Rule::integer).integer()?, parts.seek(Rule::integer).integer()?);
    Ok(parts.spanned(ends))
}

fn test_part(mut parts: Parts) -> Built<TestPart> {
    Ok(match parts.rule {
        Rule::set => TestPart::Set(parts.child().name(), parts.seek(Rule::integer).integer()?),
        Rule::hold => TestPart::Hold(counted(&mut parts)?),
        Rule::held => TestPart::Holding(parts.child().unescaped()?),
        _ => {
            let first = parts.child();
            TestPart::Expect(match first.rule {
                Rule::integer => Expectation::Answer(first.integer()?),
                Rule::kw_solvable => Expectation::Solvable,
                Rule::kw_unsolvable => Expectation::Unsolvable,
                _ => Expectation::NoSoftlock,
            })
        }
    })
}
