//! Fields, aggregates, questions and `with`. Each is one entry of the table, and a term that names it.

use super::{Direction, Expr, Formula, InputId, Place, Put, QueryId, RuleId, Stock, Table, Term, VariableId};
use std::collections::BTreeSet;

#[derive(Clone, Debug)]
pub struct Query {
    pub form: QueryForm,
    /// That of a spread or a region.
    pub name: Option<String>,
    pub reads: Dependencies,
    pub rule: RuleId,
}

#[derive(Clone, Debug)]
pub enum QueryForm {
    /// With no `over`, it lands on the cells that do not block.
    Spread {
        from: Place,
        over: Option<Place>,
        steps: Steps,
    },
    /// With the measures that some rule reads.
    Region {
        of: Place,
        steps: Steps,
        measures: BTreeSet<Measure>,
    },
    Aggregate(Aggregate),
    Bisect {
        range: NumberLoop,
        condition: Expr,
    },
    Question(Inquiry),
    With {
        changes: Vec<Put>,
        body: Expr,
    },
}

/// All that a query depends on but the grid, whether it reads it itself or through others.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// Input names, the names of loops around it, `answer` and `case`.
    pub numbers: BTreeSet<Term>,
    /// What it reads of a play or of a line. These are handed to it, in this order, after its cell. The cell landed on is
    /// handed over as its row and column.
    pub arguments: Vec<Term>,
    pub here: bool,
    /// In a clause or goal it then reads the boxes of the play. A field reads those at the beginning, and has not this.
    pub boxes: bool,
    pub has_field: bool,
    pub has_with: bool,
    /// It then reads all that the rules of a play do.
    pub has_question: bool,
    /// It has a question with no `from`.
    pub needs_start: bool,
    /// How deeply working it out recurses.
    pub depth: usize,
}

/// The steps by which a field goes from cell to cell.
#[derive(Clone, Debug)]
pub struct Steps {
    /// Layers, rows and columns.
    pub offsets: Vec<[Expr; 3]>,
    pub condition: Expr,
    /// Of these, and of the place on which they may land.
    pub reads: Dependencies,
}

/// What can be read of the region that a cell is in, besides its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Measure {
    Area,
    Perimeter,
    Sides,
}

