//! A level as its editor has it, whatever the format. Positions are in cells, x to the right and y down, from 0.

use super::shape::Shape;
use std::rc::Rc;

pub type Position = [i32; 2];

/// Names, and values as they would be typed.
pub type Properties = Vec<(String, String)>;

pub struct Level {
    pub name: Option<String>,
    /// Its width and height. An infinite map has none, and is as large as what is on it.
    pub size: Option<[u32; 2]>,
    pub properties: Properties,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// What its editor calls a class.
    pub word_for_class: &'static str,
}

#[derive(Default)]
pub struct Layer {
    pub name: String,
    pub tiles: Vec<(Position, Rc<Label>)>,
    pub objects: Vec<(Shape, Rc<Label>)>,
}

/// What something on a map says that it is. With no class it is decoration.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Label {
    pub class: String,
    pub glyph: Option<String>,
}

pub fn property<'a>(properties: &'a Properties, name: &str) -> Option<&'a str> {
    let found = properties.iter().find(|(own, _)| own == name);
    let found = found.or_else(|| properties.iter().find(|(own, _)| own.to_lowercase() == name.to_lowercase()));
    found.map(|(_, value)| value.as_str()).filter(|value| !value.is_empty())
}

impl Label {
    pub fn new(class: &str, properties: &Properties) -> Self {
        Self { class: class.trim().into(), glyph: property(properties, "glyph").map(Into::into) }
    }

    /// An object has what it does not say itself from its template, and then from its tile.
    pub fn or(self, inherited: &Self) -> Self {
        if self.class.is_empty() || self.class == inherited.class || inherited.class.is_empty() {
            let class = if self.class.is_empty() { inherited.class.clone() } else { self.class };
            Self { class, glyph: self.glyph.or_else(|| inherited.glyph.clone()) }
        } else {
            self
        }
    }
}
