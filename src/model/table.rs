//! The rule table: a ruleset with every name resolved and checked, so that an engine can run it as it is.

use super::{
    Aspect, Case, Cell, CellList, Direction, Expr, Folding, Glyph, GlyphId, Glyphs, InputId, ItemId, Layout, MoveId,
    Numbers, PlaceId, Problem, Put, Query, RuleId, Term, TileId, WayId,
};
use super::{Field, Layers};
use enumset::EnumSet;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Table {
    /// Equal for tables compiled from the same text, which can therefore share cases.
    pub identity: u64,
    pub name: String,
    pub tiles: Vec<Tile>,
    pub glyphs: Arc<Glyphs>,
    pub items: Vec<Item>,
    /// The names that can be given a value: `height` and `width`, the other input names, and then the lets.
    pub inputs: Vec<String>,
    pub first_let: InputId,
    /// What each `let` stands for. Its uses are spelt out, so this is only for printing.
    pub lets: Vec<Expr>,
    pub places: Vec<(Place, RuleId)>,
    pub moves: Vec<Move>,
    /// The ways of all moves, an offset to each.
    pub ways: Vec<Way>,
    pub start: Start,
    pub start_rule: RuleId,
    pub start_facing: Option<Direction>,
    /// Whether the way that a walker faces is part of the state.
    pub reads_facing: bool,
    pub reads_cost: bool,
    pub boxes: Option<Boxes>,
    /// The clauses of `enter`.
    pub entry: Vec<Clause>,
    pub holds: Vec<Hold>,
    pub goal: Option<Formula>,
    pub budget: Option<Formula>,
    /// Where there is an `answer` expression this is `Solvable`, for the tools that play the rules.
    pub question: Question,
    pub question_rule: RuleId,
    /// Unless the answer is just the question.
    pub answer: Option<Formula>,
    /// Whether it prints as `yes` or `no`.
    pub is_verdict: bool,
    /// If not, `start` is at no cell.
    pub has_start: bool,
    /// Each comes after those that it reads.
    pub queries: Vec<Query>,
    /// The new names of loops, by variable id.
    pub variables: Vec<String>,
    pub requirements: Vec<Requirement>,
    pub print: Option<Print>,
    pub layout: Layout,
}

#[derive(Clone, Debug, Default)]
pub struct Tile {
    pub name: String,
    /// Of a number tile, only those that are listed.
    pub glyphs: Vec<GlyphId>,
    pub numbers: Vec<Numbers>,
    /// Red, green and blue.
    pub colour: Option<[u8; 3]>,
    pub clauses: Vec<Clause>,
    pub blocks: bool,
    pub ends: bool,
    pub slides: bool,
    pub rule: RuleId,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub name: String,
    pub is_family: bool,
}

/// One count: a plain item, at ordinal 0, or one member of a family.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot {
    pub item: ItemId,
    pub ordinal: u32,
}