#[derive(Clone, Debug)]
pub struct Aggregate {
    pub fold: Fold,
    pub body: Expr,
    /// The outermost first. There is at least one.
    pub loops: Vec<Loop>,
    pub filter: Expr,
    pub order: Order,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fold {
    Sum,
    Product,
    Min,
    Max,
    /// The values themselves, for a text.
    List,
}

#[derive(Clone, Debug)]
pub enum Order {
    AsFound,
    /// So many of the greatest, the greatest first.
    Top(Expr),
    Rising,
}

#[derive(Clone, Debug)]
pub enum Loop {
    Cells(Place),
    /// The first cell of each.
    Regions(QueryId),
    Numbers(NumberLoop),
}

#[derive(Clone, Debug)]
pub struct NumberLoop {
    pub name: LoopName,
    pub ends: [Expr; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopName {
    New(VariableId),
    /// An input name or a `let`, whose value the loop replaces.
    Known(InputId),
}

/// A question, with the places that stand in for the ruleset's own.
#[derive(Clone, Debug)]
pub struct Inquiry {
    pub asked: Asked,
    pub from: Option<Place>,
    pub facing: Option<Direction>,
    pub to: Option<Place>,
    pub via: Option<Place>,
    pub modulus: Option<Formula>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Asked {
    LeastCost,
    Solvable,
    Most(Stock),
    Reachable(Stock),
    Plays,
    CheapestPlays,
}

impl Query {
    pub fn is_field(&self) -> bool {
        matches!(self.form, QueryForm::Spread { .. } | QueryForm::Region { .. })
    }

    /// The expressions in it, and in its places.
    pub fn exprs(&self) -> Vec<&Expr> {
        match &self.form {
            QueryForm::Spread { from, over, steps } => {
                steps.exprs().chain(over.iter().chain([from]).flat_map(Place::exprs)).collect()
            }
            QueryForm::Region { of, steps, measures: _ } => steps.exprs().chain(of.exprs()).collect(),
            QueryForm::Aggregate(Aggregate { fold: _, body, loops, filter, order }) => {
                let count = if let Order::Top(count) = order { Some(count) } else { None };
                [body, filter].into_iter().chain(loops.iter().flat_map(Loop::exprs)).chain(count).collect()
            }
            QueryForm::Bisect { range, condition } => [condition].into_iter().chain(&range.ends).collect(),
            QueryForm::Question(Inquiry { asked: _, from, facing: _, to, via, modulus }) => [from, to, via]
                .into_iter()
                .flatten()
                .flat_map(Place::exprs)
                .chain(modulus.iter().map(|modulus| &modulus.expr))
                .collect(),
            QueryForm::With { changes, body } => {
                [body].into_iter().chain(changes.iter().flat_map(Put::exprs)).collect()
            }
        }
    }

    pub fn fold(&self) -> Option<Fold> {
        if let QueryForm::Aggregate(aggregate) = &self.form { Some(aggregate.fold) } else { None }
    }

    pub fn loops(&self) -> &[Loop] {
        if let QueryForm::Aggregate(aggregate) = &self.form { &aggregate.loops } else { &[] }
    }

    /// The names to which its own loops give values.
    pub fn loop_names(&self) -> impl Iterator<Item = LoopName> {
        let ranges =
            self.loops().iter().filter_map(|each| if let Loop::Numbers(range) = each { Some(range) } else { None });
        let bisected = if let QueryForm::Bisect { range, .. } = &self.form { Some(range) } else { None };
        ranges.chain(bisected).map(|range| range.name)
    }

    pub fn may_be_never(&self) -> bool {
        match &self.form {
            QueryForm::Spread { .. } | QueryForm::Bisect { .. } => true,
            QueryForm::Region { .. } => false,
            QueryForm::Aggregate(aggregate) => aggregate.fold == Fold::Min || aggregate.body.may_be_never(),
            QueryForm::Question(inquiry) => {
                matches!(inquiry.asked, Asked::LeastCost | Asked::Most(_) | Asked::Reachable(_))
            }
            QueryForm::With { body, .. } => body.may_be_never(),
        }
    }
}

impl Dependencies {
    /// Whether its value is one number or one field for as long as the numbers that it reads and the grid stay.
    pub fn is_steady(&self) -> bool {
        !self.here && self.arguments.is_empty()
    }
}

impl Inquiry {
    /// By list.
    pub fn places(&self) -> [Option<&Place>; 3] {
        [&self.from, &self.to, &self.via].map(Option::as_ref)
    }
}

impl Asked {
    pub fn counts_plays(self) -> bool {
        matches!(self, Self::Plays | Self::CheapestPlays)
    }
}

impl Steps {
    fn exprs(&self) -> impl Iterator<Item = &Expr> {
        self.offsets.iter().flatten().chain([&self.condition])
    }
}

impl Loop {
    fn exprs(&self) -> &[Expr] {
        match self {
            Self::Cells(place) => place.exprs(),
            Self::Regions(_) => &[],
            Self::Numbers(range) => &range.ends,
        }
    }
}

impl Table {
    /// The queries that some expressions name, each once, the first named first.
    pub fn queries_in<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> Vec<QueryId> {
        let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
        for expr in exprs {
            expr.for_each_term(&mut |term| found.extend(term.query().filter(|&id| seen.insert(id))));
        }
        found
    }

    /// The aggregate whose values a `{list(…)}` prints.
    pub fn aggregate_of(&self, list: &Expr) -> (QueryId, &Aggregate) {
        let id = self.queries_in([list])[0];
        let QueryForm::Aggregate(aggregate) = &self.queries[id.index()].form else {
            unreachable!("a list is an aggregate")
        };
        (id, aggregate)
    }

    pub fn loop_name(&self, name: LoopName) -> &str {
        match name {
            LoopName::New(variable) => &self.variables[variable.index()],
            LoopName::Known(input) => &self.inputs[input.index()],
        }
    }

    /// The spreads and regions, with their names.
    pub fn fields(&self) -> impl Iterator<Item = (QueryId, &str)> {
        self.queries.iter().enumerate().filter_map(|(index, query)| Some((QueryId::new(index), query.name.as_deref()?)))
    }

    /// The queries that one names itself.
    pub fn queries_within(&self, id: QueryId) -> Vec<QueryId> {
        let query = &self.queries[id.index()];
        let regions =
            query.loops().iter().filter_map(|each| if let Loop::Regions(id) = each { Some(*id) } else { None });
        regions.chain(self.queries_in(query.exprs())).collect()
    }
}

impl Measure {
    pub const NAMES: [(Self, &str); 3] = [(Self::Area, "area"), (Self::Perimeter, "perimeter"), (Self::Sides, "sides")];
}

impl LoopName {
    /// The term by which it is read.
    pub fn term(self) -> Term {
        match self {
            Self::New(variable) => Term::Variable(variable),
            Self::Known(input) => Term::Input(input),
        }
    }
}
