//! Random valid rulesets, each with a random grid.
//!
//! Wholly random rules nearly always need the general search. So each puzzle is tame, and suits some short cut, but
//! for a few parts that are wild, and may spoil it.

use crate::compile::Rules;
use crate::input::CaseParts;
use crate::model::Case;
use crate::support::random::Random;

pub struct Puzzle {
    pub rules: Rules,
    pub case: Case,
    /// All that is needed to reproduce it.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq)]
enum Theme {
    Flood,
    Tolls,
    Paths,
    Collecting,
    /// Keys that are used up and tiles that go one way, so that a player can get stuck.
    Traps,
    /// Prizes in dead ends behind tolls at several prices, where an upper bound is put to the test.
    Prices,
    /// Gates and waits that read the cost.
    Time,
    /// Free steps that each wait for a height, so that a play costs its greatest.
    Heights,
    /// Moves that spend what is held at first.
    Rations,
    Facing,
    Boxes,
}

const THEMES: [Theme; 11] = [
    Theme::Flood,
    Theme::Tolls,
    Theme::Paths,
    Theme::Collecting,
    Theme::Traps,
    Theme::Prices,
    Theme::Time,
    Theme::Heights,
    Theme::Rations,
    Theme::Facing,
    Theme::Boxes,
];

#[derive(Clone, Copy, PartialEq)]
enum Site {
    Tile,
    /// A tile whose glyphs pair with the family `key`.
    Lettered,
    Move,
    Goal,
}

/// Numbers at the edges of a byte, a queue's ring, 32 bits and the language.
const LARGE: [&str; 8] =
    ["62", "64", "255", "256", "4294967295", "1099511627776", "4611686018427387904", "9223372036854775807"];

pub struct Writer {
    pub random: Random,
    theme: Theme,
    /// The chance, in percent, that a part is wild.
    wildness: usize,
    /// The grid has layers, whatever the theme.
    pub is_layered: bool,
    /// What the tile `digit` lists: glyphs, or numbers.
    pub digits: &'static str,
    /// The names of the loops around the expression in hand.
    pub variables: Vec<String>,
}

impl Puzzle {
    /// Its answer is one question.
    pub fn random(seed: u64) -> Self {
        Self::of(seed, |writer| (writer.rules(), writer.written_rows()))
    }

    /// Its answer is an expression, and its grid is small.
    pub fn asking(seed: u64) -> Self {
        Self::of(seed, |writer| {
            let rules = writer.rules();
            let rules = format!("{}\n{}", rules.rsplit_once('\n').unwrap().0, writer.asking_statements());
            let is_small = |rows: &Vec<String>| rows.concat().replace(' ', "").chars().count() <= 24;
            (rules, std::iter::repeat_with(|| writer.written_rows()).find(is_small).unwrap())
        })
    }

    fn of(seed: u64, write: impl Fn(&mut Writer) -> (String, Vec<String>)) -> Self {
        let mut random = Random::new(seed);
        let theme = random.pick(&THEMES);
        let digits = random.pick(&["'0'..'3'", "'0'..'3'", "0..3", "-1..", "17 0..3 20..300"]);
        let (wildness, is_layered) = (random.pick(&[0, 0, 4, 8, 15, 30, 60]), random.percent(25));
        let mut writer = Writer { digits, wildness, is_layered, random, theme, variables: Vec::new() };
        loop {
            let ((source, rows), n) = (write(&mut writer), writer.random.between(0, 3));
            let source = writer.with_layers(&source);
            // Rules that read an item which nothing gives are refused, and so is a grid with no start.
            let Ok(rules) = Rules::compile("random.rules", &source) else { continue };
            let Ok(case) = (CaseParts { values: vec![("n".into(), n)], ..CaseParts::of_rows(&rows) }).build(&rules)
            else {
                continue;
            };
            return Self { rules, case, text: format!("seed {seed}\n{source}\n--set n={n}\n{}\n", rows.join("\n")) };
        }
    }
}

impl Writer {
    /// Fills in each `LAYER ` that opens some coordinates.
    fn with_layers(&mut self, source: &str) -> String {
        let mut pieces = source.split("LAYER ");
        let mut filled = String::from(pieces.next().unwrap());
        for piece in pieces {
            if self.is_layered {
                filled += &self.one_of(&["1, ", "1, ", "depth, ", "depth, ", "2, ", "n, "]);
            }
            filled += piece;
        }
        filled
    }

