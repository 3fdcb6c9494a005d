//! A scene as data, for a page that draws it itself. Cells go by their index in reading order.

use super::Wording;
use super::colour::{Colour, TileColours};
use super::picture::meaning_of;
use super::scene::{Content, Mark, Scene};
use super::window::Size;
use crate::author::play::{Progress, Session};
use crate::compile::Rules;
use crate::engine::reference::Game;
use crate::explain::Event;
use crate::model::{Cell, Direction, GlyphId, Role, Route, Table};
use serde::Serialize;

/// Steps of a route, and glyphs of a tile, that are sent.
const MOST_STEPS: usize = 50_000;
const MOST_GLYPHS: usize = 2000;

#[derive(Serialize)]
pub struct TileLook {
    name: String,
    /// Its glyphs or numbers as the rules list them.
    listing: String,
    glyphs: Vec<GlyphLook>,
    /// As text, since a page's numbers have only 53 bits.
    numbers: Vec<[String; 2]>,
}

#[derive(Serialize)]
struct GlyphLook {
    symbol: String,
    role: &'static str,
    /// The one that the rules give, or else which of the colours that keys share with their doors.
    colour: Option<String>,
    pair: Option<usize>,
}

#[derive(Serialize)]
pub struct Board {
    field: Option<Field>,
    unreached: Vec<u32>,
    marks: Vec<Badge>,
    pickups: Vec<u32>,
    /// As they are before any step.
    boxes: Vec<u32>,
    walkers: Vec<Walker>,
    targets: Vec<u32>,
    /// Cells that are not drawn as they are written, such as one with a box.
    replaced: Vec<(u32, String)>,
    steps: Vec<Stride>,
}

#[derive(Serialize)]
struct Field {
    name: String,
    /// By cell, a colour if it has a value, and that value if it is written in place of the glyph.
    colours: Vec<Option<String>>,
    texts: Vec<Option<String>>,
}

#[derive(Serialize)]
struct Badge {
    cell: u32,
    meaning: &'static str,
    cause: Option<usize>,
}

