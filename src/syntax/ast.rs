//! A rules file as it was typed, with spans. Nothing here is resolved or checked.

use crate::diagnostic::Span;
use crate::model::{self, Direction, GridStyle};

pub type Expr = model::Expr<Spanned<Term>>;
pub type Name = Spanned<String>;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub node: T,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub statements: Vec<Spanned<Statement>>,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Ruleset {
        name: Name,
        parent: Option<Spanned<Parent>>,
    },
    Tile(Tile),
    Move {
        ways: Vec<Spanned<Way>>,
        by: Option<Spanned<Expr>>,
        clauses: Vec<Clause>,
    },
    Start {
        every: bool,
        place: Spanned<Place>,
    },
    /// With no place, it is `enter from border`.
    Enter {
        place: Option<Spanned<Place>>,
        clauses: Vec<Clause>,
    },
    Hold(Counted),
    Goal(Expr),
    Budget(Expr),
    Answer(Question),
    Print {
        answered: Vec<Piece>,
        otherwise: Option<Vec<Piece>>,
    },
    Input(Vec<Spanned<InputPart>>),
}

#[derive(Clone, Debug)]
pub enum Parent {
    Bundled(String),
    Path(String),
}

#[derive(Clone, Debug)]
pub struct Tile {
    pub name: Name,
    pub glyphs: Vec<Spanned<Glyphs>>,
    pub except: Vec<Spanned<Glyphs>>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub enum Glyphs {
    Range(char, char),
    List(String),
}

#[derive(Clone, Debug)]
pub struct Clause {
    pub once: bool,
    pub action: Action,
    pub when: Option<Expr>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Action {
    Needs(Expr),
    Spends(Counted),
    Gives(Counted),
    Sets(Item, Expr),
    Toggles(Item),
    Costs(Expr),
    Value(i64),
    Blocks,
    Ends,
    Slides,
}

#[derive(Clone, Debug)]
pub struct Counted {
    pub amount: Option<Spanned<Expr>>,
    pub item: Item,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub matching: bool,
    pub name: Name,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Way {
    /// A keyword that stands for these offsets.
    Named(Vec<(i64, i64)>),
    Offset([Expr; 2]),
    Within(Spanned<Expr>),
    Twin(Name),
    Wait,
}

#[derive(Clone, Debug)]
pub enum Place {
    Tile(String),
    Glyph(char),
    Border,
    Outside,
    Cell(Box<[Expr; 2]>),
}

#[derive(Clone, Debug)]
pub enum Term {
    /// An item or an input name.
    Name(Item),
    /// A name written as the N of a clause, where only an input name may stand.
    Input(Name),
    All(Item),
    Value,
    NextValue,
    At(Spanned<Place>),
    Near(Name),
    Heading(Direction),
    Answer,
    Case,
}

#[derive(Clone, Debug)]
pub enum Question {
    Most(Item),
    Reachable(Item),
    LeastCost,
    Solvable,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Hole(Spanned<Expr>),
}

#[derive(Clone, Debug)]
pub enum InputPart {
    Counted(Option<Spanned<(i64, i64)>>),
    UntilZeros,
    UntilEnd,
    Numbers(Vec<Field>),
    Grid(GridStyle),
    Holding { item: Name, none: String },
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub bounds: Option<Spanned<(i64, i64)>>,
}

#[derive(Clone, Debug)]
pub struct Test {
    pub title: Spanned<String>,
    pub parts: Vec<Spanned<TestPart>>,
}

#[derive(Clone, Debug)]
pub enum TestPart {
    /// Its span is the row's text, after the bar.
    Row,
    Set(Name, i64),
    Hold(Counted),
    Holding(String),
    Expect(Expectation),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expectation {
    Answer(i64),
    Solvable,
    Unsolvable,
    NoSoftlock,
}

impl Glyphs {
    pub fn symbols(&self) -> Box<dyn Iterator<Item = char> + '_> {
        match self {
            Self::Range(first, last) => Box::new(*first..=*last),
            Self::List(symbols) => Box::new(symbols.chars()),
        }
    }
}

impl Statement {
    pub fn clauses(&self) -> &[Clause] {
        match self {
            Self::Tile(Tile { clauses, .. }) | Self::Move { clauses, .. } | Self::Enter { clauses, .. } => clauses,
            _ => &[],
        }
    }
}
