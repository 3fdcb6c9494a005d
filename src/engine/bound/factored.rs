//! The rules with a case's numbers put in, and with each part that reads only one cell taken out as a **formula**.
//!
//! A formula is worked out once for each cell, and the rules then read it as a field. What a glyph settles is left in
//! place, as that is worked out once for each kind anyway.

use super::kind::is_per_cell;
use crate::model::{
    Aspect, Case, Clause, Comparison, Expr, FieldId, Folding, Place, Problem, Reads, Table, Term, TileId, Verb,
};
use crate::model::{FieldValues, QueryId};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CellFormula {
    /// It reads only here and other cells, and is never `never`.
    pub expr: Expr,
    /// The one tile on which it is read, if there is just one.
    pub tile: Option<TileId>,
}

#[derive(Default)]
pub struct Factored {
    /// The clauses of each tile and of each move.
    pub tiles: Vec<Vec<Clause>>,
    pub moves: Vec<Vec<Clause>>,
    pub entry: Vec<Clause>,
    /// Those of `boxes`.
    pub push: Vec<Clause>,
    /// The spreads that have been worked out. A step reads one as quickly as it would a formula.
    pub spreads: Vec<QueryId>,
    pub goal: Option<Expr>,
    /// By way.
    pub reaches: Vec<Expr>,
    /// By field.
    pub formulas: Vec<CellFormula>,
}

struct Factoring<'a> {
    table: &'a Table,
    case: &'a Case,
    fields: FxHashMap<CellFormula, FieldId>,
    formulas: Vec<CellFormula>,
}

impl Factored {
    pub fn new(table: &Table, case: &Case) -> Self {
        let mut factoring = Factoring { table, case, fields: FxHashMap::default(), formulas: Vec::new() };
        let tiles = table.tiles.iter().enumerate();
        Self {
            tiles: tiles.map(|(index, tile)| factoring.clauses(&tile.clauses, Some(TileId::new(index)))).collect(),
            moves: table.moves.iter().map(|each| factoring.clauses(&each.clauses, None)).collect(),
            entry: factoring.clauses(&table.entry, None),
            push: table.boxes.as_ref().map_or(Vec::new(), |boxes| factoring.clauses(&boxes.clauses, None)),
            spreads: factoring.spreads(),
            goal: table.goal.as_ref().map(|goal| factoring.expr(&goal.expr, None)),
            reaches: table.ways.iter().map(|way| factoring.expr(&way.reach, None)).collect(),
            formulas: factoring.formulas,
        }
    }

    pub fn travel_clauses(&self) -> impl Iterator<Item = &Clause> {
        self.moves.iter().flatten().chain(&self.entry).chain(&self.push)
    }

    pub fn exprs(&self) -> impl Iterator<Item = &Expr> {
        let clauses = self.tiles.iter().flatten().chain(self.travel_clauses());
        clauses.flat_map(|clause| [&clause.expr, &clause.when]).chain(&self.goal).chain(&self.reaches)
    }
}

impl Factoring<'_> {
    /// A cost that may be `never` is a gate too, so it gets one: later passes then need not know.
    fn clauses(&mut self, clauses: &[Clause], tile: Option<TileId>) -> Vec<Clause> {
        let mut factored = Vec::with_capacity(clauses.len());
        let mut gates = Vec::new();
        for clause in clauses {
            let (expr, when) = (self.bind(&clause.expr), self.expr(&clause.when, tile));
            if clause.verb.is_price() && expr.may_be_never() {
                let gate = self.expr(&Expr::Not(Box::new(expr.is_never())), tile);
                gates.push(Clause { verb: Verb::Needs, expr: gate, when: when.clone(), ..*clause });
            }
            factored.push(Clause { expr: self.take_out_formulas(expr, tile), when, ..*clause });
        }
        factored.extend(gates);
        factored
    }

    fn spreads(&self) -> Vec<QueryId> {
        let fields = self.case.derived.fields();
        fields.filter(|(_, field)| matches!(field, FieldValues::Distances(_))).map(|(id, _)| id).collect()
    }

    fn expr(&mut self, expr: &Expr, tile: Option<TileId>) -> Expr {
        self.take_out_formulas(self.bind(expr), tile)
    }

    fn bind(&self, expr: &Expr) -> Expr {
        expr.fold(Folding::KeepingFaults, &mut |term| {
            self.case.constant(term).or_else(|| self.failing_coordinate(term)).unwrap_or(Expr::Term(*term))
        })
    }

    /// A row or column that fails stands in for its `at`, so that it fails only if it is read.
    fn failing_coordinate(&self, term: &Term) -> Option<Expr> {
        let Aspect::At(place) = term.aspect()? else { return None };
        let (Place::Cell(coordinates), rule) = &self.table.places[place.index()] else { return None };
        let fails = |part: &&Expr| self.case.eval(part, *rule).is_err_and(|fault| fault.problem != Problem::Never);
        coordinates.iter().find(fails).map(|part| self.bind(part))
    }

    fn take_out_formulas(&mut self, expr: Expr, tile: Option<TileId>) -> Expr {
        if !expr.reads(|term| is_per_cell(self.table, term)) {
            return expr;
        }
        let is_of_one_cell = |cell: Reads| !expr.reads(|term| ![cell, Reads::Grid].contains(&term.reads()));
        if let Expr::MayBeNever(term) = &expr
            && let Expr::Term(term) = **term
            && term.query().is_some_and(|id| self.spreads().contains(&id))
        {
            return expr;
        } else if let Expr::MayBeNever(term) = &expr
            && (is_of_one_cell(Reads::Here) || is_of_one_cell(Reads::Next))
        {
            // Two formulas say whether it is a number, and which.
            let is_number = Expr::compare(expr.clone(), Comparison::Unequal, Expr::Never);
            let number = Expr::choice(is_number.clone(), (**term).clone(), Expr::Number(0));
            return Expr::choice(
                self.take_out_formulas(is_number, tile),
                self.take_out_formulas(number, tile),
                Expr::Never,
            );
        }
        let reads_only = |cell: Reads| !expr.may_be_never() && is_of_one_cell(cell);
        if reads_only(Reads::Here) {
            Expr::Term(Term::Here(self.field(expr, tile)))
        } else if reads_only(Reads::Next) {
            let from_there = expr
                .replace(&|&term| Expr::Term(if let Term::Next(aspect) = term { Term::Here(aspect) } else { term }));
            Expr::Term(Term::Next(self.field(from_there, None)))
        } else if matches!(expr, Expr::On(..)) {
            // It is worked out at each step whatever is known of its coordinates.
            expr
        } else {
            expr.map(|&term| Expr::Term(term), |part| self.take_out_formulas(part.clone(), tile))
        }
    }

    fn field(&mut self, expr: Expr, tile: Option<TileId>) -> Aspect {
        Aspect::Field(*self.fields.entry(CellFormula { expr, tile }).or_insert_with_key(|formula| {
            self.formulas.push(formula.clone());
            FieldId::new(self.formulas.len() - 1)
        }))
    }
}