    /// One of the choices for any grid, or often, if it has layers, one of those for a stack.
    pub fn one_by_layers(&mut self, for_any: &[&str], for_a_stack: &[&str]) -> String {
        let choices = if self.is_layered && self.random.percent(40) { for_a_stack } else { for_any };
        self.one_of(choices)
    }

    fn is_wild(&mut self) -> bool {
        self.random.percent(self.wildness)
    }

    /// Whether a part is to be of a theme: often in a puzzle of that theme, and now and then in a wild one.
    fn has(&mut self, theme: Theme) -> bool {
        self.theme == theme || self.is_wild() && self.random.percent(25)
    }

    /// A clause that reads the cost. `next` is the word, or nothing for a tile.
    fn timed_clause(&mut self, next: &str) -> String {
        let clauses = [
            "needs cost + 1 < NEXT near_by",
            "needs cost < 3 * NEXT column",
            "needs cost + 1 >= NEXT value",
            "needs cost % 3 != NEXT row % 3",
            "needs cost / 2 % 2",
            "needs cost % (NEXT value + 1) == 0",
            "needs not at wall on (row, column + cost)",
            "needs not at wall on (row, (column - cost) % width + 1)",
            "needs min(cost, 4) != NEXT row",
            "needs abs(cost - 3) > 1",
            "needs x or cost > 4",
            "after NEXT value",
            "after NEXT near_by",
            "after 2 * NEXT row, costs 0",
            "after abs(NEXT value - value), costs 0",
            "after cost + (NEXT column - cost) % 3",
            "costs 1 + cost % 2",
            "costs max(1, 3 - cost)",
            "costs 1 + cost / 3",
        ];
        let stacked = [
            "needs cost % 2 != NEXT layer % 2",
            "after 3 * NEXT layer",
            "needs not at wall on (cost % depth + 1, row, column)",
        ];
        self.one_by_layers(&clauses, &stacked).replace("NEXT", next)
    }

    pub fn one_of(&mut self, choices: &[&str]) -> String {
        self.random.pick(choices).into()
    }

    fn item(&mut self, site: Site) -> String {
        if site == Site::Lettered && self.random.percent(60) { "matching key".into() } else { self.one_of(&["x", "y"]) }
    }

    fn number(&mut self, site: Site, depth: usize) -> String {
        match self.random.below(if depth == 0 { 7 } else { 14 }) {
            0 if self.random.percent(15) => self.one_of(&LARGE),
            1 if self.random.percent(50) => self.query_in_a_rule(site == Site::Move),
            0 | 1 => self.random.below(4).to_string(),
            2 if self.has(Theme::Time) => self.one_of(&["cost", "cost", "(cost % 3)"]),
            2 if self.has(Theme::Facing) => self.one_of(&["facing east", "facing north", "value on ahead"]),
            2 if self.has(Theme::Boxes) => self.one_of(&[
                "boxed",
                "boxed on (row, column + 1)",
                "count(exit if boxed)",
                "count(cell if boxed and row > x)",
            ]),
            2 | 3 => self.item(site),
            4 => self.one_by_layers(
                &["key", "n", "width", "row", "column", "depth_of_here", "half"],
                &["layer", "depth", "height"],
            ),
            5 if site == Site::Move => {
                self.one_by_layers(&["next value", "next value", "next row", "next depth_of_here"], &["next layer"])
            }
            5 | 6 => "value".into(),
            7 => format!("({})", self.wild_condition(site, depth - 1)),
            10 => {
                format!("{}({}, {})", self.one_of(&["min", "max"]), self.number(site, depth - 1), self.or_never(site))
            }
            11 => format!("abs({} - {})", self.number(site, depth - 1), self.number(site, 0)),
            12 => format!(
                "(if {} then {} else {})",
                self.wild_condition(site, 0),
                self.number(site, 0),
                self.or_never(site)
            ),
            13 => format!("({}) on {}", self.number(site, depth - 1), self.coordinates(site)),
            8 => format!("({} {})", self.number(site, depth - 1), self.one_of(&["% 2", "% 3", "/ 2", "* 2"])),
            _ => format!(
                "({} {} {})",
                self.number(site, depth - 1),
                self.one_of(&["+", "+", "*", "-", "/"]),
                self.number(site, depth - 1)
            ),
        }
    }

