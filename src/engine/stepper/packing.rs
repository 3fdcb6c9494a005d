//! A state as a few words: its flags, then a field for each count, for the slide and the clock, for each box in order, and for
//! each walker's facing and cell.

use crate::engine::World;
use crate::engine::facts::{Ranking, StateShape};
use crate::engine::reference::State;
use crate::engine::search::Cost;
use crate::model::{Arithmetic, Cell, Expr, Folding, KindId, Slot, Stock, Term, Verb, WayId};
use crate::model::{Aspect, Direction, Offset};
use crate::support::{Limit, Meter};
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;
use std::rc::Rc;

/// About what is kept for each flag, here and by a search.
const BYTES_PER_FLAG: usize = 64;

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

    /// `None` unless it is one of the leading bits, and no more.
    pub fn only_bit(self) -> Option<StateBits> {
        StateBits::checked_shl(1, 64 * self.word + self.shift).filter(|_| self.mask == 1)
    }

    #[inline]
    pub fn set(self, words: &mut [u64], value: i64) {
        let word = &mut words[self.word as usize];
        *word = *word & !(self.mask << self.shift) | (value.min(self.most) as u64) << self.shift;
    }
}

/// The first two words of a state, which is all of most.
pub type StateBits = u128;

#[inline]
pub fn leading_bits(words: &[u64]) -> StateBits {
    words.iter().take(2).rfold(0, |bits, &word| bits << 64 | StateBits::from(word))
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
    /// What differs between cells of one kind.
    Cell(Term),
    /// An aspect of the cell at an offset from here.
    Beside(Aspect, Offset),
    /// What reads the boxes, with their fields.
    Boxes(Term, Rc<[Field]>),
}

/// The field by which states dominate one another.
#[derive(Clone, Copy)]
pub struct RankedField {
    pub field: Field,
    more_is_better: bool,
}

impl RankedField {
    /// From 0, and the higher the better.
    #[inline]
    pub fn rank(self, words: &[u64]) -> i64 {
        let count = self.field.get(words);
        if self.more_is_better { count } else { self.field.most - count }
    }

    /// Takes the count out of a state, and gives its rank.
    #[inline]
    pub fn take(self, words: &mut [u64]) -> i64 {
        let rank = self.rank(words);
        self.field.set(words, 0);
        rank
    }
}

pub struct Packing<'a> {
    pub shape: &'a StateShape,
    folding: Folding,
    /// Words in a state.
    pub width: usize,
    bits: usize,
    /// The cells that have flags, with the first of each.
    pub first_flags: FxHashMap<Cell, usize>,
    pub fields: BTreeMap<Slot, Field>,
    /// The flags that `all` waits for; `None` if some pickup can never be taken.
    pub pickups: FxHashMap<Stock, Option<Vec<usize>>>,
    /// Who has just stepped onto a slide, and by which way; 0 at rest.
    slide: Field,
    ways: usize,
    clock: Field,
    /// Their cells, in order.
    pub boxes: Rc<[Field]>,
    /// By walker, if facing is part of the state; 0 is none.
    facings: Vec<Field>,
    walkers: Vec<Field>,
}

impl<'a> Packing<'a> {
    pub fn new(world: &World, shape: &'a StateShape, meter: &mut Meter) -> Result<Self, Limit> {
        let (bound, walkers) = (&world.bound, world.starts.walkers);
        meter.charge(shape.flags.saturating_mul(BYTES_PER_FLAG))?;
        let mut packing = Self {
            shape,
            folding: bound.folding,
            width: 0,
            bits: 0,
            first_flags: FxHashMap::default(),
            fields: BTreeMap::new(),
            pickups: FxHashMap::default(),
            slide: Field::default(),
            ways: bound.ways.len(),
            clock: Field::default(),
            boxes: Rc::new([]),
            facings: Vec::new(),
            walkers: Vec::new(),
        };
        packing.add_flags(world, meter)?;
        packing.note_untakeable_pickups(world);
        for (&slot, count) in &shape.counts {
            let field = packing.add_field(count.most);
            packing.fields.insert(slot, field);
        }
        if bound.kinds.iter().any(|kind| kind.is_standable() && kind.slides) {
            packing.slide = packing.add_field((walkers * packing.ways) as i64);
        }
        packing.clock = packing.add_field(shape.timing.map_or(0, |timing| timing.clock.most()));
        packing.boxes =
            meter.collect(world.boxes.iter().map(|_| packing.add_field(world.topology.area() as i64)))?.into();
        if shape.facings > 1 {
            packing.facings = meter.collect((0..walkers).map(|_| packing.add_field(shape.facings as i64 - 1)))?;
        }
        packing.walkers = meter.collect((0..walkers).map(|_| packing.add_field(world.topology.area() as i64)))?;
        packing.width = packing.bits.div_ceil(64);
        Ok(packing)
    }

