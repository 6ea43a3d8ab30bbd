//! Types.

use crate::bridge::{self, TypeTag};
use crate::{Ir, Keyword, Space};
use mlir_sys::*;
use std::borrow::Cow;

handle! {
    /// The type of a value.
    Type(MlirType)
}
printed!(Type, mlirTypePrint);

/// A float format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Float {
    F16,
    BF16,
    F32,
    F64,
}

impl Float {
    /// The width in bits.
    pub fn bits(self) -> u32 {
        [16, 16, 32, 64][self as usize]
    }
}

/// A type taken apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum TypeKind<'c> {
    /// A signless integer of this many bits.
    Int(u32),
    /// An unsigned integer, which only `hat.host_type` uses.
    Unsigned(u32),
    Index,
    Float(Float),
    /// A vector of one dimension.
    Vector {
        lanes: u32,
        element: Type<'c>,
    },
    Array {
        length: u64,
        element: Type<'c>,
    },
    /// See [`Type::fields`] and [`Type::struct_name`].
    Struct,
    Opaque,
    Ptr {
        element: Type<'c>,
        space: Space,
    },
    Ref {
        element: Type<'c>,
        space: Space,
    },
    View2d {
        element: Type<'c>,
        space: Space,
    },
    Buffer {
        header: Type<'c>,
        element: Type<'c>,
        space: Space,
    },
    Base(Space),
    /// A type that kernels do not use.
    Other,
}

impl<'c> Type<'c> {
    /// The maker of further types and attributes.
    pub fn ir(self) -> Ir<'c> {
        Ir::new(unsafe { mlirTypeGetContext(self.raw) })
    }

    /// Takes the type apart.
    pub fn kind(self) -> TypeKind<'c> {
        let raw = self.raw;
        unsafe {
            if mlirTypeIsAInteger(raw) && !mlirIntegerTypeIsSigned(raw) {
                let bits = mlirIntegerTypeGetWidth(raw);
                return if mlirIntegerTypeIsSignless(raw) { TypeKind::Int(bits) } else { TypeKind::Unsigned(bits) };
            }
            if mlirTypeIsAIndex(raw) {
                return TypeKind::Index;
            }
            if let Some(float) = self.float() {
                return TypeKind::Float(float);
            }
            if let Some(lanes) = self.lanes() {
                return TypeKind::Vector { lanes, element: self.lane() };
            }
            let parts = bridge::hatTypeParts(raw);
            let (space, element) = (Space::ALL[parts.space as usize], || Self::new(parts.element));
            match parts.tag {
                TypeTag::Ptr => TypeKind::Ptr { element: element(), space },
                TypeTag::Ref => TypeKind::Ref { element: element(), space },
                TypeTag::View2d => TypeKind::View2d { element: element(), space },
                TypeTag::Buffer => TypeKind::Buffer { header: Self::new(parts.header), element: element(), space },
                TypeTag::Array => TypeKind::Array { length: parts.length, element: element() },
                TypeTag::Struct => TypeKind::Struct,
                TypeTag::Opaque => TypeKind::Opaque,
                TypeTag::Base => TypeKind::Base(space),
                TypeTag::Other => TypeKind::Other,
            }
        }
    }

    /// The format of a scalar float.
    pub fn float(self) -> Option<Float> {
        let tests = [mlirTypeIsAF32, mlirTypeIsAF64, mlirTypeIsABF16, mlirTypeIsAF16];
        let position = tests.iter().position(|test| unsafe { test(self.raw) })?;
        Some([Float::F32, Float::F64, Float::BF16, Float::F16][position])
    }

    /// Whether this is a scalar integer or `index`.
    pub fn is_integer(self) -> bool {
        unsafe { mlirTypeIsAInteger(self.raw) || mlirTypeIsAIndex(self.raw) }
    }

    /// Whether this is `index`.
    pub fn is_index(self) -> bool {
        unsafe { mlirTypeIsAIndex(self.raw) }
    }

    /// Whether this is `i1`.
    pub fn is_bool(self) -> bool {
        self.kind() == TypeKind::Int(1)
    }

    /// Whether this is one of the scalar types that kernels use.
    pub fn is_scalar(self) -> bool {
        matches!(self.kind(), TypeKind::Int(1 | 8 | 16 | 32 | 64) | TypeKind::Index | TypeKind::Float(_))
    }

    /// Whether this is a pointer, an array reference, a 2-D view or a buffer.
    pub fn is_reference(self) -> bool {
        use TypeKind::*;
        matches!(self.kind(), Ptr { .. } | Ref { .. } | View2d { .. } | Buffer { .. })
    }

    /// The width of a scalar number. `index` has 64 bits.
    pub fn bits(self) -> Option<u32> {
        unsafe {
            if mlirTypeIsAInteger(self.raw) {
                return Some(mlirIntegerTypeGetWidth(self.raw));
            }
        }
        if self.is_index() { Some(64) } else { self.float().map(Float::bits) }
    }

    /// The length of a vector.
    pub fn lanes(self) -> Option<u32> {
        let raw = self.raw;
        unsafe {
            let plain = mlirTypeIsAVector(raw) && mlirShapedTypeGetRank(raw) == 1 && !mlirVectorTypeIsScalable(raw);
            plain.then(|| u32::try_from(mlirShapedTypeGetDimSize(raw, 0)).ok()).flatten()
        }
    }

    /// The element of a vector; any other type is its own lane.
    pub fn lane(self) -> Self {
        if self.lanes().is_some() { Self::new(unsafe { mlirShapedTypeGetElementType(self.raw) }) } else { self }
    }

    /// A vector of `lanes` of this scalar or base.
    pub fn vector(self, lanes: u32) -> Self {
        let location = unsafe { mlirLocationUnknownGet(self.ir().raw) };
        Self::new(unsafe { mlirVectorTypeGetChecked(location, 1, &i64::from(lanes), self.raw) })
    }

    /// The type with as many lanes as this one, of `lane`.
    pub fn with_lane(self, lane: Self) -> Self {
        self.lanes().map_or(lane, |lanes| lane.vector(lanes))
    }

    /// What a reference points to, or what an array or vector holds.
    pub fn element(self) -> Option<Self> {
        use TypeKind::*;
        match self.kind() {
            Vector { element, .. } | Array { element, .. } | Buffer { element, .. } => Some(element),
            Ptr { element, .. } | Ref { element, .. } | View2d { element, .. } => Some(element),
            _ => None,
        }
    }

    /// The length and element of an array or vector.
    pub fn sequence(self) -> Option<(u64, Self)> {
        match self.kind() {
            TypeKind::Vector { lanes, element } => Some((lanes.into(), element)),
            TypeKind::Array { length, element } => Some((length, element)),
            _ => None,
        }
    }

    /// The address space of a reference, a base or a vector of bases.
    pub fn space(self) -> Option<Space> {
        use TypeKind::*;
        match self.lane().kind() {
            Ptr { space, .. } | Ref { space, .. } | View2d { space, .. } | Buffer { space, .. } => Some(space),
            Base(space) => Some(space),
            _ => None,
        }
    }

    /// A pointer to this type.
    pub fn pointer(self, space: Space) -> Self {
        Self::new(unsafe { bridge::hatPtrType(self.raw, space as u32) })
    }

    /// An array of this type.
    pub fn array(self, length: u64) -> Self {
        Self::new(unsafe { bridge::hatArrayType(self.raw, length) })
    }

    /// The name of a struct, also of an opaque one.
    pub fn struct_name(self) -> Option<Cow<'c, str>> {
        let parts = unsafe { bridge::hatTypeParts(self.raw) };
        matches!(parts.tag, TypeTag::Struct | TypeTag::Opaque).then(|| unsafe { bridge::text(parts.name) })
    }

    /// The names and types of a struct's fields. Other types have none.
    pub(crate) fn members(self) -> Vec<(Cow<'c, str>, Self)> {
        let parts = unsafe { bridge::hatTypeParts(self.raw) };
        let member = |position| unsafe {
            let mut name = bridge::lend("");
            let ty = Self::new(bridge::hatStructField(self.raw, position, &mut name));
            (bridge::text(name), ty)
        };
        if parts.tag == TypeTag::Struct { (0..parts.length as usize).map(member).collect() } else { Vec::new() }
    }

    /// The parameter and result types of a function type.
    pub(crate) fn signature(self) -> Option<(Vec<Self>, Vec<Self>)> {
        let raw = self.raw;
        unsafe {
            mlirTypeIsAFunction(raw).then(|| {
                let inputs = (0..mlirFunctionTypeGetNumInputs(raw)).map(|i| mlirFunctionTypeGetInput(raw, i));
                let results = (0..mlirFunctionTypeGetNumResults(raw)).map(|i| mlirFunctionTypeGetResult(raw, i));
                (inputs.map(Self::new).collect(), results.map(Self::new).collect())
            })
        }
    }
}

