//! Builds the node of one parsed line. Each `match` has an arm for every choice of its rule in the grammar.

use super::ast::{
    Action, Bounds, Boxes, Clause, Definition, Expectation, Field, Filling, Glyphs, InputPart, Layers, Move, Parent,
    Piece, Put, Size, Spanned, Statement, Steps, Test, TestPart, Tile, Way,
};
use super::expression::{amount, bracketed, coordinates, counted, direction, expression, facing, item, place, turn};
use super::pairs::{Built, Parts};
use super::{Rule, queries};
use crate::model::{Expr, GridStyle};

#[expect(clippy::large_enum_variant, reason = "one is made at a time, and taken apart at once")]
pub enum Node {
    /// A block is still empty.
    Statement(Statement),
    Input(InputPart),
    Test(TestPart),
}

pub fn line(mut line: Parts) -> Built<Node> {
    let mut choice = line.child();
    let mut parts = choice.child();
    // The keyword that opens a line says no more than its rule does.
    parts.next();
    match choice.rule {
        Rule::statement => statement(parts).map(Node::Statement),
        Rule::input_part => input_part(parts).map(Node::Input),
        Rule::test_part => test_part(parts).map(Node::Test),
        other => unreachable!("{other:?} is no line"),
    }
}

fn statement(mut parts: Parts) -> Built<Statement> {
    Ok(match parts.rule {
        Rule::ruleset => {
            Statement::Ruleset { name: parts.child().name(), parent: parts.after(Rule::kw_extends, parent)? }
        }
        Rule::tile => Statement::Tile(Tile {
            name: parts.child().name(),
            glyphs: glyph_list(&mut parts)?,
            except: if parts.has(Rule::kw_except) { glyph_list(&mut parts)? } else { Vec::new() },
            clauses: parts.all(Rule::clause, clause)?,
        }),
        Rule::movement => Statement::Move(Move {
            ways: ways(&mut parts)?,
            by: parts.after(Rule::kw_by, amount)?,
            clauses: parts.all(Rule::clause, clause)?,
        }),
        Rule::start => {
            parts.seek(Rule::kw_at);
            Statement::Start {
                every: parts.has(Rule::kw_every),
                place: place(parts.child())?,
                facing: parts.next().map(facing),
            }
        }
        Rule::enter => {
            Statement::Enter { place: parts.after(Rule::kw_at, place)?, clauses: parts.all(Rule::clause, clause)? }
        }
        Rule::boxes => Statement::Boxes(Boxes {
            term: parts.spanned("boxed".into()),
            place: Definition::Boxes(place(parts.seek(Rule::place))?),
            over: parts.after(Rule::kw_over, place)?,
            clauses: parts.all(Rule::clause, clause)?,
        }),
        Rule::hold => Statement::Hold(counted(&mut parts)?),
        Rule::binding => {
            Statement::Define(parts.child().name(), Definition::Let(expression(parts.seek(Rule::expression))?))
        }
        Rule::spread => {
            let (name, from) = (parts.child().name(), place(parts.seek(Rule::place))?);
            Statement::Define(
                name,
                Definition::Spread { from, over: parts.after(Rule::kw_over, place)?, steps: steps(parts.child())? },
            )
        }
        Rule::region => {
            let (name, of) = (parts.child().name(), place(parts.seek(Rule::place))?);
            Statement::Define(name, Definition::Region { of, steps: steps(parts.child())? })
        }
        Rule::require => {
            Statement::Require(expression(parts.child())?, parts.after(Rule::kw_else, |text| text.unescaped())?)
        }
        Rule::goal => Statement::Goal(expression(parts.child())?),
        Rule::budget => Statement::Budget(expression(parts.child())?),
        Rule::answer => match parts.optional(Rule::plain) {
            Some(plain) => Statement::Answer(queries::asked(plain)),
            None => Statement::AnswerExpression(expression(parts.child())?),
        },
        Rule::print => {
            Statement::Print { answered: template(parts.child())?, otherwise: parts.after(Rule::kw_else, template)? }
        }
        Rule::input => Statement::Input(Vec::new()),
        Rule::test => {
            let title = parts.child();
            Statement::Test(Test { title: title.spanned(title.unescaped()?), parts: Vec::new() })
        }
        other => unreachable!("{other:?} is no statement"),
    })
}

fn parent(name: Parts) -> Built<Spanned<Parent>> {
    let parent =
        if name.rule == Rule::text { Parent::Path(name.unescaped()?) } else { Parent::Bundled(name.text.into()) };
    Ok(name.spanned(parent))
}

