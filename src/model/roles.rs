//! What each glyph is for, judged by what the table does with it. Pictures, generated levels and suggested changes go
//! by this; no answer does.

use super::{Aspect, Clause, Expr, GlyphId, Glyphs, Place, Question, Shape, Stock, Table, Term, Tile, Verb};
use std::ops::{Index, IndexMut};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Floor,
    /// Its glyphs differ only in cost or value.
    Terrain,
    Wall,
    Start,
    Goal,
    /// It gives, sets or toggles what some rule needs or spends.
    Key(Stock),
    /// It needs or spends this.
    Door(Stock),
    /// It gives what no gate wants.
    Prize(Stock),
    Twin,
    /// It does something else, such as go one way.
    Other,
}

/// The role of each glyph. A number that is not listed has that of the others of its tile.
#[derive(Clone, Debug)]
pub struct Roles {
    glyphs: Arc<Glyphs>,
    by_class: Vec<Role>,
}

impl Roles {
    /// Those of the listed glyphs, and a wall for each id that is no glyph's.
    pub fn iter(&self) -> impl Iterator<Item = &Role> {
        self.by_class.iter()
    }
}

impl Index<GlyphId> for Roles {
    type Output = Role;

    fn index(&self, id: GlyphId) -> &Role {
        &self.by_class[self.glyphs.class(id)]
    }
}

impl IndexMut<GlyphId> for Roles {
    fn index_mut(&mut self, id: GlyphId) -> &mut Role {
        &mut self.by_class[self.glyphs.class(id)]
    }
}

impl Role {
    /// Whether a level can be made of it alone.
    pub fn is_ground(self) -> bool {
        matches!(self, Self::Floor | Self::Terrain)
    }
}

/// The counts that a clause needs or spends.
fn wanted_by(clause: &Clause) -> Vec<Stock> {
    let mut wanted = Vec::new();
    if let Verb::Spends(stock) = clause.verb {
        wanted.push(stock);
    } else if clause.verb == Verb::Needs {
        for expr in [&clause.expr, &clause.when] {
            expr.for_each_term(&mut |term| {
                if let Term::Held(stock) | Term::All(stock) = *term {
                    wanted.push(stock);
                }
            });
        }
    }
    wanted
}

fn only_costs(tile: &Tile) -> bool {
    !tile.ends && !tile.slides && tile.clauses.iter().all(|clause| clause.verb == Verb::Costs && !clause.once)
}

impl Table {
    pub fn roles(&self) -> Roles {
        let mut is_wanted = vec![false; self.items.len()];
        for stock in self.clauses().flat_map(wanted_by) {
            is_wanted[stock.item().index()] = true;
        }
        let reads_value = self.reads_value();
        let goals = self.goal.as_ref().map_or(Vec::new(), |goal| self.places_named(&goal.expr));
        let starts = match self.start.place().map(|place| &self.places[place.index()].0) {
            Some(Place::Where(condition)) => self.places_named(condition),
            place => Vec::from_iter(place),
        };

        let mut roles = Roles { glyphs: self.glyphs.clone(), by_class: vec![Role::Wall; self.glyphs.listed_count()] };
        for (id, glyph) in self.glyphs.iter() {
            let tile = self.tile_of(id);
            let is_here = |place: &Place| *place == Place::Tile(glyph.tile) || *place == Place::Glyph(id);
            roles[id] = match self.role_by_items(tile, glyph.ordinal, &is_wanted) {
                _ if tile.blocks => Role::Wall,
                _ if starts.iter().copied().any(is_here) => Role::Start,
                _ if goals.iter().copied().any(is_here) => Role::Goal,
                Some(role) => role,
                None if self.ways.iter().any(|way| way.shape == Shape::Twin(glyph.tile)) => Role::Twin,
                None if tile.is_plain() && !(reads_value && tile.glyphs.len() > 1) => Role::Floor,
                None if only_costs(tile) => Role::Terrain,
                None => Role::Other,
            };
        }
        if !roles.iter().any(|role| role.is_ground()) {
            self.appoint_ground(&mut roles);
        }
        roles
    }

    pub fn reads_value(&self) -> bool {
        let is_value = |term: &Term| term.aspect() == Some(Aspect::Value);
        let mut reads_value = false;
        self.for_each_term(&mut |term| reads_value |= is_value(term));
        reads_value || self.queries.iter().flat_map(|query| query.exprs()).any(|expr| expr.reads(is_value))
    }

    /// The places at which a condition asks whether here is.
    pub fn places_named(&self, condition: &Expr) -> Vec<&Place> {
        let mut places = Vec::new();
        condition.for_each_term(&mut |term| {
            if let Term::Here(Aspect::At(place)) = term {
                places.push(&self.places[place.index()].0);
            }
        });
        places
    }

    /// A tile that gives something is no door for what it spends: that is its price.
    fn role_by_items(&self, tile: &Tile, ordinal: u32, is_wanted: &[bool]) -> Option<Role> {
        let is_pickup = tile.pickups().next().is_some();
        let conditions = tile.clauses.iter().filter(|clause| !is_pickup || clause.verb == Verb::Needs);
        if let Some(stock) = conditions.flat_map(wanted_by).next() {
            return Some(Role::Door(stock.at(ordinal)));
        }
        let mut raising = tile.clauses.iter().filter(|clause| !matches!(clause.verb, Verb::Spends(_)));
        let given = raising.find_map(|clause| clause.verb.target())?.at(ordinal);
        let is_key = is_wanted[given.item().index()] || !self.asks_for(given) && !is_pickup;
        Some(if is_key { Role::Key(given) } else { Role::Prize(given) })
    }

    /// Where every tile does something, such as slide or use up air, the ground is the one that does least.
    fn appoint_ground(&self, roles: &mut Roles) {
        let is_repeatable = |tile: &&Tile| !tile.ends && tile.clauses.iter().all(|clause| !clause.once);
        let is_spare =
            |tile: &&Tile| tile.glyphs.iter().any(|&glyph| matches!(roles[glyph], Role::Other | Role::Door(_)));
        let effect = |tile: &&Tile| {
            let has_needs = tile.clauses.iter().any(|clause| clause.verb == Verb::Needs);
            (has_needs, tile.is_gate(), tile.clauses.len())
        };
        let Some(tile) = self.tiles.iter().filter(is_repeatable).filter(is_spare).min_by_key(effect) else { return };
        for &glyph in &tile.glyphs {
            if !matches!(roles[glyph], Role::Start | Role::Goal) {
                roles[glyph] = if tile.glyphs.len() > 1 { Role::Terrain } else { Role::Floor };
            }
        }
    }

    /// Whether the answer counts this item.
    pub fn asks_for(&self, stock: Stock) -> bool {
        matches!(self.question, Question::Most(asked) | Question::Reachable(asked) if asked.item() == stock.item())
    }

    /// The plainest glyph to stand on, if there is one.
    pub fn floor(&self, roles: &Roles) -> Option<GlyphId> {
        let in_order = || self.tiles.iter().flat_map(|tile| tile.glyphs.iter().copied());
        [Role::Floor, Role::Terrain].into_iter().find_map(|role| in_order().find(|&glyph| roles[glyph] == role))
    }
}
