//! Compiled expressions and clauses, written as a rules file would.

use crate::model::{
    Arithmetic, Aspect, Clause, Comparison, Expr, Glyph, InputId, Measure, Place, Stock, Table, Term, Verb, symbol_list,
};

#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub table: &'a Table,
    /// The one glyph to which the rules apply, whose value and ordinal are then put in.
    pub glyph: Option<Glyph>,
    /// The names of the numbers that a `lines` reads, after `index`.
    pub locals: &'a [&'a str],
}

/// How tightly an expression binds. A part that does not bind more tightly than the whole needs brackets.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Precedence {
    If,
    Or,
    And,
    Not,
    Comparison,
    Sum,
    Product,
    Negation,
    On,
    Term,
}

/// The coordinates that have taken the place of here, where a `let` is used under `on`.
fn coordinates_in<'a>(body: &'a Expr, definition: &Expr) -> Option<&'a [Expr]> {
    if let (Expr::On(_, cell), Expr::Term(Term::Here(_))) = (body, definition) {
        return Some(cell);
    }
    let (mut used, mut defined) = (Vec::new(), Vec::new());
    body.for_each_child(|part| used.push(part));
    definition.for_each_child(|part| defined.push(part));
    used.into_iter().zip(defined).find_map(|(used, defined)| coordinates_in(used, defined))
}

/// A `let` also says where the boxes begin, which its use in a play does not.
fn without_first_boxes(expr: &Expr) -> Expr {
    match expr {
        Expr::On(Term::Boxed, operands) => {
            Expr::On(Term::Boxed, operands[..2].iter().map(without_first_boxes).collect())
        }
        _ => expr.map(|&term| Expr::Term(term), without_first_boxes),
    }
}

impl<'a> Writer<'a> {
    pub fn new(table: &'a Table) -> Self {
        Self { table, glyph: None, locals: &[] }
    }

    pub fn stock(&self, stock: Stock) -> String {
        let stock = self.glyph.map_or(stock, |glyph| stock.at(glyph.ordinal));
        let name = self.table.name_stock(stock).replace(" `", "[").replace('`', "]");
        if let Stock::Matching(_) = stock { format!("matching {name}") } else { name }
    }

    pub fn place(&self, place: &Place) -> String {
        match place {
            Place::Tile(tile) => self.table.tiles[tile.index()].name.clone(),
            Place::Glyph(glyph) => symbol_list([self.table.glyphs.get(*glyph).symbol]),
            Place::Border => "border".into(),
            Place::Outside => "outside".into(),
            Place::Listed(_) => "the place of the question".into(),
            Place::Cell(_) if *place == Place::here() => "here".into(),
            Place::Cell(coordinates) => self.coordinates(coordinates),
            Place::Where(condition) if *condition == Expr::TRUE => "cell".into(),
            Place::Where(condition) => format!("({})", self.expr(condition)),
        }
    }

    fn term(&self, term: &Term) -> String {
        match *term {
            Term::Held(stock) => self.stock(stock),
            Term::All(stock) => format!("all {}", self.stock(stock)),
            Term::Input(input) | Term::IsGiven(input) => self.table.inputs[input.index()].clone(),
            Term::Local(index) => self.locals[index as usize].into(),
            Term::Here(Aspect::Value) => self.glyph.map_or("value".into(), |glyph| glyph.value.to_string()),
            Term::Here(aspect) | Term::Elsewhere(aspect) => self.aspect(aspect),
            Term::Next(aspect) => format!("next {}", self.aspect(aspect)),
            Term::Heading(direction) => format!("heading {}", direction.name()),
            Term::Variable(variable) => self.table.variables[variable.index()].clone(),
            Term::Query(id) | Term::WithBoxes(id) => self.use_of_query(id).0,
            Term::Facing(direction) => format!("facing {}", direction.name()),
            Term::Cost => "cost".into(),
            Term::Depth => "depth".into(),
            Term::Boxed => "boxed".into(),
            Term::BoxesAt(place) => self.count_of_boxes(place, "boxed"),
            Term::Answer => "answer".into(),
            Term::Case => "case".into(),
        }
    }

    fn aspect(&self, aspect: Aspect) -> String {
        match aspect {
            Aspect::Value => "value".into(),
            Aspect::Layer => "layer".into(),
            Aspect::Row | Aspect::StackRow => "row".into(),
            Aspect::Column => "column".into(),
            Aspect::At(place) => format!("at {}", self.place(&self.table.places[place.index()].0)),
            Aspect::Near(tile) => format!("near {}", self.table.tiles[tile.index()].name),
            Aspect::Query(id) => self.use_of_query(id).0,
            Aspect::Region(id, measure) => {
                format!("{}.{}", self.use_of_query(id).0, Measure::NAMES[measure as usize].1)
            }
            Aspect::Field(_) => unreachable!("only the engine has fields"),
        }
    }

    pub fn expr(&self, expr: &Expr) -> String {
        self.written(expr).0
    }

    /// In brackets, unless it binds at least so tightly.
    pub(super) fn operand(&self, expr: &Expr, loosest: Precedence) -> String {
        match self.written(expr) {
            (text, own) if own >= loosest => text,
            (text, _) => format!("({text})"),
        }
    }

    /// The N of a clause.
    pub fn amount(&self, expr: &Expr) -> String {
        let text = self.expr(expr);
        let is_term = match expr {
            Expr::Term(Term::Here(aspect)) => aspect.is_position(),
            _ => matches!(expr, Expr::Term(Term::Held(_) | Term::Cost) | Expr::On(..)),
        };
        if is_term || text.contains([' ', '(']) { format!("({text})") } else { text }
    }

