//! Why a gate stays shut, proved from the most of each item that any play could hold.

use super::causes::Obstacle;
use super::steps::{can_refuse, tile_clauses};
use crate::engine::{Kind, World};
use crate::model::{Cell, Clause, Estimate, Slot, Stock, Term, Verb};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;

/// Of one item.
#[derive(Clone, Default)]
struct Amounts {
    /// At most what the reached cells can give, and what all cells could.
    within: i64,
    anywhere: i64,
    /// The cells that would raise it, and that no play reaches.
    beyond: Vec<Cell>,
    has_unreached_pickup: bool,
}

pub struct Supply {
    amounts: FxHashMap<Stock, Amounts>,
}

/// The most that a clause can add to its item each time that it applies.
fn gain(clause: &Clause) -> Option<(Stock, i64)> {
    match clause.verb {
        Verb::Gives(stock) if clause.once => Some((stock, clause.expr.constant().unwrap_or(i64::MAX).max(0))),
        Verb::Gives(stock) => Some((stock, i64::MAX)),
        Verb::Sets(stock) => Some((stock, clause.expr.constant().unwrap_or(i64::MAX).max(0))),
        Verb::Toggles(stock) => Some((stock, 1)),
        Verb::Needs | Verb::Costs | Verb::After | Verb::Spends(_) => None,
    }
}

/// The least number that is `enough`, given that all above it are too; 0 if there is none.
pub fn least_that_is(enough: impl Fn(i64) -> bool) -> i64 {
    let Some(mut most) = (0..i64::BITS - 1).map(|power| 1_i64 << power).find(|&number| enough(number)) else {
        return 0;
    };
    let mut too_few = most / 2;
    while too_few + 1 < most {
        let middle = too_few.midpoint(most);
        if enough(middle) { most = middle } else { too_few = middle }
    }
    most
}

impl Supply {
    pub fn new(world: &World, reached: &[bool], meter: &mut Meter) -> Result<Self, Limit> {
        let mut supply = Self { amounts: FxHashMap::default() };
        let held = world.held.iter().map(|&(slot, amount)| (Stock::One(slot), amount));
        for (stock, amount) in held.chain(world.bound.travel_clauses().filter_map(gain)) {
            supply.add(stock.slot(0), amount, None, meter)?;
        }
        let is_source =
            |kind: &Kind| !kind.offers.is_empty() || kind.clauses.iter().any(|clause| gain(clause).is_some());
        for cell in world.cells_where(is_source) {
            let beyond = (!reached[cell.index()]).then_some(cell);
            for (stock, amount) in
                tile_clauses(world, cell).filter_map(|clause| gain(&clause)).filter(|&(_, amount)| amount > 0)
            {
                supply.add(stock.slot(0), amount, beyond, meter)?;
            }
            // A pickup that can give nothing here matters only to `all`.
            for &slot in world.kind(cell).offers.iter().filter(|&&slot| world.bound.demand.tracks(slot)) {
                supply.add(slot, 0, beyond, meter)?;
                for stock in slot.stocks() {
                    supply.amounts.entry(stock).or_default().has_unreached_pickup |= beyond.is_some();
                }
            }
        }
        Ok(supply)
    }

    /// `beyond` is the cell that gives it, if no play reaches that.
    fn add(&mut self, slot: Slot, amount: i64, beyond: Option<Cell>, meter: &mut Meter) -> Result<(), Limit> {
        for stock in slot.stocks() {
            let known = self.amounts.entry(stock).or_default();
            known.anywhere = known.anywhere.saturating_add(amount);
            match beyond {
                None => known.within = known.within.saturating_add(amount),
                Some(cell) if known.beyond.last() == Some(&cell) => {}
                Some(cell) => meter.push(&mut known.beyond, cell)?,
            }
        }
        meter.work(1)
    }

    pub fn beyond(&self, stock: Stock) -> &[Cell] {
        self.amounts.get(&stock).map_or(&[], |amounts| &amounts.beyond)
    }

