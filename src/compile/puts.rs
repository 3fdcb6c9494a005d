//! Lowers the lines of an `input` block that build a grid: `grid of`, `lines`, `put`, `padded` and `repeated`.

use super::expressions::Context;
use super::lower::Lowering;
use crate::diagnostic::words::quote;
use crate::diagnostic::{Code, Finding, Span};
use crate::model::{Expr, Filling, Formula, GlyphId, InputId, Layers, Layout, LineField, Part, Put, Term};
use crate::syntax::ast::{self, Keyword, Spanned};

/// Whether the parts so far give an input name its value.
fn has_read(layout: &Layout, input: InputId) -> bool {
    let is_size = input == InputId::HEIGHT || input == InputId::WIDTH;
    is_size && layout.parts.iter().any(Part::is_grid)
        || layout.fields().any(|field| {
            field.input == input
                || field.sets_height && input == InputId::HEIGHT
                || field.sets_width && input == InputId::WIDTH
        })
}

/// In each of these, `layout` has the parts before the one in hand.
impl Lowering<'_> {
    pub fn padding(&mut self, written: &Spanned<ast::Filling>) -> Option<GlyphId> {
        match self.filling(written, Context::Inputs("`padded`"))? {
            Filling::Glyph(glyph) => Some(glyph),
            Filling::Number(_) => {
                let help = "write a glyph such as `'#'`, or a number";
                self.refuse(Code::Misplaced, "`padded` takes no expression", written.span, "not constant", help);
                None
            }
        }
    }

    pub fn size(&mut self, written: &ast::Size, what: &'static str, layout: &Layout) -> [Formula; 2] {
        written.each_ref().map(|amount| self.input_amount(amount, what, layout))
    }

    pub fn layers(&mut self, written: Option<&ast::Layers>, layout: &Layout) -> Layers {
        let Some(written) = written else { return Layers::Flat };
        let depth = self.table.input_named("depth").filter(|&input| has_read(layout, input));
        match (&written.node, depth) {
            (Some(count), _) => Layers::Counted(self.input_amount(count, "the number of `layers`", layout)),
            // Like `height` and `width`, it binds the grid by its name.
            (None, Some(depth)) => {
                Layers::Counted(Formula { expr: Expr::Term(Term::Input(depth)), rule: self.rule(written.span) })
            }
            (None, None) => Layers::All,
        }
    }

    pub fn filled(
        &mut self,
        written: &Spanned<ast::Filling>,
        size: Option<&ast::Size>,
        span: Span,
        layout: &Layout,
    ) -> Part {
        let filling = self.filling(written, Context::Cells("`grid of`")).unwrap_or(Filling::Number(Expr::TRUE));
        let mut terms = Vec::new();
        filling.for_each_term(&mut |&term| terms.push(term));
        if terms
            .iter()
            .any(|term| term.aspect().is_some() && !matches!(term, Term::Here(aspect) if aspect.is_position()))
        {
            let help = "it may read `row` and `column`; to go on from there, use `put`";
            self.refuse(Code::Misplaced, "`grid of` has no cells yet to read", written.span, "reads a cell", help);
        }
        terms.retain(|term| !matches!(*term, Term::Input(InputId::HEIGHT | InputId::WIDTH) | Term::Depth));
        self.check_read_by_now(&terms, written.span, layout);
        let is_sized = size.is_some() || has_read(layout, InputId::HEIGHT) && has_read(layout, InputId::WIDTH);
        if !is_sized && !self.doubts.may_state(Keyword::Input) {
            let help = "read `line height, width` above it, or give the size, as in `grid of '.' 8 by 8`";
            self.refuse(Code::BadInputBlock, "nothing gives this grid its size", span, "has no size", help);
        }
        Part::Filled {
            filling,
            size: size.map(|size| self.size(size, "the size of a grid", layout)),
            rule: self.rule(span),
        }
    }

    pub fn lines(
        &mut self,
        count: Option<&Spanned<ast::Expr>>,
        written: &[ast::Field],
        put: &ast::Put,
        span: Span,
        layout: &Layout,
    ) -> Part {
        let count = count.map(|count| self.input_amount(count, "the number of `lines`", layout));
        let mut fields = Vec::new();
        for (index, ast::Field { name, bounds }) in written.iter().enumerate() {
            if let Some(first) = written[..index].iter().find(|earlier| earlier.name.node == name.node) {
                self.report(Finding::repeated(
                    format!("{} is read twice", quote(&name.node)),
                    first.name.span,
                    name.span,
                ));
            }
            fields.push(LineField { name: name.node.clone(), bounds: self.bounds(bounds.as_ref()) });
        }
        // `index` gives way to a name of the user's.
        let index = if self.names.contains_key("index") { "" } else { "index" };
        self.locals = [index.into()].into_iter().chain(fields.iter().map(|field| field.name.clone())).collect();
        let put = self.put(put, span, layout);
        self.locals.clear();
        Part::Lines { count, fields, put }
    }

    pub fn put(&mut self, written: &ast::Put, span: Span, layout: &Layout) -> Put {
        let filling = self.filling(&written.filling, Context::Cells("`put`")).unwrap_or(Filling::Number(Expr::TRUE));
        let put = Put { filling, place: self.cells(&written.place, "`put`"), rule: self.rule(span) };
        if layout.parts.iter().any(Part::is_grid) {
            let mut terms = Vec::new();
            put.for_each_term(&mut |&term| terms.push(term));
            self.check_read_by_now(&terms, span, layout);
        } else if !self.doubts.may_state(Keyword::Input) {
            let help = "move it below `grid`; for a grid that is not read, write `grid of '.'`";
            self.refuse(
                Code::BadInputBlock,
                "`lines` and `put` come after the grid",
                span,
                "there is no grid yet",
                help,
            );
        }
        put
    }

    /// `None` after a mistake.
    fn filling(&mut self, written: &Spanned<ast::Filling>, context: Context) -> Option<Filling> {
        self.filling_by(written, |this, expr| this.expr(expr, context))
    }

    pub fn filling_by(
        &mut self,
        written: &Spanned<ast::Filling>,
        lower: impl FnOnce(&mut Self, &ast::Expr) -> Expr,
    ) -> Option<Filling> {
        let expr = match &written.node {
            ast::Filling::Glyph(symbol) => return self.glyph_named(*symbol, written.span).map(Filling::Glyph),
            ast::Filling::Number(expr) => lower(self, expr),
        };
        let Some(number) = expr.constant() else { return Some(Filling::Number(expr)) };
        let glyph = self.table.glyphs.find_number(number);
        if glyph.is_none() && self.is_faithful() {
            let help = format!("declare it first: `tile NAME {number}`");
            self.refuse(
                Code::UnknownName,
                &format!("{number} is the number of no tile"),
                written.span,
                "in no tile",
                &help,
            );
        }
        glyph.map(Filling::Glyph)
    }

    fn input_amount(&mut self, written: &Spanned<ast::Expr>, what: &'static str, layout: &Layout) -> Formula {
        let expr = self.expr(&written.node, Context::Inputs(what));
        let mut terms = Vec::new();
        expr.for_each_term(&mut |&term| terms.push(term));
        self.check_read_by_now(&terms, written.span, layout);
        Formula { expr, rule: self.rule(written.span) }
    }

    fn check_read_by_now(&mut self, terms: &[Term], span: Span, layout: &Layout) {
        let queries = || terms.iter().filter_map(Term::query).map(|id| &self.table.queries[id.index()].reads);
        if queries().any(|reads| reads.has_field || !layout.parts.iter().any(Part::is_grid)) {
            let help = "it is worked out while the grid is still being built";
            return self.refuse(
                Code::Misplaced,
                "this line cannot read a field, or a grid that is not there yet",
                span,
                "reads one",
                help,
            );
        }
        let terms: Vec<Term> = terms.iter().chain(queries().flat_map(|reads| &reads.numbers)).copied().collect();
        if terms.contains(&Term::Depth)
            && !layout.parts.iter().any(Part::is_grid)
            && !self.doubts.may_state(Keyword::Input)
        {
            let help = "read it above, as in `line depth`; `layers` with no number reads as many as there are";
            self.refuse(Code::BadInputBlock, "`depth` has not been read yet", span, "needs it", help);
        }
        let mut inputs =
            terms.iter().filter_map(|term| if let Term::Input(input) = *term { Some(input) } else { None });
        if let Some(input) = inputs.find(|&input| !self.table.is_let(input) && !has_read(layout, input))
            && !self.doubts.may_state(Keyword::Input)
        {
            let message = format!("{} has not been read yet", quote(&self.table.inputs[input.index()]));
            self.refuse(
                Code::BadInputBlock,
                &message,
                span,
                "needs it",
                "a line of the block knows only the names above it",
            );
        }
    }
}
