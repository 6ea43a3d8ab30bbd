//! The sizes of a launch, and the variables through which a kernel knows its place in it.

use super::pattern::Pattern;
use super::probe::Probe;
use super::scope::{Generator, Scalar, Shape, Style};
use super::tree::{Node, Type};

pub(super) struct Launch {
    pub(super) dimensions: usize,
    pub(super) global: [u64; 3],
    /// If the kernel observes groups.
    pub(super) local: Option<[u64; 3]>,
}

impl Launch {
    pub(super) fn has_default_groups(&self) -> bool {
        self.local == Some([default_local_size(self.global[0]), 1, 1])
    }
}

impl Generator {
    pub(super) fn launch(&mut self) -> Launch {
        let (dimensions, grouped, large): (&[_], _, _) = match self.style {
            Style::Mixed => (&[1, 1, 1, 2, 2, 3], 45, 0),
            Style::Plain => (&[1, 1, 1, 2, 2, 3], 25, 30),
            Style::Pattern(pattern) => (pattern.dimensions(), 10, 25),
            Style::Sections => (&[1, 1, 1, 1, 1, 1, 2, 3], 100, 0),
            Style::Subgroups => return self.launch_of_subgroups(),
            Style::Probe(probe) => return self.small_launch(probe),
        };
        let dimensions = self.pick(dimensions);
        if self.percent(grouped) {
            return self.launch_in_groups(dimensions);
        }
        let global = match dimensions {
            // Large enough for two axes.
            1 if matches!(self.style, Style::Pattern(Pattern::FlatProduct)) => [self.random.u64(350..1300), 1, 1],
            // Large enough for a widened GPU block that lies wholly inside the launch.
            1 if self.percent(large) => [self.pick(&[2048, 4099]), 1, 1],
            2 if self.percent(large) => self.pick(&[[64, 64, 1], [132, 66, 1], [67, 70, 1]]),
            2 if self.is_bare() && self.percent(25) => [self.random.u64(64..300), 1, 1],
            // Large enough for the widest vectors and the most rows on a CPU.
            1 if self.is_bare() => [self.random.u64(65..700), 1, 1],
            2 if self.is_bare() => [self.random.u64(33..100), self.random.u64(9..28), 1],
            1 => [self.pick(&[1, 2, 7, 31, 64, 65, 127, 255, 257, 300, 512, 769, 1021, 1300]), 1, 1],
            2 => [self.pick(&[1, 5, 16, 17, 33, 64, 67, 130]), self.pick(&[1, 2, 3, 8, 13, 16, 19, 33]), 1],
            _ => [self.pick(&[3, 8, 19, 65]), self.pick(&[1, 4, 5, 17]), self.pick(&[2, 3])],
        };
        Launch { dimensions, global, local: None }
    }

    fn small_launch(&mut self, probe: Probe) -> Launch {
        // In groups, each GPU thread chooses its path alone, and not with its team.
        if self.percent(if probe == Probe::Overruns { 85 } else { 8 }) {
            let size = self.pick(&[16, 32, 64, 256]);
            return Launch { dimensions: 1, global: [size * self.random.u64(1..3), 1, 1], local: Some([size, 1, 1]) };
        }
        match self.percent(90) {
            true => Launch { dimensions: 1, global: [self.pick(&[33, 48, 64, 67, 80, 131, 259]), 1, 1], local: None },
            false => Launch { dimensions: 2, global: [self.pick(&[19, 36]), self.pick(&[2, 5]), 1], local: None },
        }
    }

