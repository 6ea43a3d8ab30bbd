//! Places, references, and the coercions that Rust inserts.

use super::*;
use std::rc::Rc;

const CHOICE_OF_STATICS: &str = "choosing among closures or iterators, or assigning one, is not supported in kernels";

/// What a pointer points to.
pub(super) fn deref(pointer: Expr, at: Location) -> Place {
    let Type::Reference(Reference::Pointer, referent, _) = pointer.ty.clone() else {
        let ty = pointer.ty.clone();
        return PlaceKind::Temporary(pointer).typed(ty, at);
    };
    match pointer.kind {
        ExprKind::Address(place) => *place,
        _ => PlaceKind::Deref(pointer, Vec::new()).typed(Type::clone(&referent), at),
    }
}

pub(super) fn is_pointer(ty: &Type) -> bool {
    matches!(ty, Type::Reference(Reference::Pointer, ..))
}

/// What is behind any number of pointers.
pub(super) fn pointee(mut place: Place) -> Place {
    while is_pointer(&place.ty) {
        let at = place.at;
        place = deref(read(place), at);
    }
    place
}

/// A value without the pointers in front of it.
pub(super) fn plain(value: Expr) -> Expr {
    if is_pointer(&value.ty) { read(pointee(value.into_place())) } else { value }
}

/// A slice of a schema's array, or of the array behind a pointer.
fn view(reference: Expr, element: Rc<Type>) -> Expr {
    let (space, at) = (reference.ty.space().expect("only a reference has a view"), reference.at);
    ExprKind::View(reference.into()).typed(element.slice(space), at)
}

/// Whether an expression is a constant, or only names a variable or its address.
fn is_settled(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Read(place) | ExprKind::Address(place) => place.as_local().is_some(),
        kind => matches!(kind, ExprKind::Constant(_)),
    }
}

impl Lowerer {
    /// A place whose subscripts and pointers have been evaluated, as far as that has effects.
    pub(super) fn place(&mut self, node: &Node, access: Access) -> Outcome<Place> {
        let at = self.at(node);
        match &*node.kind {
            Kind::Variable(name, hidden) => {
                let found = self.frame.scope.iter().filter(|entry| entry.0 == *name).nth_back(*hidden);
                Ok(self.place_of(found.expect("the attribute tracks scopes").1, at))
            }
            Kind::Deref(pointer) => {
                let pointer = self.value(pointer)?;
                if self.types.is_users(&pointer.ty) {
                    return refuse("kernels do not support `Deref` for a struct", at);
                }
                Ok(deref(self.settle(pointer), at))
            }
            Kind::Field(base, name) => {
                let base = pointee(self.base(base, access)?);
                match self.types.union_member(&base.ty, name) {
                    Some(ty) => self.union_field(base, &ty, access, at),
                    None => self.member(base, name, at),
                }
            }
            Kind::Index(base, subscript, Some(shared), mutable) => {
                let Some(callee) = (if access == Access::Mutable { mutable.as_ref() } else { Some(shared) }) else {
                    return refuse("this needs an `impl IndexMut` that is marked `#[device]`", at);
                };
                let pointer = self.call(callee, &[base, subscript], at)?;
                Ok(deref(self.keep(pointer), at))
            }
            Kind::Index(base, subscript, None, _) => {
                let mut base = pointee(self.base(base, access)?);
                if let Kind::Range(range) = &*subscript.kind {
                    return self.sub_slice(base, range, at);
                }
                let (stmts, subscripts) = self.branch(|this| this.subscripts(subscript))?;
                if !stmts.is_empty() {
                    base = self.pin(base);
                    self.frame.stmts.extend(stmts);
                }
                self.element(base, subscripts.ok_or(Stop::Diverged)?, at)
            }
            _ => Ok(self.value(node)?.into_place()),
        }
    }

    fn subscripts(&mut self, node: &Node) -> Outcome<Vec<Expr>> {
        let Kind::Tuple(axes) = &*node.kind else { return self.value(node).map(|value| vec![self.settle(value)]) };
        let axes = self.values(axes)?;
        let are_variables = axes.iter().all(is_settled);
        Ok(if are_variables { axes } else { axes.into_iter().map(|axis| self.keep(axis)).collect() })
    }

