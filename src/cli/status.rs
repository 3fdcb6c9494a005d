//! How a command ends.

use crate::diagnostic::{Diagnostic, Error};
use std::fmt::Display;

/// Ordered by weight: a command that has several ends with the greatest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    #[default]
    Done,
    Unknown,
    Failed,
    Usage,
    /// The two verdicts of a Kattis validator.
    Accepted,
    Rejected,
}

impl Status {
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Done => 0,
            Self::Failed => 1,
            Self::Usage => 2,
            Self::Unknown => 3,
            Self::Accepted => 42,
            Self::Rejected => 43,
        }
    }

    /// What is no verdict keeps its code, which a judge takes for a fault in the validator.
    pub fn for_kattis(self) -> Self {
        match self {
            Self::Done => Self::Accepted,
            Self::Failed => Self::Rejected,
            other => other,
        }
    }
}

/// What ends a command early.
pub enum Failure {
    Error(Error),
    Usage(String),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Error(error.into())
    }
}

impl Failure {
    /// A mistake in the arguments, laid out as clap's own are.
    pub fn with_tip(message: impl Display, tip: impl Display) -> Self {
        Self::Usage(format!("{message}\n\n  tip: {tip}"))
    }

    /// A mistake in the arguments that shows only once the rules are known.
    pub fn usage(diagnostic: Diagnostic) -> Self {
        match diagnostic.help() {
            Some(help) => Self::with_tip(diagnostic.message(), help),
            None => Self::Usage(diagnostic.message().into()),
        }
    }
}