fn steps(mut parts: Parts) -> Built<Steps> {
    let ways = if parts.has(Rule::kw_by) { ways(&mut parts)? } else { Vec::new() };
    Ok(Steps { ways, condition: parts.after(Rule::kw_if, expression)? })
}

fn glyph_list(parts: &mut Parts) -> Built<Vec<Spanned<Glyphs>>> {
    std::iter::from_fn(|| parts.optional(Rule::glyphs).or_else(|| parts.optional(Rule::range))).map(glyphs).collect()
}

fn glyphs(mut parts: Parts) -> Built<Spanned<Glyphs>> {
    if parts.rule == Rule::range {
        let first = parts.child().integer()?;
        let last =
            if parts.has(Rule::dots) { parts.next().map(|last| last.integer()).transpose()? } else { Some(first) };
        return Ok(parts.spanned(Glyphs::Numbers(first, last)));
    }
    if let Some(text) = parts.optional(Rule::text) {
        return Ok(parts.spanned(Glyphs::List(text.unescaped()?)));
    }
    let first = parts.child().glyph()?;
    let last = parts.after(Rule::dots, |last| last.glyph())?;
    Ok(parts.spanned(Glyphs::Range(first, last.unwrap_or(first))))
}

fn clause(mut parts: Parts) -> Built<Clause> {
    Ok(Clause {
        once: parts.has(Rule::kw_once),
        action: action(parts.child())?,
        when: parts.after(Rule::kw_if, expression)?,
        span: parts.span,
    })
}

fn action(mut parts: Parts) -> Built<Action> {
    Ok(match parts.child().rule {
        Rule::kw_needs => Action::Needs(expression(parts.child())?),
        Rule::kw_spends => Action::Spends(counted(&mut parts)?),
        Rule::kw_gives => Action::Gives(counted(&mut parts)?),
        Rule::kw_sets => Action::Sets(item(parts.child()), expression(parts.seek(Rule::expression))?),
        Rule::kw_toggles => Action::Toggles(item(parts.child())),
        Rule::kw_costs => Action::Costs(expression(parts.child())?),
        Rule::kw_after => Action::After(expression(parts.child())?),
        Rule::kw_value => Action::Value(parts.child().integer()?),
        Rule::kw_blocks => Action::Blocks,
        Rule::kw_ends => Action::Ends,
        Rule::kw_slides => Action::Slides,
        Rule::kw_colour | Rule::kw_color => {
            let colour = parts.child();
            Action::Colour(if colour.rule == Rule::text { colour.spanned(colour.unescaped()?) } else { colour.name() })
        }
        other => unreachable!("{other:?} is no clause"),
    })
}

fn ways(parts: &mut Parts) -> Built<Vec<Spanned<Way>>> {
    let mut ways = vec![way(parts.child())?];
    while let Some(another) = parts.after(Rule::kw_or, way)? {
        ways.push(another);
    }
    Ok(ways)
}

fn way(mut parts: Parts) -> Built<Spanned<Way>> {
    let first = parts.child();
    let node = match first.rule {
        Rule::direction => Way::Direction(direction(first).node),
        Rule::turn => Way::Turn(turn(&first)),
        Rule::kw_orthogonal => Way::Orthogonal,
        Rule::kw_diagonal => Way::Diagonal,
        Rule::kw_knight => Way::Knight,
        Rule::pair => Way::Offset(coordinates(first)?),
        Rule::kw_within => Way::Within(amount(parts.child())?),
        Rule::kw_twin => match parts.optional(Rule::tile_name) {
            Some(tile) => Way::Twin(tile.name()),
            None => Way::TwinBy(bracketed(&mut parts)?),
        },
        Rule::kw_wait => Way::Wait,
        other => unreachable!("{other:?} is no way"),
    };
    Ok(parts.spanned(node))
}

fn template(parts: Parts) -> Built<Vec<Piece>> {
    let mut pieces = Vec::new();
    for mut part in parts {
        if part.rule == Rule::literal {
            pieces.push(Piece::Text(part.unescaped()?));
        } else if part.rule == Rule::hole {
            let expr = expression(part.seek(Rule::expression))?;
            pieces.push(Piece::Hole(part.spanned(expr)));
        }
    }
    Ok(pieces)
}

