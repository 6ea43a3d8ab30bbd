//! NumPy's `.npy` files, streamed straight into and out of buffers.

mod dtype;
mod literal;

use super::values::{Array, Layout, count, elements_mut, peel, warn_of_regrouping};
use dtype::{Dtype, Move};
use hat_runtime::DataType;
use literal::Literal;
use std::fs::File;
use std::io::{self, BufReader, Read, Write};
use std::path::Path;

const MAGIC: &[u8] = b"\x93NUMPY";

struct Header {
    dtype: Dtype,
    fortran_order: bool,
    shape: Vec<u64>,
}

/// Reads the array, flattened in C order. An element that is itself an array takes several items of the file.
pub(super) fn read(path: &Path, layout: Layout) -> Result<Array, String> {
    let file = File::open(path).map_err(|error| format!("cannot read {}: {error}", path.display()))?;
    let size = file.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len());
    let mut file = BufReader::with_capacity(1 << 16, file).take(size.filter(|&size| size > 0).unwrap_or(u64::MAX));
    let array = read_array(&mut file, layout).map_err(|problem| format!("{}: {problem}", path.display()))?;
    warn_of_regrouping(&path.to_string_lossy(), &array.shape, layout.element, &peel(layout.element).1);
    Ok(array)
}

fn read_array(file: &mut io::Take<impl Read>, layout: Layout) -> Result<Array, String> {
    let header = read_header(file)?;
    let (inner, dimensions) = peel(layout.element);
    let moves = header.dtype.moves_to(inner).ok_or_else(|| {
        let (found, wanted) = (&header.dtype, dtype::numpy_name(inner));
        format!("the file holds {found}, but the kernel takes {inner} (NumPy's {wanted})")
    })?;
    let items = count(&header.shape).ok_or("its shape is too large")?;
    let (needed, present) = (u128::from(items) * u128::from(header.dtype.size()), file.limit());
    if needed > present.into() {
        return Err(format!("the file is truncated: it has {present} of {needed} bytes of data"));
    }
    let each = count(&dimensions).unwrap_or(0);
    if !items.is_multiple_of(each) {
        return Err(format!("its {items} values do not make whole elements of type {}", layout.element));
    }
    let mut buffer = layout.zeroed(items.checked_div(each).unwrap_or(0))?;
    read_items(file, &header, &moves, inner.size() as usize, elements_mut(&mut buffer)?).map_err(explain)?;
    Ok(Array { buffer, shape: header.shape })
}

fn explain(error: io::Error) -> String {
    if error.kind() == io::ErrorKind::UnexpectedEof { "the file is truncated".to_owned() } else { error.to_string() }
}

fn read_header(file: &mut impl Read) -> Result<Header, String> {
    let mut take = |size: u64| {
        let mut bytes = Vec::new();
        file.by_ref().take(size).read_to_end(&mut bytes).map(|_| bytes).map_err(explain)
    };
    let truncated = || explain(io::ErrorKind::UnexpectedEof.into());
    let start = take(8)?;
    let (major, width) = match start.strip_prefix(MAGIC) {
        Some(&[1, _]) => (1, 2),
        Some(&[major @ (2 | 3), _]) => (major, 4),
        Some(&[major, minor]) => return Err(format!("the .npy format version {major}.{minor} is unknown")),
        Some(_) => return Err(truncated()),
        None if start.is_empty() => return Err("the file is empty".to_owned()),
        None if MAGIC.starts_with(&start) => return Err(truncated()),
        None if start.starts_with(b"PK") => {
            return Err("this is a zip archive (.npz or .pt), not an .npy file; use numpy.save".to_owned());
        }
        None => return Err("this is not an .npy file".to_owned()),
    };
    let length = take(width)?;
    let size = length.iter().rev().fold(0, |size, &byte| size << 8 | u64::from(byte));
    let bytes = take(size)?;
    if length.len() as u64 != width || bytes.len() as u64 != size {
        return Err(truncated());
    }
    let text = if major == 3 { String::from_utf8_lossy(&bytes).into() } else { latin1(&bytes) };
    let header = Literal::parse(&text).and_then(|dictionary| {
        let &Literal::Bool(fortran_order) = dictionary.get("fortran_order")? else { return None };
        let (dtype, shape) = (Dtype::parse(dictionary.get("descr")?)?, dictionary.get("shape")?.shape()?);
        Some(Header { dtype, fortran_order, shape })
    });
    header.ok_or_else(|| "its .npy header is malformed".to_owned())
}

fn latin1(bytes: &[u8]) -> String {
    bytes.iter().copied().map(char::from).collect()
}

/// Fills `out` with elements of `size` bytes.
fn read_items(file: &mut impl Read, header: &Header, moves: &[Move], size: usize, out: &mut [u8]) -> io::Result<()> {
    let item_size = header.dtype.size() as usize;
    let transposed = header.fortran_order && header.shape.iter().filter(|&&size| size > 1).count() > 1;
    let unchanged = item_size == size && moves.iter().all(|step| step.from == step.to && !step.swap);
    if out.is_empty() || (unchanged && !transposed) {
        return file.read_exact(out);
    }
    let items = out.len() / size;
    let mut order = FortranOrder::new(if transposed { header.shape.clone() } else { vec![items as u64] });
    let mut item = Vec::new();
    item.try_reserve_exact(item_size)?;
    item.resize(item_size, 0);
    for _ in 0..items {
        file.read_exact(&mut item)?;
        let element = &mut out[order.advance() as usize * size..];
        for step in moves {
            let scalar = &mut element[step.to..][..step.size];
            scalar.copy_from_slice(&item[step.from..][..step.size]);
            if step.swap {
                scalar.reverse();
            }
        }
    }
    Ok(())
}

/// Walks a shape with the first axis fastest, and gives positions in C order.
struct FortranOrder {
    /// Index, size and stride.
    axes: Vec<(u64, u64, u64)>,
    position: u64,
}

impl FortranOrder {
    fn new(shape: Vec<u64>) -> Self {
        let mut stride: u64 = shape.iter().product();
        let axis = |size| {
            stride /= size;
            (0, size, stride)
        };
        Self { axes: shape.into_iter().map(axis).collect(), position: 0 }
    }

    fn advance(&mut self) -> u64 {
        let current = self.position;
        for (index, size, stride) in &mut self.axes {
            *index += 1;
            self.position += *stride;
            if index < size {
                break;
            }
            *index = 0;
            self.position -= *size * *stride;
        }
        current
    }
}

/// Writes `bytes`, which hold values of type `element`, as an array of the given shape.
pub(super) fn write(out: &mut dyn Write, element: &DataType, shape: &[u64], bytes: &[u8]) -> io::Result<()> {
    let (descr, shape) = (dtype::describe(element), literal::tuple(shape));
    let text = format!("{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}, }}");
    let (major, width) = match text.len() {
        _ if !text.is_ascii() => (3, 4),
        0..65_000 => (1, 2),
        _ => (2, 4),
    };
    let prefix = MAGIC.len() + 2 + width;
    let size = (prefix + text.len() + 1).next_multiple_of(64) - prefix;
    let padding = " ".repeat(size - text.len() - 1);
    out.write_all(
        &[MAGIC, &[major, 0], &size.to_le_bytes()[..width], text.as_bytes(), padding.as_bytes(), b"\n"].concat(),
    )?;
    out.write_all(bytes)
}
