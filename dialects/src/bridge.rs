//! Declarations of the C++ in `bridge/`, and strings across the boundary.

use mlir_sys::{
    MlirAttribute, MlirBlock, MlirContext, MlirDialectRegistry, MlirLocation, MlirOperation, MlirPassManager,
    MlirStringCallback, MlirStringRef, MlirType,
};
use std::borrow::Cow;
use std::ffi::{c_char, c_int, c_void};

#[repr(u32)]
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "C++ constructs these")]
pub enum TypeTag {
    Other,
    Ptr,
    Ref,
    View2d,
    Buffer,
    Array,
    Struct,
    Opaque,
    Base,
}

#[repr(C)]
pub struct TypeParts {
    pub tag: TypeTag,
    pub space: u32,
    pub length: u64,
    pub element: MlirType,
    pub header: MlirType,
    pub name: MlirStringRef,
}

#[repr(C)]
pub struct RawOption {
    pub name: MlirStringRef,
    pub help: MlirStringRef,
    pub initial: MlirStringRef,
}

#[repr(C)]
pub struct Registration {
    pub name: MlirStringRef,
    pub summary: MlirStringRef,
    pub options: *const RawOption,
    pub option_count: usize,
    pub definition: *const c_void,
}

unsafe extern "C" {
    pub fn hatInsertDialect(registry: MlirDialectRegistry);
    pub fn hatTypeParts(ty: MlirType) -> TypeParts;
    pub fn hatStructField(ty: MlirType, position: usize, name: *mut MlirStringRef) -> MlirType;
    pub fn hatFieldNamed(ty: MlirType, name: MlirAttribute) -> MlirType;
    pub fn hatRecall(ty: MlirType, topic: u32, words: *mut [u64; 2]) -> bool;
    pub fn hatRemember(ty: MlirType, topic: u32, words: *const [u64; 2]);
    pub fn hatPtrType(element: MlirType, space: u32) -> MlirType;
    pub fn hatArrayType(element: MlirType, length: u64) -> MlirType;
    pub fn hatBaseType(context: MlirContext, space: u32) -> MlirType;
    pub fn hatIsPassName(name: MlirStringRef) -> bool;
    pub fn hatRegisterPass(registration: *const Registration);
    pub fn hatRegisterCompoundPass(registration: *const Registration);
    pub fn hatRunNested(pass: *mut c_void, root: MlirOperation, pipeline: MlirStringRef) -> bool;
    pub fn hatAttributeText(attribute: MlirAttribute, name: MlirStringRef) -> MlirStringRef;
    pub fn hatRegisterPipeline(registration: *const Registration);
    pub fn hatEmit(error: bool, locations: *const MlirLocation, messages: *const MlirStringRef, count: usize);
    pub fn hatParseModule(context: MlirContext, source: MlirStringRef, name: MlirStringRef) -> MlirOperation;
    pub fn hatDropReferences(op: MlirOperation);
    pub fn hatHasPredecessors(block: MlirBlock) -> bool;
    pub fn hatNameInvalidatingPasses(manager: MlirPassManager);
    pub fn hatHasNoEffect(op: MlirOperation) -> bool;
    pub fn hatIsRemovable(op: MlirOperation) -> bool;
    pub fn hatIsTerminator(op: MlirOperation) -> bool;
    pub fn hatOptMain(argc: c_int, argv: *mut *mut c_char, registry: MlirDialectRegistry) -> c_int;
    pub fn hatLspMain(argc: c_int, argv: *mut *mut c_char, registry: MlirDialectRegistry) -> c_int;
}

/// Lends `text` to MLIR.
pub fn lend(text: &(impl AsRef<[u8]> + ?Sized)) -> MlirStringRef {
    let bytes = text.as_ref();
    MlirStringRef { data: bytes.as_ptr().cast(), length: bytes.len() }
}

/// # Safety
/// The bytes must stay valid for `'a`.
pub unsafe fn bytes<'a>(text: MlirStringRef) -> &'a [u8] {
    // An empty string may have a null pointer.
    if text.length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(text.data.cast(), text.length) } }
}

/// # Safety
/// The bytes must stay valid for `'a`.
pub unsafe fn text<'a>(text: MlirStringRef) -> Cow<'a, str> {
    String::from_utf8_lossy(unsafe { bytes(text) })
}

/// Collects what one of MLIR's printing functions writes.
pub fn collect(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> Vec<u8> {
    unsafe extern "C" fn append(part: MlirStringRef, output: *mut c_void) {
        unsafe { (*output.cast::<Vec<u8>>()).extend_from_slice(bytes(part)) }
    }
    let mut output = Vec::new();
    print(Some(append), (&raw mut output).cast());
    output
}

/// As [`collect`], for text.
pub fn collect_text(print: impl FnOnce(MlirStringCallback, *mut c_void)) -> String {
    String::from_utf8_lossy(&collect(print)).into_owned()
}

/// An op as text.
pub fn print(op: MlirOperation, locations: bool) -> String {
    collect_text(|callback, data| unsafe {
        let flags = mlir_sys::mlirOpPrintingFlagsCreate();
        mlir_sys::mlirOpPrintingFlagsEnableDebugInfo(flags, locations, false);
        mlir_sys::mlirOperationPrintWithFlags(op, flags, callback, data);
        mlir_sys::mlirOpPrintingFlagsDestroy(flags);
    })
}
