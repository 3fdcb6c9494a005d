//! Lowers the clauses of tiles, moves and `enter`.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::{Code, Span};
use crate::model::{Clause, Expr, Verb};
use crate::syntax::ast::{self, Action};

/// The keyword of a clause that describes a tile and is not applied in a step.
fn property(action: &Action) -> Option<&'static str> {
    match action {
        Action::Value(_) => Some("value"),
        Action::Blocks => Some("blocks"),
        Action::Ends => Some("ends"),
        Action::Slides => Some("slides"),
        _ => None,
    }
}

impl Lowering<'_> {
    pub fn tile_clauses(&mut self, written: &ast::Tile) {
        let id = self.tile_names[written.name.node.as_str()];
        let mut value: Option<Span> = None;
        for clause in &written.clauses {
            let tile = &mut self.table.tiles[id.index()];
            match clause.action {
                Action::Blocks => tile.blocks = true,
                Action::Ends => tile.ends = true,
                Action::Slides => tile.slides = true,
                Action::Value(_) => {
                    if let Some(first) = value.replace(clause.span) {
                        self.report(|this| {
                            this.error(Code::Repeated, "a tile has only one `value`", clause.span, "stated again here")
                                .label(this.sources.excerpt(first), "first stated here")
                        });
                    }
                }
                _ => {}
            }
        }
        self.table.tiles[id.index()].clauses = self.clauses(&written.clauses, Context::Tile(id));
    }

    pub fn clauses(&mut self, clauses: &[ast::Clause], context: Context) -> Vec<Clause> {
        clauses.iter().filter_map(|clause| self.clause(clause, context)).collect()
    }

    fn clause(&mut self, clause: &ast::Clause, context: Context) -> Option<Clause> {
        let on_tile = matches!(context, Context::Tile(_));
        self.check_placing(clause, on_tile);
        let (verb, expr) = match &clause.action {
            Action::Needs(condition) => (Verb::Needs, self.expr(condition, context)),
            Action::Costs(cost) => (Verb::Costs, self.expr(cost, context)),
            Action::Gives(given) => {
                (Verb::Gives(self.target(&given.item, context, "gives")), self.amount(given, context))
            }
            Action::Spends(spent) => {
                (Verb::Spends(self.target(&spent.item, context, "spends")), self.amount(spent, context))
            }
            Action::Sets(item, count) => (Verb::Sets(self.target(item, context, "sets")), self.expr(count, context)),
            Action::Toggles(item) => (Verb::Toggles(self.target(item, context, "toggles")), Expr::Number(1)),
            Action::Value(_) | Action::Blocks | Action::Ends | Action::Slides => return None,
        };
        let when = clause.when.as_ref().map_or(Expr::TRUE, |when| self.expr(when, context));
        let once = clause.once || on_tile && matches!(verb, Verb::Gives(_));
        Some(Clause { verb, expr, once, when, rule: self.rule(clause.span) })
    }

    fn check_placing(&mut self, clause: &ast::Clause, on_tile: bool) {
        let (message, label, help) = match property(&clause.action) {
            Some(word) if !on_tile => {
                (format!("`{word}` is for tiles alone"), "not a clause of a move", "put it on a `tile`")
            }
            Some(word) if clause.once || clause.when.is_some() => (
                format!("`{word}` takes neither `once` nor `if`"),
                "holds always or never",
                if word == "blocks" {
                    "for a tile that is shut only at times, write `needs not CONDITION`"
                } else {
                    "remove them, or use two tiles"
                },
            ),
            None if clause.once && !on_tile => (
                "`once` is for a tile's clauses alone".into(),
                "counts for each cell, and a move has none",
                "to allow a move once, write `hold token` and give the move `spends token`",
            ),
            _ => return,
        };
        self.refuse(Code::Misplaced, message, clause.span, label, help);
    }

    pub fn amount(&mut self, counted: &ast::Counted, context: Context) -> Expr {
        counted.amount.as_ref().map_or(Expr::Number(1), |amount| self.expr(&amount.node, context))
    }
}
