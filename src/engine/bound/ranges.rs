//! Interval analysis: how large each count can grow, and so which rules can fail.
//!
//! It errs only towards "can fail". Nearly all rules cannot, and then no short cut can hide a fault or invent one.

use super::Kind;
use crate::model::{Case, Clause, Estimate, Expr, ItemId, Place, Table, Term, Verb};

/// No play that an engine could find has more steps than this.
const LONGEST_PLAY: i128 = 1 << 40;

/// A step has fewer than 2²⁰ clauses, so costs below this cannot overflow when they are added up.
const SAFE_COST: i64 = i64::MAX >> 20;

#[derive(Clone, Debug)]
pub struct Ranges {
    /// By item, the most that all its members together can come to.
    totals: Vec<i128>,
    /// Of any cell, and of the outside.
    values: Estimate,
    inputs: Vec<i64>,
    /// Whether anything in the table can fail, before any of it is left out.
    pub table_can_fail: bool,
}

/// The cells of one tile.
#[derive(Clone, Copy)]
struct Extent {
    cells: usize,
    values: Estimate,
}

/// The estimate of a term of which nothing is known, but that the inventory for which `grows` holds is growing.
pub fn unbounded(grows: impl Fn(&Term) -> bool) -> impl Fn(&Term) -> Estimate {
    move |term| match term {
        Term::Held(_) => Estimate::COUNT.rising_if(grows(term)),
        Term::All(_) => Estimate::TRUTH.rising_if(grows(term)),
        Term::At(_) | Term::Near(_) | Term::Heading(_) => Estimate::TRUTH,
        Term::Input(_) | Term::Value | Term::NextValue | Term::Answer | Term::Case => Estimate::ANY,
    }
}

impl Ranges {
    pub fn new(table: &Table, case: &Case, kinds: &[Kind], held: Vec<i128>) -> Self {
        let mut extents: Vec<Option<Extent>> = vec![None; table.tiles.len()];
        let mut values = Estimate::exactly(0);
        for kind in kinds.iter().filter(|kind| kind.is_standable()) {
            let Some(glyph) = kind.glyph else { continue };
            let value = Estimate::exactly(glyph.value);
            let extent = extents[glyph.tile.index()].get_or_insert(Extent { cells: 0, values: value });
            *extent = Extent { cells: extent.cells.saturating_add(kind.cells), values: extent.values.join(value) };
            values = values.join(value);
        }
        let anywhere = Extent { cells: 0, values };
        let on_tiles = table.tiles.iter().zip(extents).filter_map(|(tile, extent)| Some((&tile.clauses, extent?)));
        let on_moves = table.moves.iter().map(|each| &each.clauses).chain([&table.entry]);
        let clauses: Vec<(&Clause, Extent)> = on_tiles
            .chain(on_moves.map(|clauses| (clauses, anywhere)))
            .flat_map(|(clauses, extent)| clauses.iter().map(move |clause| (clause, extent)))
            .collect();

        let totals = vec![i128::MAX; table.items.len()];
        let mut ranges = Self { totals, values, inputs: case.values.clone(), table_can_fail: false };
        // Each round is sound given the one before. The second bounds the amounts that read other counts.
        for _ in 0..2 {
            ranges.totals = ranges.next_totals(&clauses, held.clone());
        }

        let place_fails = |(place, rule): &(Place, _)| matches!(place, Place::Cell(parts) if parts.iter().any(|part| case.eval(part, *rule).is_err()));
        ranges.table_can_fail = clauses.iter().any(|(clause, extent)| ranges.fails_with(clause, extent.values))
            || table.goal.iter().any(|goal| ranges.condition_can_fail(&goal.expr))
            || table.ways.iter().any(|way| ranges.amount_can_fail(&way.reach))
            || table.places.iter().any(place_fails)
            || (0..table.items.len()).any(|item| ranges.can_overflow(ItemId::new(item)));
        ranges
    }

    fn next_totals(&self, clauses: &[(&Clause, Extent)], mut totals: Vec<i128>) -> Vec<i128> {
        for (clause, extent) in clauses {
            let amount = i128::from(clause.expr.estimate(&|term| self.of(term, extent.values)).most.max(0));
            // Each cell may set another member of a family.
            let cells = extent.cells.max(1) as i128;
            let (stock, added) = match clause.verb {
                Verb::Gives(stock) if clause.once => (stock, amount.saturating_mul(cells)),
                Verb::Gives(stock) => (stock, amount * LONGEST_PLAY),
                Verb::Sets(stock) => (stock, amount.saturating_mul(cells)),
                Verb::Toggles(stock) => (stock, cells),
                Verb::Spends(_) | Verb::Needs | Verb::Costs => continue,
            };
            let total = &mut totals[stock.item().index()];
            *total = total.saturating_add(added);
        }
        totals
    }

    fn of(&self, term: &Term, value: Estimate) -> Estimate {
        match term {
            Term::Held(stock) => Estimate::between(0, self.totals[stock.item().index()].try_into().unwrap_or(i64::MAX)),
            Term::Input(input) => Estimate::exactly(self.inputs[input.index()]),
            Term::Value => value,
            Term::NextValue => self.values,
            Term::All(_) | Term::At(_) | Term::Near(_) | Term::Heading(_) => Estimate::TRUTH,
            Term::Answer | Term::Case => Estimate::ANY,
        }
    }

    pub fn estimate(&self, expr: &Expr) -> Estimate {
        expr.estimate(&|term| self.of(term, self.values))
    }

    pub fn can_overflow(&self, item: ItemId) -> bool {
        self.totals[item.index()] > i64::MAX.into()
    }

    pub fn can_fail(&self, clause: &Clause) -> bool {
        self.fails_with(clause, self.values)
    }

    pub fn condition_can_fail(&self, condition: &Expr) -> bool {
        self.expr_fails_with(condition, self.values)
    }

    /// An amount, cost or distance fails by being negative too.
    pub fn amount_can_fail(&self, amount: &Expr) -> bool {
        self.condition_can_fail(amount) || self.estimate(amount).least < 0
    }

    fn expr_fails_with(&self, expr: &Expr, value: Estimate) -> bool {
        expr.can_fail(&|term| self.of(term, value))
            || expr.reads(|term| matches!(term, Term::Held(stock) if self.can_overflow(stock.item())))
    }

    fn fails_with(&self, clause: &Clause, value: Estimate) -> bool {
        let Clause { verb, expr, once: _, when, rule: _ } = clause;
        let amount = expr.estimate(&|term| self.of(term, value));
        let result_fails = match verb {
            Verb::Needs | Verb::Toggles(_) => false,
            Verb::Costs => amount.least < 0 || amount.most > SAFE_COST,
            Verb::Gives(stock) | Verb::Spends(stock) | Verb::Sets(stock) => {
                amount.least < 0 || self.can_overflow(stock.item())
            }
        };
        result_fails || self.expr_fails_with(expr, value) || self.expr_fails_with(when, value)
    }
}
