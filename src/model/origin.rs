//! Where in its file each cell of a case stood.

/// Where each cell stood in its file. A regular grid takes one run, however large it is.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub file: Option<std::sync::Arc<str>>,
    runs: Vec<Run>,
}

/// From `row` and `column` on, rows follow one another line by line and cells stand `pitch` characters apart.
#[derive(Clone, Copy, Debug)]
struct Run {
    row: usize,
    column: usize,
    line: u64,
    character: usize,
    pitch: usize,
}

impl Run {
    fn locate(&self, row: usize, column: usize) -> Option<(u64, usize)> {
        Some((self.line + (row - self.row) as u64, self.character + column.checked_sub(self.column)? * self.pitch))
    }
}

impl Origin {
    pub fn clear(&mut self) {
        self.runs.clear();
    }

    /// Notes, in reading order, that a cell stood on `line` after `character` characters. Cells that keep to `pitch`
    /// and follow on from the last one need no note.
    pub fn note(&mut self, (row, column): (usize, usize), line: u64, character: usize, pitch: usize) {
        if self.runs.last().is_none_or(|run| run.pitch != pitch || run.locate(row, column) != Some((line, character))) {
            self.runs.push(Run { row, column, line, character, pitch });
        }
    }

    /// As `note`, for every cell of a grid whose pitch is not known: the second cell of a run sets it.
    pub fn note_spacing(&mut self, (row, column): (usize, usize), line: u64, character: usize) {
        let pitch = self.runs.last_mut().map_or(1, |run| {
            if (run.row, run.column + 1, run.line) == (row, column, line) {
                run.pitch = character - run.character;
            }
            run.pitch
        });
        self.note((row, column), line, character, pitch);
    }

    /// A cell's line, and the number of characters before it there.
    pub fn locate(&self, row: usize, column: usize) -> (u64, usize) {
        let runs = &self.runs[..self.runs.partition_point(|run| (run.row, run.column) <= (row, column))];
        runs.last().and_then(|run| run.locate(row, column)).unwrap_or((row as u64 + 1, column))
    }
}
