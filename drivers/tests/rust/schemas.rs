//! Schemas with several arrays.

use crate::classifier::{self, detect};
use crate::{fault, on_each_target};
use hat::prelude::*;

#[device]
#[derive(Debug)]
struct Sparse {
    rows: u32,
    #[length(rows * 2)]
    ends: [u16],
    entries: u32,
    #[length(entries)]
    values: [f64],
    nonempty: u32,
    #[length(rows)]
    sums: [f64],
}

#[device]
impl Sparse {
    fn row(&self, row: usize) -> &[f64] {
        &self.values[self.ends[2 * row] as usize..self.ends[2 * row + 1] as usize]
    }
}

#[kernel]
fn sum_rows(matrix: &mut Sparse) {
    let row = matrix.row(gix());
    let (sum, is_empty) = (row.iter().sum::<f64>(), row.is_empty());
    matrix.sums[gix()] = sum + matrix.ends.len() as f64;
    if !is_empty {
        atomic_add(&mut matrix.nonempty, 1);
    }
}

#[test]
fn each_array_has_its_own_length_and_the_header_comes_back() {
    on_each_target(|accelerator| {
        let mut matrix = Sparse::buffer(3, 4)?;
        matrix.ends.copy_from_slice(&[0, 1, 1, 1, 1, 4]);
        matrix.write()?.values.copy_from_slice(&[10.0, 20.0, 30.0, 40.0]);
        accelerator.run(3, sum_rows(&mut matrix))?;
        assert_eq!((&matrix.read()?.sums[..], matrix.nonempty, matrix.entries), (&[16.0, 6.0, 96.0][..], 2, 4));
        // A header field has no say in the length.
        (matrix.ends[5], matrix.entries) = (5, 100);
        assert!(fault(accelerator.run(3, sum_rows(&mut matrix))).contains("index 5 is out of range for length 4"));
        Ok(())
    });
}

#[test]
fn the_cascade_classifies_as_on_the_host_and_finds_the_faces() {
    on_each_target(|accelerator| {
        let (cascade, (image, faces)) = (classifier::cascade()?, classifier::scene(96, 64));
        let sums = classifier::integral(&image, 96, 64)?;
        let mut depths = Buffer2D::zeroed(96 - classifier::WINDOW + 1, 64 - classifier::WINDOW + 1)?;
        accelerator.run([depths.width(), depths.height()], detect(&cascade, &sums, &mut depths))?;
        for (i, &depth) in depths.read()?.iter().enumerate() {
            assert_eq!(depth, cascade.stages_passed(&sums, i % depths.width(), i / depths.width()));
        }
        let is_face = |depth: u8| usize::from(depth) == cascade.stages.len();
        assert!(!faces.is_empty() && faces.iter().all(|&corner| is_face(depths[corner])));
        assert!(depths.read()?.iter().filter(|&&depth| is_face(depth)).count() <= 9 * faces.len());
        Ok(())
    });
}