    /// Whether a clause might let a step through, if no count were above `most`.
    fn may_pass(
        &self,
        clause: &Clause,
        most: impl Fn(Stock, &Amounts) -> i64,
        has_all: impl Fn(Stock, &Amounts) -> bool,
    ) -> bool {
        let none = Amounts::default();
        let of = |term: &Term| match *term {
            Term::Held(stock) => Estimate::between(0, most(stock, self.amounts.get(&stock).unwrap_or(&none))),
            Term::All(stock) => Estimate::between(0, has_all(stock, self.amounts.get(&stock).unwrap_or(&none)).into()),
            _ => Estimate::ANY,
        };
        match clause.verb {
            Verb::Spends(stock) => {
                clause.when.estimate(&of).may_be_false()
                    || clause.expr.estimate(&of).least <= of(&Term::Held(stock)).most
            }
            _ => clause.gate().estimate(&of).may_be_true(),
        }
    }

    /// Why no play takes a step that only `needs` and `spends` can refuse, and how many more of its item might do.
    /// `may_be_hindered` if a play beside it might not get to try it, as on a slide.
    pub fn lack(&self, clauses: &[Clause], may_be_hindered: bool) -> (Obstacle, i64) {
        let gates: Vec<&Clause> = clauses.iter().filter(|clause| can_refuse(clause)).collect();
        // What the step itself gives could pay for it, though no play has had that yet.
        let feeds_itself = |clause: &Clause| matches!(clause.verb, Verb::Spends(spent) if clauses.iter().filter_map(gain).any(|(stock, _)| stock == spent));
        let may_pass_with = |clause: &Clause, raised: Option<Stock>, more: &dyn Fn(&Amounts) -> i64, all: bool| {
            let is_raised = |stock: Stock| {
                raised.is_none_or(|raised| {
                    raised.item() == stock.item() && (raised == stock || matches!(stock, Stock::Family(_)))
                })
            };
            self.may_pass(
                clause,
                |stock, known| if is_raised(stock) { more(known) } else { known.within },
                |stock, known| !known.has_unreached_pickup || all && is_raised(stock),
            )
        };
        let Some(shut) = gates
            .iter()
            .find(|clause| !feeds_itself(clause) && !may_pass_with(clause, None, &|known| known.within, false))
        else {
            // A play that rests beside it tries it, so the one clause that can refuse has done so.
            return match gates[..] {
                [&Clause { verb: Verb::Spends(stock), rule, .. }] if !may_be_hindered => {
                    (Obstacle::TooFew { stock, rule, most: None }, 1)
                }
                [only] => (Obstacle::Shut(Some(only.rule)), 0),
                _ => (Obstacle::Shut(None), 0),
            };
        };

        let mut read: Vec<Stock> = shut.verb.target().into_iter().collect();
        shut.gate().for_each_term(&mut |term| {
            if let Term::Held(stock) | Term::All(stock) = *term {
                read.push(stock)
            }
        });
        let more = |stock: Stock| {
            least_that_is(|more| may_pass_with(shut, Some(stock), &|known| known.within.saturating_add(more), false))
        };
        let anywhere = |stock: Stock| self.amounts.get(&stock).map_or(0, |known| known.anywhere);
        if may_pass_with(shut, None, &|known| known.anywhere, true) {
            let beyond = || read.iter().copied().filter(|&stock| !self.beyond(stock).is_empty());
            let enough_alone = beyond().find(|&stock| may_pass_with(shut, Some(stock), &|known| known.anywhere, true));
            let lacking = || beyond().find(|stock| self.amounts[stock].within == 0);
            if let Some(stock) = enough_alone.or_else(lacking).or_else(|| beyond().next()) {
                return (Obstacle::ShutIn { stock, within: self.amounts[&stock].within }, more(stock));
            }
        }
        // An item is to blame only if having plenty of it would change things.
        let is_to_blame = |&stock: &Stock| {
            let with_plenty = |plenty: i64| {
                self.may_pass(
                    shut,
                    |other, known| if other == stock { known.anywhere.max(plenty) } else { i64::MAX },
                    |_, _| true,
                )
            };
            may_pass_with(shut, Some(stock), &|_| i64::MAX, true) || !with_plenty(0) && with_plenty(i64::MAX)
        };
        match read.iter().copied().find(is_to_blame) {
            Some(stock) if anywhere(stock) == 0 && self.beyond(stock).is_empty() => {
                (Obstacle::Missing(stock), more(stock))
            }
            Some(stock) => (Obstacle::TooFew { stock, rule: shut.rule, most: Some(anywhere(stock)) }, more(stock)),
            None => (Obstacle::Shut(Some(shut.rule)), 0),
        }
    }
}