fn input_part(mut parts: Parts) -> Built<InputPart> {
    Ok(match parts.rule {
        Rule::cases => {
            if parts.has(Rule::kw_counted) {
                InputPart::Counted(bounds(&mut parts)?)
            } else if parts.any(|part| part.rule == Rule::kw_zeros) {
                InputPart::UntilZeros
            } else {
                InputPart::UntilEnd
            }
        }
        Rule::holding => {
            InputPart::Holding { item: parts.seek(Rule::name).name(), none: parts.seek(Rule::text).unescaped()? }
        }
        Rule::numbers => InputPart::Numbers(parts.all(Rule::field, field)?),
        Rule::grid => InputPart::Grid {
            style: grid_style(&mut parts),
            padding: parts.after(Rule::kw_padded, filling)?,
            layers: layers(&mut parts)?,
            repeats: parts.after(Rule::kw_repeated, size)?,
        },
        Rule::filled => InputPart::Filled {
            filling: filling(parts.seek(Rule::filling))?,
            size: parts.optional(Rule::size).map(size).transpose()?,
            layers: layers(&mut parts)?,
        },
        Rule::lines => {
            let count = parts.optional(Rule::amount).map(amount).transpose()?;
            let mut fields = vec![field(parts.seek(Rule::field))?];
            while let Some(another) = parts.after(Rule::comma, field)? {
                fields.push(another);
            }
            InputPart::Lines { count, fields, put: put(parts.child())? }
        }
        Rule::put => InputPart::Put(put(parts)?),
        Rule::comments => InputPart::Comments(parts.all(Rule::text, |text| Ok(text.spanned(text.unescaped()?)))?),
        Rule::close_brace => InputPart::Close,
        other => unreachable!("{other:?} is no part of an input"),
    })
}

fn grid_style(parts: &mut Parts) -> GridStyle {
    if parts.has(Rule::kw_spaced) {
        GridStyle::Spaced
    } else if parts.has(Rule::kw_json) {
        GridStyle::Json
    } else {
        GridStyle::Packed
    }
}

fn layers(parts: &mut Parts) -> Built<Option<Layers>> {
    let Some(mut layers) = parts.optional(Rule::layers) else { return Ok(None) };
    let count = layers.find(|part| part.rule == Rule::amount).map(amount).transpose()?;
    Ok(Some(layers.spanned(count)))
}

fn size(mut parts: Parts) -> Built<Size> {
    Ok([amount(parts.seek(Rule::amount))?, amount(parts.seek(Rule::amount))?])
}

pub fn put(mut parts: Parts) -> Built<Put> {
    Ok(Put { filling: filling(parts.seek(Rule::filling))?, place: place(parts.seek(Rule::place))? })
}

fn filling(mut parts: Parts) -> Built<Spanned<Filling>> {
    let first = parts.child();
    let node = match first.rule {
        Rule::glyph => Filling::Glyph(first.glyph()?),
        Rule::integer => Filling::Number(Expr::Number(first.integer()?)),
        _ => Filling::Number(bracketed(&mut parts)?),
    };
    Ok(parts.spanned(node))
}

fn field(mut parts: Parts) -> Built<Field> {
    Ok(Field { name: parts.child().name(), bounds: bounds(&mut parts)? })
}

fn bounds(parts: &mut Parts) -> Built<Option<Bounds>> {
    let Some(mut bounds) = parts.optional(Rule::bounds) else { return Ok(None) };
    let least = bounds.seek(Rule::integer).integer()?;
    let most = bounds.seek(Rule::integer).integer()?;
    Ok(Some(bounds.spanned(least..=most)))
}

fn test_part(mut parts: Parts) -> Built<TestPart> {
    Ok(match parts.rule {
        Rule::row => {
            let margin = if parts.text.starts_with("| ") { 2 } else { 1 };
            TestPart::Row(parts.span.part(margin, parts.text.len() - margin))
        }
        Rule::set => TestPart::Set(parts.child().name(), parts.seek(Rule::integer).integer()?),
        Rule::hold => TestPart::Hold(counted(&mut parts)?),
        Rule::held => TestPart::Holding(parts.child().unescaped()?),
        Rule::expect => TestPart::Expect(expectation(parts)?),
        Rule::close_brace => TestPart::Close,
        other => unreachable!("{other:?} is no part of a test"),
    })
}

fn expectation(mut parts: Parts) -> Built<Expectation> {
    let first = parts.child();
    Ok(match first.rule {
        Rule::integer => Expectation::Answer(first.integer()?),
        Rule::kw_solvable => Expectation::Solvable,
        Rule::kw_unsolvable => Expectation::Unsolvable,
        Rule::kw_no if parts.has(Rule::kw_softlock) => Expectation::NoSoftlock,
        Rule::kw_no => Expectation::Verdict(false),
        Rule::kw_yes => Expectation::Verdict(true),
        Rule::kw_never => Expectation::Never,
        Rule::text => Expectation::Text(first.unescaped()?),
        other => unreachable!("{other:?} is no expectation"),
    })
}
