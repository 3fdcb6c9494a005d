//! Any bytes as input to a bundled ruleset, which the last byte picks.
#![no_main]

mod common;

use gatewalk::Ruleset;
use std::sync::LazyLock;

static RULESETS: LazyLock<Vec<Ruleset>> =
    LazyLock::new(|| Ruleset::bundled_names().map(|name| Ruleset::bundled(name).unwrap()).collect());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Some((&pick, input)) = bytes.split_last() {
        common::read_and_explain(&RULESETS[usize::from(pick) % RULESETS.len()], input);
    }
});