    /// Reads the variables that a place has as subscripts, before something runs that may change them.
    pub(super) fn pin(&mut self, place: Place) -> Place {
        let kind = match place.kind {
            PlaceKind::Field(parent, position) => PlaceKind::Field(self.pin(*parent).into(), position),
            PlaceKind::Element(parent, subscript) => PlaceKind::Element(self.pin(*parent).into(), self.keep(subscript)),
            PlaceKind::Deref(reference, subscripts) => {
                let reference = match reference.kind {
                    ExprKind::Read(holder) => self.pin(*holder).read(),
                    _ => reference,
                };
                PlaceKind::Deref(reference, subscripts.into_iter().map(|subscript| self.keep(subscript)).collect())
            }
            kind => kind,
        };
        Place { kind, ..place }
    }

    /// A place that can be used more than once. A temporary gets a variable, since Rust may change it.
    pub(super) fn base(&mut self, node: &Node, access: Access) -> Outcome<Place> {
        let place = self.place(node, access)?;
        Ok(match place.kind {
            PlaceKind::Temporary(value) if matches!(value.kind, ExprKind::Address(_)) => value.into_place(),
            PlaceKind::Temporary(value) => self.declare(None, value),
            _ => place,
        })
    }

    fn settle(&mut self, value: Expr) -> Expr {
        if is_settled(&value) { value } else { self.keep(value) }
    }

    /// A field by its name, or a member of a tuple or an array by its position.
    pub(super) fn member(&mut self, base: Place, name: &str, at: Location) -> Outcome<Place> {
        let find = |id: StructId| {
            let mut fields = self.types.structs[id.0].fields.iter().enumerate();
            fields.find(|(_, field)| field.0 == name).map(|(position, field)| (position, field.1.clone()))
        };
        let place = match base.ty.clone() {
            Type::Struct(id) if self.types.is_in_pieces(&base.ty) && find(id).is_none() => {
                let header = pointee(self.member(base, "(header)", at)?);
                return self.member(header, name, at);
            }
            Type::Struct(id) => find(id).map(|(position, ty)| PlaceKind::Field(base.into(), position).typed(ty, at)),
            Type::Vector(..) => "xyzw".find(name).map(|lane| base.lane(lane as u8)),
            Type::Array(element, _) => name.parse().ok().map(|position| {
                PlaceKind::Element(base.into(), Expr::number(position, USIZE, at)).typed(Type::clone(&element), at)
            }),
            Type::Reference(Reference::Buffer(header), element, _) => Some(match find(header) {
                Some((position, ty)) => PlaceKind::Header(read(base), position).typed(ty, at),
                None => view(read(base), element).into_place(),
            }),
            _ => None,
        };
        place.ok_or_else(|| Stop::Error(format!("kernels cannot reach the member `{name}` of this value"), at))
    }

    /// The names of the members of a struct, a tuple, an array or a vector.
    pub(super) fn member_names(&self, ty: &Type) -> Vec<String> {
        match ty {
            Type::Struct(id) => self.types.structs[id.0].fields.iter().map(|field| field.0.clone()).collect(),
            Type::Array(_, length) => (0..*length).map(|position| position.to_string()).collect(),
            _ => "xyzw".chars().take(ty.lanes().unwrap_or(0).into()).map(String::from).collect(),
        }
    }

    pub(super) fn element(&mut self, mut base: Place, mut subscripts: Vec<Expr>, at: Location) -> Outcome<Place> {
        if let [pair @ Expr { ty: Type::Struct(_), .. }] = &subscripts[..]
            && !self.types.is_users(&pair.ty)
        {
            if self.types.is_static(&pair.ty) {
                return refuse("kernels take a range as a subscript only where it is written out", at);
            }
            let axes = ["0", "1"].map(|axis| self.member(pair.clone().into_place(), axis, at).map(read));
            subscripts = axes.into_iter().collect::<Outcome<_>>()?;
        }
        if self.types.is_image(&base.ty) {
            let (elements, width) = (self.member(base.clone(), "elements", at)?, self.member(base, "width", at)?);
            base = if subscripts.len() == 1 { elements } else { view2d(read(elements), read(width)).into_place() };
        }
        let Some(ty) = base.ty.element().filter(|_| subscripts.iter().all(|axis| axis.ty.scalar().is_some())) else {
            return refuse("kernels do not support this kind of subscript", at);
        };
        let kind = match base.ty {
            Type::Reference(..) => PlaceKind::Deref(read(base), subscripts),
            _ => PlaceKind::Element(base.into(), subscripts.remove(0)),
        };
        Ok(kind.typed(ty, at))
    }

