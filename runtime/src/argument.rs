//! Arguments: checking them against a contract, and packing them into the argument block.

use crate::abi::Frame;
use crate::geometry::product;
use crate::{Contract, Data, DataType, Device, Error, Loan, NDRange, Param, ParamKind, RawBuffer, Result};
use crate::{SMALL_LIMIT, Variant};
use std::ops::Range;
use std::slice;

/// What a launch gives for one parameter. Scalars, structs, slices and references to buffers convert with `into`.
#[derive(Debug)]
#[non_exhaustive]
pub enum Arg<'a> {
    /// A scalar, an array or a struct.
    Value(Value),
    /// The null reference.
    Null,
    /// A buffer that the kernel does not write.
    Read(&'a RawBuffer),
    /// A buffer that the kernel may write.
    Write(&'a mut RawBuffer),
    /// The buffer of the argument at this position, again.
    Same(usize),
    /// A slice, or other memory of the caller's.
    #[doc(hidden)]
    Lent(Loan<'a>),
}

/// The type and bytes of an argument that is passed by value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub struct Value {
    ty: DataType,
    bytes: Vec<u8>,
}

impl Value {
    /// Zero of the given type.
    pub fn zeroed(ty: DataType) -> Self {
        Self { bytes: vec![0; ty.size() as usize], ty }
    }

    /// The type.
    pub fn ty(&self) -> &DataType {
        &self.ty
    }

    /// The value in C layout.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The value in C layout, for changing.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }
}

impl<T: Data> From<T> for Arg<'_> {
    fn from(data: T) -> Self {
        let mut value = Value::zeroed(T::data_type());
        // SAFETY: `Data` promises that `T` has this layout.
        unsafe { copy_scalars(&value.ty, (&raw const data).cast(), value.bytes.as_mut_ptr()) };
        Self::Value(value)
    }
}

/// Copies a value of type `ty` except for its padding, which Rust leaves uninitialised.
unsafe fn copy_scalars(ty: &DataType, from: *const u8, to: *mut u8) {
    // SAFETY: every part lies within the value.
    let part = |ty, offset: u64| unsafe { copy_scalars(ty, from.add(offset as usize), to.add(offset as usize)) };
    match ty {
        // SAFETY: the caller gives room for a `ty` on both sides.
        DataType::Scalar(scalar) => unsafe { to.copy_from_nonoverlapping(from, scalar.size() as usize) },
        DataType::Array(element, count) => (0..*count).for_each(|i| part(&**element, i * element.size())),
        DataType::Struct(_, fields) => fields.iter().for_each(|field| part(&field.ty, field.offset)),
    }
}

impl<'a> From<&'a RawBuffer> for Arg<'a> {
    fn from(buffer: &'a RawBuffer) -> Self {
        Self::Read(buffer)
    }
}

impl<'a> From<&'a mut RawBuffer> for Arg<'a> {
    fn from(buffer: &'a mut RawBuffer) -> Self {
        Self::Write(buffer)
    }
}

impl Arg<'_> {
    /// The position of the argument that holds the buffer of `args[position]`: its own, unless it is [`Arg::Same`].
    #[doc(hidden)]
    pub fn owner(args: &[Self], position: usize) -> usize {
        match args.get(position) {
            Some(Self::Same(owner)) => *owner,
            _ => position,
        }
    }

    /// The buffer that `args[position]` stands for, if any.
    #[doc(hidden)]
    pub fn buffer(args: &[Self], position: usize) -> Option<&RawBuffer> {
        match args.get(Self::owner(args, position))? {
            Self::Read(buffer) => Some(buffer),
            Self::Write(buffer) => Some(buffer),
            Self::Lent(loan) => Some(&loan.raw),
            _ => None,
        }
    }

    /// The same for a shorter time. It is never [`Arg::Lent`].
    pub(crate) fn reborrow(&mut self) -> Arg<'_> {
        match self {
            Self::Value(value) => Arg::Value(value.clone()),
            Self::Null => Arg::Null,
            Self::Read(buffer) => Arg::Read(buffer),
            Self::Write(buffer) => Arg::Write(buffer),
            Self::Same(owner) => Arg::Same(*owner),
            Self::Lent(loan) => loan.as_arg(),
        }
    }

    /// The other arguments that have the buffer of `args[position]`, or a byte of it.
    fn sharers(args: &[Self], position: usize) -> impl Iterator<Item = usize> {
        let extent = |position| Self::buffer(args, position).map_or(0..0, RawBuffer::extent);
        let (own, owner) = (extent(position), Self::owner(args, position));
        let meets = move |theirs: Range<u64>| own.start.max(theirs.start) < own.end.min(theirs.end);
        (0..args.len())
            .filter(move |&other| other != position && (Self::owner(args, other) == owner || meets(extent(other))))
    }

    /// Whether each buffer is a multiple of this many bytes from address 0, on a GPU or on the host.
    pub(crate) fn are_aligned(args: &[Self], to: u64, on_gpu: bool) -> bool {
        to == 1
            || (0..args.len()).filter_map(|position| Self::buffer(args, position)).all(|it| it.is_aligned(to, on_gpu))
    }
}