    fn or_never(&mut self, site: Site) -> String {
        if self.random.percent(40) { "never".into() } else { self.number(site, 0) }
    }

    fn coordinates(&mut self, site: Site) -> String {
        match self.random.below(4) {
            0 | 1 if self.is_layered => {
                self.one_of(&["(layer + 1, row, column)", "(layer - 1, row, column)", "(row, layer, 1)"])
            }
            2 if self.is_layered => format!("({}, {}, column)", self.or_never(site), self.number(site, 0)),
            0 if site == Site::Move => self.one_of(&["(next row, column)", "(row, next column)"]),
            0 | 1 => self.one_of(&["(row + 1, column)", "(row, column - 1)", "(1, 1)", "(column, row)"]),
            _ => format!("({}, {})", self.number(site, 0), self.or_never(site)),
        }
    }

    fn wild_condition(&mut self, site: Site, depth: usize) -> String {
        match self.random.below(if depth == 0 { 6 } else { 13 }) {
            0 => format!(
                "at {}",
                self.one_of(&[
                    "floor",
                    "exit",
                    "border",
                    "'1'",
                    "(LAYER 1, 2)",
                    "(LAYER height, n)",
                    "(LAYER 2 / n, 1)",
                    "outside",
                    "start",
                    "cell",
                    "\"E$\"",
                    "(row + column > 3)"
                ])
            ),
            1 => format!("near {}", self.one_of(&["wall", "coin", "exit"])),
            2 if site != Site::Goal => {
                format!("heading {}", self.one_by_layers(&["north", "south", "east", "west"], &["up", "down"]))
            }
            2 | 3 => self.tame_condition(site, 0),
            4 | 5 => format!(
                "{} {} {}",
                self.number(site, depth),
                self.one_of(&["==", "!=", "<", "<=", ">", ">="]),
                self.number(site, 0)
            ),
            10 => format!("at {}", self.coordinates(site)),
            11 if site == Site::Move => format!("next ({})", self.wild_condition(site, 0)),
            11 | 12 => format!("({}) on {}", self.wild_condition(site, 0), self.coordinates(site)),
            6 | 7 => format!("not {}", self.wild_condition(site, 0)),
            _ => format!(
                "({} {} {})",
                self.wild_condition(site, depth - 1),
                self.one_of(&["and", "or"]),
                self.wild_condition(site, depth - 1)
            ),
        }
    }

    /// One that more of an item never makes false.
    fn tame_condition(&mut self, site: Site, depth: usize) -> String {
        match self.random.below(if depth == 0 { 6 } else { 8 }) {
            0..=2 => self.item(site),
            3 => format!(
                "{} {}",
                self.one_of(&["x", "y", "key", "x + y"]),
                self.one_of(&[">= 2", "> 0", ">= n", ">= value"])
            ),
            4 => format!("all {}", self.item(site)),
            5 => self.one_of(&["key", "all key"]),
            _ => format!(
                "({} {} {})",
                self.tame_condition(site, 0),
                self.one_of(&["and", "or"]),
                self.tame_condition(site, 0)
            ),
        }
    }