    fn add_flags(&mut self, world: &World, meter: &mut Meter) -> Result<(), Limit> {
        let has_flags = self.shape.flag_of.iter().map(|flags| flags.iter().any(Option::is_some)).collect();
        for cell in world.cells_of_kinds(has_flags) {
            let flags = &self.shape.flag_of[world.kind_id(cell).index()];
            meter.work(16 * flags.len())?;
            self.first_flags.insert(cell, self.bits);
            for (clause, _) in world.kind(cell).clauses.iter().zip(flags).filter(|(_, flag)| flag.is_some()) {
                if let Verb::Gives(stock) = clause.verb {
                    for stock in stock.slot(0).stocks() {
                        self.pickups.entry(stock).or_default().get_or_insert_default().push(self.bits);
                    }
                }
                self.bits += 1;
            }
        }
        Ok(())
    }

    /// A kind may offer a pickup that it has no clause for: it blocks, or the condition is false.
    fn note_untakeable_pickups(&mut self, world: &World) {
        for kind in &world.bound.kinds {
            let mut untakeable: FxHashMap<Slot, isize> = FxHashMap::default();
            for &slot in &kind.offers {
                *untakeable.entry(slot).or_default() += 1;
            }
            for clause in &kind.clauses {
                if let Verb::Gives(stock) = clause.verb {
                    *untakeable.entry(stock.slot(0)).or_default() -= 1;
                }
            }
            for (slot, _) in untakeable.into_iter().filter(|&(_, pickups)| pickups > 0) {
                self.pickups.extend(slot.stocks().map(|stock| (stock, None)));
            }
        }
    }

    fn add_field(&mut self, most: i64) -> Field {
        let length = 64 - most.leading_zeros() as usize;
        if length == 0 {
            return Field::default();
        }
        if self.bits % 64 + length > 64 {
            self.bits = self.bits.next_multiple_of(64);
        }
        let start = self.bits;
        self.bits += length;
        Field { word: (start / 64) as u32, shift: (start % 64) as u32, mask: (1 << length) - 1, most }
    }

    /// An expression that the kinds of a step have settled, over packed states.
    pub fn lower(&self, expr: &Expr) -> Expr<Reading> {
        expr.fold(self.folding, &mut |term| match *term {
            Term::Held(stock) => self.lower_held(stock),
            Term::All(stock) => self.lower_all(stock),
            Term::Cost => Expr::Term(Reading::Count(self.clock)),
            Term::Boxed | Term::BoxesAt(_) | Term::WithBoxes(_) => {
                Expr::Term(Reading::Boxes(*term, self.boxes.clone()))
            }
            _ => Expr::Term(Reading::Cell(*term)),
        })
    }

    fn lower_held(&self, stock: Stock) -> Expr<Reading> {
        let members = stock.slot(0)..=stock.slot(u32::MAX);
        let fields: Box<[Field]> = self.fields.range(members.clone()).map(|(_, &field)| field).collect();
        let changing = match *fields {
            [] => Expr::Number(0),
            [field] => Expr::Term(Reading::Count(field)),
            _ => Expr::Term(Reading::Total(fields)),
        };
        let constant = self.shape.held.range(members).filter(|(slot, _)| !self.fields.contains_key(slot));
        let added: Vec<_> = constant.map(|(_, &count)| (Arithmetic::Add, Expr::Number(count))).collect();
        if added.is_empty() {
            return changing;
        }
        Expr::Chain(Box::new(changing), added).substitute(&mut |reading| Expr::Term(reading.clone()))
    }

    fn lower_all(&self, stock: Stock) -> Expr<Reading> {
        match self.pickups.get(&stock) {
            None => Expr::TRUE,
            Some(None) => Expr::FALSE,
            Some(Some(flags)) => {
                let mask =
                    |flags: &[usize]| (flags[0] / 64, flags.iter().fold(0, |mask, flag| mask | 1 << (flag % 64)));
                Expr::Term(Reading::Flags(flags.chunk_by(|left, right| left / 64 == right / 64).map(mask).collect()))
            }
        }
    }

