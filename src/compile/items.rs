//! Declares items, and resolves their names. An item exists because some rule gives, sets, toggles or holds it.

use super::expressions::Context;
use super::lower::{Declaration, Lowering, Meaning};
use crate::diagnostic::words::{count, did_you_mean, list, quote};
use crate::diagnostic::{Code, Finding};
use crate::model::{Asked, Inquiry, Item, ItemId, QueryForm, Question, RuleId, Slot, Stock, Term, TileId};
use crate::syntax::ast::{self, Action, Line, Name, Statement};

/// Stands in for an item that could not be resolved.
const UNRESOLVED: Stock = Stock::One(Slot { item: ItemId(u32::MAX), ordinal: 0 });

const BOXED: &str =
    "`boxed` is true on a cell with a box; for a box on every target, write `count(target if not boxed) == 0`";

/// How to use a word of the language that stands alone, and so has been taken for a name.
pub fn use_of_word(word: &str) -> Option<String> {
    Some(match word {
        "least" | "cheapest" | "cost" => "the questions are `least cost` and `cheapest plays`".into(),
        "here" | "cell" => format!("`{word}` is a place; to read a cell, write `value`, `row` or `column`"),
        "area" | "perimeter" | "sides" => format!("a measure follows its region, as in `island.{word}`"),
        "facing" | "north" | "south" | "east" | "west" => {
            "the way that a walker faces is tested as in `facing east`".into()
        }
        "ahead" => "it follows a term, as in `at wall on ahead`".into(),
        "box" | "boxes" | "boxed" => BOXED.into(),
        "grid" => "to print the cells, write `print \"{grid}\"`".into(),
        _ => return None,
    })
}

