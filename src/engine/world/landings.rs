//! Where steps land. This is the one place, but for the reference engine, that knows what each way means.

use super::World;
use crate::engine::bound::{Facing, Form, StepKind, Twinning};
use crate::model::{Cell, Direction, Offset, Start, Step, Travel, WayId};

/// A step that lands on the grid or leaves it, legal or not.
#[derive(Clone, Copy, Debug)]
pub struct Landing {
    pub from: Cell,
    pub travel: Travel,
    pub heading: Option<Direction>,
    pub to: Cell,
}

impl Landing {
    pub fn step(self, walker: u32) -> Step {
        Step { walker, travel: self.travel, to: self.to }
    }
}

impl World<'_> {
    /// Gives `land` each step by a way, when its `by` or `within` is `reach`.
    #[inline]
    pub fn landings<E>(
        &self,
        from: Cell,
        way: WayId,
        reach: i64,
        mut land: impl FnMut(Landing) -> Result<(), E>,
    ) -> Result<(), E> {
        let topology = self.topology;
        let landing = |to: Cell, heading: Option<Direction>| Landing { from, travel: Travel::Way(way), heading, to };
        match self.bound.way(way).form {
            Form::Offset(offset) => match topology.shift(from, offset.times(reach)) {
                Some(to) if to != from => land(landing(to, offset.heading())),
                _ => Ok(()),
            },
            Form::Within => {
                topology.around(from, reach).try_for_each(|to| land(landing(to, topology.heading(from, to))))
            }
            Form::Twin(_) => {
                let twins = self.twin_group(way, from).map_or(&[][..], |group| &self.twins.groups[group]);
                twins.iter().filter(|&&to| to != from).try_for_each(|&to| land(landing(to, None)))
            }
            Form::Wait => land(landing(from, None)),
        }
    }

    /// The offset of a way's one step, if that is the same everywhere.
    #[inline]
    pub fn fixed_offset(&self, way: WayId) -> Option<Offset> {
        self.fixed_offsets[way.index()]
    }

    /// The steps in from outside.
    pub fn entrances(&self) -> impl Iterator<Item = Landing> {
        let landing = |heading, to| Landing { from: Cell::OUTSIDE, travel: Travel::Enter(heading), heading, to };
        let topology = self.topology;
        let border = (self.bound.table.start == Start::FromBorder).then(|| topology.border()).into_iter().flatten();
        let straight_in =
            border.flat_map(move |to| topology.ways_in(to).map(move |heading| landing(Some(heading), to)));
        self.entrances.iter().map(move |&to| landing(None, to)).chain(straight_in)
    }

    /// The step out, where there is one.
    #[inline]
    pub fn exit(&self, from: Cell) -> Option<Landing> {
        let can_leave = self.bound.table.start == Start::FromBorder && self.topology.is_on_border(from);
        can_leave.then_some(Landing { from, travel: Travel::Leave, heading: None, to: Cell::OUTSIDE })
    }

    /// The landing of a step that is known to be one.
    pub fn landing(&self, from: Cell, travel: Travel, to: Cell) -> Landing {
        let heading = match travel {
            Travel::Way(way) => match self.bound.way(way).form {
                Form::Offset(_) | Form::Within => self.topology.heading(from, to),
                Form::Twin(_) | Form::Wait => None,
            },
            Travel::Enter(heading) => heading,
            Travel::Leave => None,
        };
        Landing { from, travel, heading, to }
    }

    #[inline]
    pub fn step_kind(&self, Landing { from, travel, heading, to }: Landing) -> StepKind {
        StepKind {
            travel,
            from: self.kind_id(from),
            heading,
            to: self.kind_id(to),
            facing: Facing::Unknown,
            pushes: false,
        }
    }

    /// If a way is a `twin` move that can be taken from a cell, the number of the group that it lands in.
    #[inline]
    pub fn twin_group(&self, way: WayId, from: Cell) -> Option<usize> {
        match self.bound.way(way).form {
            Form::Twin(Twinning::Glyph(tile)) if self.kind(from).glyph?.tile == tile => {
                self.twins.by_glyph.get(&self.case.grid.glyph(from)).copied()
            }
            Form::Twin(Twinning::Field) => self.twins.by_cell.get(&(way, from)).copied(),
            _ => None,
        }
    }

    /// The cells that any `twin` move serves.
    pub fn twins(&self) -> impl Iterator<Item = Cell> {
        self.twins.groups.iter().flatten().copied()
    }
}
