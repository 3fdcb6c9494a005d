//! Local search for a draft that meets the requirements.
//!
//! Each comparison in one says how far a draft is from meeting it, as a branch distance does in search-based testing. The
//! nearest draft so far is changed a cell at a time, and a change is kept unless it leads farther away.

use super::script::Script;
use super::{Generator, palette};
use crate::model::{Case, Cell, Comparison, Expr, Formula, Requirement, Role, RuleId, Stop};
use crate::query::{Engine, Evaluate, Solver};
use crate::support::Meter;
use crate::support::random::Random;

/// The distance of a condition that is false and says no more. It outweighs most that do, so that `solvable` is kept.
const FAR: u64 = 1 << 20;

/// How a draft fails the requirements.
pub struct Shortfall<'a> {
    pub unmet: Vec<&'a Requirement>,
    pub distance: u64,
}

/// 0 if a condition is as `wanted`.
fn distance(evaluator: &mut dyn Evaluate, condition: &Expr, wanted: bool, rule: RuleId) -> u64 {
    let mut value = |expr: &Expr| evaluator.number(&Formula { expr: expr.clone(), rule });
    match condition {
        Expr::Not(inner) => distance(evaluator, inner, !wanted, rule),
        Expr::And(parts) | Expr::Or(parts) => {
            let distances = parts.iter().map(|part| distance(evaluator, part, wanted, rule));
            let needs_all = matches!(condition, Expr::And(_)) == wanted;
            if needs_all { distances.fold(0, u64::saturating_add) } else { distances.min().unwrap_or(FAR) }
        }
        _ if value(condition).is_ok_and(|truth| (truth.unwrap_or(0) != 0) == wanted) => 0,
        Expr::Compare(test, sides) => match (value(&sides[0]), value(&sides[1])) {
            (Ok(Some(left)), Ok(Some(right))) => {
                let must_pass = Comparison::holds(*test, 0, 0) != wanted;
                left.abs_diff(right).saturating_add(must_pass.into())
            }
            _ => FAR,
        },
        _ => FAR,
    }
}

impl<'a> Generator<'a> {
    /// `None` if a case meets every requirement.
    pub(super) fn shortfall(&self, case: &Case, meter: &mut Meter) -> Result<Option<Shortfall<'a>>, Stop> {
        let solver = Solver::new(&self.rules.table, Engine::Auto);
        let unmet = solver.unmet(case, meter)?;
        if unmet.is_empty() {
            return Ok(None);
        }
        let distance = solver.evaluating(case, meter, |evaluator| {
            let conditions = unmet.iter().map(|requirement| &requirement.condition);
            Ok(conditions
                .map(|Formula { expr, rule }| distance(evaluator, expr, true, *rule))
                .fold(0, u64::saturating_add))
        })?;
        Ok(Some(Shortfall { unmet, distance }))
    }

    /// A script with one small change to its grid: two cells swap, or one takes another glyph. There are as many starts
    /// and goals as before, and as many cells of each tile that has a weight. `None` if its grid is not written.
    pub(super) fn varied(&self, script: &Script, random: &mut Random) -> Option<Script> {
        let (table, style) = (&self.rules.table, self.style()?);
        let mut script = script.clone();
        let grid = &mut script.sheet.grid;
        let [cell, other] = [(); 2].map(|()| Cell::new(random.below(grid.area())));
        let (old, others) = (grid.glyph(cell), grid.glyph(other));
        let palettes = palette::choose(table, Some(style), 1, random);
        let palette = &palettes[random.below(palettes.len())];
        let new = if palette.is_empty() || random.percent(30) { others } else { random.pick(palette) };
        let is_fixed = |glyph| {
            matches!(self.markers.roles[glyph], Role::Start | Role::Goal)
                || self.weights.contains_key(&table.glyphs.get(glyph).tile)
        };
        if new == old || is_fixed(old) || is_fixed(new) {
            grid.set(cell, others);
            grid.set(other, old);
        } else {
            grid.set(cell, new);
        }
        Some(script)
    }
}
