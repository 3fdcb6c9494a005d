//! The compiled rule table, as `rules --table` prints it.

use crate::diagnostic::words::clean;
use crate::model::symbol_list;
use crate::model::{
    Arithmetic, Aspect, Clause, Comparison, Expr, Glyph, Place, PlaceId, Question, Shape, Start, Stock, Table, Term,
    Verb,
};
use unicode_width::UnicodeWidthStr;

/// Writes rules as they apply to one glyph, or to none.
struct Writer<'a> {
    table: &'a Table,
    glyph: Option<&'a Glyph>,
}

/// A part that does not bind more tightly than the whole needs brackets.
fn precedence(expr: &Expr) -> i8 {
    match expr {
        Expr::If(parts) if matches!(parts[0], Expr::Term(Term::IsGiven(_))) => 8,
        Expr::If(_) => -1,
        Expr::Or(_) => 0,
        Expr::And(_) => 1,
        Expr::Not(_) => 2,
        Expr::Compare(..) => 3,
        Expr::Chain(_, rest) if matches!(rest.first(), Some((Arithmetic::Add | Arithmetic::Subtract, _))) => 4,
        Expr::Chain(..) => 5,
        Expr::Negate(_) => 6,
        Expr::On(..) => 7,
        Expr::Number(_) | Expr::Never | Expr::Term(_) | Expr::Abs(_) | Expr::Min(_) | Expr::Max(_) => 8,
    }
}

