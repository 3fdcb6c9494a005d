//! Warnings from a look at a level's gates and goal.

use super::asked::{has_own_ends, plain_questions};
use super::starts::{blocked_start, several_starts};
use crate::compile::Rules;
use crate::diagnostic::words::count;
use crate::diagnostic::{Code, Diagnostic};
use crate::engine::{Ask, World};
use crate::input::{at_cell, cell_excerpt, fault};
use crate::model::symbol_list;
use crate::model::{Aspect, Case, Cell, Clause, Estimate, Place, Slot, Stock, Stop, Table, Term, Verb};
use crate::support::Meter;
use std::collections::BTreeSet;

/// Each is about a question that is asked of the case as it is. The gates and the goal are passed over in a case that
/// outgrows its allowance.
pub fn warnings(rules: &Rules, case: &Case, meter: &mut Meter) -> Vec<Diagnostic> {
    let mut warnings = Vec::new();
    let questions = plain_questions(&rules.table);
    if questions.is_empty() || case.derived.check().is_err() {
        return warnings;
    }
    match World::new(&rules.table, case, Ask::SOLVABLE, meter) {
        Ok(world) => {
            warnings.extend(missing_keys(rules, &world));
            if questions.iter().any(|question| question.to.is_none()) {
                warnings.extend(no_goal_cell(rules, &world));
            }
        }
        Err(Stop::Fault(found)) => return vec![fault(rules, case, &found)],
        Err(Stop::Exhausted(_)) => {}
    }
    if questions.iter().any(|question| question.from.is_none()) {
        warnings.extend(blocked_start(rules, case));
    }
    // Plays are often counted, and cells reached, from many starts.
    if questions.iter().any(|question| has_own_ends(question) && !question.asked.counts_plays()) {
        warnings.extend(several_starts(rules, case));
    }
    warnings
}

/// The key for want of which a clause refuses every step, if nothing that is `available` can satisfy it.
fn key_lacked(table: &Table, clause: &Clause, available: &BTreeSet<Stock>) -> Option<Stock> {
    let of = |term: &Term| match term {
        Term::Held(stock) if !available.contains(stock) => Estimate::exactly(0),
        Term::Held(_) | Term::All(_) | Term::Cost | Term::BoxesAt(_) => Estimate::COUNT,
        Term::Heading(_) | Term::Facing(_) | Term::Boxed => Estimate::TRUTH,
        _ => Estimate::ANY,
    };
    let mut wanted = Vec::new();
    match clause.verb {
        _ if !clause.is_unconditional() => {}
        Verb::Spends(stock) if clause.expr.estimate(&of).least > 0 => wanted.push(stock),
        Verb::Needs if !clause.expr.estimate(&of).may_be_true() => clause.expr.for_each_term(&mut |term| {
            if let Term::Held(stock) = *term {
                wanted.push(stock);
            }
        }),
        _ => {}
    }
    let lacked = wanted.into_iter().find(|stock| !available.contains(stock))?;
    let mut pickups = table.tiles.iter().flat_map(|tile| tile.pickups());
    pickups.any(|(_, given)| given.item() == lacked.item()).then_some(lacked)
}

/// One warning for all the gates of a case that wait on an item of which there is none.
fn missing_keys(rules: &Rules, world: &World) -> Option<Diagnostic> {
    let (table, case) = (&rules.table, world.case);
    let raising = world.bound.clauses().filter(|clause| !matches!(clause.verb, Verb::Spends(_)));
    let mut available: BTreeSet<Stock> = raising.filter_map(Clause::slot).flat_map(Slot::stocks).collect();
    available.extend(table.held(case).ok()?.into_keys().flat_map(Slot::stocks));
    let lack = |clauses: &[Clause]| {
        clauses.iter().find_map(|clause| Some((key_lacked(table, clause, &available)?, clause.rule)))
    };

    let first = world.cells_where(|kind| lack(&kind.clauses).is_some()).next()?;
    let (stock, rule) = lack(&world.kind(first).clauses)?;
    let (gate, key) = (table.name_cell(case, first), table.name_stock(stock));
    let message = format!("{gate} can never open: there is no {key} in case {}", case.number);
    let mut warning =
        at_cell(Diagnostic::new(Code::MissingKey, message), rules, case, first).label(rules.excerpt(rule), "its rule");

    let shut: Vec<_> = world.bound.kinds.iter().filter(|kind| lack(&kind.clauses).is_some()).collect();
    let gates: usize = shut.iter().map(|kind| kind.cells).sum();
    if gates > 1 {
        let glyphs: BTreeSet<_> = shut.iter().filter_map(|kind| Some(kind.glyph?.symbol)).collect();
        warning = warning.advise(format!(
            "{} in this case, written {}, have no key",
            count(gates, "gate"),
            symbol_list(glyphs)
        ));
    }
    Some(warning.advise("add the key or remove the gate; if it is meant, pass `--allow level::missing-key`"))
}

fn no_goal_cell(rules: &Rules, world: &World) -> Option<Diagnostic> {
    let (table, case) = (&rules.table, world.case);
    let goal = table.goal.as_ref().filter(|_| !world.bound.has_goal_cell())?;
    let mut glyphs = Vec::new();
    let mut listings = Vec::new();
    for place in table.places_named(&goal.expr) {
        match *place {
            Place::Tile(tile) if case.origin.is_drawn => {
                listings.push(crate::input::with_class(&table.tiles[tile.index()].name))
            }
            Place::Tile(tile) if !table.tiles[tile.index()].numbers.is_empty() => {
                listings.push(table.listing(&table.tiles[tile.index()]));
            }
            Place::Tile(tile) => glyphs.extend_from_slice(&table.tiles[tile.index()].glyphs),
            Place::Glyph(glyph) => glyphs.push(glyph),
            _ => {}
        }
    }
    if !glyphs.is_empty() {
        listings.push(symbol_list(glyphs.iter().map(|&glyph| table.glyphs.get(glyph).symbol)));
    }
    let reads_number =
        |term: &Term| matches!(*term, Term::Here(aspect) if aspect == Aspect::Value || aspect.is_position());
    let help = if goal.expr.reads(reads_number) {
        "its condition holds on no cell that can be stood on".into()
    } else if listings.is_empty() {
        "the goal's cell is off the grid, or blocks".into()
    } else {
        format!("put {} where a play should end", listings.join(" "))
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
