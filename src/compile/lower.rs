//! Lowers merged statements to a table. Names are declared first, since statements come in any order.

use super::Lowered;
use super::expressions::Context;
use crate::diagnostic::{Code, Diagnostic, Sources, Span};
use crate::model::{
    Direction, Expr, Formula, Hold, InputId, ItemId, Layout, Move, MoveId, Place, PlaceId, Question, RuleId, Shape,
    Start, Table, TileId, Way,
};
use crate::support::limits::MAX_REPORTED;
use crate::syntax::ast::{self, Spanned, Statement};
use rustc_hash::FxHashMap;

/// What a name that is not a tile's stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Item(ItemId),
    Input(InputId),
}

/// The table so far. After an error it holds a stand-in for whatever was wrong, so that checking can go on.
pub struct Lowering<'a> {
    pub sources: &'a Sources,
    pub table: Table,
    pub spans: Vec<Span>,
    /// Each with where it was first declared, unless it is built in.
    pub names: FxHashMap<&'a str, (Meaning, Option<Span>)>,
    pub tile_names: FxHashMap<&'a str, TileId>,
    /// For each tile, the length of its list of glyphs, and where that is written.
    pub lists: Vec<(u32, Span)>,
    /// For each family, the first tile that matches it.
    pub matched_by: FxHashMap<ItemId, TileId>,
    pub place_ids: FxHashMap<Place, PlaceId>,
    errors: Vec<Diagnostic>,
}

pub fn lower<'a>(statements: &[&'a Spanned<Statement>], sources: &'a Sources) -> Result<Lowered, Vec<Diagnostic>> {
    let mut lowering = Lowering::new(sources);
    lowering.declare_inputs(statements);
    lowering.declare_tiles(statements);
    lowering.declare_items(statements);
    for statement in statements {
        lowering.statement(statement);
    }
    if lowering.table.moves.is_empty() {
        let ways = [Spanned {
            node: ast::Way::Named(Direction::ALL.map(|way| (way.offset().rows, way.offset().columns)).into()),
            span: Span::default(),
        }];
        lowering.movement(&ways, None, &[], lowering.table.start_rule);
    }
    // These depend on the finished tiles, moves and question.
    for statement in statements {
        match &statement.node {
            Statement::Input(parts) => lowering.layout(parts, statement.span),
            Statement::Print { answered, otherwise } => lowering.print(answered, otherwise.as_deref()),
            _ => {}
        }
    }
    lowering.check_reachable();
    let Lowering { table, spans, errors, .. } = lowering;
    if errors.is_empty() { Ok(Lowered { table, spans }) } else { Err(errors) }
}

impl<'a> Lowering<'a> {
    fn new(sources: &'a Sources) -> Self {
        let table = Table {
            identity: 0,
            name: String::new(),
            tiles: Vec::new(),
            glyphs: Default::default(),
            items: Vec::new(),
            inputs: vec!["height".into(), "width".into()],
            places: Vec::new(),
            moves: Vec::new(),
            ways: Vec::new(),
            start: Start::FromBorder,
            start_rule: RuleId::default(),
            entry: Vec::new(),
            holds: Vec::new(),
            goal: None,
            budget: None,
            question: Question::Solvable,
            question_rule: RuleId::default(),
            print: None,
            layout: Layout::bare(),
        };
        let sizes = [("height", InputId::HEIGHT), ("width", InputId::WIDTH)];
        Self {
            sources,
            table,
            spans: Vec::new(),
            names: sizes.into_iter().map(|(name, input)| (name, (Meaning::Input(input), None))).collect(),
            tile_names: FxHashMap::default(),
            lists: Vec::new(),
            matched_by: FxHashMap::default(),
            place_ids: FxHashMap::default(),
            errors: Vec::new(),
        }
    }

    pub fn rule(&mut self, span: Span) -> RuleId {
        self.spans.push(span);
        RuleId::new(self.spans.len() - 1)
    }

    pub fn error(&self, code: Code, message: impl AsRef<str>, span: Span, label: impl AsRef<str>) -> Diagnostic {
        Diagnostic::new(code, message).label(self.sources.excerpt(span), label)
    }

