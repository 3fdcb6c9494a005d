//! The one pass over a bound table.

use super::state::only_takes;
use super::{Feature, Features};
use crate::engine::Ask;
use crate::engine::bound::{Bound, BoundWay, Demand, Form, Kind, NEAR, unbounded};
use crate::model::{
    Aspect, Clause, Direction, Expr, KindId, MoveId, Offset, Question, Reads, Slot, Start, Term, Verb, WayId,
};
use crate::support::{Limit, Meter};
use rustc_hash::{FxHashMap, FxHashSet};

/// What is proved of a bound table, whatever is held and wherever the walkers start.
#[derive(Clone, Debug)]
pub struct RuleFacts {
    pub features: Features,
    pub neighbourhood: Option<Neighbourhood>,
    pub dearest_step: i64,
    /// See `breakable_walls`.
    pub breakable_walls: usize,
    /// By way, one that undoes its steps and is open whenever it is.
    pub ways_back: Vec<Option<WayId>>,
}

/// The offsets of all the moves together, if they are just a cell's neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    Four,
    Eight,
}

/// What an expression reads, besides constants.
#[derive(Clone, Copy, Default)]
struct Dependence {
    items: bool,
    /// The heading, or either cell of the step.
    sides: bool,
}

impl Dependence {
    fn of(exprs: &[&Expr]) -> Self {
        let mut dependence = Self::default();
        for expr in exprs {
            expr.for_each_term(&mut |term| match term.reads() {
                Reads::Case | Reads::Grid => {}
                Reads::Inventory | Reads::Facing | Reads::Cost | Reads::Boxes => dependence.items = true,
                Reads::Here | Reads::Next | Reads::Heading => dependence.sides = true,
            });
        }
        dependence
    }
}

/// Whether a clause reads or changes anything of a state but where the walker stands.
pub fn touches_state(clause: &Clause) -> bool {
    let Clause { verb, expr, once, when, rule: _ } = clause;
    match verb {
        Verb::Needs | Verb::Costs => *once || Dependence::of(&[expr, when]).items,
        Verb::After | Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => true,
    }
}

fn more_can_falsify(condition: &Expr) -> bool {
    condition.estimate(&unbounded(|_| true)).truth().may_fall
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Site {
    Tile,
    Move,
}

struct Pass<'a> {
    bound: &'a Bound<'a>,
    features: Features,
    /// What gates and the goal read.
    conditions: Demand,
    tolls: Vec<&'a Clause>,
    /// The pickups whose amount is a field.
    cell_scores: Vec<&'a Clause>,
}

impl RuleFacts {
    pub fn new(bound: &Bound, meter: &mut Meter) -> Result<Self, Limit> {
        let Bound { table: _, ask, kinds, moves, entry, push, ways, ranges: _, demand: _, folding: _ } = bound;
        let mut pass = Pass {
            bound,
            features: Features::NONE,
            conditions: Demand::default(),
            tolls: Vec::new(),
            cell_scores: Vec::new(),
        };
        pass.question(*ask);
        pass.start(entry);
        pass.world();
        let mut dearest_tile = 0;
        for kind in kinds {
            meter.work(1 + kind.clauses.len())?;
            pass.kind(kind);
            dearest_tile = dearest_tile.max(pass.clauses(&kind.clauses, Site::Tile));
        }
        let mut dearest_move = 0;
        for clauses in moves.iter().chain([entry, push]) {
            dearest_move = dearest_move.max(pass.clauses(clauses, Site::Move));
        }
        moves.iter().flatten().chain(push).for_each(|clause| pass.move_clause(clause));
        let ways_back = ways_back(bound);
        for (way, way_back) in ways.iter().zip(&ways_back) {
            pass.way(way);
            pass.features.note_if(way_back.is_none(), Feature::OneWayMove, way.rule);
        }
        pass.tolls();
        pass.cell_scores();
        Ok(Self {
            features: pass.features,
            neighbourhood: neighbourhood(bound),
            dearest_step: dearest_tile.saturating_add(dearest_move).max(1),
            breakable_walls: breakable_walls(bound),
            ways_back,
        })
    }
}

impl<'a> Pass<'a> {
    fn question(&mut self, Ask { question, goal: _, budget: _, costs, without: _, spending: _ }: Ask) {
        let (bound, rule) = (self.bound, self.bound.table.question_rule);
        let budget_rule = bound.table.budget.as_ref().map(|budget| budget.rule);
        self.features.note_if(costs, Feature::CostsMatter, budget_rule.unwrap_or(rule));
        match question {
            Question::LeastCost | Question::Solvable => {}
            Question::Most(stock) | Question::Reachable(stock) => {
                self.features.note_if(bound.ask.most().is_some(), Feature::Most, rule);
                self.features.note_if(bound.ranges.can_overflow(stock.item()), Feature::CanFail, rule);
            }
        }
        self.features.note_if(bound.goal_is_positional(), Feature::PositionalGoal, bound.goal_rule());
        self.features.note_if(!bound.kind(KindId::OUTSIDE).goal.is_false(), Feature::OutsideGoal, bound.goal_rule());
    }

