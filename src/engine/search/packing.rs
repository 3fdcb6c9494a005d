//! A state as a few words: a field for each count that can matter, and a flag for each `once` that must be remembered.
//!
//! A count is cut off where no reader could tell it from a larger one. A `once` needs no flag if applying it again
//! would change nothing, or if no play can come back to its cell.

use crate::engine::board::Board;
use crate::engine::bound::{Bound, Form};
use crate::engine::demand::growing;
use crate::engine::reference::State;
use crate::model::{Cell, Clause, Expr, Factor, ItemId, Problem, Slot, Start, Stock, Stop, Term, TileId, Verb, WayId};
use crate::support::Meter;
use rustc_hash::FxHashMap;
use std::collections::{BTreeMap, BTreeSet};

/// Some bits of one word.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Field {
    word: u32,
    shift: u32,
    mask: u64,
    pub most: i64,
}

impl Field {
    #[inline]
    pub fn get(self, words: &[u64]) -> i64 {
        (words[self.word as usize] >> self.shift & self.mask) as i64
    }

    #[inline]
    pub fn set(self, words: &mut [u64], value: i64) {
        let word = &mut words[self.word as usize];
        *word = *word & !(self.mask << self.shift) | (value.min(self.most) as u64) << self.shift;
    }
}

#[inline]
pub fn has_flag(words: &[u64], flag: usize) -> bool {
    words[flag / 64] >> (flag % 64) & 1 != 0
}

#[inline]
pub fn set_flag(words: &mut [u64], flag: usize) {
    words[flag / 64] |= 1 << (flag % 64);
}

/// A term, as a look at a packed state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reading {
    Count(Field),
    Total(Box<[Field]>),
    /// Whether these bits of these words are all set.
    Flags(Box<[(usize, u64)]>),
}

impl Expr<Reading> {
    #[inline]
    pub fn read(&self, words: &[u64]) -> Result<i64, Problem> {
        let read = |reading: &Reading| match reading {
            Reading::Count(field) => Some(field.get(words)),
            Reading::Total(fields) => fields.iter().try_fold(0_i64, |total, field| total.checked_add(field.get(words))),
            Reading::Flags(masks) => Some(masks.iter().all(|&(word, mask)| words[word] & mask == mask).into()),
        };
        match self {
            Self::Number(number) => Ok(*number),
            Self::Term(Reading::Count(field)) => Ok(field.get(words)),
            _ => self.eval(&read),
        }
    }
}

/// What the clauses can do to one count.
#[derive(Clone, Copy, Default)]
struct Changes {
    highest_set: i64,
    given: i64,
    may_fall: bool,
    /// The flags alone do not settle it.
    is_free: bool,
}

#[derive(Default)]
pub struct Packing {
    /// Words in a state.
    pub width: usize,
    bits: usize,
    /// For each kind and each of its clauses, which of its cell's flags it has.
    pub flag_of: Vec<Vec<Option<usize>>>,
    /// The cells that have flags, with the first of each.
    pub first_flags: FxHashMap<Cell, usize>,
    pub fields: BTreeMap<Slot, Field>,
    /// Counts that no step changes.
    fixed: BTreeMap<Slot, i64>,
    /// The flags that `all` waits for; `None` if some pickup can never be taken.
    pub pickups: FxHashMap<Stock, Option<Vec<usize>>>,
    /// Who has just stepped onto a slide, and by which way; 0 at rest.
    slide: Field,
    ways: usize,
    walkers: Vec<Field>,
    /// What multiplies the states, each with by how much.
    pub factors: Vec<(Factor, f64)>,
    /// No count ever falls.
    pub only_rises: bool,
    /// No play enters a cell twice.
    pub never_returns: bool,
}

fn can_fail(expr: &Expr) -> bool {
    let mut can = matches!(expr, Expr::Chain(..) | Expr::Negate(_));
    expr.for_each_child(|child| can |= can_fail(child));
    can
}

/// Whether every step makes headway in one and the same direction.
fn only_goes_on(bound: &Bound) -> bool {
    let headway = |(down, right): (i128, i128)| {
        bound.ways.iter().all(|way| match way.form {
            Form::Offset(rows, columns) => down * i128::from(rows) + right * i128::from(columns) > 0,
            Form::Wait => true,
            Form::Within | Form::Twin(_) => false,
        })
    };
    bound.table.start != Start::FromBorder
        && (-2..=2).flat_map(|down| (-2..=2).map(move |right| (down, right))).any(headway)
}

