//! Small whole programs over arrays, views, schemas, and local and private memory.

use crate::{matmul, noise, on_each_target, uniform};
use hat::prelude::*;

/// Runs a kernel over 0 to 31, and compares each element with a formula.
fn check_in_place(kernel: fn(&mut Buffer<i32>) -> hat::Call, expected: fn(i32) -> i32) {
    on_each_target(|accelerator| {
        let mut values = Buffer::from_fn(32, |i| i as i32)?;
        accelerator.run(32, kernel(&mut values))?;
        assert_eq!(values.read()?, Vec::from_iter((0..32).map(expected)));
        Ok(())
    });
}

#[test]
fn squares_through_a_helper() {
    #[device]
    fn square(value: i32) -> i32 {
        value * value
    }

    #[kernel]
    fn squares(values: &mut [i32]) {
        if gix() < gsx() {
            values[gix()] = square(values[gix()]);
        }
    }
    check_in_place(squares, square);
}

#[test]
fn squares_through_a_named_view() {
    #[kernel]
    fn squares(values: &mut [i32]) {
        let view = &mut *values;
        view[gix()] *= view[gix()];
    }
    check_in_place(squares, |i| i * i);
}

#[test]
fn squares_through_unnamed_views() {
    #[kernel]
    fn squares(values: &mut [i32]) {
        view2d_mut(values, 1)[(0, gix())] *= view2d(values, 32)[(gix(), 0)];
    }
    check_in_place(squares, |i| i * i);
}

#[test]
fn a_row_of_25_squares_all_of_5_by_5() {
    #[kernel]
    fn squares(image: &mut Buffer2D<i32>) {
        image[(gix(), giy())] *= image[(gix(), giy())];
    }
    on_each_target(|accelerator| {
        let mut image = Buffer2D::from_fn(5, 5, |x, y| (5 * x + y) as i32)?;
        accelerator.run(25, squares(&mut image))?;
        assert_eq!(image.read()?, Buffer2D::from_fn(5, 5, |x, y| ((5 * x + y) as i32).pow(2))?.read()?);
        Ok(())
    });
}

#[test]
fn private_and_local_memory() {
    #[kernel]
    fn add(values: &mut [i32]) {
        let (mut shared, mut own) = (local::<[i32; 1024]>(), [0; 16]);
        values[gix()] += values[gix()];
        own[0] = 1;
        shared[0] = 16;
        values[gix()] += own[0] + shared[0];
    }
    check_in_place(add, |i| 2 * i + 17);
}

#[test]
fn local_memory_belongs_to_its_group() {
    #[kernel]
    fn exchange(own: &mut [f32], neighbours: &mut [usize]) {
        let mut slots = local::<[(f32, usize); 16]>();
        slots[lix()] = (lix() as f32, gix());
        barrier();
        own[bix() * lsx() + lix()] = slots[lix()].0;
        neighbours[gix()] = slots[(lix() + 1) % 16].1;
    }
    on_each_target(|accelerator| {
        let (mut own, mut neighbours) = (Buffer::zeroed(1024)?, Buffer::zeroed(1024)?);
        accelerator.run(NDRange::new([1024]).with_local([16]), exchange(&mut own, &mut neighbours))?;
        assert_eq!(own.read()?, Vec::from_iter((0..1024).map(|i| (i % 16) as f32)));
        assert_eq!(neighbours.read()?, Vec::from_iter((0..1024).map(|i| i / 16 * 16 + (i + 1) % 16)));
        Ok(())
    });
}

#[device]
mod life {
    use hat::prelude::*;

    pub const ALIVE: u8 = 0xFF;

    pub struct Grid {
        pub width: i32,
        pub height: i32,
        #[length(width * height * 2)]
        pub cells: [u8],
    }

    #[derive(Clone, Copy)]
    pub struct Control {
        pub from: usize,
        pub to: usize,
    }

    pub fn successor(grid: &Grid, from: usize, i: i32) -> u8 {
        let (x, y, cell) = (i % grid.width, i / grid.width, grid.cells[from + i as usize]);
        if x == 0 || y == 0 || x == grid.width - 1 || y == grid.height - 1 {
            return cell;
        }
        let mut block = 0;
        for dy in -1..=1 {
            for dx in -1..=1 {
                block += grid.cells[from + (i + dy * grid.width + dx) as usize] & 1;
            }
        }
        match (block, cell) {
            (3, _) | (4, ALIVE) => ALIVE,
            _ => 0,
        }
    }

    #[kernel]
    pub fn generation(control: &Control, now: &Grid, next: &mut Grid) {
        next.cells[control.to + gix()] = successor(now, control.from, gix() as i32);
    }
}

