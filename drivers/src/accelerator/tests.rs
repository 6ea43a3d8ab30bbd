//! The host API, on the interpreter, the CPU and a GPU if there is one.

use crate::*;
use std::thread;

const KERNELS: &str = "
const int STEP = 1;
struct Body { char id; double mass; }
compute void step(device int[] now, device int[] next) { next[gix()] = now[gix()] + STEP; }
compute void weigh(device Body[] bodies, Body extra) { bodies[gix()].mass += extra.mass * double(extra.id); }
compute void place(device uint[] image) { image[giy() * gsx() + gix()] += 100 * lsx() + 10 * biy(); }
";

const WITH_HEADER: &str = r#"
!Size = !hat.struct<"Size", count: i8>
!Data = !hat.buffer<!Size, i64, device>
func.func @count(%data: !Data) attributes {hat.kernel} {
  %field = hat.field %data["count"] : !Data -> !hat.ptr<i8, device>
  %count = hat.load %field : !hat.ptr<i8, device>
  %wide = arith.extsi %count : i8 to i64
  %all = hat.view %data : !Data -> !hat.ref<i64, device>
  %i = hat.global_id x
  hat.store %wide, %all[%i] : !hat.ref<i64, device>
  return
}"#;

data_struct! { struct Body { id: i8, mass: f64 } }
data_struct! { struct Size { count: i8 } }

fn on_each_target(test: impl Fn(&Accelerator) -> Result<()>) {
    let required = ["interp", "cpu"].map(|name| Accelerator::named(name).unwrap());
    for accelerator in required.into_iter().chain(Accelerator::named("cuda")) {
        test(&accelerator).unwrap_or_else(|error| panic!("on {}: {error}", accelerator.target()));
    }
}

fn load(accelerator: &Accelerator, entry: &str) -> Result<Kernel> {
    accelerator.load(&Source::wsl("kernels.wsl", KERNELS), &Options::entry(entry))
}

#[test]
fn many_dispatches_copy_once_each_way() {
    on_each_target(|accelerator| {
        let step = load(accelerator, "step")?;
        let (mut now, mut next) = (Buffer::from_slice(&[1, 2, 3])?, Buffer::zeroed(3)?);
        accelerator.compute(|queue| {
            (0..100).try_for_each(|_| {
                queue.dispatch(&step, 3, &mut [(&now).into(), (&mut next).into()])?;
                std::mem::swap(&mut now, &mut next);
                Ok(())
            })
        })?;
        assert_eq!(now.read()?, [101, 102, 103]);
        let copies = u64::from(accelerator.target() == "cuda");
        assert_eq!(accelerator.transfers(), Transfers { uploads: copies, downloads: copies });
        Ok(())
    });
}

#[test]
fn structs_images_and_headers_have_the_kernels_layout() {
    on_each_target(|accelerator| {
        let mut bodies = Buffer::from_fn(3, |i| Body { id: i as i8, mass: 1.0 })?;
        load(accelerator, "weigh")?.launch(2, &mut [(&mut bodies).into(), Body { id: -2, mass: 0.25 }.into()])?;
        let fields: Vec<_> = bodies.read()?.iter().map(|body| (body.id, body.mass)).collect();
        assert_eq!(fields, [(0, 0.5), (1, 0.5), (2, 1.0)]);

        let mut image = Buffer2D::from_fn(3, 2, |x, _| x as u32)?;
        load(accelerator, "place")?.launch(NDRange::new([3, 2]).with_local([1]), &mut [(&mut image).into()])?;
        assert_eq!(image.read()?, [100, 101, 102, 110, 111, 112]);

        let count =
            accelerator.load(&Source::mlir("count.mlir", WITH_HEADER), &Options::default().with_passes("cse"))?;
        let mut data = HeaderBuffer::<Size, i64>::new(Size { count: -7 }, 3)?;
        count.launch(2, &mut [(&mut data).into()])?;
        assert_eq!((data.header()?.count, data.read()?), (-7, &[-7, -7, 0][..]));
        Ok(())
    });
}

#[test]
fn errors_are_values_and_the_next_launch_works() {
    on_each_target(|accelerator| {
        let step = load(accelerator, "step")?;
        let mut values = Buffer::from_slice(&[1, 2, 3])?;
        let outcome = accelerator.compute(|queue| queue.dispatch(&step, 4, &mut [(&mut values).into(), Arg::Same(0)]));
        let Err(Error::Fault(fault)) = outcome else { panic!("{outcome:?}") };
        assert_eq!((fault.site.kind, fault.site.line, fault.index, fault.length), (FaultKind::Index, 4, 3, 3));
        assert!(matches!(step.launch(3, &mut [(&values).into(), Arg::Same(0)]), Err(Error::Argument(_))));
        assert!(matches!(load(accelerator, "nope"), Err(Error::Compile(_))));

        values.write()?.fill(7);
        step.launch(3, &mut [(&mut values).into(), Arg::Same(0)])?;
        assert_eq!(values.read()?, [8; 3]);
        Ok(())
    });
}

#[test]
fn a_kernel_compiles_once_for_all_threads_and_accelerators() {
    on_each_target(|accelerator| {
        let (source, options) = (Source::wsl("kernels.wsl", KERNELS).define("STEP", 5), Options::entry("step"));
        let work = || -> Result<i32> {
            let mut values = Buffer::<i32>::zeroed(100)?;
            for _ in 0..20 {
                accelerator.load(&source, &options)?.launch(100, &mut [(&mut values).into(), Arg::Same(0)])?;
            }
            Ok(values.read()?.iter().sum())
        };
        for sum in thread::scope(|scope| [(); 4].map(|()| scope.spawn(work)).map(|thread| thread.join().unwrap())) {
            assert_eq!(sum?, 100 * 20 * 5);
        }
        let second = Accelerator::named(&accelerator.target())?;
        second.load(&source, &options)?;
        assert_eq!((accelerator.compilations(), second.compilations()), (1, 0));
        Ok(())
    });
}

#[test]
fn the_interpreter_reports_races() -> Result<()> {
    let source = "compute void shift(device int[] from, device int[] to) {\nint next = from[(gix() + 1) % 3];\nto[gix()] = next;\n}";
    let shift = Accelerator::named("interp")?.load(&Source::wsl("shift.wsl", source), &Options::default())?;
    let (mut from, mut to) = (Buffer::from_slice(&[1, 2, 3])?, Buffer::<i32>::zeroed(3)?);
    shift.launch(3, &mut [(&from).into(), (&mut to).into()])?;
    assert_eq!(to.read()?, [2, 3, 1]);

    let outcome = shift.launch(3, &mut [(&mut from).into(), Arg::Same(0)]);
    let Err(Error::Race(message)) = outcome else { panic!("{outcome:?}") };
    for part in ["data race on device memory `from[1]`", "reads at shift.wsl:2:", "writes at shift.wsl:3:"] {
        assert!(message.contains(part), "{message}");
    }
    assert!(matches!(shift.launch(4, &mut [(&mut from).into(), Arg::Same(0)]), Err(Error::Fault(_))));
    Ok(())
}
