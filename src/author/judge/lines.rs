//! Compares outputs a line at a time.

/// The first line of a case's output on which the two sides differ.
#[derive(Clone, Debug)]
pub struct Mismatch {
    /// From 1.
    pub line: usize,
    pub ours: String,
    pub theirs: String,
}

/// What counts in a line.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Spacing {
    /// Only its words.
    Free,
    /// All but the spaces at its end.
    Exact,
}

impl Spacing {
    fn agrees(self, ours: &str, theirs: &str) -> bool {
        match self {
            Self::Free => ours.split_whitespace().eq(theirs.split_whitespace()),
            Self::Exact => ours.trim_end() == theirs.trim_end(),
        }
    }
}

pub fn is_blank(line: &str) -> bool {
    line.trim().is_empty()
}

/// Takes the next line that is not blank. It is empty at the end of the text.
pub fn next_line<'a>(text: &mut &'a str) -> &'a str {
    loop {
        let (line, rest) = text.split_once('\n').unwrap_or((text, ""));
        *text = rest;
        if !is_blank(line) || rest.is_empty() {
            return line.trim_end();
        }
    }
}

/// Reads as many lines of their output as ours has. Blank lines count on neither side.
pub fn read_past(ours: &str, theirs: &mut &str, spacing: Spacing) -> Option<Mismatch> {
    ours.lines().zip(1..).filter(|(ours, _)| !is_blank(ours)).find_map(|(ours, line)| {
        let theirs = next_line(theirs);
        (!spacing.agrees(ours, theirs)).then(|| Mismatch { line, ours: ours.into(), theirs: theirs.into() })
    })
}

/// Compares two whole texts. Only white space at the end of a line, or of a text, does not count.
pub fn compare(ours: &str, theirs: &str) -> Option<Mismatch> {
    let (mut ours, mut theirs) = (ours.lines(), theirs.lines());
    let pairs = std::iter::from_fn(|| match (ours.next(), theirs.next()) {
        (None, None) => None,
        (ours, theirs) => Some((ours.unwrap_or_default(), theirs.unwrap_or_default())),
    });
    let ((ours, theirs), line) = pairs.zip(1..).find(|((ours, theirs), _)| !Spacing::Exact.agrees(ours, theirs))?;
    Some(Mismatch { line, ours: ours.into(), theirs: theirs.into() })
}
