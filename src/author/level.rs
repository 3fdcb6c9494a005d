//! Diagnoses levels that are well formed: warnings from a look at the grid, and errors from a search of it.

use crate::compile::Rules;
use crate::diagnostic::words::{count, glyph_list, quote};
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{self, Ask, Board, Wanted};
use crate::explain::{self, Depth, Verdict};
use crate::input::{at_cell, cell_excerpt};
use crate::model::{Case, Cell, Clause, Estimate, Place, Slot, Start, Stock, Stop, Term, Verb};
use crate::report::{self, Teller};
use crate::support::Allowance;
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

fn blocked_start(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let start = rules.table.blocked_start(case)?;
    let warning = Diagnostic::new(
        Code::BlockedStart,
        format!("case {} starts on {}, which blocks", case.number, rules.table.name_cell(case, start)),
    );
    Some(
        at_cell(warning, rules, case, start)
            .label(rules.excerpt(rules.table.start_rule), "where a play begins")
            .advise("clear the cell, or start elsewhere"),
    )
}

/// The cells of a `start at` that names one glyph, if there are several.
fn extra_starts(rules: &Rules, case: &Case) -> Option<Vec<Cell>> {
    let table = &rules.table;
    let Start::At(place) = table.start else { return None };
    let is_marker = match table.places[place.index()].0 {
        Place::Tile(tile) => table.tiles[tile.index()].glyphs.len() == 1,
        ref place => matches!(place, Place::Glyph(_)),
    };
    is_marker.then(|| table.cells_at(place, case).ok()).flatten().filter(|cells| cells.len() > 1)
}

fn several_starts(rules: &Rules, case: &Case) -> Option<Diagnostic> {
    let cells = extra_starts(rules, case)?;
    let warning = Diagnostic::new(
        Code::SeveralStarts,
        format!("case {} has {} start cells, so a play may begin on any of them", case.number, cells.len()),
    );
    let warning =
        at_cell(warning, rules, case, cells[1]).label(cell_excerpt(&rules.table, case, cells[0]), "the first");
    Some(warning.advise(format!(
        "keep one; for a walker on each, change {} to `start at every …`",
        quote(rules.text_of(rules.table.start_rule))
    )))
}

/// Searches a level, and reports that it cannot be won, that a player can get stuck, or that this is unknown.
pub fn dead_end(rules: &Rules, case: &Case, allowance: &Allowance) -> Option<Diagnostic> {
    let meter = &mut allowance.meter(case.spent);
    let (table, teller) = (&rules.table, Teller { rules, case });
    let mut search = || -> Result<Option<Diagnostic>, Stop> {
        let own = Ask::of(table, case)?;
        let ask = Ask { budget: own.budget, costs: own.budget.is_some(), ..Ask::SOLVABLE };
        if engine::solve(table, case, ask, Wanted::Answer, meter)?.answer.is_none() {
            let findings = explain::explain(table, case, Depth { advice: true, ..Depth::PICTURE }, meter)?;
            let (error, cause) = (
                Diagnostic::new(Code::Unsolvable, format!("case {} cannot be won", case.number)),
                findings.causes.first(),
            );
            let error = at_cell(error, rules, case, cause.map_or(Cell(0), |cause| cause.links[0].cell));
            let help = findings.remedy.map(|remedy| format!("what would help: {}", teller.remedy(&remedy)));
            return Ok(Some(
                error
                    .advise(cause.map_or(format!("no play that counts meets {}", teller.goal()), |cause| {
                        teller.cause(cause).join("\n")
                    }))
                    .advise_if(help),
            ));
        }
        Ok(match explain::softlock(table, case, Some(Some(1)), meter)? {
            Some(Verdict::Found(route, play)) => {
                let error = Diagnostic::new(Code::Softlock, format!("a player can get stuck in case {}", case.number));
                let error =
                    at_cell(error, rules, case, report::last_cell(&route)).advise(teller.fatal_step(&route, &play));
                Some(error.advise("the goal can no longer be met after it; `gatewalk explain` draws the play"))
            }
            Some(Verdict::Unknown(stop)) => Some(report::softlock_unknown(rules, case, &stop, allowance)),
            Some(Verdict::Clear) | None => None,
        })
    };
    search().unwrap_or_else(|stop| Some(report::stop(rules, case, &stop, allowance)))
}
