//! Lowers fields, aggregates, questions and `with`, and works out what each depends on.
//!
//! What a query reads of a play is handed to it as arguments, so the engine sees every item that a rule reads.

use super::expressions::Context;
use super::lower::{Lowering, Meaning};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{
    Aggregate, Asked, Aspect, Dependencies, Expr, Filling, Fold, Formula, Inquiry, Loop, LoopName, Measure, NumberLoop,
    Order, Place, Put, Query, QueryForm, QueryId, Shape, Steps, Table, Term, VariableId,
};
use crate::syntax::ast::{self, Definition, Function, Name, Spanned};
use std::collections::BTreeSet;

/// Whose here a part of a query reads.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Here {
    /// That of the expression around the query.
    Outer,
    /// One that the query chooses.
    Own,
    /// Likewise, and `next` too.
    OwnStep,
}

/// Each loop of an aggregate recurses about as deeply as this many operators.
const DEPTH_PER_LOOP: usize = 4;

impl Dependencies {
    fn add(&mut self, table: &Table, expr: &Expr, here: Here) {
        let mut deepest = 0;
        expr.for_each_term(&mut |&term| {
            match term {
                Term::Here(_) => self.here |= here == Here::Outer,
                Term::Next(_) if here == Here::OwnStep => {}
                Term::Elsewhere(_) | Term::Query(_) => {}
                Term::Boxed | Term::BoxesAt(_) | Term::WithBoxes(_) => self.boxes = true,
                Term::Input(_) | Term::IsGiven(_) | Term::Variable(_) | Term::Depth | Term::Answer | Term::Case => {
                    self.numbers.insert(term);
                }
                Term::Held(_) | Term::All(_) | Term::Heading(_) | Term::Facing(_) | Term::Cost | Term::Local(_) => {
                    self.add_argument(term)
                }
                Term::Next(_) => [Aspect::StackRow, Aspect::Column]
                    .into_iter()
                    .for_each(|aspect| self.add_argument(Term::Next(aspect))),
            }
            if let Some(Aspect::At(place)) = term.aspect() {
                self.add_place(table, &table.places[place.index()].0, Here::Own);
            }
            if let Some(id) = term.query() {
                deepest = deepest.max(self.add_query(table, id));
            }
        });
        self.depth = self.depth.max(expr.depth() + deepest);
    }

    fn add_argument(&mut self, term: Term) {
        if !self.arguments.contains(&term) {
            self.arguments.push(term);
        }
    }

    /// Gives its depth.
    fn add_query(&mut self, table: &Table, id: QueryId) -> usize {
        let inner = &table.queries[id.index()].reads;
        self.numbers.extend(&inner.numbers);
        self.boxes |= inner.boxes;
        self.has_field |= inner.has_field;
        self.has_with |= inner.has_with;
        self.has_question |= inner.has_question;
        self.needs_start |= inner.needs_start;
        self.depth = self.depth.max(inner.depth);
        inner.depth
    }

    fn add_place(&mut self, table: &Table, place: &Place, here: Here) {
        let here = if matches!(place, Place::Where(_)) { Here::Own } else { here };
        place.exprs().iter().for_each(|expr| self.add(table, expr, here));
    }

    fn add_steps(&mut self, table: &Table, steps: &Steps, landing: Option<&Place>) {
        steps.offsets.iter().flatten().for_each(|part| self.add(table, part, Here::Own));
        self.add(table, &steps.condition, Here::OwnStep);
        landing.iter().for_each(|place| self.add_place(table, place, Here::Own));
    }

    fn add_aggregate(&mut self, table: &Table, Aggregate { fold: _, body, loops, filter, order }: &Aggregate) {
        let mut here = Here::Outer;
        if let Order::Top(count) = order {
            self.add(table, count, here);
        }
        for each in loops {
            match each {
                Loop::Numbers(range) => range.ends.iter().for_each(|end| self.add(table, end, here)),
                Loop::Cells(place) => self.add_place(table, place, std::mem::replace(&mut here, Here::Own)),
                Loop::Regions(id) => {
                    self.add_query(table, *id);
                    here = Here::Own;
                }
            }
        }
        self.add(table, filter, here);
        self.add(table, body, here);
        for each in loops {
            self.depth += DEPTH_PER_LOOP;
            if let Loop::Numbers(range) = each {
                self.bind(range);
            }
        }
    }

    /// A loop's own name is not read from outside it.
    fn bind(&mut self, range: &NumberLoop) {
        if let LoopName::New(variable) = range.name {
            self.numbers.remove(&Term::Variable(variable));
        }
    }

