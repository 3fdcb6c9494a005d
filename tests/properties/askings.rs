//! Random fields, aggregates, questions and `with`, for the puzzles of `puzzles.rs`.

use super::puzzles::Writer;

impl Writer {
    /// The spread `near_by` and the region `zone`. Loops change `n` and `level`.
    pub fn fields(&mut self) -> [String; 3] {
        let from = self.one_of(&[
            "start",
            "exit",
            "coin",
            "border",
            "(LAYER n, level)",
            "(value == level)",
            "wall",
            "(zone == level)",
        ]);
        let over = self.one_of(&["", "", "over floor", "over cell", "over (not at wall and row != n)"]);
        let of = self.one_of(&["floor", "floor", "cell", "wall", "(not at wall)", "(value >= level)", "(column != n)"]);
        [
            "let level = 1".into(),
            format!("spread near_by from {from} {over} {}", self.steps()),
            format!("region zone of {of} {}", self.steps()),
        ]
    }

    fn steps(&mut self) -> String {
        let ways = self.one_by_layers(
            &[
                "",
                "",
                "",
                "by orthogonal or diagonal",
                "by knight or west",
                "by south or east",
                "by (n, -1) or (0, 2)",
                "by knight or diagonal",
            ],
            &[
                "",
                "by up or down",
                "by down or east or south",
                "by orthogonal or (1, 1, 1)",
                "by (n, 0, -1) or diagonal",
            ],
        );
        let condition = self.one_of(&[
            "",
            "",
            "",
            "",
            "if next value == value",
            "if next value <= value + level",
            "if next at floor or at floor",
            "if 2 / (next column - 3) != 1",
            "if sum(next column + k for k in 0..1) > 3",
        ]);
        format!("{ways} {condition}")
    }

    pub fn query_in_a_rule(&mut self, may_read_next: bool) -> String {
        if may_read_next && self.random.percent(30) {
            return self.one_of(&["next near_by", "next zone", "max(next near_by + k for k in 0..1)"]);
        }
        self.one_of(&[
            "near_by",
            "near_by",
            "zone",
            "zone.area",
            "count(coin)",
            "count(zone)",
            "min(near_by for each exit)",
            "count(floor if column > x)",
            "sum(at wall on (row + k, column) for k in -1..1)",
            "max(near_by for level in 0..1)",
            "bisect(k in 0..5 if k >= y + row)",
        ])
    }

    /// An `answer`, and perhaps a `print`.
    pub fn asking_statements(&mut self) -> String {
        let answer = format!("answer {}", self.query(false, 2));
        let hole = match self.random.below(12) {
            0 => format!(
                "list({} for each {} {})",
                self.value(true, 1),
                self.place(false),
                self.one_of(&["", "sorted", "top 2"])
            ),
            1 => format!("grid({})", self.value(true, 1)),
            2 => format!("grid {}", self.change(false)),
            3 => format!("answer + {}", self.query(false, 1)),
            _ => return answer,
        };
        format!("{answer}\nprint \"{{answer}} {{{hole}}}\"")
    }

    fn value(&mut self, has_here: bool, depth: usize) -> String {
        match self.random.below(if depth == 0 { 4 } else { 12 }) {
            0 if !self.variables.is_empty() => self.variables[self.random.below(self.variables.len())].clone(),
            0 | 1 if has_here => self.one_of(&[
                "near_by",
                "near_by",
                "near_by",
                "zone",
                "zone.area",
                "zone.perimeter",
                "zone.sides",
                "value",
                "row",
            ]),
            2 if has_here => self.one_by_layers(
                &["near_by", "column", "at floor", "near_by on (row, column + 1)"],
                &["layer", "at border", "near wall", "zone on (layer + 1, row, column)"],
            ),
            0..=3 => self.one_of(&["1", "2", "n", "level", "never", "near_by on (LAYER 2, 2)", "zone on (LAYER 1, n)"]),
            4 => format!(
                "({} {} {})",
                self.value(has_here, depth - 1),
                self.one_of(&["+", "-", "*", "/", "==", "<", "and"]),
                self.value(has_here, depth)
            ),
            _ => self.query(has_here, depth - 1),
        }
    }