impl Packing {
    pub fn new(board: &Board, walkers: usize, meter: &mut Meter) -> Result<Self, Stop> {
        let bound = &board.bound;
        let mut changes: BTreeMap<Slot, Changes> = BTreeMap::new();
        let on_tiles = bound.kinds.iter().flat_map(|kind| kind.clauses.iter().map(|clause| (clause, kind.site.cells)));
        for (clause, cells) in on_tiles.chain(bound.travel_clauses().map(|clause| (clause, 0))) {
            let Some(slot) = clause.verb.target().map(|stock| stock.slot(0)) else { continue };
            let (change, amount) =
                (changes.entry(slot).or_default(), clause.expr.estimate(&growing(|_| false)).most.max(0));
            match clause.verb {
                Verb::Gives(_) if clause.once => {
                    change.given = change.given.saturating_add(amount.saturating_mul(cells as i64))
                }
                Verb::Gives(_) => change.given = i64::MAX,
                Verb::Spends(_) => change.may_fall = true,
                Verb::Sets(_) => (change.highest_set, change.may_fall) = (change.highest_set.max(amount), true),
                _ => (change.highest_set, change.may_fall) = (change.highest_set.max(1), true),
            }
        }
        let only_rises = changes.values().all(|change| !change.may_fall);
        let mut packing = Self {
            only_rises,
            never_returns: walkers == 1 && only_goes_on(bound),
            ways: bound.ways.len(),
            ..Self::default()
        };
        packing.add_flags(board, &mut changes, meter)?;
        packing.add_fields(board, &changes)?;
        packing.slide = packing.field(if bound.has_slides() { (walkers * bound.ways.len()) as i64 } else { 0 });
        packing.walkers = (0..walkers).map(|_| packing.field(board.grid().area() as i64)).collect();
        packing.factors.extend((walkers > 1).then_some((Factor::Walkers(walkers), 1.0)));
        packing.width = packing.bits.div_ceil(64);
        Ok(packing)
    }

    fn needs_flag(&self, bound: &Bound, clause: &Clause, changes: &BTreeMap<Slot, Changes>) -> bool {
        let is_idle_again = || match clause.verb {
            Verb::Gives(stock) => {
                let slot = stock.slot(0);
                let fills = |enough: i64| {
                    !changes[&slot].may_fall && clause.expr.constant().is_some_and(|amount| amount >= enough.max(1))
                };
                !bound.demand.tracks(slot) && bound.demand.enough(slot).is_none_or(fills)
            }
            Verb::Needs => {
                let stays_true = !clause.expr.estimate(&growing(|_| true)).truth().may_fall
                    && !clause.expr.reads(|term| !term.is_inventory());
                self.only_rises && clause.is_unconditional() && stays_true && !can_fail(&clause.expr)
            }
            _ => false,
        };
        let is_tracked = matches!(clause.verb, Verb::Gives(stock) if bound.demand.tracks(stock.slot(0)));
        clause.once && (is_tracked || !self.never_returns) && (can_fail(&clause.when) || !is_idle_again())
    }

