//! Lets, spreads, regions and the place of the boxes. Each is lowered once, after those that it reads. A `let` is then spelt out wherever it is used.

use super::expressions::Context;
use super::lower::{Declaration, Lowering, Meaning};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Expr, InputId, Term};
use crate::support::limits::{MAX_EXPANDED_DEPTH, MAX_EXPANDED_SIZE};
use crate::syntax::ast::{Definition, Line, Name, Spanned, Statement};
use rustc_hash::FxHashMap;

struct Defined<'a> {
    name: &'a Name,
    definition: &'a Definition,
    /// `boxed` has none, as it gives way to a name of the user's.
    meaning: Option<Meaning>,
    /// The definitions that it reads and that are yet to be looked at, each by its index and with where it is read.
    unvisited: Vec<(usize, Span)>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    /// The definitions that it reads are being lowered.
    Open,
    Lowered,
}

/// Labels on a cycle.
const MOST_LINKS: usize = 5;

impl<'a> Lowering<'a> {
    pub fn define_names(&mut self, statements: &[&'a Line<Statement>]) {
        self.table.first_let = InputId::new(self.table.inputs.len());
        let mut all = Vec::new();
        for statement in statements {
            let (name, definition, meaning) = match &statement.node {
                Statement::Define(name, definition) => match self.declare(name, definition, all.len()) {
                    None => continue,
                    meaning => (name, definition, meaning),
                },
                Statement::Boxes(boxes) => (&boxes.term, &boxes.place, None),
                _ => continue,
            };
            all.push(Defined { name, definition, meaning, unvisited: Vec::new(), progress: Progress::Waiting });
        }
        let indices: FxHashMap<&str, usize> = all
            .iter()
            .enumerate()
            .filter(|(_, each)| each.meaning == self.meaning(each.name))
            .map(|(index, each)| (each.name.node.as_str(), index))
            .collect();
        for index in 0..all.len() {
            let names = all[index].definition.names();
            let is_region = |name: &&Spanned<&str>| {
                let other = indices.get(name.node).filter(|_| !self.tile_names.contains_key(name.node));
                other.is_some_and(|&other| matches!(all[other].meaning, Some(Meaning::Region(_))))
            };
            let read = names.in_terms.iter().chain(names.in_places.iter().filter(is_region));
            all[index].unvisited = read.filter_map(|name| Some((*indices.get(name.node)?, name.span))).collect();
        }
        self.table.lets = vec![Expr::TRUE; self.table.inputs.len() - self.table.first_let.index()];
        for root in 0..all.len() {
            self.lower_from(root, &mut all);
        }
    }

    fn declare(&mut self, name: &'a Name, definition: &Definition, index: usize) -> Option<Meaning> {
        let (meaning, what) = match definition {
            Definition::Let(_) => (Meaning::Let(InputId::new(self.table.inputs.len())), "a `let`"),
            Definition::Spread { .. } => (Meaning::Spread(index), "a spread"),
            Definition::Region { .. } => (Meaning::Region(index), "a region"),
            Definition::Boxes(_) => return None,
        };
        let clash = |other: &str| {
            let error =
                Finding::new(Code::NameClash, format!("{} is {other}, so it cannot also be {what}", quote(&name.node)));
            error.label(name.span, format!("{what} here")).advise("choose another name")
        };
        if let Some(known) = self.meaning(name) {
            let other = if let Meaning::Item(_) = known { "an item" } else { "an input name" };
            self.report_with_declaration(clash(other), name, other);
            return None;
        }
        if let (Meaning::Region(_), Some(tile)) = (meaning, self.tile_names.get(name.node.as_str())) {
            self.report(clash("a tile").label(self.span(self.table.tiles[tile.index()].rule), "a tile"));
        }
        if let Meaning::Let(_) = meaning {
            self.table.inputs.push(name.node.clone());
        }
        self.names.insert(&name.node, Declaration { meaning, span: Some(name.span) });
        Some(meaning)
    }

    fn define(&mut self, Defined { name, definition, meaning, .. }: &Defined) {
        match (*meaning, definition) {
            (_, Definition::Boxes(place)) => self.define_boxes(place),
            (Some(Meaning::Let(id)), Definition::Let(body)) => {
                let body = self.expr(body, Context::Let);
                self.table.lets[id.index() - self.table.first_let.index()] = body.clone();
                self.lets.insert(id, Expr::choice(Expr::Term(Term::IsGiven(id)), Expr::Term(Term::Input(id)), body));
            }
            (Some(Meaning::Spread(index) | Meaning::Region(index)), _) => {
                if let Some(id) = self.define_field(name, definition) {
                    self.fields.insert(index, id);
                }
            }
            _ => unreachable!("a name's meaning comes from its definition"),
        }
    }

    /// Depth first, with a stack of its own, as a chain of lets may be long.
    fn lower_from(&mut self, root: usize, all: &mut [Defined]) {
        let mut path = vec![(root, all[root].name.span)];
        while let Some(&(index, _)) = path.last() {
            if all[index].progress == Progress::Lowered {
                path.pop();
                continue;
            }
            all[index].progress = Progress::Open;
            match all[index].unvisited.pop() {
                Some((read, span)) if all[read].progress == Progress::Open => {
                    let links = path.iter().rev().take_while(|(other, _)| *other != read).take(MOST_LINKS);
                    let message = format!("{} depends on itself", quote(&all[read].name.node));
                    let error = Finding::new(Code::LetCycle, message).label(span, "this closes the cycle");
                    let error = links.fold(error, |error, &(_, link)| error.label(link, "by way of this"));
                    self.report(
                        error.advise("a name must be defined without itself; to count or remember, use an item"),
                    );
                    all[index].unvisited.retain(|&(other, _)| other != read);
                }
                Some(read) => path.push(read),
                None => {
                    self.define(&all[index]);
                    all[index].progress = Progress::Lowered;
                }
            }
        }
    }

    /// What a `let` stands for; `None` after a mistake.
    pub fn spelt_out(&mut self, id: InputId, span: Span) -> Option<Expr> {
        if self.expanded > MAX_EXPANDED_SIZE {
            return None;
        }
        let expr = self.lets.get(&id)?.clone();
        self.may_expand(expr.size(), expr.depth(), span).then_some(expr)
    }

    /// Counts an expression that is to stand in the place of `span`. The limits keep a few lines from taking all memory.
    pub fn may_expand(&mut self, size: usize, depth: usize, span: Span) -> bool {
        if self.expanded > MAX_EXPANDED_SIZE {
            return false;
        }
        self.expanded = self.expanded.saturating_add(size);
        let help = "each use of a `let` is spelt out in full, and so are the coordinates of `on` for each term";
        if depth > MAX_EXPANDED_DEPTH {
            let message = format!("spelt out, this is nested more than {MAX_EXPANDED_DEPTH} operators deep");
            self.refuse(Code::TooDeep, &message, span, "too deep", help);
            self.expanded = usize::MAX;
        } else if self.expanded > MAX_EXPANDED_SIZE {
            let message = format!("spelt out, these rules have more than {MAX_EXPANDED_SIZE} terms and operators");
            self.refuse(Code::RulesTooLarge, &message, span, "the limit is passed here", help);
        }
        self.expanded <= MAX_EXPANDED_SIZE
    }
}
