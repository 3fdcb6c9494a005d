//! Plurals of the names that a ruleset gives its tiles and items.
//!
//! An inflection library takes every word for an English count noun, and would write "3 fuels" and "3 schatzs". Here a
//! name in doubt stays as it was written.

/// Nouns that have no plural, or no other form for it.
const UNCHANGED: &str = "air armor armour blood bread cash cheese coal data dirt dust dynamite energy equipment fire fish \
    food fuel gold grain health heat honey ice iron junk light loot luck magic meat milk money mud oil ore oxygen paint \
    people power sand sheep silver snow steel strength time trash water weight wheat wood";

const IRREGULAR: [(&str, &str); 8] = [
    ("child", "children"),
    ("foot", "feet"),
    ("knife", "knives"),
    ("leaf", "leaves"),
    ("life", "lives"),
    ("man", "men"),
    ("mouse", "mice"),
    ("person", "people"),
];

/// Those of plurals, of participles, and of words that are more often not English.
const DOUBTFUL_ENDINGS: [&str; 14] = ["s", "a", "i", "o", "u", "z", "j", "q", "v", "ped", "ked", "ned", "sed", "ted"];

pub fn plural(name: &str) -> String {
    let noun = name.rsplit('_').next().unwrap_or(name);
    let is_plain_word = noun.len() >= 3 && name.is_ascii() && noun.bytes().all(|byte| byte.is_ascii_lowercase());
    let ends_in = |endings: &[&str]| endings.iter().any(|ending| noun.ends_with(ending));
    if !is_plain_word || ends_in(&DOUBTFUL_ENDINGS) || UNCHANGED.split(' ').any(|word| word == noun) {
        name.into()
    } else if let Some((_, several)) = IRREGULAR.iter().find(|(one, _)| *one == noun) {
        format!("{}{several}", &name[..name.len() - noun.len()])
    } else if ends_in(&["x", "ch", "sh"]) {
        format!("{name}es")
    } else if noun.ends_with('y') && !ends_in(&["ay", "ey", "oy", "uy"]) {
        format!("{}ies", &name[..name.len() - 1])
    } else {
        format!("{name}s")
    }
}

/// A name in the form that follows this number.
pub fn agreeing(name: &str, number: i64) -> String {
    if number == 1 { name.into() } else { plural(name) }
}

#[test]
fn only_english_count_nouns_change() {
    let changed = ["document", "key", "candy", "torch", "box", "spare_life", "seed"].map(plural);
    assert_eq!(changed, ["documents", "keys", "candies", "torches", "boxes", "spare_lives", "seeds"]);
    for name in
        ["keys", "fuel", "jet_fuel", "flipped", "鍵", "schlüssel", "schatz", "moneta", "hp", "key2", "Gem", "a_"]
    {
        assert_eq!(plural(name), name);
    }
}