impl Contract {
    /// Checks the number, types, lengths and mutability of the arguments.
    pub fn check_arguments(&self, args: &[Arg]) -> Result<()> {
        if args.len() != self.params.len() {
            let (name, wanted, given) = (&self.name, self.params.len(), args.len());
            return Err(Error::Argument(format!("`{name}` takes {wanted} arguments, but the launch gives {given}")));
        }
        self.params.iter().enumerate().try_for_each(|(position, param)| {
            check_argument(param, args, position)
                .map_err(|problem| Error::Argument(format!("parameter `{}` of `{}` {problem}", param.name, self.name)))
        })?;
        self.check_shapes(args).map_err(Error::Argument)
    }

    /// Refuses a launch in which a written buffer overlaps another, for `what` works on each by itself.
    pub fn check_apart(&self, args: &[Arg], what: &str) -> Result<()> {
        for (position, param) in self.params.iter().enumerate().filter(|(_, param)| param.access.writes()) {
            if let Some(other) =
                Arg::sharers(args, position).find(|&it| Arg::owner(args, it) != Arg::owner(args, position))
            {
                let (name, other) = (&param.name, self.params.get(other).map_or("", |other| &other.name));
                let problem = format!("parameters `{name}` and `{other}` of `{}` overlap", self.name);
                return Err(Error::Argument(format!("{problem}, which {what} cannot follow")));
            }
        }
        Ok(())
    }

    /// The variant of the kernel that a launch needs, if its buffers are aligned.
    pub fn variant_for(&self, range: &NDRange, args: &[Arg]) -> Variant {
        let general = self.params.iter().enumerate().any(|(position, param)| {
            let Some(buffer) = Arg::buffer(args, position) else { return false };
            buffer.len() > SMALL_LIMIT || (param.access.writes() && Arg::sharers(args, position).next().is_some())
        });
        if general || range.global.iter().any(|&size| size > SMALL_LIMIT) {
            Variant::General
        } else if self.axes.as_ref().is_some_and(|axes| !axes.suit(range.global, args)) {
            Variant::Literal
        } else if self.small_launch.is_some_and(|most| self.items(range, args) <= most) {
            Variant::Small
        } else {
            Variant::Fast
        }
    }

    /// The positions and values of the arguments that a launch should have compiled in.
    pub fn fixed_for(&self, range: &NDRange, args: &[Arg]) -> Vec<(usize, i64)> {
        let applies = |_: &_| self.variant_for(range, args) != Variant::General;
        self.specializations.as_ref().filter(applies).map(|all| all.fixed(range, args)).unwrap_or_default()
    }

    /// How many work-items run for a launch.
    fn items(&self, range: &NDRange, args: &[Arg]) -> u64 {
        let own = self.axes.as_ref().and_then(|axes| axes.global(range.global, args));
        product(own.unwrap_or(range.global))
    }
}