    fn place(&mut self, has_here: bool) -> String {
        match self.random.below(8) {
            0..=3 if has_here => "here".into(),
            0 => format!("(LAYER {}, {})", self.value(has_here, 0), self.value(has_here, 0)),
            1 | 4 => format!("({} < {})", self.value(true, 0), self.value(true, 0)),
            _ => self.one_of(&[
                "floor",
                "floor",
                "cell",
                "wall",
                "exit",
                "start",
                "coin",
                "border",
                "'$'",
                "(LAYER 1, 1)",
            ]),
        }
    }

    fn change(&mut self, has_here: bool) -> String {
        let number = if self.digits.starts_with('\'') { "'1'" } else { "(column % 3)" };
        format!(
            "with {} at {}",
            self.one_of(&["'#'", "'#'", "'#'", "'.'", "'.'", "'$'", "'@'", "'E'", number]),
            self.place(has_here)
        )
    }

    fn question(&mut self, has_here: bool) -> String {
        let mut question = self.one_of(&[
            "least cost",
            "least cost",
            "least cost",
            "solvable",
            "solvable",
            "most x",
            "reachable y",
            "plays",
            "cheapest plays",
        ]);
        let counts = question.ends_with("plays");
        for word in ["from", "to", "via"] {
            if self.random.percent(30) {
                question += &format!(" {word} {}", self.place(has_here));
                if word == "from" && self.random.percent(30) {
                    question += " facing south";
                }
            }
        }
        if counts && self.random.percent(30) {
            question += &self.one_of(&[" modulo 1", " modulo 7", " modulo n"]);
        }
        format!("({question})")
    }

    fn range(&mut self, has_here: bool) -> String {
        let ends = format!(
            "{}..{}",
            self.one_of(&["0", "1", "1", "n"]),
            self.one_of(&["2", "3", "width", if has_here { "row" } else { "n" }])
        );
        let fresh = format!("k{}", self.variables.len());
        let name = self.one_of(&["n", "level", &fresh, &fresh]);
        self.variables.push(name.clone());
        format!("{name} in {ends}")
    }

    fn query(&mut self, has_here: bool, depth: usize) -> String {
        let outer = self.variables.len();
        let query = match self.random.below(if depth == 0 { 3 } else { 12 }) {
            0 => self.question(has_here),
            1 if has_here => format!("({} {})", self.question(false), self.change(true)),
            1 | 2 if has_here => format!(
                "({} {} here)",
                self.one_of(&["least cost", "solvable"]),
                self.one_of(&["to", "via", "from exit to", "to coin via"])
            ),
            1 | 2 => self.question(has_here),
            3 => format!(
                "({} {} {})",
                self.query(has_here, depth - 1),
                self.change(has_here),
                if self.random.percent(20) { self.change(has_here) } else { String::new() }
            ),
            4 => format!("bisect({} if {})", self.range(has_here), self.value(has_here, depth)),
            5 => format!("count({}{})", self.one_of(&["zone", "floor", "cell"]), self.filter(true, depth)),
            _ => self.aggregate(has_here, depth),
        };
        self.variables.truncate(outer);
        query
    }

    fn filter(&mut self, has_here: bool, depth: usize) -> String {
        match self.random.below(6) {
            0 if has_here => " if near_by != never".into(),
            0 | 1 => format!(" if {}", self.value(has_here, depth)),
            _ => String::new(),
        }
    }

    fn aggregate(&mut self, mut has_here: bool, depth: usize) -> String {
        let mut loops = String::new();
        for _ in 0..self.random.pick(&[1, 1, 1, 2]) {
            match self.random.below(6) {
                0 | 1 => loops += &format!(" for {}", self.range(has_here)),
                2 => loops += " for each zone",
                _ => loops += &format!(" for each {}", self.place(has_here)),
            }
            has_here |= loops.contains("each");
        }
        let (fold, top) =
            (self.one_of(&["sum", "sum", "min", "max", "product"]), self.one_of(&["", "", "", "", " top 2", " top n"]));
        let mut body = self.value(has_here, depth);
        // One `never` would hide all the other values.
        if fold != "min" && self.random.percent(70) {
            body = format!("min({body}, 50)");
        }
        format!("{fold}({body}{loops}{}{top})", self.filter(has_here, depth - 1))
    }
}