    fn wild_clause(&mut self, site: Site) -> String {
        let amount = if self.random.percent(25) {
            format!("({}) ", self.number(site, 1))
        } else {
            let large = self.one_of(&LARGE) + " ";
            self.one_of(&["", "", "2 ", "3 ", "n ", "value ", &large])
        };
        let clause = match self.random.below(8) {
            0 | 1 => format!("needs {}", self.wild_condition(site, 1)),
            2 => format!("spends {amount}{}", self.item(site)),
            3 if site == Site::Move => format!("gives {0} if {0} < 3", self.item(site)),
            3 => format!("gives {amount}{}", self.item(site)),
            4 => format!("sets {} to {} % 4", self.item(site), self.number(site, 1)),
            5 => format!("toggles {}", self.item(site)),
            6 => format!(
                "costs {}",
                self.one_of(&[
                    "0",
                    "2",
                    "value",
                    "62",
                    "63",
                    "64",
                    "100",
                    "6 / x",
                    "row",
                    "never",
                    "if x then 1 else never"
                ])
            ),
            _ => format!("costs {}", self.number(site, 1)),
        };
        let once =
            if site != Site::Move && !clause.starts_with("gives") && self.random.percent(25) { "once " } else { "" };
        let when = if !clause.contains(" if ") && self.random.percent(25) {
            format!(" if {}", self.wild_condition(site, 1))
        } else {
            String::new()
        };
        format!("{once}{clause}{when}")
    }

    /// The usual clause, with wild ones beside it or in its place.
    fn clauses(&mut self, site: Site, usual: &str) -> String {
        let mut clauses: Vec<String> = Some(usual.to_string()).filter(|usual| !usual.is_empty()).into_iter().collect();
        while clauses.len() < 3 && self.is_wild() {
            let is_flag = site != Site::Move && self.random.percent(20);
            clauses.push(if is_flag {
                self.one_of(&["slides", "slides", "ends", "blocks", "value 2"])
            } else {
                self.wild_clause(site)
            });
        }
        if self.has(Theme::Time) && self.random.percent(if site == Site::Move { 60 } else { 8 }) {
            clauses.push(self.timed_clause(if site == Site::Move { "next" } else { "" }));
        }
        self.random.shuffle(&mut clauses);
        clauses.join(", ")
    }

    fn tiles(&mut self) -> Vec<String> {
        let gate = |writer: &mut Self, site: Site| format!("needs {}", writer.tame_condition(site, 1));
        let (door, bar, digit) = match self.theme {
            Theme::Tolls => (
                self.one_of(&["once spends matching key", "needs matching key"]),
                self.one_of(&["once spends x", "once spends 2 x", "once spends y"]),
                self.one_of(&["", "gives value y", "once spends value x"]),
            ),
            Theme::Prices => (
                format!("once spends ({}) x", self.one_of(&["value + 2", "value + 2", "2 * value + 1"])),
                self.one_of(&["once spends 5 x", "once spends 5 x", "once spends 4 x"]),
                self.one_of(&["gives (value * value + 2) y", "gives (value + 1) y"]),
            ),
            Theme::Traps => (
                "once spends x".into(),
                self.one_of(&["once spends x", "needs heading south", "spends y", "sets x to 0"]),
                self.one_of(&["", "costs value", "needs heading east"]),
            ),
            Theme::Heights => (String::new(), "needs heading east".into(), self.one_of(&["", "", "after value"])),
            Theme::Rations => (String::new(), "spends y".into(), self.one_of(&["", "", "spends value x"])),
            Theme::Paths => (
                gate(self, Site::Lettered),
                self.one_of(&["spends x", "toggles y", "blocks", "needs heading east", "slides"]),
                self.one_of(&["", "costs value", "spends value x"]),
            ),
            _ => (
                gate(self, Site::Lettered),
                if self.random.percent(25) {
                    self.one_of(&["needs heading east", "needs not heading north", "ends"])
                } else {
                    gate(self, Site::Tile)
                },
                self.one_of(&["", "gives value y", "gives (row + value) y", "needs x >= value", "costs value"]),
            ),
        };
        let coin = match self.theme {
            Theme::Boxes if self.random.percent(80) => String::new(),
            _ if self.random.percent(12) => format!("gives {} x", i64::MAX),
            _ => "gives x".into(),
        };
        let exit = if self.theme == Theme::Collecting { self.one_of(&["", "", "needs all x"]) } else { String::new() };
        let tiles = [
            ("floor '.'", Site::Tile, ""),
            ("start '@'", Site::Tile, ""),
            ("exit 'E'", Site::Tile, &exit),
            ("pad \"pq\"", Site::Tile, ""),
            ("coin '$'", Site::Tile, &coin),
            ("gem 'é'", Site::Tile, "gives y"),
            ("key 'a'..'c'", Site::Lettered, "gives matching key"),
            ("door 'A'..'C'", Site::Lettered, &door),
            ("bar '%'", Site::Tile, &bar),
            (&format!("digit {}", self.digits), Site::Tile, &digit),
        ];
        tiles.map(|(head, site, usual)| format!("tile {head} {}", self.clauses(site, usual))).into()
    }

