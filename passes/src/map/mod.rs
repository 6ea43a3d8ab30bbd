//! Passes that map work-items to threads and lanes.

pub mod batch_loops;
pub mod products;
pub mod split_barriers;
pub mod spread;
pub mod widen;
