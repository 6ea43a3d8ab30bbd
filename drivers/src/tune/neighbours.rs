//! The schedules that are one step from another, with the most promising first.
//!
//! A step need not be possible: the planner refuses it or completes it.

use hat_dialect::{Schedule, Width};

/// Changes along x and y, as powers of two.
type Step = [i32; 2];

const STEPS: [Step; 6] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, -1], [-1, 1]];
/// These leap over a neighbour that is no better.
const LEAPS: [Step; 6] = [[1, 1], [-1, -1], [2, 0], [0, 2], [-2, 0], [0, -2]];

/// `extent` is the global size that runs.
pub(super) fn of(schedule: &Schedule, is_gpu: bool, extent: [u64; 3]) -> Vec<Schedule> {
    if schedule.matrix == Some(true) {
        let groups = ["128x128", "256x128", "128x64", "64x128", "64x64", "128x256"];
        return groups
            .iter()
            .flat_map(|group| parsed(&[&format!("matrix=on group={group}")]))
            .chain(parsed(&["matrix=off"]))
            .collect();
    }
    let origin = Origin { schedule, extent };
    let coupled = match (is_gpu, schedule.crew > Some(0)) {
        (true, true) => origin.crews(),
        (true, false) => origin.threads(),
        (false, _) => origin.lanes(),
    };
    let [near, far] = coupled;
    let is_in_range = |next: &Schedule| next.to_string().parse::<Schedule>().is_ok();
    near.into_iter().chain(single_keys(schedule)).chain(far).filter(is_in_range).collect()
}

/// Each switch turned, and each number doubled, halved and dropped. This goes by the text, so it knows any key.
fn single_keys(schedule: &Schedule) -> Vec<Schedule> {
    let text = schedule.to_string();
    let fields: Vec<_> = text.split(' ').filter_map(|field| field.split_once('=')).collect();
    let others = |value: &str| match (value, value.parse::<u32>()) {
        ("on", _) => vec!["off".to_owned()],
        ("off", _) => vec!["on".to_owned()],
        (_, Ok(number)) => vec![(number * 2).to_string(), (number / 2).to_string(), "none".to_owned()],
        _ => Vec::new(),
    };
    let changes =
        fields.iter().flat_map(|&(key, value)| others(value).into_iter().map(move |new| format!("{key}={new}")));
    changes.filter_map(|change| Some(change.parse::<Schedule>().ok()?.or(schedule.clone()))).collect()
}

fn parsed(texts: &[&str]) -> Vec<Schedule> {
    texts.iter().map(|text| text.parse().expect("it is a schedule")).collect()
}

/// A schedule that leaves all else to the planner.
fn shaped(width: [u32; 2], group: Option<[u32; 3]>, tile: Option<u32>) -> Option<Schedule> {
    let mut schedule = Schedule::default();
    (schedule.width, schedule.group, schedule.tile) = (Some(Width::Exactly(Width::check(width).ok()?)), group, tile);
    Some(schedule)
}

struct Origin<'a> {
    schedule: &'a Schedule,
    extent: [u64; 3],
}

