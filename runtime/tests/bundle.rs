//! Bundles that earlier releases wrote.

use hat_runtime::abi::{Accumulator, Combination};
use hat_runtime::{Bundle, Error};

const PLAIN: &[u8] = include_bytes!("fixtures/version-1.hat");
const ACCUMULATING: &[u8] = include_bytes!("fixtures/version-1-accumulators.hat");
const WITH_AXES: &[u8] = include_bytes!("fixtures/version-2.hat");
const TUNED: &[u8] = include_bytes!("fixtures/version-3.hat");
const SHAPED: &[u8] = include_bytes!("fixtures/version-4.hat");

#[test]
fn each_version_is_written_as_it_was_read() -> hat_runtime::Result<()> {
    for bytes in [PLAIN, ACCUMULATING, WITH_AXES, TUNED, SHAPED] {
        assert!(Bundle::from_bytes(bytes)?.to_bytes() == bytes);
    }
    Ok(())
}

#[test]
fn accumulators_are_optional() -> hat_runtime::Result<()> {
    assert!(Bundle::from_bytes(PLAIN)?.programs().iter().all(|program| program.accumulators.is_empty()));
    let expected = [(1, Combination::UnsignedMax), (3, Combination::Add)];
    let expected = expected.map(|(param, combination)| Accumulator { param, combination });
    assert_eq!(Bundle::from_bytes(ACCUMULATING)?.programs()[0].accumulators, expected);
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn accumulators_are_found_among_values_of_odd_sizes() -> hat_runtime::Result<()> {
    use hat_runtime::{Buffer, Device};

    let kernel = Bundle::from_bytes(ACCUMULATING)?.kernel("count", &Device::cpu(4.try_into().ok()))?;
    let (mut most, mut bins) = (Buffer::<u32>::zeroed(1)?, Buffer::from_slice(&[1u32; 4])?);
    kernel.launch(4_000_001, &mut [3u8.into(), (&mut most).into(), 2i16.into(), (&mut bins).into()])?;
    assert_eq!(most.read()?, [4_000_000]);
    assert_eq!(bins.read()?, [3_000_001, 3_000_001, 3_000_004, 3_000_001]);
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn code_that_counts_on_aligned_buffers_takes_any_slice() -> hat_runtime::Result<()> {
    let bundle = Bundle::from_bytes(ACCUMULATING)?;
    assert_eq!(bundle.programs()[0].alignment, 64);
    let (kernel, mut words) = (bundle.kernel("count", &hat_runtime::Device::cpu(None))?, [1u32; 6]);
    let (most, bins) = words[1..].split_at_mut(1);
    kernel.launch(8, &mut [3u8.into(), most.into(), 2i16.into(), bins.into()])?;
    assert_eq!(words, [1, 7, 7, 7, 7, 7]);
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn version_2_has_code_for_launches_that_suit_its_axes_and_for_others() -> hat_runtime::Result<()> {
    use hat_runtime::{Buffer, Device, NDRange};

    let kernel = Bundle::from_bytes(WITH_AXES)?.kernel("table", &Device::cpu(None))?;
    assert!(kernel.contract().axes.is_some());
    for n in [19, 3] {
        let mut out = Buffer::<u32>::zeroed(4 * n)?;
        kernel.launch(4, &mut [(&mut out).into(), (n as u32).into()])?;
        assert_eq!(out.read()?, Vec::from_iter((0..4 * n).map(|at| (at / n * (at % n) * n) as u32)));
        let uneven = kernel.launch(NDRange::from(4).with_local([3]), &mut [(&mut out).into(), (n as u32).into()]);
        assert!(matches!(uneven, Err(Error::Launch(_))), "{uneven:?}");
    }
    Ok(())
}

#[test]
fn a_newer_version_is_refused_whatever_follows_it() {
    for version in [5, u32::MAX] {
        let outcome = Bundle::from_bytes(&[&PLAIN[..8], &version.to_le_bytes()].concat());
        let Err(Error::Bundle(message)) = outcome else { panic!("{outcome:?}") };
        assert!(message.contains(&format!("version {version}, newer than this runtime's 4")), "{message}");
    }
}

#[test]
#[cfg(target_arch = "x86_64")]
fn version_3_has_code_for_one_size_class_of_one_device() -> hat_runtime::Result<()> {
    use hat_runtime::{Buffer, Device, Niche};

    let (device, stored) = (Device::cpu(3.try_into().ok()), Bundle::from_bytes(TUNED)?);
    let mut out = Buffer::<u32>::zeroed(4 * 19)?;
    let mut args = [(&mut out).into(), 19u32.into()];
    let niche = Niche::of(stored.kernel("table", &device)?.contract(), &device, &4.into(), &args);
    let own = (niche, stored.programs()[0].clone());
    let kernel = Bundle::from_bytes(&stored.with_tuned([own]).to_bytes())?.kernel("table", &device)?;
    assert_eq!([3, 4, 2, 5].map(|size| kernel.is_tuned_for(size, &args)), [true, true, false, false]);
    assert!(!kernel.on(&Device::cpu(5.try_into().ok()))?.is_tuned_for(4, &args));
    kernel.launch(4, &mut args)?;
    assert_eq!(out.read()?[2 * 19 + 3], 2 * 3 * 19);
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn version_4_has_shapes_bounds_and_messages() -> hat_runtime::Result<()> {
    use hat_runtime::{Buffer, Device};

    let kernel = Bundle::from_bytes(SHAPED)?.kernel("copy", &Device::cpu(None))?;
    let (from, mut to) = (Buffer::from_fn(6, |i| i as i32)?, Buffer::<i32>::zeroed(6)?);
    let mut copy = |[rows, columns]: [i64; 2]| {
        let mut args = [(&from).into(), (&mut to).into(), 2i64.into(), 3i64.into(), rows.into(), columns.into()];
        kernel.launch(kernel.bounds(&args).expect("it has bounds"), &mut args)
    };
    assert!(matches!(copy([2, 4]), Err(Error::Argument(_))));
    assert!(matches!(copy([-2, -3]), Err(Error::Argument(_))));
    let Err(Error::Fault(fault)) = copy([3, 2]) else { panic!("the shapes differ") };
    assert!(fault.assertion.is_some_and(|message| message.contains("is not as long as")));
    copy([2, 3])?;
    assert_eq!(to.read()?, [0, 1, 2, 3, 4, 5]);
    Ok(())
}
