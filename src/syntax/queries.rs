//! The nodes of fields, aggregates and questions, and how they are built.

use super::Rule;
use super::ast::{Expr, Filling, Item, Name, Place, Question, Spanned, Term, Way};
use super::expression::{amount, expression, facing, item, place};
use super::pairs::{Built, Parts};
use crate::diagnostic::{Code, Finding};
use crate::model::Direction;

/// What a name other than an item's or an input's is defined as.
#[derive(Clone, Debug)]
pub enum Definition {
    Let(Expr),
    /// Where the boxes stand at the beginning.
    Boxes(Spanned<Place>),
    Spread {
        from: Spanned<Place>,
        over: Option<Spanned<Place>>,
        steps: Steps,
    },
    Region {
        of: Spanned<Place>,
        steps: Steps,
    },
}

#[derive(Clone, Debug)]
pub struct Steps {
    pub ways: Vec<Spanned<Way>>,
    pub condition: Option<Expr>,
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub function: Function,
    /// A `count` has the body 1.
    pub body: Expr,
    pub loops: Vec<Loop>,
    pub filter: Option<Expr>,
    pub order: Option<Spanned<Order>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    Sum,
    Product,
    Min,
    Max,
    List,
    Lines,
}

#[derive(Clone, Debug)]
pub enum Loop {
    /// A place, or a region.
    Each(Spanned<Place>),
    Numbers(Box<Stretch>),
}

/// `NAME in A..B`.
#[derive(Clone, Debug)]
pub struct Stretch {
    pub name: Name,
    pub ends: [Expr; 2],
}

#[derive(Clone, Debug)]
pub enum Order {
    Top(Expr),
    Sorted,
}

#[derive(Clone, Debug)]
pub struct Inquiry {
    pub asked: Question,
    /// `solvable` or `plays`, if that is all of it: a user's name, if there is one such.
    pub word: Option<Item>,
    pub from: Option<Spanned<Place>>,
    pub facing: Option<Spanned<Direction>>,
    pub to: Option<Spanned<Place>>,
    pub via: Option<Spanned<Place>>,
    pub modulus: Option<Spanned<Expr>>,
}

fn term(parts: &Parts, node: Term) -> Built<Expr> {
    Ok(Expr::Term(parts.spanned(node)))
}

/// `min(A, B)` and its like, or an aggregate.
pub fn call(mut parts: Parts) -> Built<Expr> {
    let name = parts.child().child();
    let first = expression(parts.seek(Rule::expression))?;
    let loops: Vec<Loop> = std::iter::from_fn(|| parts.optional(Rule::turns)).map(turns).collect::<Built<_>>()?;
    let function = match name.rule {
        Rule::kw_sum => Some(Function::Sum),
        Rule::kw_product => Some(Function::Product),
        Rule::kw_min => Some(Function::Min),
        Rule::kw_max => Some(Function::Max),
        Rule::kw_list => Some(Function::List),
        Rule::kw_lines => Some(Function::Lines),
        _ => None,
    };
    if let Some(function) = function.filter(|_| !loops.is_empty()) {
        let filter = parts.after(Rule::kw_if, expression)?;
        let order = parts.optional(Rule::order).map(order).transpose()?;
        return term(&parts, Term::Aggregate(Box::new(Aggregate { function, body: first, loops, filter, order })));
    }
    let mut operands = [vec![first], parts.all(Rule::expression, expression)?].concat();
    match (name.rule, operands.len(), loops.len()) {
        (Rule::kw_abs, 1, 0) => Ok(Expr::Abs(Box::new(operands.remove(0)))),
        (Rule::kw_grid, 1, 0) => term(&parts, Term::Grid(Box::new(operands.remove(0)))),
        (Rule::kw_min, 2.., 0) => Ok(Expr::Min(operands)),
        (Rule::kw_max, 2.., 0) => Ok(Expr::Max(operands)),
        (rule, ..) => {
            let (wanted, example) = match rule {
                Rule::kw_abs | Rule::kw_grid => ("one expression", "A"),
                Rule::kw_min | Rule::kw_max => ("two numbers or more, or a `for`", "value for each cell"),
                _ => ("a `for`", "value for each cell"),
            };
            let error = Finding::new(Code::Syntax, format!("`{}` takes {wanted}", name.text));
            Err(error.label(parts.span, "here").advise(format!("write it as in `{}({example})`", name.text)))
        }
    }
}

fn turns(mut parts: Parts) -> Built<Loop> {
    parts.child();
    match parts.optional(Rule::stretch) {
        Some(numbers) => stretch(numbers).map(Box::new).map(Loop::Numbers),
        None => place(parts.seek(Rule::place)).map(Loop::Each),
    }
}

fn stretch(mut parts: Parts) -> Built<Stretch> {
    Ok(Stretch {
        name: parts.child().name(),
        ends: [expression(parts.seek(Rule::sum))?, expression(parts.seek(Rule::sum))?],
    })
}

fn order(mut parts: Parts) -> Built<Spanned<Order>> {
    let top = parts.after(Rule::kw_top, amount)?;
    Ok(parts.spanned(top.map_or(Order::Sorted, |count| Order::Top(count.node))))
}

