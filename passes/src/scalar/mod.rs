//! Passes on the body of one work-item. They know no target.

pub mod assume_strides;
pub mod bound_loops;
pub mod box_loops;
pub mod carry_locations;
pub mod count_loops;
pub mod delegate_checks;
pub mod elide_checks;
pub mod fix_arguments;
pub mod flatten_branches;
pub mod insert_checks;
pub mod join_ids;
pub mod join_loops;
pub mod lift_loops;
pub mod lift_strides;
pub mod narrow_integers;
pub mod pack_products;
pub mod rebase_loops;
pub mod simplify;
pub mod simplify_addresses;
pub mod split_ids;
pub mod split_interior;
pub mod swap_axes;
pub mod unroll;
