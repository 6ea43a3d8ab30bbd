//! Draws the Mandelbrot set into `mandelbrot.png`, or into the file that the first argument names.

use hat::prelude::*;
use std::ops::{Add, Mul};

#[device]
#[derive(Clone, Copy)]
struct Complex {
    re: f32,
    im: f32,
}

#[device]
impl Add for Complex {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { re: self.re + other.re, im: self.im + other.im }
    }
}

#[device]
impl Mul for Complex {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self { re: self.re * other.re - self.im * other.im, im: self.re * other.im + self.im * other.re }
    }
}

/// A pixel gets the colour of the step at which its point escapes, or black.
#[kernel]
fn mandelbrot(image: &mut Buffer2D<[u8; 3]>, palette: &[[u8; 3]], corner: Complex, pixel: f32) {
    let c = corner + Complex { re: gix() as f32 * pixel, im: giy() as f32 * pixel };
    let (mut z, mut steps) = (c, 0);
    while steps < palette.len() && z.re * z.re + z.im * z.im < 4.0 {
        z = z * z + c;
        steps += 1;
    }
    image[(gix(), giy())] = if steps < palette.len() { palette[steps] } else { [0; 3] };
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const SIZE: usize = 1024;
    let path = std::env::args_os().nth(1).unwrap_or_else(|| "mandelbrot.png".into());
    let shade = |step: usize, phase: f32| (128.0 + 127.0 * ((step as f32).sqrt() * 0.9 + phase).sin()) as u8;
    let palette = Buffer::from_fn(256, |step| [4.0, 4.6, 5.6].map(|phase| shade(step, phase)))?;
    let mut image = Buffer2D::zeroed(SIZE, SIZE)?;
    let corner = Complex { re: -2.25, im: -1.5 };
    Accelerator::new()?.run([SIZE, SIZE], mandelbrot(&mut image, &palette, corner, 3.0 / SIZE as f32))?;

    let mut encoder = png::Encoder::new(std::fs::File::create(&path)?, SIZE as u32, SIZE as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(image.read()?.as_flattened())?;
    writer.finish()?;
    println!("wrote {}", path.display());
    Ok(())
}
