//! Dispatch, copies, schemas, faults and errors.

use crate::on_each_target;
use hat::prelude::*;
use hat::runtime::Access;
use hat::{Error, FaultKind, Options, Source, Transfers};

#[kernel]
fn life(now: &Buffer2D<u8>, next: &mut Buffer2D<u8>) {
    let (width, height, mut block) = (now.width(), now.height(), 0);
    for i in 0..9 {
        block += now[((gix() + width - 1 + i % 3) % width, (giy() + height - 1 + i / 3) % height)];
    }
    next[(gix(), giy())] = (block == 3 || block == 3 + now[(gix(), giy())]) as u8;
}

#[test]
fn a_hundred_generations_make_one_upload_and_one_download() {
    let glider = |shift: usize| {
        let cells = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)].map(|(x, y)| ((x + shift) % 12, (y + shift) % 7));
        Buffer2D::from_fn(12, 7, |x, y| u8::from(cells.contains(&(x, y))))
    };
    on_each_target(|accelerator| {
        let (mut now, mut next) = (glider(0)?, Buffer2D::zeroed(12, 7)?);
        for _ in 0..100 {
            accelerator.run([12, 7], life(&now, &mut next))?;
            std::mem::swap(&mut now, &mut next);
        }
        assert_eq!(now.read()?, glider(25)?.read()?);
        let copies = u64::from(accelerator.target() == "cuda");
        assert_eq!(accelerator.transfers(), Transfers { uploads: copies, downloads: copies });
        Ok(())
    });
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq)]
struct Particle {
    id: u8,
    at: Float3,
}

#[device]
struct Cloud {
    origin: Particle,
    mass: f64,
    count: i8,
    #[length(count * 3)]
    weights: [u16],
}

#[test]
fn a_schema_has_one_layout_and_its_header_cannot_stretch_it() {
    #[kernel]
    fn weigh(cloud: &mut Cloud, last: usize) {
        cloud.mass = f64::from(cloud.origin.at.z) + cloud.weights.len() as f64;
        cloud.count = 100;
        cloud.weights[last] = cloud.weights[0] + u16::from(cloud.origin.id);
    }
    assert!(matches!(Cloud::buffer(-1), Err(Error::Argument(_))));
    on_each_target(|accelerator| {
        let (mut buffer, origin) = (Cloud::buffer(1)?, Particle { id: 2, at: Float3::new(0.0, 0.0, 0.5) });
        let cloud = buffer.write()?;
        (cloud.origin, cloud.weights[0]) = (origin, 40);
        accelerator.run(1, weigh(&mut buffer, 2))?;
        let cloud = buffer.read()?;
        assert_eq!((cloud.origin, cloud.mass, cloud.count, &cloud.weights), (origin, 3.5, 100, &[40, 0, 42][..]));
        assert!(matches!(accelerator.run(1, weigh(&mut buffer, 3)), Err(Error::Fault(fault)) if fault.length == 3));
        Ok(())
    });
}

#[test]
fn faults_name_the_line() {
    const LINE: u32 = line!();
    #[kernel]
    fn fail(values: &mut [f32], case: usize) {
        match case {
            0 => values[4] = 1.0,
            1 => values[0] = (1 / (case - 1)) as f32,
            2 => assert_eq!(case, 0),
            3 => values[0] = Float4::load(values, 1).x,
            _ => values[0] = 9.0,
        }
    }
    on_each_target(|accelerator| {
        let mut values = Buffer::zeroed(4)?;
        for (case, kind) in [FaultKind::Index, FaultKind::Divisor, FaultKind::Trap, FaultKind::Index].iter().enumerate()
        {
            let Err(Error::Fault(fault)) = accelerator.run(1, fail(&mut values, case)) else { panic!("case {case}") };
            assert_eq!((&*fault.site.file, fault.site.line, fault.site.kind), (file!(), LINE + 4 + case as u32, *kind));
        }
        accelerator.run(1, fail(&mut values, 4))?;
        assert_eq!(values.read()?[0], 9.0);
        Ok(())
    });
}

#[test]
fn what_rustc_cannot_see_is_a_located_error() {
    #[device]
    fn depth(n: u32) -> u32 {
        if n == 0 { 0 } else { 1 + depth(n - 1) }
    }

    #[kernel]
    fn recursive(a: &mut [u32]) {
        a[0] = depth(a[0]);
    }

    #[kernel]
    fn divergent(a: &mut [u32]) {
        if a[gix()] > 0 {
            barrier();
        }
    }

    #[kernel]
    fn mixed(a: &mut [u32]) {
        let own = 1;
        a[0] = *if gix() == 0 { &own } else { &a[1] };
    }

    #[device]
    struct Wrapper(u32);

    impl std::ops::Deref for Wrapper {
        type Target = u32;

        fn deref(&self) -> &u32 {
            &self.0
        }
    }

    #[kernel]
    fn wrapped(a: &mut [u32]) {
        a[0] = *Wrapper(a[1]) as u8 as u32;
    }

    #[kernel(local_size = [64, 64])]
    fn crowded() {}

    on_each_target(|accelerator| {
        let mut a = Buffer::zeroed(2)?;
        for (outcome, expected) in [
            (accelerator.run(2, recursive(&mut a)), "depth -> depth"),
            (accelerator.run(2, divergent(&mut a)), "barrier"),
            (accelerator.run(2, mixed(&mut a)), "both thread and device memory"),
            (accelerator.run(2, wrapped(&mut a)), "`Deref`"),
            (accelerator.run(2, crowded()), "1024"),
        ] {
            let Err(Error::Compile(message)) = outcome else { panic!("{expected}: {outcome:?}") };
            assert!(message.contains(expected) && message.contains(file!()), "{message}");
        }
        Ok(())
    });
}

