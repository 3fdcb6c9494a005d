//! Where the walls go.

use crate::model::{Cell, Direction, Offset, Start, Topology};
use crate::support::random::Random;

/// A grid with a shorter side has no room for an outer wall.
const SHORTEST_FRAMED_SIDE: usize = 5;

pub const WINDINGS: usize = 3;

/// A cave with fewer cells is left as noise.
const SMALLEST_SMOOTH_CAVE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Landscape {
    Caves,
    Rooms,
    Maze,
}

/// How far a room goes from its first corner in one direction.
#[derive(Clone, Copy)]
struct Side {
    direction: Offset,
    length: usize,
}

impl Landscape {
    pub const ALL: [Self; 3] = [Self::Caves, Self::Rooms, Self::Maze];

    pub fn name(self) -> &'static str {
        match self {
            Self::Caves => "caves",
            Self::Rooms => "rooms",
            Self::Maze => "maze",
        }
    }

    /// By cell, whether it is a wall. If a route starts from the border, the outer wall has ways in.
    pub fn walls(self, topology: Topology, start: Start, random: &mut Random) -> Vec<bool> {
        let layer = Topology::flat(topology.rows(), topology.width);
        let frame = if layer.height.min(layer.width) >= SHORTEST_FRAMED_SIDE { 1 } else { 0 };
        let lay = match self {
            Self::Caves => return caves(topology, random),
            Self::Rooms => rooms,
            Self::Maze => maze,
        };
        let mut walls: Vec<bool> = (0..topology.depth()).flat_map(|_| lay(layer, frame, random)).collect();
        if topology.depth() > 2 && random.percent(70) {
            lay_ceilings(&mut walls, layer.area(), random);
        }
        let leads_in = |&cell: &Cell| topology.neighbours(cell).any(|next| !walls[next.index()]);
        let ways_in: Vec<Cell> = topology.border().filter(leads_in).collect();
        if start == Start::FromBorder && !ways_in.is_empty() {
            for _ in 0..=random.below(3 + ways_in.len() / 20) {
                walls[random.pick(&ways_in).index()] = false;
            }
        }
        walls
    }
}

/// Makes every second layer solid, but for a few shafts that join the two beside it. All layers have one open cell in common.
fn lay_ceilings(walls: &mut [bool], area: usize, random: &mut Random) {
    for first in (area..walls.len() - area).step_by(2 * area) {
        let ceiling = first..first + area;
        let shafts: Vec<usize> = ceiling.clone().filter(|&cell| !walls[cell - area] && !walls[cell + area]).collect();
        walls[ceiling].fill(true);
        for _ in 0..=random.below(2 + area / 50) {
            walls[random.pick(&shafts)] = false;
        }
    }
}

/// One corridor that is about as long as can be: up and down the rows or columns, in stairs along the diagonals, or at random.
/// The `WINDINGS` sorts come in turn.
pub fn winding(topology: Topology, turn: usize, random: &mut Random) -> Vec<bool> {
    let layer = Topology::flat(topology.rows(), topology.width);
    let walls = match (turn % WINDINGS, random.percent(50)) {
        (0, true) => stripes(layer, 2, |row, _| row),
        (0, false) => stripes(layer, 2, |_, column| column),
        (1, true) => stripes(layer, 3, |row, column| row + column),
        (1, false) => stripes(layer, 3, |row, column| row + layer.width - 1 - column),
        _ => tight_maze(layer, random),
    };
    let mut walls = walls.repeat(topology.depth());
    if topology.depth() > 2 {
        lay_ceilings(&mut walls, layer.area(), random);
    }
    walls
}

