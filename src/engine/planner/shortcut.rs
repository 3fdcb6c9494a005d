//! The short cuts, and the features with which each is sound. The file of each gives its argument.

use crate::engine::facts::Feature::{self, *};
use crate::engine::facts::Features;
use enumset::{EnumSet, EnumSetType};

#[derive(EnumSetType, Debug)]
pub enum Shortcut {
    Flood,
    BitColumns,
    Rooms,
    Blocks,
    Bytes,
    Components,
    Bottleneck,
    Rations,
    Waves,
    Runs,
    FlatArrays,
    Districts,
    Subsets,
    BoxSets,
    Relaxation,
    Unlimited,
    FreeMoves,
    Budgeted,
    Deadline,
    Trophies,
    Forgetting,
    NoReturn,
    SimplePaths,
    Dominance,
    Earliest,
    EarlySettling,
    Manhattan,
    TwinsOnce,
    Contraction,
    SoftlockContraction,
    PassingOver,
    PassingOverTogether,
    SpanningTree,
    Gathering,
    Pushes,
    SoftlockPushes,
    BoxDistances,
    GoalDistances,
}

impl Shortcut {
    pub fn words(self) -> &'static str {
        match self {
            Self::Flood => "a flood",
            Self::BitColumns => "columns of bits",
            Self::Rooms => "branch and bound over rooms",
            Self::Blocks => "a bit for each cell",
            Self::Bytes => "a byte for each cell",
            Self::Components => "strong components",
            Self::Bottleneck => "a search from both ends",
            Self::Rations => "a search by what has been spent",
            Self::SimplePaths => "no memory of cells, as no best play needs one twice",
            Self::GoalDistances => "led by the cost to the goal with every gate open",
            Self::Waves => "steps worked out in batches",
            Self::Runs => "runs of forced steps folded",
            Self::Pushes | Self::SoftlockPushes => "moves from push to push",
            Self::BoxDistances => "led by the boxes' distances to their targets",
            Self::FlatArrays => "flat arrays",
            Self::Districts => "sweeping each district",
            Self::Subsets => "subsets of the pickups",
            Self::BoxSets => "a bit for each cell among the boxes",
            Self::Relaxation => "a flood that ignores costs",
            Self::Unlimited => "a flood that ignores the budget and the fuel",
            Self::FreeMoves => "moves that spend nothing",
            Self::Budgeted => "fuel as a budget",
            Self::Deadline => "a deadline as a budget",
            Self::Trophies => "pickups that only the goal reads set aside",
            Self::Forgetting => "pickups kept as counts alone",
            Self::NoReturn => "no memory of cells, as none can be entered twice",
            Self::Dominance => "states with worse counts dropped",
            Self::Earliest => "only the earliest arrival kept, as a lower cost never hurts",
            Self::EarlySettling => "the first way to a cell is final",
            Self::Manhattan => "led by the distance to the goal",
            Self::TwinsOnce => "twin groups expanded once",
            Self::Contraction | Self::SoftlockContraction => "a grid contracted to its junctions",
            Self::PassingOver | Self::PassingOverTogether => "idle junctions passed over",
            Self::SpanningTree => "led by a spanning tree of the pickups",
            Self::Gathering => "led by the cheapest routes among the pickups",
        }
    }

    pub fn is_sound_with(self, features: &Features) -> bool {
        features.beyond(self.allows()).is_none()
    }

    pub fn allows(self) -> EnumSet<Feature> {
        let one_play = Most | Route | ByCell;
        let questions = one_play | Each | EachToGoal | ConditionalScore;
        let inside_starts = SeveralStarts | GatedStart | Midway;
        let one_walker = inside_starts | EnterAt | Border | EntryClause;
        let starts = one_walker | SeveralWalkers | WalkersToGoal;
        let steady_goals = PositionalGoal | OutsideGoal | ItemGoal;
        let goals = steady_goals | UndoneGoal;
        let offsets = LongStep | FarStep;
        let fixed_moves = offsets | Within | Twin | Wait;
        let plain_moves = fixed_moves | OneWayMove | ReachOfCell | MoveGate | MoveCost;
        let stateful_moves = StatefulMove | StatefulWait;
        let moves = plain_moves | stateful_moves | ReachOfItems | FailingReach;
        let fixed_costs = CostsMatter | FixedCost | FreeStep;
        let costs = fixed_costs | SidedCost | ItemCost;
        let gates = Gate | OnceGate | SidedGate | ShuttingGate;
        let pickups = Pickup | CellScore;
        let effects = pickups | Toll | TollItemRead | Effect;
        let tiles = gates | effects | Ends | CanFail;
        // A state is cells, counts and flags, and a step reads only that and the grid.
        let per_cell = CellRule | CellGoal;
        let any_state = questions | starts | goals | moves | costs | tiles | Slides | per_cell;

        // The way that a walker faces, the clock and the boxes are in its state, and change only by its steps.
        let changing = Facing | Time | Boxes;

        // Every step can be walked back, items only pile up, and more of them never shuts a gate or undoes the goal.
        let reversible = one_play | Each | EachToGoal | SeveralStarts | SeveralWalkers | EnterAt | Border;
        let reversible = reversible | steady_goals | offsets | Wait | Gate | OnceGate | pickups;

        match self {
            Self::Flood => reversible | Within | Twin | MoveGate | StatefulMove,
            Self::BitColumns => reversible - Route - ByCell - SeveralStarts - EnterAt - FarStep - CellScore,
            Self::Rooms => reversible | Toll,
            Self::Blocks => Self::Bytes.allows() - FreeStep,
            Self::Bytes => {
                fixed_costs | SeveralStarts | EnterAt | PositionalGoal | LongStep | OneWayMove | Twin | Wait | Ends
            }
            Self::Components => {
                let steps = offsets | Wait | OneWayMove | MoveGate | StatefulMove;
                Most | (one_walker - Midway) | steady_goals | steps | Gate | SidedGate | pickups | Ends | Slides
            }
            Self::Bottleneck => {
                let steps = offsets | Wait | OneWayMove | MoveGate | MoveCost | StatefulMove;
                SeveralStarts | GatedStart | PositionalGoal | steps | costs | gates | Ends | CellRule | Time
            }
            Self::Rations => {
                let steps = LongStep | Wait | OneWayMove | MoveGate | stateful_moves;
                Each | ByCell | SeveralStarts | GatedStart | PositionalGoal | steps | Gate | SidedGate | effects
            }
            // Holding more never hurts, and a step does the same whatever came before it.
            Self::SimplePaths => {
                let steps = plain_moves | stateful_moves;
                let tiles = Gate | SidedGate | effects | Ends;
                one_play | Each | (one_walker - Midway) | steady_goals | steps | costs | tiles | CellRule
            }
            // Every step is by an offset that is known ahead, or goes nowhere.
            Self::GoalDistances => {
                let steps = offsets | Wait | OneWayMove | MoveGate | MoveCost | stateful_moves;
                one_play | inside_starts | goals | steps | costs | tiles | Slides | per_cell | Facing | Time
            }
            Self::Waves => {
                let near_moves = LongStep | Wait | OneWayMove | MoveGate | MoveCost | StatefulMove;
                Each | ByCell | SeveralStarts | GatedStart | goals | near_moves | costs | gates | Ends | per_cell | Time
            }
            Self::Runs => {
                let near_moves = LongStep | OneWayMove | MoveGate | MoveCost | StatefulMove;
                let on_moves = gates | Effect | Facing;
                SeveralStarts | GatedStart | goals | near_moves | costs | on_moves
            }
            Self::FlatArrays => {
                one_play | Each | one_walker | goals | moves | costs | tiles | Slides | CellRule | Facing | Time
            }
            Self::Districts => {
                one_play | one_walker | steady_goals | plain_moves | StatefulMove | Gate | SidedGate | pickups | Ends
            }
            Self::Subsets => {
                let one_start = one_walker - SeveralStarts;
                one_play | one_start | steady_goals | plain_moves | fixed_costs | pickups | Ends
            }
            Self::BoxSets => {
                let steps = offsets | OneWayMove | MoveGate | MoveCost;
                let tiles = Gate | SidedGate | Ends;
                SeveralStarts | GatedStart | goals | steps | fixed_costs | SidedCost | tiles | CellGoal | Boxes
            }
            Self::Relaxation => any_state - Midway,
            Self::Unlimited => any_state - Midway - ByCell,
            // Neither of these allows a slide, which would stop where the fuel runs out.
            Self::FreeMoves => (any_state | changing) - (questions - Most - Route) - Midway - Slides,
            Self::Budgeted => (Self::Gathering.allows() - ByCell - CostsMatter) | stateful_moves,
            Self::Deadline => (any_state | changing) - Midway - ByCell,
            Self::Trophies => {
                let one_start = GatedStart | Border | EntryClause;
                (one_start | goals | moves | tiles | Slides | per_cell | Facing) - CanFail - FailingReach
            }
            Self::Forgetting => any_state | changing | EveryState,
            Self::Earliest => (any_state | changing) - EachToGoal,
            Self::NoReturn => {
                let starts = inside_starts | EnterAt | EntryClause;
                questions | EveryState | starts | goals | moves | costs | tiles | Slides | per_cell | changing
            }
            // On a slide, a step that becomes legal carries the walker past where it would have stopped.
            Self::Dominance => {
                one_play | Each | ConditionalScore | starts | goals | moves | costs | tiles | per_cell | changing
            }
            // Every step onto a cell costs the same.
            Self::EarlySettling => {
                let unpriced_moves = moves - MoveCost - StatefulWait;
                questions
                    | inside_starts
                    | EnterAt
                    | Border
                    | goals
                    | unpriced_moves
                    | fixed_costs
                    | tiles
                    | CellRule
                    | Facing
                    | Time
            }
            // Every step costs at least 1 and goes at most one cell, twins aside.
            Self::Manhattan => {
                let unit_moves = Twin | Wait | OneWayMove | MoveGate | MoveCost | stateful_moves;
                let starts = inside_starts | EnterAt | EntryClause;
                one_play
                    | starts
                    | (goals - OutsideGoal)
                    | unit_moves
                    | (costs - FreeStep)
                    | tiles
                    | Slides
                    | CellRule
                    | Facing
                    | Time
            }
            // Looking back from the goal needs every move, not only the cheapest.
            Self::TwinsOnce => (any_state | Facing) - EachToGoal - CellRule,
            Self::Contraction => questions | starts | goals | plain_moves | costs | tiles,
            // Every step between junctions can be walked back, and no other walker can shut one in.
            Self::SoftlockContraction => {
                one_play | EveryState | inside_starts | goals | offsets | MoveCost | costs | tiles
            }
            Self::PassingOver => one_play | one_walker | goals | plain_moves | costs | tiles,
            // An idle step stays legal, idle and as cheap whatever the other walkers do meanwhile.
            Self::PassingOverTogether => {
                one_play | starts | goals | plain_moves | fixed_costs | SidedCost | Gate | SidedGate | pickups | Ends
            }
            Self::Pushes => {
                let steps = offsets | OneWayMove | MoveGate | MoveCost | StatefulMove;
                one_play | inside_starts | goals | steps | costs | tiles | per_cell | Boxes
            }
            // Every step of a walk can be walked back, and the goal holds on all of it or none.
            Self::SoftlockPushes => {
                one_play
                    | EveryState
                    | inside_starts
                    | ItemGoal
                    | UndoneGoal
                    | offsets
                    | MoveCost
                    | fixed_costs
                    | SidedCost
                    | Boxes
            }
            // Every push is by an offset that is known ahead.
            Self::BoxDistances => {
                let steps = fixed_moves | OneWayMove | MoveGate | MoveCost | stateful_moves;
                one_play | EveryState | starts | goals | steps | costs | tiles | Slides | per_cell | changing
            }
            Self::SpanningTree => one_play | starts | goals | plain_moves | costs | tiles,
            Self::Gathering => Self::PassingOver.allows() - Midway,
        }
    }
}
