//! A ruleset's glyphs, and the ids by which a grid stores them.

use super::{GlyphId, TileId};

#[derive(Clone, Copy, Debug)]
pub struct Glyph {
    pub symbol: char,
    pub tile: TileId,
    /// Its position in the tile's list, which picks the `matching` member of a family.
    pub ordinal: u32,
    pub value: i64,
}

/// An ASCII glyph's id is its byte, so a row of them is stored by copying it. Other glyphs count up from 128.
#[derive(Clone, Debug)]
pub struct Glyphs {
    by_id: Vec<Option<Glyph>>,
    /// For each run of 256 code points, where its ids start in `ids`. The first run there is empty and shared.
    pages: Vec<u32>,
    /// Id 0 would be NUL, which is no glyph, so it stands for none.
    ids: Vec<u32>,
}

impl Default for Glyphs {
    fn default() -> Self {
        Self { by_id: vec![None; 128], pages: Vec::new(), ids: vec![0; 256] }
    }
}

impl Glyphs {
    pub fn add(&mut self, glyph: Glyph) -> GlyphId {
        let code = glyph.symbol as usize;
        let id = if glyph.symbol.is_ascii() { code } else { self.by_id.len() };
        self.by_id.resize(self.by_id.len().max(id + 1), None);
        self.by_id[id] = Some(glyph);
        self.pages.resize(self.pages.len().max((code >> 8) + 1), 0);
        if self.pages[code >> 8] == 0 {
            self.pages[code >> 8] = self.ids.len() as u32;
            self.ids.resize(self.ids.len() + 256, 0);
        }
        self.ids[self.pages[code >> 8] as usize + (code & 255)] = id as u32;
        GlyphId::new(id)
    }

    #[inline]
    pub fn find(&self, symbol: char) -> Option<GlyphId> {
        let code = symbol as usize;
        let id = self.ids[*self.pages.get(code >> 8)? as usize + (code & 255)];
        (id != 0).then_some(GlyphId(id))
    }

    pub fn has(&self, symbol: char) -> bool {
        self.find(symbol).is_some()
    }

    /// One more than the largest id.
    pub fn id_count(&self) -> usize {
        self.by_id.len()
    }

    /// Whether every id fits in a byte.
    pub fn are_narrow(&self) -> bool {
        self.by_id.len() <= 256
    }

    pub fn iter(&self) -> impl Iterator<Item = (GlyphId, &Glyph)> {
        self.by_id.iter().enumerate().filter_map(|(id, glyph)| Some((GlyphId::new(id), glyph.as_ref()?)))
    }
}

impl std::ops::Index<GlyphId> for Glyphs {
    type Output = Glyph;

    fn index(&self, id: GlyphId) -> &Glyph {
        self.by_id[id.index()].as_ref().expect("ids come from this table")
    }
}
