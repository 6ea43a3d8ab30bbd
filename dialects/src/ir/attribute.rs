//! Attributes: the constant data on ops.

use crate::{Ir, Keyword, Type, bridge};
use mlir_sys::*;
use std::borrow::Cow;

handle! {
    /// Constant data on an op. Each reader gives `None` for another kind of attribute.
    Attribute(MlirAttribute)
}
printed!(Attribute, mlirAttributePrint);

impl<'c> Attribute<'c> {
    /// An integer of up to 64 bits, sign-extended; `true` is -1.
    pub fn as_int(self) -> Option<i64> {
        unsafe {
            let ty = mlirAttributeIsAInteger(self.raw).then(|| Type::new(mlirAttributeGetType(self.raw)))?;
            ty.bits().filter(|bits| (1..=64).contains(bits)).map(|_| mlirIntegerAttrGetValueSInt(self.raw))
        }
    }

    /// A float, widened to `f64`.
    pub fn as_float(self) -> Option<f64> {
        unsafe { mlirAttributeIsAFloat(self.raw).then(|| mlirFloatAttrGetValueDouble(self.raw)) }
    }

    /// A string, or the name in a symbol reference.
    pub fn as_str(self) -> Option<Cow<'c, str>> {
        unsafe {
            if mlirAttributeIsAFlatSymbolRef(self.raw) {
                return Some(bridge::text(mlirFlatSymbolRefAttrGetValue(self.raw)));
            }
            mlirAttributeIsAString(self.raw).then(|| bridge::text(mlirStringAttrGetValue(self.raw)))
        }
    }

    /// A type.
    pub fn as_type(self) -> Option<Type<'c>> {
        unsafe { mlirAttributeIsAType(self.raw).then(|| Type::new(mlirTypeAttrGetValue(self.raw))) }
    }

    /// Whether this is the attribute without a value.
    pub fn is_unit(self) -> bool {
        unsafe { mlirAttributeIsAUnit(self.raw) }
    }

    /// `array<i32: ...>`, `array<i64: ...>` or a list of integers.
    pub fn as_ints(self) -> Option<Vec<i64>> {
        let raw = self.raw;
        unsafe {
            if mlirAttributeIsADenseI32Array(raw) {
                Some(
                    (0..mlirDenseArrayGetNumElements(raw))
                        .map(|i| mlirDenseI32ArrayGetElement(raw, i).into())
                        .collect(),
                )
            } else if mlirAttributeIsADenseI64Array(raw) {
                Some((0..mlirDenseArrayGetNumElements(raw)).map(|i| mlirDenseI64ArrayGetElement(raw, i)).collect())
            } else {
                self.as_list()?.into_iter().map(Self::as_int).collect()
            }
        }
    }

    /// `[a, b, ...]`.
    pub fn as_list(self) -> Option<Vec<Self>> {
        unsafe {
            let element = |position| Self::new(mlirArrayAttrGetElement(self.raw, position));
            mlirAttributeIsAArray(self.raw).then(|| (0..mlirArrayAttrGetNumElements(self.raw)).map(element).collect())
        }
    }

    /// The entries of a dictionary.
    pub fn as_dictionary(self) -> Option<Vec<(Cow<'c, str>, Self)>> {
        unsafe {
            let entry = |position| Self::named(mlirDictionaryAttrGetElement(self.raw, position));
            let entries = || (0..mlirDictionaryAttrGetNumElements(self.raw)).map(entry).collect();
            mlirAttributeIsADictionary(self.raw).then(entries)
        }
    }

    pub(crate) fn named(raw: MlirNamedAttribute) -> (Cow<'c, str>, Self) {
        (unsafe { bridge::text(mlirIdentifierStr(raw.name)) }, Self::new(raw.attribute))
    }

    /// The bits of each lane of an integer, float or dense vector constant, zero-extended.
    pub fn as_bits(self) -> Option<Vec<u64>> {
        let raw = self.raw;
        unsafe {
            let ty = Type::optional(mlirAttributeGetType(raw))?;
            let element = ty.lane();
            let bits = element.bits().filter(|bits| [1, 8, 16, 32, 64].contains(bits))?;
            if let Some(value) = self.as_int() {
                return Some(vec![value as u64 & (u64::MAX >> (64 - bits))]);
            }
            // Through a vector of one lane, since a detour through `f64` would quieten a NaN.
            let dense = match self.as_float() {
                Some(_) => mlirDenseElementsAttrSplatGet(ty.vector(1).raw, raw),
                None => mlirAttributeIsADenseElements(raw).then_some(raw).filter(|_| ty.lanes().is_some())?,
            };
            let size = bits as usize / 8;
            let data = mlirDenseElementsAttrGetRawData(dense).cast::<u8>();
            let step = if mlirDenseElementsAttrIsSplat(dense) { 0 } else { size };
            let lane = |position: usize| {
                if bits == 1 {
                    return mlirDenseElementsAttrGetBoolValue(dense, position as isize).into();
                }
                let mut bytes = [0; 8];
                bytes[..size].copy_from_slice(std::slice::from_raw_parts(data.add(position * step), size));
                u64::from_le_bytes(bytes)
            };
            Some((0..ty.lanes().unwrap_or(1) as usize).map(lane).collect())
        }
    }
}

