use super::ast::{File, Line, Statement, TestPart, Trivia, Written};
use super::parse;
use crate::diagnostic::Span;

const SAMPLE: &str = r##"# About the file.

ruleset sample  # on the header

  # About the wall.
tile wall '#' "\"#" needs (key + -1) > 0,  # first clause
    # between clauses

    costs 2 # last clause
tile bad ~ gives key, # in a bad line
    blocks
tile mud '~' costs 2, # after a stray comma
print "a {{ # {answer + 1}" else "é"
input { # opening
    # inside
    line height in 1..9, width
    grud
    # before the brace
} # closing
test "t" {
    | #., '

    expect maybe
}
# The end."##;

fn all_written(file: &File) -> Vec<&Written> {
    let mut all = Vec::new();
    for Line { node, written, .. } in &file.statements {
        all.push(written);
        all.extend(node.input_parts().iter().map(|part| &part.written));
        if let Statement::Test(test) = node {
            all.extend(test.parts.iter().map(|part| &part.written));
        }
    }
    all
}

fn span_of(trivia: &Trivia) -> Span {
    let (Trivia::Blank(span) | Trivia::Comment(span) | Trivia::CodeFence(span)) = trivia;
    *span
}

/// Checks that the tree holds each character of `text` but white space once, in order.
fn assert_lossless(text: &str) {
    let file = parse(text, 0).file;
    let mut spans = Vec::new();
    for written in all_written(&file) {
        spans.extend(written.above.iter().map(span_of));
        let mut within = [&written.tokens[..], &written.comments].concat();
        within.sort();
        spans.extend(within);
    }
    spans.extend(file.trailer.iter().map(span_of));
    let mut position = 0;
    for span in spans {
        assert!(position <= span.start, "{span:?} overlaps in {text}");
        assert_eq!(text[position..span.start].trim(), "", "lost from {text}");
        position = span.end;
    }
    assert_eq!(text[position..].trim(), "", "lost from {text}");
}

#[test]
fn the_tree_loses_nothing_whichever_character_is_missing() {
    assert_lossless(SAMPLE);
    assert_lossless(&format!("```rules\n{SAMPLE}\n```\n"));
    assert_lossless(&SAMPLE.repeat(20));
    for (offset, symbol) in SAMPLE.char_indices() {
        assert_lossless(&SAMPLE[..offset]);
        assert_lossless(&[&SAMPLE[..offset], &SAMPLE[offset + symbol.len_utf8()..]].concat());
    }
}

#[test]
fn comments_and_blank_lines_belong_to_their_lines() {
    let file = parse(SAMPLE, 0).file;
    let text = |span: Span| &SAMPLE[span.start..span.end];
    let texts = |spans: &[Span]| spans.iter().map(|&span| text(span)).collect::<Vec<_>>();
    let trivia = |lines: &[Trivia]| lines.iter().map(|line| text(span_of(line))).collect::<Vec<_>>();
    let [header, wall, bad, mud, _, input, test] = &file.statements[..] else { panic!("{file:#?}") };

    assert!(matches!(header.written.above[..], [Trivia::Comment(_), Trivia::Blank(_)]));
    assert_eq!(texts(&header.written.comments), ["# on the header"]);
    assert_eq!(trivia(&wall.written.above), ["", "# About the wall."]);
    assert_eq!(texts(&wall.written.comments), ["# first clause", "# between clauses", "# last clause"]);
    assert_eq!(texts(&wall.written.tokens).join(" "), r##"tile wall '#' "\"#" needs ( key + -1 ) > 0 , costs 2"##);
    assert_eq!(texts(&bad.written.comments), ["# in a bad line"]);
    assert_eq!(text(mud.span), "tile mud '~' costs 2,");
    assert_eq!(texts(&mud.written.comments), ["# after a stray comma"]);

    let closing = &input.node.input_parts()[2].written;
    assert_eq!(trivia(&closing.above), ["# before the brace"]);
    assert_eq!(texts(&closing.comments), ["# closing"]);
    let Statement::Test(test) = &test.node else { panic!("{test:?}") };
    assert!(matches!(test.parts[0].node, TestPart::Row(cells) if text(cells) == "#., '"));
    assert!(matches!(test.parts[1].node, TestPart::Broken));
    assert_eq!(trivia(&test.parts[1].written.above), [""]);
    assert_eq!(trivia(&file.trailer), ["# The end."]);
}