    fn add_flags(
        &mut self,
        board: &Board,
        changes: &mut BTreeMap<Slot, Changes>,
        meter: &mut Meter,
    ) -> Result<(), Stop> {
        let bound = &board.bound;
        let mut flagged: BTreeMap<TileId, (usize, usize)> = BTreeMap::new();
        for kind in &bound.kinds {
            let mut count = 0;
            let mut next = || (count, count += 1).0;
            self.flag_of.push(
                kind.clauses.iter().map(|clause| self.needs_flag(bound, clause, changes).then(&mut next)).collect(),
            );
            if let Some(glyph) = kind.glyph.filter(|_| count > 0) {
                let (cells, flags) = flagged.entry(glyph.tile).or_default();
                (*cells, *flags) = (*cells + kind.site.cells, *flags + count * kind.site.cells);
            }
        }
        self.factors.extend(
            flagged
                .iter()
                .map(|(&tile, &(cells, flags))| (Factor::Cells(tile, cells), 2_f64.powi(flags.min(2000) as i32))),
        );
        let factors = || self.factors.iter().map(|&(factor, _)| factor).collect();
        let flags: usize = flagged.values().map(|&(_, flags)| flags).sum();
        meter.charge(64 * flags).map_err(|limit| Stop::from(limit).with(|exhausted| exhausted.factors = factors()))?;

        let on_tiles = bound
            .kinds
            .iter()
            .zip(&self.flag_of)
            .flat_map(|(kind, flags)| kind.clauses.iter().zip(flags.iter().copied()));
        for (clause, flag) in on_tiles.chain(bound.travel_clauses().map(|clause| (clause, None))) {
            if let Some(change) = clause.verb.target().and_then(|stock| changes.get_mut(&stock.slot(0))) {
                change.is_free |= flag.is_none() || clause.expr.constant().is_none();
            }
        }
        for cell in board.cells_where(|kind| self.flag_of[kind].iter().any(Option::is_some)) {
            self.first_flags.insert(cell, self.bits);
            for (clause, _) in board
                .kind(cell)
                .clauses
                .iter()
                .zip(&self.flag_of[board.kind_index(cell)])
                .filter(|(_, flag)| flag.is_some())
            {
                if let Verb::Gives(stock) = clause.verb {
                    for stock in stock.slot(0).stocks() {
                        self.pickups
                            .entry(stock)
                            .or_insert(Some(Vec::new()))
                            .iter_mut()
                            .for_each(|flags| flags.push(self.bits));
                    }
                }
                self.bits += 1;
            }
        }
        for kind in &bound.kinds {
            for &slot in BTreeSet::from_iter(&kind.offers) {
                let takeable =
                    kind.clauses.iter().filter(|clause| clause.verb == Verb::Gives(Stock::One(slot))).count();
                if takeable < kind.offers.iter().filter(|&&other| other == slot).count() {
                    self.pickups.extend(slot.stocks().map(|stock| (stock, None)));
                }
            }
        }
        Ok(())
    }

    fn add_fields(&mut self, board: &Board, changes: &BTreeMap<Slot, Changes>) -> Result<(), Stop> {
        self.fixed = board.bound.table.held(board.case)?;
        let mut free: BTreeMap<ItemId, f64> = BTreeMap::new();
        for (&slot, change) in changes {
            let Some(enough) = board.bound.demand.enough(slot) else { continue };
            let most = self
                .fixed
                .remove(&slot)
                .unwrap_or(0)
                .max(change.highest_set)
                .saturating_add(change.given)
                .min(enough.max(1));
            let field = self.field(most);
            self.fields.insert(slot, field);
            if change.is_free && most > 0 {
                *free.entry(slot.item).or_insert(1.0) *= most as f64 + 1.0;
            }
        }
        let counts = |(item, ways): (ItemId, f64)| (Factor::Counts(item, (ways < 4e18).then_some(ways as u64)), ways);
        self.factors.extend(free.into_iter().map(counts));
        Ok(())
    }

    fn field(&mut self, most: i64) -> Field {
        let length = 64 - most.leading_zeros() as usize;
        if length == 0 {
            return Field::default();
        }
        if self.bits % 64 + length > 64 {
            self.bits = self.bits.next_multiple_of(64);
        }
        self.bits += length;
        let start = self.bits - length;
        Field { word: (start / 64) as u32, shift: (start % 64) as u32, mask: (1 << length) - 1, most }
    }

