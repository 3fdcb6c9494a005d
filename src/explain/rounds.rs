//! Which of a flood's keys were needed, found by flooding again without each.

use super::Inquiry;
use crate::engine::{Ask, Method, Wanted};
use crate::model::{Cell, Role, Slot, Stock};
use std::collections::BTreeSet;

/// Cells to flood in all. With more keys than that allows, none is judged.
const MOST_WORK: usize = 200_000_000;

impl Inquiry<'_> {
    pub(super) fn needed_keys(&mut self, rounds: &[Vec<Cell>], answer: Option<i64>) -> Option<Vec<(Slot, bool)>> {
        let (table, roles) = (self.table, self.table.roles());
        let mut keys: BTreeSet<Slot> = table.held(self.case).ok()?.into_keys().collect();
        for glyph in rounds.iter().flatten().map(|&cell| table.glyph_at(self.case, cell)) {
            keys.extend(table.tiles[glyph.tile.index()].pickups().map(|(_, stock)| stock.slot(glyph.ordinal)));
        }
        let is_key = |slot: &Slot| {
            roles.iter().any(|role| matches!(role, Role::Door(stock) | Role::Key(stock) if stock.item() == slot.item))
        };
        keys.retain(|slot| is_key(slot) && !table.asks_for(Stock::One(*slot)));
        if answer.is_none()
            || rounds.is_empty()
            || keys.len().saturating_mul(self.case.grid.area() + 100 * keys.len()) > MOST_WORK
        {
            return None;
        }
        let is_needed = |slot: Slot| {
            let mut case = self.case.clone();
            case.hold(slot, 0);
            case.holding.retain(|&(item, glyph)| {
                item != slot.item
                    || table.items[item.index()].is_family && table.glyphs.get(glyph).ordinal != slot.ordinal
            });
            let without = self.solve(&case, Ask { without: Some(slot), ..self.ask }, Wanted::Answer)?;
            (without.account.method == Method::Flood).then_some((slot, without.answer < answer))
        };
        keys.into_iter().map(is_needed).collect()
    }
}
