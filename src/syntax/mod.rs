//! Rules text to a syntax tree, and back in one style. This is the only module that knows pest.
//!
//! Each line is parsed alone, so a mistake spoils only its own. A bad line stays in the tree as a `Broken` node.

pub mod ast;
mod build;
mod expression;
mod format;
pub mod glyphs;
mod lines;
mod mistake;
mod pairs;
mod parser;
mod queries;
mod query_slips;
mod slips;
#[cfg(test)]
mod tests;
pub mod tokens;
mod world_slips;

pub use format::format;
pub use parser::{Parsed, parse};

use grammar::{Grammar, Rule};
use pest::Parser;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "../grammar/rules.pest"]
    pub struct Grammar;
}

fn parses(rule: Rule, text: &str) -> bool {
    Grammar::parse(rule, text).is_ok()
}