impl<'c> Ir<'c> {
    /// A signless integer.
    pub fn int(self, bits: u32) -> Type<'c> {
        Type::new(unsafe { mlirIntegerTypeGet(self.raw, bits) })
    }

    /// `i1`.
    pub fn bool(self) -> Type<'c> {
        self.int(1)
    }

    /// `index`.
    pub fn index(self) -> Type<'c> {
        Type::new(unsafe { mlirIndexTypeGet(self.raw) })
    }

    /// A float.
    pub fn float(self, float: Float) -> Type<'c> {
        let make = [mlirF16TypeGet, mlirBF16TypeGet, mlirF32TypeGet, mlirF64TypeGet][float as usize];
        Type::new(unsafe { make(self.raw) })
    }

    /// `!hat.base<space>`.
    pub fn base(self, space: Space) -> Type<'c> {
        Type::new(unsafe { bridge::hatBaseType(self.raw, space as u32) })
    }

    /// The type of a function.
    pub fn function_type(self, parameters: &[Type<'c>], results: &[Type<'c>]) -> Type<'c> {
        let [inputs, outputs] = [parameters, results].map(|types| types.iter().map(|ty| ty.raw).collect::<Vec<_>>());
        Type::new(unsafe {
            mlirFunctionTypeGet(
                self.raw,
                inputs.len() as isize,
                inputs.as_ptr(),
                outputs.len() as isize,
                outputs.as_ptr(),
            )
        })
    }

    /// Any type, from its text.
    pub fn parse_type(self, text: &str) -> Option<Type<'c>> {
        Type::optional(unsafe { mlirTypeParseGet(self.raw, bridge::lend(text)) })
    }
}
