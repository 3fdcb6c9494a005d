//! Compiled fields, aggregates, questions, `with` and texts, written as a rules file would.

use super::notation::{Precedence, Writer};
use crate::model::{
    Aggregate, Asked, Direction, Expr, Fold, GridText, Inquiry, Loop, NumberLoop, Offset, Order, Piece, Put, QueryForm,
    QueryId, Steps,
};

/// A text as it stands between quotes.
pub fn escaped(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\t', "\\t")
}

impl Writer<'_> {
    /// A query that is no field, or the statement that defines one that is.
    pub fn query(&self, id: QueryId) -> String {
        // Its loops move here, so `value` is no longer the glyph's.
        let writer = Self { glyph: None, ..*self };
        let query = &self.table.queries[id.index()];
        let name = query.name.as_deref().unwrap_or_default();
        match &query.form {
            QueryForm::Spread { from, over, steps } => {
                let over = over.as_ref().map(|over| format!(" over {}", writer.place(over))).unwrap_or_default();
                format!("spread {name} from {}{over}{}", writer.place(from), writer.steps(steps))
            }
            QueryForm::Region { of, steps, .. } => {
                format!("region {name} of {}{}", writer.place(of), writer.steps(steps))
            }
            QueryForm::Aggregate(aggregate) => writer.aggregate(aggregate, "list"),
            QueryForm::Bisect { range, condition } => {
                format!("bisect({} if {})", writer.range(range), writer.expr(condition))
            }
            QueryForm::Question(inquiry) => writer.question(inquiry),
            QueryForm::With { changes, body } => {
                // Changes in a row find all their places first, so one that is inside another keeps its brackets.
                writer.operand(body, Precedence::Term) + &writer.changes(changes)
            }
        }
    }

    /// A query as a term.
    pub(super) fn use_of_query(&self, id: QueryId) -> (String, Precedence) {
        let query = &self.table.queries[id.index()];
        let precedence = match &query.form {
            QueryForm::With { .. } => Precedence::On,
            QueryForm::Question(inquiry) if inquiry.places() != [None; 3] || inquiry.modulus.is_some() => {
                Precedence::On
            }
            _ => Precedence::Term,
        };
        (query.name.clone().unwrap_or_else(|| self.query(id)), precedence)
    }

    fn steps(&self, steps: &Steps) -> String {
        let ways = self.ways(&steps.offsets);
        let by = if ways == "orthogonal" { String::new() } else { format!(" by {ways}") };
        by + &self.filter(&steps.condition)
    }

    /// Offsets go by the name of their family, where all of it is there.
    fn ways(&self, offsets: &[[Expr; 3]]) -> String {
        let numbers = |[layers, rows, columns]: &[Expr; 3]| {
            Some(Offset::from([layers.constant()?, rows.constant()?, columns.constant()?]))
        };
        let of_length = |square| Offset::within(2).filter(move |&offset| offset.dot(offset) == square);
        let mut orthogonal = Vec::from_iter(of_length(1));
        if self.is_layered() {
            orthogonal.extend([Direction::Up.offset(), Direction::Down.offset()]);
        }
        let families =
            [("orthogonal", orthogonal), ("diagonal", of_length(2).collect()), ("knight", of_length(5).collect())];
        let (mut names, mut rest) = (Vec::new(), Vec::from_iter(offsets));
        for (name, members) in families {
            if members.iter().all(|&member| offsets.iter().any(|offset| numbers(offset) == Some(member))) {
                names.push(name.to_string());
                rest.retain(|offset| !numbers(offset).is_some_and(|offset| members.contains(&offset)));
            }
        }
        for offset in rest {
            let direction = Direction::SIX.into_iter().find(|direction| numbers(offset) == Some(direction.offset()));
            names.push(direction.map_or_else(|| self.offset(offset), |direction| direction.name().into()));
        }
        names.join(" or ")
    }

    fn filter(&self, condition: &Expr) -> String {
        if *condition == Expr::TRUE { String::new() } else { format!(" if {}", self.expr(condition)) }
    }

    fn range(&self, NumberLoop { name, ends }: &NumberLoop) -> String {
        let [first, last] = ends.each_ref().map(|end| self.operand(end, Precedence::Sum));
        format!("{} in {first}..{last}", self.table.loop_name(*name))
    }

    /// `as_list` is its name if it prints its values.
    fn aggregate(&self, Aggregate { fold, body, loops, filter, order }: &Aggregate, as_list: &str) -> String {
        let subject = |each: &Loop| match each {
            Loop::Cells(place) => self.place(place),
            Loop::Regions(id) => self.use_of_query(*id).0,
            Loop::Numbers(range) => self.range(range),
        };
        let filter = self.filter(filter);
        if let (Fold::Sum, Expr::Number(1), [only @ (Loop::Cells(_) | Loop::Regions(_))], Order::AsFound) =
            (fold, body, &loops[..], order)
        {
            return format!("count({}{filter})", subject(only));
        }
        let name = match fold {
            Fold::Sum => "sum",
            Fold::Product => "product",
            Fold::Min => "min",
            Fold::Max => "max",
            Fold::List => as_list,
        };
        let opening = |each: &Loop| if let Loop::Numbers(_) = each { "for" } else { "for each" };
        let loops: String = loops.iter().map(|each| format!(" {} {}", opening(each), subject(each))).collect();
        let order = match order {
            Order::AsFound => String::new(),
            Order::Top(count) => format!(" top {}", self.count(count)),
            Order::Rising => " sorted".into(),
        };
        format!("{name}({}{loops}{filter}{order})", self.expr(body))
    }

    /// The N of `top` or `modulo`.
    fn count(&self, count: &Expr) -> String {
        let text = self.expr(count);
        let is_name = self.table.input_named(&text).is_some();
        if is_name || count.constant() >= Some(0) { text } else { format!("({text})") }
    }

    fn question(&self, inquiry: &Inquiry) -> String {
        let mut text = match inquiry.asked {
            Asked::LeastCost => "least cost".into(),
            Asked::Solvable => "solvable".into(),
            Asked::Most(stock) => format!("most {}", self.stock(stock)),
            Asked::Reachable(stock) => format!("reachable {}", self.stock(stock)),
            Asked::Plays => "plays".into(),
            Asked::CheapestPlays => "cheapest plays".into(),
        };
        for (word, place) in ["from", "to", "via"].into_iter().zip(inquiry.places()) {
            text.extend(place.map(|place| format!(" {word} {}", self.place(place))));
            text.extend(inquiry.facing.filter(|_| word == "from").map(|facing| format!(" facing {}", facing.name())));
        }
        text.extend(inquiry.modulus.iter().map(|modulus| format!(" modulo {}", self.count(&modulus.expr))));
        text
    }

    fn changes(&self, changes: &[Put]) -> String {
        changes
            .iter()
            .map(|put| format!(" with {} at {}", self.filling(&put.filling), self.place(&put.place)))
            .collect()
    }

    /// A text with its holes, in quotes.
    pub fn template(&self, pieces: &[Piece]) -> String {
        let written = |piece: &Piece| {
            let hole = match piece {
                Piece::Text(text) => return escaped(text).replace('{', "{{").replace('}', "}}"),
                Piece::Number(formula) => self.expr(&formula.expr),
                Piece::Route => "route".into(),
                Piece::List(list, between) => self
                    .aggregate(self.table.aggregate_of(&list.expr).1, if *between == ' ' { "list" } else { "lines" }),
                Piece::Grid(GridText::Numbers(expr), _) => format!("grid({})", self.expr(expr)),
                Piece::Grid(GridText::Cells(changes), _) => format!("grid{}", self.changes(changes)),
            };
            format!("{{{hole}}}")
        };
        format!("\"{}\"", pieces.iter().map(written).collect::<String>())
    }
}
