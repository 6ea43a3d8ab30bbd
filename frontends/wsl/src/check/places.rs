//! Fields, subscripts and references, and which of them can be written or pointed to.

use super::*;

/// The lanes that a name such as `zyx` or `rg` picks from a vector of this length.
fn swizzle(name: &str, length: u8) -> Option<Vec<u8>> {
    let pick = |letters: &str| {
        name.chars().map(|letter| letters[..length.into()].find(letter).map(|lane| lane as u8)).collect()
    };
    ["xyzw", "rgba"].into_iter().find_map(pick).filter(|lanes: &Vec<u8>| lanes.len() <= 4)
}

fn repeats_a_lane(place: &Place) -> bool {
    matches!(&place.kind, PlaceKind::Swizzle(_, lanes) if HashSet::<&u8>::from_iter(lanes).len() < lanes.len())
}

impl<'a> Checker<'a, '_> {
    pub(super) fn member(&mut self, base: &'a ast::Expr, name: Name, span: Span) -> Outcome<Expr> {
        if let ast::ExprKind::Name(base) = base.kind
            && self.binding(base.text).is_none()
            && let Some(ty) = self.named_type(base).transpose()?
        {
            let Some(&bits) = self.members(&ty).and_then(|members| members.get(name.text)) else {
                return Err(self.error(format!("`{}` has no member `{}`", base.text, name.text), name.span));
            };
            return Ok(ExprKind::Constant(bits).typed(ty, span.location()));
        }
        let (base, at) = (self.expr(base, None)?, span.location());
        match (&base.ty, name.text) {
            (Type::Struct(id), _) => {
                let source = &self.struct_sources[id.0];
                if let Some(&position) = source.positions.get(name.text) {
                    let ty = self.structs[id.0].fields[position].1.clone();
                    return Ok(PlaceKind::Field(base.into_place().into(), position).typed(ty, at).read());
                } else if !self.layouts.is_ready() {
                    return Err(self.error("a field is not a constant expression", span));
                } else if source.fields.iter().any(|field| field.name.text == name.text) {
                    return Err(Reported);
                }
            }
            (Type::Reference(Reference::Slice, ..), "length") => {
                return Ok(ExprKind::Length(base.into()).typed(UINT, at));
            }
            (&Type::Array(_, length), "length") => return Ok(self.fixed_length(base, length)),
            (&Type::Vector(_, lanes), "length") => return Ok(self.fixed_length(base, lanes.into())),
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
        let advice = if matches!(base.ty, Type::Reference(Reference::Pointer, ..)) { "; use `->`" } else { "" };
        Err(self.error(format!("`{}` has no field `{}`{advice}", self.show(&base.ty), name.text), name.span))
    }

    /// The length of an array or vector, which is evaluated for its effects and faults but not copied.
    fn fixed_length(&self, base: Expr, length: u64) -> Expr {
        let (length, place) = (Expr::number(length.into(), UINT, base.at), base.into_place());
        let mut path = std::iter::successors(Some(&place), |place| place.parent());
        if path.all(|place| matches!(place.kind, PlaceKind::Local(_) | PlaceKind::Field(..))) {
            return length;
        }
        let effects = match (place.space(&self.frame.locals), &place.ty) {
            (Some(space), Type::Array(..)) => pointer_to(place, space),
            _ => place.read(),
        };
        let at = length.at;
        ExprKind::Sequence(vec![effects, length]).typed(UINT, at)
    }

    pub(super) fn index(&mut self, [source, subscript]: &'a [ast::Expr; 2], span: Span) -> Outcome<Expr> {
        let (base, subscript) = (self.expr(source, None), self.integer(subscript));
        let base = base?;
        let (Some(element), false) = (base.ty.element(), matches!(base.ty, Type::Reference(Reference::Pointer, ..)))
        else {
            let advice = if base.ty.space().is_some() {
                "; a pointer points to one object, an array reference `[]` to many"
            } else {
                ""
            };
            return Err(self.error(format!("cannot index `{}`{advice}", self.show(&base.ty)), source.span));
        };
        let subscript = subscript?;
        let kind = match base.ty {
            Type::Reference(..) => PlaceKind::Deref(base, vec![subscript]),
            Type::Vector(..) if let Some(bits) = subscript.fold() => {
                PlaceKind::Element(base.into_place().into(), constant(subscript.ty, &bits, subscript.at))
            }
            _ => PlaceKind::Element(base.into_place().into(), subscript),
        };
        Ok(kind.typed(element, span.location()).read())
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
        if place.parent().is_some_and(|parent| parent.ty.lanes().is_some()) {
            return Err(self.error("a lane of a vector has no address", span));
        }
        let space = self.lvalue(&place, "take the address of", span)?;
        Ok(pointer_to(place, space).located(span.location()))
    }

    pub(super) fn view(&mut self, source: &'a ast::Expr, span: Span) -> Outcome<Expr> {
        let target = self.expr(source, None)?;
        let (element, pointer) = match target.ty.clone() {
            Type::Reference(Reference::Pointer, element, _) => (Type::clone(&element), target),
            Type::Reference(..) => return Err(self.error("the operand of `@` is already an array reference", span)),
            Type::Array(element, _) => (Type::clone(&element), self.address_of(target, span)?),
            single => (single, self.address_of(target, span)?),
        };
        let ty = element.slice(pointer.ty.space().unwrap_or(Space::Thread));
        Ok(ExprKind::View(pointer.into()).typed(ty, span.location()))
    }

    /// The space of a place that is a variable or memory.
    fn lvalue(&mut self, place: &Place, action: &str, span: Span) -> Outcome<Space> {
        if place.root().as_local().is_some_and(|local| self.frame.read_only.contains(&local)) {
            return Err(self.error(format!("cannot {action} a `const` variable"), span));
        }
        place
            .space(&self.frame.locals)
            .ok_or_else(|| self.error(format!("cannot {action} this: it is not an lvalue"), span))
    }

    pub(super) fn writable(&mut self, source: &'a ast::Expr) -> Outcome<Place> {
        let (place, span) = (self.expr(source, None)?.into_place(), source.span);
        if matches!(
            (&source.kind, &place.kind),
            (ast::ExprKind::Member(_, Name { text: "length", .. }), PlaceKind::Temporary(_))
        ) {
            return Err(self.error("`length` is read-only", span));
        }
        let space = self.lvalue(&place, "assign to", span)?;
        self.refuse_constant(space, span)?;
        if std::iter::successors(Some(&place), |place| place.parent()).any(repeats_a_lane) {
            return Err(self.error("cannot assign to a swizzle that repeats a lane", span));
        }
        Ok(place)
    }

    pub(super) fn refuse_constant(&mut self, space: Space, span: Span) -> Outcome<()> {
        if space == Space::Constant {
            Err(self.error("cannot store to the constant address space", span))
        } else {
            Ok(())
        }
    }
}

pub(super) fn pointer_to(place: Place, space: Space) -> Expr {
    let (ty, at) = (place.ty.pointer(space), place.at);
    ExprKind::Address(place.into()).typed(ty, at)
}
