//! The compiled rule table, as `rules --table` prints it.

use super::colour::Rgb;
use super::layout::{input_block, text};
use super::notation::{Precedence, Writer};
use crate::compile::colour_name;
use crate::diagnostic::words::clean;
use crate::model::{
    Clause, Direction, Expr, Glyph, PlaceId, Question, Requirement, Shape, Start, Stock, Table, Tile, Turn, Verb, Way,
    number_list, symbol_list,
};
use unicode_width::UnicodeWidthStr;

impl Writer<'_> {
    fn columns(&self, clauses: &[Clause]) -> Columns {
        let mut columns = Columns::default();
        for clause in clauses {
            let column = match clause.verb {
                Verb::Needs => &mut columns.gate,
                Verb::Costs | Verb::After => &mut columns.cost,
                Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => &mut columns.effects,
            };
            let mut text = self.clause(clause);
            // Beside an `after`, a bare number would not be plain.
            if clause.verb == Verb::Costs && clauses.iter().any(|clause| clause.verb == Verb::After) {
                text.insert_str(if clause.once { "once ".len() } else { 0 }, "costs ");
            }
            column.push(text);
        }
        columns
    }

    fn moves(&self) -> String {
        let table = self.table;
        let mut rows = Vec::new();
        for way in &table.ways {
            let reach = self.expr(&way.reach);
            let by = if reach == "1" { String::new() } else { format!(" by {reach}") };
            let lands = match &way.shape {
                Shape::Offset(_) if way.facings.is_some() => match turns(way) {
                    Some(turns) => turns + &by,
                    None => continue,
                },
                Shape::Offset(offset) => self.offset(offset) + &by,
                Shape::Within => format!("within {reach}"),
                Shape::Twin(tile) => format!("twin {}", table.tiles[tile.index()].name),
                Shape::TwinBy(field) => format!("twin ({})", self.expr(field)),
                Shape::Wait => "wait".into(),
            };
            rows.push(self.columns(&table.moves[way.of.index()].clauses).after(&[&lands]));
        }
        if table.start.is_outside() {
            rows.push(self.columns(&table.entry).after(&["enter"]));
        }
        rows.extend(table.boxes.iter().map(|boxes| self.columns(&boxes.clauses).after(&["push"])));
        aligned(&["move", "gate", "effects", "cost"], rows)
    }

    fn start(&self) -> String {
        let place = |id: PlaceId| self.place(&self.table.places[id.index()].0);
        let facing = self.table.start_facing.map(|facing| format!(" facing {}", facing.name())).unwrap_or_default();
        match self.table.start {
            Start::At(id) => format!("start at {}{facing}", place(id)),
            Start::AtEvery(id) => format!("start at every {}{facing}", place(id)),
            Start::EnterAt(id) => format!("enter at {}", place(id)),
            Start::FromBorder => "enter from border".into(),
        }
    }

    fn answer(&self) -> String {
        match (self.table.answer.as_ref().map(|answer| &answer.expr), self.table.question) {
            // A verdict has been made 1 or `never`.
            (Some(Expr::If(parts)), _) if self.table.is_verdict => self.expr(&parts[0]),
            (Some(answer), _) => self.expr(answer),
            (None, Question::Most(stock)) => format!("most {}", self.stock(stock)),
            (None, Question::Reachable(stock)) => format!("reachable {}", self.stock(stock)),
            (None, Question::LeastCost) => "least cost".into(),
            (None, Question::Solvable) => "solvable".into(),
        }
    }

    /// The `print`, if it may do more than dress up the answer to a question.
    fn print(&self) -> Option<String> {
        let table = self.table;
        let print = table.print.as_ref().filter(|_| !table.is_only_played())?;
        let otherwise = print.otherwise.as_ref().map(|pieces| format!(" else {}", self.template(pieces)));
        Some(format!("print {}{}", self.template(&print.answered), otherwise.unwrap_or_default()))
    }

    fn statements(&self) -> String {
        let table = self.table;
        let lets = table.inputs[table.first_let.index()..].iter().zip(&table.lets);
        let mut statements: Vec<String> =
            lets.map(|(name, body)| format!("let {name} = {}", self.expr(body))).collect();
        statements.extend(table.fields().map(|(id, _)| self.query(id)));
        if let Some(boxes) = &table.boxes {
            let place = |id: PlaceId| self.place(&table.places[id.index()].0);
            let over = boxes.over.map(|over| format!(" over {}", place(over))).unwrap_or_default();
            statements.push(format!("boxes at {}{over}", place(boxes.place)));
        }
        if table.has_start {
            statements.push(self.start());
        }
        for hold in &table.holds {
            statements.push(format!("hold {} {}", self.amount(&hold.amount.expr), self.stock(Stock::One(hold.slot))));
        }
        statements.extend(table.goal.iter().map(|goal| format!("goal {}", self.expr(&goal.expr))));
        statements.extend(table.budget.iter().map(|budget| format!("budget {}", self.expr(&budget.expr))));
        statements.push(format!("answer {}", self.answer()));
        statements.extend(self.print());
        for Requirement { condition, message } in &table.requirements {
            let otherwise = message.as_ref().map(|message| format!(" else {}", text(message))).unwrap_or_default();
            // In brackets, an `if` cannot be taken to own the `else`.
            statements.push(format!("require {}{otherwise}", self.operand(&condition.expr, Precedence::Or)));
        }
        statements.extend(input_block(table));
        statements.iter().map(|statement| clean(statement) + "\n").collect()
    }
}

