//! A rules file as it was typed, with spans. Nothing here is resolved or checked.
//!
//! The tree is lossless: every character but white space lies in exactly one token, comment or piece of trivia, even in
//! a line that does not parse.

pub use super::queries::{Aggregate, Definition, Function, Inquiry, Loop, Order, Steps, Stretch};
use crate::diagnostic::Span;
use crate::model::{self, Direction, GridStyle, Measure, Turn};
use std::ops::RangeInclusive;

pub type Expr = model::Expr<Spanned<Term>>;
pub type Name = Spanned<String>;
/// A row and a column, perhaps after a layer.
pub type Coordinates = Vec<Expr>;

#[derive(Clone, Debug)]
pub struct Spanned<T> {
    pub node: T,
    pub span: Span,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub statements: Vec<Line<Statement>>,
    /// What follows the last line.
    pub trailer: Vec<Trivia>,
}

/// A statement or one part of a block, with any lines that a comma joins to it.
#[derive(Clone, Debug)]
pub struct Line<T> {
    pub node: T,
    /// From the first token to the last. For a block, that is its opening line.
    pub span: Span,
    pub written: Written,
}

/// All that a line's node leaves out.
#[derive(Clone, Debug)]
pub struct Written {
    /// What stands between this line and the one before.
    pub above: Vec<Trivia>,
    /// A test's row is one token, and so is all that lies between the comments of a line that does not parse.
    pub tokens: Vec<Span>,
    /// Those among the tokens, and after the last.
    pub comments: Vec<Span>,
}

/// A line of the file that holds no token.
#[derive(Clone, Copy, Debug)]
pub enum Trivia {
    Blank(#[allow(dead_code, reason = "only a test that no text is lost reads it")] Span),
    Comment(Span),
    CodeFence(Span),
}

/// What can still be told of a line that does not parse.
#[derive(Clone, Debug)]
pub struct Salvage {
    /// The statement that it seems meant to be, or to be part of.
    pub keyword: Option<Keyword>,
    /// Its words in order. Any of them may be a name that it declares.
    pub words: Vec<String>,
}

/// The word that opens a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Keyword {
    Ruleset,
    Tile,
    Move,
    Start,
    Enter,
    Boxes,
    Hold,
    Let,
    Spread,
    Region,
    Require,
    Goal,
    Budget,
    Answer,
    Print,
    Input,
    Test,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Ruleset {
        name: Name,
        parent: Option<Spanned<Parent>>,
    },
    Tile(Tile),
    Move(Move),
    Start {
        every: bool,
        place: Spanned<Place>,
        facing: Option<Spanned<Direction>>,
    },
    /// With no place, it is `enter from border`.
    Enter {
        place: Option<Spanned<Place>>,
        clauses: Vec<Clause>,
    },
    Boxes(Boxes),
    Hold(Counted),
    Define(Name, Definition),
    Require(Expr, Option<String>),
    Goal(Expr),
    Budget(Expr),
    /// One of the four forms that mean the same whatever is named.
    Answer(Question),
    AnswerExpression(Expr),
    Print {
        answered: Vec<Piece>,
        otherwise: Option<Vec<Piece>>,
    },
    Input(Vec<Line<InputPart>>),
    Test(Test),
    Broken(Salvage),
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
    /// With no upper end, it goes on for ever.
    Numbers(i64, Option<i64>),
}

#[derive(Clone, Debug)]
pub struct Move {
    pub ways: Vec<Spanned<Way>>,
    pub by: Option<Spanned<Expr>>,
    pub clauses: Vec<Clause>,
}

#[derive(Clone, Debug)]
pub struct Boxes {
    /// It is named `boxed`, and is defined as its place. Any `let` may read it, and it may read them.
    pub term: Name,
    pub place: Definition,
    pub over: Option<Spanned<Place>>,
    pub clauses: Vec<Clause>,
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
    After(Expr),
    Value(i64),
    Blocks,
    Ends,
    Slides,
    /// A name, or `#rrggbb`.
    Colour(Name),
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
    Direction(Direction),
    Turn(Turn),
    Orthogonal,
    Diagonal,
    Knight,
    Offset(Coordinates),
    Within(Spanned<Expr>),
    Twin(Name),
    TwinBy(Expr),
    Wait,
}

#[derive(Clone, Debug)]
pub enum Place {
    /// A tile, or else `cell` or `here`.
    Named(String),
    Glyph(char),
    Glyphs(String),
    Border,
    Outside,
    Cell(Coordinates),
    Where(Box<Expr>),
}

#[derive(Clone, Debug)]
pub enum Term {
    /// An item, an input name or a `let`, or else a word such as `row`.
    Name(Item),
    /// A name written as the N of a clause, where only an input name or a `let` may stand.
    Input(Name),
    All(Item),
    Value,
    Next(Box<Expr>),
    /// With no coordinates, it is `on ahead`.
    On(Box<Expr>, Option<Coordinates>),
    At(Spanned<Place>),
    Near(Name),
    Heading(Spanned<Direction>),
    Facing(Spanned<Direction>),
    Region(Name, Measure),
    Aggregate(Box<Aggregate>),
    Bisect(Box<Stretch>, Box<Expr>),
    Question(Box<Inquiry>),
    /// The changes of several `with` in a row.
    With(Box<Expr>, Vec<Put>),
    /// `grid(EXPRESSION)`.
    Grid(Box<Expr>),
    Answer,
    Case,
}

