//! The rules that need to know every struct: no type contains itself, types are of bounded size, and only thread
//! memory holds references.

use super::*;

#[derive(Default)]
pub(super) struct Layouts {
    /// Types that were written before all structs were known.
    waiting: Vec<(Type, Span)>,
    is_ready: bool,
    /// `None` while the struct is being measured.
    structs: HashMap<StructId, Option<Outcome<Layout>>>,
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    bytes: u64,
    align: u64,
    /// Elements at all levels, which bounds arrays of empty things too.
    elements: u64,
    fields: u64,
    depth: usize,
    pub holds_references: bool,
}

impl Layout {
    fn leaf(bytes: u64, align: u64) -> Self {
        Self { bytes, align, elements: 1, fields: 0, depth: 0, holds_references: false }
    }
}

impl Checker<'_, '_> {
    /// Called once all structs have their fields.
    pub(super) fn check_layouts(&mut self) {
        self.layouts.is_ready = true;
        for id in 0..self.structs.len() {
            let _ = self.layout(&Type::Struct(StructId(id)), self.struct_sources[id].name.span);
        }
        for (ty, span) in std::mem::take(&mut self.layouts.waiting) {
            let _ = self.check_layout(&ty, span);
        }
    }

    pub(super) fn check_layout(&mut self, ty: &Type, span: Span) -> Outcome<()> {
        if !self.layouts.is_ready {
            self.layouts.waiting.push((ty.clone(), span));
            return Ok(());
        }
        self.layout(ty, span)?;
        for outer in std::iter::successors(Some(ty.clone()), Type::element) {
            if let Type::Reference(_, element, space) = outer {
                self.check_storage(&element, space, span)?;
            }
        }
        Ok(())
    }

    /// Checks that memory of this space can hold the type.
    pub(super) fn check_storage(&mut self, ty: &Type, space: Space, span: Span) -> Outcome<()> {
        if !self.layout(ty, span)?.holds_references || space == Space::Thread {
            return Ok(());
        }
        let (ty, space) = (self.show(ty), space.name());
        Err(self.error(format!("`{ty}` cannot be in `{space}` memory: only `thread` memory holds references"), span))
    }

    pub(super) fn type_too_deep(&mut self, span: Span) -> Reported {
        self.error(format!("this type nests deeper than the limit of {}", limits::TYPE_DEPTH), span)
    }

    pub(super) fn layout(&mut self, ty: &Type, span: Span) -> Outcome<Layout> {
        let layout = match ty {
            Type::Reference(..) => return Ok(Layout { holds_references: true, ..Layout::leaf(16, 8) }),
            Type::Struct(id) => return self.struct_layout(*id, span),
            Type::Matrix(scalar, rows, columns) => {
                Layout::leaf(scalar.size() * u64::from(rows * columns), scalar.size())
            }
            Type::Array(element, length) => {
                let element = self.layout(element, span)?;
                let [bytes, elements] = [element.bytes, element.elements.max(1)].map(|n| n.saturating_mul(*length));
                Layout { bytes, elements, depth: element.depth + 1, ..element }
            }
            _ => {
                let bytes = ty.scalar().map_or(1, |scalar| scalar.bits().div_ceil(8)).into();
                Layout::leaf(bytes * u64::from(ty.lanes().unwrap_or(1)), bytes)
            }
        };
        self.within_limits(layout, span)
    }

    fn struct_layout(&mut self, id: StructId, used: Span) -> Outcome<Layout> {
        let name = self.struct_sources[id.0].name;
        match self.layouts.structs.get(&id) {
            Some(Some(known)) => return *known,
            Some(None) => {
                let message = format!("recursive type: `{}` contains itself; use a pointer", name.text);
                return Err(self.error(message, used));
            }
            None => self.layouts.structs.insert(id, None),
        };
        let layout = self.deeper(used, |this| {
            let mut whole = Layout { depth: 1, ..Layout::leaf(0, 1) };
            for source in this.struct_sources[id.0].fields {
                let Some(&position) = this.struct_sources[id.0].positions.get(source.name.text) else { continue };
                let field = this.layout(&this.structs[id.0].fields[position].1.clone(), source.ty.span)?;
                whole = Layout {
                    bytes: whole.bytes.next_multiple_of(field.align) + field.bytes,
                    align: whole.align.max(field.align),
                    elements: whole.elements + field.elements,
                    fields: whole.fields + field.fields + 1,
                    depth: whole.depth.max(field.depth + 1),
                    holds_references: whole.holds_references || field.holds_references,
                };
            }
            this.within_limits(Layout { bytes: whole.bytes.next_multiple_of(whole.align), ..whole }, name.span)
        });
        self.layouts.structs.insert(id, Some(layout));
        layout
    }

    fn within_limits(&mut self, layout: Layout, span: Span) -> Outcome<Layout> {
        if layout.depth > limits::TYPE_DEPTH {
            Err(self.type_too_deep(span))
        } else if layout.bytes.max(layout.elements) > limits::TYPE_BYTES {
            Err(self
                .error(format!("this type is larger than the limit of {} bytes or elements", limits::TYPE_BYTES), span))
        } else if layout.fields > limits::TYPE_FIELDS {
            Err(self.error(format!("this type has more fields in all than the limit of {}", limits::TYPE_FIELDS), span))
        } else {
            Ok(layout)
        }
    }
}
