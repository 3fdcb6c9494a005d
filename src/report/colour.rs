//! The colours of a picture: those that go by a tile's role, and those that the rules give.

use crate::model::{GlyphId, Role, Roles, Stock, Table};
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Wall,
    Start,
    Goal,
    Prize,
    Other,
    Route,
    Box,
    Alarm,
    /// Shared by a key and its doors, or by twins.
    Pair(usize),
    /// Black or white, on this background.
    On(Rgb),
}

/// It displays as `#rrggbb`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rgb(pub [u8; 3]);

/// What colour each glyph has.
pub struct TileColours {
    /// The one that the rules give one of an item's keys or doors.
    by_item: Vec<Option<Rgb>>,
}

impl TileColours {
    pub fn new(table: &Table, roles: &Roles) -> Self {
        let mut by_item: Vec<Option<Rgb>> = vec![None; table.items.len()];
        for (glyph, _) in table.glyphs.iter() {
            if let Role::Key(stock) | Role::Door(stock) = roles[glyph] {
                let colour = &mut by_item[stock.item().index()];
                *colour = colour.or(table.tile_of(glyph).colour.map(Rgb));
            }
        }
        Self { by_item }
    }

    pub fn of(&self, table: &Table, roles: &Roles, glyph: GlyphId) -> Colour {
        /// Keeps the first members of one item from taking the colours of another's.
        const ITEM_SPACING: usize = 5;
        if let Some(own) = table.tile_of(glyph).colour {
            return Colour::On(Rgb(own));
        }
        let ordinal = table.glyphs.get(glyph).ordinal as usize;
        match roles[glyph] {
            Role::Floor | Role::Terrain => Colour::Plain,
            Role::Wall => Colour::Wall,
            Role::Start => Colour::Start,
            Role::Goal => Colour::Goal,
            Role::Prize(_) => Colour::Prize,
            Role::Other => Colour::Other,
            Role::Twin => Colour::Pair(ordinal),
            Role::Key(stock) | Role::Door(stock) => {
                if let Some(shared) = self.by_item[stock.item().index()] {
                    return Colour::On(shared);
                }
                // Numbers share roles, so the member is the glyph's own and not the role's.
                let is_member = matches!(stock, Stock::One(_)) && table.items[stock.item().index()].is_family;
                let member = if is_member { ordinal } else { 0 };
                Colour::Pair(ITEM_SPACING * stock.item().index() + member)
            }
        }
    }
}

impl Rgb {
    /// WCAG's relative luminance, from 0 to 1.
    fn luminance(self) -> f64 {
        let linear = |share: f64| if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) };
        let [red, green, blue] = self.0.map(|part| linear(f64::from(part) / 255.0));
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }

    /// Black or white, whichever has the greater contrast with this. That is always at least 4.5 to 1.
    pub fn legible_ink(self) -> Self {
        /// Where the two contrasts are equal.
        const MIDDLE: f64 = 0.179;
        Self([if self.luminance() > MIDDLE { 0 } else { u8::MAX }; 3])
    }

    pub fn mixed_with(self, other: Self) -> Self {
        Self(std::array::from_fn(|index| self.0[index].midpoint(other.0[index])))
    }

    /// Whether a line of one would be hard to see on the other.
    pub fn is_like(self, other: Self) -> bool {
        const NEAR: u8 = 96;
        self.0.into_iter().zip(other.0).all(|(own, other)| own.abs_diff(other) < NEAR)
    }
}

impl fmt::Display for Rgb {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let [red, green, blue] = self.0;
        write!(formatter, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[test]
fn ink_is_legible_on_every_colour() {
    let parts = || (0..=u8::MAX).step_by(15);
    for colour in
        parts().flat_map(|red| parts().flat_map(move |green| parts().map(move |blue| Rgb([red, green, blue]))))
    {
        let contrast = (colour.luminance() + 0.05) / (colour.legible_ink().luminance() + 0.05);
        assert!(contrast.max(contrast.recip()) >= 4.5, "{colour}");
    }
}
