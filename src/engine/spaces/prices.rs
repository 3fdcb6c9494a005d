//! What each kind of step adds to a play's cost, as one number or one expression.

use crate::engine::World;
use crate::engine::bound::{Facing, StepClause, StepKind};
use crate::engine::search::Cost;
use crate::engine::stepper::{Packing, Program};
use crate::model::batch::Batched;
use crate::model::{Arithmetic, Aspect, Expr, Folding, RuleId, Term, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

/// About what compiled code takes for each operand or operator.
const BYTES_PER_NODE: usize = 512;

#[derive(Clone, Copy)]
pub enum Price {
    Unseen,
    Refused,
    Fixed(Cost),
    /// By its index among the formulas.
    Varying(u32),
}

/// It comes to `never` where the step is not legal.
pub struct Formula<'a> {
    pub batched: Batched<'a>,
    pub one_by_one: Program<'a>,
    pub size: usize,
    pub rule: RuleId,
}

pub struct Prices<'a> {
    world: &'a World<'a>,
    packing: &'a Packing<'a>,
    /// Every step is taken to be the first of a play.
    pub is_at_zero: bool,
    pub formulas: Vec<Formula<'a>>,
    /// Kinds of step that come to the same expression share it, so that their batches are full.
    known: FxHashMap<Expr, u32>,
}

impl<'a> Prices<'a> {
    pub fn new(world: &'a World<'a>, packing: &'a Packing<'a>) -> Self {
        Self { world, packing, is_at_zero: false, formulas: Vec::new(), known: FxHashMap::default() }
    }

    #[cold]
    pub fn of(&mut self, step: StepKind, meter: &mut Meter) -> Result<Price, Limit> {
        let (world, packing) = (self.world, self.packing);
        let Some(clauses) = world.bound.step_clauses(StepKind { facing: Facing::Known(None), ..step }) else {
            return Ok(Price::Refused);
        };
        let mut settle =
            |term: &Term| if *term == Term::Cost && self.is_at_zero { Expr::Number(0) } else { Expr::Term(*term) };
        let expr = as_one_expression(&clauses).fold(Folding::Full, &mut settle);
        meter.work(16 * expr.size())?;
        match expr {
            Expr::Never => return Ok(Price::Refused),
            Expr::Number(cost) => return Ok(Price::Fixed(cost as Cost)),
            _ => {}
        }
        if let Some(&index) = self.known.get(&expr) {
            return Ok(Price::Varying(index));
        }
        meter.charge(BYTES_PER_NODE * expr.size())?;
        let timed = clauses.iter().find(|each| each.clause.reads(|term| *term == Term::Cost));
        self.formulas.push(Formula {
            batched: Program::batched(world, packing, &expr),
            one_by_one: Program::new(world, packing, &expr),
            size: expr.size(),
            rule: timed.unwrap_or(&clauses[0]).clause.rule,
        });
        Ok(Price::Varying(*self.known.entry(expr).or_insert(self.formulas.len() as u32 - 1)))
    }
}

/// The clauses must be gates and prices that cannot fail.
fn as_one_expression(clauses: &[StepClause]) -> Expr {
    let (mut gates, mut priced, mut costs, mut ready) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    for StepClause { clause, on_tile } in clauses {
        let of_step = |expr: &Expr| if on_tile.is_some() { from_next(expr) } else { expr.clone() };
        let if_it_applies = || Expr::choice(of_step(&clause.when), of_step(&clause.expr), Expr::Number(0));
        match clause.verb {
            Verb::Needs => gates.push(of_step(&clause.gate())),
            Verb::After => ready.push(if_it_applies()),
            Verb::Costs => {
                priced.push(of_step(&clause.when));
                costs.push(if_it_applies());
            }
            Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => unreachable!("no item changes"),
        }
    }
    let add = |sum, cost| Expr::arithmetic(sum, Arithmetic::Add, cost);
    let mut price = match costs.into_iter().reduce(add) {
        Some(sum) => Expr::choice(Expr::Or(priced), sum, Expr::Number(1)),
        None => Expr::Number(1),
    }
    .fold(Folding::Full, &mut |term| Expr::Term(*term));
    if !ready.is_empty() {
        ready.push(Expr::Term(Term::Cost));
        let wait = Expr::arithmetic(Expr::Max(ready), Arithmetic::Subtract, Expr::Term(Term::Cost));
        price = if price.is_false() { wait } else { add(wait, price) };
    }
    Expr::choice(Expr::And(gates), price, Expr::Never)
}

/// A tile's clause, as it reads from the cell that the step leaves.
fn from_next(expr: &Expr) -> Expr {
    let next = |aspect: Aspect| Expr::Term(Term::Next(aspect));
    expr.replace(&|&term| if let Term::Here(aspect) = term { next(aspect) } else { Expr::Term(term) })
}
