//! Finishes a case whose parts were all good: gives it its values, and checks its size and its start.

use super::alphabet::symbols;
use super::puts::extent;
use super::{Reader, building, bytes_kept, cell_excerpt, fault, own_account, spent_on};
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic};
use crate::model::{Case, Cell, Place, Table};
use crate::query;
use crate::support::{Allowance, Instant, Spent};
use std::io::Read;

impl<R: Read> Reader<'_, R> {
    pub(super) fn finish_case(&mut self, case: &mut Case) -> Result<(), Diagnostic> {
        self.check_stated_size(case)?;
        self.set_values(case)?;
        let (rules, table) = (self.rules, &self.rules.table);
        if !table.queries.is_empty() {
            if self.options.prepares_late && has_plain_start(table, case) {
                return Ok(());
            }
            self.metered(|meter| query::prepare(table, case, meter));
        }
        // An answer that is an expression may ask no question that needs a start.
        if table.answer.is_none()
            && case.derived.check().is_ok()
            && query::lacks_start(table, case).map_err(|found| fault(rules, case, &found))?
        {
            return Err(no_start(rules, case));
        }
        Ok(())
    }

    /// A size may be stated after the grid, too late to lead the reading.
    fn check_stated_size(&self, case: &Case) -> Result<(), Diagnostic> {
        let size = case.origin.size;
        for (name, stated, actual) in [("height", &self.height, size.rows()), ("width", &self.width, size.width)] {
            if stated.value.is_some_and(|value| value != actual) {
                let message =
                    format!("the grid of case {} has a {name} of {actual}, which is not the size stated", self.number);
                let error = Diagnostic::new(Code::WrongSize, message).advise("correct the number, or the rows");
                return Err(error.label(stated.excerpt(&self.file), format!("the {name}")));
            }
        }
        Ok(())
    }

    fn set_values(&self, case: &mut Case) -> Result<(), Diagnostic> {
        let table = &self.rules.table;
        building::set_size_names(case);
        if self.options.bare
            && let Some(depth) = table.depth_input()
            && !case.given.contains(&depth)
        {
            case.values[depth.index()] = case.depth() as i64;
        }
        if self.options.bare
            && let Some(size) = table.input_named("size")
            && !table.is_let(size)
            && !case.given.contains(&size)
        {
            case.values[size.index()] = case.grid.topology.rows() as i64;
            if case.grid.topology.rows() != case.width() && table.inputs_read()[size.index()] {
                return Err(Diagnostic::new(Code::MissingValue, "the rules read `size`, but this grid is not square")
                    .label(cell_excerpt(table, case, Cell(0)), "in this grid")
                    .advise("give it a value, as in `--set size=5`"));
            }
        }
        Ok(())
    }
}

/// Whether a case can be seen to have its start before it is prepared.
fn has_plain_start(table: &Table, case: &Case) -> bool {
    table.queries_in(table.places.iter().flat_map(|(place, _)| place.exprs())).is_empty()
        && query::lacks_start(table, case) == Ok(false)
}

/// Does what a reader that `prepares_late` has left undone, on the same terms.
pub fn prepare_late(table: &Table, case: &mut Case, allowance: &Allowance) {
    if table.queries.is_empty() || !case.derived.queries.is_empty() {
        return;
    }
    let (began, spent) = (allowance.timeout.map(|_| Instant::now()), Spent { bytes: bytes_kept(case), ..case.spent });
    query::prepare(table, case, &mut own_account(allowance, allowance.timeout).meter(spent));
    case.spent = spent_on(case, spent.time + began.map(|began| began.elapsed()).unwrap_or_default());
}

/// What stands for a tile on a map. An object's name is the field that is most often taken for its class.
pub fn with_class(tile: &str) -> String {
    format!("something whose class (not its name) is {}", quote(tile))
}

pub fn no_start(rules: &Rules, case: &Case) -> Diagnostic {
    let table = &rules.table;
    let place = table.start.place().expect("only a place can lack cells");
    let (missing, help) = match &table.places[place.index()] {
        (Place::Tile(tile), _) => {
            let tile = &table.tiles[tile.index()];
            let thing = if case.origin.is_drawn { with_class(&tile.name) } else { table.listing(tile) };
            let help = format!("put {thing} where the play begins");
            (format!("it has no {} tile", quote(&tile.name)), help)
        }
        (Place::Glyph(glyph), _) => {
            (format!("it has no {}", symbols(table, &[*glyph])), "put one where the play begins".into())
        }
        (Place::Cell(coordinates), _) => {
            let named = building::Named::by(table, coordinates, case, &[]).unwrap_or_default();
            (format!("{named} is off the grid"), extent(case.grid.topology))
        }
        (Place::Where(_), _) => ("its condition holds on no cell".into(), "change the grid, or the condition".into()),
        (Place::Border | Place::Outside | Place::Listed(_), _) => {
            unreachable!("every grid has a border, and no rules name these as their start")
        }
    };
    Diagnostic::new(Code::NoStart, format!("case {} has no start cell: {missing}", case.number))
        .label(cell_excerpt(table, case, Cell(0)), "in this grid")
        .label(rules.excerpt(table.start_rule), "where a play begins")
        .advise(help)
}