    fn moves(&mut self) -> Vec<String> {
        let usual = self.one_by_layers(
            &[
                "orthogonal",
                "orthogonal",
                "orthogonal",
                "orthogonal or diagonal",
                "orthogonal or twin pad",
                "knight or east or west",
                "south or east",
            ],
            &[
                "orthogonal",
                "north or south or east or west or down",
                "diagonal or up or down",
                "orthogonal or (1, 1, 0) or (-1, -1, 0)",
            ],
        );
        let mut moves = vec![format!("move {usual} {}", self.clauses(Site::Move, ""))];
        if self.is_wild() {
            moves.clear();
        }
        if self.theme == Theme::Heights {
            let height =
                self.one_of(&["next value", "abs(next value - value)", "3 * next row % 4", "value - next column"]);
            moves = vec![format!("move {usual} after {height}, {}", self.clauses(Site::Move, "costs 0"))];
        }
        if self.theme == Theme::Rations {
            let spending = [
                ["north or south", "west spends x", "east spends y"],
                ["north spends 2 x", "south or east", "west spends x"],
                ["orthogonal spends x", "diagonal spends y", "east"],
            ];
            moves = self.random.pick(&spending).map(|usual| format!("move {usual}")).into();
        }
        if self.has(Theme::Facing) {
            let turning = [
                ["forward", "left or right costs 3"],
                ["forward needs y < 3, gives y", "left or right needs y >= n, sets y to 1"],
                ["forward needs y < 2, gives y", "right or back sets y to 1"],
                ["forward", "right needs at wall on ahead or not at cell on ahead"],
                ["forward or left by 2", "back or wait"],
                ["orthogonal needs not (facing north and heading south)", "forward costs 0"],
            ];
            moves = self.random.pick(&turning).map(|usual| format!("move {usual}")).into();
            if self.is_layered {
                moves.push(self.one_of(&["move up or down", "move down costs 2", "move (1, 0, 1) or up"]));
            }
            moves.extend(self.is_wild().then(|| format!("move forward or right {}", self.wild_clause(Site::Move))));
        }
        if self.theme == Theme::Time && self.random.percent(40) {
            moves.push("move wait".into());
        }
        while moves.len() < 4 && (self.is_wild() || self.theme == Theme::Paths && self.random.percent(25)) {
            let ways = [
                "south or east",
                "north or west",
                "orthogonal by value",
                "orthogonal by 2",
                "east or south by (x + 1)",
                "within 2",
                "within value",
                "within n",
                "twin pad",
                "twin digit",
                "twin (value)",
                "twin (zone)",
                "twin (if at floor then 0 else near_by % 2)",
                "wait",
                "knight",
                "(n, -1) or (0, 4)",
                "diagonal",
            ];
            let usual = self.one_of(&["", "", "costs 0", "costs 2", "spends x", "needs y"]);
            let stacked = ["up", "up or down by 2", "down by value", "(1, 0, -1) or (-1, n, 0)", "(depth - 1, 0, 0)"];
            moves.push(format!("move {} {}", self.one_by_layers(&ways, &stacked), self.clauses(Site::Move, &usual)));
        }
        moves
    }

