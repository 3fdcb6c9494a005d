//! Maps from Tiled and LDtk.

use crate::support::{Desk, Run};
use base64::Engine;
use serde_json::{Value, json};
use std::io::Write;

const RULES: &str =
    "ruleset my\ntile floor '.'\ntile wall '#'\ntile key 'a'..'c' '<'\nlet k = 0\nprint \"{grid}\\n{k}\"\n";

const TSX: &str = r#"<tileset name="t" tilewidth="16" tileheight="16"><image source="t.png"/><tile id="0" type="wall"/><tile id="1" class="key">
<properties><property name="glyph" value="&lt;"/></properties></tile><tile id="2" type="floor"/></tileset>"#;

fn tsj() -> Value {
    let key = json!({"id": 1, "class": "key", "properties": [{"name": "glyph", "value": "<"}]});
    json!({"tiles": [{"id": 0, "type": "wall"}, key, {"id": 2, "type": "floor"}]})
}

fn run(name: &str, map: &str) -> Run {
    let desk = Desk::new();
    desk.write("my.rules", RULES).write("t.tsx", TSX).write("t.tsj", tsj().to_string()).write(name, map);
    desk.write(
        "key.tx",
        r#"<template><tileset firstgid="1" source="t.tsx"/><object gid="2" width="16" height="16"/></template>"#,
    );
    desk.write("key.tj", json!({"object": {"type": "key", "width": 32, "height": 16}}).to_string());
    desk.write("self.tx", r#"<template><object template="self.tx"/></template>"#);
    desk.sh(&format!("gatewalk run -r my.rules {name}"))
}

/// The rows with a slash between, and then `k`.
fn grid(name: &str, map: &str) -> String {
    let run = run(name, map);
    assert_eq!((run.code, run.err.as_str()), (0, ""), "{map}");
    run.out.trim_end().replace('\n', "/")
}

fn tmx(attributes: &str, tileset: &str, body: &str) -> String {
    format!(
        r#"<map version="1.10" orientation="orthogonal" width="3" height="2" tilewidth="16" tileheight="16" {attributes}>
        <tileset firstgid="1" source="{tileset}"/>{body}</map>"#
    )
}

fn tmj(is_infinite: bool, tileset: &str, layers: Value) -> String {
    let tilesets = json!([{"firstgid": 1, "source": tileset}]);
    json!({"width": 3, "height": 2, "tilewidth": 16, "tileheight": 16, "infinite": is_infinite, "tilesets": tilesets, "layers": layers})
        .to_string()
}

fn csv_layer(tiles: &str) -> String {
    format!(r#"<layer name="Ground" width="3" height="2"><data encoding="csv">{tiles}</data></layer>"#)
}

fn packed(tiles: &[u32], compression: &str) -> String {
    let bytes: Vec<u8> = tiles.iter().flat_map(|tile| tile.to_le_bytes()).collect();
    let mut packed = Vec::new();
    let level = flate2::Compression::default();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut packed, level).write_all(&bytes).unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut packed, level).write_all(&bytes).unwrap(),
        "zstd" => packed = zstd::encode_all(&bytes[..], 0).unwrap(),
        _ => packed = bytes,
    }
    base64::prelude::BASE64_STANDARD.encode(packed)
}