#[test]
fn life_turns_a_pulsar_and_agrees_with_the_host_on_noise() {
    let pulsar = |is_alive: fn(usize, usize) -> bool| {
        let cell = move |x: usize, y: usize| u8::from(is_alive(x, y) || is_alive(y, x)) * life::ALIVE;
        Vec::from_iter((0..17 * 17usize).map(|i| cell((i % 17).abs_diff(8), (i / 17).abs_diff(8))))
    };
    let before = pulsar(|x, y| matches!((x, y), (2..=4, 1 | 6)));
    let after = pulsar(|x, y| matches!((x, y), (3, 5..=7) | (2, 3 | 5) | (1, 2 | 3)));
    let random = Vec::from_iter((0..23 * 9).map(|i| (noise(i) % 2) as u8 * life::ALIVE));
    on_each_target(|accelerator| {
        for (width, height, cells, known) in [(17, 17, &before, Some(&after)), (23, 9, &random, None)] {
            let (mut now, mut next) = (life::Grid::buffer(width, height)?, life::Grid::buffer(width, height)?);
            now.write()?.cells[cells.len()..].copy_from_slice(cells);
            let control = Buffer::from_slice(&[life::Control { from: cells.len(), to: 0 }])?;
            accelerator.run(cells.len(), life::generation(&control, &now, &mut next))?;
            let (now, next) = (now.read()?, next.read()?);
            let on_host = Vec::from_iter((0..width * height).map(|i| life::successor(now, cells.len(), i)));
            assert_eq!(next.cells, [&known.unwrap_or(&on_host)[..], &vec![0; cells.len()]].concat());
            assert_eq!((next.width, next.height), (width, height));
        }
        Ok(())
    });
}

#[test]
fn mandelbrot() {
    #[device]
    fn colour(palette: &[i32], [i, j]: [usize; 2], size: f32, (centre, scale): (Float2, f32)) -> i32 {
        let c = (Float2::new(i as f32, j as f32) * scale - scale / 2.0 * size) / size + centre;
        let (mut z, mut steps) = (c, 0);
        while steps < palette.len() && z.dot(z) < 4.0 {
            z = Float2::new(z.x * z.x - z.y * z.y, 2.0 * z.x * z.y) + c;
            steps += 1;
        }
        if steps < palette.len() { palette[steps] } else { 0 }
    }

    #[kernel]
    fn draw(image: &mut Buffer2D<i32>, palette: &[i32], centre: Float2, scale: f32) {
        let (x, y) = (gix() % image.width(), gix() / image.width());
        image[(x, y)] = colour(palette, [x, y], image.height() as f32, (centre, scale));
    }
    on_each_target(|accelerator| {
        let size = if accelerator.target() == "interp" { 128 } else { 1024 };
        let palette = Buffer::from_fn(64, |i| if i == 0 { 0 } else { i as i32 / 8 + 1 })?;
        let (mut image, centre) = (Buffer2D::zeroed(size, size)?, Float2::new(-1.0, 0.0));
        accelerator.run(size * size, draw(&mut image, &palette, centre, 3.0))?;
        for (x, y) in (0..size * size).step_by(size / 4 + 1).map(|i| (i % size, i / size)) {
            assert_eq!(image[(x, y)], colour(palette.read()?, [x, y], size as f32, (centre, 3.0)));
        }
        assert!(size != 1024 || image.read()?.iter().sum::<i32>() == 747_084);
        Ok(())
    });
}

#[device]
mod options {
    use hat::prelude::*;

    const COEFFICIENTS: [f32; 5] = [0.319_381_53, -0.356_563_78, 1.781_477_9, -1.821_256, 1.330_274_5];

    fn normal_cdf(x: f32) -> f32 {
        let (k, mut series) = (1.0 / (1.0 + 0.231_641_9 * x.abs()), 0.0);
        for coefficient in COEFFICIENTS.into_iter().rev() {
            series = (series + coefficient) * k;
        }
        let tail = (-0.5 * x * x).exp() / std::f32::consts::TAU.sqrt() * series;
        if x < 0.0 { tail } else { 1.0 - tail }
    }

    pub fn price([spot, strike, years]: [f32; 3], rate: f32, volatility: f32) -> (f32, f32) {
        let (spread, present) = (volatility * years.sqrt(), strike * (-rate * years).exp());
        let d = ((spot / strike).ln() + (rate + volatility.powi(2) / 2.0) * years) / spread;
        let (first, second) = (normal_cdf(d), normal_cdf(d - spread));
        (spot * first - present * second, present * (1.0 - second) - spot * (1.0 - first))
    }

