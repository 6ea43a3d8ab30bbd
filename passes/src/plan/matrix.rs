//! Whether a product goes to the matrix units, and for what group.

use super::profile::Profile;
use crate::analysis::impossible;
use crate::analysis::products::{Product, room, width};
use hat_dialect::{Result, Schedule, Width};

/// Two such groups fit a multiprocessor, so that one can multiply while the other waits.
const GROUP: [u32; 3] = [128, 128, 1];
/// Warp groups go on multiplying while they wait, so one group will do, and reads a quarter less.
const WIDE_GROUP: [u32; 3] = [256, 128, 1];
const SMALL_GROUP: [u32; 3] = [64, 64, 1];
/// With at most this many work-items, large groups would leave multiprocessors without one.
pub const SMALL_LAUNCH: u64 = 1 << 21;

/// Completes the schedule if the product does, which is unless that or anything else of the mapping is asked for.
pub fn choose<'c>(profile: &Profile<'_, 'c>, schedule: &mut Schedule) -> Result<'c, bool> {
    let (entry, target, is_asked) = (profile.entry, profile.target, schedule.matrix == Some(true));
    let refuse = |op, why: &str| match is_asked {
        true => Err(impossible(entry, op, format!("it cannot use matrix units, since {why}"))),
        false => Ok(false),
    };
    if schedule.matrix == Some(false) || !target.has_matrix_units() {
        return refuse(entry.op(), &format!("{} has none that are supported", target.arch));
    }
    let product = match Product::find(entry) {
        Ok(product) => product,
        Err(None) => return refuse(entry.op(), "no loop only sums products of halves or of bytes"),
        Err(Some((op, why))) => {
            op.remark(format!("this loop does not use matrix units: {why}"));
            return refuse(op, why);
        }
    };
    let is_open = schedule.width.is_none() && schedule.group.is_none() && schedule.tile.is_none();
    let is_taken = [schedule.tile, schedule.crew, schedule.bins].into_iter().flatten().any(|amount| amount > 0);
    if is_taken || !(is_open || is_asked) {
        schedule.matrix = Some(false);
        return refuse(product.op.0, "they exclude `tile`, `crew` and `bins`");
    }
    let group = schedule.group.unwrap_or(match product.tiles(WIDE_GROUP, target) {
        _ if schedule.small_launch == Some(true) => SMALL_GROUP,
        Ok(tiles) if tiles.is_for_warp_groups() => WIDE_GROUP,
        _ => GROUP,
    });
    let tiles = product.tiles(group, target).map_err(|why| impossible(entry, product.op.0, why))?;
    let own @ [x, y] = width(tiles);
    if matches!(schedule.width, Some(Width::Exactly(asked)) if asked != own) {
        return refuse(product.op.0, &format!("the width for this group is {x}x{y}"));
    }
    let ([across, down, _], depth, bytes) = (group, tiles.rows.depth(), room(tiles));
    product.op.0.remark(format!(
        "this loop runs on matrix units: {depth} iterations at a time for {across} by {down} work-items, in {bytes} bytes"
    ));
    (schedule.matrix, schedule.width, schedule.group) = (Some(true), Some(Width::Exactly(own)), Some(group));
    Ok(true)
}
