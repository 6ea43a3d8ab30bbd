//! Types as they are written.
//!
//! `*` and `[]` apply to all that is left of them. In a run of sizes the first is the outermost, as in C.

use super::definitions::Meaning;
use super::*;
use crate::ast::Suffix;

const SCALARS: [(&str, Scalar); 13] = [
    ("bool", Scalar::Bool),
    ("char", Scalar::I8),
    ("uchar", Scalar::U8),
    ("short", Scalar::I16),
    ("ushort", Scalar::U16),
    ("int", Scalar::I32),
    ("uint", Scalar::U32),
    ("long", Scalar::I64),
    ("ulong", Scalar::U64),
    ("half", Scalar::F16),
    ("bfloat", Scalar::BF16),
    ("float", Scalar::F32),
    ("double", Scalar::F64),
];

pub(super) fn builtin_type(name: &str) -> Option<Type> {
    let scalar = |name| SCALARS.iter().find(|scalar| scalar.0 == name).map(|scalar| scalar.1);
    match (name, name.as_bytes().last()?) {
        ("void", _) => Some(Type::Unit),
        ("atomic_int", _) => Some(Type::Newtype(name.into(), Scalar::I32)),
        ("atomic_uint", _) => Some(Type::Newtype(name.into(), Scalar::U32)),
        ("atomic_long", _) => Some(Type::Newtype(name.into(), Scalar::I64)),
        ("atomic_ulong", _) => Some(Type::Newtype(name.into(), Scalar::U64)),
        (_, columns @ b'2'..=b'4') if let [.., rows @ b'2'..=b'4', b'x', _] = name.as_bytes() => {
            let scalar = scalar(&name[..name.len() - 3]).filter(|&scalar| scalar != Scalar::Bool)?;
            Some(Type::Matrix(scalar, rows - b'0', columns - b'0'))
        }
        (_, digit @ b'2'..=b'4') => Some(Type::Vector(scalar(&name[..name.len() - 1])?, digit - b'0')),
        _ => scalar(name).map(Type::Scalar),
    }
}

pub(super) fn is_atomic(ty: &Type) -> bool {
    matches!(ty, Type::Newtype(name, _) if builtin_type(name).is_some_and(|builtin| builtin == *ty))
}

/// The feature of the original language that a type of this name belongs to.
pub(crate) fn unsupported_type(name: &str) -> Option<&'static str> {
    let shape = name.strip_prefix("RW").unwrap_or(name).strip_prefix("Texture");
    let shape = shape.map(|shape| shape.trim_start_matches("Depth").trim_end_matches("Array"));
    let is_texture = matches!(shape, Some("1D" | "2D" | "3D" | "Cube"));
    (is_texture || matches!(name, "sampler" | "SamplerState")).then_some("textures and samplers")
}

