//! The rules as they stand at particular cells.
//!
//! The bound table settles only what all the cells of a kind share. A cause is about one step, so the rest is put in
//! here: the numbers of its two cells, and whatever it reads with `on`. Then only the play is left open.

use crate::engine::{Landing, StepKind, World};
use crate::model::Reads;
use crate::model::{
    Aspect, Cell, Clause, Estimate, Expr, FieldValues, Outcome, Problem, QueryId, Resolved, RuleId, Term, Travel, Verb,
};

/// The cells that a clause reads without naming them.
#[derive(Clone, Copy)]
pub struct Site<'a> {
    world: &'a World<'a>,
    here: Cell,
    next: Cell,
}

pub fn can_refuse(clause: &Clause) -> bool {
    matches!(clause.verb, Verb::Needs | Verb::Spends(_))
}

pub fn reads_cell(term: &Term) -> bool {
    term.aspect().is_some()
}

/// Whether a clause might let a step through while the play has cost from `least` to `most`.
pub fn may_pass_at(clause: &Clause, least: i64, most: i64) -> bool {
    if clause.verb != Verb::Needs || !clause.reads(|term| *term == Term::Cost) {
        return true;
    }
    let of = |term: &Term| if *term == Term::Cost { Estimate::between(least, most) } else { Estimate::ANY };
    if clause.is_unconditional() { clause.expr.estimate(&of) } else { clause.gate().estimate(&of) }.may_be_true()
}

/// The first rule that refuses a step whatever is held, and whenever it is tried.
pub fn refusal(clauses: &[Clause]) -> Option<RuleId> {
    let is_false = |expr: &Expr| expr.is_false() || *expr == Expr::Never;
    let refuses = |clause: &&Clause| {
        clause.verb == Verb::Needs && clause.is_unconditional() && is_false(&clause.expr)
            || !may_pass_at(clause, 0, i64::MAX)
    };
    clauses.iter().find(refuses).map(|clause| clause.rule)
}

/// The clauses that may apply to a step. `None` if it lands on a tile that blocks.
pub fn step_clauses(world: &World, landing: Landing) -> Option<Vec<Clause>> {
    clauses_of(world, landing, world.step_kind(landing))
}

/// As `step_clauses`, for a step that pushes a box.
pub fn push_clauses(world: &World, landing: Landing) -> Option<Vec<Clause>> {
    clauses_of(world, landing, StepKind { pushes: true, ..world.step_kind(landing) })
}

fn clauses_of(world: &World, landing: Landing, kind: StepKind) -> Option<Vec<Clause>> {
    let clauses = world.bound.step_clauses(kind)?;
    let settled = clauses.iter().filter_map(|each| Site::of_step(world, landing, each.on_tile).clause(&each.clause));
    Some(settled.collect())
}

/// The clauses that may apply on stepping onto a cell, other than the move's.
pub fn tile_clauses<'a>(world: &'a World, cell: Cell) -> impl Iterator<Item = Clause> + 'a {
    world.kind(cell).clauses.iter().filter_map(move |clause| Site::at(world, cell).clause(clause))
}

pub fn goal_at(world: &World, cell: Cell) -> Expr {
    Site::at(world, cell).expr(&world.kind(cell).goal)
}

/// The cells that one rule of a step reads with `on`, and for each spread that it reads, the nearest of its first cells.
pub fn cells_looked_at(world: &World, landing: Landing, rule: RuleId) -> Vec<Cell> {
    let table = world.bound.table;
    let own = match landing.travel {
        Travel::Way(way) => &table.move_of(way).clauses,
        Travel::Enter(_) | Travel::Leave => &table.entry,
    };
    let on_tile = table.tile_at(world.case, landing.to).clauses.iter().map(|clause| (clause, landing.to));
    let mut cells = Vec::new();
    for (clause, here) in own.iter().map(|clause| (clause, landing.from)).chain(on_tile) {
        if clause.rule == rule {
            let site = Site { world, here, next: landing.to };
            site.find_cells_named(&clause.expr, &mut cells);
            site.find_cells_named(&clause.when, &mut cells);
            let spreads = table.queries_in([&clause.expr, &clause.when]);
            cells.extend(spreads.into_iter().filter_map(|id| site.nearest_source(id)));
        }
    }
    cells
}

impl<'a> Site<'a> {
    fn at(world: &'a World, here: Cell) -> Self {
        Self { world, here, next: Cell::OUTSIDE }
    }

    /// `on_tile` is set for a clause of the tile landed on.
    pub fn of_step(world: &'a World, landing: Landing, on_tile: Option<usize>) -> Self {
        Self { world, here: if on_tile.is_some() { landing.to } else { landing.from }, next: landing.to }
    }

    /// `None` if it can do nothing here.
    pub fn clause(self, clause: &Clause) -> Option<Clause> {
        let settled = Clause { expr: self.expr(&clause.expr), when: self.expr(&clause.when), ..*clause };
        let always_holds = settled.verb == Verb::Needs && settled.expr.constant().is_some_and(|truth| truth != 0);
        if settled.when.is_false() || settled.when == Expr::Never || always_holds { None } else { Some(settled) }
    }

    /// Most conditions read no inventory, and working those out whole is quicker than rewriting them.
    fn expr(self, expr: &Expr) -> Expr {
        if expr.reads(|term| !reads_cell(term)) {
            return self.with_cells_read(expr).substitute(&mut |&term| Expr::Term(term));
        }
        self.constant(expr).unwrap_or_else(|| expr.clone())
    }

    /// What fails is left as it is, and so counts as unknown.
    fn with_cells_read(self, expr: &Expr) -> Expr {
        self.constant(expr).unwrap_or_else(|| expr.map(|&term| Expr::Term(term), |part| self.with_cells_read(part)))
    }

    fn constant(self, expr: &Expr) -> Option<Expr> {
        match self.eval(expr) {
            Ok(number) => Some(Expr::Number(number)),
            Err(Problem::Never) => Some(Expr::Never),
            Err(_) => None,
        }
    }

    /// `None` unless the query is a spread.
    fn nearest_source(self, id: QueryId) -> Option<Cell> {
        let topology = self.world.topology;
        let Some(Resolved::Field(field)) = self.world.case.derived.get(id) else { return None };
        let FieldValues::Distances(distances) = &**field else { return None };
        let sources = topology.all().filter(|cell| distances[cell.index()] == 0);
        sources.min_by_key(|&cell| topology.offset_between(self.next, cell).span())
    }

    /// It fails if it comes to a term that reads the play.
    fn eval(self, expr: &Expr) -> Outcome {
        let (world, table) = (self.world, self.world.bound.table);
        expr.eval_on_grid(&mut |term, operands| {
            let cell = if matches!(term, Term::Next(_)) { self.next } else { self.here };
            match term.aspect() {
                _ if term.reads() == Reads::Grid => table.read_grid(world.case, term, operands),
                Some(field @ Aspect::Field(_)) => world.eval_at(&Expr::Term(Term::Here(field)), cell),
                Some(aspect) => table.aspect(world.case, aspect, cell),
                None => world.case.read(term).ok_or(Problem::Overflow),
            }
        })
    }

    fn find_cells_named(self, expr: &Expr, cells: &mut Vec<Cell>) {
        if let Expr::On(_, coordinates) = expr
            && let [Ok(row), Ok(column)] = [0, 1].map(|axis| self.eval(&coordinates[axis]))
        {
            let cell = self.world.topology.cell_at([row, column]);
            if !cell.is_outside() && !cells.contains(&cell) {
                cells.push(cell);
            }
        }
        expr.for_each_child(|part| self.find_cells_named(part, cells));
    }
}
