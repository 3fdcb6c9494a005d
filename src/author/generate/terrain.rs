//! Where the walls go.

use crate::model::{Cell, Grid};
use crate::support::random::Random;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Landscape {
    Caves,
    Rooms,
    Maze,
}

impl Landscape {
    pub const ALL: [Self; 3] = [Self::Caves, Self::Rooms, Self::Maze];

    /// By cell, whether it is a wall. With `has_gaps`, the outer wall has ways in.
    pub fn walls(self, grid: &Grid, has_gaps: bool, random: &mut Random) -> Vec<bool> {
        // A small grid has no room for an outer wall.
        let frame = usize::from(grid.topology.height.min(grid.topology.width) >= 5);
        let mut walls = match self {
            Self::Caves => return caves(grid, random),
            Self::Rooms => rooms(grid, frame, random),
            Self::Maze => maze(grid, frame, random),
        };
        let ways_in: Vec<Cell> = grid
            .topology
            .border()
            .filter(|&cell| grid.topology.neighbours(cell).any(|next| !walls[next.index()]))
            .collect();
        for _ in 0..if has_gaps && !ways_in.is_empty() { 1 + random.below(3 + ways_in.len() / 20) } else { 0 } {
            walls[random.pick(&ways_in).index()] = false;
        }
        walls
    }
}

fn caves(grid: &Grid, random: &mut Random) -> Vec<bool> {
    let highest = if grid.area() < 64 || random.percent(20) { 65 } else { 44 };
    let density = random.between(20, highest) as usize;
    let noise: Vec<bool> = grid.topology.all().map(|_| random.percent(density)).collect();
    // A cell unlike all around it mostly gives way, which turns specks into banks.
    let smooth = |cell: Cell| {
        let own = noise[cell.index()];
        own != (grid.area() >= 64
            && grid.topology.neighbours(cell).all(|next| noise[next.index()] != own)
            && random.percent(75))
    };
    grid.topology.all().map(smooth).collect()
}

/// Divides the floor again and again. Walls stand on odd lines of it and doorways on even, so no wall shuts a doorway.
fn rooms(grid: &Grid, frame: usize, random: &mut Random) -> Vec<bool> {
    let mut walls: Vec<bool> = grid.topology.all().map(|cell| frame == 1 && grid.topology.is_on_border(cell)).collect();
    let mut floors = vec![([frame; 2], [grid.topology.height - 2 * frame, grid.topology.width - 2 * frame])];
    let largest = random.between(3, 6) as usize + (grid.topology.height.max(grid.topology.width) / 10).min(6);
    while let Some((corner, sides)) = floors.pop() {
        let axis = usize::from(sides[1] > sides[0]);
        if sides[axis] <= largest {
            continue;
        }
        let lines = (sides[axis] - 1) / 2;
        let line = 1 + 2 * (lines / 3 + random.below(lines - 2 * (lines / 3)));
        let doorways = [0; 2].map(|_| 2 * random.below(sides[1 - axis].div_ceil(2)));
        let doorways = &doorways[..1 + usize::from(random.percent(20))];
        for along in (0..sides[1 - axis]).filter(|along| !doorways.contains(along)) {
            let (row, column) = if axis == 0 { (line, along) } else { (along, line) };
            walls[(corner[0] + row) * grid.topology.width + corner[1] + column] = true;
        }
        let (mut first, mut second) = ((corner, sides), (corner, sides));
        (first.1[axis], second.0[axis], second.1[axis]) = (line, corner[axis] + line + 1, sides[axis] - line - 1);
        floors.extend([first, second]);
    }
    walls
}

fn maze(grid: &Grid, frame: usize, random: &mut Random) -> Vec<bool> {
    let mut walls = vec![true; grid.area()];
    let first = Cell::new(frame * grid.topology.width + frame);
    let (mut path, loops) = (vec![first], random.pick(&[0, 5, 20]));
    walls[first.index()] = false;
    while let Some(&here) = path.last() {
        let ahead = |(rows, columns): (i64, i64)| {
            grid.topology
                .shift(here, crate::model::Offset::new(rows, columns))
                .filter(|&next| frame == 0 || !grid.topology.is_on_border(next))
        };
        let ways: Vec<Cell> = [(-2, 0), (2, 0), (0, -2), (0, 2)].into_iter().filter_map(ahead).collect();
        let new: Vec<Cell> = ways.iter().copied().filter(|next| walls[next.index()]).collect();
        let next = match new[..] {
            [] if ways.is_empty() || !random.percent(loops) => here,
            [] => random.pick(&ways),
            _ => random.pick(&new),
        };
        if new.is_empty() {
            path.truncate(path.len() - 1)
        } else {
            path.push(next)
        }
        (walls[next.index()], walls[here.index().midpoint(next.index())]) = (false, false);
    }
    walls
}

/// How far each cell is along a winding walk from `start`, which goes as deep as it can before it turns back.
pub fn depths(grid: &Grid, walls: &[bool], start: Cell, random: &mut Random) -> Vec<usize> {
    let (mut depths, mut path) = (vec![0; grid.area()], vec![start]);
    while let Some(&here) = path.last() {
        let new: Vec<Cell> = grid
            .topology
            .neighbours(here)
            .filter(|&next| next != start && !walls[next.index()] && depths[next.index()] == 0)
            .collect();
        if new.is_empty() {
            path.pop();
        } else {
            let next = random.pick(&new);
            depths[next.index()] = path.len();
            path.push(next);
        }
    }
    depths
}