impl<'a> Checker<'a, '_> {
    /// Programs may use the names of matrices, and of types that the original language lacks, for their own.
    pub(super) fn refuse_builtin_type(&mut self, name: Name) -> Outcome<()> {
        match builtin_type(name.text).filter(|ty| !matches!(ty, Type::Matrix(..))).map(|ty| ty.scalar()) {
            None | Some(Some(Scalar::I64 | Scalar::U64 | Scalar::F64 | Scalar::BF16)) => Ok(()),
            Some(_) => Err(self.error(format!("duplicate definition of the built-in type `{}`", name.text), name.span)),
        }
    }

    /// The type that a name stands for, if it stands for one.
    pub(super) fn named_type(&mut self, name: Name) -> Option<Outcome<Type>> {
        match self.global(name) {
            Some(Ok(Meaning::Type(ty))) => Some(Ok(ty)),
            Some(Ok(Meaning::Value(_))) => None,
            Some(Err(Reported)) => Some(Err(Reported)),
            None => builtin_type(name.text).map(Ok),
        }
    }

    /// Any type, `void` included.
    pub(super) fn ty(&mut self, source: &'a ast::Type) -> Outcome<Type> {
        match self.type_and_space(source)? {
            (ty, None) => Ok(ty),
            (_, Some(space)) => Err(self.stray_space(space, source.span)),
        }
    }

    pub(super) fn stray_space(&mut self, space: Space, span: Span) -> Reported {
        self.error(format!("the address space `{}` needs a pointer `*` or an array reference `[]`", space.name()), span)
    }

    /// The type of something that holds a value.
    pub(super) fn value_type(&mut self, source: &'a ast::Type) -> Outcome<Type> {
        let ty = self.ty(source)?;
        self.refuse_void(&ty, source.span).map(|()| ty)
    }

    pub(super) fn refuse_void(&mut self, ty: &Type, span: Span) -> Outcome<()> {
        if *ty == Type::Unit { Err(self.error("`void` has no values", span)) } else { Ok(()) }
    }

    /// The type, and the address space before it if no suffix has used that.
    pub(super) fn type_and_space(&mut self, source: &'a ast::Type) -> Outcome<(Type, Option<Space>)> {
        let mut ty = match source.arguments.as_deref() {
            Some((element, sizes)) => self.generic_type(element, sizes)?,
            None => self.named_type(source.name).unwrap_or_else(|| Err(self.unknown("type", source.name)))?,
        };
        if source.suffixes.is_empty() {
            return Ok((ty, source.space));
        }
        self.refuse_void(&ty, source.span)?;
        if std::iter::successors(Some(ty.clone()), Type::element).count() + source.suffixes.len() > limits::TYPE_DEPTH {
            return Err(self.type_too_deep(source.span));
        }
        let mut unused = source.space;
        for run in source.suffixes.chunk_by(|a, b| matches!((a, b), (Suffix::Array(_), Suffix::Array(_)))) {
            for suffix in run.iter().rev() {
                ty = match suffix {
                    Suffix::Array(length) => Type::Array(ty.into(), self.array_length(length)?),
                    Suffix::Pointer(own) => ty.pointer(self.reference_space(*own, source)?),
                    Suffix::Slice(own) => ty.slice(self.reference_space(*own, source)?),
                };
                unused = unused.filter(|_| matches!(suffix, Suffix::Array(_)));
            }
        }
        self.check_layout(&ty, source.span)?;
        Ok((ty, unused))
    }

    fn reference_space(&mut self, own: Option<Space>, source: &ast::Type) -> Outcome<Space> {
        let message = match (source.space, own) {
            (Some(space), None) | (None, Some(space)) => return Ok(space),
            (None, None) => format!(
                "a reference needs an address space: `thread`, `threadgroup`, `device` or `constant`; \
                 a buffer is `device {}[]`",
                source.name.text
            ),
            (Some(_), Some(_)) => "the address space goes before the type or after each suffix, not both".into(),
        };
        Err(self.error(message, source.span))
    }

    fn array_length(&mut self, length: &'a ast::Expr) -> Outcome<u64> {
        let value = self.constant_integer(length)?;
        u64::try_from(value)
            .map_err(|_| self.error(format!("an array cannot have the negative size {value}"), length.span))
    }

    /// A fragment has no sizes, a vector one and a matrix two.
    fn generic_type(&mut self, element: &'a ast::Type, sizes: &'a [ast::Expr]) -> Outcome<Type> {
        let (what, parts, holds) =
            if sizes.len() == 2 { ("matrix", "rows and columns", "") } else { ("vector", "lanes", " or `bool`") };
        let scalar = match self.deeper(element.span, |this| this.ty(element))? {
            Type::Scalar(scalar) if scalar != Scalar::Bool || sizes.len() < 2 => scalar,
            _ => return Err(self.error(format!("a {what} holds numbers{holds}"), element.span)),
        };
        let sizes = all(sizes.iter().map(|size| match self.constant_integer(size)? {
            count @ 2..=4 => Ok(count as u8),
            count => Err(self.error(format!("a {what} has 2 to 4 {parts}, not {count}"), size.span)),
        }))?;
        Ok(match sizes[..] {
            [rows, columns] => Type::Matrix(scalar, rows, columns),
            [lanes] => Type::Vector(scalar, lanes),
            _ => Type::Vector(scalar, FRAGMENT_LANES),
        })
    }

    /// The type as the user would write it.
    pub(super) fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Unit => "void".into(),
            Type::Scalar(scalar) => SCALARS.iter().filter(|entry| entry.1 == *scalar).map(|entry| entry.0).collect(),
            Type::Vector(scalar, FRAGMENT_LANES) => format!("WaveMatrix<{}>", self.show(&Type::Scalar(*scalar))),
            Type::Vector(scalar, lanes) => format!("{}{lanes}", self.show(&Type::Scalar(*scalar))),
            Type::Matrix(scalar, rows, columns) => format!("{}{rows}x{columns}", self.show(&Type::Scalar(*scalar))),
            Type::Newtype(name, _) => name.to_string(),
            Type::Struct(id) => self.structs[id.0].name.clone(),
            Type::Array(..) => {
                let (mut element, mut sizes) = (ty, String::new());
                while let Type::Array(inner, length) = element {
                    sizes += &format!("[{length}]");
                    element = inner;
                }
                self.show(element) + &sizes
            }
            Type::Reference(kind, element, space) => {
                let (inner, suffix) = (self.show(element), if *kind == Reference::Pointer { "*" } else { "[]" });
                match inner.contains(' ') {
                    true => format!("({inner}){suffix} {}", space.name()),
                    false => format!("{} {inner}{suffix}", space.name()),
                }
            }
        }
    }
}
