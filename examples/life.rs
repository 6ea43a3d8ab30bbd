//! A hundred generations of Conway's Life on a torus. The grid stays on the device between them.

use hat::prelude::*;

#[device]
struct Grid {
    width: usize,
    height: usize,
    #[length(width * height)]
    cells: [u8],
}

#[kernel]
fn generation(now: &Grid, next: &mut Grid) {
    let (x, y, width, height) = (gix(), giy(), now.width, now.height);
    let cells = view2d(&now.cells, width);
    let mut block = 0;
    for row in [if y == 0 { height - 1 } else { y - 1 }, y, if y + 1 == height { 0 } else { y + 1 }] {
        for column in [if x == 0 { width - 1 } else { x - 1 }, x, if x + 1 == width { 0 } else { x + 1 }] {
            block += cells[(column, row)];
        }
    }
    next.cells[y * width + x] = u8::from(block == 3 || (block == 4 && cells[(x, y)] == 1));
}

fn main() -> hat::Result<()> {
    let (width, height) = (64, 32);
    let accelerator = Accelerator::new()?;
    let mut grid = Grid::buffer(width, height)?;
    // An R-pentomino.
    for (x, y) in [(41, 15), (42, 15), (40, 16), (41, 16), (41, 17)] {
        grid.write()?.cells[y * width + x] = 1;
    }
    let mut spare = Grid::buffer(width, height)?;
    accelerator.compute(|queue| {
        for _ in 0..100 {
            queue.run([width, height], generation(&grid, &mut spare))?;
            std::mem::swap(&mut grid, &mut spare);
        }
        Ok(())
    })?;
    for row in grid.read()?.cells.chunks(width) {
        println!("{}", String::from_iter(row.iter().map(|&cell| if cell == 1 { '#' } else { '.' })));
    }
    println!("on {}: {:?} for the grid, {:?} in all", accelerator.target(), grid.transfers(), accelerator.transfers());
    Ok(())
}
