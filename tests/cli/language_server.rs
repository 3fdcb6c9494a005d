//! `lsp`, as an editor would talk to it.

use crate::support::{Desk, within_patience};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value, json};
use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

struct Editor {
    desk: Desk,
    server: Child,
    replies: BufReader<ChildStdout>,
    folder: String,
}

fn in_an_editor(work: impl FnOnce(&mut Editor) + Send + 'static) {
    within_patience(|| {
        let desk = Desk::new();
        let mut server = desk.shell("exec gatewalk lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (replies, folder) = (BufReader::new(server.stdout.take().unwrap()), desk.ok("pwd -P").trim().into());
        let mut editor = Editor { desk, server, replies, folder };
        let parameters = json!({"capabilities": {}, "rootUri": editor.uri("")});
        assert!(editor.request("initialize", parameters).unwrap()["capabilities"].is_object());
        editor.notify("initialized", json!({}));
        work(&mut editor);
        editor.request("shutdown", Value::Null).unwrap();
        editor.notify("exit", Value::Null);
        assert!(editor.server.wait().unwrap().success());
    });
}

impl Editor {
    fn uri(&self, name: &str) -> String {
        format!("file://{}/{}", self.folder, name.replace(' ', "%20"))
    }

    fn notify(&mut self, method: &str, params: Value) {
        Message::from(Notification::new(method.into(), params)).write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Result<Value, String> {
        Message::from(Request::new(1.into(), method.into(), params))
            .write(self.server.stdin.as_mut().unwrap())
            .unwrap();
        loop {
            if let Message::Response(response) = Message::read(&mut self.replies).unwrap().unwrap() {
                return response.response_result.map_err(|error| error.message);
            }
        }
    }

    fn diagnostics(&mut self, name: &str) -> Vec<Value> {
        loop {
            if let Message::Notification(Notification { params, .. }) =
                Message::read(&mut self.replies).unwrap().unwrap()
                && params["uri"] == self.uri(name)
            {
                return params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    fn open(&mut self, name: &str, text: &str) -> Vec<Value> {
        let document = json!({"uri": self.uri(name), "languageId": "gatewalk", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
        self.diagnostics(name)
    }

    fn ask(&mut self, what: &str, name: &str, [line, character]: [u32; 2], more: Value) -> Result<Value, String> {
        let at = json!({"line": line, "character": character});
        let mut params =
            json!({"textDocument": {"uri": self.uri(name)}, "position": at, "range": {"start": at, "end": at}});
        params.as_object_mut().unwrap().extend(more.as_object().cloned().unwrap_or_default());
        self.request(&format!("textDocument/{what}"), params)
    }
}

fn range([line, start, end]: [u32; 3]) -> Value {
    json!({"start": {"line": line, "character": start}, "end": {"line": line, "character": end}})
}

#[test]
fn positions_count_utf_16_units() {
    in_an_editor(|editor| {
        let text = "\u{feff}ruleset 미로\r\ntile 열쇠방 '🔑'  gives 열쇠들, needs 열쇠듦\r\nstart at 열쇠방\r\nanswer most 열쇠들\r\n";
        let found = editor.open("my.rules", text);
        assert_eq!((&found[0]["code"], &found[0]["range"]), (&json!("rules::unknown-name"), &range([1, 32, 35])));
        let fixes = editor.ask("codeAction", "my.rules", [1, 0], json!({"context": {"diagnostics": []}})).unwrap();
        let edits = &fixes[0]["edit"]["changes"][editor.uri("my.rules")];
        assert_eq!(*edits, json!([{"range": range([1, 32, 35]), "newText": "열쇠들"}]));
        assert_eq!(editor.ask("definition", "my.rules", [3, 13], json!({})).unwrap()["range"], range([1, 21, 24]));
        assert_eq!(editor.ask("hover", "my.rules", [1, 16], json!({})).unwrap()["range"], range([1, 15, 20]));
        let tokens = editor.ask("semanticTokens/full", "my.rules", [0, 0], json!({})).unwrap();
        let places: Vec<&[Value]> =
            tokens["data"].as_array().unwrap().chunks(5).map(|token| &token[..3]).take(6).collect();
        assert_eq!(json!(places), json!([[0, 1, 7], [0, 8, 2], [1, 0, 4], [0, 5, 3], [0, 4, 4], [0, 6, 5]]));

        let change = json!({"range": range([1, 34, 35]), "text": "들"});
        let document = json!({"uri": editor.uri("my.rules"), "version": 2});
        editor.notify("textDocument/didChange", json!({"textDocument": document, "contentChanges": [change]}));
        assert_eq!(editor.diagnostics("my.rules"), [Value::Null; 0]);
        let words = editor.ask("completion", "my.rules", [2, 10], json!({})).unwrap();
        assert_eq!(words[0]["textEdit"], json!({"range": range([2, 9, 10]), "newText": "열쇠방"}));
    });
}

#[test]
fn definitions_and_renames_go_through_extends() {
    in_an_editor(|editor| {
        editor.desk.write("the base.rules", "ruleset base extends small-keys\ntile mud '~'  costs 3\n");
        editor.desk.write("other.rules", "ruleset other extends \"the base.rules\"\ngoal at mud\n");
        editor.desk.write("stranger.rules", "ruleset stranger extends small-keys\ntile mud '~'\n");
        editor.open("my.rules", "ruleset my extends \"the base.rules\"\ngoal at exit and not near mud\n");
        let mud = editor.ask("definition", "my.rules", [1, 27], json!({})).unwrap();
        assert_eq!(mud, json!({"uri": editor.uri("the base.rules"), "range": range([1, 5, 8])}));
        let exit = editor.ask("definition", "my.rules", [1, 9], json!({})).unwrap();
        let bundled = std::fs::read_to_string(&exit["uri"].as_str().unwrap()["file://".len()..]).unwrap();
        assert!(
            bundled
                .lines()
                .nth(exit["range"]["start"]["line"].as_u64().unwrap() as usize)
                .unwrap()
                .starts_with("tile exit")
        );

        let renamed = editor.ask("rename", "my.rules", [1, 27], json!({"newName": "bog"})).unwrap();
        let edit = |place: [u32; 3]| json!([{"range": range(place), "newText": "bog"}]);
        let expected = json!({
            editor.uri("my.rules"): edit([1, 26, 29]),
            editor.uri("the base.rules"): edit([1, 5, 8]),
            editor.uri("other.rules"): edit([1, 8, 11]),
        });
        assert_eq!(renamed["changes"], expected);
        assert!(editor.ask("prepareRename", "my.rules", [1, 9], json!({})).unwrap_err().contains("bundled"));

        // A parent counts as it is in the editor, saved or not.
        editor.open("the base.rules", "ruleset base extends small-keys\ntile mud '~'  costs nothing\n");
        let inherited = editor.diagnostics("my.rules");
        assert_eq!(inherited[0]["range"], range([0, 19, 35]));
        assert_eq!(inherited[0]["relatedInformation"][0]["location"]["range"], range([1, 20, 27]));
    });
}

#[test]
fn a_failing_test_is_a_diagnostic_and_an_endless_one_is_cut_short() {
    in_an_editor(|editor| {
        let failing =
            editor.open("a.rules", "ruleset a extends small-keys\ntest \"t\" {\n    | @.E\n    expect 3\n}\n");
        assert_eq!((&failing[0]["code"], &failing[0]["range"]), (&json!("test::failed"), &range([3, 4, 12])));
        let endless = "ruleset b\ntile floor 0\nanswer sum(a * b % 7 for a in 1..999999 for b in 1..999999)\ntest \"t\" {\n| 0\nexpect 3\n}\n";
        assert_eq!(editor.open("b.rules", endless)[0]["code"], "run::unknown");
        editor.notify("textDocument/didClose", json!({"textDocument": {"uri": editor.uri("b.rules")}}));
        assert_eq!(editor.diagnostics("b.rules"), [Value::Null; 0]);
    });
}

#[test]
fn it_formats_and_outlives_requests_that_make_no_sense() {
    in_an_editor(|editor| {
        editor.open("my.rules", "ruleset  my");
        let options = json!({"options": {"tabSize": 2, "insertSpaces": true}});
        let edits = editor.ask("formatting", "my.rules", [0, 0], options).unwrap();
        assert_eq!(edits, json!([{"range": range([0, 0, 11]), "newText": "ruleset my\n"}]));
        assert!(editor.ask("hover", "my.rules", [99, 99], json!({})).is_ok());
        assert!(editor.ask("hover", "closed.rules", [0, 0], json!({})).is_err());
        assert!(editor.request("textDocument/hover", json!(7)).is_err());
        assert!(editor.request("no/such", json!({})).is_err());
    });
}

#[test]
fn a_rename_heeds_children_anywhere_in_the_workspace() {
    in_an_editor(|editor| {
        let base = "ruleset base extends small-keys\nlet toll = 1\nanswer sum(toll for i in 1..3)\n";
        editor.desk.ok("mkdir -p base w/x/y/z");
        editor.desk.write("base/a.rules", base);
        editor
            .desk
            .write("w/x/y/z/b.rules", "ruleset b extends \"../../../../base/a.rules\"\nlet toll = j\nlet j = 9\n");
        editor.open("base/a.rules", base);
        let mut rename = |at, name| editor.ask("rename", "base/a.rules", at, json!({"newName": name}));
        assert!(rename([2, 20], "j").unwrap_err().contains("already has a meaning"));
        assert_eq!(rename([2, 20], "step").unwrap()["changes"].as_object().unwrap().len(), 1);
        let renamed = rename([1, 5], "fee").unwrap();
        assert_eq!(renamed["changes"][editor.uri("w/x/y/z/b.rules")][0]["range"], range([1, 4, 8]));
    });
}
