//! Small helpers for wording a message, and for making a user's text safe to show.

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;
use unicode_normalization::UnicodeNormalization;
use unicode_width::UnicodeWidthChar;

/// Characters that look alike have the same skeleton; see `build/main.rs`.
static SKELETONS: LazyLock<HashMap<char, &str>> = LazyLock::new(|| {
    let lines = include_str!(concat!(env!("OUT_DIR"), "/skeletons.txt")).lines().map(str::chars);
    lines.filter_map(|mut line| Some((line.next()?, line.as_str()))).collect()
});

/// Whether a character could command a terminal or reorder the text around it.
pub fn is_unsafe(symbol: char) -> bool {
    symbol.is_control()
        || matches!(symbol, '\u{ad}' | '\u{61c}' | '\u{180e}' | '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}')
        || matches!(symbol, '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{fff9}'..='\u{fffb}' | '\u{fffe}' | '\u{ffff}' | '\u{e0000}'..='\u{e007f}')
}

pub fn is_invisible(symbol: char) -> bool {
    is_unsafe(symbol) || symbol.width() == Some(0)
}

/// Writes unsafe characters as escapes.
pub fn clean(text: &str) -> String {
    let mut cleaned = String::with_capacity(text.len());
    for symbol in text.chars() {
        if is_unsafe(symbol) { cleaned.extend(symbol.escape_unicode()) } else { cleaned.push(symbol) }
    }
    cleaned
}

/// As [`clean`], for text that may have several lines.
pub fn clean_lines(text: &str) -> String {
    text.split('\n').map(clean).collect::<Vec<_>>().join("\n")
}

/// A user's text in backticks: cleaned, and cut if long.
pub fn quote(text: impl std::fmt::Display) -> String {
    quote_within(text, 48)
}

/// As [`quote`], cut after so many characters.
pub fn quote_within(text: impl std::fmt::Display, longest: usize) -> String {
    let text = text.to_string();
    match text.char_indices().nth(longest) {
        Some((end, _)) => format!("`{}…`", clean(&text[..end])),
        None => format!("`{}`", clean(&text)),
    }
}

/// A character, with its Unicode name unless it is plain ASCII.
pub fn describe(symbol: char) -> String {
    let name = match symbol {
        '!'..='~' => return quote(symbol),
        ' ' => return "a space".into(),
        '\t' => return "a tab".into(),
        '\0' => "NULL".into(),
        '\u{7}' => "BELL".into(),
        '\u{8}' => "BACKSPACE".into(),
        '\u{1a}' => "SUBSTITUTE (Ctrl-Z)".into(),
        '\u{1b}' => "ESCAPE".into(),
        '\u{7f}' => "DELETE".into(),
        _ if crate::support::IN_PLAYGROUND => String::new(),
        _ => unicode_names2::name(symbol).map_or(String::new(), |name| name.to_string()),
    };
    let point = format!("U+{:04X} {name}", symbol as u32);
    let point = point.trim_end();
    if symbol.is_control() {
        format!("the control character {point}")
    } else if is_invisible(symbol) || symbol.is_whitespace() {
        format!("the invisible character {point}")
    } else {
        format!("`{symbol}` ({point})")
    }
}

/// The first of `candidates` that `symbol` could be taken for.
pub fn look_alike(symbol: char, candidates: impl IntoIterator<Item = char>) -> Option<char> {
    let outline = |symbol: char| {
        symbol
            .nfkc()
            .map(|part| SKELETONS.get(&part).map_or(part.to_string(), |&skeleton| skeleton.into()))
            .collect::<String>()
    };
    // Word processors make these swaps, though the two do not look the same.
    let typed = match symbol {
        '…' | '·' | '。' | '•' => '.',
        '—' | '–' => '-',
        '×' | '★' | '✱' => '*',
        _ => symbol.nfkc().next().unwrap_or(symbol),
    };
    let candidates: Vec<char> = candidates.into_iter().filter(|&candidate| candidate != symbol).take(4096).collect();
    if candidates.contains(&typed) {
        return Some(typed);
    }
    let wanted = outline(symbol);
    candidates.into_iter().find(|&other| outline(other) == wanted)
}

/// The candidate that `word` is most likely a slip for.
pub fn closest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    /// Characters in the longest word worth comparing, since edit distance is quadratic.
    const LONGEST: usize = 64;
    let word = word.to_lowercase();
    let length = word.chars().count();
    let plausible = |candidate: &'a str| {
        if length > LONGEST || candidate.len() > LONGEST * 4 {
            return None;
        }
        let lower = candidate.to_lowercase();
        let distance = strsim::osa_distance(&word, &lower);
        let is_typo = distance <= length.max(3) / 3 && distance < length;
        let is_part = length.min(lower.len()) >= 4 && (lower.contains(&word) || word.starts_with(&lower));
        if is_typo || is_part { Some((distance, candidate)) } else { None }
    };
    candidates.into_iter().filter_map(plausible).min_by_key(|&(distance, _)| distance).map(|(_, candidate)| candidate)
}

/// "did you mean `floor`?", if `word` is close to one of `candidates`.
pub fn did_you_mean<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(word, candidates).map(|known| format!("did you mean {}?", quote(known)))
}

/// Why the system refused, without its error number.
pub fn system_reason(error: &std::io::Error) -> String {
    error.to_string().split(" (os error").next().unwrap_or_default().into()
}

/// "1 row", "2 rows".
pub fn count(number: impl std::fmt::Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// "a, b or c", cut short if it would be long.
pub fn list(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    const LONGEST: usize = 12;
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > LONGEST {
        let hidden = items.len() - (LONGEST - 1);
        items.splice(LONGEST - 1.., [format!("{hidden} more")]);
    }
    match items.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}

/// Glyphs as a rules file would list them: `'a'..'z' '_'`.
pub fn glyph_list(symbols: impl IntoIterator<Item = char>) -> String {
    glyph_ranges(symbols.into_iter().map(|symbol| symbol..=symbol))
}

/// As [`glyph_list`], for ranges of glyphs.
pub fn glyph_ranges(ranges: impl IntoIterator<Item = RangeInclusive<char>>) -> String {
    const MOST_RUNS: usize = 8;
    let mut runs: Vec<(char, char)> = Vec::new();
    for (start, end) in ranges.into_iter().map(RangeInclusive::into_inner) {
        match runs.last_mut() {
            Some((_, last)) if *last as u32 + 1 == start as u32 => *last = end,
            _ => runs.push((start, end)),
        }
    }
    let written = |symbol: char| match symbol {
        '\'' | '\\' => format!("'\\{symbol}'"),
        _ => format!("'{}'", clean(&symbol.to_string())),
    };
    let shown = runs.iter().take(MOST_RUNS).map(|&(first, last)| match last as u32 - first as u32 {
        0 => written(first),
        1 => format!("{} {}", written(first), written(last)),
        _ => format!("{}..{}", written(first), written(last)),
    });
    let shown = shown.collect::<Vec<_>>().join(" ");
    if runs.len() > MOST_RUNS { shown + " …" } else { shown }
}
