//! What the lines that did not parse may have said. A check that one of them could overturn stays silent, so that a
//! syntax error is not followed by errors that mending it would remove.

use crate::syntax::ast::{File, InputPart, Keyword, Salvage, Statement};
use rustc_hash::FxHashSet;

#[derive(Default)]
pub struct Doubts<'a> {
    words: FxHashSet<&'a str>,
    /// `None` stands for a line that is like no statement, and so may be any.
    statements: FxHashSet<Option<Keyword>>,
}

impl<'a> Doubts<'a> {
    pub fn add(&mut self, file: &'a File) {
        for statement in &file.statements {
            if let Statement::Broken(salvage) = &statement.node {
                self.add_line(salvage);
            }
            for part in statement.node.input_parts() {
                if let InputPart::Broken(salvage) = &part.node {
                    self.add_line(salvage);
                }
            }
        }
    }

    fn add_line(&mut self, salvage: &'a Salvage) {
        self.statements.insert(salvage.keyword);
        for word in &salvage.words {
            self.words.insert(word);
            // Two statements may have run together.
            if let Some(keyword) = Keyword::named(word) {
                self.statements.insert(Some(keyword));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.statements.is_empty()
    }

    pub fn may_declare(&self, name: &str) -> bool {
        self.words.contains(name)
    }

    pub fn may_state(&self, keyword: Keyword) -> bool {
        self.statements.contains(&Some(keyword)) || self.statements.contains(&None)
    }
}
