//! The sizes of imported memrefs, from the shapes of their arguments.

use super::values::{Array, count, peel, show_shape};
use hat_runtime::{Contract, Formula, Input};

/// The parameter that holds a size, unless that is static.
fn holder(size: &Formula) -> Option<usize> {
    if let Formula::Input(Input::Integer { position, .. }) = size { Some(*position) } else { None }
}

/// Whether a parameter is a size of another.
pub(super) fn is_size(contract: &Contract, position: usize) -> bool {
    contract.extras.shapes.iter().flat_map(|(_, sizes)| &sizes.0).any(|size| holder(size) == Some(position))
}

/// The parameters that hold the sizes of an array, each with its value. A flat array fits any shape with at most one
/// size that is not known.
pub(super) fn fit(sizes: &[Formula], array: &Array) -> Result<Vec<(usize, u64)>, String> {
    let known: Vec<_> =
        sizes.iter().map(|size| if let Formula::Number(size) = size { Some(*size as u64) } else { None }).collect();
    let (inner, length) = (peel(array.buffer.element()).1, array.buffer.len());
    let mut shape = array.shape.strip_suffix(&inner[..]).map_or(vec![length], <[u64]>::to_vec);
    if shape.len() <= 1 && known.iter().filter(|size| size.is_none()).count() <= 1 {
        let rest = count(&known.iter().flatten().copied().collect::<Vec<_>>()).and_then(|all| length.checked_div(all));
        shape = known.iter().map(|size| size.or(rest).unwrap_or(0)).collect();
    }
    let agrees = known.iter().zip(&shape).all(|(known, size)| known.is_none_or(|known| known == *size));
    if shape.len() != known.len() || !agrees || count(&shape) != Some(length) {
        let wanted: Vec<_> = known.iter().map(|size| size.map_or("?".to_owned(), |size| size.to_string())).collect();
        return Err(format!(
            "it has the shape {}, but the kernel takes ({})",
            show_shape(&array.shape),
            wanted.join(", ")
        ));
    }
    Ok(sizes.iter().zip(shape).filter_map(|(size, value)| Some((holder(size)?, value))).collect())
}
