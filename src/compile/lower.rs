//! Lowers merged statements to a table. Names are declared first, since statements come in any order.

use super::doubts::Doubts;
use super::expressions::Context;
use super::tiles::Listing;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Sources, Span};
use crate::model::{
    Expr, Formula, GridStyle, Hold, InputId, ItemId, Layout, Place, PlaceId, Question, RuleId, Start, Table, TileId,
};
use crate::support::limits::MAX_REPORTED;
use crate::syntax::ast::{self, Line, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Lowered {
    pub table: Table,
    /// Where each rule was written, by its id.
    pub spans: Vec<Span>,
}

/// What a name that is not a tile's stands for.
#[derive(Clone, Copy)]
pub enum Meaning {
    Item(ItemId),
    Input(InputId),
    Let(InputId),
}

#[derive(Clone, Copy)]
pub struct Declaration {
    pub meaning: Meaning,
    /// `None` for a name that is built in.
    pub span: Option<Span>,
}

/// The table so far. After an error it holds a stand-in for whatever was wrong, so that checking can go on.
pub struct Lowering<'a> {
    pub sources: &'a Sources,
    pub doubts: &'a Doubts<'a>,
    pub table: Table,
    pub names: FxHashMap<&'a str, Declaration>,
    pub tile_names: FxHashMap<&'a str, TileId>,
    /// By tile id.
    pub listings: Vec<Listing>,
    /// For each family, the first tile that matches it.
    pub matched_by: FxHashMap<ItemId, TileId>,
    pub place_ids: FxHashMap<Place, PlaceId>,
    /// What each `let` stands for, unless it has a mistake.
    pub lets: FxHashMap<InputId, Expr>,
    /// The operands and operators that `let`, `next` and `on` have been spelt out into.
    pub expanded: usize,
    /// The names that only the `lines` in hand knows, by their number.
    pub locals: Vec<String>,
    spans: Vec<Span>,
    /// The messages about unknown names so far.
    unknown: FxHashSet<String>,
    findings: Vec<Finding>,
}

/// The table can be run only if no error was added to `findings`, and there are no `doubts`.
pub fn lower<'a>(
    statements: &[&'a Line<Statement>],
    sources: &'a Sources,
    doubts: &'a Doubts,
    findings: &mut Vec<Finding>,
) -> Lowered {
    let mut lowering = Lowering::new(sources, doubts);
    lowering.declare_inputs(statements);
    lowering.declare_tiles(statements);
    lowering.declare_items(statements);
    lowering.define_lets(statements);
    // These two look at the finished tiles, moves and question.
    let (late, early): (Vec<_>, Vec<_>) =
        statements.iter().partition(|line| matches!(line.node, Statement::Input(_) | Statement::Print { .. }));
    for line in early {
        lowering.statement(line);
    }
    lowering.default_move();
    for line in late {
        lowering.statement(line);
    }
    lowering.check_reachable();
    findings.append(&mut lowering.findings);
    Lowered { table: lowering.table, spans: lowering.spans }
}

impl<'a> Lowering<'a> {
    fn new(sources: &'a Sources, doubts: &'a Doubts) -> Self {
        let table = Table {
            identity: 0,
            name: String::new(),
            tiles: Vec::new(),
            glyphs: Default::default(),
            items: Vec::new(),
            inputs: vec!["height".into(), "width".into()],
            first_let: InputId::default(),
            lets: Vec::new(),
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
            layout: Layout::of_grid(GridStyle::Packed),
        };
        let built_in = |input| Declaration { meaning: Meaning::Input(input), span: None };
        Self {
            sources,
            doubts,
            table,
            names: FxHashMap::from_iter([("height", built_in(InputId::HEIGHT)), ("width", built_in(InputId::WIDTH))]),
            tile_names: FxHashMap::default(),
            listings: Vec::new(),
            matched_by: FxHashMap::default(),
            place_ids: FxHashMap::default(),
            lets: FxHashMap::default(),
            expanded: 0,
            locals: Vec::new(),
            spans: Vec::new(),
            unknown: FxHashSet::default(),
            findings: Vec::new(),
        }
    }

    fn statement(&mut self, line: &Line<Statement>) {
        let rule = self.rule(line.span);
        match &line.node {
            Statement::Ruleset { name, .. } => self.table.name = name.node.clone(),
            Statement::Tile(tile) => self.tile_clauses(tile),
            Statement::Move(written) => self.movement(written, rule),
            Statement::Start { every, place } => {
                let place = self.start_place(place);
                self.table.start = if *every { Start::AtEvery(place) } else { Start::At(place) };
                self.table.start_rule = rule;
            }
            Statement::Enter { place, clauses } => {
                self.table.start = match place {
                    Some(place) => Start::EnterAt(self.start_place(place)),
                    None => Start::FromBorder,
                };
                self.table.start_rule = rule;
                self.table.entry = self.clauses(clauses, Context::Step);
            }
            Statement::Hold(held) => {
                let amount = Formula { expr: self.amount(held, Context::Inputs("a `hold` amount")), rule };
                let slot = self.target(&held.item, Context::Goal, "hold").slot(0);
                self.table.holds.push(Hold { slot, amount });
            }
            Statement::Goal(goal) => {
                self.table.goal = Some(Formula { expr: self.expr(goal, Context::Goal).into_condition(), rule })
            }
            Statement::Budget(budget) => {
                self.table.budget = Some(Formula { expr: self.expr(budget, Context::Inputs("a `budget`")), rule });
            }
            Statement::Answer(question) => {
                self.table.question = self.question(question);
                self.table.question_rule = rule;
            }
            Statement::Print { answered, otherwise } => self.print(answered, otherwise.as_deref()),
            Statement::Input(parts) => self.layout(parts, line.span),
            Statement::Let(..) => {}
            Statement::Test(_) | Statement::Broken(_) => unreachable!("merging leaves these out"),
        }
    }

    fn question(&mut self, question: &ast::Question) -> Question {
        match question {
            ast::Question::Most(item) => Question::Most(self.stock(item, Context::Goal)),
            ast::Question::Reachable(item) => Question::Reachable(self.stock(item, Context::Goal)),
            ast::Question::LeastCost => Question::LeastCost,
            ast::Question::Solvable => Question::Solvable,
        }
    }

    /// A new rule, written at `span`.
    pub fn rule(&mut self, span: Span) -> RuleId {
        self.spans.push(span);
        RuleId::new(self.spans.len() - 1)
    }

    pub fn span(&self, rule: RuleId) -> Span {
        self.spans[rule.index()]
    }

    pub fn report(&mut self, finding: Finding) {
        self.findings.push(finding);
    }

    /// Reports an error with one label.
    pub fn refuse(&mut self, code: Code, message: &str, span: Span, label: &str, help: &str) {
        self.report(Finding::new(code, message).label(span, label).advise(help));
    }

    /// Starts the error for a name that is not declared, if it is worth one. A misspelt name is one mistake however
    /// often it is used. There is a limit because each suggestion costs a pass over all the names.
    pub fn unknown(&mut self, wanted: &str, name: &str) -> Option<Finding> {
        if self.doubts.may_declare(name) || self.unknown.len() > MAX_REPORTED {
            return None;
        }
        let message = format!("no {wanted} is named {}", quote(name));
        let is_new = self.unknown.insert(message.clone());
        if is_new { Some(Finding::new(Code::UnknownName, message)) } else { None }
    }

    /// Whether the table so far is what was written, with nothing left out and no stand-in.
    pub fn is_faithful(&self) -> bool {
        self.doubts.is_empty() && !self.findings.iter().any(Finding::is_error)
    }
}
