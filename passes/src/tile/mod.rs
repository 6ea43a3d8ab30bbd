//! Passes that place data as the schedule says.

pub mod pack_panels;
pub mod prefetch;
pub mod promote_bins;
pub mod promote_tiles;
