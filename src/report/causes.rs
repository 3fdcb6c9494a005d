//! Why a cell is not reached, and what would help, in words.

use super::Wording;
use super::plural::agreeing;
use crate::diagnostic::words::{count, list, quote};
use crate::explain::{Cause, Change, Link, Obstacle, Remedy};
use crate::model::{Aspect, Cell, Direction, FieldValues, RuleId, Stock, Term, Tile};

/// Links of a chain that are spelled out before its end.
const MOST_LINKS: usize = 3;

/// A cause's stable name in JSON and in the library.
pub fn reason_code(cause: &Cause) -> &'static str {
    match cause.links[0].obstacle {
        Obstacle::Wall => "walled-off",
        Obstacle::BlockedStart => "start-blocked",
        Obstacle::NoMove => "no-move",
        Obstacle::OneWay(_) => "one-way",
        Obstacle::Refused(_) => "step-refused",
        Obstacle::Ends => "play-ends",
        Obstacle::NoStop => "no-stop",
        Obstacle::Facing(_) => "wrong-facing",
        Obstacle::Box => "box-in-the-way",
        Obstacle::TooLate(_) => "too-late",
        Obstacle::TooEarly(_) => "too-early",
        Obstacle::Frozen | Obstacle::Stranded => "box-stuck",
        Obstacle::NoBox => "no-box",
        Obstacle::TooFewBoxes(_) => "too-few-boxes",
        Obstacle::Missing(_) => "key-missing",
        Obstacle::TooFew { .. } => "too-few-keys",
        Obstacle::ShutIn { within: 1.., .. } => "too-few-keys",
        Obstacle::ShutIn { .. } if cause.is_cycle => "key-cycle",
        Obstacle::ShutIn { .. } => "key-shut-in",
        Obstacle::Shut(_) => "gate-shut",
        Obstacle::OverBudget(_) => "over-budget",
        Obstacle::Uncounted => "not-counted",
        Obstacle::GoalUnmet => "goal-unmet",
        Obstacle::Searched => "not-reached",
    }
}

/// A tile whose cost may be `never` is a gate too.
fn can_refuse(tile: &Tile) -> bool {
    tile.is_gate() || tile.clauses.iter().any(|clause| clause.verb.is_price() && clause.expr.may_be_never())
}

