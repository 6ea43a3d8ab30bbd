//! Finds generated faces in noise with a cascade classifier: a schema with three arrays, a union, an enum and iterators.

mod classifier;

use classifier::{WINDOW, detect};
use hat::prelude::*;

const WIDTH: usize = 640;
const HEIGHT: usize = 480;

fn main() -> hat::Result<()> {
    let (accelerator, cascade) = (Accelerator::new()?, classifier::cascade()?);
    let (pixels, faces) = classifier::scene(WIDTH, HEIGHT);
    let sums = classifier::integral(&pixels, WIDTH, HEIGHT)?;
    let mut depths = Buffer2D::zeroed(WIDTH - WINDOW + 1, HEIGHT - WINDOW + 1)?;
    accelerator.run([depths.width(), depths.height()], detect(&cascade, &sums, &mut depths))?;

    println!("{} windows", depths.len());
    for stage in 1..=cascade.stages.len() {
        let passed = depths.read()?.iter().filter(|&&depth| usize::from(depth) >= stage).count();
        println!("{passed} pass stage {stage}");
    }
    let found = faces.iter().filter(|&&corner| usize::from(depths[corner]) == cascade.stages.len()).count();
    println!("{found} of {} faces found", faces.len());
    assert_eq!(found, faces.len());
    Ok(())
}
