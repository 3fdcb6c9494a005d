//! Warnings from a look at a level's gates and goal.

use super::starts::{blocked_start, several_starts};
use crate::compile::Rules;
use crate::diagnostic::words::{count, glyph_list};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Ask, Board};
use crate::input::{at_cell, cell_excerpt};
use crate::model::{Case, Cell, Clause, Estimate, Place, Slot, Stock, Term, Verb};
use std::collections::BTreeSet;

pub fn warnings(rules: &Rules, case: &Case) -> Vec<Diagnostic> {
    let board = match Board::new(&rules.table, case, Ask::SOLVABLE) {
        Ok(board) => board,
        Err(fault) => return vec![crate::input::fault(rules, case, &fault)],
    };
    missing_keys(rules, &board)
        .into_iter()
        .chain(no_goal_cell(rules, &board))
        .chain(blocked_start(rules, case))
        .chain(several_starts(rules, case))
        .collect()
}

/// One warning for all the gates of a case that wait on an item of which there is none.
fn missing_keys(rules: &Rules, board: &Board) -> Option<Diagnostic> {
    let (table, case, bound) = (&rules.table, board.case, &board.bound);
    let raising = bound.clauses().filter(|clause| !matches!(clause.verb, Verb::Spends(_)));
    let mut available: BTreeSet<Stock> =
        raising.filter_map(|clause| clause.verb.target()).flat_map(|stock| stock.slot(0).stocks()).collect();
    available.extend(table.held(case).ok()?.into_keys().flat_map(Slot::stocks));
    let lacking = |clause: &Clause| {
        let of = |term: &Term| {
            if matches!(term, Term::Held(stock) if !available.contains(stock)) {
                Estimate::exactly(0)
            } else {
                Estimate::COUNT
            }
        };
        let mut lacked =
            clause.verb.target().filter(|stock| !available.contains(stock) && clause.expr.estimate(&of).least > 0);
        if clause.verb == Verb::Needs && !clause.expr.estimate(&of).may_be_true() {
            clause.expr.for_each_term(&mut |term| {
                lacked = lacked.or(if let Term::Held(stock) = *term {
                    Some(stock).filter(|stock| !available.contains(stock))
                } else {
                    None
                })
            });
        }
        let is_key = |stock: &Stock| {
            table.tiles.iter().flat_map(|tile| tile.pickups()).any(|(_, given)| given.item() == stock.item())
        };
        Some((lacked.filter(is_key).filter(|_| clause.is_unconditional())?, clause.rule))
    };
    let shut: Vec<_> = bound.kinds.iter().map(|kind| kind.clauses.iter().find_map(lacking)).collect();
    let cells = board.cells_where(|kind| shut[kind].is_some());
    let (&first, glyphs) =
        (cells.first()?, cells.iter().map(|&cell| table.glyph_at(case, cell).symbol).collect::<BTreeSet<char>>());
    let (stock, rule) = shut[board.kind_index(first)]?;
    let message = format!(
        "{} can never open: there is no {} in case {}",
        table.name_cell(case, first),
        table.name_stock(stock),
        case.number
    );
    let others = (cells.len() > 1)
        .then(|| format!("{} in this case, written {}, have no key", count(cells.len(), "gate"), glyph_list(glyphs)));
    let warning =
        at_cell(Diagnostic::new(Code::MissingKey, message), rules, case, first).label(rules.excerpt(rule), "its rule");
    Some(
        warning
            .advise_if(others)
            .advise("add the key or remove the gate; if it is meant, pass `--allow level::missing-key`"),
    )
}

fn no_goal_cell(rules: &Rules, board: &Board) -> Option<Diagnostic> {
    let (table, case) = (&rules.table, board.case);
    let goal = table.goal.as_ref().filter(|_| !board.bound.has_goal_cell())?;
    let mut glyphs = Vec::new();
    goal.expr.for_each_term(&mut |term| match if let Term::At(place) = term {
        &table.places[place.index()].0
    } else {
        &Place::Outside
    } {
        Place::Tile(tile) => glyphs.extend(&table.tiles[tile.index()].glyphs),
        Place::Glyph(glyph) => glyphs.push(*glyph),
        _ => {}
    });
    let help = match glyph_list(glyphs.iter().map(|&glyph| table.glyphs[glyph].symbol)) {
        written if written.is_empty() => "the goal's cell is off the grid, or blocks".into(),
        written => format!("put {written} where a play should end"),
    };
    let warning =
        Diagnostic::new(Code::NoGoalCell, format!("case {} has no cell at which the goal can be met", case.number));
    Some(
        warning
            .label(cell_excerpt(table, case, Cell(0)), "in this grid")
            .label(rules.excerpt(goal.rule), "the goal")
            .in_case(case.number)
            .advise(help),
    )
}