/// The error completes a sentence about the parameter.
fn check_argument(param: &Param, args: &[Arg], position: usize) -> Result<(), String> {
    let mismatch = |given: &dyn std::fmt::Display| Err(format!("is {}, but the argument is {given}", param.kind));
    let Some(buffer) = Arg::buffer(args, position) else {
        return match (&args[position], &param.kind) {
            (Arg::Value(value), ParamKind::Value(ty)) if value.ty.same_layout(ty) => Ok(()),
            (Arg::Value(value), _) => mismatch(&ParamKind::Value(value.ty.clone())),
            (Arg::Same(owner), _) => Err(format!("repeats argument {owner}, which is not a buffer")),
            (_, ParamKind::Value(_)) => mismatch(&"null"),
            _ => Ok(()),
        };
    };
    let fits = match (&param.kind, buffer.header()) {
        (ParamKind::Pointer(element) | ParamKind::Array(element), None) => buffer.element().same_layout(element),
        (ParamKind::Buffer { header, element }, Some(given)) => {
            given.same_layout(header) && buffer.element().same_layout(element)
        }
        _ => false,
    };
    if !fits {
        let element = buffer.element().clone();
        return match buffer.header().cloned() {
            Some(header) => mismatch(&ParamKind::Buffer { header, element }),
            None => mismatch(&ParamKind::Array(element)),
        };
    }
    let is_writable =
        matches!(args[Arg::owner(args, position)], Arg::Write(_) | Arg::Lent(Loan { is_writable: true, .. }));
    if param.access.writes() && !is_writable {
        return Err("is written, but the argument is read-only: pass the buffer as `&mut`".to_owned());
    }
    let alignment = buffer.element().align().max(buffer.header().map_or(1, DataType::align));
    if !buffer.is_aligned(alignment, false) {
        return Err(format!("is {}, but the address of the argument is no multiple of {alignment}", param.kind));
    }
    match param.kind {
        ParamKind::Pointer(_) if buffer.is_empty() => mismatch(&"an empty array"),
        ParamKind::Pointer(_) => Ok(()),
        _ if buffer.len() > param.max_length => Err(format!(
            "has {} elements, which does not fit the type through which the kernel reads its length (at most {})",
            buffer.len(),
            param.max_length
        )),
        _ => Ok(()),
    }
}

/// The bytes that [`abi`](crate::abi) describes.
pub(crate) struct ArgumentBlock {
    words: Vec<u64>,
    size: usize,
}

impl ArgumentBlock {
    /// The bytes of the block that each parameter has.
    pub(crate) fn layout(contract: &Contract) -> impl Iterator<Item = Range<usize>> {
        contract.params.iter().scan(size_of::<Frame>(), |end, param| {
            let (size, align) = match &param.kind {
                ParamKind::Value(ty) => (ty.size() as usize, ty.align() as usize),
                ParamKind::Pointer(_) => (8, 8),
                ParamKind::Array(_) | ParamKind::Buffer { .. } => (16, 8),
            };
            let start = if size == 0 { *end } else { end.next_multiple_of(align) };
            *end = start + size;
            Some(start..*end)
        })
    }

    /// Packs checked arguments after a zeroed frame, and moves the buffers to `device`.
    pub(crate) fn pack(contract: &Contract, args: &[Arg], device: &Device) -> Result<Self> {
        let size = Self::layout(contract).last().map_or(size_of::<Frame>(), |last| last.end);
        let mut block = Self { words: vec![0; size.div_ceil(8)], size };
        for (position, (param, range)) in contract.params.iter().zip(Self::layout(contract)).enumerate() {
            let place = &mut block.bytes_mut()[range];
            if let Arg::Value(value) = &args[position] {
                place.copy_from_slice(&value.bytes);
            } else if let Some(buffer) = Arg::buffer(args, position) {
                // A pointer has room for the address only.
                let words = [buffer.address(device.gpu(), param.access)?, buffer.len()].map(u64::to_ne_bytes);
                place.copy_from_slice(&words.as_flattened()[..place.len()]);
            }
        }
        Ok(block)
    }

    pub(crate) fn frame(&mut self) -> &mut Frame {
        // SAFETY: the block starts with room for a frame, which is all `u64`s.
        unsafe { &mut *self.words.as_mut_ptr().cast() }
    }

    pub(crate) fn words(&self) -> &[u64] {
        &self.words
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: `words` covers `size` bytes.
        unsafe { slice::from_raw_parts_mut(self.words.as_mut_ptr().cast(), self.size) }
    }
}