impl Writer<'_> {
    fn stock(&self, stock: Stock) -> String {
        let ordinal = self.glyph.map_or(0, |glyph| glyph.ordinal);
        self.table.name_stock(stock.at(ordinal)).replace(" `", "[").replace('`', "]")
    }

    fn place(&self, place: PlaceId) -> String {
        match &self.table.places[place.index()].0 {
            Place::Tile(tile) => self.table.tiles[tile.index()].name.clone(),
            Place::Glyph(glyph) => symbol_list([self.table.glyphs.get(*glyph).symbol]),
            Place::Border => "border".into(),
            Place::Outside => "outside".into(),
            Place::Cell(pair) => self.pair(pair),
            Place::Where(condition) => format!("({})", self.expr(condition)),
        }
    }

    fn pair(&self, [first, second]: &[Expr; 2]) -> String {
        format!("({}, {})", self.expr(first), self.expr(second))
    }

    fn term(&self, term: &Term) -> String {
        match *term {
            Term::Held(stock) => self.stock(stock),
            Term::All(stock) => format!("all {}", self.stock(stock)),
            Term::Input(input) | Term::IsGiven(input) => self.table.inputs[input.index()].clone(),
            Term::Local(_) => unreachable!("the input block is not printed"),
            Term::Here(Aspect::Value) => self.glyph.map_or("value".into(), |glyph| glyph.value.to_string()),
            Term::Here(aspect) | Term::Elsewhere(aspect) => self.aspect(aspect),
            Term::Next(aspect) => format!("next {}", self.aspect(aspect)),
            Term::Heading(direction) => format!("heading {}", direction.name()),
            Term::Answer => "answer".into(),
            Term::Case => "case".into(),
        }
    }

    fn aspect(&self, aspect: Aspect) -> String {
        match aspect {
            Aspect::Value => "value".into(),
            Aspect::Row => "row".into(),
            Aspect::Column => "column".into(),
            Aspect::At(place) => format!("at {}", self.place(place)),
            Aspect::Near(tile) => format!("near {}", self.table.tiles[tile.index()].name),
            Aspect::Field(_) => unreachable!("only the engine has fields"),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let part = |part: &Expr| {
            if precedence(part) > precedence(expr) { self.expr(part) } else { format!("({})", self.expr(part)) }
        };
        let joined = |parts: &[Expr], word: &str| parts.iter().map(part).collect::<Vec<_>>().join(word);
        let listed = |parts: &[Expr]| parts.iter().map(|part| self.expr(part)).collect::<Vec<_>>().join(", ");
        match expr {
            Expr::Never => "never".into(),
            Expr::On(term, cell) => format!("{} on {}", self.term(term), self.pair(cell)),
            Expr::Abs(inner) => format!("abs({})", self.expr(inner)),
            Expr::Min(parts) => format!("min({})", listed(parts)),
            Expr::Max(parts) => format!("max({})", listed(parts)),
            // A `let` goes by its name.
            Expr::If(parts) if matches!(parts[0], Expr::Term(Term::IsGiven(_))) => self.expr(&parts[1]),
            Expr::If(parts) => format!("if {} then {} else {}", part(&parts[0]), part(&parts[1]), self.expr(&parts[2])),
            Expr::Number(number) => number.to_string(),
            Expr::Term(term) => self.term(term),
            Expr::Not(inner) => format!("not {}", part(inner)),
            Expr::Negate(inner) => format!("-{}", part(inner)),
            Expr::Compare(test, sides) => joined(&sides[..], &format!(" {} ", Comparison::SYMBOLS[*test as usize].1)),
            Expr::Chain(first, rest) => rest.iter().fold(part(first), |text, (operator, operand)| {
                format!("{text} {} {}", Arithmetic::SYMBOLS[*operator as usize].1, part(operand))
            }),
            Expr::And(parts) => joined(parts, " and "),
            Expr::Or(parts) => joined(parts, " or "),
        }
    }

    fn clause(&self, clause: &Clause) -> String {
        let expr = self.expr(&clause.expr);
        let amount = if expr.contains(' ') { format!("({expr})") } else { expr.clone() };
        let action = match clause.verb {
            Verb::Needs | Verb::Costs => expr,
            Verb::Gives(stock) => format!("gives {amount} {}", self.stock(stock)),
            Verb::Spends(stock) => format!("spends {amount} {}", self.stock(stock)),
            Verb::Sets(stock) => format!("sets {} to {expr}", self.stock(stock)),
            Verb::Toggles(stock) => format!("toggles {}", self.stock(stock)),
        };
        let when = if clause.is_unconditional() { String::new() } else { format!(" if {}", self.expr(&clause.when)) };
        format!("{}{action}{when}", if clause.once { "once " } else { "" })
    }

    fn columns(&self, clauses: &[Clause]) -> Columns {
        let mut columns = Columns::default();
        for clause in clauses {
            let column = match clause.verb {
                Verb::Needs => &mut columns.gate,
                Verb::Costs => &mut columns.cost,
                Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => &mut columns.effects,
            };
            column.push(self.clause(clause));
        }
        columns
    }

    fn moves(&self) -> String {
        let table = self.table;
        let mut rows = Vec::new();
        for way in &table.ways {
            let reach = self.expr(&way.reach);
            let lands = match &way.shape {
                Shape::Offset(offset) if reach == "1" => self.pair(offset),
                Shape::Offset(offset) => format!("{} by {reach}", self.pair(offset)),
                Shape::Within => format!("within {reach}"),
                Shape::Twin(tile) => format!("twin {}", table.tiles[tile.index()].name),
                Shape::Wait => "wait".into(),
            };
            rows.push(self.columns(&table.moves[way.of.index()].clauses).after(&[&lands]));
        }
        if table.start.is_outside() {
            rows.push(self.columns(&table.entry).after(&["enter"]));
        }
        aligned(&["move", "gate", "effects", "cost"], rows)
    }

    fn statements(&self) -> String {
        let table = self.table;
        let mut statements = vec![match table.start {
            Start::At(place) => format!("start at {}", self.place(place)),
            Start::AtEvery(place) => format!("start at every {}", self.place(place)),
            Start::EnterAt(place) => format!("enter at {}", self.place(place)),
            Start::FromBorder => "enter from border".into(),
        }];
        for hold in &table.holds {
            statements.push(format!("hold {} {}", self.expr(&hold.amount.expr), self.stock(Stock::One(hold.slot))));
        }
        statements.extend(table.goal.iter().map(|goal| format!("goal {}", self.expr(&goal.expr))));
        statements.extend(table.budget.iter().map(|budget| format!("budget {}", self.expr(&budget.expr))));
        statements.push(match table.question {
            Question::Most(stock) => format!("answer most {}", self.stock(stock)),
            Question::Reachable(stock) => format!("answer reachable {}", self.stock(stock)),
            Question::LeastCost => "answer least cost".into(),
            Question::Solvable => "answer solvable".into(),
        });
        statements.iter().map(|statement| clean(statement) + "\n").collect()
    }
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

fn aligned(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    const WIDEST: usize = 60;
    rows.insert(0, heading.iter().map(|&title| title.into()).collect());
    let width_of = |column: usize| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(WIDEST);
    let widths: Vec<usize> = (0..heading.len()).map(width_of).collect();
    let padded = |(text, width): (&String, &usize)| text.clone() + &" ".repeat(width.saturating_sub(text.width()) + 2);
    let line = |row: &Vec<String>| row.iter().zip(&widths).map(padded).collect::<String>();
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

fn glyphs(table: &Table) -> String {
    let mut rows = Vec::new();
    for tile in &table.tiles {
        for glyph in tile.glyphs.iter().map(|&glyph| table.glyphs.get(glyph)) {
            let mut columns = Writer { table, glyph: Some(&glyph) }.columns(&tile.clauses);
            if tile.blocks {
                columns.gate.push("blocks".into());
            }
            if tile.ends {
                columns.effects.push("ends".into());
            }
            if tile.slides {
                columns.effects.push("slides".into());
            }
            rows.push(columns.after(&[&symbol_list([glyph.symbol]), &tile.name, &glyph.value.to_string()]));
        }
    }
    aligned(&["glyph", "tile", "value", "gate", "effects", "cost"], rows)
}

pub fn rule_table(table: &Table) -> String {
    let writer = Writer { table, glyph: None };
    let default_cost = "A step to which no cost applies costs 1.\n".into();
    [format!("ruleset {}\n", table.name), glyphs(table), writer.moves(), default_cost, writer.statements()].join("\n")
}
