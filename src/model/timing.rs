//! How much of a play's cost its state must remember, in rules that read `cost` or have `after`.
//!
//! Two things can be proved. A lower cost may never hurt, so that only the cheapest way to a state matters. And the rules
//! may be **eventually periodic**: from some cost on, they depend only on its remainder. A `Clock` then stands for the cost.

use super::{
    Arithmetic, Aspect, Case, Cell, Clause, Estimate, Expr, FieldValues, GlyphId, Reads, Resolved, Table, Term,
    UNSPREAD, Verb,
};
use crate::support::hardware::simd;
use crate::support::{Limit, Meter};
use rustc_hash::{FxHashMap, FxHashSet};

/// No longer period, and no later threshold, is of any use.
const LONGEST: i64 = 1 << 60;

/// It counts up to `threshold`, and then goes round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Clock {
    pub threshold: i64,
    pub period: i64,
}

#[derive(Clone, Copy, Debug)]
pub struct Timing {
    pub clock: Clock,
    /// Whether a play that has cost less can do all that one in the same state can, and still costs no more.
    pub lower_is_better: bool,
}

impl Clock {
    /// It tells every cost apart.
    pub const EXACT: Self = Self { threshold: i64::MAX, period: 1 };

    pub fn most(self) -> i64 {
        self.threshold + (self.period - 1)
    }

    /// What it shows at a cost. The rules may read that in place of the cost.
    #[inline]
    pub fn reading(self, cost: u64) -> i64 {
        match cost.checked_sub(self.threshold as u64) {
            Some(beyond) if beyond >= self.period as u64 => self.threshold + (beyond % self.period as u64) as i64,
            _ => cost as i64,
        }
    }
}

/// From some cost on, a value goes up by a whole step with each period, on each remainder.
#[derive(Clone, Copy)]
struct Growth {
    clock: Clock,
    /// `None` if it differs between remainders or cells.
    step: Option<i64>,
}

struct Analysis<'a> {
    table: &'a Table,
    case: &'a Case,
    /// Of each aspect that is read beside the cost, over all the cells.
    ranges: FxHashMap<Aspect, Estimate>,
}

impl Timing {
    pub fn of(table: &Table, case: &Case, meter: &mut Meter) -> Result<Self, Limit> {
        let bind = |expr: &Expr| case.bind(expr, &[]);
        let is_timed = |clause: &&Clause| clause.verb == Verb::After || clause.reads(|term| *term == Term::Cost);
        let bound = |clause: &Clause| Clause { expr: bind(&clause.expr), when: bind(&clause.when), ..*clause };
        let clauses: Vec<Clause> = table.clauses().filter(is_timed).map(bound).collect();
        let goal = table.goal.as_ref().map_or(Expr::TRUE, |goal| bind(&goal.expr));
        let reaches: Vec<Expr> = table.ways.iter().map(|way| bind(&way.reach)).collect();

        // What the rules can tell of the cost: of an `after`, it is how much that adds.
        let mut observed = vec![Expr::And(vec![goal.clone()])];
        observed.extend(reaches.iter().cloned());
        for Clause { verb, expr, when, .. } in &clauses {
            observed.push(Expr::And(vec![when.clone()]));
            observed.push(match verb {
                Verb::Needs => Expr::And(vec![expr.clone()]),
                Verb::After => Expr::Max(vec![
                    Expr::Number(0),
                    Expr::arithmetic(expr.clone(), Arithmetic::Subtract, Expr::Term(Term::Cost)),
                ]),
                Verb::Costs | Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => expr.clone(),
            });
        }
        observed.retain(|expr| expr.reads(|term| *term == Term::Cost));
        let analysis = Analysis::new(table, case, &observed, meter)?;
        let mut clock = Some(Growth::CONSTANT.clock);
        for expr in &observed {
            meter.work(64 * expr.size() * expr.depth())?;
            let steady = analysis.growth(expr).filter(|growth| growth.is_steady());
            clock = clock.zip(steady).and_then(|(clock, growth)| common(clock, growth.clock));
        }

        let of = analysis.estimates(0);
        let has_slides = table.tiles.iter().any(|tile| tile.slides);
        let lower_is_better = clauses.iter().all(|clause| is_no_worse_sooner(clause, has_slides, &of))
            && reaches.iter().all(|reach| reach.estimate(&of).is_flat())
            && !goal.estimate(&of).truth().may_rise;
        Ok(Self { clock: clock.unwrap_or(Clock::EXACT), lower_is_better })
    }
}

