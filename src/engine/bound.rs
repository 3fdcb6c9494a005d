//! A table with a case's numbers put in, and worked out for each kind of cell.
//!
//! Two cells are of one **kind** if no rule can tell them apart. A kind's clauses read only inventory and heading,
//! since its value, its place and what it is near are all known.

use super::Wanted;
use super::demand::Demand;
use crate::model::{
    Case, Clause, Direction, Expr, Fault, Glyph, GlyphId, MoveId, Place, Question, RuleId, Shape, Slot, Stock, Table,
    Term, TileId, Travel, Verb,
};

/// What is asked of a table. It need not be what the table itself asks.
#[derive(Clone, Copy, Debug)]
pub struct Ask {
    pub question: Question,
    pub goal: bool,
    pub budget: Option<i64>,
    /// Without this, every step but going out costs 1.
    pub costs: bool,
    /// The pickups of this count are never taken. Only a flood heeds it under a start.
    pub without: Option<Slot>,
}

impl Ask {
    /// Whether the goal can be met at any cost.
    pub const SOLVABLE: Self =
        Self { question: Question::Solvable, goal: true, budget: None, costs: false, without: None };

    pub fn of(table: &Table, case: &Case) -> Result<Self, Fault> {
        let budget = table.budget.as_ref().map(|budget| case.eval(&budget.expr, budget.rule)).transpose()?;
        Ok(Self {
            question: table.question,
            goal: true,
            budget,
            costs: budget.is_some() || table.question == Question::LeastCost,
            without: None,
        })
    }

    /// Whether a pickup of this count adds to an `answer reachable`.
    pub fn scores(&self, slot: Slot) -> bool {
        matches!(self.question, Question::Reachable(stock) if stock.covers(slot))
    }
}

/// What sets a kind apart.
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// With none, it is the outside, or an id that no cell has.
    pub glyph: Option<GlyphId>,
    /// Which of the terms that a glyph does not settle are true here.
    pub marks: Vec<Term>,
    pub cells: usize,
}

#[derive(Clone, Debug)]
pub struct Kind {
    pub site: Site,
    pub glyph: Option<Glyph>,
    /// The tile's clauses that can matter.
    pub clauses: Vec<Clause>,
    /// The count that each of the tile's pickups gives, whether or not it can be taken.
    pub offers: Vec<Slot>,
    pub goal: Expr,
    pub blocks: bool,
    pub ends: bool,
    pub slides: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Offset(i64, i64),
    Within,
    Twin(TileId),
    Wait,
}

#[derive(Clone, Debug)]
pub struct BoundWay {
    pub of: MoveId,
    pub form: Form,
    pub reach: Expr,
    pub rule: RuleId,
}

#[derive(Clone, Debug)]
pub struct Bound<'a> {
    pub table: &'a Table,
    pub ask: Ask,
    /// The first is the outside.
    pub kinds: Vec<Kind>,
    /// Each move's clauses that can matter. They may still read the two cells.
    pub moves: Vec<Vec<Clause>>,
    pub entry: Vec<Clause>,
    pub ways: Vec<BoundWay>,
    pub demand: Demand,
}

pub const OUTSIDE: usize = 0;

/// The terms that rules read of a cell and that its glyph does not settle.
pub fn marks_read(table: &Table) -> Vec<Term> {
    let mut marks = Vec::new();
    table.for_each_term(&mut |term| match term {
        Term::At(place) if matches!(table.places[place.index()].0, Place::Border | Place::Cell(_)) => marks.push(*term),
        Term::Near(_) => marks.push(*term),
        _ => {}
    });
    marks.sort_unstable();
    marks.dedup();
    marks
}

impl Kind {
    pub fn value(&self) -> i64 {
        self.glyph.map_or(0, |glyph| glyph.value)
    }

    /// A term as it reads with this kind as here.
    pub fn settle(&self, table: &Table, term: &Term) -> Expr {
        let place = self.glyph.map_or(0, |glyph| glyph.ordinal);
        Expr::Number(match *term {
            Term::Held(stock) => return Expr::Term(Term::Held(stock.at(place))),
            Term::All(stock) => return Expr::Term(Term::All(stock.at(place))),
            Term::Value => self.value(),
            Term::Near(_) => self.site.marks.contains(term).into(),
            Term::At(at) => i64::from(match table.places[at.index()].0 {
                Place::Tile(tile) => self.glyph.is_some_and(|glyph| glyph.tile == tile),
                Place::Glyph(glyph) => self.site.glyph == Some(glyph),
                Place::Outside => self.glyph.is_none(),
                Place::Border | Place::Cell(_) => self.site.marks.contains(term),
            }),
            _ => return Expr::Term(*term),
        })
    }