    fn written(&self, expr: &Expr) -> (String, Precedence) {
        let part = |part: &Expr, whole: Precedence| match self.written(part) {
            (text, own) if own > whole => text,
            (text, _) => format!("({text})"),
        };
        let joined = |parts: &[Expr], word: &str, whole: Precedence| {
            (parts.iter().map(|each| part(each, whole)).collect::<Vec<_>>().join(&format!(" {word} ")), whole)
        };
        let call = |name: &str, parts: &[Expr]| {
            (
                format!("{name}({})", parts.iter().map(|part| self.expr(part)).collect::<Vec<_>>().join(", ")),
                Precedence::Term,
            )
        };
        if let Some(unstacked) = self.unstacked(expr) {
            return self.written(&unstacked);
        } else if let Some(place) = self.place_without_boxes(expr) {
            return (self.count_of_boxes(place, "not boxed"), Precedence::Term);
        }
        match expr {
            Expr::Number(number) => (number.to_string(), Precedence::Term),
            Expr::Never => ("never".into(), Precedence::Term),
            Expr::Term(Term::Query(id) | Term::Here(Aspect::Query(id))) => self.use_of_query(*id),
            Expr::Term(term) => (self.term(term), Precedence::Term),
            // A query that reads a play is handed its cell as coordinates, even where it reads none.
            Expr::On(Term::Elsewhere(Aspect::Query(id)) | Term::WithBoxes(id), operands) => {
                let query = self.use_of_query(*id);
                let is_field = self.table.queries[id.index()].name.is_some();
                if is_field || self.table.queries[id.index()].reads.here { self.on(query, operands) } else { query }
            }
            Expr::On(term, operands) => self.on((self.term(term), Precedence::Term), operands),
            Expr::MayBeNever(term) => self.written(term),
            Expr::Stacked(_) => unreachable!("it has been unstacked"),
            Expr::Abs(inner) => call("abs", std::slice::from_ref(inner)),
            Expr::Min(parts) => call("min", parts),
            Expr::Max(parts) => call("max", parts),
            Expr::If(parts) => match &**parts {
                [Expr::Term(Term::IsGiven(id)), _, body] => self.use_of_let(*id, body),
                [condition, then, otherwise] => (
                    format!(
                        "if {} then {} else {}",
                        part(condition, Precedence::If),
                        part(then, Precedence::If),
                        self.expr(otherwise)
                    ),
                    Precedence::If,
                ),
            },
            Expr::Not(inner) => (format!("not {}", part(inner, Precedence::Not)), Precedence::Not),
            Expr::Negate(inner) => (format!("-{}", part(inner, Precedence::Negation)), Precedence::Negation),
            Expr::Compare(test, sides) => {
                joined(&sides[..], Comparison::SYMBOLS[*test as usize].1, Precedence::Comparison)
            }
            Expr::Chain(first, rest) => {
                let is_sum = matches!(rest.first(), Some((Arithmetic::Add | Arithmetic::Subtract, _)));
                let whole = if is_sum { Precedence::Sum } else { Precedence::Product };
                let text = rest.iter().fold(part(first, whole), |text, (operator, operand)| {
                    format!("{text} {} {}", Arithmetic::SYMBOLS[*operator as usize].1, part(operand, whole))
                });
                (text, whole)
            }
            // It only makes a truth of what may be `never`, where a condition is wanted anyway.
            Expr::And(parts) if parts.len() == 1 => self.written(&parts[0]),
            Expr::And(parts) => joined(parts, "and", Precedence::And),
            Expr::Or(parts) => joined(parts, "or", Precedence::Or),
        }
    }

    /// A `let` goes by its name. `next` and `on` have been pushed down into its body, so they are taken out again.
    fn use_of_let(&self, id: InputId, body: &Expr) -> (String, Precedence) {
        let name = &self.table.inputs[id.index()];
        let definition = &self.table.lets[id.index() - self.table.first_let.index()];
        let (body, definition) = (&without_first_boxes(body), &without_first_boxes(definition));
        let is_moved_by = |moved: &dyn Fn(Aspect) -> Expr| {
            *body
                == definition
                    .replace(&|&term| if let Term::Here(aspect) = term { moved(aspect) } else { Expr::Term(term) })
        };
        let is_on = |cell: &[Expr]| is_moved_by(&|aspect| Expr::On(Term::Elsewhere(aspect), cell.to_vec()));
        if body == definition {
            (name.clone(), Precedence::Term)
        } else if is_moved_by(&|aspect| Expr::Term(Term::Next(aspect))) {
            (format!("next {name}"), Precedence::Term)
        } else if let Some(cell) = coordinates_in(body, definition).filter(|cell| is_on(cell)) {
            self.on((name.clone(), Precedence::Term), cell)
        } else {
            self.written(body)
        }
    }

    pub fn clause(&self, clause: &Clause) -> String {
        let expr = self.expr(&clause.expr);
        let amount = self.amount(&clause.expr);
        let action = match clause.verb {
            Verb::Needs | Verb::Costs => expr,
            Verb::After => format!("after {expr}"),
            Verb::Gives(stock) => format!("gives {amount} {}", self.stock(stock)),
            Verb::Spends(stock) => format!("spends {amount} {}", self.stock(stock)),
            Verb::Sets(stock) => format!("sets {} to {expr}", self.stock(stock)),
            Verb::Toggles(stock) => format!("toggles {}", self.stock(stock)),
        };
        let when = if clause.is_unconditional() { String::new() } else { format!(" if {}", self.expr(&clause.when)) };
        format!("{}{action}{when}", if clause.once { "once " } else { "" })
    }
}
