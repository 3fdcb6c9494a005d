//! `let`: each is lowered once, after those that it reads, and then spelt out wherever it is used.

use super::expressions::Context;
use super::lower::{Declaration, Lowering, Meaning};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Expr, InputId, Term};
use crate::support::limits::{MAX_EXPANDED_DEPTH, MAX_EXPANDED_SIZE};
use crate::syntax::ast::{self, Line, Name, Statement};

struct Let<'a> {
    name: &'a Name,
    body: &'a ast::Expr,
    /// The lets that it reads and that are yet to be looked at, each by its index and with where it is read.
    unvisited: Vec<(usize, Span)>,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Progress {
    Waiting,
    /// The lets that it reads are being lowered.
    Open,
    Lowered,
}

/// Labels on a cycle.
const MOST_LINKS: usize = 5;

impl<'a> Lowering<'a> {
    pub fn define_lets(&mut self, statements: &[&'a Line<Statement>]) {
        let first = self.table.inputs.len();
        self.table.first_let = InputId::new(first);
        let mut lets = Vec::new();
        for statement in statements {
            if let Statement::Let(name, body) = &statement.node
                && self.declare_let(name)
            {
                lets.push(Let { name, body, unvisited: Vec::new(), progress: Progress::Waiting });
            }
        }
        for each in &mut lets {
            ast::for_each_name(each.body, &mut |name| {
                if let Some(Meaning::Let(id)) = self.meaning(name) {
                    each.unvisited.push((id.index() - first, name.span));
                }
            });
        }
        self.table.lets = vec![Expr::TRUE; lets.len()];
        for root in 0..lets.len() {
            self.lower_from(root, &mut lets);
        }
    }

    fn declare_let(&mut self, name: &'a Name) -> bool {
        if let Some(meaning) = self.meaning(name) {
            let other = if let Meaning::Item(_) = meaning { "an item" } else { "an input name" };
            let error = Finding::new(
                Code::NameClash,
                format!("{} is {other}, so it cannot also be a `let`", quote(&name.node)),
            );
            self.report_with_declaration(
                error.label(name.span, "a `let` here").advise("choose another name"),
                name,
                other,
            );
            return false;
        }
        let meaning = Meaning::Let(InputId::new(self.table.inputs.len()));
        self.table.inputs.push(name.node.clone());
        self.names.insert(&name.node, Declaration { meaning, span: Some(name.span) });
        true
    }

    /// Depth first, with a stack of its own, as a chain of lets may be long.
    fn lower_from(&mut self, root: usize, lets: &mut [Let]) {
        let mut path = vec![(root, lets[root].name.span)];
        while let Some(&(index, _)) = path.last() {
            if lets[index].progress == Progress::Lowered {
                path.pop();
                continue;
            }
            lets[index].progress = Progress::Open;
            match lets[index].unvisited.pop() {
                Some((read, span)) if lets[read].progress == Progress::Open => {
                    let links = path.iter().rev().take_while(|(other, _)| *other != read).take(MOST_LINKS);
                    let message = format!("{} depends on itself", quote(&lets[read].name.node));
                    let error = Finding::new(Code::LetCycle, message).label(span, "this closes the cycle");
                    let error = links.fold(error, |error, &(_, link)| error.label(link, "by way of this"));
                    self.report(error.advise("a `let` only names an expression; to count or remember, use an item"));
                    lets[index].unvisited.retain(|&(other, _)| other != read);
                }
                Some(read) => path.push(read),
                None => {
                    let id = InputId::new(self.table.first_let.index() + index);
                    let body = self.expr(lets[index].body, Context::Let);
                    self.table.lets[index] = body.clone();
                    self.lets
                        .insert(id, Expr::choice(Expr::Term(Term::IsGiven(id)), Expr::Term(Term::Input(id)), body));
                    lets[index].progress = Progress::Lowered;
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