    fn of(table: &Table, form: &QueryForm) -> Self {
        let mut reads = Self::default();
        match form {
            QueryForm::Spread { from, over, steps } => {
                reads.add_place(table, from, Here::Own);
                reads.add_steps(table, steps, over.as_ref());
                reads.has_field = true;
            }
            QueryForm::Region { of, steps, measures: _ } => {
                reads.add_steps(table, steps, Some(of));
                reads.has_field = true;
            }
            QueryForm::Aggregate(aggregate) => reads.add_aggregate(table, aggregate),
            QueryForm::Bisect { range, condition } => {
                range.ends.iter().chain([condition]).for_each(|part| reads.add(table, part, Here::Outer));
                reads.bind(range);
            }
            QueryForm::Question(Inquiry { asked: _, from, facing: _, to, via, modulus }) => {
                [from, to, via].into_iter().flatten().for_each(|place| reads.add_place(table, place, Here::Outer));
                modulus.iter().for_each(|modulus| reads.add(table, &modulus.expr, Here::Outer));
                reads.has_question = true;
                reads.needs_start |= from.is_none();
            }
            QueryForm::With { changes, body } => {
                for Put { filling, place, rule: _ } in changes {
                    reads.add_place(table, place, Here::Outer);
                    if let Filling::Number(number) = filling {
                        reads.add(table, number, Here::Own);
                    }
                }
                reads.add(table, body, Here::Outer);
                reads.has_with = true;
            }
        }
        reads.boxes &= !matches!(form, QueryForm::Spread { .. } | QueryForm::Region { .. });
        reads.depth += DEPTH_PER_LOOP;
        reads
    }
}

