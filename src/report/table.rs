//! The compiled rule table, as `rules --table` prints it.

use crate::diagnostic::words::{clean, glyph_list};
use crate::model::{
    Arithmetic, Clause, Comparison, Expr, Glyph, Place, PlaceId, Question, Shape, Start, Stock, Table, Term, Verb,
};
use unicode_width::UnicodeWidthStr;

/// Writes rules as they apply to one glyph, or to none.
struct Writer<'a> {
    table: &'a Table,
    glyph: Option<&'a Glyph>,
}

impl Writer<'_> {
    fn stock(&self, stock: Stock) -> String {
        self.table
            .name_stock(stock.at(self.glyph.map_or(0, |glyph| glyph.ordinal)))
            .replace(" `", "[")
            .replace('`', "]")
    }

    fn place(&self, place: PlaceId) -> String {
        match &self.table.places[place.index()].0 {
            Place::Tile(tile) => self.table.tiles[tile.index()].name.clone(),
            Place::Glyph(glyph) => glyph_list([self.table.glyphs[*glyph].symbol]),
            Place::Border => "border".into(),
            Place::Outside => "outside".into(),
            Place::Cell(pair) => self.pair(pair),
        }
    }

    fn pair(&self, [first, second]: &[Expr; 2]) -> String {
        format!("({}, {})", self.expr(first), self.expr(second))
    }

    fn term(&self, term: &Term) -> String {
        match *term {
            Term::Held(stock) => self.stock(stock),
            Term::All(stock) => format!("all {}", self.stock(stock)),
            Term::Input(input) => self.table.inputs[input.index()].clone(),
            Term::Value => self.glyph.map_or("value".into(), |glyph| glyph.value.to_string()),
            Term::NextValue => "next value".into(),
            Term::At(place) => format!("at {}", self.place(place)),
            Term::Near(tile) => format!("near {}", self.table.tiles[tile.index()].name),
            Term::Heading(direction) => format!("heading {}", direction.name()),
            Term::Answer => "answer".into(),
            Term::Case => "case".into(),
        }
    }

    fn expr(&self, expr: &Expr) -> String {
        let tightness = |expr: &Expr| match expr {
            Expr::Or(_) => 0,
            Expr::And(_) => 1,
            Expr::Not(_) => 2,
            Expr::Compare(..) => 3,
            Expr::Chain(_, rest) => {
                4 + usize::from(!matches!(rest.first(), Some((Arithmetic::Add | Arithmetic::Subtract, _))))
            }
            Expr::Negate(_) => 6,
            Expr::Number(_) | Expr::Term(_) => 7,
        };
        let part = |part: &Expr| {
            if tightness(part) > tightness(expr) { self.expr(part) } else { format!("({})", self.expr(part)) }
        };
        let joined = |parts: &[Expr], word: &str| parts.iter().map(part).collect::<Vec<_>>().join(word);
        match expr {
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

    /// The gate, the effects and the cost.
    fn columns(&self, clauses: &[Clause]) -> [Vec<String>; 3] {
        let column = |wanted: fn(Verb) -> bool| {
            clauses.iter().filter(|clause| wanted(clause.verb)).map(|clause| self.clause(clause)).collect()
        };
        [column(|verb| verb == Verb::Needs), column(|verb| verb.target().is_some()), column(|verb| verb == Verb::Costs)]
    }
}

fn row(first: impl IntoIterator<Item = String>, columns: [Vec<String>; 3]) -> Vec<String> {
    first
        .into_iter()
        .chain(columns.map(|column| if column.is_empty() { "-".into() } else { column.join(", ") }))
        .map(|text| clean(&text))
        .collect()
}

fn aligned(heading: &[&str], mut rows: Vec<Vec<String>>) -> String {
    rows.insert(0, heading.iter().map(|&title| title.into()).collect());
    let widths: Vec<usize> = (0..heading.len())
        .map(|column| rows.iter().map(|row| row[column].width()).max().unwrap_or(0).min(60))
        .collect();
    let line = |row: &Vec<String>| {
        row.iter()
            .zip(&widths)
            .map(|(text, width)| format!("{text}{}", " ".repeat(width.saturating_sub(text.width()) + 2)))
            .collect::<String>()
    };
    rows.iter().map(|row| format!("{}\n", line(row).trim_end())).collect()
}

pub fn rule_table(table: &Table) -> String {
    let mut glyphs = Vec::new();
    for (tile, glyph) in
        table.tiles.iter().flat_map(|tile| tile.glyphs.iter().map(move |&glyph| (tile, &table.glyphs[glyph])))
    {
        let mut columns = Writer { table, glyph: Some(glyph) }.columns(&tile.clauses);
        columns[0].extend(tile.blocks.then(|| "blocks".into()));
        columns[1].extend(
            [(tile.ends, "ends"), (tile.slides, "slides")]
                .into_iter()
                .filter(|(has, _)| *has)
                .map(|(_, word)| word.into()),
        );
        glyphs.push(row([glyph_list([glyph.symbol]), tile.name.clone(), glyph.value.to_string()], columns));
    }

    let writer = Writer { table, glyph: None };
    let mut moves = Vec::new();
    for way in &table.ways {
        let reach = writer.expr(&way.reach);
        let lands = match &way.shape {
            Shape::Offset(offset) if reach == "1" => writer.pair(offset),
            Shape::Offset(offset) => format!("{} by {reach}", writer.pair(offset)),
            Shape::Within => format!("within {reach}"),
            Shape::Twin(tile) => format!("twin {}", table.tiles[tile.index()].name),
            Shape::Wait => "wait".into(),
        };
        moves.push(row([lands], writer.columns(&table.moves[way.of.index()].clauses)));
    }
    let start = match table.start {
        Start::At(place) => format!("start at {}", writer.place(place)),
        Start::AtEvery(place) => format!("start at every {}", writer.place(place)),
        Start::EnterAt(place) => format!("enter at {}", writer.place(place)),
        Start::FromBorder => "enter from border".into(),
    };
    moves.extend(table.start.is_outside().then(|| row(["enter".into()], writer.columns(&table.entry))));

    let mut statements = vec![start];
    statements.extend(
        table
            .holds
            .iter()
            .map(|hold| format!("hold {} {}", writer.expr(&hold.amount.expr), writer.stock(Stock::One(hold.slot)))),
    );
    statements.extend(table.goal.iter().map(|goal| format!("goal {}", writer.expr(&goal.expr))));
    statements.extend(table.budget.iter().map(|budget| format!("budget {}", writer.expr(&budget.expr))));
    statements.push(match table.question {
        Question::Most(stock) => format!("answer most {}", writer.stock(stock)),
        Question::Reachable(stock) => format!("answer reachable {}", writer.stock(stock)),
        Question::LeastCost => "answer least cost".into(),
        Question::Solvable => "answer solvable".into(),
    });
    let (glyphs, moves) = (
        aligned(&["glyph", "tile", "value", "gate", "effects", "cost"], glyphs),
        aligned(&["move", "gate", "effects", "cost"], moves),
    );
    let statements: String = statements.iter().map(|statement| clean(statement) + "\n").collect();
    format!("ruleset {}\n\n{glyphs}\n{moves}\nA step to which no cost applies costs 1.\n\n{statements}", table.name)
}