    fn rules(&mut self) -> String {
        let input = format!("input {{\nline n\ngrid spaced {}\n}}", if self.is_layered { "layers" } else { "" });
        let mut lines = vec!["ruleset random".to_string(), "tile wall '#' blocks".into(), input];
        lines.push("let half = n / 2\nlet depth_of_here = if at floor then row else value + half".into());
        lines.extend(self.fields());
        lines.extend(self.tiles());
        lines.extend(self.moves());
        let place = if self.is_wild() {
            self.one_of(&[
                "floor",
                "coin",
                "door",
                "border",
                "(LAYER 1, 1)",
                "digit",
                "bar",
                "(row == column)",
                "\"@$\"",
            ])
        } else {
            "start".into()
        };
        lines.push(match self.random.below(10) {
            0 | 1 => format!("enter from border {}", self.clauses(Site::Move, "")),
            2 => format!("enter at {place} {}", self.clauses(Site::Move, "")),
            3 if place != "border" => format!("start at every {place}"),
            _ if self.has(Theme::Facing) => {
                format!("start at {place} {}", self.one_of(&["", "facing east", "facing north"]))
            }
            _ => format!("start at {place}"),
        });
        if self.has(Theme::Boxes) {
            let (place, over) = (
                self.one_of(&["coin", "coin", "coin", "bar", "(LAYER 2, 2)"]),
                self.one_of(&["", "", "", "over (not at border or at exit)"]),
            );
            let usual = self.one_of(&["", "", "costs 1", "costs 3"]);
            lines.push(format!("boxes at {place} {over} {}", self.clauses(Site::Move, usual.as_str())));
        }
        if self.theme == Theme::Prices {
            return format!("{}\nhold {} x\nanswer most y", lines.join("\n"), self.random.between(4, 6));
        }
        if self.theme == Theme::Collecting && self.random.percent(30) {
            let goal = self.one_of(&["", "goal at exit"]);
            return format!("{}\n{goal}\nbudget {}\nanswer most x", lines.join("\n"), self.random.between(2, 12));
        }
        if self.theme == Theme::Rations {
            lines.push(format!("hold {} x\nhold {} y", self.random.below(5), self.one_of(&["n", "2", "300"])));
        } else if self.random.percent(if self.theme == Theme::Paths { 70 } else { 20 }) {
            lines.push(self.one_of(&["hold x", "hold n x", "hold 3 x", "hold y"]));
        }
        let is_wild = self.is_wild();
        let goal = match self.theme {
            _ if is_wild => self.wild_condition(Site::Goal, 1),
            Theme::Collecting => {
                self.one_of(&["all key", "all x", "all key and at exit", "all x and all y", "at exit", "x >= 2", ""])
            }
            Theme::Traps => self.one_of(&["at exit", "at exit and x", "all y and at exit"]),
            Theme::Boxes => self.one_of(&[
                "count(exit if not boxed) == 0",
                "count(exit if boxed) >= 1",
                "count(border if boxed) >= 2",
                "count(cell if boxed and not at exit) == 0",
                "at exit",
                "at start and boxed on (LAYER 1, 1)",
                "at border and count(coin if boxed) == 0",
            ]),
            Theme::Time if self.random.percent(15) => {
                self.one_of(&["at exit and cost % 2", "at exit and cost < 7", "cost == 5"])
            }
            Theme::Facing if self.random.percent(25) => {
                self.one_of(&["at exit and facing east", "at wall on ahead and at exit"])
            }
            Theme::Paths | Theme::Time | Theme::Heights | Theme::Facing => {
                self.one_of(&["at exit", "at (LAYER height, width)", "at exit and y", "at border"])
            }
            _ => self.one_of(&["", "", "at exit", "at exit and x", "all y", "key >= 2"]),
        };
        lines.extend((!goal.is_empty()).then(|| format!("goal {goal}")));
        let weighs_costs =
            !matches!(self.theme, Theme::Flood | Theme::Tolls | Theme::Traps | Theme::Rations) || self.is_wild();
        let question = match weighs_costs && self.random.percent(60) {
            true => "least cost".into(),
            false => self.one_of(&[
                "most x",
                "most y",
                "most key",
                "reachable x",
                "reachable y",
                "reachable key",
                "solvable",
            ]),
        };
        if weighs_costs && self.random.percent(if question == "least cost" { 15 } else { 60 }) {
            let budget = self.random.between(-1, 16);
            lines.push(format!("budget {budget} + {}", self.one_of(&["n", "n", "half", "(if n then n else never)"])));
        }
        lines.join("\n") + "\nanswer " + &question
    }

