//! Declares items, and resolves their names. An item exists because some rule gives, sets, toggles or holds it.

use super::expressions::Context;
use super::lower::{Lowering, Meaning};
use crate::diagnostic::words::{closest, count, list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Item, ItemId, Question, Slot, Stock, Term, TileId};
use crate::syntax::ast::{self, Action, Name, Spanned, Statement};

/// Stands in for an item that could not be resolved.
const UNRESOLVED: Stock = Stock::One(Slot { item: ItemId(u32::MAX), ordinal: 0 });

impl<'a> Lowering<'a> {
    pub fn declare_items(&mut self, statements: &[&'a Spanned<Statement>]) {
        for statement in statements {
            if let Statement::Hold(held) = &statement.node {
                self.declare_item(&held.item);
            }
            for clause in statement.node.clauses() {
                if let Action::Gives(ast::Counted { item, .. }) | Action::Sets(item, _) | Action::Toggles(item) =
                    &clause.action
                {
                    self.declare_item(item);
                }
            }
        }
    }

    fn declare_item(&mut self, ast::Item { matching, name, span }: &'a ast::Item) {
        match self.names.get(name.node.as_str()).copied() {
            None => {
                self.names.insert(&name.node, (Meaning::Item(ItemId::new(self.table.items.len())), Some(*span)));
                self.table.items.push(Item { name: name.node.clone(), is_family: *matching });
            }
            // A family wins, so that the error falls on the bare name.
            Some((Meaning::Item(item), _)) if *matching && !self.table.items[item.index()].is_family => {
                self.names.insert(&name.node, (Meaning::Item(item), Some(*span)));
                self.table.items[item.index()].is_family = true;
            }
            Some(_) => {}
        }
    }

    /// Adds a label for where a name was declared.
    fn with_declaration(&self, error: Diagnostic, name: &str, label: &str) -> Diagnostic {
        self.names[name].1.into_iter().fold(error, |error, span| error.label(self.sources.excerpt(span), label))
    }

    pub fn item_named(&mut self, name: &Name) -> Option<ItemId> {
        match self.names.get(name.node.as_str()) {
            Some(&(Meaning::Item(item), _)) => return Some(item),
            Some((Meaning::Input(_), _)) => self.report(|this| {
                let message = format!("{} is an input name, so it cannot also be an item", quote(&name.node));
                let error = this.error(Code::NameClash, message, name.span, "used as an item here");
                let help = format!(
                    "give the item another name; to begin with that many, write {}",
                    quote(format!("hold {} ITEM", name.node))
                );
                this.with_declaration(error, &name.node, "read from the input here").advise(help)
            }),
            None => self.unknown_name(name, "item"),
        }
        None
    }

    pub fn unknown_name(&mut self, Spanned { node: name, span }: &Name, wanted: &str) {
        self.report(|this| {
            let items = || this.table.items.iter().map(|item| item.name.as_str());
            let known = items().chain(this.table.inputs.iter().map(String::as_str)).chain(["value", "answer"]);
            let error = |label: &str| {
                this.error(Code::UnknownName, format!("no {wanted} is named {}", quote(name)), *span, label)
            };
            if let Some(tile) = this.tile_names.get(name.as_str()) {
                let declared = this.sources.excerpt(this.spans[this.table.tiles[tile.index()].rule.index()]);
                let help = format!(
                    "to test for standing on it, write `at {name}`; to collect it, add `gives {name}` to the tile"
                );
                return error("this names a tile").label(declared, "a tile is not an item").advise(help);
            }
            error("not declared").advise(match closest(name, known) {
                Some(known) => format!("did you mean {}?", quote(known)),
                None if wanted == "input" => format!("read it in the `input` block with `line {name}`"),
                None if items().next().is_none() => {
                    "an item exists once a rule gives, sets, toggles or holds it".into()
                }
                None => format!(
                    "an item exists once a rule gives, sets, toggles or holds it; here that is {}",
                    list(items().map(quote), "and")
                ),
            })
        });
    }

    /// An item that a rule reads.
    pub fn stock(&mut self, written: &ast::Item, context: Context) -> Stock {
        let Some(item) = self.item_named(&written.name) else { return UNRESOLVED };
        let name = &written.name.node;
        match (written.matching, self.table.items[item.index()].is_family, context) {
            (false, false, _) => return Stock::One(Slot { item, ordinal: 0 }),
            (false, true, _) => return Stock::Family(item),
            (true, true, Context::Tile(tile)) => {
                self.check_list_length(item, tile);
                return Stock::Matching(item);
            }
            (true, false, Context::Tile(_)) => self.report(|this| {
                let error = this.error(
                    Code::FamilyMisuse,
                    format!("{} is a plain item, not a family", quote(name)),
                    written.span,
                    "needs a family",
                );
                this.with_declaration(error, name, "plain, since this has no `matching`")
                    .advise("write `matching` in both places, or in neither")
            }),
            (true, ..) => {
                let help = format!("it picks a member by the tile's glyph; a bare {} reads the total", quote(name));
                self.refuse(
                    Code::Misplaced,
                    "`matching` stands only in a tile's clause",
                    written.span,
                    "there is no glyph to match here",
                    help,
                );
            }
        }
        UNRESOLVED
    }

    /// An item that a rule changes.
    pub fn target(&mut self, written: &ast::Item, context: Context, verb: &str) -> Stock {
        let stock = self.stock(written, context);
        let Stock::Family(_) = stock else { return stock };
        self.report(|this| {
            let name = &written.name.node;
            let message = format!("{} is a family, so `{verb}` must say which member", quote(name));
            let help = match context {
                Context::Tile(_) => {
                    format!("write {}, or give this item another name", quote(format!("matching {name}")))
                }
                _ => "only a tile can pick a member; give this item another name".into(),
            };
            let error = this.error(Code::FamilyMisuse, message, written.span, "the whole family");
            this.with_declaration(error, name, "made a family here").advise(help)
        });
        UNRESOLVED
    }

    fn check_list_length(&mut self, family: ItemId, tile: TileId) {
        let first = *self.matched_by.entry(family).or_insert(tile);
        let ((length, span), (first_length, first_span)) = (self.lists[tile.index()], self.lists[first.index()]);
        if length != first_length && length.min(first_length) > 0 {
            self.report(|this| {
                let message = format!(
                    "the tiles that match {} have lists of different lengths",
                    quote(&this.table.items[family.index()].name)
                );
                this.error(Code::FamilyLength, message, span, count(length, "glyph"))
                    .label(this.sources.excerpt(first_span), count(first_length, "glyph"))
                    .advise("glyphs pair up by their place in the list; `except` takes one out and keeps the places")
            });
        }
    }

    /// `answer reachable` judges each pickup on its own, so its amount cannot depend on the play.
    pub fn check_reachable(&mut self) {
        let Question::Reachable(wanted) = self.table.question else { return };
        let pickups = self.table.tiles.iter().flat_map(|tile| tile.pickups());
        let varies = |term: &Term| term.is_inventory() || matches!(term, Term::Heading(_));
        let varying = pickups.filter(|(clause, stock)| stock.item() == wanted.item() && clause.expr.reads(varies));
        for span in varying.map(|(clause, _)| self.spans[clause.rule.index()]).collect::<Vec<_>>() {
            self.report(|this| {
                this.error(
                    Code::Misplaced,
                    "`answer reachable` needs amounts that read no item and no heading",
                    span,
                    "this amount depends on the play",
                )
                .label(
                    this.sources.excerpt(this.spans[this.table.question_rule.index()]),
                    "judges each pickup on its own",
                )
                .advise("use a fixed amount, or ask `answer most`")
            });
        }
    }
}