/// Walls on every so many of the lines that `line_of` numbers, each with a gap at the other end from the last one's.
fn stripes(topology: Topology, period: usize, line_of: impl Fn(usize, usize) -> usize) -> Vec<bool> {
    let mut walls = vec![false; topology.area()];
    let mut gaps = vec![None; topology.height + topology.width];
    for cell in topology.all() {
        let (row, column) = topology.coordinates(cell);
        let line = line_of(row, column);
        if line % period == period - 1 {
            walls[cell.index()] = true;
            if gaps[line].is_none() || (line / period).is_multiple_of(2) {
                gaps[line] = Some(cell);
            }
        }
    }
    gaps.into_iter().flatten().for_each(|gap| walls[gap.index()] = false);
    walls
}

/// A maze that mostly takes the passage with the fewest ways on, as in Warnsdorff's rule, and so leaves few side branches.
fn tight_maze(topology: Topology, random: &mut Random) -> Vec<bool> {
    let mut walls = vec![true; topology.area()];
    let mut path = vec![Cell(0)];
    while let Some(&here) = path.last() {
        walls[here.index()] = false;
        let new_from = |cell: Cell| passages(topology, 0, cell).filter(|(_, next)| walls[next.index()]);
        let mut new: Vec<(Cell, Cell)> = new_from(here).collect();
        random.shuffle(&mut new);
        let chosen =
            if random.percent(10) { new.first() } else { new.iter().min_by_key(|(_, next)| new_from(*next).count()) };
        match chosen {
            Some(&(between, next)) => {
                walls[between.index()] = false;
                path.push(next);
            }
            None => drop(path.pop()),
        }
    }
    walls
}

/// The cells two steps from one of a maze, each after the cell between.
fn passages(topology: Topology, frame: usize, from: Cell) -> impl Iterator<Item = (Cell, Cell)> {
    Direction::COMPASS.into_iter().filter_map(move |direction| {
        let between = topology.shift(from, direction.offset())?;
        let next = topology.shift(between, direction.offset())?;
        if frame > 0 && topology.is_on_border(next) { None } else { Some((between, next)) }
    })
}

/// A hall with a few pillars, in which boxes have room to move.
pub fn hall(topology: Topology, random: &mut Random) -> Vec<bool> {
    let layer = Topology::flat(topology.rows(), topology.width);
    let is_framed = layer.height.min(layer.width) >= SHORTEST_FRAMED_SIDE;
    let mut walls = blobs(topology, random.pick(&[5, 12, 20]), random);
    for (cell, is_wall) in walls.iter_mut().enumerate() {
        *is_wall |= is_framed && layer.is_on_border(Cell::new(cell % layer.area()));
    }
    walls
}

/// Noise, with one step of a cellular automaton: a cell unlike all around it mostly gives way.
fn caves(topology: Topology, random: &mut Random) -> Vec<bool> {
    let is_small = topology.area() < SMALLEST_SMOOTH_CAVE;
    let highest = if is_small || random.percent(20) { 65 } else { 44 };
    // With six neighbours to a cell, it takes more rock to shut a way.
    let density = random.between(20, highest) as usize + if topology.depth() > 1 { 15 } else { 0 };
    let noise: Vec<bool> = topology.all().map(|_| random.percent(density)).collect();
    if is_small {
        return noise;
    }
    let smooth = |cell: Cell| {
        let is_wall = noise[cell.index()];
        let is_speck = topology.neighbours(cell).all(|next| noise[next.index()] != is_wall);
        if is_speck && random.percent(75) { !is_wall } else { is_wall }
    };
    topology.all().map(smooth).collect()
}

/// By cell, whether it is in a blob. About `density` in a hundred are. A cell may copy one before it, which makes them larger.
pub fn blobs(topology: Topology, density: usize, random: &mut Random) -> Vec<bool> {
    clumps(topology, random.pick(&[0, 30, 60]), random, |random| random.percent(density))
}

/// A value for each cell: with this chance in a hundred that of the cell above or to its left, or else a new one.
pub fn clumps<T: Copy>(
    topology: Topology,
    cohesion: usize,
    random: &mut Random,
    draw: impl Fn(&mut Random) -> T,
) -> Vec<T> {
    let mut values: Vec<T> = Vec::with_capacity(topology.area());
    for cell in topology.all() {
        let before = topology.shift(cell, random.pick(&[Direction::North, Direction::West]).offset());
        let value = match before {
            Some(before) if random.percent(cohesion) => values[before.index()],
            _ => draw(random),
        };
        values.push(value);
    }
    values
}

