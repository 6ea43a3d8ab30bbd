//! Launches of kernels that are written here by hand against the ABI.

use hat_runtime::abi::{FaultRecord, Frame, GroupFn};
use hat_runtime::*;
use std::collections::HashSet;
use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

/// The argument block of a kernel with one array.
#[repr(C)]
struct Block {
    frame: Frame,
    counts: *const AtomicU32,
    len: u64,
}

/// Adds 1 to the element of each work-item, and faults past the end.
unsafe extern "C" fn count(block: *const u8, _: *mut u8, x: u64, y: u64, z: u64) {
    let Block { frame, counts, len } = unsafe { &*block.cast::<Block>() };
    let (global, local) = (frame.global_size, frame.local_size);
    let ids = |axis: usize, group: u64| group * local[axis]..global[axis].min((group + 1) * local[axis]);
    for (x, y, z) in ids(2, z).flat_map(|z| ids(1, y).flat_map(move |y| ids(0, x).map(move |x| (x, y, z)))) {
        let index = (z * global[1] + y) * global[0] + x;
        if index >= *len {
            let record = frame.fault as *mut FaultRecord;
            if unsafe { AtomicU64::from_ptr(&raw mut (*record).site) }.compare_exchange(0, 1, Relaxed, Relaxed).is_ok()
            {
                unsafe { ((*record).index, (*record).length, (*record).work_item) = (index as i64, *len, [x, y, z]) };
            }
            return;
        }
        unsafe { &*counts.add(index as usize) }.fetch_add(1, Relaxed);
    }
}

fn array(name: &str, access: Access) -> Param {
    Param { name: name.into(), kind: ParamKind::Array(u32::data_type()), access, max_length: u64::MAX }
}

fn contract(grouping: Grouping) -> Contract {
    Contract {
        name: "count".into(),
        params: vec![array("counts", Access::ReadWrite)],
        once: false,
        results: 0,
        local_size: None,
        grouping,
        group_shape: None,
        width: [1, 1],
        groups_per_block: 1,
        max_global: [u64::MAX; 3],
        variant: Variant::Fast,
        whole_groups: false,
        subgroups: Default::default(),
        axes: None,
        small_launch: None,
        specializations: None,
        extras: Default::default(),
    }
}

fn program(contract: Contract) -> Program {
    Program {
        contract,
        platform: Platform::Cpu,
        arch: "native".into(),
        features: Vec::new(),
        symbol: "count".into(),
        code: b"some code".into(),
        fault_sites: vec![FaultSite { kind: FaultKind::Index, file: "count.wsl".into(), line: 3, column: 5 }],
        scratch_bytes: 100,
        threadgroup_bytes: 0,
        accumulators: Vec::new(),
        alignment: 1,
    }
}

fn kernel(contract: Contract, entry: GroupFn, threads: usize) -> Kernel {
    let load =
        move |variant| unsafe { Executable::from_entry(program(Contract { variant, ..contract.clone() }), entry, ()) };
    Kernel::new(&Device::cpu(NonZeroUsize::new(threads)), load).unwrap()
}

fn refusal(contract: &Contract, range: NDRange) -> String {
    Geometry::new(contract, &range).unwrap_err().to_string()
}

#[test]
fn every_work_item_runs_once() {
    let free = Contract { width: [16, 4], ..contract(Grouping::Free) };
    let tiled = Contract { group_shape: Some([64, 32, 1]), ..free.clone() };
    for contract in [free, tiled, contract(Grouping::Observed)] {
        for threads in [1, 2, 7] {
            let kernel = kernel(contract.clone(), count, threads);
            for global in [[0, 5, 1], [1, 1, 1], [255, 1, 1], [100_003, 1, 1], [3, 7001, 1], [33, 9, 70], [257, 1, 1]] {
                let mut counts = Buffer::<u32>::zeroed(global.iter().product()).unwrap();
                kernel.launch(global, &mut [(&mut counts).into()]).unwrap();
                assert!(counts.read().unwrap().iter().all(|&n| n == 1), "{global:?} on {threads} threads");
            }
        }
    }
}