#[test]
fn every_packing_and_tileset_reads_alike_flipped_or_not() {
    let tiles = [1, 0, 0x8000_0002, 0xe000_0001, 3, 0x4000_0001];
    for tileset in ["t.tsx", "t.tsj"] {
        let csv = csv_layer(&tiles.map(|tile| tile.to_string()).join(",\n"));
        assert_eq!(grid("m.tmx", &tmx("", tileset, &csv)), "#.</#.#/0");
        assert_eq!(grid("M.TMJ", &tmj(false, tileset, json!([{"width": 3, "height": 2, "data": tiles}]))), "#.</#.#/0");
        for compression in ["", "zlib", "gzip", "zstd"] {
            let data = packed(&tiles, compression);
            let attribute =
                if compression.is_empty() { String::new() } else { format!("compression=\"{compression}\"") };
            let layer =
                format!(r#"<layer width="3" height="2"><data encoding="base64" {attribute}> {data} </data></layer>"#);
            assert_eq!(grid("m.tmx", &tmx("", tileset, &layer)), "#.</#.#/0");
            let layers = json!([{"width": 3, "height": 2, "data": data, "compression": compression}]);
            assert_eq!(grid("m.tmj", &tmj(false, tileset, layers)), "#.</#.#/0");
        }
    }
}

#[test]
fn later_layers_lie_over_earlier_ones_through_groups_and_offsets() {
    let group =
        format!(r#"<group offsetx="16" visible="0"><group offsety="3">{}</group></group>"#, csv_layer("3,2,0,9,0,0"));
    let properties = r#"<properties><property name="k" type="int" value="7"/></properties>"#;
    let body = format!("{properties}{}{group}", csv_layer("1,1,1,1,1,1"));
    assert_eq!(grid("m.tmx", &tmx("", "t.tsx", &body)), "#.</###/7");
    let layer = |data: [u32; 6]| json!({"width": 3, "height": 2, "data": data});
    let group = json!({"offsetx": 16, "layers": [{"offsety": 3, "layers": [layer([3, 2, 0, 9, 0, 0])]}]});
    assert_eq!(grid("m.tmj", &tmj(false, "t.tsx", json!([layer([1; 6]), group]))), "#.</###/0");
}

#[test]
fn an_infinite_map_is_as_large_as_what_is_on_it() {
    let chunk = |x: i32, tiles: &str| format!(r#"<chunk x="{x}" y="-2" width="2" height="2">{tiles}</chunk>"#);
    let layer = format!(
        r#"<layer width="3" height="2"><data encoding="csv">{}{}</data></layer>"#,
        chunk(-2, "0,0,0,1"),
        chunk(2, "2,0,0,0")
    );
    assert_eq!(grid("m.tmx", &tmx("infinite=\"1\"", "t.tsx", &layer)), "...</#.../0");
    let chunk = |x: i32, data: [u32; 4]| json!({"x": x, "y": -2, "width": 2, "height": 2, "data": data});
    let map = |far: i32| tmj(true, "t.tsx", json!([{"chunks": [chunk(-2, [0, 0, 0, 1]), chunk(far, [2, 0, 0, 0])]}]));
    assert_eq!(grid("m.tmj", &map(2)), "...</#.../0");
    assert!(run("m.tmj", &map(2_000_000_000)).err.contains("input::too-large"));
}

#[test]
fn an_object_lies_on_the_cells_whose_middles_it_covers() {
    let glyph = r#"<properties><property name="glyph" value="b"/></properties>"#;
    let corners = json!([{"x": 0, "y": 0}, {"x": 40, "y": 0}, {"x": 0, "y": 40}]);
    let cases = [
        (
            r#"type="wall" x="16" y="0" width="32" height="32">"#.into(),
            json!({"type": "wall", "x": 16, "width": 32, "height": 32}),
            ".##/.##",
        ),
        (
            r#"type="Key" x="47" y="17"><point/>"#.into(),
            json!({"class": "Key", "x": 47, "y": 17, "point": true}),
            ".../..a",
        ),
        (
            r#"gid="2" x="16" y="32" width="16" height="24">"#.into(),
            json!({"gid": 2, "x": 16, "y": 32, "width": 16, "height": 24}),
            ".../.<.",
        ),
        (
            r#"gid="1" x="16" y="0" width="16" height="16" rotation="90">"#.into(),
            json!({"gid": 1, "x": 16, "rotation": 90}),
            ".#./...",
        ),
        (
            r#"type="wall"><polygon points="0,0 40,0 0,40"/>"#.into(),
            json!({"type": "wall", "polygon": corners}),
            "##./#..",
        ),
        (
            format!(r#"template="key.tx" x="32" y="16">{glyph}"#),
            json!({"template": "key.tx", "x": 32, "y": 16, "properties": [{"name": "glyph", "value": "b"}]}),
            "..b/...",
        ),
        (r#"type="key" y="16" width="32" height="16">"#.into(), json!({"template": "key.tj", "y": 16}), ".../aa."),
    ];
    for (xml, json, expected) in cases {
        let layer = format!(r#"<objectgroup><object name="a note" x="900"/><object {xml}</object></objectgroup>"#);
        assert_eq!(grid("m.tmx", &tmx("", "t.tsx", &layer)), format!("{expected}/0"), "{xml}");
        assert_eq!(grid("m.tmj", &tmj(false, "t.tsx", json!([{"objects": [json]}]))), format!("{expected}/0"), "{xml}");
    }
}

#[test]
fn a_broken_map_gets_an_error_that_names_the_cause() {
    let objects =
        |object: &str| tmx("", "t.tsx", &format!(r#"<objectgroup name="Things"><object {object}/></objectgroup>"#));
    let cases = [
        (tmx("", "t.tsx", &csv_layer("1,1,1")), "it has 3 cells"),
        (tmx("", "t.tsx", &csv_layer("1,1,1,1,1,1,1")), "more than the 6"),
        (tmx("", "t.tsx", &csv_layer("")), "it has 0 cells"),
        (tmx("", "t.tsx", &csv_layer("9,9,9,9,9,9")), "nothing on the map has any class"),
        (tmx("", "gone.tsx", ""), "cannot read gone.tsx"),
        (tmx("", "t.tsx", &"<group>".repeat(100_000)), "nest too deep"),
        (objects(r#"template="self.tx""#), "refers to itself"),
        (objects(r#"type="wal" x="20" y="20""#), "in the layer `Things` at x 1, y 1 (row 2, column 2)"),
        (objects(r#"type="wal""#), "did you mean `wall`?"),
        (objects(r#"type="wall" x="-20""#), "off the map"),
        (objects(r#"type="wall" x="160"><polyline points="0,0 64,0 64,64"/></object><object"#), "off the map"),
        (objects(r#"type="wall" width="1e30" height="1e30""#), "too large"),
        (String::new(), "map::malformed"),
    ];
    for (map, cause) in cases {
        let run = run("m.tmx", &map);
        assert!(run.code == 1 && run.err.contains(cause), "{cause}: {run:?}");
    }
    for name in ["m.tmj", "m.ldtk"] {
        assert!(run(name, "{\"width\": 3,\n,").err.contains("line 2"));
    }
}

fn ldtk_level(name: &str, values: [u32; 6], entities: Value) -> Value {
    let layer = |name: &str, sort: &str| json!({"__identifier": name, "__type": sort, "__cWid": 3, "__cHei": 2, "__gridSize": 16, "layerDefUid": 1});
    let (mut things, mut ground) = (layer("Things", "Entities"), layer("Ground", "IntGrid"));
    (things["entityInstances"], ground["intGridCsv"]) = (entities, json!(values));
    let fields = json!([{"__identifier": "K", "__value": values[0]}]);
    json!({"identifier": name, "fieldInstances": fields, "layerInstances": [things, layer("Moss", "Tiles"), ground]})
}

#[test]
fn each_ldtk_level_is_a_case_wherever_it_is_kept() {
    let key = |name: &str| {
        let fields = json!([{"__identifier": "Glyph", "__value": "c"}]);
        json!([{"__identifier": name, "px": [24, 32], "__pivot": [0.5, 1], "width": 20, "height": 22, "fieldInstances": fields}])
    };
    let defs = json!({"layers": [{"uid": 1, "intGridValues": [{"value": 1, "identifier": "WALL"}, {"value": 2, "identifier": null}]}]});
    let (first, second) = (ldtk_level("One", [1; 6], key("Key")), ldtk_level("Two", [0, 1, 2, 0, 0, 1], json!([])));
    let both = "###/#c#/1/.#./..#/0";
    assert_eq!(grid("p.ldtk", &json!({"defs": defs, "levels": [first, second]}).to_string()), both);
    let worlds = json!([{"levels": [first]}, {"levels": [second]}]);
    assert_eq!(grid("p.ldtk", &json!({"defs": defs, "levels": [], "worlds": worlds}).to_string()), both);

    let desk = Desk::new();
    let apart = json!({"identifier": "Two", "externalRelPath": "p/Two.ldtkl", "layerInstances": null});
    desk.ok("mkdir -p game/p");
    desk.write("my.rules", RULES).write("game/p.ldtk", json!({"defs": defs, "levels": [first, apart]}).to_string());
    desk.write("game/p/Two.ldtkl", second.to_string());
    assert_eq!(desk.ok("gatewalk run -r my.rules --set k=5 game/p.ldtk"), "###\n#c#\n5\n.#.\n..#\n5\n");
    assert_eq!(desk.sh("gatewalk check -r my.rules --format json game/p.ldtk").codes(), ["map::no-class"]);
    desk.write("game/p/Two.ldtkl", ldtk_level("Two", [1; 6], key("Keys")).to_string());
    let run = desk.sh("gatewalk run -r my.rules --format json game/p.ldtk");
    let error = &run.records()[1];
    assert_eq!((&error["case"], &error["cell"]), (&json!(2), &json!([2, 2])));
    assert!(error["message"].as_str().unwrap().contains("the layer `Things` of `Two`"));
}

#[test]
fn a_file_named_json_is_a_map_only_if_an_editor_saved_it() {
    let map = tmj(
        false,
        "t.tsj",
        json!([{"type": "tilelayer", "name": "Ground", "width": 3, "height": 2, "data": [1, 0, 0, 0, 0, 1]}]),
    );
    assert_eq!(grid("m.json", &map), grid("m.tmj", &map));
    assert_eq!(Desk::new().ok("echo '[[1,0,1]]' > g.json && gatewalk run -r islands g.json"), "2\n");
}

#[test]
fn a_map_that_lacks_a_start_or_a_goal_is_told_of_classes() {
    for (present, missing) in [("exit", "start"), ("start", "exit")] {
        let objects =
            format!(r#"<objectgroup><object type="{present}"/><object name="{missing}" x="20"/></objectgroup>"#);
        let run = Desk::new()
            .write("t.tsx", TSX)
            .write("m.tmx", tmx("", "t.tsx", &objects))
            .sh("gatewalk check -r small-keys m.tmx");
        assert!(run.err.contains(&format!("class (not its name) is `{missing}`")), "{run:?}");
    }
}

#[test]
fn an_object_that_has_a_tile_of_its_own_has_that_tiles_class_and_not_its_templates() {
    let object = json!({"template": "key.tx", "gid": 1, "x": 16, "y": 16});
    let in_xml = r#"<objectgroup><object template="key.tx" gid="1" x="16" y="16"/></objectgroup>"#;
    let in_json = grid("m.tmj", &tmj(false, "t.tsx", json!([{"objects": [object]}])));
    assert!(in_json.starts_with(".#./..."), "{in_json}");
    assert_eq!(in_json, grid("m.tmx", &tmx("", "t.tsx", in_xml)));
}

#[test]
fn a_property_sets_one_name_and_an_unset_colour_is_passed_over() {
    let properties =
        r#"<properties><property name="n" value="7"/><property name="c" type="color" value=""/></properties>"#;
    let desk = Desk::new();
    desk.write("t.tsx", TSX).write("m.tmx", tmx("", "t.tsx", &format!("{properties}{}", csv_layer("1,1,1,1,1,1"))));
    desk.write("my.rules", "ruleset my\ntile wall '#'\nlet n = 1\nlet N = 2\nanswer 100 * n + N\n");
    assert_eq!(desk.ok("gatewalk run -r my.rules m.tmx"), "702\n");
}

#[test]
fn an_isometric_object_stands_on_the_same_cell_however_it_is_aligned() {
    for (alignment, x, y) in [("unspecified", 48, 16), ("topleft", 24, 8), ("top", 32, 0), ("bottomleft", 40, 24)] {
        let tileset = json!({"firstgid": 1, "objectalignment": alignment, "tiles": [{"id": 0, "type": "wall"}]});
        let layers = json!([{"objects": [{"gid": 1, "x": x, "y": y, "width": 32, "height": 16}]}]);
        let map = json!({"orientation": "isometric", "width": 3, "height": 2, "tilewidth": 32, "tileheight": 16, "tilesets": [tileset], "layers": layers});
        assert!(grid("m.tmj", &map.to_string()).starts_with("..#/..."), "{alignment}");
    }
}

#[test]
fn a_coarse_layer_may_overhang_its_level() {
    let mut level = ldtk_level("One", [0; 6], json!([]));
    level["layerInstances"][1] = json!({
        "__identifier": "Big", "__type": "IntGrid", "__cWid": 2, "__cHei": 1, "__gridSize": 32, "layerDefUid": 1, "intGridCsv": [0, 1]
    });
    let defs = json!({"layers": [{"uid": 1, "intGridValues": [{"value": 1, "identifier": "wall"}]}]});
    assert_eq!(grid("p.ldtk", &json!({"defs": defs, "levels": [level]}).to_string()), "..#/..#/0");
}
