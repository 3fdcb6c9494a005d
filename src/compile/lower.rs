//! Lowers merged statements to a table. Names are declared first, since statements come in any order.

use super::doubts::Doubts;
use super::expressions::Context;
use super::tiles::Listing;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Sources, Span};
use crate::model::Reads;
use crate::model::{
    CellList, Expr, Formula, GridStyle, Hold, InputId, ItemId, Layout, Place, PlaceId, QueryId, Question, Requirement,
    RuleId, Start, Table, Term, TileId, VariableId,
};
use crate::support::limits::MAX_REPORTED;
use crate::syntax::ast::{self, Keyword, Line, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

pub struct Lowered {
    pub table: Table,
    /// Where each rule was written, by its id.
    pub spans: Vec<Span>,
}

/// What a name that is not a tile's stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Item(ItemId),
    Input(InputId),
    Let(InputId),
    /// By its position among the definitions.
    Spread(usize),
    Region(usize),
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
    /// The query of each spread and region, by its position among the definitions.
    pub fields: FxHashMap<usize, QueryId>,
    pub is_layered: bool,
    /// The place of `boxes`, with the condition that here is at it.
    pub first_boxes: Option<(Place, Expr)>,
    /// The names of the loops around the expression in hand, the innermost last.
    pub variables: Vec<(String, VariableId)>,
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
    lowering.is_layered =
        statements.iter().flat_map(|line| line.node.input_parts()).any(|part| part.node.layers().is_some());
    lowering.declare_inputs(statements);
    lowering.declare_tiles(statements);
    lowering.declare_items(statements);
    lowering.define_names(statements);
    // These two look at the finished tiles, moves and question.
    let (late, early): (Vec<_>, Vec<_>) =
        statements.iter().partition(|line| matches!(line.node, Statement::Input(_) | Statement::Print { .. }));
    for line in early {
        lowering.statement(line);
    }
    lowering.default_move();
    lowering.default_answer(statements);
    for line in late {
        lowering.statement(line);
    }
    lowering.note_what_plays_read();
    lowering.check_reachable();
    lowering.check_start(statements);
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
            start_facing: None,
            reads_facing: false,
            reads_cost: false,
            boxes: None,
            entry: Vec::new(),
            holds: Vec::new(),
            goal: None,
            budget: None,
            question: Question::Solvable,
            question_rule: RuleId::default(),
            answer: None,
            is_verdict: false,
            has_start: false,
            queries: Vec::new(),
            variables: Vec::new(),
            requirements: Vec::new(),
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
            fields: FxHashMap::default(),
            is_layered: false,
            first_boxes: None,
            variables: Vec::new(),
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
            Statement::Start { every, place, facing } => {
                self.table.start_facing = facing.as_ref().map(|facing| self.compass(facing));
                let place = self.start_place(place);
                self.table.start = if *every { Start::AtEvery(place) } else { Start::At(place) };
                self.table.start_rule = rule;
                self.table.has_start = true;
            }
            Statement::Enter { place, clauses } => {
                self.table.start = match place {
                    Some(place) => Start::EnterAt(self.start_place(place)),
                    None => Start::FromBorder,
                };
                self.table.start_rule = rule;
                self.table.has_start = true;
                self.table.entry = self.clauses(clauses, Context::Step);
            }
            Statement::Boxes(boxes) => self.boxes(boxes, rule),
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
                self.table.is_verdict = self.table.question == Question::Solvable;
            }
            Statement::AnswerExpression(answer) => self.answer(answer, rule),
            Statement::Require(condition, message) => {
                let condition = Formula { expr: self.expr(condition, Context::Answer).into_condition(), rule };
                self.table.requirements.push(Requirement { condition, message: message.clone() });
            }
            Statement::Print { answered, otherwise } => self.print(answered, otherwise.as_deref()),
            Statement::Input(parts) => self.layout(parts, line.span),
            Statement::Define(..) => {}
            Statement::Test(_) | Statement::Broken(_) => unreachable!("merging leaves these out"),
        }
    }

    fn question(&mut self, question: &ast::Question) -> Question {
        match question {
            ast::Question::Most(item) => Question::Most(self.stock(item, Context::Goal)),
            ast::Question::Reachable(item) => Question::Reachable(self.stock(item, Context::Goal)),
            ast::Question::LeastCost => Question::LeastCost,
            ast::Question::Solvable => Question::Solvable,
            ast::Question::Plays | ast::Question::CheapestPlays => unreachable!("these are parsed as expressions"),
        }
    }

    fn answer(&mut self, written: &ast::Expr, rule: RuleId) {
        let mut expr = self.expr(written, Context::Answer);
        self.table.is_verdict = self.is_solvable_question(&expr);
        if self.table.is_verdict {
            expr = Expr::choice(expr, Expr::TRUE, Expr::Never);
        }
        self.table.answer = Some(Formula { expr, rule });
        self.table.question_rule = rule;
    }

    fn note_what_plays_read(&mut self) {
        let (table, exprs) = (&self.table, self.table.rule_exprs());
        let reads = |wanted: Reads| exprs.iter().any(|expr| expr.reads(|term| term.reads() == wanted));
        let reads_facing = reads(Reads::Facing) || table.ways.iter().any(|way| way.facings.is_some());
        (self.table.reads_facing, self.table.reads_cost) = (reads_facing, reads(Reads::Cost));
    }

    /// With a `print`, `answer` may be left out.
    fn default_answer(&mut self, statements: &[&Line<Statement>]) {
        if statements.iter().all(|line| line.node.keyword() != Some(Keyword::Answer)) {
            let print = statements.iter().find(|line| line.node.keyword() == Some(Keyword::Print));
            let rule = self.rule(print.map_or(Span::default(), |print| print.span));
            self.answer(&Expr::Number(1), rule);
        }
    }

    /// A start is needed only by a question that has no `from`.
    fn check_start(&mut self, statements: &[&Line<Statement>]) {
        let Some(header) = statements.iter().rfind(|line| matches!(line.node, Statement::Ruleset { .. })) else {
            return;
        };
        if self.table.has_start {
            return;
        }
        let table = &self.table;
        let needs_it = |term: &Term| term.query().is_some_and(|id| table.queries[id.index()].reads.needs_start);
        let is_needed = table.answer.is_none() || table.asking_exprs().iter().any(|expr| expr.reads(needs_it));
        if is_needed && !self.doubts.may_state(Keyword::Start) && !self.doubts.may_state(Keyword::Enter) {
            let message = "the rules do not say where a play begins";
            let help = "add `start at TILE`, `start at (1, 1)` or `enter from border`, or give each question a `from`";
            self.refuse(Code::MissingStatement, message, header.span, "has no `start` or `enter`", help);
        }
        self.table.start = Start::At(self.place_id(Place::Listed(CellList::From), header.span));
        self.table.start_rule = self.rule(header.span);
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