#[test]
fn a_fault_is_located_ends_the_launch_and_leaves_the_kernel_usable() {
    let kernel = kernel(contract(Grouping::Free), count, 3);
    let mut counts = Buffer::<u32>::zeroed(10).unwrap();
    let error = kernel.launch(11, &mut [(&mut counts).into()]).unwrap_err();
    assert_eq!(
        error.to_string(),
        "count.wsl:3:5: index 10 is out of range for length 10 in work-item (10, 0, 0) of `count`"
    );
    assert!(matches!(kernel.launch(1 << 60, &mut [(&mut counts).into()]), Err(Error::Fault(_))));
    counts.write().unwrap().fill(0);
    kernel.launch(10, &mut [(&mut counts).into()]).unwrap();
    assert_eq!(counts.read().unwrap(), [1; 10]);
}

#[test]
fn threads_launch_at_once() {
    let kernel = kernel(contract(Grouping::Free), count, 4);
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| {
                let mut counts = Buffer::<u32>::zeroed(2000).unwrap();
                (0..200).for_each(|_| kernel.launch(2000, &mut [(&mut counts).into()]).unwrap());
                assert!(counts.read().unwrap().iter().all(|&n| n == 200));
            });
        }
    });
}

#[test]
fn few_heavy_work_items_are_shared() {
    static THREADS: Mutex<Option<HashSet<thread::ThreadId>>> = Mutex::new(None);
    /// Ends only when another thread has a group too.
    unsafe extern "C" fn meet(_: *const u8, _: *mut u8, _: u64, _: u64, _: u64) {
        THREADS.lock().unwrap().get_or_insert_default().insert(thread::current().id());
        // Whichever thread comes last must find the group heavy too.
        thread::sleep(Duration::from_millis(1));
        let mut tries = 0..60_000;
        while THREADS.lock().unwrap().as_ref().unwrap().len() < 2 && tries.next().is_some() {
            thread::sleep(Duration::from_millis(1));
        }
    }
    let kernel = kernel(contract(Grouping::Free), meet, 5);
    for _ in 0..3 {
        kernel.launch(2, &mut [Arg::Null]).unwrap();
        assert_eq!(THREADS.lock().unwrap().take().unwrap().len(), 2);
    }
}

#[test]
fn launch_sizes_follow_the_rules() {
    let observed = contract(Grouping::Observed);
    for (global, local) in [(1024, 256), (1000, 250), (257, 1), (7, 7), (0, 1)] {
        assert_eq!(Geometry::new(&observed, &[global, 3].into()).unwrap().local, [local, 1, 1]);
    }
    let range = NDRange::new([100, 2048, 128]);
    assert!(refusal(&observed, range.with_local([16])).contains("local size 16 does not divide the global size 100"));
    assert!(refusal(&observed, range.with_local([1, 2048])).contains("2048 work-items, over the limit of 1024"));
    assert!(refusal(&observed, range.with_local([1, 1, 128])).contains("over the limit of 64"));
    assert!(refusal(&observed, range.with_local([0])).contains("empty groups"));
    assert!(refusal(&observed, NDRange::new([1 << 40; 3])).contains("2^63"));
    assert!(Geometry::new(&contract(Grouping::Free), &range.with_local([16])).is_ok());
    let declared = Contract { local_size: Some([4, 2, 1]), ..observed.clone() };
    assert_eq!(Geometry::new(&declared, &range).unwrap().groups, [25, 1024, 128]);
    assert!(refusal(&declared, range.with_local([2])).contains("declares the local size 4,2, but the launch gives 2"));
    assert!(refusal(&Contract { max_global: [1000; 3], ..observed.clone() }, range).contains("2048 in y does not fit"));
    assert!(refusal(&Contract { once: true, ..observed }, range).contains("runs once"));
}

