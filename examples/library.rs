//! Uses gatewalk as a library: `cargo run --example library`.

use gatewalk::{Limits, Ruleset};

const RULES: &str = "
ruleset toll-road extends small-keys
tile swamp '~'  costs 5
";

fn main() -> miette::Result<()> {
    let heist = Ruleset::bundled("heist")?;
    for case in heist.cases("example.in", include_str!("heist/example.in").as_bytes()) {
        let case = case?;
        println!("heist, case {}: {}", case.number(), heist.solve(&case)?);
    }

    let variant = Ruleset::compile("toll-road.rules", RULES)?;
    let level = variant.case(["@~kDE", "...##"]).build()?;
    print!("\n{}", variant.explain(&level, Limits::default())?);

    // An error is a `miette::Diagnostic`, so it shows the rows at fault.
    if let Err(error) = variant.case(["@.?E"]).build() {
        println!("\n{:?}", miette::Report::new(error));
    }
    Ok(())
}