    #[kernel]
    pub fn black_scholes(calls: &mut [f32], puts: &mut [f32], terms: &[[f32; 3]], rate: f32, volatility: f32) {
        (calls[gix()], puts[gix()]) = price(terms[gix()], rate, volatility);
    }
}

#[test]
fn black_scholes() {
    assert!((options::price([100.0, 100.0, 1.0], 0.05, 0.2).0 - 10.4506).abs() < 1e-3);
    on_each_target(|accelerator| {
        let term = |i| [uniform(3 * i, 1.0, 100.0), uniform(3 * i + 1, 1.0, 100.0), uniform(3 * i + 2, 0.25, 10.0)];
        let (terms, mut calls, mut puts) = (Buffer::from_fn(1024, term)?, Buffer::zeroed(1024)?, Buffer::zeroed(1024)?);
        accelerator.run(1024, options::black_scholes(&mut calls, &mut puts, &terms, 0.02, 0.3))?;
        for i in 0..1024 {
            let (call, put) = options::price(term(i), 0.02, 0.3);
            assert!((calls.read()?[i] - call).abs() < 1e-3 && (puts.read()?[i] - put).abs() < 1e-3, "option {i}");
        }
        Ok(())
    });
}

#[test]
fn the_matmul_ladder_gives_the_hosts_bits() {
    on_each_target(|accelerator| {
        let n = if accelerator.target() == "interp" { 64 } else { 128 };
        let [a, b] = [0, n * n].map(|seed| Vec::from_iter((0..n * n).map(|i| uniform(seed + i, -1.0, 1.0))));
        let element = |i| (0..n).fold(0.0, |sum, k| sum + a[i / n * n + k] * b[k * n + i % n]);
        let (expected, a, b) =
            (Vec::from_iter((0..n * n).map(element)), Buffer::from_slice(&a)?, Buffer::from_slice(&b)?);
        let mut c = [Buffer::zeroed(n * n)?, Buffer::zeroed(n * n)?, Buffer::zeroed(n * n)?, Buffer::zeroed(n * n)?];
        accelerator.compute(|queue| {
            queue.run([n, n], matmul::naive(&a, &b, &mut c[0], n))?;
            queue.run([n, n], matmul::tiled::<16>(&a, &b, &mut c[1], n))?;
            queue.run([n / 4, n / 4], matmul::register_tiled::<64, 16, 4>(&a, &b, &mut c[2], n))?;
            queue.run([n / 4, n / 4], matmul::float4(&a, &b, &mut c[3], n))
        })?;
        for (rung, product) in c.iter().enumerate() {
            assert!(product.read()? == expected, "rung {rung}");
        }
        Ok(())
    });
}

#[test]
fn atomics_on_device_and_local_memory() {
    #[kernel(local_size = 64)]
    fn gather(values: &[u32], bins: &mut [u32], extremes: &mut [i32; 2], bits: &mut [u32; 6], total: &mut f32) {
        let (mut partial, value) = (local::<[u32; 64]>(), values[gix()]);
        partial[lix()] = 0;
        barrier();
        atomic_add(&mut partial[value as usize % 64], 1);
        barrier();
        atomic_add(&mut bins[lix()], partial[lix()]);
        atomic_min(&mut extremes[0], value as i32);
        atomic_max(&mut extremes[1], value as i32);
        atomic_xor(&mut bits[0], value);
        atomic_or(&mut bits[1], 1 << (gix() % 5));
        atomic_sub(&mut bits[2], 2);
        if atomic_compare_exchange(&mut bits[3], 0, 7) == 0 {
            bits[4] = atomic_exchange(&mut bits[5], 12) + atomic_and(&mut bits[5], 6);
        }
        atomic_add(total, 0.5);
    }
    on_each_target(|accelerator| {
        let (values, mut bins) = (Buffer::from_fn(512, |i| noise(i) as u32)?, Buffer::zeroed(64)?);
        let (mut extremes, mut bits, mut total) = (Buffer::zeroed(1)?, Buffer::zeroed(1)?, Buffer::zeroed(1)?);
        accelerator.run(512, gather(&values, &mut bins, &mut extremes, &mut bits, &mut total))?;
        let all = values.read()?.iter().copied();
        assert_eq!(
            bins.read()?,
            Vec::from_iter((0..64).map(|bin| all.clone().filter(|v| v % 64 == bin).count() as u32))
        );
        assert_eq!(extremes.read()?[0], [i32::min, i32::max].map(|pick| all.clone().fold(0, |a, b| pick(a, b as i32))));
        assert_eq!(bits.read()?[0], [all.fold(0, |a, b| a ^ b), 31, -1024i32 as u32, 7, 12, 4]);
        assert_eq!(total.read()?, [256.0]);
        Ok(())
    });
}
