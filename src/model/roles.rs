//! What each glyph is for, judged by what the table does with it. Pictures, generated levels and suggested changes go
//! by this; no answer does.

use super::{Expr, GlyphId, Place, Question, Shape, Stock, Table, Term, Tile, Verb};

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

impl Role {
    /// Whether a level can be made of it alone.
    pub fn is_ground(self) -> bool {
        matches!(self, Self::Floor | Self::Terrain)
    }
}

/// The first count that an expression reads.
fn first_stock(expr: &Expr) -> Option<Stock> {
    let mut first = None;
    expr.for_each_term(&mut |term| {
        if let Term::Held(stock) | Term::All(stock) = *term {
            first.get_or_insert(stock);
        }
    });
    first
}

impl Table {
    /// By glyph id. An id that is no glyph's is a wall.
    pub fn roles(&self) -> Vec<Role> {
        let (mut is_wanted, mut reads_value) = (vec![false; self.items.len()], false);
        for clause in self.clauses() {
            let mut want = |stock: Stock| is_wanted[stock.item().index()] = true;
            match clause.verb {
                Verb::Spends(stock) => want(stock),
                Verb::Needs => [&clause.expr, &clause.when].into_iter().for_each(|expr| {
                    expr.for_each_term(&mut |term| {
                        if let Term::Held(stock) | Term::All(stock) = *term {
                            want(stock)
                        }
                    })
                }),
                _ => {}
            }
        }
        self.for_each_term(&mut |term| reads_value |= matches!(term, Term::Value | Term::NextValue));
        let mut goals: Vec<&Place> = Vec::new();
        if let Some(goal) = &self.goal {
            goal.expr.for_each_term(&mut |term| {
                if let Term::At(place) = term {
                    goals.push(&self.places[place.index()].0)
                }
            });
        }
        let start = self.start.place().map(|place| &self.places[place.index()].0);

        let mut roles = vec![Role::Wall; self.glyphs.id_count()];
        for (id, glyph) in self.glyphs.iter() {
            let tile = &self.tiles[glyph.tile.index()];
            let is_here = |place: &Place| *place == Place::Tile(glyph.tile) || *place == Place::Glyph(id);
            roles[id.index()] = match self.role_by_clauses(tile, glyph.ordinal, &is_wanted) {
                _ if tile.blocks => Role::Wall,
                _ if start.is_some_and(is_here) => Role::Start,
                _ if goals.iter().copied().any(is_here) => Role::Goal,
                Some(role) => role,
                None if self.ways.iter().any(|way| way.shape == Shape::Twin(glyph.tile)) => Role::Twin,
                None if tile.is_plain() && !(reads_value && tile.glyphs.len() > 1) => Role::Floor,
                None if !tile.ends
                    && !tile.slides
                    && tile.clauses.iter().all(|clause| clause.verb == Verb::Costs && !clause.once) =>
                {
                    Role::Terrain
                }
                None => Role::Other,
            };
        }
        // Where every tile does something, such as slide or use up air, the floor is the one that does least.
        if !roles.iter().any(|role| role.is_ground()) {
            let is_repeatable = |tile: &&Tile| !tile.ends && tile.clauses.iter().all(|clause| !clause.once);
            let is_spare = |tile: &&Tile| {
                tile.glyphs.iter().any(|glyph| matches!(roles[glyph.index()], Role::Other | Role::Door(_)))
            };
            let has_needs = |tile: &Tile| tile.clauses.iter().any(|clause| clause.verb == Verb::Needs);
            let least = self
                .tiles
                .iter()
                .filter(is_repeatable)
                .filter(is_spare)
                .min_by_key(|tile| (has_needs(tile), tile.is_gate(), tile.clauses.len()));
            for glyph in least.iter().flat_map(|tile| &tile.glyphs) {
                if !matches!(roles[glyph.index()], Role::Start | Role::Goal) {
                    roles[glyph.index()] =
                        if least.is_some_and(|tile| tile.glyphs.len() > 1) { Role::Terrain } else { Role::Floor };
                }
            }
        }
        roles
    }

    fn role_by_clauses(&self, tile: &Tile, place: u32, is_wanted: &[bool]) -> Option<Role> {
        let door = tile.clauses.iter().find_map(|clause| match clause.verb {
            Verb::Spends(stock) => Some(stock).filter(|_| tile.pickups().next().is_none()),
            Verb::Needs => first_stock(&clause.expr).or(first_stock(&clause.when)),
            _ => None,
        });
        let mut raising = tile.clauses.iter().filter(|clause| !matches!(clause.verb, Verb::Spends(_)));
        let given = raising.find_map(|clause| clause.verb.target()).map(|stock| stock.at(place));
        let is_key =
            |stock: Stock| is_wanted[stock.item().index()] || !self.asks_for(stock) && tile.pickups().next().is_none();
        door.map(|stock| Role::Door(stock.at(place)))
            .or(given.map(|stock| if is_key(stock) { Role::Key(stock) } else { Role::Prize(stock) }))
    }

    /// Whether the answer counts this item.
    pub fn asks_for(&self, stock: Stock) -> bool {
        matches!(self.question, Question::Most(asked) | Question::Reachable(asked) if asked.item() == stock.item())
    }

    /// The plainest glyph to stand on, if there is one.
    pub fn floor(&self, roles: &[Role]) -> Option<GlyphId> {
        let in_order = || self.tiles.iter().flat_map(|tile| tile.glyphs.iter().copied());
        [Role::Floor, Role::Terrain].into_iter().find_map(|role| in_order().find(|glyph| roles[glyph.index()] == role))
    }
}