impl Lowering<'_> {
    /// `None` if it is too large.
    fn add_query(&mut self, form: QueryForm, name: Option<&Name>, span: Span) -> Option<QueryId> {
        let reads = Dependencies::of(&self.table, &form);
        if !self.may_expand(reads.numbers.len() + reads.arguments.len().pow(2), reads.depth, span) {
            return None;
        }
        let rule = self.rule(span);
        self.table.queries.push(Query { form, name: name.map(|name| name.node.clone()), reads, rule });
        Some(QueryId::new(self.table.queries.len() - 1))
    }

    /// The term that reads a query.
    pub fn query_term(&self, id: QueryId) -> Expr {
        let query = &self.table.queries[id.index()];
        let term = if !query.reads.arguments.is_empty() {
            let coordinate = |aspect| if query.reads.here { Expr::Term(Term::Here(aspect)) } else { Expr::Number(0) };
            let arguments = query.reads.arguments.iter().map(|&term| Expr::Term(term));
            Expr::On(
                Term::Elsewhere(Aspect::Query(id)),
                [Aspect::StackRow, Aspect::Column].map(coordinate).into_iter().chain(arguments).collect(),
            )
        } else if query.reads.here || query.is_field() {
            Expr::Term(Term::Here(Aspect::Query(id)))
        } else {
            Expr::Term(Term::Query(id))
        };
        if query.may_be_never() { Expr::MayBeNever(Box::new(term)) } else { term }
    }

    pub fn query(&mut self, form: QueryForm, span: Span) -> Option<Expr> {
        let id = self.add_query(form, None, span)?;
        Some(self.query_term(id))
    }

    pub fn define_field(&mut self, name: &Name, definition: &Definition) -> Option<QueryId> {
        let form = match definition {
            Definition::Spread { from, over, steps } => {
                let over = over.as_ref().map(|over| self.cells(over, "a spread"));
                QueryForm::Spread { from: self.cells(from, "a spread"), steps: self.steps(steps, over.as_ref()), over }
            }
            Definition::Region { of, steps } => {
                let of = self.cells(of, "a region");
                QueryForm::Region { steps: self.steps(steps, Some(&of)), of, measures: BTreeSet::new() }
            }
            Definition::Let(_) | Definition::Boxes(_) => unreachable!("only a field is a query"),
        };
        self.add_query(form, Some(name), name.span)
    }

    fn steps(&mut self, written: &ast::Steps, landing: Option<&Place>) -> Steps {
        let orthogonal = [Spanned { node: ast::Way::Orthogonal, span: Span::default() }];
        let mut offsets = Vec::new();
        for way in if written.ways.is_empty() { &orthogonal[..] } else { &written.ways } {
            let shapes = self.shapes(way);
            let known = offsets.len();
            offsets.extend(
                shapes
                    .into_iter()
                    .filter_map(|shape| if let Shape::Offset(offset) = shape { Some(offset) } else { None }),
            );
            if offsets.len() == known {
                let help = "write ways such as `orthogonal or diagonal`, `knight` or `(0, 2)`";
                self.refuse(
                    Code::Misplaced,
                    "a field goes only by fixed offsets",
                    way.span,
                    "not a fixed offset",
                    help,
                );
            }
        }
        let condition =
            written.condition.as_ref().map_or(Expr::TRUE, |condition| self.expr(condition, Context::FieldStep));
        let mut steps = Steps { offsets, condition, reads: Dependencies::default() };
        let mut reads = Dependencies::default();
        reads.add_steps(&self.table, &steps, landing);
        steps.reads = reads;
        steps
    }

    pub fn measure(&mut self, region: &Name, measure: Measure) -> Option<Aspect> {
        let id = self.region_named(region)?;
        if measure == Measure::Sides && self.is_layered {
            self.refuse(
                Code::Misplaced,
                "a region has `sides` only in a flat grid",
                region.span,
                "lies in layers",
                "`perimeter` counts its faces",
            );
        }
        if let QueryForm::Region { measures, .. } = &mut self.table.queries[id.index()].form {
            measures.insert(measure);
        }
        Some(Aspect::Region(id, measure))
    }

    fn region_named(&mut self, name: &Name) -> Option<QueryId> {
        match self.meaning(name) {
            Some(Meaning::Region(index)) => return self.fields.get(&index).copied(),
            None if !self.tile_names.contains_key(name.node.as_str()) => self.unknown_name(name, "region"),
            _ => {
                let help = "define one, as in `region island of land`, and read `island.area`";
                self.refuse(
                    Code::Misplaced,
                    &format!("{} is not a region", quote(&name.node)),
                    name.span,
                    "has no such measure",
                    help,
                );
            }
        }
        None
    }

    pub fn only_in_a_text(&mut self, span: Span) -> Option<Expr> {
        let message = "this prints several values, so it must be the whole of a hole in a text";
        self.refuse(
            Code::Misplaced,
            message,
            span,
            "not one number",
            "write it as in `print \"{list(value for each cell)}\"`",
        );
        None
    }

    pub fn number_aggregate(&mut self, written: &ast::Aggregate, span: Span, context: Context) -> Option<Expr> {
        if matches!(written.function, Function::List | Function::Lines) {
            return self.only_in_a_text(span);
        }
        if let Some(Spanned { node: ast::Order::Sorted, span }) = written.order {
            self.refuse(
                Code::Misplaced,
                "`sorted` goes only with `list` and `lines`",
                span,
                "changes no total",
                "remove it",
            );
        }
        self.aggregate(written, span, context)
    }

    pub fn aggregate(&mut self, written: &ast::Aggregate, span: Span, context: Context) -> Option<Expr> {
        let order = match written.order.as_ref().map(|order| &order.node) {
            None => Order::AsFound,
            Some(ast::Order::Top(count)) => Order::Top(self.part(count, context)),
            Some(ast::Order::Sorted) => Order::Rising,
        };
        let outer_variables = self.variables.len();
        let loops: Vec<Option<Loop>> = written.loops.iter().map(|each| self.each_loop(each, context)).collect();
        let filter = written.filter.as_ref().map_or(Expr::TRUE, |filter| self.part(filter, context));
        let body = self.part(&written.body, context);
        self.variables.truncate(outer_variables);
        let fold = match written.function {
            Function::Sum => Fold::Sum,
            Function::Product => Fold::Product,
            Function::Min => Fold::Min,
            Function::Max => Fold::Max,
            Function::List | Function::Lines => Fold::List,
        };
        let loops = loops.into_iter().collect::<Option<_>>()?;
        self.query(QueryForm::Aggregate(Aggregate { fold, body, loops, filter, order }), span)
    }

    fn each_loop(&mut self, written: &ast::Loop, context: Context) -> Option<Loop> {
        let place = match written {
            ast::Loop::Numbers(range) => return Some(Loop::Numbers(self.number_loop(range, context))),
            ast::Loop::Each(place) => place,
        };
        if let ast::Place::Named(name) = &place.node
            && let Some(Meaning::Region(index)) = self.names.get(name.as_str()).map(|declared| declared.meaning)
        {
            return self.fields.get(&index).copied().map(Loop::Regions);
        }
        Some(Loop::Cells(self.inner_place(place, context)))
    }

    /// A new name stays known until the caller forgets it.
    fn number_loop(&mut self, ast::Stretch { name, ends }: &ast::Stretch, context: Context) -> NumberLoop {
        let ends = ends.each_ref().map(|end| self.part(end, context));
        let sizes_grid = matches!(name.node.as_str(), "height" | "width" | "size");
        let objection = match self.meaning(name) {
            None => None,
            Some(Meaning::Input(_)) if sizes_grid => Some("gives the grid its size"),
            Some(Meaning::Input(input) | Meaning::Let(input)) => {
                return NumberLoop { name: LoopName::Known(input), ends };
            }
            Some(Meaning::Item(_)) => Some("is an item"),
            Some(Meaning::Spread(_) | Meaning::Region(_)) => Some("is a field"),
        };
        if let Some(objection) = objection {
            let error =
                Finding::new(Code::NameClash, format!("{} {objection}, so a loop cannot change it", quote(&name.node)));
            self.report_with_declaration(
                error.label(name.span, "the loop's name").advise("choose another name"),
                name,
                "named here",
            );
        }
        let variable = VariableId::new(self.table.variables.len());
        self.table.variables.push(name.node.clone());
        self.variables.push((name.node.clone(), variable));
        NumberLoop { name: LoopName::New(variable), ends }
    }

    pub fn bisect(
        &mut self,
        range: &ast::Stretch,
        condition: &ast::Expr,
        span: Span,
        context: Context,
    ) -> Option<Expr> {
        let outer_variables = self.variables.len();
        let (range, condition) = (self.number_loop(range, context), self.part(condition, context));
        self.variables.truncate(outer_variables);
        self.query(QueryForm::Bisect { range, condition }, span)
    }

    pub fn inquiry(&mut self, written: &ast::Inquiry, span: Span, context: Context) -> Option<Expr> {
        let asked = match &written.asked {
            ast::Question::LeastCost => Asked::LeastCost,
            ast::Question::Solvable => Asked::Solvable,
            ast::Question::Most(item) => Asked::Most(self.stock(item, Context::Goal)),
            ast::Question::Reachable(item) => Asked::Reachable(self.stock(item, Context::Goal)),
            ast::Question::Plays => Asked::Plays,
            ast::Question::CheapestPlays => Asked::CheapestPlays,
        };
        let [from, to, via] = [&written.from, &written.to, &written.via]
            .map(|place| place.as_ref().map(|place| self.inner_place(place, context)));
        let facing = written.facing.as_ref().map(|facing| self.compass(facing));
        let mut modulus = None;
        if let Some(Spanned { node, span }) = &written.modulus {
            let expr = self.part(node, context);
            if !matches!(asked, Asked::Plays | Asked::CheapestPlays) {
                self.refuse(
                    Code::Misplaced,
                    "`modulo` goes only after `plays` and `cheapest plays`",
                    *span,
                    "not a count of plays",
                    "write `%`",
                );
            } else if expr.constant().is_some_and(|modulus| modulus < 1) {
                self.refuse(
                    Code::BadNumber,
                    "a modulus is at least 1",
                    *span,
                    "below 1",
                    "write one such as `1000000007`",
                );
            }
            modulus = Some(Formula { expr, rule: self.rule(*span) });
        }
        self.query(QueryForm::Question(Inquiry { asked, from, facing, to, via, modulus }), span)
    }

    pub fn changes(&mut self, written: &[ast::Put], context: Context) -> Option<Vec<Put>> {
        let mut lower = |ast::Put { filling, place }: &ast::Put| {
            let rule = self.rule(Span { end: place.span.end, ..filling.span });
            let place = self.inner_place(place, context);
            Some(Put { filling: self.filling_by(filling, |this, number| this.part(number, context))?, place, rule })
        };
        written.iter().map(&mut lower).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn with(&mut self, inner: &ast::Expr, changes: &[ast::Put], span: Span, context: Context) -> Option<Expr> {
        let body = self.part(inner, context);
        let changes = self.changes(changes, context)?;
        self.query(QueryForm::With { changes, body }, span)
    }

    /// Whether an expression is just a `solvable` question, with its places and any `with`.
    pub fn is_solvable_question(&self, expr: &Expr) -> bool {
        let Expr::Term(Term::Query(id)) = expr else { return false };
        match &self.table.queries[id.index()].form {
            QueryForm::Question(inquiry) => inquiry.asked == Asked::Solvable,
            QueryForm::With { body, .. } => self.is_solvable_question(body),
            _ => false,
        }
    }
}