#[derive(Clone, Debug)]
pub enum Question {
    Most(Item),
    Reachable(Item),
    LeastCost,
    Solvable,
    Plays,
    CheapestPlays,
}

#[derive(Clone, Debug)]
pub enum Piece {
    Text(String),
    Hole(Spanned<Expr>),
}

#[derive(Clone, Debug)]
pub enum InputPart {
    Counted(Option<Bounds>),
    UntilZeros,
    UntilEnd,
    Numbers(Vec<Field>),
    Grid {
        style: GridStyle,
        padding: Option<Spanned<Filling>>,
        layers: Option<Layers>,
        repeats: Option<Size>,
    },
    Filled {
        filling: Spanned<Filling>,
        size: Option<Size>,
        layers: Option<Layers>,
    },
    /// With no count, it is `lines all`.
    Lines {
        count: Option<Spanned<Expr>>,
        fields: Vec<Field>,
        put: Put,
    },
    Put(Put),
    Comments(Vec<Spanned<String>>),
    Holding {
        item: Name,
        none: String,
    },
    Close,
    Broken(Salvage),
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: Name,
    pub bounds: Option<Bounds>,
}

/// With its number, if that is stated.
pub type Layers = Spanned<Option<Spanned<Expr>>>;

/// Rows and columns.
pub type Size = [Spanned<Expr>; 2];

#[derive(Clone, Debug)]
pub struct Put {
    pub filling: Spanned<Filling>,
    pub place: Spanned<Place>,
}

#[derive(Clone, Debug)]
pub enum Filling {
    Glyph(char),
    Number(Expr),
}

pub type Bounds = Spanned<RangeInclusive<i64>>;

#[derive(Clone, Debug)]
pub struct Test {
    pub title: Spanned<String>,
    pub parts: Vec<Line<TestPart>>,
}

#[derive(Clone, Debug)]
pub enum TestPart {
    /// The cells, after the bar.
    Row(Span),
    Set(Name, i64),
    Hold(Counted),
    Holding(String),
    Expect(Expectation),
    Close,
    Broken,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expectation {
    Answer(i64),
    Never,
    /// `yes` or `no`.
    Verdict(bool),
    /// All that the case prints.
    Text(String),
    Solvable,
    Unsolvable,
    NoSoftlock,
}

impl Keyword {
    pub const WORDS: [(Self, &str); 17] = [
        (Self::Ruleset, "ruleset"),
        (Self::Tile, "tile"),
        (Self::Move, "move"),
        (Self::Start, "start"),
        (Self::Enter, "enter"),
        (Self::Boxes, "boxes"),
        (Self::Hold, "hold"),
        (Self::Let, "let"),
        (Self::Spread, "spread"),
        (Self::Region, "region"),
        (Self::Require, "require"),
        (Self::Goal, "goal"),
        (Self::Budget, "budget"),
        (Self::Answer, "answer"),
        (Self::Print, "print"),
        (Self::Input, "input"),
        (Self::Test, "test"),
    ];

    pub fn word(self) -> &'static str {
        Self::WORDS.iter().find(|(keyword, _)| *keyword == self).expect("each keyword is listed").1
    }

    pub fn named(word: &str) -> Option<Self> {
        Self::WORDS.iter().find(|(_, known)| *known == word).map(|&(keyword, _)| keyword)
    }
}

impl InputPart {
    pub fn layers(&self) -> Option<&Layers> {
        if let Self::Grid { layers, .. } | Self::Filled { layers, .. } = self { layers.as_ref() } else { None }
    }
}

impl Statement {
    /// `None` for a broken line that is like no statement.
    pub fn keyword(&self) -> Option<Keyword> {
        Some(match self {
            Self::Ruleset { .. } => Keyword::Ruleset,
            Self::Tile(_) => Keyword::Tile,
            Self::Move(_) => Keyword::Move,
            Self::Start { .. } => Keyword::Start,
            Self::Enter { .. } => Keyword::Enter,
            Self::Boxes(_) | Self::Define(_, Definition::Boxes(_)) => Keyword::Boxes,
            Self::Hold(_) => Keyword::Hold,
            Self::Define(_, Definition::Let(_)) => Keyword::Let,
            Self::Define(_, Definition::Spread { .. }) => Keyword::Spread,
            Self::Define(_, Definition::Region { .. }) => Keyword::Region,
            Self::Require(..) => Keyword::Require,
            Self::Goal(_) => Keyword::Goal,
            Self::Budget(_) => Keyword::Budget,
            Self::Answer(_) | Self::AnswerExpression(_) => Keyword::Answer,
            Self::Print { .. } => Keyword::Print,
            Self::Input(_) => Keyword::Input,
            Self::Test(_) => Keyword::Test,
            Self::Broken(salvage) => salvage.keyword?,
        })
    }

    pub fn clauses(&self) -> &[Clause] {
        match self {
            Self::Tile(Tile { clauses, .. })
            | Self::Move(Move { clauses, .. })
            | Self::Enter { clauses, .. }
            | Self::Boxes(Boxes { clauses, .. }) => clauses,
            _ => &[],
        }
    }

    pub fn input_parts(&self) -> &[Line<InputPart>] {
        if let Self::Input(parts) = self { parts } else { &[] }
    }
}
