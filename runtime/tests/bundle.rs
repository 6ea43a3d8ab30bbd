//! Bundles that earlier releases wrote.

use hat_runtime::abi::{Accumulator, Combination};
use hat_runtime::{Bundle, Error};

const PLAIN: &[u8] = include_bytes!("fixtures/version-1.hat");
const ACCUMULATING: &[u8] = include_bytes!("fixtures/version-1-accumulators.hat");

#[test]
fn version_1_is_written_as_it_was_read() -> hat_runtime::Result<()> {
    for bytes in [PLAIN, ACCUMULATING] {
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
fn a_newer_version_is_refused_whatever_follows_it() {
    for version in [2, u32::MAX] {
        let outcome = Bundle::from_bytes(&[&PLAIN[..8], &version.to_le_bytes()].concat());
        let Err(Error::Bundle(message)) = outcome else { panic!("{outcome:?}") };
        assert!(message.contains(&format!("version {version}, newer than this runtime's 1")), "{message}");
    }
}
