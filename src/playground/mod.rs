//! What the page in `web/` calls, once the library is built as WebAssembly: a request in JSON, and a reply in JSON.
//!
//! `web/src/protocol.ts` has the same types. They are no part of the library's interface, since the two are built together.

mod levels;
mod playing;
mod solving;
mod writing;

use crate::compile::{Rules, bundled};
use crate::diagnostic::Error;
use crate::report::json;
use crate::support::Allowance;
use levels::Level;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::time::Duration;
use wasm_bindgen::prelude::wasm_bindgen;

/// For each search. A page may be on a phone.
const MEMORY: usize = 512 << 20;
const TIME: Duration = Duration::from_secs(10);

/// What diagnostics call the two texts.
const RULES_NAME: &str = "rules";
const GRID_NAME: &str = "grid";

#[derive(Deserialize)]
#[serde(tag = "ask", rename_all = "camelCase")]
enum Request {
    Rulesets,
    Analyse { rules: String },
    Complete { rules: String, at: usize },
    Hover { rules: String, at: usize },
    Format { rules: String },
    Import { rules: String, name: String, text: String },
    Export { rules: String, level: Level },
    Generate { rules: String, wish: levels::Wish },
    Answer { rules: String, level: Level },
    Explain { rules: String, level: Level },
    Picture { rules: String, level: Level },
    Softlock { rules: String, level: Level },
    Test { rules: String },
    Play { rules: String, level: Level },
    Press { key: crate::author::play::Key },
}

type Reply = Result<Value, Error>;

/// Gives `{"ok": …}`, or `{"problems": […]}` with diagnostics as `--format json` has them.
#[wasm_bindgen]
#[allow(unsafe_code, reason = "the export is generated")]
pub fn ask(request: &str) -> String {
    let request = serde_json::from_str(request).expect("the page sends only what `protocol.ts` allows");
    match answer(request) {
        Ok(value) => json!({ "ok": value }),
        Err(error) => json!({ "problems": problems(&error) }),
    }
    .to_string()
}

fn answer(request: Request) -> Reply {
    let compiled = |text: &str| Rules::compile(RULES_NAME, text);
    match request {
        Request::Rulesets => {
            let all = bundled::RULESETS
                .iter()
                .map(|(name, source)| json!({ "name": name, "summary": bundled::summary(source), "source": source }));
            Ok(all.collect())
        }
        Request::Analyse { rules } => Ok(writing::analyse(&rules)),
        Request::Complete { rules, at } => Ok(writing::complete(&rules, at)),
        Request::Hover { rules, at } => Ok(writing::hover(&rules, at)),
        Request::Format { rules } => Ok(crate::compile::formatted(RULES_NAME, rules.as_bytes())?.into()),
        Request::Import { rules, name, text } => levels::import(&compiled(&rules)?, &name, text.as_bytes()),
        Request::Export { rules, level } => levels::export(&compiled(&rules)?, &level),
        Request::Generate { rules, wish } => levels::generate(&compiled(&rules)?, &wish),
        Request::Answer { rules, level } => solving::answer(&compiled(&rules)?, &level),
        Request::Explain { rules, level } => solving::explain(&compiled(&rules)?, &level),
        Request::Picture { rules, level } => solving::picture(&compiled(&rules)?, &level),
        Request::Softlock { rules, level } => solving::softlock(&compiled(&rules)?, &level),
        Request::Test { rules } => solving::test(&compiled(&rules)?),
        Request::Play { rules, level } => playing::begin(&compiled(&rules)?, &level),
        Request::Press { key } => playing::press(key),
    }
}

fn allowance() -> Allowance {
    Allowance::new(MEMORY, Some(TIME))
}

fn problems(error: &Error) -> Value {
    error.diagnostics().iter().map(|diagnostic| value(json::diagnostic(diagnostic))).collect()
}

fn value(data: impl Serialize) -> Value {
    serde_json::to_value(data).expect("it has only strings for keys")
}