impl Wording<'_> {
    /// What keeps routes from a link's cell, to follow "is".
    pub(super) fn obstacle(self, link: &Link) -> String {
        let barrier = link.barrier.map(|cell| self.cell(cell)).unwrap_or_default();
        let from = self.position(link.from.unwrap_or(Cell::OUTSIDE));
        let is_own_barrier = link.barrier == Some(link.cell);
        let behind = match link.barrier {
            Some(cell) if can_refuse(self.rules.table.tile_at(self.case, cell)) => {
                if is_own_barrier {
                    "itself a gate".into()
                } else {
                    format!("behind {barrier}")
                }
            }
            _ => format!("beyond the step from {from}"),
        };
        match link.obstacle {
            Obstacle::Wall if is_own_barrier => "on a tile that blocks".into(),
            Obstacle::Wall => format!("walled off, with {barrier} in the way"),
            Obstacle::BlockedStart => {
                let blocks = link.barrier.is_some_and(|cell| self.rules.table.tile_at(self.case, cell).blocks);
                let trouble = if blocks { "which blocks" } else { "where a box stands" };
                format!("never reached, since the start is {barrier}, {trouble}")
            }
            Obstacle::NoMove => "where no move leads, even through walls".into(),
            Obstacle::OneWay(rule) => {
                format!("cut off: no route steps onto {barrier} in the direction that {} allows", self.rule(rule))
            }
            Obstacle::Refused(rule) => {
                format!("cut off: {}", self.refuses(rule, &format!("from {from} onto {barrier}")))
            }
            Obstacle::Ends => format!("beyond {barrier}, where a route ends"),
            Obstacle::NoStop if link.barrier.is_none() => "only slid over: no route stops there".into(),
            Obstacle::NoStop => format!("off a turning at {barrier}, which every route slides past"),
            Obstacle::Facing(way) => {
                let facings = self.rules.table.ways[way.index()].facings.unwrap_or_default();
                let facings = list(facings.iter().map(|facing| Direction::name(facing).into()), "or");
                let rule = self.rule(self.rules.table.move_of(way).rule);
                format!("cut off: no route stands at {from} facing {facings}, for {rule} to lead onto {barrier}")
            }
            Obstacle::Box => format!(
                "cut off by a box, which stands on {barrier} whenever a route could step there from {from}, and which none \
                 pushes on"
            ),
            Obstacle::TooLate(rule) => format!(
                "cut off, as {barrier} shuts too soon: {}{} refuses the step from {from} once the cost is {}, and no route \
                 is at {from} before cost {}",
                link.barrier.and_then(|cell| self.spread_to(cell, rule)).unwrap_or_default(),
                self.rule(rule),
                link.turning_point,
                link.cost.unwrap_or_default()
            ),
            Obstacle::TooEarly(rule) => format!(
                "cut off, as {barrier} opens too late: {} refuses the step from {from} until the cost is {}, and no route \
                 is there so late",
                self.rule(rule),
                link.turning_point
            ),
            Obstacle::Frozen => format!("stuck for good, and not where {} needs it", self.goal()),
            Obstacle::Stranded => format!("stranded: no pushes bring it to where {} needs it", self.goal()),
            Obstacle::NoBox => format!("where no box can be pushed, which leaves too few cells for {}", self.goal()),
            Obstacle::TooFewBoxes(boxes) => {
                let boxes = if boxes == 0 {
                    "no box".into()
                } else {
                    format!("only {boxes} {}", agreeing("box", boxes as i64))
                };
                format!("without a box, and the level has {boxes}, not enough for {}", self.goal())
            }
            Obstacle::Missing(stock) => format!("{behind}, and there is no {} anywhere", self.item(stock)),
            Obstacle::TooFew { stock, rule, most: Some(most) } => {
                format!(
                    "{behind}, and the level has only {}, not enough for {}",
                    self.counted(most, stock),
                    self.rule(rule)
                )
            }
            Obstacle::TooFew { stock, rule, most: None } => {
                format!("{behind}, where no route has enough {} for {}", self.items(stock), self.rule(rule))
            }
            Obstacle::ShutIn { stock, within } if 0 < within && within < i64::MAX => {
                format!("{behind}, which needs more than the {} within reach", self.counted(within, stock))
            }
            Obstacle::ShutIn { stock, .. } => format!("{behind}, which needs {}", self.item(stock)),
            Obstacle::Shut(Some(rule)) => format!("{behind}, where no route gets past {}", self.rule(rule)),
            Obstacle::Shut(None) => format!("{behind}, which no route gets past"),
            Obstacle::OverBudget(budget) => {
                let cost = link.cost.unwrap_or(budget);
                format!("over the budget of {budget} by {}: the cheapest route costs {cost}", cost.abs_diff(budget))
            }
            Obstacle::Uncounted => {
                format!("reached, but no route goes on from there to meet {}{}", self.goal(), self.within_budget())
            }
            Obstacle::GoalUnmet => format!("reached, but no route meets {}", self.goal()),
            Obstacle::Searched => "not reached: every route was tried".into(),
        }
    }

    /// "`fire` reaches it at 4, ", if a rule reads a spread on the cell that its step lands on.
    fn spread_to(self, cell: Cell, rule: RuleId) -> Option<String> {
        let table = &self.rules.table;
        let is_of_tile = table.tile_at(self.case, cell).clauses.iter().any(|clause| clause.rule == rule);
        let read = if is_of_tile { Term::Here } else { Term::Next };
        let is_read = |id| {
            table.clauses().any(|clause| clause.rule == rule && clause.reads(|term| *term == read(Aspect::Query(id))))
        };
        let mut fields = self.case.derived.fields();
        let (id, field) = fields.find(|&(id, field)| matches!(field, FieldValues::Distances(_)) && is_read(id))?;
        Some(format!(
            "{} reaches it at {}, ",
            quote(table.queries[id.index()].name.as_ref()?),
            field.read(None, cell).ok()?
        ))
    }

    pub(super) fn link(self, link: &Link) -> String {
        match link.obstacle {
            Obstacle::Frozen | Obstacle::Stranded => {
                format!("the box at {} is {}", self.position(link.cell), self.obstacle(link))
            }
            _ => format!("{} is {}", self.cell(link.cell), self.obstacle(link)),
        }
    }

    /// The cells of a cause after its first.
    pub(super) fn others(self, cause: &Cause) -> String {
        let others = &cause.links[1..];
        match cause.links[0].obstacle {
            Obstacle::Frozen | Obstacle::Stranded => {
                format!("{} more {}", others.len(), agreeing("box", others.len() as i64))
            }
            Obstacle::NoBox | Obstacle::TooFewBoxes(_) => count(others.len(), "more cell"),
            _ => self.tally(others.iter().map(|link| link.cell), |_| true),
        }
    }

    /// How a chain of keys goes on and ends, a sentence for each.
    pub(super) fn chain(self, cause: &Cause) -> Vec<String> {
        let others = cause.chain.iter().filter(|link| link.cell != cause.links[0].cell);
        let mut lines: Vec<String> = others.map(|link| self.link(link)).collect();
        if lines.len() > MOST_LINKS + 1 {
            let hidden = lines.len() - MOST_LINKS;
            lines.splice(MOST_LINKS - 1..lines.len() - 1, [format!("and so on, through {hidden} more keys")]);
        }
        if cause.is_cycle {
            lines.extend(self.cycle(cause));
        }
        lines
    }

    /// Names the keys from the first time that the chain's last one comes up.
    fn cycle(self, cause: &Cause) -> Option<String> {
        let key_of = |link: &Link| if let Obstacle::ShutIn { stock, .. } = link.obstacle { Some(stock) } else { None };
        let keys: Vec<Stock> = cause.links[..1].iter().chain(&cause.chain).filter_map(key_of).collect();
        let (last, earlier) = keys.split_last()?;
        let names: Vec<String> = earlier.iter().skip_while(|&key| key != last).map(|&key| self.item(key)).collect();
        Some(match &names[..] {
            [only] => format!("that is a cycle: {only} is behind its own gate"),
            _ => format!("that is a cycle: {} are behind one another's gates", list(names, "and")),
        })
    }

    /// A cause as it is told of its first cell, and then its chain.
    pub fn cause(self, cause: &Cause) -> Vec<String> {
        [vec![self.link(&cause.links[0])], self.chain(cause)].concat()
    }

    pub(super) fn remedy(self, remedy: &Remedy) -> String {
        let table = &self.rules.table;
        let change = match &remedy.change {
            Change::Hold(slot, 1) if table.items[slot.item.index()].is_family => {
                format!("hold {} from the start", self.item(Stock::One(*slot)))
            }
            Change::Hold(slot, 1) => format!("hold 1 more {} from the start", self.item(Stock::One(*slot))),
            Change::Hold(slot, more) => format!("hold {more} more {} from the start", self.items(Stock::One(*slot))),
            Change::Replace(cells, glyph) => {
                let cells = list(cells.iter().map(|&cell| self.cell(cell)), "and");
                format!("change {cells} to {}", quote(table.glyphs.get(*glyph).symbol))
            }
            Change::Budget(budget) => format!("raise the budget to {budget}"),
        };
        match remedy.reaches {
            Some(cell) => format!("{change}, and {} can be reached, though the answer stays the same", self.cell(cell)),
            None => format!("{change}, and {}", self.answer(remedy.answer)),
        }
    }
}
