//! Interval analysis: how large each count can grow, and so which rules can fail.
//!
//! It errs only towards "can fail". Nearly all rules cannot, and then no short cut can hide a fault or invent one.

use super::{Factored, Kind};
use crate::model::{Aspect, Clause, Estimate, Expr, ItemId, QueryId, Table, Term, Verb};
use crate::support::limits::MAX_CELLS;

/// No play that an engine could find has more steps than this.
const LONGEST_PLAY: i128 = 1 << 40;

/// A rule that fails only beyond this cost is taken for safe. It still fails where a search meets it.
const DEAREST_PLAY: i64 = 1 << 60;

/// A step has fewer than 2²⁰ clauses, so costs below this cannot overflow when they are added up.
const SAFE_COST: i64 = i64::MAX >> 20;

#[derive(Clone, Debug)]
pub struct Ranges {
    /// By item, the most that all its members together can come to.
    totals: Vec<i128>,
    /// Of any cell, and of the outside.
    values: Estimate,
    fields: Vec<FieldRange>,
    spreads: Vec<QueryId>,
    /// Whether anything in the table can fail, before any of it is left out.
    pub table_can_fail: bool,
}

/// What a field comes to on the cells where it is read.
#[derive(Clone, Copy, Debug)]
pub struct FieldRange {
    pub values: Estimate,
    pub can_fail: bool,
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
        Term::Heading(_) | Term::Facing(_) | Term::Boxed | Term::IsGiven(_) => Estimate::TRUTH,
        Term::Cost => Estimate::COUNT,
        Term::BoxesAt(_) | Term::Depth => Estimate::between(0, MAX_CELLS as i64),
        Term::Here(aspect) | Term::Next(aspect) | Term::Elsewhere(aspect) => match aspect {
            Aspect::At(_) | Aspect::Near(_) => Estimate::TRUTH,
            Aspect::Region(..) => Estimate::COUNT,
            Aspect::Layer | Aspect::Row | Aspect::StackRow | Aspect::Column => Estimate::between(0, MAX_CELLS as i64),
            Aspect::Value | Aspect::Query(_) | Aspect::Field(_) => Estimate::ANY,
        },
        Term::Input(_)
        | Term::Local(_)
        | Term::Variable(_)
        | Term::Query(_)
        | Term::WithBoxes(_)
        | Term::Answer
        | Term::Case => Estimate::ANY,
    }
}

impl Ranges {
    /// `held` is the most of each item that is held at first.
    pub fn new(table: &Table, rules: &Factored, kinds: &[Kind], fields: Vec<FieldRange>, held: Vec<i128>) -> Self {
        let mut extents: Vec<Option<Extent>> = vec![None; table.tiles.len()];
        let mut values = Estimate::exactly(0);
        for kind in kinds.iter().filter(|kind| kind.is_standable()) {
            let Some(glyph) = kind.glyph else { continue };
            let value = kind.aspect(table, Aspect::Value).map_or(Estimate::ANY, Estimate::exactly);
            let extent = extents[glyph.tile.index()].get_or_insert(Extent { cells: 0, values: value });
            *extent = Extent { cells: extent.cells.saturating_add(kind.cells), values: extent.values.join(value) };
            values = values.join(value);
        }
        let anywhere = Extent { cells: 0, values };
        let on_tiles = rules.tiles.iter().zip(extents).filter_map(|(clauses, extent)| Some((clauses, extent?)));
        let on_moves = rules.moves.iter().chain([&rules.entry, &rules.push]);
        let clauses: Vec<(&Clause, Extent)> = on_tiles
            .chain(on_moves.map(|clauses| (clauses, anywhere)))
            .flat_map(|(clauses, extent)| clauses.iter().map(move |clause| (clause, extent)))
            .collect();

        let totals = vec![i128::MAX; table.items.len()];
        let mut ranges = Self { totals, values, fields, spreads: rules.spreads.clone(), table_can_fail: false };
        // Each round is sound given the one before. The second bounds the amounts that read other counts.
        for _ in 0..2 {
            ranges.totals = ranges.next_totals(&clauses, held.clone());
        }

        ranges.table_can_fail = clauses.iter().any(|(clause, extent)| ranges.fails_with(clause, extent.values))
            || rules.goal.iter().any(|goal| ranges.condition_can_fail(goal))
            || rules.reaches.iter().any(|reach| ranges.amount_can_fail(reach))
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
                Verb::Spends(_) | Verb::Needs | Verb::Costs | Verb::After => continue,
            };
            let total = &mut totals[stock.item().index()];
            *total = total.saturating_add(added);
        }
        totals
    }

    /// What is known of a term beyond its form.
    fn of(&self, term: &Term, value: Estimate) -> Estimate {
        match (*term, term.aspect()) {
            (Term::Held(stock), _) => {
                Estimate::between(0, self.totals[stock.item().index()].try_into().unwrap_or(i64::MAX))
            }
            (Term::Cost, _) => Estimate::between(0, DEAREST_PLAY),
            (_, Some(Aspect::Query(id))) if self.spreads.contains(&id) => Estimate::between(0, MAX_CELLS as i64),
            (Term::Here(Aspect::Value), _) => value,
            (Term::Next(Aspect::Value), _) => self.values,
            (_, Some(Aspect::Field(field))) => self.fields[field.index()].values,
            (_, _) => unbounded(|_| false)(term),
        }
    }

    pub fn estimate(&self, expr: &Expr) -> Estimate {
        expr.estimate(&|term| self.of(term, self.values))
    }

    pub fn can_overflow(&self, item: ItemId) -> bool {
        self.totals[item.index()] > i64::MAX.into()
    }

    /// Whether every count would fit even if each pickup were taken twice.
    pub fn fit_twice(&self) -> bool {
        self.totals.iter().all(|&total| total <= (i64::MAX / 2).into())
    }

    pub fn can_fail(&self, clause: &Clause) -> bool {
        self.fails_with(clause, self.values)
    }

    pub fn condition_can_fail(&self, condition: &Expr) -> bool {
        self.expr_fails_with(condition, self.values)
    }

    /// An amount, cost or distance fails by being negative too.
    pub fn amount_can_fail(&self, amount: &Expr) -> bool {
        self.condition_can_fail(amount) || amount.may_be_never() || self.estimate(amount).least < 0
    }

    fn expr_fails_with(&self, expr: &Expr, value: Estimate) -> bool {
        expr.can_fail(&|term| self.of(term, value))
            || expr.reads(|term| term.query().is_some_and(|id| !self.spreads.contains(&id)))
            || expr.reads(|term| matches!(term, Term::Held(stock) if self.can_overflow(stock.item())))
            || expr.reads(
                |term| matches!(term.aspect(), Some(Aspect::Field(field)) if self.fields[field.index()].can_fail),
            )
    }

    fn fails_with(&self, clause: &Clause, value: Estimate) -> bool {
        let Clause { verb, expr, once: _, when, rule: _ } = clause;
        let amount = expr.estimate(&|term| self.of(term, value));
        let result_fails = match verb {
            Verb::Needs | Verb::Toggles(_) => false,
            Verb::After => amount.most > SAFE_COST,
            Verb::Costs => amount.least < 0 || amount.most > SAFE_COST,
            Verb::Gives(stock) | Verb::Spends(stock) | Verb::Sets(stock) => {
                amount.least < 0 || expr.may_be_never() || self.can_overflow(stock.item())
            }
        };
        result_fails || self.expr_fails_with(expr, value) || self.expr_fails_with(when, value)
    }
}
