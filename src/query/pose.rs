//! Poses a question: makes the table whose own question it is, so that any engine can answer it.
//!
//! Its places are lists of cells, which the case is given each time that it is asked.

use crate::model::{
    Asked, Aspect, Case, CellList, Clause, Expr, Fault, Formula, Inquiry, Item, ItemId, Place, PlaceId, Question,
    RuleId, Slot, Start, Stock, Table, Term, Verb,
};

/// How a play remembers that it has been `via` a place. It is an item that those cells give.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Passing {
    /// Each of them gives it, as a plain pickup, which the short cuts bear best.
    EveryTime,
    /// Only the first does, so that whole states stay few.
    FirstTime,
}

pub fn pose(table: &Table, inquiry: &Inquiry, passing: Passing, rule: RuleId) -> Table {
    let mut posed = Table { answer: None, print: None, question_rule: rule, ..table.clone() };
    posed.question = match inquiry.asked {
        Asked::LeastCost | Asked::Plays | Asked::CheapestPlays => Question::LeastCost,
        Asked::Solvable => Question::Solvable,
        Asked::Most(stock) => Question::Most(stock),
        Asked::Reachable(stock) => Question::Reachable(stock),
    };
    if inquiry.from.is_some() {
        posed.start = Start::At(add_place(&mut posed, CellList::From, rule));
        posed.start_rule = rule;
        posed.start_facing = inquiry.facing;
        posed.entry.clear();
    }
    if inquiry.to.is_some() {
        let expr = Expr::Term(Term::Here(Aspect::At(add_place(&mut posed, CellList::To, rule))));
        posed.goal = Some(Formula { expr, rule });
    }
    if inquiry.via.is_some() {
        require_passing(&mut posed, passing, rule);
    }
    posed
}

fn add_place(table: &mut Table, list: CellList, rule: RuleId) -> PlaceId {
    table.places.push((Place::Listed(list), rule));
    PlaceId::new(table.places.len() - 1)
}

fn require_passing(table: &mut Table, passing: Passing, rule: RuleId) {
    let stock = Stock::One(Slot { item: ItemId::new(table.items.len()), ordinal: 0 });
    table.items.push(Item { name: "via".into(), is_family: false });
    let has_passed = Expr::Term(Term::Held(stock));
    let mut when = Expr::Term(Term::Here(Aspect::At(add_place(table, CellList::Via, rule))));
    if passing == Passing::FirstTime {
        when = Expr::And(vec![when, Expr::Not(Box::new(has_passed.clone()))]);
    }
    let pickup = Clause { verb: Verb::Gives(stock), expr: Expr::Number(1), once: true, when, rule };
    table.tiles.iter_mut().filter(|tile| !tile.blocks).for_each(|tile| tile.clauses.push(pickup.clone()));
    table.goal = Some(match table.goal.take() {
        Some(goal) => Formula { expr: Expr::And(vec![goal.expr, has_passed]), ..goal },
        None => Formula { expr: has_passed, rule },
    });
}

/// Whether no cell is at the place where plays begin. A condition there, or at a place of the boxes, must fail on no cell.
pub fn lacks_start(table: &Table, case: &Case) -> Result<bool, Fault> {
    check_first_places(table, case)?;
    table.start.place().map_or(Ok(false), |place| Ok(table.cells_at(place, case)?.next().is_none()))
}

/// Works out what may fail in the places where plays and boxes begin: a condition on every cell, and the start's coordinates.
pub fn check_first_places(table: &Table, case: &Case) -> Result<(), Fault> {
    let of_boxes = table.boxes.iter().flat_map(|boxes| boxes.over.into_iter().chain([boxes.place]));
    for id in of_boxes.chain(table.start.place()) {
        let (Place::Where(condition), rule) = &table.places[id.index()] else { continue };
        for (cell, holds) in table.try_cells(condition, case, &[]) {
            holds.map_err(|problem| problem.at(*rule, cell))?;
        }
    }
    if let Some(start) = table.start.place().filter(|id| matches!(table.places[id.index()].0, Place::Cell(_))) {
        drop(table.cells_at(start, case)?);
    }
    Ok(())
}
