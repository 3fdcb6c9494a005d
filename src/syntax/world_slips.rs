//! Says what to type in a line about facing, boxes or layers that does not parse.

use super::Rule;
use super::mistake::Failure;
use super::query_slips::{Slip, tokens, write};

const GRID_ORDER: &str = "grid [spaced|json] [padded X] [layers [N]] [repeated R by C]";
const FULL_TARGETS: &str = "count(target if not boxed) == 0";

impl Failure<'_> {
    pub fn world_slip(&self) -> Slip {
        let before = tokens(self.before());
        self.slip_in_boxes(&before).or_else(|| self.slip_in_facing(&before)).or_else(|| self.slip_in_layers(&before))
    }

    fn slip_in_boxes(&self, before: &[&str]) -> Slip {
        match (before, self.found) {
            ([], "box") if self.rule == Rule::statement_line => write("the statement is `boxes`", "boxes at PLACE"),
            (["boxes"], _) => write("`boxes` takes the place where they begin", "boxes at PLACE"),
            (["boxes", ..], "on" | "onto" | "to") if self.expects(Rule::kw_over) => {
                write("the cells that boxes keep to follow `over`", "boxes at PLACE over PLACE")
            }
            ([.., "all", _], "boxed") | ([.., "boxed"], "at") => {
                Some(("`boxed` is about one cell", format!("for a box on every target, write `{FULL_TARGETS}`")))
            }
            _ => None,
        }
    }

    fn slip_in_facing(&self, before: &[&str]) -> Slip {
        match (before, self.found) {
            (["start", ..], "heading") | (["start"], "facing") => {
                write("the way that a walker faces comes after its place", "start at PLACE facing east")
            }
            (["start", ..], ",") if self.after().starts_with("facing") => {
                Some(("no comma comes before `facing`", "remove it".into()))
            }
            (["enter", ..], "facing") if self.expects(Rule::clause) => Some((
                "`enter` takes no `facing`",
                "a step in from the border sets the facing; to choose it, write `start at PLACE facing east`".into(),
            )),
            (_, "facing") if self.expects(Rule::kw_from) => {
                write("in a question, `facing` goes with `from`", "least cost from PLACE facing east")
            }
            (_, "straight" | "ahead") if self.expects(Rule::way) => {
                write("the way straight on is `forward`", "forward")
            }
            (_, "turn") if self.expects(Rule::way) => {
                Some(("a walker turns by taking a step", "write `left`, `right` or `back`".into()))
            }
            (_, "above" | "below") if self.expects(Rule::way) => {
                Some(("the ways between layers are `up` and `down`", "write one of them".into()))
            }
            (_, "ahead") if self.mended_by("on ahead") => write("a term is read of that cell with `on`", "on ahead"),
            ([.., "on"], "forward") => write("the cell in front is `ahead`", "on ahead"),
            ([.., "on"], "left" | "right" | "back" | "behind") => Some((
                "only the cell `ahead` has a name",
                "give the coordinates of any other; `facing south - facing north` is the rows of a step forward".into(),
            )),
            _ => None,
        }
    }

    fn slip_in_layers(&self, before: &[&str]) -> Slip {
        let is_option = |word: &str| matches!(word, "spaced" | "json" | "padded" | "layers");
        match (before, self.found) {
            _ if self.rule != Rule::input_line => None,
            ([], "layers") => write("`layers` is a part of the `grid` line", "grid layers N"),
            (["grid", "of", ..], "by") if before.contains(&"by") => {
                write("the third size is the number of `layers`", "grid of X R by C layers N")
            }
            (["grid", "of", ..], _) => None,
            (["grid", ..], _)
                if self.after().starts_with("layers") && !before.contains(&"layers") && !is_option(self.found) =>
            {
                write("the number comes after `layers`", &format!("layers {}", self.found))
            }
            (["grid", .., last], found) if is_option(found) || *last == "padded" && before.contains(&"layers") => {
                write("the parts of a `grid` line come in one order", GRID_ORDER)
            }
            _ => None,
        }
    }
}
