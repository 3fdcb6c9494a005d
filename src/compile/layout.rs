//! Lowers the `input` block.

use super::lower::{Lowering, Meaning};
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Span};
use crate::model::{Bounds, Field, Framing, GridStyle, InputId, Layout, Part, Term};
use crate::syntax::ast::{self, InputPart, Name, Spanned, Statement};
use rustc_hash::FxHashMap;

impl<'a> Lowering<'a> {
    pub fn declare_inputs(&mut self, statements: &[&'a Spanned<Statement>]) {
        let blocks = statements
            .iter()
            .filter_map(|each| if let Statement::Input(parts) = &each.node { Some(parts) } else { None });
        let lines = blocks
            .flatten()
            .filter_map(|part| if let InputPart::Numbers(fields) = &part.node { Some(fields) } else { None });
        let mut read: FxHashMap<&str, Span> = FxHashMap::default();
        for Spanned { node: name, span } in lines.flatten().map(|field| &field.name) {
            let sets = if name == "size" { vec!["size", "height", "width"] } else { vec![name.as_str()] };
            if let Some((twice, first)) = sets.into_iter().find_map(|set| Some((set, read.insert(set, *span)?))) {
                self.report(|this| {
                    this.error(Code::Repeated, format!("{} is read twice", quote(twice)), *span, "read again here")
                        .label(this.sources.excerpt(first), "first read here")
                        .advise("give each number its own name; `size` is both the height and the width")
                });
            }
            let inputs = &mut self.table.inputs;
            let declared = self.names.entry(name).or_insert_with(|| {
                inputs.push(name.clone());
                (Meaning::Input(InputId::new(inputs.len() - 1)), None)
            });
            declared.1 = Some(*span);
        }
    }

    pub fn layout(&mut self, written: &[Spanned<InputPart>], block: Span) {
        let mut layout = Layout { framing: Framing::Single, parts: Vec::new() };
        let mut grid: Option<Span> = None;
        for (index, Spanned { node, span }) in written.iter().enumerate() {
            match node {
                InputPart::Counted(_) | InputPart::UntilZeros | InputPart::UntilEnd if index > 0 => {
                    let help = "an `input` block has one `cases` line, before the parts of a case";
                    self.refuse(Code::BadInputBlock, "`cases` must come first in its block", *span, "not first", help);
                }
                InputPart::Counted(bounds) => layout.framing = Framing::Counted(self.bounds(bounds.as_ref())),
                InputPart::UntilZeros => layout.framing = Framing::UntilZeros,
                InputPart::UntilEnd => layout.framing = Framing::UntilEnd,
                InputPart::Numbers(fields) => {
                    layout
                        .parts
                        .push(Part::Numbers(fields.iter().map(|field| self.field(field)).collect(), self.rule(*span)));
                }
                InputPart::Holding { item, none } => layout.parts.extend(self.holding(item, none, *span)),
                InputPart::Grid(style) => {
                    layout.parts.push(Part::Grid(*style));
                    if let Some(first) = grid.replace(*span) {
                        self.report(|this| {
                            this.error(Code::Repeated, "a case has only one `grid`", *span, "stated again here")
                                .label(this.sources.excerpt(first), "first stated here")
                        });
                    }
                }
            }
        }
        for pair in layout.parts.windows(2) {
            if let [Part::Holding { none, rule, .. }, Part::Grid(GridStyle::Packed | GridStyle::Spaced)] = pair
                && none.is_empty()
            {
                let message = "with an empty text for none, this line could not be told from the grid's first row";
                self.refuse(
                    Code::BadInputBlock,
                    message,
                    self.spans[rule.index()],
                    "may be blank",
                    "blank lines are skipped, so choose a text such as `or \"-\"`",
                );
            }
        }
        if grid.is_none() {
            self.refuse(
                Code::BadInputBlock,
                "the `input` block has no `grid`",
                block,
                "in this block",
                "add `grid` where the rows come",
            );
        } else if layout.framing == Framing::UntilZeros && !matches!(layout.parts[0], Part::Numbers(..)) {
            let message = "`cases until zeros` needs a case to start with a `line` of numbers";
            self.refuse(
                Code::BadInputBlock,
                message,
                written[0].span,
                "has no line to be zeros",
                "add `line height, width`, or write `cases until end`",
            );
        }
        self.table.layout = layout;
    }

    fn field(&mut self, ast::Field { name, bounds }: &ast::Field) -> Field {
        let Meaning::Input(input) = self.names[name.node.as_str()].0 else { unreachable!("inputs are declared first") };
        let is = |side: &str| name.node == side || name.node == "size";
        let field =
            Field { input, sets_height: is("height"), sets_width: is("width"), bounds: self.bounds(bounds.as_ref()) };
        if let Some(written) = bounds
            .as_ref()
            .filter(|written| field.sizes_grid() && written.node.0 <= written.node.1 && written.node.1 < 1)
        {
            self.refuse(
                Code::BadNumber,
                "no grid has a size in this range",
                written.span,
                "below 1",
                "a grid has at least one row and one column",
            );
        }
        field
    }

    fn bounds(&mut self, written: Option<&Spanned<(i64, i64)>>) -> Option<Bounds> {
        let &Spanned { node: (least, most), span } = written?;
        if least > most {
            self.refuse(
                Code::BadNumber,
                "this range runs backwards",
                span,
                "holds no number",
                format!("write `{most}..{least}`"),
            );
        }
        Some(Bounds { least, most, rule: self.rule(span) })
    }

    fn holding(&mut self, name: &Name, none: &str, span: Span) -> Option<Part> {
        let item = self.item_named(name)?;
        let pickups =
            || self.table.tiles.iter().flat_map(|tile| tile.pickups()).filter(|(_, stock)| stock.item() == item);
        let varies = |term: &Term| !matches!(term, Term::Value | Term::Input(_));
        let unfit = pickups().find(|(clause, _)| !clause.is_unconditional() || clause.expr.reads(varies));
        if let Some(pickup) = unfit.map(|(clause, _)| self.spans[clause.rule.index()]) {
            self.report(|this| {
                let message = format!(
                    "`line holding` needs the pickups of {} to be constant and unconditional",
                    quote(&name.node)
                );
                this.error(Code::BadInputBlock, message, name.span, "held before the play begins")
                    .label(this.sources.excerpt(pickup), "depends on the play")
                    .advise("read a number with `line NAME` instead, and write `hold NAME ITEM`")
            });
        } else if pickups().next().is_none() && !self.has_errors() {
            let message = format!("no tile gives {}, so there is no glyph to list", quote(&name.node));
            let help = "read a number with `line NAME` instead, and write `hold NAME ITEM`";
            self.refuse(Code::BadInputBlock, message, name.span, "has no pickup", help);
        }
        Some(Part::Holding { item, none: none.trim().to_owned(), rule: self.rule(span) })
    }
}
