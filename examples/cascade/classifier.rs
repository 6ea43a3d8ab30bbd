//! A cascade of decision trees over Haar features, after Viola and Jones, and generated data for it.

use hat::prelude::*;

/// The side of the square that is classified.
pub const WINDOW: usize = 12;

#[device]
mod model {
    use hat::prelude::*;

    #[derive(Clone, Copy)]
    pub struct Rectangle {
        pub x: u8,
        pub y: u8,
        pub width: u8,
        pub height: u8,
        pub weight: f32,
    }

    #[derive(Clone, Copy)]
    pub union Target {
        pub feature: u32,
        pub vote: f32,
    }

    /// A side of a feature's threshold: a leaf with a vote, or the next feature of the tree.
    #[derive(Clone, Copy)]
    pub struct Link {
        pub is_leaf: bool,
        pub target: Target,
    }

    pub enum Step {
        Vote(f32),
        Next(usize),
    }

    impl Link {
        fn step(&self) -> Step {
            // SAFETY: both fields fill the union, and any bits are a value of either.
            unsafe {
                if self.is_leaf { Step::Vote(self.target.vote) } else { Step::Next(self.target.feature as usize) }
            }
        }
    }

    #[derive(Clone, Copy)]
    pub struct Feature {
        pub rectangles: [Rectangle; 2],
        pub threshold: f32,
        pub below: Link,
        pub above: Link,
    }

    #[derive(Clone, Copy)]
    pub struct Stage {
        pub first_tree: u32,
        pub trees: u32,
        pub threshold: f32,
    }

    pub struct Cascade {
        pub feature_count: u32,
        #[length(feature_count)]
        pub features: [Feature],
        pub tree_count: u32,
        /// The first feature of each tree.
        #[length(tree_count)]
        pub roots: [u32],
        pub stage_count: u32,
        #[length(stage_count)]
        pub stages: [Stage],
    }

    impl Rectangle {
        /// The weighted mean brightness, in the window at `x` and `y`.
        fn response(&self, sums: &Buffer2D<u32>, x: usize, y: usize) -> f32 {
            let (left, top) = (x + self.x as usize, y + self.y as usize);
            let (right, bottom) = (left + self.width as usize, top + self.height as usize);
            let total = sums[(right, bottom)] + sums[(left, top)] - sums[(left, bottom)] - sums[(right, top)];
            self.weight * total as f32 / (f32::from(self.width) * f32::from(self.height))
        }
    }

    impl Cascade {
        fn vote(&self, root: u32, sums: &Buffer2D<u32>, x: usize, y: usize) -> f32 {
            let mut feature = &self.features[root as usize];
            loop {
                let contrast: f32 = feature.rectangles.iter().map(|it| it.response(sums, x, y)).sum();
                let link = if contrast < feature.threshold { &feature.below } else { &feature.above };
                match link.step() {
                    Step::Vote(vote) => return vote,
                    Step::Next(next) => feature = &self.features[next],
                }
            }
        }

        /// Most windows fail an early stage, and never see the others.
        pub fn stages_passed(&self, sums: &Buffer2D<u32>, x: usize, y: usize) -> u8 {
            let rejects = |stage: &Stage| {
                let roots = &self.roots[stage.first_tree as usize..][..stage.trees as usize];
                roots.iter().map(|&root| self.vote(root, sums, x, y)).sum::<f32>() < stage.threshold
            };
            self.stages.iter().position(rejects).unwrap_or(self.stages.len()) as u8
        }
    }
}

use model::*;

#[kernel]
pub fn detect(cascade: &Cascade, sums: &Buffer2D<u32>, depths: &mut Buffer2D<u8>) {
    depths[(gix(), giy())] = cascade.stages_passed(sums, gix(), giy());
}

/// The dark parts of a face, and the bright parts that each is compared with: x, y, width and height.
const PARTS: [([u8; 4], [[u8; 4]; 2]); 3] = [
    ([2, 3, 3, 2], [[2, 5, 3, 2], [5, 3, 2, 2]]),
    ([7, 3, 3, 2], [[7, 5, 3, 2], [7, 1, 3, 2]]),
    ([3, 8, 6, 2], [[3, 10, 6, 2], [1, 8, 2, 2]]),
];

/// One tree of two features for each part. The first stage looks for one eye, and the second for the rest.
pub fn cascade() -> hat::Result<Cascade> {
    let rectangle = |[x, y, width, height]: [u8; 4], weight| Rectangle { x, y, width, height, weight };
    let leaf = |vote| Link { is_leaf: true, target: Target { vote } };
    let mut cascade = Cascade::buffer(6, 3, 2)?;
    for (tree, (dark, bright)) in PARTS.into_iter().enumerate() {
        let next = Link { is_leaf: false, target: Target { feature: 2 * tree as u32 + 1 } };
        for (level, above) in [next, leaf(1.0)].into_iter().enumerate() {
            let rectangles = [rectangle(bright[level], 1.0), rectangle(dark, -1.0)];
            cascade.features[2 * tree + level] = Feature { rectangles, threshold: 90.0, below: leaf(-1.0), above };
        }
        cascade.roots[tree] = 2 * tree as u32;
    }
    cascade.stages[0] = Stage { first_tree: 0, trees: 1, threshold: 0.0 };
    cascade.stages[1] = Stage { first_tree: 1, trees: 2, threshold: 1.5 };
    Ok(cascade)
}

/// Noise with faces in it, and the corner of each face.
pub fn scene(width: usize, height: usize) -> (Vec<u8>, Vec<(usize, usize)>) {
    let mut state = 1u64;
    let mut below = |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (state >> 33) as usize % limit
    };
    let mut pixels = Vec::from_iter((0..width * height).map(|_| below(256) as u8));
    let cells = (0..height / 32).flat_map(|row| (0..width / 32).map(move |column| (32 * column, 32 * row)));
    let faces = Vec::from_iter(cells.step_by(5).map(|(x, y)| (x + below(32 - WINDOW), y + below(32 - WINDOW))));
    for (left, top) in &faces {
        for (x, y) in (0..WINDOW as u8).flat_map(|y| (0..WINDOW as u8).map(move |x| (x, y))) {
            let is_dark = PARTS.iter().any(|&([a, b, w, h], _)| (a..a + w).contains(&x) && (b..b + h).contains(&y));
            pixels[(top + y as usize) * width + left + x as usize] = if is_dark { 20 } else { 180 } + below(40) as u8;
        }
    }
    (pixels, faces)
}

/// Element `(x, y)` is the sum of the pixels above and left of it.
pub fn integral(pixels: &[u8], width: usize, height: usize) -> hat::Result<Buffer2D<u32>> {
    let mut sums = Buffer2D::zeroed(width + 1, height + 1)?;
    for (y, row) in pixels.chunks(width).enumerate() {
        let mut in_row = 0;
        for (x, &pixel) in row.iter().enumerate() {
            in_row += u32::from(pixel);
            sums[(x + 1, y + 1)] = sums[(x + 1, y)] + in_row;
        }
    }
    Ok(sums)
}