/// "left or right". Each turn is compiled to four ways, of which the one to the north speaks for all.
fn turns(way: &Way) -> Option<String> {
    let facings =
        way.facings.filter(|_| way.shape == Shape::Offset(Direction::North.offset().parts().map(Expr::Number)))?;
    let leads_north = |turn: Turn| facings.iter().any(|facing| facing.turned(turn) == Direction::North);
    let turns = [Turn::Forward, Turn::Left, Turn::Right, Turn::Back].into_iter().filter(|&turn| leads_north(turn));
    Some(turns.map(|turn| Turn::NAMES[turn as usize].1).collect::<Vec<_>>().join(" or "))
}

/// The clauses of a glyph or a move.
#[derive(Default)]
struct Columns {
    gate: Vec<String>,
    effects: Vec<String>,
    cost: Vec<String>,
}

impl Columns {
    /// A row that begins with `first`.
    fn after(self, first: &[&str]) -> Vec<String> {
        let text = |column: Vec<String>| if column.is_empty() { "-".into() } else { clean(&column.join(", ")) };
        first.iter().copied().map(clean).chain([self.gate, self.effects, self.cost].map(text)).collect()
    }
}

/// A column with no heading is left out.
fn aligned(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    const WIDEST: usize = 60;
    rows.insert(0, heading.iter().map(|&title| title.into()).collect());
    let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<usize> = (0..heading.len()).map(width_of).collect();
    let padded = |(text, width): (&String, &usize)| text.clone() + &" ".repeat(width.saturating_sub(text.width()) + 2);
    let line = |row: &Vec<String>| row.iter().zip(&widths).map(padded).collect::<String>();
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

/// The row for one glyph or number of a tile, or with none, for a range of its numbers.
fn tile_row(table: &Table, tile: &Tile, symbols: &str, glyph: Option<Glyph>) -> Vec<String> {
    let mut columns = Writer { glyph, ..Writer::new(table) }.columns(&tile.clauses);
    if tile.blocks {
        columns.gate.push("blocks".into());
    }
    if tile.ends {
        columns.effects.push("ends".into());
    }
    if tile.slides {
        columns.effects.push("slides".into());
    }
    let value = glyph.map_or(symbols.into(), |glyph| glyph.value.to_string());
    let mut row = columns.after(&[symbols, &tile.name, &value]);
    row.push(match tile.colour {
        Some(colour) => colour_name(colour).map_or_else(|| Rgb(colour).to_string(), String::from),
        None => "-".into(),
    });
    row
}

fn tiles(table: &Table) -> String {
    let mut rows = Vec::new();
    for tile in &table.tiles {
        if tile.numbers.is_empty() {
            let glyphs = tile.glyphs.iter().map(|&glyph| table.glyphs.get(glyph));
            rows.extend(glyphs.map(|glyph| tile_row(table, tile, &symbol_list([glyph.symbol]), Some(glyph))));
        }
        for numbers in &tile.numbers {
            let only = if numbers.start() == numbers.end() { table.glyphs.find_number(*numbers.start()) } else { None };
            rows.push(tile_row(table, tile, &number_list([numbers.clone()]), only.map(|id| table.glyphs.get(id))));
        }
    }
    let mut heading = vec!["glyph", "tile", "value", "gate", "effects", "cost"];
    if table.tiles.iter().any(|tile| tile.colour.is_some()) {
        heading.push("colour");
    }
    aligned(&heading, rows)
}

pub fn rule_table(table: &Table) -> String {
    let writer = Writer::new(table);
    let default_cost = "A step to which no cost applies costs 1.\n".into();
    [format!("ruleset {}\n", table.name), tiles(table), writer.moves(), default_cost, writer.statements()].join("\n")
}