#[kernel]
fn scale<T: Copy + std::ops::Mul<Output = T>>(from: &[T], to: &mut [T], factor: T) {
    to[gix()] = from[gix()] * factor;
}

#[test]
fn a_kernel_compiles_once_for_all_threads_and_accelerators() {
    on_each_target(|accelerator| {
        let from = Buffer::from_slice(&[1i16, 2, 3])?;
        let work = |accelerator: &Accelerator, factor| -> hat::Result<()> {
            let mut to = Buffer::zeroed(3)?;
            accelerator.run(3, scale(&from, &mut to, factor))?;
            assert_eq!(to.read()?, [factor, 2 * factor, 3 * factor]);
            Ok(())
        };
        std::thread::scope(|scope| {
            let threads = [1, 2, 3, 4].map(|factor| scope.spawn(move || work(accelerator, factor)));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })?;
        let second = Accelerator::named(&accelerator.target())?;
        work(&second, 5)?;
        assert_eq!((accelerator.compilations(), second.compilations()), (1, 0));
        Ok(())
    });
}

#[test]
fn the_ir_loads_as_mlir_and_extra_passes_run() {
    on_each_target(|accelerator| {
        let (from, mut to) = (Buffer::from_slice(&[1.5, 2.0])?, Buffer::<f64>::zeroed(2)?);
        let loaded = accelerator.load(&Source::mlir("scale.mlir", scale::<f64>::ir()?), &Options::default())?;
        accelerator.compute(|queue| queue.dispatch(&loaded, 2, &mut [(&from).into(), (&mut to).into(), 2.0.into()]))?;
        assert_eq!(to.read()?, [3.0, 4.0]);

        let with = |passes| accelerator.with_options(Options::default().with_passes(passes));
        with("canonicalize,cse").run(2, scale(&from, &mut to, 3.0))?;
        assert_eq!(to.read()?, [4.5, 6.0]);
        assert!(matches!(with("no-such-pass").run(2, scale(&from, &mut to, 3.0)), Err(Error::Compile(_))));
        Ok(())
    });
}

#[test]
fn access_follows_from_the_ir() -> hat::Result<()> {
    #[kernel]
    fn mix(read: &[f32], also_read: &mut [f32], written: &mut [f32], both: &mut [f32]) {
        written[gix()] = read[gix()];
        both[gix()] += also_read[gix()];
    }
    let [a, mut b, mut c, mut d] = [(); 4].map(|()| Buffer::zeroed(1).unwrap());
    let kernel = Accelerator::named("cpu")?.kernel(&mix(&a, &mut b, &mut c, &mut d))?;
    let access = Vec::from_iter(kernel.contract().params.iter().map(|parameter| parameter.access));
    assert_eq!(access, [Access::Read, Access::Read, Access::Write, Access::ReadWrite]);
    Ok(())
}

#[kernel]
fn add_to(to: &mut [f32], from: &[f32]) {
    to[gix()] += from[gix()];
}

#[test]
fn slices_and_parts_of_buffers_may_start_anywhere() {
    let ramp: Vec<_> = (0..1000).map(|at| at as f32).collect();
    on_each_target(|accelerator| {
        for start in [0, 1, 4] {
            let (mut to, count) = (vec![1.0; 1000], 1000 - start);
            accelerator.run(count, add_to(&mut to[start..], &ramp))?;
            assert_eq!(to, Vec::from_iter((0..1000).map(|at| 1.0 + (at as f32 - start as f32).max(0.0))));

            let mut buffer = Buffer::from_slice(&ramp)?;
            let (low, mut high) = buffer.split_at_mut(500 + start)?;
            accelerator.run(high.len(), add_to(&mut high, &low))?;
            accelerator.run(3, add_to(&mut buffer.part_mut(start..)?, &[10.0; 3][..]))?;
            assert_eq!(buffer.read()?[start + 2..][..2], [start as f32 + 12.0, start as f32 + 3.0]);
            assert_eq!(buffer.read()?[999], (999 + 499 - start) as f32);
        }
        let mut buffer = Buffer::<f32>::zeroed(4)?;
        assert!(matches!(buffer.part_mut(2..5), Err(Error::Argument(_))));
        assert!(matches!(accelerator.run(1, add_to(&mut buffer.part(..)?, &ramp)), Err(Error::Argument(_))));
        assert!(crate::fault(accelerator.run(3, add_to(&mut buffer.part_mut(2..)?, &ramp))).contains("length 2"));
        Ok(())
    });
}
