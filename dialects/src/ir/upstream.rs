//! Upstream's memrefs and affine maps, as the import passes read them, and the ops of its targets.

use crate::{Attribute, Ir, Op, Type};
use mlir_sys::*;

/// A ranked memref type. `None` is a number that is known only at run time.
#[doc(hidden)]
#[allow(missing_docs)]
pub struct MemRef<'c> {
    pub element: Type<'c>,
    pub sizes: Vec<Option<i64>>,
    /// The strides and the offset, in elements, unless the layout has none.
    pub layout: Option<(Vec<Option<i64>>, Option<i64>)>,
    pub space: Option<Attribute<'c>>,
}

/// A number of an upstream list, unless it is the mark of one that is known only at run time.
#[doc(hidden)]
pub fn unless_dynamic(number: i64) -> Option<i64> {
    (number != i64::MIN).then_some(number)
}

impl<'c> Type<'c> {
    /// Takes a ranked memref apart.
    #[doc(hidden)]
    pub fn as_memref(self) -> Option<MemRef<'c>> {
        let raw = self.raw;
        unsafe {
            mlirTypeIsAMemRef(raw).then(|| {
                let rank = mlirShapedTypeGetRank(raw) as isize;
                let (mut strides, mut offset) = (vec![0; rank as usize], 0);
                let is_strided = mlirMemRefTypeGetStridesAndOffset(raw, strides.as_mut_ptr(), &mut offset).value != 0;
                MemRef {
                    element: Self::new(mlirShapedTypeGetElementType(raw)),
                    sizes: (0..rank).map(|axis| unless_dynamic(mlirShapedTypeGetDimSize(raw, axis))).collect(),
                    layout: is_strided
                        .then(|| (strides.into_iter().map(unless_dynamic).collect(), unless_dynamic(offset))),
                    space: Attribute::optional(mlirMemRefTypeGetMemorySpace(raw)),
                }
            })
        }
    }

    /// Whether this is a memref of any rank or of none.
    #[doc(hidden)]
    pub fn is_memref(self) -> bool {
        unsafe { mlirTypeIsAMemRef(self.raw) || mlirTypeIsAUnrankedMemRef(self.raw) }
    }

    /// Whether this is a pointer or a struct of the LLVM dialect.
    #[doc(hidden)]
    pub fn is_llvm(self) -> bool {
        unsafe { mlirTypeIsALLVMPointerType(self.raw) || mlirTypeIsALLVMStructType(self.raw) }
    }

    /// Whether this is a tensor.
    #[doc(hidden)]
    pub fn is_tensor(self) -> bool {
        unsafe { mlirTypeIsATensor(self.raw) }
    }
}

impl Op<'_> {
    /// Its dialect, if it is one instruction or intrinsic of a target.
    #[doc(hidden)]
    pub fn target_dialect(self) -> Option<&'static str> {
        let (name, is_plain) = (self.name(), self.region_count() == 0 && !self.is_terminator());
        ["llvm", "nvvm", "rocdl"].into_iter().find(|&dialect| is_plain && name.split('.').next() == Some(dialect))
    }
}

impl<'c> Attribute<'c> {
    /// For each result of an affine map: the map with only that result, and its position if it is a dimension.
    #[doc(hidden)]
    pub fn as_affine_results(self) -> Option<Vec<(Self, Option<usize>)>> {
        unsafe {
            let map = mlirAttributeIsAAffineMap(self.raw).then(|| mlirAffineMapAttrGetValue(self.raw))?;
            let result = |mut position: isize| {
                let expression = mlirAffineMapGetResult(map, position);
                let dimension = mlirAffineExprIsADim(expression).then(|| mlirAffineDimExprGetPosition(expression));
                let own = mlirAffineMapAttrGet(mlirAffineMapGetSubMap(map, 1, &mut position));
                (Self::new(own), dimension.map(|dimension| dimension as usize))
            };
            Some((0..mlirAffineMapGetNumResults(map)).map(result).collect())
        }
    }
}

impl<'c> Ir<'c> {
    /// `!hat.ref<element, space>`.
    #[doc(hidden)]
    pub fn array_reference(self, element: Type<'c>, space: crate::Space) -> Type<'c> {
        self.parse_type(&format!("!hat.ref<{element}, {space}>")).expect("any type can be an element")
    }
}
