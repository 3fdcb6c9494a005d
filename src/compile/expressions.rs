//! Resolves the terms of an expression, and checks that each may stand where it does.

use super::lower::{Lowering, Meaning};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Aspect, Dependencies, Expr, Reads, Stock, Term, TileId};
use crate::syntax::ast::{self, Name, Spanned};

/// Where an expression stands, which decides what it may read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Tile(TileId),
    /// A clause of a move or of `enter`.
    Step,
    /// The N of `by` or `within`.
    Reach,
    Goal,
    /// Something that reads only input names, with what messages call it.
    Inputs(&'static str),
    /// Something that reads cells too, but has no here.
    Grid(&'static str),
    /// Something that is worked out on each cell, before any play.
    Cells(&'static str),
    /// The condition of a field's steps.
    FieldStep,
    /// `answer` or `require`.
    Answer,
    /// The first text of `print`.
    Print,
    /// Its second.
    Else,
    /// Anything may stand in a `let`. It is checked where it is used.
    Let,
}

const SAY_WHICH: &str = "say which, as in `value on (1, 1)` or `max(value for each cell)`";

/// Why a term cannot stand where it does.
struct Objection {
    reason: String,
    help: &'static str,
}

impl Context {
    fn objection(self, term: Term) -> Option<Objection> {
        const NO_PLAY: &str = "`answer`, `print` and `require` read no play";
        const BEFORE_PLAY: &str = "it is worked out before the play begins";
        const IN_MOVE: &str = "`next` belongs in a clause of a move or `enter`";
        let because = |reason: &str, help| Some(Objection { reason: reason.into(), help });
        match (term, self) {
            (_, Self::Let) | (Term::Case, Self::Print | Self::Else) | (Term::Answer, Self::Print) => return None,
            (Term::Answer, Self::Else) => {
                return because("the `else` text is printed when there is no answer", "remove it");
            }
            (Term::Answer | Term::Case, _) => {
                return because("it is known only in `print`", "use an item or an input name");
            }
            (Term::Held(Stock::Matching(_)) | Term::All(Stock::Matching(_)), Self::Step | Self::Reach | Self::Goal) => {
                return because("`matching` stands only in a tile's clause", "a family's bare name reads its total");
            }
            _ => {}
        }
        match (term.reads(), self) {
            // Where there is no play, the boxes are where they begin.
            (Reads::Case | Reads::Boxes, _) | (_, Self::Let) => None,
            (Reads::Grid, Self::Inputs(_)) if matches!(term, Term::Query(_)) => None,
            (_, Self::Inputs(what)) => because(&format!("{what} reads only numbers and input names"), BEFORE_PLAY),
            (Reads::Grid, _) | (Reads::Here, Self::Cells(_)) | (Reads::Here | Reads::Next, Self::FieldStep) => None,
            (_, Self::FieldStep) => because("a field reads no play", BEFORE_PLAY),
            (Reads::Here, Self::Answer | Self::Print | Self::Else | Self::Grid(_)) => {
                because("there is no cell here to read", SAY_WHICH)
            }
            (Reads::Cost, Self::Answer | Self::Print | Self::Else) => because(NO_PLAY, "ask for the `least cost`"),
            (Reads::Facing, Self::Answer | Self::Print | Self::Else) => {
                because(NO_PLAY, "read the facing in the `goal`, or set it as in `least cost from PLACE facing east`")
            }
            (_, Self::Answer | Self::Print | Self::Else) => {
                because(NO_PLAY, "ask a question about it, as in `most ITEM`")
            }
            (_, Self::Grid(what) | Self::Cells(what)) => because(&format!("{what} reads no play"), BEFORE_PLAY),
            (Reads::Next, Self::Step) | (Reads::Heading, Self::Step | Self::Tile(_)) => None,
            (Reads::Next, Self::Tile(_)) => because(IN_MOVE, "in a tile's clause, here is already the cell landed on"),
            (Reads::Next, Self::Reach | Self::Goal) => because(IN_MOVE, "here is the cell stood on"),
            (Reads::Heading, Self::Reach | Self::Goal) => {
                because("it belongs in a clause", "for the way that the last step went, write `facing north`")
            }
            (
                Reads::Inventory | Reads::Here | Reads::Facing | Reads::Cost,
                Self::Tile(_) | Self::Step | Self::Reach | Self::Goal,
            ) => None,
        }
    }
}

impl Context {
    /// As `objection`, for all that lies within a query.
    fn objection_within(self, reads: &Dependencies) -> Option<Objection> {
        if (reads.has_question || reads.has_with)
            && !matches!(self, Self::Answer | Self::Print | Self::Else | Self::Let)
        {
            let reason = "questions and `with` belong in `answer`, `print` and `require`".into();
            return Some(Objection { reason, help: "for distances that a rule may read, use `spread`" });
        }
        reads.numbers.iter().find_map(|&term| self.objection(term))
    }
}

/// The same expression with here on another cell: `moved` says how that is read.
fn with_here(expr: &Expr, moved: impl Fn(Aspect) -> Expr) -> Expr {
    expr.replace(&|&term| if let Term::Here(aspect) = term { moved(aspect) } else { Expr::Term(term) })
}

impl Lowering<'_> {
    /// Only a part that is all numbers is worked out. Every term is checked and kept, even in `1 or x`.
    pub fn expr(&mut self, written: &ast::Expr, context: Context) -> Expr {
        let expr = self.lower_terms(written, &mut |this, term| this.checked_term(term, context));
        if self.first_boxes.is_none() || context == Context::Let {
            return expr;
        }
        self.with_boxes_settled(
            &expr,
            matches!(context, Context::Tile(_) | Context::Step | Context::Reach | Context::Goal),
        )
    }

    /// As `expr`, for a part of a term. It is checked with the whole, once `next` and `on` have said which cell it reads.
    pub fn part(&mut self, written: &ast::Expr, context: Context) -> Expr {
        self.lower_terms(written, &mut |this, term| this.term(term, context))
    }

    fn lower_terms(
        &mut self,
        written: &ast::Expr,
        lower: &mut dyn FnMut(&mut Self, &Spanned<ast::Term>) -> Option<Expr>,
    ) -> Expr {
        if let Expr::Term(term) = written {
            return lower(self, term).unwrap_or(Expr::TRUE);
        }
        let expr = written.map(|_| unreachable!("only a leaf has a term"), |part| self.lower_terms(part, lower));
        match expr.eval(&|_| None) {
            Ok(number) if !expr.reads(|_| true) => Expr::Number(number),
            _ => expr.worked_out(),
        }
    }

    fn checked_term(&mut self, written: &Spanned<ast::Term>, context: Context) -> Option<Expr> {
        let expr = self.term(written, context)?;
        self.checked(expr, written, context)
    }

    /// Checks what a term has been lowered to.
    pub fn checked(&mut self, expr: Expr, written: &Spanned<ast::Term>, context: Context) -> Option<Expr> {
        let mut objection = None;
        expr.for_each_term(&mut |&term| {
            if let (Term::Held(Stock::Matching(family)) | Term::All(Stock::Matching(family)), Context::Tile(tile)) =
                (term, context)
                && !matches!(expr, Expr::Term(_))
            {
                self.check_list_length(family, tile);
            }
            let within = || context.objection_within(&self.table.queries[term.query()?.index()].reads);
            objection = objection.take().or_else(within).or_else(|| context.objection(term));
        });
        let Some(Objection { reason, help }) = objection else { return Some(expr) };
        let message = format!("{} cannot stand here: {reason}", quote(self.sources.text(written.span)));
        let help = match &written.node {
            _ if help != SAY_WHICH => help.into(),
            ast::Term::Name(item) if matches!(self.meaning(&item.name), Some(Meaning::Region(_))) => {
                format!("to count its regions, write `count({})`", item.name.node)
            }
            ast::Term::Region(name, _) => format!("say of which, as in `max({0}.area for each {0})`", name.node),
            ast::Term::Name(item) => SAY_WHICH.replace("value", &item.name.node),
            ast::Term::Question(_) | ast::Term::With(..) => {
                "name another place, or ask it of each cell, as in `count(cell if solvable to here)`".into()
            }
            _ => help.into(),
        };
        let error = Finding::new(Code::Misplaced, message).label(written.span, "has no meaning here").advise(help);
        match &written.node {
            ast::Term::Name(ast::Item { name, .. }) | ast::Term::Input(name)
                if matches!(self.meaning(name), Some(Meaning::Let(_))) =>
            {
                self.report_with_declaration(error, name, "it stands for this")
            }
            _ => self.report(error),
        }
        None
    }

    fn term(&mut self, written: &Spanned<ast::Term>, context: Context) -> Option<Expr> {
        Some(Expr::Term(match &written.node {
            ast::Term::Name(item) => return self.named_term(item, context),
            ast::Term::Input(name) => return self.number_named(name),
            ast::Term::Next(inner) => {
                return Some(with_here(&self.part(inner, context), |aspect| Expr::Term(Term::Next(aspect))));
            }
            ast::Term::On(inner, cell) => return self.on(inner, cell.as_deref(), written.span, context),
            ast::Term::At(place) => return Some(self.at(place, context)),
            ast::Term::Region(name, measure) => Term::Here(self.measure(name, *measure)?),
            ast::Term::Aggregate(aggregate) => return self.number_aggregate(aggregate, written.span, context),
            ast::Term::Bisect(range, condition) => return self.bisect(range, condition, written.span, context),
            ast::Term::Question(inquiry) => match &inquiry.word {
                Some(word) if self.is_named(&word.name) => return self.named_term(word, context),
                _ => return self.inquiry(inquiry, written.span, context),
            },
            ast::Term::With(inner, changes) => return self.with(inner, changes, written.span, context),
            ast::Term::Grid(_) => return self.only_in_a_text(written.span),
            ast::Term::All(item) => Term::All(self.stock(item, context)),
            ast::Term::Value => Term::Here(Aspect::Value),
            ast::Term::Near(tile) => Term::Here(Aspect::Near(self.tile_named(&tile.node, tile.span))),
            ast::Term::Heading(direction) => Term::Heading(self.direction(direction)),
            ast::Term::Facing(direction) => Term::Facing(self.compass(direction)),
            ast::Term::Answer => Term::Answer,
            ast::Term::Case => Term::Case,
        }))
    }

    fn on(&mut self, inner: &ast::Expr, cell: Option<&[ast::Expr]>, span: Span, context: Context) -> Option<Expr> {
        let inner = self.part(inner, context);
        let cell = match cell {
            Some(parts) => {
                let parts = parts.iter().map(|part| self.part(part, context)).collect();
                self.cell(parts, span)
            }
            None => self.ahead(span),
        };
        let mut moved = 0;
        inner.for_each_term(&mut |term| moved += usize::from(term.reads() == Reads::Here));
        let depth = inner.depth() + cell[0].depth().max(cell[1].depth());
        if !self.may_expand(moved.saturating_mul(cell[0].size() + cell[1].size()), depth, span) {
            return None;
        }
        Some(with_here(&inner, |aspect| Expr::On(Term::Elsewhere(aspect), cell.to_vec())))
    }

    fn named_term(&mut self, item: &ast::Item, context: Context) -> Option<Expr> {
        let is_item =
            matches!(self.meaning(&item.name), Some(Meaning::Item(_))) && !self.locals.contains(&item.name.node);
        if is_item || item.matching {
            return Some(Expr::Term(Term::Held(self.stock(item, context))));
        }
        let wanted = match context {
            Context::Tile(_) | Context::Step | Context::Reach | Context::Goal | Context::Let => "item or input",
            Context::Inputs(_)
            | Context::Grid(_)
            | Context::Cells(_)
            | Context::FieldStep
            | Context::Answer
            | Context::Print
            | Context::Else => "input",
        };
        self.word(&item.name, wanted)
    }

    /// The N of a clause, written as a bare name.
    fn number_named(&mut self, name: &Name) -> Option<Expr> {
        let what = match self.meaning(name) {
            _ if self.variables.iter().any(|(known, _)| *known == name.node) => return self.word(name, "input"),
            Some(Meaning::Item(_)) => "an item",
            Some(Meaning::Spread(_) | Meaning::Region(_)) => "a field",
            None if ["row", "column", "layer", "never", "cost", "boxed"].contains(&name.node.as_str()) => "a term",
            _ => return self.word(name, "input"),
        };
        let message = format!(
            "{} is {what}, and a bare amount is a number, `value`, an input name or a `let`",
            quote(&name.node)
        );
        let help = format!("put it in brackets: {}", quote(format!("({})", name.node)));
        self.refuse(Code::Misplaced, &message, name.span, "read as an amount", &help);
        None
    }

    /// Whether a name is one of the user's.
    pub fn is_named(&self, name: &Name) -> bool {
        self.meaning(name).is_some()
            || self.locals.contains(&name.node)
            || self.variables.iter().any(|(known, _)| *known == name.node)
    }

    /// A name that is no item's. The language's own words give way to a user's.
    fn word(&mut self, name: &Name, wanted: &str) -> Option<Expr> {
        if let Some(&(_, variable)) = self.variables.iter().rfind(|(known, _)| *known == name.node) {
            return Some(Expr::Term(Term::Variable(variable)));
        }
        if let Some(local) = self.locals.iter().rposition(|local| *local == name.node) {
            return Some(Expr::Term(Term::Local(local as u32)));
        }
        Some(match (self.meaning(name), name.node.as_str()) {
            (Some(Meaning::Input(input)), _) => Expr::Term(Term::Input(input)),
            (Some(Meaning::Let(id)), _) => self.spelt_out(id, name.span)?,
            (Some(Meaning::Spread(index) | Meaning::Region(index)), _) => self.query_term(*self.fields.get(&index)?),
            (_, "row") => Expr::Term(Term::Here(Aspect::Row)),
            (_, "column") => Expr::Term(Term::Here(Aspect::Column)),
            (_, "layer") => Expr::Term(Term::Here(Aspect::Layer)),
            (_, "depth") => Expr::Term(Term::Depth),
            (_, "cost") => Expr::Term(Term::Cost),
            (_, "boxed") => self.boxed(name.span)?,
            (_, "never") => Expr::Never,
            _ => {
                self.unknown_name(name, wanted);
                return None;
            }
        })
    }
}