    /// An expression that reads only inventory, over packed states.
    pub fn lower(&self, expr: &Expr) -> Expr<Reading> {
        expr.substitute(&mut |term| match *term {
            Term::Held(stock) => {
                let members = stock.slot(0)..=Slot {
                    ordinal: if let Stock::One(slot) = stock { slot.ordinal } else { u32::MAX },
                    item: stock.item(),
                };
                let fields: Box<[Field]> = self.fields.range(members.clone()).map(|(_, &field)| field).collect();
                let first = match *fields {
                    [] => Expr::Number(0),
                    [field] => Expr::Term(Reading::Count(field)),
                    _ => Expr::Term(Reading::Total(fields)),
                };
                let rest: Vec<_> = self
                    .fixed
                    .range(members)
                    .map(|(_, &count)| (crate::model::Arithmetic::Add, Expr::Number(count)))
                    .collect();
                if rest.is_empty() {
                    first
                } else {
                    Expr::Chain(Box::new(first), rest).substitute(&mut |reading| Expr::Term(reading.clone()))
                }
            }
            Term::All(stock) => match self.pickups.get(&stock) {
                None => Expr::TRUE,
                Some(None) => Expr::FALSE,
                Some(Some(flags)) => {
                    let mask =
                        |flags: &[usize]| (flags[0] / 64, flags.iter().fold(0, |mask, flag| mask | 1 << (flag % 64)));
                    Expr::Term(Reading::Flags(
                        flags.chunk_by(|left, right| left / 64 == right / 64).map(mask).collect(),
                    ))
                }
            },
            _ => unreachable!("the kinds of a step settle every other term"),
        })
    }

    /// A state of the reference engine, but for where its walkers stand.
    pub fn inventory(&self, board: &Board, state: &State) -> Vec<u64> {
        let mut words = vec![0; self.width];
        for (slot, &count) in &state.counts {
            self.fields.get(slot).into_iter().for_each(|field| field.set(&mut words, count));
        }
        for &(cell, rule) in &state.applied {
            let clause = board.kind(cell).clauses.iter().position(|clause| clause.rule == rule);
            if let Some(flag) = clause.and_then(|clause| self.flag_of[board.kind_index(cell)][clause]) {
                set_flag(&mut words, self.first_flags[&cell] + flag);
            }
        }
        self.set_slide(&mut words, state.slide);
        words
    }

    pub fn walkers(&self) -> u32 {
        self.walkers.len() as u32
    }

    /// The outside is stored as 0.
    #[inline]
    pub fn position(&self, words: &[u64], walker: u32) -> Cell {
        Cell((self.walkers[walker as usize].get(words) as u32).wrapping_sub(1))
    }

    #[inline]
    pub fn place(&self, words: &mut [u64], walker: u32, cell: Cell) {
        self.walkers[walker as usize].set(words, cell.0.wrapping_add(1).into());
    }

    #[inline]
    pub fn slide(&self, words: &[u64]) -> Option<(u32, WayId)> {
        let code = (self.slide.get(words) as usize).checked_sub(1)?;
        Some(((code / self.ways) as u32, WayId::new(code % self.ways)))
    }

    #[inline]
    pub fn set_slide(&self, words: &mut [u64], slide: Option<(u32, WayId)>) {
        self.slide.set(words, slide.map_or(0, |(walker, way)| (walker as usize * self.ways + way.index() + 1) as i64));
    }

    /// The widest count of which more is never worse, or never better.
    pub fn ranking(&self, bound: &Bound) -> Option<Ranking> {
        let mut widest: Vec<(Slot, Field)> =
            self.fields.iter().map(|(&slot, &field)| (slot, field)).filter(|(_, field)| field.most > 1).collect();
        widest.sort_by_key(|(_, field)| -field.most);
        let choices = widest
            .into_iter()
            .take(4)
            .flat_map(|(slot, field)| [true, false].map(|more| (slot, Ranking { field, more })));
        let mut sound = choices.filter(|&(slot, Ranking { more, .. })| {
            bound.never_hurts(
                more,
                |term| matches!(term, Term::Held(stock) if stock.covers(slot)),
                |other| other == slot,
            )
        });
        sound.next().map(|(_, ranking)| ranking)
    }

    /// Whether every count soon comes to its end, so that a search may go deep before it goes wide.
    pub fn is_shallow(&self) -> bool {
        self.factors.iter().all(|(factor, _)| !matches!(factor, Factor::Counts(_, None | Some(0x1_0000_0000..))))
            && self.fields.values().all(|field| field.most < 1 << 12)
    }
}

/// Of two states that differ only in this field, the one of higher rank can do all that the other can, as cheaply.
#[derive(Clone, Copy)]
pub struct Ranking {
    pub field: Field,
    more: bool,
}

impl Ranking {
    /// Takes the count out of a state, and gives its rank, from 0.
    #[inline]
    pub fn take(self, words: &mut [u64]) -> i64 {
        let count = self.field.get(words);
        self.field.set(words, 0);
        if self.more { count } else { self.field.most - count }
    }
}