/// Whether at a lower cost a clause still lets its step through, does the same to the state, and comes to no more.
fn is_no_worse_sooner(clause: &Clause, has_slides: bool, of: &dyn Fn(&Term) -> Estimate) -> bool {
    let amount = clause.expr.estimate(of);
    // On a slide, a step that becomes legal carries the walker past where it would have stopped.
    let keeps_legal = |gate: Estimate| !(gate.may_rise || has_slides && gate.may_fall);
    match clause.verb {
        Verb::Needs if !clause.once => keeps_legal(clause.gate().estimate(of).truth()),
        _ if !clause.when.estimate(of).truth().is_flat() => false,
        Verb::Needs => keeps_legal(amount.truth()),
        Verb::Costs | Verb::After => !amount.may_fall,
        Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => amount.is_flat(),
    }
}

/// The greatest distance of a spread, or 1 more.
fn farthest(distances: &[u32]) -> u32 {
    const { assert!(UNSPREAD.wrapping_add(1) == 0) };
    simd::accelerated(
        #[inline(always)]
        || distances.iter().fold(0, |most, distance| distance.wrapping_add(1).max(most)),
    )
}

pub fn gcd(one: i64, other: i64) -> i64 {
    if other == 0 { one.saturating_abs() } else { gcd(other, one.wrapping_rem(other)) }
}

fn product(one: i64, other: i64) -> Option<i64> {
    one.checked_mul(other).filter(|product| (-LONGEST..=LONGEST).contains(product))
}

fn lcm(one: i64, other: i64) -> Option<i64> {
    product(one / gcd(one, other), other)
}

/// The least clock that shows what both do.
fn common(one: Clock, other: Clock) -> Option<Clock> {
    Some(Clock { threshold: one.threshold.max(other.threshold), period: lcm(one.period, other.period)? })
}

impl Growth {
    const CONSTANT: Self = Self { clock: Clock { threshold: 0, period: 1 }, step: Some(0) };

    fn is_steady(self) -> bool {
        self.step == Some(0)
    }

    /// Its step over the period of a clock that shows what its own does.
    fn step_on(self, clock: Clock) -> Option<i64> {
        product(self.step?, clock.period / self.clock.period)
    }

    fn times(self, periods: i64, step: Option<i64>) -> Option<Self> {
        Some(Self { clock: Clock { period: product(self.clock.period, periods)?, ..self.clock }, step })
    }

    fn from(self, threshold: i64) -> Self {
        Self { clock: Clock { threshold: threshold.max(self.clock.threshold), ..self.clock }, ..self }
    }

    /// Of any function of values that are all steady.
    fn of_all(mut growths: impl Iterator<Item = Option<Self>>) -> Option<Self> {
        growths.try_fold(Self::CONSTANT, |all, each| all.either(each?)).filter(|all| all.is_steady())
    }

    /// Of a value that is one of two, by a choice that is steady.
    fn either(self, other: Self) -> Option<Self> {
        let clock = common(self.clock, other.clock)?;
        Some(Self { clock, step: self.step_on(clock).filter(|&step| other.step_on(clock) == Some(step)) })
    }
}