impl Origin<'_> {
    /// `None` if the size would not be whole, or would outgrow the launch.
    fn scale(&self, axis: usize, size: u32, by: i32) -> Option<u32> {
        match by {
            0 => Some(size),
            1.. => Some(size << by).filter(|&grown| u64::from(grown / 2) < self.extent[axis]),
            _ => Some(size >> -by).filter(|&shrunk| shrunk << -by == size),
        }
    }

    fn width(&self, step: Step) -> Option<[u32; 2]> {
        let [x, y] = self.schedule.sizes();
        Some([self.scale(0, x, step[0])?, self.scale(1, y, step[1])?])
    }

    fn group(&self, step: Step) -> Option<[u32; 3]> {
        let [x, y, z] = self.schedule.group?;
        Some([self.scale(0, x, step[0])?, self.scale(1, y, step[1])?, z])
    }

    /// On a GPU without a crew: the near neighbours, and the far ones.
    fn threads(&self) -> [Vec<Schedule>; 2] {
        let (own, width) = (self.schedule, self.schedule.sizes());
        // The planner finds the depth that fits.
        let tile = own.tile.filter(|&depth| depth == 0);
        let same_threads = |step| shaped(self.width(step)?, self.group(step), tile);
        let same_group = |step| shaped(self.width(step)?, own.group, tile);
        let regrouped = |step| {
            let mut schedule = shaped(width, Some(self.group(step)?), tile)?;
            schedule.batch = own.batch;
            Some(schedule)
        };
        // The cost model's plans for another kind of launch may lie far away.
        let mut near = parsed(&["launch=small", "launch=large", "crew=none", "crew=256"]);
        near.extend(STEPS[..4].iter().flat_map(|&step| [same_threads(step), regrouped(step)]).flatten());
        near.extend(shaped(width, None, if tile.is_some() { None } else { Some(0) }));

        let mut far = Vec::new();
        far.extend(STEPS[4..].iter().flat_map(|&step| [same_threads(step), regrouped(step)]).flatten());
        far.extend(STEPS.into_iter().filter_map(same_group));
        far.extend(LEAPS.into_iter().flat_map(|step| [same_threads(step), regrouped(step)]).flatten());
        far.extend(own.group.and_then(|[x, y, z]| shaped(width, Some([x, y, self.scale(2, z, 1)?]), tile)));
        far.extend(parsed(&["width=1 tile=none", "width=4 tile=none", "crew=128 group=32", "crew=256 group=4"]));
        [near, far]
    }

    /// On a GPU with a crew.
    fn crews(&self) -> [Vec<Schedule>; 2] {
        let own = self.schedule;
        // The steps are those of the threads and of the work-items. Each thread keeps its cells, or the planner chooses.
        let resized = |[threads, items]: Step, keeps_cells: bool| {
            let shift = |size: u32, by: i32| Some((u64::from(size) << (8 + by) >> 8) as u32).filter(|&new| new > 0);
            let tile = if keeps_cells { Some(shift(own.tile?, threads - items)?) } else { None };
            let mut schedule = shaped([1, 1], Some(self.group([items, 0])?), tile)?;
            schedule.crew = Some(shift(own.crew?, threads)?);
            Some(schedule)
        };
        let mut near = parsed(&["crew=none", "launch=small crew=none", "launch=small", "launch=large"]);
        near.extend(STEPS[..4].iter().chain(&LEAPS[..2]).filter_map(|&step| resized(step, true)));
        let kept = STEPS[4..].iter().chain(&LEAPS[2..]).filter_map(|&step| resized(step, true));
        [near, kept.chain(STEPS.into_iter().chain(LEAPS).filter_map(|step| resized(step, false))).collect()]
    }

    /// On a CPU.
    fn lanes(&self) -> [Vec<Schedule>; 2] {
        let (own, width @ [x, y]) = (self.schedule, self.schedule.sizes());
        let switched = |mut schedule: Schedule| {
            (schedule.prefetch, schedule.autovec) = (own.prefetch, own.autovec.filter(|_| schedule.sizes() == width));
            schedule
        };
        let widened = |step| shaped(self.width(step)?, None, None).map(switched);
        let regrouped = |group| shaped(width, Some(group), None).map(switched);
        let mut near: Vec<_> = STEPS.into_iter().filter_map(widened).collect();
        near.extend(STEPS[..4].iter().filter_map(|&step| regrouped(self.group(step)?)));

        let mut far = parsed(&["width=1 autovec=on", "width=8"]);
        far.extend(LEAPS.into_iter().filter_map(widened));
        far.extend(LEAPS.into_iter().filter_map(|step| regrouped(self.group(step)?)));
        if self.extent[1] > 1 {
            far.extend([[x, 32 * y, 1], [64, 64, 1], [1024, 4 * y, 1]].into_iter().filter_map(regrouped));
        }
        [near, far]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(schedule: &str, is_gpu: bool, extent: [u64; 3]) -> Vec<String> {
        of(&schedule.parse().unwrap(), is_gpu, extent).iter().map(Schedule::to_string).collect()
    }

    #[test]
    fn sizes_change_together_and_alone() {
        let found = texts("width=4x4 group=64x64x1 tile=16", true, [1024, 1024, 1]);
        for expected in ["width=8x4 group=128x64x1", "width=8x4 group=64x64x1", "width=4x4 group=64x64x1 tile=32"] {
            assert!(found.iter().any(|text| text == expected), "{expected} in {found:?}");
        }
        let found = texts("width=16 group=4096 bins=2048", true, [1 << 20, 1, 1]);
        assert!(found.iter().any(|text| text == "width=16x1 group=4096x1x1 bins=none"), "{found:?}");
        let found = texts("width=1x1 group=16x1x1 tile=128 crew=256", true, [1024, 1, 1]);
        assert!(found.iter().any(|text| text == "width=1x1 group=8x1x1 tile=256 crew=256"), "{found:?}");
    }

    #[test]
    fn nothing_grows_along_an_axis_that_the_launch_lacks() {
        for is_gpu in [false, true] {
            let all = of(&"width=4 group=512".parse().unwrap(), is_gpu, [1 << 20, 1, 1]);
            assert!(all.len() > 4);
            assert!(all.iter().all(|next| next.sizes()[1] == 1 && next.group.is_none_or(|group| group[1..] == [1, 1])));
        }
    }
}