    pub fn ranked(&self, Ranking { slot, more_is_better }: Ranking) -> RankedField {
        RankedField { field: self.fields[&slot], more_is_better }
    }

    pub fn ranked_clock(&self) -> RankedField {
        RankedField { field: self.clock, more_is_better: false }
    }

    /// The inventory before any pickup is taken.
    pub fn held_at_first(&self, world: &World) -> Vec<u64> {
        let mut words = vec![0; self.width];
        for (slot, field) in &self.fields {
            field.set(&mut words, self.shape.held.get(slot).copied().unwrap_or(0));
        }
        self.boxes.iter().zip(&world.boxes).for_each(|(field, cell)| field.set(&mut words, cell.0.into()));
        (0..self.walkers()).for_each(|walker| self.set_facing(&mut words, walker, world.bound.table.start_facing));
        words
    }

    /// Adds what a state of the reference engine remembers besides its counts.
    pub fn add_history(&self, world: &World, state: &State, words: &mut [u64]) {
        for &(cell, rule) in &state.applied {
            let clauses = world.kind(cell).clauses.iter().enumerate().filter(|(_, clause)| clause.rule == rule);
            for flag in clauses.filter_map(|(index, _)| self.flag(world.kind_id(cell), index)) {
                set_flag(words, self.first_flags[&cell] + flag);
            }
        }
        self.set_slide(words, state.slide);
        self.add_cost(words, state.cost as Cost);
        (0..self.walkers()).for_each(|walker| self.set_facing(words, walker, state.facing(walker)));
    }

    /// Which of its cell's flags a kind's clause has.
    pub fn flag(&self, kind: KindId, clause: usize) -> Option<usize> {
        self.shape.flag_of[kind.index()][clause]
    }

    pub fn walkers(&self) -> u32 {
        self.walkers.len() as u32
    }

    #[inline]
    pub fn cell(&self, words: &[u64], walker: u32) -> Cell {
        Cell::of_node(self.walkers[walker as usize].get(words) as usize)
    }

    pub fn cells(&self, words: &[u64]) -> impl Iterator<Item = Cell> {
        (0..self.walkers()).map(move |walker| self.cell(words, walker))
    }

    /// An inventory is a state with the moving walker's cell set to the outside.
    #[inline]
    pub fn set_cell(&self, words: &mut [u64], walker: u32, cell: Cell) {
        self.walkers[walker as usize].set(words, cell.node() as i64);
    }

    /// What the rules may take the cost so far to be.
    #[inline]
    pub fn clock(&self, words: &[u64]) -> i64 {
        self.clock.get(words)
    }

    #[inline]
    pub fn set_clock(&self, words: &mut [u64], cost: Cost) {
        if let Some(timing) = &self.shape.timing {
            self.clock.set(words, timing.clock.reading(cost));
        }
    }

    #[inline]
    pub fn add_cost(&self, words: &mut [u64], cost: Cost) {
        self.set_clock(words, (self.clock(words) as Cost).saturating_add(cost));
    }

    #[inline]
    pub fn facing(&self, words: &[u64], walker: u32) -> Option<Direction> {
        let code = self.facings.get(walker as usize)?.get(words) as usize;
        Some(Direction::COMPASS[code.checked_sub(1)?])
    }

    #[inline]
    pub fn set_facing(&self, words: &mut [u64], walker: u32, facing: Option<Direction>) {
        if let Some(field) = self.facings.get(walker as usize) {
            field.set(words, facing.map_or(0, |facing| facing as i64 + 1));
        }
    }

    pub fn box_cells(&self, words: &[u64]) -> impl Iterator<Item = Cell> {
        self.boxes.iter().map(|field| Cell(field.get(words) as u32))
    }

    #[inline]
    pub fn box_on(&self, words: &[u64], cell: Cell) -> Option<usize> {
        self.boxes.binary_search_by_key(&i64::from(cell.0), |field| field.get(words)).ok()
    }

    /// Puts a box on another cell, and keeps the boxes in order.
    pub fn move_box(&self, words: &mut [u64], mut index: usize, to: Cell) {
        let (boxes, to) = (&self.boxes, i64::from(to.0));
        loop {
            let later = Some(index + 1).filter(|&other| other < boxes.len() && boxes[other].get(words) < to);
            let Some(other) = later.or(index.checked_sub(1).filter(|&other| boxes[other].get(words) > to)) else {
                break;
            };
            boxes[index].set(words, boxes[other].get(words));
            index = other;
        }
        boxes[index].set(words, to);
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
}
