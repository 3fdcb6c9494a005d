//! Outcomes as text, JSON and pictures. It solves nothing, and opens no file.

mod account;
mod deeds;
mod explanation;
pub mod json;
pub mod picture;
mod reasons;
mod scene;
mod stops;
mod svg;
mod table;

pub use explanation::{Explanation, Softlock, Stand, Unreached};
pub use picture::{Style, picture};
pub use reasons::Teller;
pub use scene::{LABELLED, Scene, last_cell};
pub use stops::{softlock_unknown, stop};
pub use svg::svg;
pub use table::rule_table;

/// Characters in a line of an account.
const WIDTH: usize = 100;

/// Breaks a text into lines, the first after `first` and the others after `rest`. A position stays in one piece.
pub fn wrap(text: &str, first: &str, rest: &str, width: usize) -> String {
    let (mut lines, mut length, mut words) = (first.to_string(), first.chars().count(), text.split(' ').peekable());
    let mut is_first = true;
    while let Some(word) = words.next() {
        let column = words.next_if(|_| word.starts_with('(') && word.ends_with(','));
        let word = column.map_or(word.into(), |column| format!("{word} {column}"));
        if !std::mem::take(&mut is_first) {
            let wraps = length + 1 + word.chars().count() > width;
            lines += &if wraps { format!("\n{rest}") } else { " ".into() };
            length = if wraps { rest.len() } else { length + 1 };
        }
        lines += &word;
        length += word.chars().count();
    }
    lines + "\n"
}
