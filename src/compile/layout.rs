//! Lowers the `input` block.

use super::lower::{Declaration, Lowering, Meaning};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Aspect, Bounds, Field, Framing, GridStyle, InputId, Layout, Part, Term};
use crate::syntax::ast::{self, InputPart, Keyword, Line, Name, Spanned, Statement};
use rustc_hash::FxHashMap;

/// What `line holding` needs to know of one item's pickups.
#[derive(Clone, Copy)]
enum Pickups {
    Absent,
    Constant,
    /// The first that depends on the play.
    Varying(Span),
}

/// The input names that reading `name` gives a value.
fn names_set_by(name: &str) -> Vec<&str> {
    if name == "size" { vec!["size", "height", "width"] } else { vec![name] }
}

impl<'a> Lowering<'a> {
    pub fn declare_inputs(&mut self, statements: &[&'a Line<Statement>]) {
        let mut read = FxHashMap::default();
        for part in statements.iter().flat_map(|statement| statement.node.input_parts()) {
            let InputPart::Numbers(fields) = &part.node else { continue };
            for field in fields {
                self.check_read_once(&field.name, &mut read);
                self.declare_input(&field.name);
            }
        }
    }

    fn check_read_once(&mut self, name: &'a Name, read: &mut FxHashMap<&'a str, Span>) {
        for set in names_set_by(&name.node) {
            if let Some(first) = read.insert(set, name.span) {
                return self.report(
                    Finding::new(Code::Repeated, format!("{} is read twice", quote(set)))
                        .label(name.span, "read again here")
                        .label(first, "first read here")
                        .advise("give each number its own name; `size` is both the height and the width"),
                );
            }
        }
    }

    fn declare_input(&mut self, name: &'a Name) {
        let meaning = self.meaning(name).unwrap_or_else(|| {
            self.table.inputs.push(name.node.clone());
            Meaning::Input(InputId::new(self.table.inputs.len() - 1))
        });
        self.names.insert(&name.node, Declaration { meaning, span: Some(name.span) });
    }

    pub fn layout(&mut self, written: &[Line<InputPart>], block: Span) {
        let pickups = self.pickups_by_item();
        let mut layout = Layout { parts: Vec::new(), is_stated: true, ..Layout::of_grid(GridStyle::Packed) };
        let mut grid: Option<Span> = None;
        let mut has_begun = false;
        for Line { node, span, .. } in written {
            if let InputPart::Grid { .. } | InputPart::Filled { .. } = node
                && let Some(first) = grid.replace(*span)
            {
                self.report(Finding::repeated("a case has only one `grid`", first, *span));
            }
            match node {
                InputPart::Counted(_) | InputPart::UntilZeros | InputPart::UntilEnd if has_begun => {
                    let help = "an `input` block has one `cases` line, before the parts of a case";
                    self.refuse(Code::BadInputBlock, "`cases` must come first in its block", *span, "not first", help);
                }
                InputPart::Counted(bounds) => layout.framing = Framing::Counted(self.bounds(bounds.as_ref())),
                InputPart::UntilZeros => layout.framing = Framing::UntilZeros,
                InputPart::UntilEnd => layout.framing = Framing::UntilEnd,
                InputPart::Numbers(fields) => {
                    let fields = fields.iter().map(|field| self.field(field)).collect();
                    layout.parts.push(Part::Numbers(fields, self.rule(*span)));
                }
                InputPart::Holding { item: name, none } => {
                    let Some(item) = self.item_named(name) else { continue };
                    self.check_holding(name, pickups[item.index()]);
                    layout.parts.push(Part::Holding { item, none: none.trim().to_owned(), rule: self.rule(*span) });
                }
                InputPart::Grid { style, padding, layers, repeats } => {
                    layout.layers = self.layers(layers.as_ref(), &layout);
                    layout.padding = padding.as_ref().and_then(|padding| self.padding(padding));
                    layout.repeats = repeats.as_ref().map(|repeats| self.size(repeats, "`repeated`", &layout));
                    layout.parts.push(Part::Grid(*style));
                }
                InputPart::Filled { filling, size, layers } => {
                    if let Some(Spanned { node: None, span }) = *layers {
                        self.refuse(
                            Code::BadInputBlock,
                            "`grid of` reads no layers, so it needs their number",
                            span,
                            "has no number",
                            "write it as in `layers 3`",
                        );
                    }
                    layout.layers = self.layers(layers.as_ref(), &layout);
                    layout.parts.push(self.filled(filling, size.as_ref(), *span, &layout))
                }
                InputPart::Lines { count, fields, put } => {
                    layout.parts.push(self.lines(count.as_ref(), fields, put, *span, &layout))
                }
                InputPart::Put(put) => layout.parts.push(Part::Put(self.put(put, *span, &layout))),
                InputPart::Comments(prefixes) => {
                    layout.comments.extend(prefixes.iter().map(|prefix| self.comment_prefix(prefix)))
                }
                InputPart::Close | InputPart::Broken(_) => {}
            }
            has_begun |= !matches!(node, InputPart::Comments(_) | InputPart::Broken(_));
        }
        // A part that is missing may be on a broken line, or below where the block was cut short.
        let is_closed = written.last().is_some_and(|line| matches!(line.node, InputPart::Close));
        if is_closed && !self.doubts.may_state(Keyword::Input) {
            self.check_order(&layout, block, written[0].span);
        }
        self.table.layout = layout;
    }

    fn check_order(&mut self, layout: &Layout, block: Span, first_line: Span) {
        for pair in layout.parts.windows(2) {
            if let [Part::Holding { none, rule, .. }, Part::Grid(GridStyle::Packed | GridStyle::Spaced)] = pair
                && none.is_empty()
            {
                let message = "with an empty text for none, this line could not be told from the grid's first row";
                let help = "blank lines are skipped, so choose a text such as `or \"-\"`";
                self.refuse(Code::BadInputBlock, message, self.span(*rule), "may be blank", help);
            }
        }
        if !layout.parts.iter().any(Part::is_grid) {
            let help = "add `grid` where the rows come";
            self.refuse(Code::BadInputBlock, "the `input` block has no `grid`", block, "in this block", help);
        } else if layout.framing == Framing::UntilZeros && !matches!(layout.parts[0], Part::Numbers(..)) {
            let message = "`cases until zeros` needs a case to start with a `line` of numbers";
            let help = "add `line height, width`, or write `cases until end`";
            self.refuse(Code::BadInputBlock, message, first_line, "has no line to be zeros", help);
        } else if layout.framing != Framing::Single
            && layout.parts.iter().all(|part| matches!(part, Part::Filled { .. } | Part::Put(_)))
        {
            let help = "remove the `cases` line, or read something for each case";
            self.refuse(
                Code::BadInputBlock,
                "a case reads nothing, so one cannot be told from the next",
                first_line,
                "several cases",
                help,
            );
        }
    }

    fn comment_prefix(&mut self, prefix: &Spanned<String>) -> String {
        let text = prefix.node.trim_start();
        if text.is_empty() || text.contains('\n') {
            let help = "give the text that a comment starts with, as in `comments \";\"`";
            self.refuse(
                Code::BadInputBlock,
                "no comment can start with this",
                prefix.span,
                "blank, or more than a line",
                help,
            );
        }
        text.into()
    }

    fn field(&mut self, ast::Field { name, bounds }: &ast::Field) -> Field {
        let Some(Meaning::Input(input)) = self.meaning(name) else { unreachable!("inputs are declared first") };
        let set = names_set_by(&name.node);
        let field = Field {
            input,
            sets_height: set.contains(&"height"),
            sets_width: set.contains(&"width"),
            bounds: self.bounds(bounds.as_ref()),
        };
        if let Some(range) = bounds
            && field.sizes_grid()
            && !range.node.is_empty()
            && *range.node.end() < 1
        {
            let help = "a grid has at least one row and one column";
            self.refuse(Code::BadNumber, "no grid has a size in this range", range.span, "below 1", help);
        }
        field
    }

    pub fn bounds(&mut self, written: Option<&ast::Bounds>) -> Option<Bounds> {
        let written = written?;
        let (least, most) = written.node.clone().into_inner();
        if least > most {
            let help = format!("write `{most}..{least}`");
            self.refuse(Code::BadNumber, "this range runs backwards", written.span, "holds no number", &help);
        }
        Some(Bounds { least, most, rule: self.rule(written.span) })
    }

    fn pickups_by_item(&self) -> Vec<Pickups> {
        // After a mistake, an item may have a pickup that is not in the table.
        let unseen = if self.is_faithful() { Pickups::Absent } else { Pickups::Constant };
        let mut by_item = vec![unseen; self.table.items.len()];
        let varies = |term: &Term| !matches!(term, Term::Here(Aspect::Value) | Term::Input(_) | Term::IsGiven(_));
        for (clause, stock) in self.table.tiles.iter().flat_map(|tile| tile.pickups()) {
            if let Some(known @ (Pickups::Absent | Pickups::Constant)) = by_item.get_mut(stock.item().index()) {
                let is_constant = clause.is_unconditional() && !clause.expr.reads(varies);
                *known = if is_constant { Pickups::Constant } else { Pickups::Varying(self.span(clause.rule)) };
            }
        }
        by_item
    }

    fn check_holding(&mut self, name: &Name, pickups: Pickups) {
        let item = quote(&name.node);
        let error = match pickups {
            Pickups::Constant => return,
            Pickups::Absent => {
                Finding::new(Code::BadInputBlock, format!("no tile gives {item}, so there is no glyph to list"))
                    .label(name.span, "has no pickup")
            }
            Pickups::Varying(pickup) => {
                let message = format!("`line holding` needs the pickups of {item} to be constant and unconditional");
                Finding::new(Code::BadInputBlock, message)
                    .label(name.span, "held before the play begins")
                    .label(pickup, "depends on the play")
            }
        };
        self.report(error.advise("read a number with `line NAME` instead, and write `hold NAME ITEM`"));
    }
}
