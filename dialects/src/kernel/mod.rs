//! What the IR records about a kernel's compilation, as typed attributes.
//!
//! | Attribute | Holds | Written by |
//! |---|---|---|
//! | [`Config`] | The target and the options | The driver, once |
//! | [`Stage`] | How far a function has come | The pass that ends a stage |
//! | [`Schedule`] | Every decision | `hat-plan` or the user |
//! | The interface, through [`Entry`] | What a launcher must know | Derived from the others |

mod config;
mod fields;
pub(crate) mod interface;
mod schedule;
mod stage;

pub use config::Config;
pub use interface::Entry;
pub use schedule::{Schedule, Width};
pub use stage::Stage;

use crate::{Attribute, Op, bridge};
use mlir_sys::{MlirStringCallback, MlirStringRef};
use std::ffi::c_void;
use std::fmt::Display;
use std::str::FromStr;

/// A value that the IR holds as `hat.NAME = #hat.NAME<TEXT>`.
pub(crate) trait Typed: FromStr<Err = String> + Display {
    const NAME: &'static str;

    fn of_attribute(attribute: Attribute) -> Option<Self> {
        let name = Self::NAME.strip_prefix("hat.")?;
        let text = unsafe { bridge::text(bridge::hatAttributeText(attribute.raw, bridge::lend(name))) };
        text.strip_prefix('<')?.strip_suffix('>')?.parse().ok()
    }

    fn read(op: Op) -> Option<Self> {
        Self::of_attribute(op.attr(Self::NAME)?)
    }

    fn write(&self, op: Op) {
        let text = format!("#{}<{self}>", Self::NAME);
        op.set_attr(Self::NAME, op.ir().parse_attr(&text).unwrap_or_else(|| panic!("{text} is not valid")));
    }
}

/// Gives the text of an attribute in its one spelling, or else what is wrong with it.
fn normalize(name: &str, text: &str) -> Result<String, String> {
    fn through<T: Typed>(text: &str) -> Result<String, String> {
        text.parse::<T>().map(|value| format!("<{value}>"))
    }
    let body = text.trim().strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).ok_or("expected `<...>`")?;
    match name {
        "config" => through::<Config>(body),
        "stage" => through::<Stage>(body),
        _ => through::<Schedule>(body),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn hat_normalize_attribute(
    name: MlirStringRef,
    text: MlirStringRef,
    append: MlirStringCallback,
    output: *mut c_void,
) -> bool {
    unsafe {
        let result = normalize(&bridge::text(name), &bridge::text(text));
        let (Ok(text) | Err(text)) = &result;
        append.expect("the bridge passes a callback")(bridge::lend(text), output);
        result.is_ok()
    }
}