    pub fn is_present(&self) -> bool {
        self.site.cells > 0
    }

    /// Whether a walker could ever stand on it.
    pub fn is_standable(&self) -> bool {
        self.is_present() && !self.blocks
    }
}

/// Whether a clause can ever do anything.
fn can_apply(clause: &Clause) -> bool {
    let always_holds = clause.verb == Verb::Needs && clause.expr.constant().is_some_and(|truth| truth != 0);
    !clause.when.is_false() && !always_holds
}

impl<'a> Bound<'a> {
    pub fn new(table: &'a Table, case: &Case, sites: Vec<Site>, ask: Ask) -> Result<Self, Fault> {
        let number = |term: &Term| {
            if let Term::Input(input) = term { Some(Expr::Number(case.values[input.index()])) } else { None }
        };
        // A row or column that fails takes the place of its `at`, so that it fails only if it is read.
        let failing = |term: &Term| {
            let Term::At(place) = term else { return None };
            let (Place::Cell(parts), rule) = &table.places[place.index()] else { return None };
            let part = parts.iter().find(|part| case.eval(part, *rule).is_err())?;
            Some(part.substitute(&mut |term| number(term).unwrap_or(Expr::Term(*term))))
        };
        let input = |term: &Term| number(term).or_else(|| failing(term));
        let mut bind = |term: &Term| input(term).unwrap_or(Expr::Term(*term));
        let mut bind_all = |clauses: &[Clause]| {
            clauses.iter().map(|clause| clause.substitute(&mut bind)).filter(can_apply).collect::<Vec<_>>()
        };
        let (moves, entry) = (table.moves.iter().map(|each| bind_all(&each.clauses)).collect(), bind_all(&table.entry));

        let mut ways = Vec::new();
        for way in &table.ways {
            let rule = table.moves[way.of.index()].rule;
            let form = match &way.shape {
                Shape::Offset([rows, columns]) => Form::Offset(case.eval(rows, rule)?, case.eval(columns, rule)?),
                Shape::Within => Form::Within,
                Shape::Twin(tile) => Form::Twin(*tile),
                Shape::Wait => Form::Wait,
            };
            ways.push(BoundWay { of: way.of, form, reach: way.reach.substitute(&mut bind), rule });
        }

        let kind = |(index, site): (usize, Site)| {
            let glyph = site.glyph.map(|glyph| table.glyphs[glyph]);
            let mut kind = Kind {
                site,
                glyph,
                clauses: Vec::new(),
                offers: Vec::new(),
                goal: Expr::FALSE,
                blocks: true,
                ends: false,
                slides: false,
            };
            let mut settle = |term: &Term| input(term).unwrap_or_else(|| kind.settle(table, term));
            let tile =
                glyph.filter(|_| kind.is_present()).map(|glyph| (&table.tiles[glyph.tile.index()], glyph.ordinal));
            let can_be_here =
                if index == OUTSIDE { table.start.is_outside() } else { tile.is_some_and(|(tile, _)| !tile.blocks) };
            let goal =
                table.goal.as_ref().filter(|_| ask.goal).map_or(Expr::TRUE, |goal| goal.expr.substitute(&mut settle));
            if let Some((tile, place)) = tile {
                let settled = tile
                    .clauses
                    .iter()
                    .map(|clause| Clause { verb: clause.verb.at(place), ..clause.substitute(&mut settle) });
                let is_left_out =
                    |clause: &Clause| ask.without.is_some_and(|slot| clause.verb == Verb::Gives(Stock::One(slot)));
                let clauses =
                    settled.filter(|clause| !tile.blocks && can_apply(clause) && !is_left_out(clause)).collect();
                let offers = tile.pickups().map(|(_, stock)| stock.slot(place)).collect();
                kind = Kind { clauses, offers, blocks: tile.blocks, ends: tile.ends, slides: tile.slides, ..kind };
            }
            Kind { goal: if can_be_here { goal } else { Expr::FALSE }, ..kind }
        };
        let kinds = sites.into_iter().enumerate().map(kind).collect();
        let mut bound = Self { table, ask, kinds, moves, entry, ways, demand: Demand::default() };
        bound.drop_what_cannot_matter();
        Ok(bound)
    }

    pub fn travel_clauses(&self) -> impl Iterator<Item = &Clause> {
        self.moves.iter().flatten().chain(&self.entry)
    }