    /// Keeps an error. It is built only while there is room to show it, since wording one scans the file.
    pub fn report(&mut self, build: impl FnOnce(&Self) -> Diagnostic) {
        if self.errors.len() <= 4 * MAX_REPORTED {
            let error = build(self);
            // One misspelt name is one mistake, however often it is used.
            if error.kind() != Code::UnknownName || self.errors.iter().all(|known| known.message() != error.message()) {
                self.errors.push(error);
            }
        }
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    pub fn refuse(&mut self, code: Code, message: impl AsRef<str>, span: Span, label: &str, help: impl AsRef<str>) {
        self.report(|this| this.error(code, message, span, label).advise(help));
    }

    fn statement(&mut self, Spanned { node, span }: &Spanned<Statement>) {
        let rule = self.rule(*span);
        match node {
            Statement::Ruleset { name, .. } => self.table.name = name.node.clone(),
            Statement::Tile(tile) => self.tile_clauses(tile),
            Statement::Move { ways, by, clauses } => self.movement(ways, by.as_ref(), clauses, rule),
            Statement::Start { every, place } => {
                let place = self.start_place(place);
                (self.table.start, self.table.start_rule) =
                    (if *every { Start::AtEvery(place) } else { Start::At(place) }, rule);
            }
            Statement::Enter { place, clauses } => {
                self.table.start =
                    place.as_ref().map_or(Start::FromBorder, |place| Start::EnterAt(self.start_place(place)));
                self.table.start_rule = rule;
                self.table.entry = self.clauses(clauses, Context::Step);
            }
            Statement::Hold(held) => {
                let amount = Formula { expr: self.amount(held, Context::Inputs("a `hold` amount")), rule };
                let slot = self.target(&held.item, Context::Goal, "hold").slot(0);
                self.table.holds.push(Hold { slot, amount });
            }
            Statement::Goal(goal) => self.table.goal = Some(Formula { expr: self.expr(goal, Context::Goal), rule }),
            Statement::Budget(budget) => {
                self.table.budget = Some(Formula { expr: self.expr(budget, Context::Inputs("a `budget`")), rule });
            }
            Statement::Answer(question) => {
                self.table.question_rule = rule;
                self.table.question = match question {
                    ast::Question::Most(item) => Question::Most(self.stock(item, Context::Goal)),
                    ast::Question::Reachable(item) => Question::Reachable(self.stock(item, Context::Goal)),
                    ast::Question::LeastCost => Question::LeastCost,
                    ast::Question::Solvable => Question::Solvable,
                };
            }
            Statement::Print { .. } | Statement::Input(_) => {}
        }
    }

    fn movement(
        &mut self,
        ways: &[Spanned<ast::Way>],
        by: Option<&Spanned<ast::Expr>>,
        clauses: &[ast::Clause],
        rule: RuleId,
    ) {
        let of = MoveId::new(self.table.moves.len());
        let times = by.map_or(Expr::Number(1), |by| self.expr(&by.node, Context::Reach));
        for way in ways {
            let offset = |offset: [Expr; 2]| (Shape::Offset(offset), times.clone());
            let lowered = match &way.node {
                ast::Way::Named(offsets) => {
                    offsets.iter().map(|&(rows, columns)| offset([rows, columns].map(Expr::Number))).collect()
                }
                ast::Way::Offset(parts) => {
                    vec![offset(parts.each_ref().map(|part| self.expr(part, Context::Inputs("an offset"))))]
                }
                ast::Way::Within(reach) => vec![(Shape::Within, self.expr(&reach.node, Context::Reach))],
                ast::Way::Twin(tile) => vec![(Shape::Twin(self.tile_named(&tile.node, tile.span)), Expr::Number(1))],
                ast::Way::Wait => vec![(Shape::Wait, Expr::Number(1))],
            };
            if let Some(by) = by.filter(|_| !matches!(lowered[0].0, Shape::Offset(_))) {
                self.report(|this| {
                    this.error(Code::Misplaced, "`by` goes only with offsets", by.span, "multiplies an offset")
                        .label(this.sources.excerpt(way.span), "not an offset")
                        .advise("give this way a `move` statement of its own")
                });
            }
            self.table.ways.extend(lowered.into_iter().map(|(shape, reach)| Way { of, shape, reach }));
        }
        let clauses = self.clauses(clauses, Context::Step);
        self.table.moves.push(Move { clauses, rule });
    }
}