    /// The number of elements of an array, a slice or a `Buffer2D`.
    pub(super) fn length(&mut self, place: Place, at: Location) -> Outcome {
        match place.ty {
            Type::Array(_, length) => {
                // Reaching the array may fault.
                if !matches!(place.kind, PlaceKind::Local(_)) {
                    let address = self.borrow(place);
                    self.push(address.into_stmt());
                }
                Ok(Expr::number(length.into(), USIZE, at))
            }
            _ if self.types.is_users(&place.ty) => refuse("kernels cannot iterate over a struct", at),
            Type::Reference(..) => Ok(ExprKind::Length(read(place).into()).typed(USIZE, at)),
            _ => self.member(place, "elements", at).and_then(|elements| self.length(elements, at)),
        }
    }

    pub(super) fn borrow(&mut self, place: Place) -> Expr {
        if self.types.is_view(&place.ty) {
            return read(place);
        }
        let (space, at) = (place.space(&self.frame.locals), place.at);
        match (space, place.kind) {
            (Some(_), PlaceKind::Deref(pointer, subscripts)) if subscripts.is_empty() => pointer,
            (Some(space), kind) => {
                ExprKind::Address(kind.typed(place.ty.clone(), at).into()).typed(place.ty.pointer(space), at)
            }
            (None, kind) => {
                let copy = self.declare(None, read(kind.typed(place.ty, at)));
                self.borrow(copy)
            }
        }
    }

    pub(super) fn value_as(&mut self, node: &Node, wanted: &Type, access: Access) -> Outcome {
        let place = self.place(node, access)?;
        self.coerce(place, wanted)
    }

    /// Dereferences, borrows and makes slices until the type is the wanted one, in whichever address space. Nothing
    /// becomes `()`, so that stands for any type.
    pub(super) fn coerce(&mut self, place: Place, wanted: &Type) -> Outcome {
        let at = place.at;
        match (&place.ty, wanted) {
            _ if *wanted == Type::Unit || self.types.are_alike(&place.ty, wanted) => Ok(read(place)),
            (_, Type::Reference(Reference::Pointer, referent, _)) if self.types.are_alike(&place.ty, referent) => {
                Ok(self.borrow(place))
            }
            (Type::Array(element, _), Type::Reference(Reference::Slice, ..)) => {
                let element = element.clone();
                Ok(view(self.borrow(place), element))
            }
            (ty, Type::Reference(Reference::Slice, ..)) if self.types.is_image(ty) => {
                self.member(place, "elements", at).map(read)
            }
            (ty, _) if is_pointer(ty) => self.coerce(deref(read(place), at), wanted),
            (ty, _) if self.types.is_static(ty) => refuse(CHOICE_OF_STATICS, at),
            _ => refuse("kernels cannot convert this value; if it refers to an array, make it a slice first", at),
        }
    }

    /// Like `coerce`, where the address space is settled too.
    pub(super) fn conform(&mut self, value: Expr, wanted: &Type) -> Outcome {
        let value = self.coerce(value.into_place(), wanted)?;
        match (value.ty.space(), wanted.space()) {
            _ if value.ty == *wanted => Ok(value),
            _ if let Some(value) = self.respace(&value, wanted) => Ok(value),
            (Some(found), Some(other)) if found != other => {
                let (found, other) = (found.name(), other.name());
                refuse(format!("one reference cannot point to both {other} and {found} memory"), value.at)
            }
            _ => {
                if self.types.variants(wanted).is_some() {
                    self.enum_spaces.entry(wanted.clone()).or_insert(value.ty);
                }
                refuse("one reference cannot point to two kinds of memory", value.at)
            }
        }
    }

    /// Stores a value. The first store gives a type to a variable that was declared without a value.
    pub(super) fn store(&mut self, mut place: Place, value: Expr) -> Outcome<()> {
        if let Some(local) = place.as_local().filter(|_| place.ty == Type::Unit) {
            (self.frame.locals[local.0].ty, place.ty) = (value.ty.clone(), value.ty.clone());
        }
        if matches!(place.root().kind, PlaceKind::Temporary(_)) {
            return refuse("kernels cannot replace a slice or a buffer through a reference to it", place.at);
        }
        // What a closure or an iterator has kept would be out of scope.
        if self.types.holds(&value.ty, &|ty| self.types.is_static(ty)) {
            return refuse(CHOICE_OF_STATICS, value.at);
        }
        let value = self.conform(value, &place.ty)?;
        self.push(if value.ty == Type::Unit { value } else { place.assign(value) }.into_stmt());
        Ok(())
    }
}

pub(super) fn view2d(slice: Expr, width: Expr) -> Expr {
    let Type::Reference(_, element, space) = slice.ty.clone() else { unreachable!("a view is made from a slice") };
    let at = slice.at;
    ExprKind::View2d(slice.into(), width.into()).typed(Type::Reference(Reference::View2d, element, space), at)
}
