//! What only some kernels tell their host.

use crate::axes::inputs;
use crate::{Arg, Contract, Formula, Formulas};
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

/// The terms of kernels that were imported, that print, or whose traps have messages. Its text is JSON, which is also
/// its form in a bundle.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[doc(hidden)]
pub struct Extras {
    /// The position of each array that has a shape, and its sizes.
    pub shapes: Vec<(usize, Formulas)>,
    /// The only global size that a launch may have, along each axis.
    pub bounds: Option<Formulas>,
    /// The formats of what the kernel prints. If there are any, it takes a [`Log`](crate::Log) after its parameters.
    pub prints: Vec<String>,
    /// The position of each fault site that has a message, and that message.
    pub messages: Vec<(usize, String)>,
}

fn evaluate(formula: &Formula, args: &[Arg]) -> Option<u64> {
    formula.evaluate(&inputs([0; 3], args))?.try_into().ok()
}

impl Contract {
    /// The global size that follows from the arguments, if the kernel has bounds of its own and they have values.
    pub fn bounds(&self, args: &[Arg]) -> Option<[u64; 3]> {
        let sizes = self.extras.bounds.as_ref()?.0.iter().map(|size| evaluate(size, args));
        sizes.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// Says which array does not have the length of its shape, if one does not.
    pub(crate) fn check_shapes(&self, args: &[Arg]) -> Result<(), String> {
        for (position, Formulas(sizes)) in &self.extras.shapes {
            let Some(param) = self.params.get(*position) else { continue };
            let about = || format!("parameter `{}` of `{}`", param.name, self.name);
            let sizes: Option<Vec<_>> = sizes.iter().map(|size| evaluate(size, args)).collect();
            let sizes = sizes.ok_or_else(|| format!("{} has a negative size", about()))?;
            let length = Arg::buffer(args, *position).map_or(0, |buffer| buffer.len());
            if sizes.iter().fold(1u64, |product, &size| product.saturating_mul(size)) != length {
                return Err(format!("{} has the shape {sizes:?}, but the argument has {length} elements", about()));
            }
        }
        Ok(())
    }
}

impl fmt::Display for Extras {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&serde_json::to_string(self).expect("it is plain data"))
    }
}

impl FromStr for Extras {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        serde_json::from_str(text).map_err(|_| "shapes, bounds, prints and messages in JSON".into())
    }
}
