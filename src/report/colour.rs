//! The colours of a picture: those that go by a tile's role, and those that the rules give.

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