impl<'a> Analysis<'a> {
    fn new(table: &'a Table, case: &'a Case, exprs: &[Expr], meter: &mut Meter) -> Result<Self, Limit> {
        let mut aspects = FxHashSet::default();
        exprs.iter().for_each(|expr| expr.for_each_term(&mut |term| aspects.extend(term.aspect())));
        let (topology, mut ranges) = (case.grid.topology, FxHashMap::default());
        for aspect in aspects {
            meter.work(case.grid.area() / 4)?;
            let field = Term::Here(aspect).query().and_then(|id| case.derived.get(id));
            ranges.insert(
                aspect,
                match (aspect, field) {
                    (Aspect::At(_) | Aspect::Near(_), _) => Estimate::TRUTH,
                    (Aspect::Value, _) => {
                        let values = table.glyphs.values_up_to(GlyphId(case.grid.cells.greatest()), |_| true);
                        values.into_iter().fold(Estimate::exactly(0), Estimate::join)
                    }
                    (_, Some(Resolved::Field(field))) => Estimate::between(
                        0,
                        match &**field {
                            FieldValues::Distances(all) => farthest(all).into(),
                            FieldValues::Regions(_) => 6 * topology.area() as i64,
                        },
                    ),
                    _ if aspect.is_position() => Estimate::between(0, topology.height.max(topology.width) as i64),
                    _ => Estimate::ANY,
                },
            );
        }
        Ok(Self { table, case, ranges })
    }

    /// Of each term, while the cost grows from `least`.
    fn estimates(&self, least: i64) -> impl Fn(&Term) -> Estimate {
        move |term| match (term, term.aspect()) {
            (Term::Cost, _) => Estimate::between(least, i64::MAX).rising_if(true),
            (_, Some(aspect)) => self.ranges.get(&aspect).copied().unwrap_or(Estimate::ANY),
            (Term::Held(_) | Term::BoxesAt(_), _) => Estimate::COUNT,
            (Term::All(_) | Term::Heading(_) | Term::Facing(_) | Term::Boxed, _) => Estimate::TRUTH,
            _ => Estimate::ANY,
        }
    }

    /// The least cost from which a number stays more than `margin` from 0, and whether it is then above.
    fn leaves(&self, expr: &Expr, margin: i64) -> Option<(i64, bool)> {
        let side = |cost: i64| {
            let Estimate { least, most, .. } = expr.estimate(&self.estimates(cost));
            (least > margin || most < -margin).then_some(least > margin)
        };
        let (is_above, mut low, mut high) = (side(LONGEST)?, 0_i64, LONGEST);
        while low < high {
            let middle = low.midpoint(high);
            if side(middle).is_some() { high = middle } else { low = middle + 1 }
        }
        Some((low, is_above))
    }

    /// Of a value that is steady in the end if only a number stays more than `margin` from 0.
    fn settled(&self, expr: &Expr, margin: i64) -> Option<Growth> {
        let growth = self.growth(expr)?;
        if growth.is_steady() {
            return Some(growth);
        }
        // Only whether it is `never` can then still go round.
        let rest = if expr.may_be_never() { Growth { step: Some(0), ..growth } } else { Growth::CONSTANT };
        Some(rest.from(self.leaves(expr, margin)?.0))
    }

    /// `None` if nothing is proved.
    fn growth(&self, expr: &Expr) -> Option<Growth> {
        let difference =
            |left: &Expr, right: &Expr| Expr::arithmetic(left.clone(), Arithmetic::Subtract, right.clone());
        match expr {
            Expr::Term(Term::Cost) => Some(Growth { step: Some(1), ..Growth::CONSTANT }),
            Expr::Number(_) | Expr::Never | Expr::Term(_) => Some(Growth::CONSTANT),
            Expr::MayBeNever(inner) => self.growth(inner),
            Expr::On(_, operands) => {
                // A coordinate that goes on growing leaves the grid.
                let margin = self.case.grid.topology.height.max(self.case.grid.topology.width) as i64;
                let (coordinates, arguments) = operands.split_at(2);
                Growth::of_all(
                    coordinates
                        .iter()
                        .map(|part| self.settled(part, margin))
                        .chain(arguments.iter().map(|part| self.growth(part))),
                )
            }
            Expr::Stacked(parts) => {
                Growth::of_all(parts.iter().map(|part| self.settled(part, self.case.grid.topology.height as i64)))
            }
            Expr::Not(inner) => self.settled(inner, 0),
            Expr::And(parts) | Expr::Or(parts) => Growth::of_all(parts.iter().map(|part| self.settled(part, 0))),
            Expr::Compare(_, sides) => self.settled(&difference(&sides[0], &sides[1]), 0),
            Expr::Negate(inner) => {
                self.growth(inner).map(|growth| Growth { step: growth.step.map(|step| -step), ..growth })
            }
            Expr::Abs(inner) => match self.growth(inner)? {
                growth if growth.is_steady() => Some(growth),
                growth => Some(Growth { step: growth.step.map(i64::abs), ..growth.from(self.leaves(inner, 0)?.0) }),
            },
            Expr::If(parts) => {
                let (choice, branch) =
                    (self.settled(&parts[0], 0)?, self.growth(&parts[1])?.either(self.growth(&parts[2])?)?);
                let clock = common(choice.clock, branch.clock)?;
                Some(Growth { clock, step: branch.step_on(clock) })
            }
            Expr::Min(parts) | Expr::Max(parts) => self.extreme(parts, matches!(expr, Expr::Max(_))),
            Expr::Chain(first, rest) => {
                rest.iter().try_fold(self.growth(first)?, |left, (operator, right)| self.apply(left, *operator, right))
            }
        }
    }