#[derive(Serialize)]
struct Walker {
    /// `None` outside.
    cell: Option<u32>,
    facing: Option<&'static str>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stride {
    walker: u32,
    #[serde(flatten)]
    after: Walker,
    cost: String,
    pushed_to: Option<u32>,
    /// The cell is taken or opened for good.
    uses_up: bool,
    /// What happens, and all that is held after it if that changes.
    event: Option<String>,
    holding: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Turn {
    board: Board,
    status: String,
    message: String,
    prompt: String,
    is_won: bool,
}

fn walker(cell: Cell, facing: Option<Direction>) -> Walker {
    Walker { cell: (!cell.is_outside()).then_some(cell.0), facing: facing.map(Direction::name) }
}

fn indices(cells: impl IntoIterator<Item = Cell>) -> Vec<u32> {
    cells.into_iter().map(|cell| cell.0).collect()
}

pub fn tile_looks(table: &Table) -> Vec<TileLook> {
    let roles = table.roles();
    let colours = TileColours::new(table, &roles);
    let look = |&glyph: &GlyphId| {
        let colour = colours.of(table, &roles, glyph);
        GlyphLook {
            symbol: table.glyphs.get(glyph).symbol.to_string(),
            role: match roles[glyph] {
                Role::Floor => "floor",
                Role::Terrain => "terrain",
                Role::Wall => "wall",
                Role::Start => "start",
                Role::Goal => "goal",
                Role::Key(_) => "key",
                Role::Door(_) => "door",
                Role::Prize(_) => "prize",
                Role::Twin => "twin",
                Role::Other => "other",
            },
            colour: if let Colour::On(own) = colour { Some(own.to_string()) } else { None },
            pair: if let Colour::Pair(pair) = colour { Some(pair) } else { None },
        }
    };
    let tiles = table.tiles.iter().map(|tile| TileLook {
        name: tile.name.clone(),
        listing: table.listing(tile),
        glyphs: tile.glyphs.iter().take(MOST_GLYPHS).map(look).collect(),
        numbers: tile.numbers.iter().map(|range| [range.start(), range.end()].map(i64::to_string)).collect(),
    });
    tiles.collect()
}

impl Wording<'_> {
    /// The scene may be of a question's own table and case.
    pub fn board(self, scene: &Scene) -> Board {
        let window = scene.window(Size { layers: 0, rows: 0, columns: 0, across: 1 }.whole());
        let cells = || scene.case.grid.topology.all();
        let field = scene.overlay.as_ref().map(|overlay| Field {
            name: overlay.name.into(),
            colours: cells()
                .map(|cell| overlay.value(cell).and(window.background(cell)).map(|own| own.to_string()))
                .collect(),
            texts: cells()
                .map(|cell| matches!(scene.content(cell), Content::Value(_)).then(|| scene.text(cell)))
                .collect(),
        });
        let badge = |(cell, &mark): (&Cell, &Mark)| Badge {
            cell: cell.0,
            meaning: meaning_of(mark),
            cause: if let Mark::Missed(number) = mark { Some(number) } else { None },
        };
        let replaced = cells().filter(|&cell| scene.glyph(cell) != self.case.grid.glyph(cell));
        let mut board = Board {
            field,
            unreached: indices(cells().filter(|&cell| scene.is_unreached(cell))),
            marks: window.marks.iter().map(badge).collect(),
            pickups: indices(scene.pickups.iter().copied()),
            boxes: indices(scene.boxes.now.iter().copied()),
            walkers: Vec::new(),
            targets: indices(cells().filter(|&cell| scene.is_target(cell))),
            replaced: replaced
                .map(|cell| (cell.0, scene.table.glyphs.get(scene.glyph(cell)).symbol.to_string()))
                .collect(),
            steps: Vec::new(),
        };
        if let Some(route) = scene.route {
            let rules = Rules { table: scene.table.clone(), ..self.rules.clone() };
            Wording { rules: &rules, case: scene.case }.add_route(route, &mut board);
        }
        board
    }

    fn add_route(self, route: &Route, board: &mut Board) {
        let (table, case) = (&self.rules.table, self.case);
        let game = Game::new(table, case);
        let Ok(mut state) = game.begin(&route.starts) else { return };
        board.boxes = indices(state.boxes.iter().copied());
        board.walkers = route.starts.iter().zip(0..).map(|(&cell, index)| walker(cell, state.facing(index))).collect();
        let (mut cost, mut holding) = (0_i64, None);
        for &step in route.steps.iter().take(MOST_STEPS) {
            let before = (state.walkers[step.walker as usize], state.facing(step.walker));
            let Ok(Ok(taken)) = game.step(&mut state, step) else { return };
            cost = cost.saturating_add(taken.cost);
            let event = Event::of(table, case, before, step, &taken, cost);
            let held = (holding.is_none() || !event.changes.is_empty()).then(|| self.holdings(state.counts.clone()));
            holding = held.clone().or(holding);
            board.steps.push(Stride {
                walker: step.walker,
                after: walker(step.to, state.facing(step.walker)),
                cost: cost.to_string(),
                pushed_to: taken.pushed.map(|cell| cell.0),
                uses_up: !taken.applied.is_empty() && game.is_used_up(&state, step.to),
                event: event.is_news().then(|| self.event(&event)),
                holding: held,
            });
        }
    }

    /// A level that is being played.
    pub fn turn(self, session: &Session) -> Turn {
        let mut board = self.board(&self.scene_of(session));
        let facing = |index: u32| session.now().and_then(|now| now.state.facing(index));
        board.walkers = session.walkers().iter().zip(0..).map(|(&cell, index)| walker(cell, facing(index))).collect();
        Turn {
            board,
            status: self.status(session),
            message: session.message().map(|message| self.message(message)).unwrap_or_default(),
            prompt: self.prompt(session),
            is_won: session.now().is_some_and(|now| now.progress == Progress::AtGoal),
        }
    }
}
