//! The assignment problem, by the Hungarian method: each row takes a different column, at the least cost in all.

/// The potentials and the matching, kept from one problem to the next so that none allocates.
#[derive(Default)]
pub struct Assignment {
    row_potentials: Vec<i64>,
    columns: Vec<Column>,
}

#[derive(Clone, Copy, Default)]
struct Column {
    potential: i64,
    row: Option<u32>,
    // While a row is being added: the least reduced cost of a path from it to here, and the column before this on that path.
    slack: i64,
    before: Option<u32>,
    is_reached: bool,
}

impl Assignment {
    /// There are no more rows than columns, and a sum of as many costs as rows does not overflow.
    #[inline]
    pub fn least_cost(&mut self, (rows, columns): (usize, usize), cost: impl Fn(usize, usize) -> i64) -> i64 {
        self.row_potentials.clear();
        self.columns.clear();
        self.columns.resize(columns, Column::default());
        (0..rows).map(|_| self.add_row(&cost)).sum()
    }

    /// Matches one more row by a shortest augmenting path, and gives what that adds to the cost.
    #[inline]
    fn add_row(&mut self, cost: impl Fn(usize, usize) -> i64) -> i64 {
        let (new_row, columns) = (self.row_potentials.len(), &mut self.columns[..]);
        self.row_potentials.push(0);
        columns.iter_mut().for_each(|column| (column.slack, column.is_reached) = (i64::MAX, false));
        let (mut row, mut last, mut length) = (new_row, None, 0);
        loop {
            let (base, mut nearest) = (length - self.row_potentials[row], (i64::MAX, 0));
            for (index, column) in columns.iter_mut().enumerate().filter(|(_, column)| !column.is_reached) {
                let slack = base + cost(row, index) - column.potential;
                if slack < column.slack {
                    (column.slack, column.before) = (slack, last);
                }
                nearest = nearest.min((column.slack, index as u32));
            }
            (length, last) = (nearest.0, Some(nearest.1));
            let column = &mut columns[nearest.1 as usize];
            let Some(rival) = column.row else { break };
            (column.is_reached, row) = (true, rival as usize);
        }
        self.row_potentials[new_row] = length;
        for column in columns.iter_mut().filter(|column| column.is_reached) {
            column.potential -= length - column.slack;
            self.row_potentials[column.row.expect("a path goes on only from a matched column") as usize] +=
                length - column.slack;
        }
        while let Some(index) = last {
            last = columns[index as usize].before;
            columns[index as usize].row = last.map_or(Some(new_row as u32), |before| columns[before as usize].row);
        }
        length
    }
}

#[test]
fn the_least_cost_is_that_of_the_best_permutation() {
    fn by_trial(costs: &[Vec<i64>], taken: u32) -> i64 {
        let Some((row, rest)) = costs.split_first() else { return 0 };
        let free = (0..row.len()).filter(|column| taken >> column & 1 == 0);
        free.map(|column| row[column] + by_trial(rest, taken | 1 << column)).min().unwrap()
    }
    let (mut random, mut assignment) = (fastrand::Rng::with_seed(1), Assignment::default());
    for _ in 0..2000 {
        let (rows, dearest) = (random.usize(1..6), random.i64(1..30));
        let columns = rows + random.usize(0..3);
        let mut cost = || if random.u8(0..5) == 0 { 1 << 56 } else { random.i64(0..=dearest) };
        let costs: Vec<Vec<i64>> = (0..rows).map(|_| (0..columns).map(|_| cost()).collect()).collect();
        assert_eq!(assignment.least_cost((rows, columns), |row, column| costs[row][column]), by_trial(&costs, 0));
    }
}