    /// What a state holds besides cells, counts and flags.
    fn world(&mut self) {
        let table = self.bound.table;
        self.features.note_if(table.boxes.is_some(), Feature::Boxes, table.boxes.as_ref().map(|boxes| boxes.rule));
        let reading = |wanted: Reads| {
            table.clauses().find(|clause| clause.reads(|term| term.reads() == wanted)).map(|clause| clause.rule)
        };
        let turning = table.ways.iter().find(|way| way.facings.is_some()).map(|way| table.moves[way.of.index()].rule);
        self.features.note_if(table.reads_facing, Feature::Facing, turning.or_else(|| reading(Reads::Facing)));
        if table.reads_cost {
            self.features.note_if(true, Feature::Time, reading(Reads::Cost));
        }
    }

    fn start(&mut self, entry: &[Clause]) {
        let rule = self.bound.table.start_rule;
        match self.bound.table.start {
            Start::At(_) | Start::AtEvery(_) => {}
            Start::EnterAt(_) => self.features.note(Feature::EnterAt, rule),
            Start::FromBorder => self.features.note(Feature::Border, rule),
        }
        for clause in entry {
            self.features.note(Feature::EntryClause, clause.rule);
        }
    }

    fn kind(&mut self, kind: &Kind) {
        let Kind {
            glyph_id: _,
            glyph,
            marks: _,
            fields: _,
            cells: _,
            blocks: _,
            ends,
            slides,
            offers: _,
            clauses,
            goal,
        } = kind;
        let bound = self.bound;
        let tile_rule = glyph.map(|glyph| bound.table.tiles[glyph.tile.index()].rule);
        self.features.note_if(kind.is_standable() && *ends, Feature::Ends, tile_rule);
        self.features.note_if(kind.is_standable() && *slides, Feature::Slides, tile_rule);
        for clause in clauses {
            self.features.note_if(bound.scores_conditionally(clause), Feature::ConditionalScore, clause.rule);
        }
        self.conditions.read_condition(goal);
        self.features.note_if(goal.reads(|term| bound.is_per_cell(term)), Feature::CellGoal, bound.goal_rule());
        self.features.note_if(Dependence::of(&[goal]).items, Feature::ItemGoal, bound.goal_rule());
        self.features.note_if(more_can_falsify(goal), Feature::UndoneGoal, bound.goal_rule());
        self.features.note_if(bound.ranges.condition_can_fail(goal), Feature::CanFail, bound.goal_rule());
    }

    /// Takes the clauses of one kind or move, and gives the most that they cost whatever has happened.
    fn clauses(&mut self, clauses: &'a [Clause], site: Site) -> i64 {
        let mut dearest = 0_i64;
        let mut is_first_effect = true;
        for clause in clauses {
            let Clause { verb, expr, once, when, rule } = clause;
            let Dependence { items, mut sides } = Dependence::of(&[expr, when]);
            if site == Site::Tile {
                // Here is then the cell landed on, which is the same from every side.
                sides = clause.reads(|term| term.reads() == Reads::Heading);
            }
            let is_per_cell = clause.reads(|term| self.bound.is_per_cell(term));
            let is_field = matches!(expr, Expr::Term(Term::Here(Aspect::Field(_))));
            let plain_amount = if *once && clause.is_unconditional() { expr.constant() } else { None };
            self.features.note_if(self.bound.ranges.can_fail(clause), Feature::CanFail, *rule);
            let feature = match verb {
                Verb::Needs => {
                    let gate = clause.gate();
                    self.conditions.read_condition(&gate);
                    self.features.note_if(more_can_falsify(&gate), Feature::ShuttingGate, *rule);
                    self.features.note_if(sides, Feature::SidedGate, *rule);
                    self.features.note_if(*once, Feature::OnceGate, *rule);
                    Feature::Gate
                }
                Verb::Costs => {
                    let cost = self.bound.ranges.estimate(expr);
                    self.features.note_if(cost.least < 1, Feature::FreeStep, *rule);
                    if *once || items {
                        Feature::ItemCost
                    } else {
                        dearest = dearest.saturating_add(cost.most.max(0));
                        if sides { Feature::SidedCost } else { Feature::FixedCost }
                    }
                }
                Verb::After => {
                    self.features.note(Feature::Time, *rule);
                    Feature::ItemCost
                }
                Verb::Gives(_) if plain_amount >= Some(0) => Feature::Pickup,
                Verb::Gives(_) if *once && clause.is_unconditional() && is_field => {
                    self.cell_scores.push(clause);
                    Feature::Pickup
                }
                // A pickup before it on its own cell could help to pay.
                Verb::Spends(_) if plain_amount > Some(0) && is_first_effect => {
                    self.tolls.push(clause);
                    Feature::Toll
                }
                Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => Feature::Effect,
            };
            self.features.note(feature, *rule);
            self.features.note_if(is_per_cell && feature != Feature::Pickup, Feature::CellRule, *rule);
            is_first_effect &= verb.target().is_none();
        }
        dearest
    }