    fn launch_in_groups(&mut self, dimensions: usize) -> Launch {
        let mut local = match dimensions {
            1 => [self.pick(&[1, 2, 3, 8, 13, 32, 48, 64, 64, 100, 128, 256, 256, 1024]), 1, 1],
            2 => {
                self.pick(&[[1, 7, 1], [4, 4, 1], [5, 3, 1], [8, 8, 1], [16, 16, 1], [32, 2, 1], [64, 4, 1], [6, 1, 1]])
            }
            _ => self.pick(&[[2, 2, 2], [4, 3, 2], [8, 4, 4], [17, 1, 3]]),
        };
        let most = if local.iter().product::<u64>() >= 128 { 2 } else { [9, 4, 3][dimensions - 1] };
        let global = [0, 1, 2].map(|axis| local[axis] * if axis < dimensions { self.random.u64(1..=most) } else { 1 });
        if self.percent(15) {
            local = [default_local_size(global[0]), 1, 1];
        }
        Launch { dimensions, global, local: Some(local) }
    }

    /// Declares `i`, `x` and `y`. A launch that is larger than the data also needs a guard.
    pub(super) fn coordinates(&mut self, launch: &Launch) -> (Vec<Node>, Option<&'static str>) {
        let [x, y, depth] = launch.global;
        let oversized = launch.local.is_none() && self.percent(50);
        let excess = |size: u64| if self.is_bare() { size.div_ceil(4) } else { size }.min(20);
        let [x, y] = [(x, excess(x)), (y, excess(y))]
            .map(|(size, excess)| if oversized { size - self.random.u64(..excess) } else { size });
        let (width, height) = match launch.dimensions {
            1 => {
                let width = self.pick(&[1, 3, 10, 16, 37, 64, 100, 131]).min(x);
                (width, x.div_ceil(width))
            }
            _ => (x, y),
        };
        let count = x * y * depth;
        let group = launch.local.map_or(1, |local| local.iter().product());
        self.shape = Shape { width, height, count, group, dimensions: launch.dimensions, columns: launch.global[0] };
        for (name, value) in [("w", width), ("h", height), ("n", count)] {
            self.parameter(Type::Uint, name, value);
            self.scope.scalars.push(Scalar::counter(name, value, true));
        }
        for (name, size) in [("y", height), ("x", width), ("i", count), ("i", count)] {
            self.scope.scalars.push(Scalar::counter(name, size - 1, false));
        }
        let pitch = if oversized { "w" } else { self.pick(&["w", "gsx()"]) };
        let (lines, guard) = match launch.dimensions {
            1 => (["i = gix()".into(), "x = i % w".into(), "y = i / w".into()], "i < n"),
            2 => (["x = gix()".into(), "y = giy()".into(), format!("i = y * {pitch} + x")], "x < w && y < h"),
            _ => (
                ["x = gix()".into(), "y = giy()".into(), format!("i = (giz() * h + y) * {pitch} + x")],
                "x < w && y < h",
            ),
        };
        (lines.map(|line| Node::line(format!("uint {line};"))).into(), oversized.then_some(guard))
    }

    /// Declares `l`, the position in the group, and `first`, the number of work-items in earlier groups.
    pub(super) fn group_coordinates(&mut self, launch: &Launch, local: [u64; 3]) -> [Node; 2] {
        let scalars = &mut self.scope.scalars;
        for (axis, name) in ["x", "y", "z"].into_iter().enumerate().take(launch.dimensions) {
            scalars.push(Scalar::counter(format!("ls{name}()"), local[axis], true));
            scalars.push(Scalar::counter(format!("bi{name}()"), launch.global[axis] / local[axis] - 1, true));
            scalars.push(Scalar::counter(format!("li{name}()"), local[axis] - 1, false));
        }
        scalars.push(Scalar::counter("l", self.shape.group - 1, false));
        let (position, group) = match launch.dimensions {
            1 => ("lix()".into(), "bix()"),
            2 => (format!("liy() * {} + lix()", local[0]), "(biy() * bsx() + bix())"),
            _ => ("(liz() * lsy() + liy()) * lsx() + lix()".into(), "((biz() * bsy() + biy()) * bsx() + bix())"),
        };
        [format!("uint l = {position};"), format!("uint first = {group} * {};", self.shape.group)].map(Node::line)
    }
}

fn default_local_size(global: u64) -> u64 {
    (1..=256).rev().find(|&size| global.is_multiple_of(size)).unwrap_or(1)
}
