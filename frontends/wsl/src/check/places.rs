//! Fields, subscripts and references, and which of them can be written or pointed to.

use super::calls::Argument;
use super::operator_rules::accessor_name;
use super::*;
use crate::ast::Accessor;

/// The lanes that a name such as `zyx` or `rg` picks from a vector of this length.
fn swizzle(name: &str, length: u8) -> Option<Vec<u8>> {
    let pick = |letters: &str| {
        name.chars().map(|letter| letters[..length.into()].find(letter).map(|lane| lane as u8)).collect()
    };
    ["xyzw", "rgba"].into_iter().find_map(pick).filter(|lanes: &Vec<u8>| lanes.len() <= 4)
}

impl<'a> Checker<'a, '_> {
    pub(super) fn member(&mut self, source: &'a ast::Expr, name: Name, span: Span) -> Outcome<Expr> {
        if let ast::ExprKind::Name(base) = source.kind
            && self.binding(base.text).is_none()
            && let Some(ty) = self.named_type(base).transpose()?
        {
            let Some(&bits) = self.members(&ty).and_then(|members| members.get(name.text)) else {
                return Err(self.error(format!("`{}` has no member `{}`", base.text, name.text), name.span));
            };
            return Ok(ExprKind::Constant(bits).typed(ty, span.location()));
        }
        let (base, at) = (self.expr(source, None)?, span.location());
        match (&base.ty, name.text) {
            (&Type::Struct(id), _) => {
                self.fields(id, span)?;
                let source = &self.struct_sources[id.0];
                if let Some(&position) = source.positions.get(name.text) {
                    let ty = self.structs[id.0].fields[position].1.clone();
                    return Ok(self.read(PlaceKind::Field(base.into_place().into(), position).typed(ty, at)));
                } else if source.fields.iter().any(|field| field.name.text == name.text) {
                    return Err(Reported);
                }
            }
            (Type::Reference(Reference::Slice, ..), "length") => {
                return Ok(ExprKind::Length(base.into()).typed(UINT, at));
            }
            (&Type::Array(_, length), "length") => return Ok(self.fixed_length(base, length)),
            (&Type::Vector(_, count) | &Type::Matrix(_, count, _), "length") => {
                return Ok(self.fixed_length(base, count.into()));
            }
            (&Type::Vector(scalar, length), _) => match swizzle(name.text, length) {
                Some(lanes) if lanes.len() == 1 => return Ok(base.lane(lanes[0])),
                Some(lanes) => {
                    let ty = Type::Vector(scalar, lanes.len() as u8);
                    return Ok(PlaceKind::Swizzle(base.into_place().into(), lanes).typed(ty, at).read());
                }
                None => {}
            },
            (&Type::Newtype(_, scalar), "value") if self.members(&base.ty).is_some() => {
                return Ok(base.convert(scalar.into()));
            }
            _ => {}
        }
        let ty = base.ty.clone();
        self.access(Argument::of(base, source), Some(name.text), None, span)?.map_err(|_| {
            let advice = if matches!(ty, Type::Reference(Reference::Pointer, ..)) { "; use `->`" } else { "" };
            self.error(format!("`{}` has no field `{}`{advice}", self.show(&ty), name.text), name.span)
        })
    }

    /// The length of an array or vector, which is evaluated for its effects and faults but not copied.
    fn fixed_length(&self, base: Expr, length: u64) -> Expr {
        let (length, place) = (Expr::number(length.into(), UINT, base.at), base.into_place());
        let mut path = std::iter::successors(Some(&place), |place| place.parent());
        if path.all(|place| matches!(place.kind, PlaceKind::Local(_) | PlaceKind::Field(..))) {
            return length;
        }
        let effects = match (place.space(&self.frame.locals), &place.ty) {
            _ if self.frame.tables.has(&place) => return length,
            (Some(space), Type::Array(..)) => pointer_to(place, space),
            _ => place.read(),
        };
        let at = length.at;
        ExprKind::Sequence(vec![effects, length]).typed(UINT, at)
    }

    pub(super) fn index(&mut self, [source, subscript]: &'a [ast::Expr; 2], span: Span) -> Outcome<Expr> {
        let (base, subscript) = (self.expr(source, None), self.argument(subscript, None));
        let (base, subscript) = (base?, subscript?);
        let is_integer = match subscript.ty() {
            Some(ty) => matches!(ty, Type::Scalar(scalar) if scalar.is_integer()),
            None => matches!(subscript.source.flexible, Some(ast::Flexible::Integer | ast::Flexible::Unsigned)),
        };
        let is_pointer = matches!(base.ty, Type::Reference(Reference::Pointer, ..));
        let (ty, element) = (base.ty.clone(), base.ty.element().filter(|_| !is_pointer));
        let Some(element) = element.clone().filter(|_| is_integer) else {
            let mut operands = match self.access(Argument::of(base, source), None, Some(subscript), span)? {
                Ok(value) => return Ok(value),
                Err(operands) => operands,
            };
            if element.is_some() {
                return self.integer_argument(operands.remove(1));
            }
            let own = [Accessor::Getter, Accessor::Ander].map(|accessor| accessor_name(accessor, None));
            let advice = match own.iter().find_map(|name| self.show_overloads(name)) {
                _ if is_pointer => "; a pointer points to one object, an array reference `[]` to many".into(),
                Some(known) => format!(" with this subscript; there is {known}"),
                None => String::new(),
            };
            return Err(self.error(format!("cannot index `{}`{advice}", self.show(&ty)), source.span));
        };
        let subscript = self.integer_argument(subscript)?;
        let kind = match ty {
            Type::Reference(..) => PlaceKind::Deref(base, vec![subscript]),
            Type::Vector(..) | Type::Matrix(..) if let Some(bits) = subscript.fold() => {
                PlaceKind::Element(base.into_place().into(), constant(subscript.ty, &bits, subscript.at))
            }
            _ => PlaceKind::Element(base.into_place().into(), subscript),
        };
        Ok(self.read(kind.typed(element, span.location())))
    }

    pub(super) fn deref(&mut self, source: &'a ast::Expr, span: Span) -> Outcome<Expr> {
        let pointer = self.expr(source, None)?;
        let Type::Reference(Reference::Pointer, element, _) = &pointer.ty else {
            return Err(
                self.error(format!("cannot dereference `{}`, which is no pointer", self.show(&pointer.ty)), span)
            );
        };
        let ty = Type::clone(element);
        Ok(PlaceKind::Deref(pointer, Vec::new()).typed(ty, span.location()).read())
    }

    pub(super) fn address(&mut self, source: &'a ast::Expr, span: Span) -> Outcome<Expr> {
        let target = self.expr(source, None)?;
        self.address_of(target, span)
    }

    fn address_of(&mut self, target: Expr, span: Span) -> Outcome<Expr> {
        let place = target.into_place();
        if let Some(part) = unaddressed_part(&place) {
            return Err(self.error(format!("{part} has no address"), span));
        }
        if self.frame.tables.has(place.root()) {
            return Err(self.error("a constant has no address; copy it to a variable first", span));
        }
        let space = self.lvalue(&place, "take the address of", span)?;
        Ok(pointer_to(place, space).located(span.location()))
    }

    pub(super) fn view(&mut self, source: &'a ast::Expr, span: Span) -> Outcome<Expr> {
        let target = self.expr(source, None)?;
        let (element, pointer) = match target.ty.clone() {
            Type::Reference(Reference::Pointer, element, _) => (Type::clone(&element), target),
            Type::Array(element, _) => (Type::clone(&element), self.address_of(target, span)?),
            single => (single, self.address_of(target, span)?),
        };
        let ty = element.slice(pointer.ty.space().unwrap_or(Space::Thread));
        Ok(ExprKind::View(pointer.into()).typed(ty, span.location()))
    }

    /// `slice(a, start, count)`.
    pub(super) fn slice(&mut self, name: Name, mut arguments: Vec<Argument<'a>>) -> Outcome<Expr> {
        self.count(name, &arguments, 3)?;
        let (span, whole) = (arguments[0].source.span, self.finish(arguments.remove(0), None)?);
        if !matches!(whole.ty, Type::Reference(Reference::Slice, ..)) {
            let advice = if matches!(whole.ty, Type::Array(..)) { "; write `@` before an array" } else { "" };
            let found = self.show(&whole.ty);
            return Err(self.error(format!("`slice` takes an array reference, not `{found}`{advice}"), span));
        }
        let mut bounds = all(arguments.into_iter().map(|bound| self.integer_argument(bound)))?;
        Ok(whole.slice(bounds.remove(0), bounds.remove(0)).located(name.span.location()))
    }

    /// The space of a place, if its address may be taken.
    pub(super) fn addressable(&self, place: &Place) -> Option<Space> {
        let is_constant = place.root().as_local().is_some_and(|local| self.frame.read_only.contains(&local));
        place.space(&self.frame.locals).filter(|_| !is_constant && unaddressed_part(place).is_none())
    }

    /// The space of a place that is a variable or memory.
    pub(super) fn lvalue(&mut self, place: &Place, action: &str, span: Span) -> Outcome<Space> {
        if place.root().as_local().is_some_and(|local| self.frame.read_only.contains(&local)) {
            return Err(self.error(format!("cannot {action} a `const` variable"), span));
        }
        place
            .space(&self.frame.locals)
            .ok_or_else(|| self.error(format!("cannot {action} this: it is not an lvalue"), span))
    }

    pub(super) fn refuse_constant(&mut self, space: Space, span: Span) -> Outcome<()> {
        if space == Space::Constant {
            Err(self.error("cannot store to the constant address space", span))
        } else {
            Ok(())
        }
    }
}

/// What a place is called if it is a part of something that is only pointed to as a whole.
fn unaddressed_part(place: &Place) -> Option<&'static str> {
    match place.parent()?.ty {
        Type::Vector(..) => Some("a lane of a vector"),
        Type::Matrix(..) => Some("a row of a matrix"),
        _ => None,
    }
}

pub(super) fn pointer_to(place: Place, space: Space) -> Expr {
    let (ty, at) = (place.ty.pointer(space), place.at);
    ExprKind::Address(place.into()).typed(ty, at)
}