    pub fn clauses(&self) -> impl Iterator<Item = &Clause> {
        self.kinds.iter().flat_map(|kind| &kind.clauses).chain(self.travel_clauses())
    }

    pub fn goal_rule(&self) -> RuleId {
        self.table.goal.as_ref().map_or(self.table.question_rule, |goal| goal.rule)
    }

    pub fn has_goal_cell(&self) -> bool {
        self.kinds.iter().any(|kind| !kind.goal.is_false())
    }

    /// Whether it matters to the goal where a walker stands.
    pub fn goal_is_positional(&self) -> bool {
        let outside = self.kinds.iter().take(usize::from(self.table.start.is_outside()));
        let mut goals = outside.chain(self.kinds.iter().filter(|kind| kind.is_standable())).map(|kind| &kind.goal);
        goals.next().is_some_and(|first| goals.any(|goal| goal != first))
    }

    /// Whether each pickup or cell is asked about on its own.
    pub fn judges_each(&self, wanted: Wanted) -> bool {
        wanted == Wanted::Reach || matches!(self.ask.question, Question::Reachable(_))
    }

    /// Whether every state reached within the budget is on a play that counts.
    pub fn every_state_counts(&self) -> bool {
        let has_no_goal = !self.ask.goal || self.table.goal.is_none();
        has_no_goal && !(self.ask.budget.is_some() && self.has_slides())
    }

    /// The pickups of a kind that add to an `answer reachable`.
    pub fn scoring(&self, kind: usize) -> impl Iterator<Item = &Clause> {
        self.kinds[kind]
            .clauses
            .iter()
            .filter(|clause| matches!(clause.verb, Verb::Gives(stock) if self.ask.scores(stock.slot(0))))
    }

    pub fn has_slides(&self) -> bool {
        self.kinds.iter().any(|kind| kind.is_standable() && kind.slides)
    }

    pub fn answer_stock(&self) -> Option<Stock> {
        if let Question::Most(stock) = self.ask.question { Some(stock) } else { None }
    }

    /// The clauses of a step, each with its index among the tile's if it is one of them, and reading only inventory.
    /// `None` if the step is never legal.
    pub fn step_clauses(
        &self,
        travel: Travel,
        from: usize,
        heading: Option<Direction>,
        to: usize,
    ) -> Option<Vec<(Option<usize>, Clause)>> {
        self.settle_step(travel, from, heading, to)
            .filter(|clauses| !clauses.iter().any(|(_, clause)| always_refuses(clause)))
    }

    /// A rule that refuses a step whatever is held.
    pub fn refusal(&self, travel: Travel, from: usize, heading: Option<Direction>, to: usize) -> Option<RuleId> {
        self.settle_step(travel, from, heading, to)?
            .iter()
            .find(|(_, clause)| always_refuses(clause))
            .map(|(_, clause)| clause.rule)
    }

    /// `None` if it lands on a tile that blocks.
    fn settle_step(
        &self,
        travel: Travel,
        from: usize,
        heading: Option<Direction>,
        to: usize,
    ) -> Option<Vec<(Option<usize>, Clause)>> {
        let (own, enters) = match travel {
            Travel::Way(way) => {
                (&self.moves[self.ways[way.index()].of.index()], self.ways[way.index()].form != Form::Wait)
            }
            Travel::Enter(_) => (&self.entry, true),
            Travel::Leave => {
                let free = Clause {
                    verb: Verb::Costs,
                    expr: Expr::Number(0),
                    once: false,
                    when: Expr::TRUE,
                    rule: self.table.start_rule,
                };
                return Some(vec![(None, free)]);
            }
        };
        let (from, to) = (&self.kinds[from], &self.kinds[to]);
        if enters && to.blocks {
            return None;
        }
        let mut settle = |term: &Term| match *term {
            Term::Heading(direction) => Expr::Number((heading == Some(direction)).into()),
            Term::NextValue => Expr::Number(to.value()),
            _ => from.settle(self.table, term),
        };
        let tile = to.clauses.iter().enumerate().filter(|_| enters).map(|(index, clause)| (Some(index), clause));
        let settled = own
            .iter()
            .map(|clause| (None, clause))
            .chain(tile)
            .map(|(index, clause)| (index, clause.substitute(&mut settle)));
        Some(settled.filter(|(_, clause)| clause.once && !clause.when.is_false() || can_apply(clause)).collect())
    }
}

fn always_refuses(clause: &Clause) -> bool {
    clause.verb == Verb::Needs && !clause.once && clause.is_unconditional() && clause.expr.is_false()
}
