//! The page holds one level: a bare grid with its numbers. These turn it into a case, and inputs into levels.

use super::{GRID_NAME, Reply, allowance, value};
use crate::author::generate::{DEFAULT_TRIES, Generator, Landscape, Maximand, Recipe, input_text};
use crate::author::level::lack_for_softlocks;
use crate::compile::Rules;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Diagnostic, Error};
use crate::input::{Lines, Next, ReadOptions, Reader, check_values, hold_glyphs, needed_values};
use crate::model::{Case, GridStyle, Part, Question, Start, Table};
use crate::report::board::tile_looks;
use crate::support::random::Random;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// What the page can draw, and list.
const MOST_CELLS: usize = 250_000;
const MOST_LEVELS: usize = 200;

#[derive(Deserialize, Serialize)]
pub struct Level {
    grid: String,
    /// By name, as they were typed.
    values: BTreeMap<String, String>,
    holding: String,
}

#[derive(Deserialize)]
pub struct Wish {
    seed: u32,
    height: usize,
    width: usize,
    style: Option<String>,
    aim: Aim,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Aim {
    Solvable,
    NoSoftlock,
    Hardest,
    Unsolvable,
}

fn has_holding(table: &Table) -> bool {
    table.layout.parts.iter().any(|part| matches!(part, Part::Holding { .. }))
}

/// What the page must know of some rules to draw and edit their levels.
pub fn puzzle(rules: &Rules) -> Value {
    let table = &rules.table;
    let spacing = match table.layout.bare(table.glyphs.has_numbers()).grid_style() {
        GridStyle::Packed => "packed",
        _ if table.layout.is_stated => "spaced",
        _ => "either",
    };
    let padding =
        table.layout.padding.or(table.glyphs.find(' ')).map(|glyph| table.glyphs.get(glyph).symbol.to_string());
    json!({
        "name": table.name,
        "tiles": tile_looks(table),
        "spacing": spacing,
        "padding": padding,
        "isLayered": table.layout.is_layered(),
        "inputs": Value::from_iter(needed_values(table).into_iter().map(|input| &*table.inputs[input.index()])),
        "hasHolding": has_holding(table),
        "hasOneStart": matches!(table.start, Start::At(_)),
        "canBePlayed": table.has_start,
        "canWait": table.ways.iter().any(|way| way.shape == crate::model::Shape::Wait),
        "lackForSoftlocks": lack_for_softlocks(table),
    })
}

impl Level {
    pub fn of(table: &Table, case: &Case) -> Self {
        let is_spaced = table.layout.bare(table.glyphs.has_numbers()).grid_style() == GridStyle::Spaced;
        let symbols: Vec<String> =
            case.grid.topology.all().map(|cell| table.glyph_at(case, cell).symbol.to_string()).collect();
        let rows: Vec<String> =
            symbols.chunks(case.width()).map(|row| row.join(if is_spaced { " " } else { "" })).collect();
        let layers: Vec<String> = rows.chunks(case.grid.topology.rows()).map(|rows| rows.join("\n")).collect();
        let inputs =
            needed_values(table).into_iter().chain(case.given.iter().copied().filter(|&input| table.is_let(input)));
        Self {
            grid: layers.join("\n\n"),
            values: inputs
                .map(|input| (table.inputs[input.index()].clone(), case.values[input.index()].to_string()))
                .collect(),
            holding: case.holding.iter().map(|&(_, glyph)| table.glyphs.get(glyph).symbol.to_string()).collect(),
        }
    }

    /// What it keeps for other rules is passed over.
    pub fn case(&self, rules: &Rules) -> Result<Case, Error> {
        let (table, mut values) = (&rules.table, Vec::new());
        let wanted = needed_values(table);
        for (name, text) in self.values.iter().filter(|(_, text)| !text.trim().is_empty()) {
            if let Some(input) = table.input_named(name).filter(|input| wanted.contains(input) || table.is_let(*input))
            {
                let not_a_number = |_| {
                    Diagnostic::new(
                        Code::NotANumber,
                        format!("{} is {}, which is no whole number", quote(name), quote(text)),
                    )
                };
                values.push((input, text.trim().parse().map_err(not_a_number)?));
            }
        }
        check_values(table, &values, |name| format!("type a number for `{name}` under the grid"))?;
        let options = ReadOptions { bare: true, values, allowance: allowance(), ..ReadOptions::default() };
        let mut case = Reader::new(rules, Lines::new(self.grid.as_bytes()), GRID_NAME, options).only_case()?;
        if has_holding(table) {
            hold_glyphs(table, &self.holding, &mut case)?;
        }
        check_size(&case).map(|()| case)
    }
}

fn check_size(case: &Case) -> Result<(), Error> {
    if case.grid.area() <= MOST_CELLS {
        return Ok(());
    }
    let message = format!("the grid has {} cells, and this page takes at most {MOST_CELLS}", case.grid.area());
    Err(Diagnostic::new(Code::TooLarge, message).advise("the `gatewalk` command takes a billion").into())
}

/// The cases of an input in the rules' own layout.
pub fn import(rules: &Rules, name: &str, bytes: &[u8]) -> Reply {
    let mut reader =
        Reader::new(rules, Lines::new(bytes), name, ReadOptions { allowance: allowance(), ..ReadOptions::default() });
    let (mut case, mut levels) = (Case::default(), Vec::new());
    while levels.len() < MOST_LEVELS && reader.next(&mut case) == Next::Case {
        check_size(&case)?;
        levels.push(Level::of(&rules.table, &case));
    }
    Error::check(reader.finish())?;
    Ok(value(levels))
}

/// The level as an input in the rules' own layout, if that can state it.
pub fn export(rules: &Rules, level: &Level) -> Reply {
    Ok(input_text(rules, &level.case(rules)?).into())
}

pub fn generate(rules: &Rules, wish: &Wish) -> Reply {
    let recipe = Recipe {
        size: Some((wish.height, wish.width)),
        landscape: Landscape::ALL.into_iter().find(|landscape| wish.style.as_deref() == Some(landscape.name())),
        is_bare: true,
        solvable: wish.aim != Aim::Unsolvable,
        unsolvable: wish.aim == Aim::Unsolvable,
        no_softlock: wish.aim == Aim::NoSoftlock,
        maximize: (wish.aim == Aim::Hardest).then_some(Maximand::Answer),
        tries: DEFAULT_TRIES,
        ..Recipe::default()
    };
    let draw = |recipe| Ok::<_, Error>(Generator::new(rules, recipe)?.case(1, &mut Random::new(wish.seed.into()))?);
    // A level whose exit is beside its start shows nothing, so one with some way to go is tried first.
    let asks_the_way = rules.table.answer.is_none() && rules.table.question == Question::LeastCost;
    let longer = (asks_the_way && matches!(wish.aim, Aim::Solvable | Aim::NoSoftlock)).then(|| Recipe {
        min_answer: Some((wish.height + wish.width) as i64 / 2),
        tries: DEFAULT_TRIES / 20,
        ..recipe.clone()
    });
    let sample = longer.and_then(|longer| draw(longer).ok()).map_or_else(|| draw(recipe), Ok)?;
    Ok(value(Level::of(&rules.table, &sample.case)))
}