pub fn tally(mut parts: Parts) -> Built<Expr> {
    let loops = vec![Loop::Each(place(parts.seek(Rule::place))?)];
    let filter = parts.after(Rule::kw_if, expression)?;
    let count = Aggregate { function: Function::Sum, body: Expr::Number(1), loops, filter, order: None };
    term(&parts, Term::Aggregate(Box::new(count)))
}

pub fn bisect(mut parts: Parts) -> Built<Expr> {
    let (range, condition) = (stretch(parts.seek(Rule::stretch))?, expression(parts.seek(Rule::expression))?);
    term(&parts, Term::Bisect(Box::new(range), Box::new(condition)))
}

pub fn asked(mut parts: Parts) -> Question {
    match parts.child().rule {
        Rule::kw_most => Question::Most(item(parts.child())),
        Rule::kw_reachable => Question::Reachable(item(parts.child())),
        Rule::kw_least => Question::LeastCost,
        Rule::kw_solvable => Question::Solvable,
        Rule::kw_plays => Question::Plays,
        Rule::kw_cheapest => Question::CheapestPlays,
        other => unreachable!("{other:?} is no question"),
    }
}

pub fn question(mut parts: Parts) -> Built<Expr> {
    let first = parts.child();
    let is_one_word = matches!(parts.text, "solvable" | "plays");
    let inquiry = Inquiry {
        word: is_one_word.then(|| Item { matching: false, name: first.name(), span: first.span }),
        asked: asked(first),
        from: parts.after(Rule::kw_from, place)?,
        facing: parts.optional(Rule::facing).map(facing),
        to: parts.after(Rule::kw_to, place)?,
        via: parts.after(Rule::kw_via, place)?,
        modulus: parts.after(Rule::kw_modulo, amount)?,
    };
    term(&parts, Term::Question(Box::new(inquiry)))
}

/// The bare names that a definition reads.
#[derive(Default)]
pub struct Names<'a> {
    pub in_terms: Vec<Spanned<&'a str>>,
    /// These are tiles, or regions.
    pub in_places: Vec<Spanned<&'a str>>,
}

impl Definition {
    pub fn names(&self) -> Names<'_> {
        let mut names = Names::default();
        let (places, steps) = match self {
            Self::Let(body) => {
                names.expr(body);
                return names;
            }
            Self::Boxes(place) => {
                names.place(place);
                return names;
            }
            Self::Spread { from, over, steps } => ([Some(from), over.as_ref()], steps),
            Self::Region { of, steps } => ([Some(of), None], steps),
        };
        places.into_iter().flatten().for_each(|place| names.place(place));
        steps.condition.iter().for_each(|condition| names.expr(condition));
        for way in &steps.ways {
            if let Way::Offset(offset) = &way.node {
                offset.iter().for_each(|part| names.expr(part));
            }
        }
        names
    }
}

impl<'a> Names<'a> {
    fn name(&mut self, name: &'a Name) {
        self.in_terms.push(Spanned { node: &name.node, span: name.span });
    }

    fn exprs(&mut self, exprs: impl IntoIterator<Item = &'a Expr>) {
        exprs.into_iter().for_each(|expr| self.expr(expr));
    }

    fn place(&mut self, place: &'a Spanned<Place>) {
        match &place.node {
            Place::Named(name) => self.in_places.push(Spanned { node: name, span: place.span }),
            Place::Cell(cell) => self.exprs(cell),
            Place::Where(condition) => self.expr(condition),
            Place::Glyph(_) | Place::Glyphs(_) | Place::Border | Place::Outside => {}
        }
    }

    fn expr(&mut self, expr: &'a Expr) {
        expr.for_each_term(&mut |term| match &term.node {
            Term::Name(Item { name, .. }) | Term::Input(name) | Term::Region(name, _) => self.name(name),
            Term::Next(inner) | Term::Grid(inner) => self.expr(inner),
            Term::On(inner, cell) => self.exprs(cell.iter().flatten().chain([&**inner])),
            Term::At(place) => self.place(place),
            Term::Aggregate(aggregate) => self.aggregate(aggregate),
            Term::Bisect(range, condition) => self.exprs(range.ends.iter().chain([&**condition])),
            Term::Question(inquiry) => {
                inquiry.word.iter().for_each(|word| self.name(&word.name));
                [&inquiry.from, &inquiry.to, &inquiry.via].into_iter().flatten().for_each(|place| self.place(place));
                self.exprs(inquiry.modulus.iter().map(|modulus| &modulus.node));
            }
            Term::With(inner, changes) => {
                self.expr(inner);
                for change in changes {
                    self.place(&change.place);
                    if let Filling::Number(number) = &change.filling.node {
                        self.expr(number);
                    }
                }
            }
            Term::All(_)
            | Term::Value
            | Term::Near(_)
            | Term::Heading(_)
            | Term::Facing(_)
            | Term::Answer
            | Term::Case => {}
        });
    }

    fn aggregate(&mut self, Aggregate { function: _, body, loops, filter, order }: &'a Aggregate) {
        self.exprs(filter.iter().chain([body]));
        if let Some(Spanned { node: Order::Top(count), .. }) = order {
            self.expr(count);
        }
        for each in loops {
            match each {
                Loop::Each(place) => self.place(place),
                Loop::Numbers(range) => self.exprs(&range.ends),
            }
        }
    }
}