/// An item as a rule names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Stock {
    One(Slot),
    Family(ItemId),
    Matching(ItemId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Tile(TileId),
    Glyph(GlyphId),
    Border,
    Outside,
    /// The row of the stack and the column, from 1. They read no play, and under `at` only input names.
    Cell([Expr; 2]),
    /// The cells at which a condition holds. It reads no play, and is never under `at`.
    Where(Expr),
    /// A place of the question that is being asked.
    Listed(CellList),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Clause {
    pub verb: Verb,
    /// The condition, amount, new count or cost.
    pub expr: Expr,
    /// Set for every pickup.
    pub once: bool,
    /// The condition after `if`; true if there is none.
    pub when: Expr,
    pub rule: RuleId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Verb {
    Needs,
    Costs,
    After,
    Gives(Stock),
    Spends(Stock),
    Sets(Stock),
    Toggles(Stock),
}

#[derive(Clone, Debug)]
pub struct Move {
    pub clauses: Vec<Clause>,
    pub rule: RuleId,
}

#[derive(Clone, Debug)]
pub struct Way {
    pub of: MoveId,
    pub shape: Shape,
    /// The N of `by N` or `within N`; otherwise 1.
    pub reach: Expr,
    /// If it is one of the directions of a `forward`, `left`, `right` or `back`, the facings from which it is taken. It is
    /// taken from no facing too, and on a slide.
    pub facings: Option<EnumSet<Direction>>,
}

#[derive(Clone, Debug)]
pub struct Boxes {
    pub place: PlaceId,
    pub over: Option<PlaceId>,
    pub clauses: Vec<Clause>,
    pub rule: RuleId,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Layers, rows and columns, over input names.
    Offset([Expr; 3]),
    Within,
    Twin(TileId),
    /// From a cell where this is true, to any other where it is equal.
    TwinBy(Expr),
    Wait,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Start {
    At(PlaceId),
    AtEvery(PlaceId),
    EnterAt(PlaceId),
    FromBorder,
}

#[derive(Clone, Debug)]
pub struct Hold {
    pub slot: Slot,
    pub amount: Formula,
}

/// An expression that is a rule by itself.
#[derive(Clone, Debug)]
pub struct Formula {
    pub expr: Expr,
    pub rule: RuleId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Most(Stock),
    Reachable(Stock),
    LeastCost,
    Solvable,
}

#[derive(Clone, Debug)]
pub struct Print {
    pub answered: Vec<Piece>,
    pub otherwise: Option<Vec<Piece>>,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Number(Formula),
    Route,
    /// The values of an aggregate, with this between them.
    List(Formula, char),
    Grid(GridText, RuleId),
}

#[derive(Clone, Debug)]
pub enum GridText {
    /// The cells, once these changes are made.
    Cells(Vec<Put>),
    Numbers(Expr),
}

#[derive(Clone, Debug)]
pub struct Requirement {
    pub condition: Formula,
    pub message: Option<String>,
}

impl Place {
    /// The cell that here is on.
    pub fn here() -> Self {
        Self::Cell([Aspect::StackRow, Aspect::Column].map(|aspect| Expr::Term(Term::Here(aspect))))
    }

    pub fn exprs(&self) -> &[Expr] {
        match self {
            Self::Cell(coordinates) => coordinates,
            Self::Where(condition) => std::slice::from_ref(condition),
            Self::Tile(_) | Self::Glyph(_) | Self::Border | Self::Outside | Self::Listed(_) => &[],
        }
    }
}

impl Stock {
    pub fn item(self) -> ItemId {
        match self {
            Self::One(Slot { item, .. }) | Self::Family(item) | Self::Matching(item) => item,
        }
    }

    /// What this means in the clause of a glyph at `ordinal`.
    pub fn at(self, ordinal: u32) -> Self {
        if let Self::Matching(item) = self { Self::One(Slot { item, ordinal }) } else { self }
    }

    /// The one count that an effect on this changes, in the clause of a glyph at `ordinal`.
    pub fn slot(self, ordinal: u32) -> Slot {
        if let Self::One(slot) = self { slot } else { Slot { item: self.item(), ordinal } }
    }

    pub fn covers(self, slot: Slot) -> bool {
        if let Self::One(only) = self { only == slot } else { self.item() == slot.item }
    }
}

impl Slot {
    /// The two names under which a rule can read this count.
    pub fn stocks(self) -> [Stock; 2] {
        [Stock::One(self), Stock::Family(self.item)]
    }
}

impl Verb {
    pub fn target(self) -> Option<Stock> {
        match self {
            Self::Needs | Self::Costs | Self::After => None,
            Self::Gives(stock) | Self::Spends(stock) | Self::Sets(stock) | Self::Toggles(stock) => Some(stock),
        }
    }

    pub fn at(self, ordinal: u32) -> Self {
        match self {
            Self::Needs | Self::Costs | Self::After => self,
            Self::Gives(stock) => Self::Gives(stock.at(ordinal)),
            Self::Spends(stock) => Self::Spends(stock.at(ordinal)),
            Self::Sets(stock) => Self::Sets(stock.at(ordinal)),
            Self::Toggles(stock) => Self::Toggles(stock.at(ordinal)),
        }
    }

    /// Whether its expression adds to the cost, and so refuses the step if it is `never`.
    pub fn is_price(self) -> bool {
        matches!(self, Self::Costs | Self::After)
    }

    /// The count that this effect leaves, or `None` if too few are held to spend.
    pub fn change(self, count: i64, amount: i64) -> Result<Option<i64>, Problem> {
        match self {
            Self::Gives(_) | Self::Spends(_) if amount < 0 => Err(Problem::NegativeAmount(amount)),
            Self::Gives(_) => count.checked_add(amount).map(Some).ok_or(Problem::Overflow),
            Self::Spends(_) => Ok((count >= amount).then(|| count - amount)),
            Self::Sets(_) if amount < 0 => Err(Problem::NegativeCount(amount)),
            Self::Sets(_) => Ok(Some(amount)),
            Self::Toggles(_) => Ok(Some((count == 0).into())),
            Self::Needs | Self::Costs | Self::After => Ok(Some(count)),
        }
    }
}

impl Clause {
    pub fn reads(&self, wanted: impl Fn(&Term) -> bool) -> bool {
        self.expr.reads(&wanted) || self.when.reads(&wanted)
    }

    pub fn is_unconditional(&self) -> bool {
        self.when.constant().is_some_and(|truth| truth != 0)
    }

    pub fn fold(&self, folding: Folding, replace: &mut dyn FnMut(&Term) -> Expr) -> Self {
        Self { expr: self.expr.fold(folding, replace), when: self.when.fold(folding, replace), ..*self }
    }

    /// The count that it changes, once `matching` is settled.
    pub fn slot(&self) -> Option<Slot> {
        self.verb.target().map(|stock| stock.slot(0))
    }

    /// The whole condition of a `needs`: `needs A if B` is `not B or A`.
    pub fn gate(&self) -> Expr {
        if self.is_unconditional() {
            return self.expr.clone();
        }
        Expr::Or(vec![Expr::Not(Box::new(self.when.clone())), self.expr.clone()])
    }
}

impl Tile {
    /// Each pickup, with the item that it gives.
    pub fn pickups(&self) -> impl Iterator<Item = (&Clause, Stock)> {
        self.clauses
            .iter()
            .filter_map(|clause| if let Verb::Gives(stock) = clause.verb { Some((clause, stock)) } else { None })
    }

    /// Whether a clause picks a member of a family by the glyph's ordinal.
    pub fn matches(&self) -> bool {
        let reads_member = |term: &Term| matches!(term, Term::Held(Stock::Matching(_)) | Term::All(Stock::Matching(_)));
        self.clauses
            .iter()
            .any(|clause| matches!(clause.verb.target(), Some(Stock::Matching(_))) || clause.reads(reads_member))
    }

    /// Whether it can refuse a step without being a wall.
    pub fn is_gate(&self) -> bool {
        !self.blocks && self.clauses.iter().any(|clause| matches!(clause.verb, Verb::Needs | Verb::Spends(_)))
    }

    /// Whether stepping on it does nothing at all.
    pub fn is_plain(&self) -> bool {
        self.clauses.is_empty() && !(self.blocks || self.ends || self.slides)
    }
}

impl Way {
    pub fn is_taken_from(&self, facing: Option<Direction>) -> bool {
        self.facings.zip(facing).is_none_or(|(facings, facing)| facings.contains(facing))
    }
}

impl Start {
    pub fn place(self) -> Option<PlaceId> {
        match self {
            Self::At(place) | Self::AtEvery(place) | Self::EnterAt(place) => Some(place),
            Self::FromBorder => None,
        }
    }

    pub fn is_outside(self) -> bool {
        matches!(self, Self::EnterAt(_) | Self::FromBorder)
    }
}

impl Table {
    pub fn tile_of(&self, glyph: GlyphId) -> &Tile {
        &self.tiles[self.glyphs.get(glyph).tile.index()]
    }

    pub fn glyph_at(&self, case: &Case, cell: Cell) -> Glyph {
        self.glyphs.get(case.grid.glyph(cell))
    }

    pub fn tile_at(&self, case: &Case, cell: Cell) -> &Tile {
        self.tile_of(case.grid.glyph(cell))
    }

    pub fn move_of(&self, way: WayId) -> &Move {
        &self.moves[self.ways[way.index()].of.index()]
    }

    pub fn way_ids(&self) -> impl Iterator<Item = WayId> + use<> {
        (0..self.ways.len()).map(WayId::new)
    }

    pub fn input_named(&self, name: &str) -> Option<InputId> {
        self.inputs.iter().position(|known| known == name).map(InputId::new)
    }

    pub fn is_let(&self, input: InputId) -> bool {
        input >= self.first_let
    }

    /// Whether it asks one plain question, and has no field or aggregate.
    pub fn is_only_played(&self) -> bool {
        self.answer.is_none() && self.queries.is_empty()
    }

    /// Whether the text is all there is to say, as where `answer` is left out.
    pub fn only_prints(&self) -> bool {
        self.print.is_some() && self.answer.as_ref().is_some_and(|answer| answer.expr == Expr::Number(1))
    }

    /// Whether a rule reads `cost`, or is an `after`.
    pub fn is_timed(&self) -> bool {
        self.reads_cost || self.clauses().any(|clause| clause.verb == Verb::After)
    }

    pub fn prints_route(&self) -> bool {
        self.print.iter().flat_map(|print| &print.answered).any(|piece| matches!(piece, Piece::Route))
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        let tiles = self.tiles.iter().flat_map(|tile| &tile.clauses);
        tiles
            .chain(self.moves.iter().flat_map(|each| &each.clauses))
            .chain(&self.entry)
            .chain(self.boxes.iter().flat_map(|boxes| &boxes.clauses))
    }

    /// The expressions that decide which plays there are, and which count.
    pub fn rule_exprs(&self) -> Vec<&Expr> {
        let mut exprs: Vec<&Expr> = self.clauses().flat_map(|clause| [&clause.expr, &clause.when]).collect();
        for way in &self.ways {
            exprs.push(&way.reach);
            match &way.shape {
                Shape::Offset(offset) => exprs.extend(offset),
                Shape::TwinBy(field) => exprs.push(field),
                Shape::Within | Shape::Twin(_) | Shape::Wait => {}
            }
        }
        exprs.extend(self.places.iter().flat_map(|(place, _)| place.exprs()));
        let held = self.holds.iter().map(|hold| &hold.amount);
        exprs.extend(self.goal.iter().chain(&self.budget).chain(held).map(|formula| &formula.expr));
        exprs
    }

    pub fn pieces(&self) -> impl Iterator<Item = &Piece> {
        self.print.iter().flat_map(|print| print.answered.iter().chain(print.otherwise.iter().flatten()))
    }

    /// The expressions of `answer`, `print` and `require`.
    pub fn asking_exprs(&self) -> Vec<&Expr> {
        let required = self.requirements.iter().map(|requirement| &requirement.condition);
        let mut exprs: Vec<&Expr> = self.answer.iter().chain(required).map(|formula| &formula.expr).collect();
        for piece in self.pieces() {
            match piece {
                Piece::Number(Formula { expr, .. }) | Piece::List(Formula { expr, .. }, _) => exprs.push(expr),
                Piece::Grid(GridText::Numbers(expr), _) => exprs.push(expr),
                Piece::Grid(GridText::Cells(changes), _) => exprs.extend(changes.iter().flat_map(Put::exprs)),
                Piece::Text(_) | Piece::Route => {}
            }
        }
        exprs
    }

    /// Visits a term, and the numbers that it reads if it is a query.
    pub fn visit_within(&self, term: &Term, visit: &mut dyn FnMut(&Term)) {
        visit(term);
        term.query().iter().flat_map(|id| &self.queries[id.index()].reads.numbers).for_each(visit);
    }

    /// Visits every term that can change an answer or the line that prints it.
    pub fn for_each_term(&self, visit: &mut dyn FnMut(&Term)) {
        for expr in self.rule_exprs().into_iter().chain(self.asking_exprs()) {
            expr.for_each_term(&mut |term| self.visit_within(term, visit));
        }
    }

    /// For each input name, whether any rule reads it.
    pub fn inputs_read(&self) -> Vec<bool> {
        let mut read = vec![false; self.inputs.len()];
        self.for_each_term(&mut |term| {
            if let Term::Input(input) = term {
                read[input.index()] = true;
            }
        });
        read
    }

    /// The `depth` of `line depth` and `grid layers depth`. A bare grid gives it its value.
    pub fn depth_input(&self) -> Option<InputId> {
        let Layers::Counted(count) = &self.layout.layers else { return None };
        let is_count = |field: &&Field| !field.sizes_grid() && count.expr == Expr::Term(Term::Input(field.input));
        self.layout.fields().find(is_count).map(|field| field.input)
    }
}
