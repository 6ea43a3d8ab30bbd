//! Passes that map work-items to threads and lanes.

pub mod split_barriers;
pub mod widen;