impl<'c> Ir<'c> {
    /// The attribute without a value.
    pub fn unit_attr(self) -> Attribute<'c> {
        Attribute::new(unsafe { mlirUnitAttrGet(self.raw) })
    }

    /// The low bits of `value` as an integer of type `ty`.
    pub fn int_attr(self, ty: Type<'c>, value: i64) -> Attribute<'c> {
        let bits = ty.bits().filter(|_| ty.is_integer()).expect("an integer attribute needs an integer type");
        let unused = 64u32.saturating_sub(bits);
        let value = if bits == 1 { value & 1 } else { value << unused >> unused };
        Attribute::new(unsafe { mlirIntegerAttrGet(ty.raw, value) })
    }

    /// `value` as an `i64`.
    pub fn i64_attr(self, value: i64) -> Attribute<'c> {
        self.int_attr(self.int(64), value)
    }

    /// `value` rounded to the float type `ty`.
    pub fn float_attr(self, ty: Type<'c>, value: f64) -> Attribute<'c> {
        assert!(ty.float().is_some(), "a float attribute needs a float type, not {ty}");
        Attribute::new(unsafe { mlirFloatAttrDoubleGet(self.raw, ty.raw, value) })
    }

    /// A vector of type `ty` with one scalar attribute for all lanes, or one for each.
    pub fn vector_attr(self, ty: Type<'c>, lanes: &[Attribute<'c>]) -> Attribute<'c> {
        let count = ty.lanes().expect("a vector attribute needs a vector type") as usize;
        let fits = |lane: &Attribute| unsafe {
            (mlirAttributeIsAInteger(lane.raw) || mlirAttributeIsAFloat(lane.raw))
                && mlirAttributeGetType(lane.raw).ptr == ty.lane().raw.ptr
        };
        assert!([1, count].contains(&lanes.len()) && lanes.iter().all(fits), "{lanes:?} is no {ty}");
        let raw: Vec<_> = lanes.iter().map(|lane| lane.raw).collect();
        Attribute::new(unsafe { mlirDenseElementsAttrGet(ty.raw, raw.len() as isize, raw.as_ptr()) })
    }

    /// A case of an enum, under the name that ops keep it by.
    pub fn keyword<K: Keyword>(self, keyword: K) -> (&'static str, Attribute<'c>) {
        (K::ATTRIBUTE, self.int_attr(self.int(K::BITS), keyword.position() as i64))
    }

    /// A string.
    pub fn str_attr(self, text: &str) -> Attribute<'c> {
        Attribute::new(unsafe { mlirStringAttrGet(self.raw, bridge::lend(text)) })
    }

    /// A reference to the symbol `name`.
    pub fn symbol_attr(self, name: &str) -> Attribute<'c> {
        Attribute::new(unsafe { mlirFlatSymbolRefAttrGet(self.raw, bridge::lend(name)) })
    }

    /// A type.
    pub fn type_attr(self, ty: Type<'c>) -> Attribute<'c> {
        Attribute::new(unsafe { mlirTypeAttrGet(ty.raw) })
    }

    /// `array<i32: ...>`.
    pub fn i32s_attr(self, values: &[i32]) -> Attribute<'c> {
        Attribute::new(unsafe { mlirDenseI32ArrayGet(self.raw, values.len() as isize, values.as_ptr()) })
    }

    /// `array<i64: ...>`.
    pub fn i64s_attr(self, values: &[i64]) -> Attribute<'c> {
        Attribute::new(unsafe { mlirDenseI64ArrayGet(self.raw, values.len() as isize, values.as_ptr()) })
    }

    /// `[a, b, ...]`.
    pub fn list_attr(self, elements: &[Attribute<'c>]) -> Attribute<'c> {
        let raw: Vec<_> = elements.iter().map(|element| element.raw).collect();
        Attribute::new(unsafe { mlirArrayAttrGet(self.raw, raw.len() as isize, raw.as_ptr()) })
    }

    /// A dictionary. The names must differ.
    pub fn dictionary_attr(self, entries: &[(impl AsRef<str>, Attribute<'c>)]) -> Attribute<'c> {
        let raw: Vec<_> = entries.iter().map(|(name, value)| self.name(name.as_ref(), *value)).collect();
        Attribute::new(unsafe { mlirDictionaryAttrGet(self.raw, raw.len() as isize, raw.as_ptr()) })
    }

    /// Any attribute, from its text.
    pub fn parse_attr(self, text: &str) -> Option<Attribute<'c>> {
        Attribute::optional(unsafe { mlirAttributeParseGet(self.raw, bridge::lend(text)) })
    }

    pub(crate) fn name(self, name: &str, value: Attribute<'c>) -> MlirNamedAttribute {
        MlirNamedAttribute { name: unsafe { mlirIdentifierGet(self.raw, bridge::lend(name)) }, attribute: value.raw }
    }
}