#[test]
fn arguments_are_checked() {
    let short = Param { max_length: 3, ..array("a", Access::Write) };
    let contract = Contract { params: vec![short], ..contract(Grouping::Free) };
    let problem = |args: &[Arg]| contract.check_arguments(args).unwrap_err().to_string();
    let (mut floats, mut long) = (Buffer::<f32>::zeroed(1).unwrap(), Buffer::<u32>::zeroed(4).unwrap());
    assert!(problem(&[]).contains("takes 1 arguments, but the launch gives 0"));
    assert!(problem(&[(&mut floats).into()]).contains("is an array of u32, but the argument is an array of f32"));
    assert!(problem(&[7u32.into()]).contains("a value of type u32"));
    assert!(problem(&[(&long).into()]).contains("read-only"));
    assert!(problem(&[(&mut long).into()]).contains("has 4 elements"));
    assert!(problem(&[Arg::Same(0)]).contains("not a buffer"));
    assert!(problem(&[(&mut HeaderBuffer::<u8, u32>::new(0, 1).unwrap()).into()]).contains("with the header u8"));
}

#[test]
fn the_general_variant_is_made_once_and_only_on_demand() {
    let asked = Arc::new(Mutex::new(Vec::new()));
    let params = vec![array("out", Access::Write), array("a", Access::Read), array("b", Access::Read)];
    let (log, contract) = (asked.clone(), Contract { params, ..contract(Grouping::Free) });
    let kernel = Kernel::new(&Device::cpu(None), move |variant| {
        log.lock().unwrap().push(variant);
        Ok(Executable::emulated(Contract { variant, ..contract.clone() }, |_, _| Ok(())))
    });
    let (kernel, mut out, a) = (kernel.unwrap(), Buffer::<u32>::zeroed(1).unwrap(), Buffer::<u32>::zeroed(1).unwrap());
    kernel.launch(1, &mut [(&mut out).into(), (&a).into(), Arg::Same(1)]).unwrap();
    assert_eq!(*asked.lock().unwrap(), [Variant::Fast]);
    kernel.launch(1, &mut [(&mut out).into(), (&a).into(), Arg::Same(0)]).unwrap();
    kernel.launch(1 << 31, &mut [Arg::Null, Arg::Null, Arg::Null]).unwrap();
    assert_eq!(*asked.lock().unwrap(), [Variant::Fast, Variant::General]);
}

#[test]
fn buffers_are_zero_aligned_and_staggered() {
    let buffers = [0, 1, 100_000, 1 << 22, 1 << 22].map(|len| Buffer::<u8>::zeroed(len).unwrap());
    let starts = buffers.each_ref().map(|buffer| buffer.read().unwrap().as_ptr() as usize);
    assert!(buffers.iter().all(|buffer| buffer.read().unwrap().iter().all(|&byte| byte == 0)));
    assert!(starts.iter().all(|start| start % 64 == 0));
    assert_ne!(starts[3] % 4096, starts[4] % 4096);
    for len in [1 << 45, usize::MAX] {
        assert!(matches!(Buffer::<u64>::zeroed(len), Err(Error::OutOfMemory { .. })));
    }
}

#[test]
fn every_damage_to_a_bundle_is_noticed() {
    let bundle = Bundle::new(vec![program(contract(Grouping::Free)), program(contract(Grouping::Padded))]);
    let bytes = bundle.to_bytes();
    assert_eq!(Bundle::from_bytes(&bytes).unwrap(), bundle);
    for position in 0..bytes.len() {
        let mut damaged = bytes.clone();
        damaged[position] ^= 0x10;
        assert!(Bundle::from_bytes(&damaged).is_err() && Bundle::from_bytes(&bytes[..position]).is_err());
    }
    let newer = [&bytes[..8], &[5], &bytes[9..]].concat();
    assert!(Bundle::from_bytes(&newer).unwrap_err().to_string().contains("version 5, newer"));
}
