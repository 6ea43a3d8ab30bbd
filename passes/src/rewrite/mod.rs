//! Mechanics that several passes share.

pub mod atomics;
pub mod axes;
pub mod barriers;
pub mod configure;
pub mod counting;
pub mod faults;
pub mod formula;
pub mod guards;
pub mod inductions;
pub mod loads;
pub mod loops;
pub mod registers;
pub mod simplify;
pub mod subgroups;
pub mod tile_ops;
pub mod upstream;
