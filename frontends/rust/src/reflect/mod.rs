//! What the attributes' output uses. None of it is a stable interface.
#![allow(missing_docs)]

mod choices;
mod habits;
mod handles;
mod meaning;
mod passing;
mod syntax;
mod traits;
mod types;

pub use crate::lower::kernel_ir;
pub(crate) use habits::note_launch_call;
pub use habits::{Cloning, NotData};
pub use handles::*;
pub use hat_tree::{Binary, Comparison, Type, Unary};
pub use meaning::*;
pub use passing::*;
pub use syntax::*;
pub use traits::*;
pub use types::*;

/// The companion of a kernel.
pub trait Entry: 'static {
    fn ir() -> crate::Result<String>;
}