impl<'a> Lowering<'a> {
    pub fn declare_items(&mut self, statements: &[&'a Line<Statement>]) {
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

    fn declare_item(&mut self, written: &'a ast::Item) {
        let name = &written.name.node;
        let item = match self.meaning(&written.name) {
            None => {
                self.table.items.push(Item { name: name.clone(), is_family: written.matching });
                ItemId::new(self.table.items.len() - 1)
            }
            // A family wins, so that the error falls on the bare name.
            Some(Meaning::Item(item)) if written.matching && !self.table.items[item.index()].is_family => {
                self.table.items[item.index()].is_family = true;
                item
            }
            Some(_) => return,
        };
        self.names.insert(name, Declaration { meaning: Meaning::Item(item), span: Some(written.span) });
    }

    pub fn meaning(&self, name: &Name) -> Option<Meaning> {
        self.names.get(name.node.as_str()).map(|declared| declared.meaning)
    }

    /// Reports `error` with a second label, on where `name` was declared.
    pub fn report_with_declaration(&mut self, error: Finding, name: &Name, label: &str) {
        self.report(match self.names[name.node.as_str()].span {
            Some(span) => error.label(span, label),
            None => error,
        });
    }

    pub fn item_named(&mut self, name: &Name) -> Option<ItemId> {
        match self.meaning(name) {
            Some(Meaning::Item(item)) => return Some(item),
            Some(Meaning::Input(_)) => {
                let message = format!("{} is an input name, so it cannot also be an item", quote(&name.node));
                let hold = quote(format!("hold {} ITEM", name.node));
                let error = Finding::new(Code::NameClash, message)
                    .label(name.span, "used as an item here")
                    .advise(format!("give the item another name; to begin with that many, write {hold}"));
                self.report_with_declaration(error, name, "read from the input here");
            }
            Some(Meaning::Let(_) | Meaning::Spread(_) | Meaning::Region(_)) => {
                let error = Finding::new(Code::NameClash, format!("{} is not an item", quote(&name.node)))
                    .label(name.span, "used as an item here")
                    .advise("a `let`, a spread or a region can only be read");
                self.report_with_declaration(error, name, "named here");
            }
            None => self.unknown_name(name, "item"),
        }
        None
    }

    pub fn unknown_name(&mut self, written: &Name, wanted: &str) {
        const ORIGIN: &str = "an item exists once a rule gives, sets, toggles or holds it";
        let name = written.node.as_str();
        let Some(error) = self.unknown(wanted, name) else { return };
        if let Some(tile) = self.tile_names.get(name) {
            let declared = self.span(self.table.tiles[tile.index()].rule);
            let help = if wanted == "input" {
                format!("to test a cell for it, write `at {name}`; to count its cells, write `count({name})`")
            } else {
                format!("to test for standing on it, write `at {name}`; to collect it, add `gives {name}` to the tile")
            };
            let error = error.label(written.span, "this names a tile").label(declared, "a tile is not an item");
            return self.report(error.advise(help));
        }
        let items = self.table.items.iter().map(|item| item.name.as_str());
        if matches!(name, "most" | "reachable") {
            let help = match items.clone().next() {
                Some(item) => format!("write it as in `{name} {item}`"),
                None => format!("write `{name} ITEM`; {ORIGIN}"),
            };
            return self.refuse(
                Code::Syntax,
                &format!("`{name}` needs an item after it"),
                written.span,
                "of what?",
                &help,
            );
        }
        let inputs = self.table.inputs.iter().map(String::as_str);
        let fields = self.table.queries.iter().filter_map(|query| query.name.as_deref());
        let words =
            ["value", "answer", "row", "column", "never", "solvable", "plays", "cost", "layer", "depth", "boxed"];
        let alike = || did_you_mean(name, items.clone().chain(inputs).chain(fields).chain(words));
        let help = match use_of_word(name).or_else(alike) {
            Some(suggestion) => suggestion,
            None if wanted == "input" && self.is_layered && matches!(name, "spaced" | "json") => {
                format!("to say how the cells are written, put it first: `grid {name} layers`")
            }
            None if wanted == "input" => format!("read it in the `input` block with `line {name}`"),
            None if matches!(name, "time" | "steps" | "turn" | "clock") => {
                format!("what a play has cost so far is `cost`; {ORIGIN}")
            }
            None if self.table.items.is_empty() => ORIGIN.into(),
            None => format!("{ORIGIN}; here that is {}", list(items.map(quote), "and")),
        };
        self.report(error.label(written.span, "not declared").advise(help));
    }

    /// An item that a rule reads.
    pub fn stock(&mut self, written: &ast::Item, context: Context) -> Stock {
        let Some(item) = self.item_named(&written.name) else { return UNRESOLVED };
        let is_family = self.table.items[item.index()].is_family;
        if !written.matching {
            return if is_family { Stock::Family(item) } else { Stock::One(Slot { item, ordinal: 0 }) };
        }
        let name = &written.name.node;
        if !matches!(context, Context::Tile(_) | Context::Let) {
            let message = "`matching` stands only in a tile's clause";
            let help = format!("it picks a member by the tile's glyph; a bare {} reads the total", quote(name));
            self.refuse(Code::Misplaced, message, written.span, "there is no glyph to match here", &help);
            return UNRESOLVED;
        }
        if is_family {
            if let Context::Tile(tile) = context {
                self.check_list_length(item, tile);
            }
            return Stock::Matching(item);
        }
        if !self.doubts.may_declare(name) {
            let error = Finding::new(Code::FamilyMisuse, format!("{} is a plain item, not a family", quote(name)))
                .label(written.span, "needs a family")
                .advise("write `matching` in both places, or in neither");
            self.report_with_declaration(error, &written.name, "plain, since this has no `matching`");
        }
        UNRESOLVED
    }

    /// An item that a rule changes.
    pub fn target(&mut self, written: &ast::Item, context: Context, verb: &str) -> Stock {
        let stock = self.stock(written, context);
        let Stock::Family(_) = stock else { return stock };
        let name = &written.name.node;
        let message = format!("{} is a family, so `{verb}` must say which member", quote(name));
        let help = match context {
            Context::Tile(_) => format!("write {}, or give this item another name", quote(format!("matching {name}"))),
            _ => "only a tile can pick a member; give this item another name".into(),
        };
        let error = Finding::new(Code::FamilyMisuse, message).label(written.span, "the whole family").advise(help);
        self.report_with_declaration(error, &written.name, "made a family here");
        UNRESOLVED
    }

    pub fn check_list_length(&mut self, family: ItemId, tile: TileId) {
        if !self.can_match(tile) {
            return;
        }
        let first_tile = *self.matched_by.entry(family).or_insert(tile);
        let first = self.listings[first_tile.index()];
        let own = self.listings[tile.index()];
        // An empty list has had its error.
        if own.length == first.length || own.length == 0 || first.length == 0 {
            return;
        }
        let name = quote(&self.table.items[family.index()].name);
        self.report(
            Finding::new(Code::FamilyLength, format!("the tiles that match {name} have lists of different lengths"))
                .label(own.span, count(own.length, "glyph"))
                .label(first.span, count(first.length, "glyph"))
                .advise("glyphs pair up by their position in the list; `except` takes one out without moving the rest"),
        );
    }

    /// `answer reachable` judges each pickup on its own, so its amount cannot depend on the play.
    pub fn check_reachable(&mut self) {
        let asked = self.table.queries.iter().filter_map(|query| match query.form {
            QueryForm::Question(Inquiry { asked: Asked::Reachable(stock), .. }) => Some((stock, query.rule)),
            _ => None,
        });
        let mut wanted: Vec<(Stock, RuleId)> = asked.collect();
        if let Question::Reachable(stock) = self.table.question {
            wanted.push((stock, self.table.question_rule));
        }
        wanted.sort_by_key(|(stock, _)| stock.item());
        wanted.dedup_by_key(|(stock, _)| stock.item());
        wanted
            .into_iter()
            .filter(|(stock, _)| *stock != UNRESOLVED)
            .for_each(|(stock, rule)| self.check_amounts(stock, rule));
    }

    fn check_amounts(&mut self, wanted: Stock, question_rule: RuleId) {
        let varies = |term: &Term| term.is_of_a_play();
        let pickups = self.table.tiles.iter().flat_map(|tile| tile.pickups());
        let varying = pickups.filter(|(clause, stock)| stock.item() == wanted.item() && clause.expr.reads(varies));
        for rule in varying.map(|(clause, _)| clause.rule).collect::<Vec<_>>() {
            self.report(
                Finding::new(Code::Misplaced, "`answer reachable` needs amounts that read no item and no heading")
                    .label(self.span(rule), "this amount depends on the play")
                    .label(self.span(question_rule), "judges each pickup on its own")
                    .advise("use a fixed amount, or ask `answer most`"),
            );
        }
    }
}