    fn move_clause(&mut self, clause: &Clause) {
        self.features.note_if(touches_state(clause), Feature::StatefulMove, clause.rule);
        match clause.verb {
            Verb::Needs => self.features.note(Feature::MoveGate, clause.rule),
            Verb::Costs | Verb::After => self.features.note(Feature::MoveCost, clause.rule),
            Verb::Gives(_) | Verb::Spends(_) | Verb::Sets(_) | Verb::Toggles(_) => {}
        }
    }

    fn way(&mut self, way: &BoundWay) {
        let BoundWay { of, form, reach, rule } = way;
        let Dependence { items, sides } = Dependence::of(&[reach]);
        self.features.note_if(items, Feature::ReachOfItems, *rule);
        self.features.note_if(sides, Feature::ReachOfCell, *rule);
        self.features.note_if(reach.reads(|term| self.bound.is_per_cell(term)), Feature::CellRule, *rule);
        self.features.note_if(self.bound.ranges.amount_can_fail(reach), Feature::FailingReach, *rule);
        let offsets = way.fixed_offsets();
        for offset in offsets.iter().flatten() {
            self.features.note_if(offset.span() > NEAR, Feature::FarStep, *rule);
            self.features.note_if(
                offset.span() > 1 || !offset.heading().is_some_and(Direction::is_compass),
                Feature::LongStep,
                *rule,
            );
        }
        match form {
            Form::Offset(_) => {}
            Form::Within => self.features.note_if(offsets.is_none(), Feature::Within, *rule),
            Form::Twin(_) => self.features.note(Feature::Twin, *rule),
            Form::Wait => {
                let has_effect = self.bound.moves[of.index()].iter().any(|clause| clause.verb.target().is_some());
                self.features.note(Feature::Wait, *rule);
                self.features.note_if(has_effect, Feature::StatefulWait, *rule);
            }
        }
    }

    /// Such a pickup is plain enough for a flood if only the answer counts it.
    fn cell_scores(&mut self) {
        let spent: FxHashSet<Option<Slot>> = self.tolls.iter().map(|toll| toll.slot()).collect();
        for pickup in &self.cell_scores {
            let is_read = spent.contains(&pickup.slot())
                || pickup.slot().is_some_and(|slot| self.conditions.enough(slot).is_some());
            self.features.note(if is_read { Feature::CellRule } else { Feature::CellScore }, pickup.rule);
        }
    }

    fn tolls(&mut self) {
        for toll in &self.tolls {
            let is_read = toll.slot().is_some_and(|slot| {
                self.conditions.enough(slot).is_some() || self.bound.ask.most().is_some_and(|stock| stock.covers(slot))
            });
            self.features.note_if(is_read, Feature::TollItemRead, toll.rule);
        }
    }
}

/// The cells that spend, where only one or two counts are spent and no clause gives a play anything for going round a loop.
fn breakable_walls(bound: &Bound) -> usize {
    let spends = |clause: &Clause| matches!(clause.verb, Verb::Spends(_));
    let spent: FxHashSet<Option<Slot>> = bound.clauses().filter(|clause| spends(clause)).map(Clause::slot).collect();
    if !(1..=2).contains(&spent.len()) || !bound.clauses().all(|clause| only_takes(clause, bound)) {
        return 0;
    }
    bound.kinds.iter().filter(|kind| kind.clauses.iter().any(spends)).map(|kind| kind.cells).sum()
}

fn ways_back(bound: &Bound) -> Vec<Option<WayId>> {
    // A way that has conditions undoes only the steps of its own move.
    let has_gate: Vec<bool> =
        bound.moves.iter().map(|all| all.iter().any(|clause| clause.verb == Verb::Needs)).collect();
    let mut by_offset: FxHashMap<(Offset, Option<MoveId>), WayId> = FxHashMap::default();
    for (id, way) in bound.table.way_ids().zip(&bound.ways) {
        for offset in way.fixed_offsets().unwrap_or_default() {
            by_offset.entry((offset, has_gate[way.of.index()].then_some(way.of))).or_insert(id);
        }
    }
    let way_back = |(id, way): (WayId, &BoundWay)| match way.form {
        Form::Offset(_) => match way.fixed_offsets()?.first() {
            Some(offset) => {
                [None, Some(way.of)].iter().find_map(|&of| by_offset.get(&(offset.opposite(), of))).copied()
            }
            None => Some(id),
        },
        Form::Within | Form::Twin(_) | Form::Wait => Some(id),
    };
    bound.table.way_ids().zip(&bound.ways).map(way_back).collect()
}

fn neighbourhood(bound: &Bound) -> Option<Neighbourhood> {
    let offsets: FxHashSet<Offset> = bound.fixed_offsets().into_iter().collect();
    if offsets == Direction::COMPASS.map(Direction::offset).into_iter().collect() {
        Some(Neighbourhood::Four)
    } else if offsets == Offset::within(1).collect() {
        Some(Neighbourhood::Eight)
    } else {
        None
    }
}
