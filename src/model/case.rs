//! One case: a grid, its numbers, and where in its file each cell stood.

use super::{Cells, Derived, GlyphId, InputId, ItemId, Origin, Slot, Topology};
use crate::support::Spent;

/// A cell's index in reading order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[cfg_attr(feature = "playground", derive(serde::Deserialize))]
pub struct Cell(pub u32);

impl Cell {
    pub const OUTSIDE: Self = Self(u32::MAX);

    pub fn new(index: usize) -> Self {
        Self(index as u32)
    }

    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub fn is_outside(self) -> bool {
        self == Self::OUTSIDE
    }

    /// Its index in a list that starts with the outside.
    pub fn node(self) -> usize {
        self.0.wrapping_add(1) as usize
    }

    pub fn of_node(node: usize) -> Self {
        Self((node as u32).wrapping_sub(1))
    }
}

/// Cells in reading order. They are never listed here, as there may be a billion.
pub type CellsInOrder<'a> = Box<dyn Iterator<Item = Cell> + 'a>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Grid {
    pub topology: Topology,
    pub cells: Cells,
}

impl Grid {
    pub fn area(&self) -> usize {
        self.topology.area()
    }

    #[inline]
    pub fn glyph(&self, cell: Cell) -> GlyphId {
        GlyphId(self.cells.code(cell))
    }

    pub fn set(&mut self, cell: Cell, glyph: GlyphId) {
        self.cells.set(cell, glyph.0);
    }
}

/// One puzzle to solve: a grid, with the numbers and held items that its input gave.
///
/// A case belongs to the [`Ruleset`](crate::Ruleset) that read or built it.
#[derive(Clone, Debug, Default)]
pub struct Case {
    pub(crate) number: u64,
    pub(crate) grid: Grid,
    /// By input id.
    pub(crate) values: Vec<i64>,
    /// The names whose value was given from outside. A `let` among them has that in place of its own.
    pub(crate) given: Vec<InputId>,
    /// The glyphs of `line holding`, each with the item that its line names.
    pub(crate) holding: Vec<(ItemId, GlyphId)>,
    /// Held from the beginning in place of what the rules `hold`.
    pub(crate) held: Vec<(Slot, i64)>,
    /// The fields and aggregates that the rules of a play read. Whoever changes the case must work them out again.
    pub(crate) derived: Derived,
    pub(crate) origin: Origin,
    /// What reading it drew on its allowance.
    pub(crate) spent: Spent,
    /// The `Table::identity` of its ruleset.
    pub(crate) ruleset: u64,
}

impl Case {
    /// Its place in the input, from 1.
    pub fn number(&self) -> u64 {
        self.number
    }

    /// The number of rows. In a grid with layers, they are counted through the stack.
    pub fn height(&self) -> usize {
        self.grid.topology.height
    }

    /// Holds an amount from the beginning, in place of what the rules or an earlier call hold.
    pub(crate) fn hold(&mut self, slot: Slot, amount: i64) {
        self.held.retain(|&(known, _)| known != slot);
        self.held.push((slot, amount));
    }

    /// Gives an input name or a `let` a value, in place of its own.
    pub(crate) fn give(&mut self, input: InputId, value: i64) {
        self.values[input.index()] = value;
        if !self.given.contains(&input) {
            self.given.push(input);
        }
    }

    /// The number of layers, which is 1 in a flat grid.
    pub fn depth(&self) -> usize {
        self.grid.topology.depth()
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.grid.topology.width
    }
}