/// The first cell inside an outer wall that is `frame` cells thick.
fn first_inside(topology: Topology, frame: usize) -> Cell {
    topology.cell(frame as i64, frame as i64).expect("a grid is framed only if it has room")
}

/// Recursive division. Walls stand on odd lines of the floor and doorways on even, so no wall shuts a doorway.
fn rooms(topology: Topology, frame: usize, random: &mut Random) -> Vec<bool> {
    let go = |from: Cell, side: Side, steps: usize| {
        topology.shift(from, side.direction.times(steps as i64)).expect("a room lies on the grid")
    };
    let mut walls: Vec<bool> = topology.all().map(|cell| frame > 0 && topology.is_on_border(cell)).collect();
    let down = Side { direction: Direction::South.offset(), length: topology.height - 2 * frame };
    let across = Side { direction: Direction::East.offset(), length: topology.width - 2 * frame };
    let mut rooms = vec![(first_inside(topology, frame), [down, across])];
    let longest_kept = random.between(3, 6) as usize + (topology.height.max(topology.width) / 10).min(6);
    while let Some((corner, mut sides)) = rooms.pop() {
        sides.sort_by_key(|side| side.length);
        let [short, long] = sides;
        if long.length <= longest_kept {
            continue;
        }
        // The wall goes in the middle third.
        let odd_lines = (long.length - 1) / 2;
        let line = 1 + 2 * (odd_lines / 3 + random.below(odd_lines - 2 * (odd_lines / 3)));
        let doorways = if random.percent(20) { 2 } else { 1 };
        let doorways: Vec<usize> = (0..doorways).map(|_| 2 * random.below(short.length.div_ceil(2))).collect();
        for along in (0..short.length).filter(|along| !doorways.contains(along)) {
            walls[go(go(corner, long, line), short, along).index()] = true;
        }
        rooms.push((corner, [short, Side { length: line, ..long }]));
        rooms.push((go(corner, long, line + 1), [short, Side { length: long.length - line - 1, ..long }]));
    }
    walls
}

/// Randomised depth-first search over every second cell. At a dead end it may break through, which makes a loop.
fn maze(topology: Topology, frame: usize, random: &mut Random) -> Vec<bool> {
    let loop_chance = random.pick(&[0, 5, 20]);
    let mut walls = vec![true; topology.area()];
    let mut path = vec![first_inside(topology, frame)];
    while let Some(&here) = path.last() {
        walls[here.index()] = false;
        let passages: Vec<(Cell, Cell)> = passages(topology, frame, here).collect();
        let new: Vec<(Cell, Cell)> = passages.iter().copied().filter(|(_, next)| walls[next.index()]).collect();
        if new.is_empty() {
            path.pop();
            if !passages.is_empty() && random.percent(loop_chance) {
                let (between, _) = random.pick(&passages);
                walls[between.index()] = false;
            }
        } else {
            let (between, next) = random.pick(&new);
            walls[between.index()] = false;
            path.push(next);
        }
    }
    walls
}

/// Each cell's depth in a randomised depth-first search from `start`.
pub fn depths(topology: Topology, walls: &[bool], start: Cell, random: &mut Random) -> Vec<u64> {
    let mut depths = vec![0; topology.area()];
    let mut path = vec![start];
    while let Some(&here) = path.last() {
        let is_new = |&next: &Cell| next != start && !walls[next.index()] && depths[next.index()] == 0;
        let new: Vec<Cell> = topology.neighbours(here).filter(is_new).collect();
        if new.is_empty() {
            path.pop();
        } else {
            let next = random.pick(&new);
            depths[next.index()] = path.len() as u64;
            path.push(next);
        }
    }
    depths
}
