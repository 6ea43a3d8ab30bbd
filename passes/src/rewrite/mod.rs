//! Mechanics that several passes share.

pub mod barriers;
pub mod loops;
pub mod simplify;
