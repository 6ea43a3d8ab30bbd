//! Passes that take one kernel from the level that users store to the flat level.

pub mod inline;
pub mod lower_prints;
pub mod lower_views;
pub mod promote_memory;
pub mod select_entry;
pub mod verify_barriers;
