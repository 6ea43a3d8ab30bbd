//! Which loop a GPU stages in threadgroup memory, for what group, and how deep.

use super::profile::Profile;
use crate::analysis::impossible;
use crate::analysis::tiles::{Candidate, Facts, Sharing, Tiling};
use hat_dialect::{Axis, For, OpKind, Result, Schedule};
use hat_runtime::{Grouping, Variant};

/// The most elements that a thread holds in registers on their way to the tiles, unless more is asked for.
const MAX_IN_FLIGHT: u32 = 36;
/// Beyond this the code for the loads alone takes too long to compile.
const MAX_ASKED_IN_FLIGHT: u32 = 256;
const MIN_DEPTH: u32 = 4;

/// Sets the tile, and the group with it. A tile that was asked for and that no loop can have is an error.
pub fn choose<'c>(profile: &Profile<'_, 'c>, schedule: &mut Schedule) -> Result<'c> {
    let (entry, loops) = (profile.entry, profile.entry.op().find(OpKind::For));
    let mut refusal = (entry.op(), "it has no counted loop");
    if entry.variant() != Variant::Fast && !loops.is_empty() {
        entry.op().remark("no loop is tiled: this variant allows one buffer for two parameters");
    } else if schedule.tile != Some(0) && !entry.is_once() && !loops.is_empty() {
        let facts = Facts::new(entry);
        for op in loops {
            match Candidate::new(For(op), &facts).and_then(|candidate| sizes(profile, &candidate, schedule)) {
                Ok(Tiling { group: [x, y], depth, bytes, .. }) => {
                    op.remark(format!(
                        "this loop reads from threadgroup tiles: {depth} iterations deep for {x} by {y} work-items, in {bytes} bytes"
                    ));
                    schedule.tile = Some(depth);
                    schedule.group = (entry.grouping() == Grouping::Free).then_some([x, y, 1]);
                    return Ok(());
                }
                Err(why) => {
                    op.remark(format!("this loop is not tiled: {why}"));
                    refusal = (op, why);
                }
            }
        }
    }
    match schedule.tile.replace(0) {
        Some(1..) => Err(impossible(entry, refusal.0, format!("no loop can be tiled, since {}", refusal.1))),
        _ => Ok(()),
    }
}

fn sizes(profile: &Profile, candidate: &Candidate, asked: &Schedule) -> std::result::Result<Tiling, &'static str> {
    let width @ [x, y] = asked.sizes();
    let (usual, deepest) = match candidate.has_two_axes() {
        true if y > 2 * x || (y > x && x < 4) => ([32 * x, 8 * y, 1], 16),
        true => ([16 * x, 16 * y, 1], 16),
        // A small patch wastes few threads at the edges, and its work-items tend to branch alike.
        false if profile.uses_id(Axis::Y) && candidate.reads.iter().all(|read| read.sharing == Sharing::All) => {
            ([8 * x, 16 * y, 1], 128)
        }
        false => ([128 * x, y, 1], 128),
    };
    let (mut depth, group) = (asked.tile.unwrap_or(deepest), asked.group.or(Some(usual)));
    let most = if asked.tile.is_some() { MAX_ASKED_IN_FLIGHT } else { MAX_IN_FLIGHT };
    loop {
        let tiling = Tiling::new(profile.entry, candidate, profile.target, (group, width, depth)).and_then(|tiling| {
            if tiling.in_flight(candidate) <= most {
                Ok(tiling)
            } else {
                Err("no tile fits in the registers that are left")
            }
        });
        if tiling.is_ok() || asked.tile.is_some() || depth == MIN_DEPTH {
            return tiling;
        }
        depth /= 2;
    }
}