    /// Unless all are steady, one must be the least or greatest in the end.
    fn extreme(&self, parts: &[Expr], is_greatest: bool) -> Option<Growth> {
        let growths: Vec<Growth> = parts.iter().map(|part| self.growth(part)).collect::<Option<_>>()?;
        let together = growths.iter().try_fold(Growth::CONSTANT, |all, &each| all.either(each))?;
        if together.is_steady() {
            return Some(together);
        }
        let [left, right] = parts else { return None };
        let (threshold, is_left_greater) =
            self.leaves(&Expr::arithmetic(left.clone(), Arithmetic::Subtract, right.clone()), 0)?;
        let winner = usize::from(is_left_greater != is_greatest);
        // The least is the other one wherever this is `never`.
        let step =
            if !is_greatest && parts[winner].may_be_never() { None } else { growths[winner].step_on(together.clock) };
        Some(Growth { step, ..together.from(threshold) })
    }

    fn apply(&self, left: Growth, operator: Arithmetic, operand: &Expr) -> Option<Growth> {
        let right = self.growth(operand)?;
        let clock = common(left.clock, right.clock)?;
        let (own, other) = (left.step_on(clock), right.step_on(clock));
        let growth = Growth { clock, step: own };
        match operator {
            _ if left.is_steady() && right.is_steady() => Some(growth),
            Arithmetic::Add | Arithmetic::Subtract => {
                let step = own.zip(other).and_then(|(own, other)| product(operator.apply(own, other).ok()?, 1));
                Some(Growth { clock, step })
            }
            Arithmetic::Multiply if left.is_steady() => Some(Growth { clock, step: None }),
            _ if !right.is_steady() => None,
            Arithmetic::Multiply => Some(Growth {
                clock,
                step: own.zip(operand.constant()).and_then(|(step, factor)| product(step, factor)),
            }),
            Arithmetic::Divide => {
                growth.times(self.multiple_of(operand)?, own.filter(|_| operand.constant() > Some(0)))
            }
            Arithmetic::Remainder => {
                let multiple = self.multiple_of(operand)?;
                growth.times(multiple / gcd(own.unwrap_or(1), multiple), Some(0))
            }
        }
    }

    /// The least number that every value of a divisor but 0 divides.
    fn multiple_of(&self, divisor: &Expr) -> Option<i64> {
        let with =
            |multiple: i64, value: i64| if value == 0 { Some(multiple) } else { lcm(multiple, value.checked_abs()?) };
        let is_of_one_cell = |cell: Reads| !divisor.reads(|term| term.reads() != cell);
        if divisor.constant().is_none() && (is_of_one_cell(Reads::Here) || is_of_one_cell(Reads::Next)) {
            let here = divisor.replace(&|term| Expr::Term(Term::Here(term.aspect().expect("it reads only a cell"))));
            let cells = self.case.grid.topology.all().chain([Cell::OUTSIDE]);
            return cells.flat_map(|cell| self.table.eval_at(&here, self.case, cell, &[])).try_fold(1, with);
        }
        let Estimate { least, most, .. } = divisor.estimate(&self.estimates(0));
        (least..=most).try_fold(1, with)
    }
}
