//! The rulesets that are built into the binary, one for each folder of `examples/`.

/// Names and sources, in order of name.
pub const RULESETS: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/bundled.rs"));

pub fn source(name: &str) -> Option<&'static str> {
    RULESETS.iter().find(|(known, _)| *known == name).map(|&(_, source)| source)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    RULESETS.iter().map(|&(name, _)| name)
}

/// The comment on the first line of any rules.
pub fn summary(source: &str) -> &str {
    source.lines().next().and_then(|line| line.strip_prefix('#')).unwrap_or_default().trim()
}
