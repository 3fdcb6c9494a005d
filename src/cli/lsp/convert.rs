//! Between `editor`'s types and the protocol's.

use super::workspace::{OpenFile, Workspace};
use crate::editor::{self, Document, Positions, Problem, Shade};
use ls_types::{
    Diagnostic, DiagnosticRelatedInformation, DiagnosticSeverity, Location, NumberOrString, Position, Range,
    SemanticTokenType,
};
use miette::Severity;

/// In the order of the legend.
pub const SHADES: [(Shade, SemanticTokenType); 11] = [
    (Shade::Keyword, SemanticTokenType::KEYWORD),
    (Shade::Function, SemanticTokenType::FUNCTION),
    (Shade::Ruleset, SemanticTokenType::NAMESPACE),
    (Shade::Tile, SemanticTokenType::TYPE),
    (Shade::Item, SemanticTokenType::PROPERTY),
    (Shade::Input, SemanticTokenType::PARAMETER),
    (Shade::Variable, SemanticTokenType::VARIABLE),
    (Shade::Number, SemanticTokenType::NUMBER),
    (Shade::String, SemanticTokenType::STRING),
    (Shade::Operator, SemanticTokenType::OPERATOR),
    (Shade::Comment, SemanticTokenType::COMMENT),
];

pub fn offset(positions: &Positions, Position { line, character }: Position) -> usize {
    positions.offset(editor::Position { line, column: character })
}

pub fn offsets(positions: &Positions, range: Range) -> std::ops::Range<usize> {
    let [start, end] = [range.start, range.end].map(|position| offset(positions, position));
    start.min(end)..start.max(end)
}

pub fn range(positions: &Positions, offsets: std::ops::Range<usize>) -> Range {
    let [start, end] = [offsets.start, offsets.end].map(|offset| positions.position(offset));
    Range::new(Position::new(start.line, start.column), Position::new(end.line, end.column))
}

/// An open file, read.
pub struct View<'a> {
    pub workspace: &'a Workspace,
    pub file: &'a OpenFile,
    pub document: Document<'a>,
}

impl<'a> View<'a> {
    pub fn new(workspace: &'a Workspace, file: &'a OpenFile) -> Self {
        Self { workspace, file, document: workspace.document(file) }
    }

    pub fn positions(&self) -> Positions<'_> {
        Positions::new(self.document.text())
    }

    pub fn location(&self, source: usize, offsets: std::ops::Range<usize>) -> Option<Location> {
        let positions = Positions::new(&self.document.sources.0[source].text);
        Some(Location::new(self.workspace.uri_of(self.file, &self.document, source)?, range(&positions, offsets)))
    }

    pub fn diagnostic(&self, problem: &Problem) -> Diagnostic {
        let related = problem.related.iter().filter_map(|(source, offsets, text)| {
            Some(DiagnosticRelatedInformation {
                location: self.location(*source, offsets.clone())?,
                message: text.clone(),
            })
        });
        Diagnostic {
            range: range(&self.positions(), problem.range.clone()),
            severity: Some(match problem.diagnostic.level() {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Advice => DiagnosticSeverity::INFORMATION,
            }),
            code: Some(NumberOrString::String(problem.diagnostic.code().into())),
            source: Some("gatewalk".into()),
            message: problem.text(),
            related_information: Some(related.collect()),
            ..Diagnostic::default()
        }
    }
}
