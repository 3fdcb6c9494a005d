//! Lowers the clauses of tiles, moves and `enter`.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::words::{did_you_mean, list, quote};
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Clause, Expr, Verb};
use crate::syntax::ast::{self, Action};

const COLOURS: [(&str, u32); 12] = [
    ("black", 0x1a1a1a),
    ("white", 0xffffff),
    ("grey", 0x8c8c8c),
    ("red", 0xd93434),
    ("orange", 0xf08a1e),
    ("yellow", 0xf2d024),
    ("green", 0x3ba346),
    ("cyan", 0x2bbfd0),
    ("blue", 0x3069dc),
    ("purple", 0x8e4bcf),
    ("pink", 0xf286b8),
    ("brown", 0x8a5a2e),
];

pub fn colour_names() -> impl Iterator<Item = &'static str> {
    COLOURS.iter().map(|&(name, _)| name)
}

/// The name of a colour, if it has one.
pub fn colour_name([red, green, blue]: [u8; 3]) -> Option<&'static str> {
    COLOURS.iter().find(|&&(_, code)| code == u32::from_be_bytes([0, red, green, blue])).map(|&(name, _)| name)
}

/// The keyword of a clause that describes a tile and is not applied in a step.
fn property(action: &Action) -> Option<&'static str> {
    match action {
        Action::Value(_) => Some("value"),
        Action::Blocks => Some("blocks"),
        Action::Ends => Some("ends"),
        Action::Slides => Some("slides"),
        Action::Colour(_) => Some("colour"),
        _ => None,
    }
}

impl Lowering<'_> {
    pub fn tile_clauses(&mut self, written: &ast::Tile) {
        let id = self.tile_names[written.name.node.as_str()];
        let mut value: Option<Span> = None;
        let mut colour: Option<Span> = None;
        for clause in &written.clauses {
            let tile = &mut self.table.tiles[id.index()];
            match clause.action {
                Action::Blocks => tile.blocks = true,
                Action::Ends => tile.ends = true,
                Action::Slides => tile.slides = true,
                Action::Colour(ref name) => {
                    self.table.tiles[id.index()].colour = self.colour(name);
                    if let Some(first) = colour.replace(clause.span) {
                        self.report(Finding::repeated("a tile has only one `colour`", first, clause.span));
                    }
                }
                Action::Value(_) => {
                    if let Some(first) = value.replace(clause.span) {
                        self.report(Finding::repeated("a tile has only one `value`", first, clause.span));
                    }
                }
                _ => {}
            }
        }
        self.table.tiles[id.index()].clauses = self.clauses(&written.clauses, Context::Tile(id));
    }

    fn colour(&mut self, ast::Name { node: name, span }: &ast::Name) -> Option<[u8; 3]> {
        let is_hexadecimal = |digits: &&str| digits.len() == 6 && digits.bytes().all(|digit| digit.is_ascii_hexdigit());
        let code = match name.strip_prefix('#').filter(is_hexadecimal) {
            Some(digits) => u32::from_str_radix(digits, 16).ok(),
            None => COLOURS.iter().find(|(known, _)| known == name).map(|&(_, code)| code),
        };
        if code.is_none() {
            let names = COLOURS.map(|(name, _)| name);
            let all = || format!("write `\"#rrggbb\"` or one of {}", list(names.map(quote), "and"));
            let help = did_you_mean(name, names).unwrap_or_else(all);
            self.refuse(Code::UnknownName, &format!("{} is not a colour", quote(name)), *span, "no such colour", &help);
        }
        code.map(|code| [16, 8, 0].map(|shift| (code >> shift) as u8))
    }

    pub fn clauses(&mut self, clauses: &[ast::Clause], context: Context) -> Vec<Clause> {
        clauses.iter().filter_map(|clause| self.clause(clause, context)).collect()
    }

    fn clause(&mut self, clause: &ast::Clause, context: Context) -> Option<Clause> {
        self.check_placing(clause, context);
        let (verb, expr) = match &clause.action {
            Action::Needs(condition) => (Verb::Needs, self.expr(condition, context).into_condition()),
            Action::Costs(cost) => (Verb::Costs, self.expr(cost, context)),
            Action::After(cost) => (Verb::After, self.expr(cost, context)),
            Action::Gives(given) => {
                (Verb::Gives(self.target(&given.item, context, "gives")), self.amount(given, context))
            }
            Action::Spends(spent) => {
                (Verb::Spends(self.target(&spent.item, context, "spends")), self.amount(spent, context))
            }
            Action::Sets(item, count) => (Verb::Sets(self.target(item, context, "sets")), self.expr(count, context)),
            Action::Toggles(item) => (Verb::Toggles(self.target(item, context, "toggles")), Expr::Number(1)),
            Action::Value(_) | Action::Blocks | Action::Ends | Action::Slides | Action::Colour(_) => return None,
        };
        let when = clause.when.as_ref().map_or(Expr::TRUE, |when| self.expr(when, context).into_condition());
        let is_pickup = matches!((context, verb), (Context::Tile(_), Verb::Gives(_)));
        let once = clause.once || is_pickup;
        Some(Clause { verb, expr, once, when, rule: self.rule(clause.span) })
    }

    fn check_placing(&mut self, clause: &ast::Clause, context: Context) {
        let on_tile = matches!(context, Context::Tile(_));
        let misplaced = |message: &str, label: &str| Finding::new(Code::Misplaced, message).label(clause.span, label);
        self.report(match property(&clause.action) {
            Some(word) if !on_tile => misplaced(&format!("`{word}` is for tiles alone"), "not a clause of a move")
                .advise("put it on a `tile`"),
            Some(word) if clause.once || clause.when.is_some() => {
                let help = match clause.action {
                    Action::Blocks => "for a tile that is shut only at times, write `needs not CONDITION`",
                    _ => "remove them, or use two tiles",
                };
                misplaced(&format!("`{word}` takes neither `once` nor `if`"), "holds always or never").advise(help)
            }
            None if clause.once && !on_tile => {
                misplaced("`once` is for a tile's clauses alone", "counts for each cell, and a move has none")
                    .advise("to allow a move once, write `hold token` and give the move `spends token`")
            }
            _ => return,
        });
    }

    pub fn amount(&mut self, counted: &ast::Counted, context: Context) -> Expr {
        counted.amount.as_ref().map_or(Expr::Number(1), |amount| self.expr(&amount.node, context))
    }
}
