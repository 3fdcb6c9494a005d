//! Every limit on what gatewalk reads. Each has its own diagnostic, and docs/running.md lists them.

/// Cells in one case. A cell's index then fits in 32 bits.
pub const MAX_CELLS: u64 = 1_000_000_000;

/// Cells in a map from an editor, and bytes in each of its files. It is read whole.
pub const MAX_MAP_CELLS: u64 = 25_000_000;
/// See [`MAX_MAP_CELLS`].
pub const MAX_MAP_BYTES: u64 = 256 << 20;

/// Bytes in one rules file.
pub const MAX_RULES_BYTES: usize = 1 << 20;

/// Brackets and prefix operators around any part of an expression. It bounds every recursion over one.
pub const MAX_NESTING: usize = 64;

/// Operands and operators that all the uses of `let`, `next` and `on` come to when they are spelt out.
pub const MAX_EXPANDED_SIZE: usize = 1 << 20;

/// Operators above any operand of an expression that is spelt out. No expression that is written out whole has more.
pub const MAX_EXPANDED_DEPTH: usize = 8 * MAX_NESTING;

/// Numbers in a tile that has `matching`.
pub const MAX_MATCHED_NUMBERS: u32 = 1 << 16;

/// Rulesets in one chain of `extends`.
pub const MAX_ANCESTORS: usize = 64;

/// Bytes in a line, unless it is a grid row with nothing wrong so far. It ends a stream that has no line ends.
pub const MAX_LINE_BYTES: usize = 16 << 20;

/// What each cell adds to the bytes that its line may have. It ends a row that is nearly all white space or brackets.
pub const MAX_BYTES_PER_CELL: usize = 32;

/// Memory that reading may take beside the cells before it draws on the allowance.
pub const FREE_READING_BYTES: usize = 4 << 20;

/// Blank lines in a row. It ends a stream of nothing else.
pub const MAX_BLANK_LINES: usize = 1_000_000;

/// Errors reported for one file, and likewise warnings.
pub const MAX_REPORTED: usize = 20;

/// How far past its first error a file is read in search of more, so that an endless stream still gets its report.
pub const MAX_BYTES_AFTER_ERROR: u64 = 128 << 20;
/// See [`MAX_BYTES_AFTER_ERROR`].
pub const MAX_LINES_AFTER_ERROR: u64 = 1_000_000;