    /// With a number tile the rows are spaced, and some of its numbers are large.
    fn written_rows(&mut self) -> Vec<String> {
        let rows = self.rows();
        if self.digits.starts_with('\'') {
            return rows;
        }
        let mut cell = |symbol: char| match symbol {
            '0'..='3' if self.digits != "0..3" && self.random.percent(25) => {
                self.one_of(&["17", "21", "22", "22", "300"])
            }
            _ => symbol.into(),
        };
        rows.iter().map(|row| row.chars().map(&mut cell).collect::<Vec<_>>().join(" ")).collect()
    }

    /// A corridor, with tolls along it that each guard up to three dead ends.
    fn toll_rows(&mut self) -> Vec<String> {
        let mut rows = vec![String::from("#"), "#".into(), "#".into(), "@".into()];
        let mut tolls = vec!["A", "B", "%", self.random.pick(&["#", "#", "C"])];
        self.random.shuffle(&mut tolls);
        for toll in tolls {
            // The dearest guards the best prize, and a cheaper one several small ones.
            let prize = if toll == "%" { self.one_of(&["1", "2", "3"]) } else { self.one_of(&["0", "1"]) };
            let side = if matches!(toll, "B" | "C") { prize.clone() } else { "#".into() };
            rows[0] += &format!("#{prize}##");
            rows[1] += &format!("{side}{toll}{}#", self.one_of(&[&side, "#"]));
            rows[2] += "#.##";
            rows[3] += "....";
        }
        rows
    }

    fn rows(&mut self) -> Vec<String> {
        if self.theme == Theme::Prices && self.random.percent(80) {
            return self.toll_rows();
        }
        let (height, width) = match self.random.below(12) {
            0 => (1, self.random.between(1, 12)),
            1 => (self.random.between(1, 12), 1),
            2 | 3 => (self.random.between(5, 10), self.random.between(5, 10)),
            _ => (self.random.between(2, 5), self.random.between(2, 6)),
        };
        let depth = if self.is_layered { self.random.pick(&[1, 2, 2, 3, 3, 4]) } else { 1 };
        let (height, width) = if depth > 1 { (height.min(4), width.min(6 - depth / 2)) } else { (height, width) };
        let walls = self.random.pick(&[0, 15, 30, 40]) + if depth > 1 { self.random.below(20) } else { 0 };
        let mut cells: Vec<char> =
            (0..depth * height * width).map(|_| if self.random.percent(walls) { '#' } else { '.' }).collect();
        let own = match self.theme {
            Theme::Boxes => Some("$$E"),
            Theme::Time | Theme::Heights | Theme::Facing => Some("0123"),
            Theme::Rations => Some("01%"),
            _ => None,
        };
        let mut kinds: Vec<char> = self
            .one_of(&["$éabcABC%%0123ppq@E", "$$é%%%", "abcaABCA$", "$$$éE#", "pppq12%$", "0123"])
            .chars()
            .collect();
        if let Some(own) = own.filter(|_| self.random.percent(70)) {
            kinds = own.chars().collect();
        }
        let specials: Vec<char> = (0..self.random.below(if self.theme == Theme::Boxes { 6 } else { 11 }))
            .map(|_| self.random.pick(&kinds))
            .collect();
        for glyph in specials.into_iter().chain(['E', '@']) {
            let cell = self.random.below(cells.len());
            cells[cell] = glyph;
        }
        for _ in 0..self.random.pick(&[0, 0, 0, 0, 0, 0, 0, 1, 1, 2]) {
            let cell = self.random.below(cells.len());
            cells[cell] = '@';
        }
        let rows: Vec<String> = cells.chunks(width as usize).map(String::from_iter).collect();
        Vec::from_iter(rows.chunks(height as usize)).join(&String::new())
    }
}
