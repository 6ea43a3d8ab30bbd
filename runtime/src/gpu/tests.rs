//! The GPU launcher over a driver that keeps "device" memory on the host.

use super::*;
use crate::abi::{FaultRecord, Frame};
use crate::device::Processor;
use crate::*;
use std::sync::Mutex;

/// A launch's grid, block and first group.
type Grid = ([u32; 3], [u32; 3], [u64; 3]);

struct Fake {
    info: GpuInfo,
    grids: Mutex<Vec<Grid>>,
    unloads: Mutex<u32>,
}

fn memory<'a>(address: u64, size: usize) -> &'a mut [u8] {
    unsafe { std::slice::from_raw_parts_mut(address as *mut u8, size) }
}

impl Driver for Fake {
    fn info(&self) -> &GpuInfo {
        &self.info
    }
    fn max_grid(&self, _: [u32; 3]) -> [u32; 3] {
        [4, 3, 3]
    }
    fn allocate(&self, size: usize) -> Result<u64> {
        Ok(vec![u64::MAX; size.div_ceil(8)].leak().as_mut_ptr() as u64)
    }
    fn free(&self, _: u64) -> Result<()> {
        Ok(())
    }
    fn clear(&self, address: u64, size: usize) -> Result<()> {
        self.upload(address, &vec![0; size])
    }
    fn copy(&self, to: u64, from: u64, size: usize) -> Result<()> {
        self.upload(to, memory(from, size))
    }
    fn upload(&self, to: u64, from: &[u8]) -> Result<()> {
        memory(to, from.len()).copy_from_slice(from);
        Ok(())
    }
    fn download(&self, to: &mut [u8], from: u64) -> Result<()> {
        to.copy_from_slice(memory(from, to.len()));
        Ok(())
    }
    fn load_module(&self, _: &Program) -> Result<Handle> {
        Ok(Handle(std::ptr::null_mut()))
    }
    fn unload_module(&self, _: Handle) -> Result<()> {
        *self.unloads.lock().unwrap() += 1;
        Ok(())
    }
    fn function(&self, module: Handle, _: &std::ffi::CStr) -> Result<Handle> {
        Ok(module)
    }
    /// Every grid sets `to[0] = from[0] + 1`, and faults if that overflows.
    fn launch(&self, _: Handle, grid: super::Grid, arguments: &mut [u8]) -> Result<()> {
        #[repr(C)]
        struct Block(Frame, [[u64; 2]; 2]);
        assert_eq!(arguments.len(), size_of::<Block>());
        let Block(frame, [[from, _], [to, _]]) = unsafe { arguments.as_ptr().cast::<Block>().read() };
        lock(&self.grids).push((grid.blocks, grid.threads, frame.group_offset));
        match memory(from, 1)[0].checked_add(1) {
            Some(next) => memory(to, 1)[0] = next,
            None => unsafe { (*(frame.fault as *mut FaultRecord)).site = 1 },
        }
        Ok(())
    }
    fn synchronize(&self) -> Result<()> {
        Ok(())
    }
    fn synchronize_all(&self) -> Result<()> {
        Ok(())
    }
    fn upload_aside(&self, to: u64, from: &[u8]) -> Result<()> {
        self.upload(to, from)
    }
    fn download_aside(&self, to: &mut [u8], from: u64) -> Result<()> {
        self.download(to, from)
    }
    fn resources(&self, _: Handle) -> Result<Resources> {
        unreachable!("no test here asks")
    }
    fn create_event(&self) -> Result<Handle> {
        unreachable!("no test here measures")
    }
    fn record_event(&self, _: Handle) -> Result<()> {
        unreachable!("no test here measures")
    }
    fn milliseconds_between(&self, _: Handle, _: Handle) -> Result<f32> {
        unreachable!("no test here measures")
    }
}

fn step() -> (Kernel, &'static Fake) {
    let info = GpuInfo::new(Platform::Cuda, 0, "fake".into(), "sm_90".into());
    let fake = &*Box::leak(Box::new(Fake { info, grids: Mutex::default(), unloads: Mutex::default() }));
    let device = Device::new(Processor::Gpu(fake));
    let param = |access| Param { name: "p".into(), kind: ParamKind::Array(u8::data_type()), access, max_length: 9 };
    let contract = Contract {
        name: "step".into(),
        params: vec![param(Access::Read), param(Access::Write)],
        once: false,
        results: 0,
        local_size: None,
        grouping: Grouping::Free,
        group_shape: Some([8, 2, 1]),
        width: [4, 2],
        groups_per_block: 2,
        max_global: [u64::MAX; 3],
        variant: Variant::General,
        whole_groups: false,
        subgroups: Default::default(),
        axes: None,
        small_launch: None,
        specializations: None,
        extras: Default::default(),
    };
    let program = Program {
        contract,
        platform: Platform::Cuda,
        arch: "sm_80".into(),
        features: Vec::new(),
        symbol: "step".into(),
        code: Vec::new(),
        fault_sites: vec![FaultSite { kind: FaultKind::Trap, file: String::new(), line: 0, column: 0 }],
        scratch_bytes: 0,
        threadgroup_bytes: 0,
        accumulators: Vec::new(),
        alignment: 1,
    };
    (Kernel::new(&device.clone(), move |_| Executable::load(&device, program.clone())).unwrap(), fake)
}

#[test]
fn a_hundred_generations_make_one_upload_and_one_download() {
    let (kernel, _) = step();
    let (mut now, mut next) = (Buffer::from_slice(&[5u8, 9]).unwrap(), Buffer::<u8>::zeroed(2).unwrap());
    for _ in 0..100 {
        kernel.launch(1, &mut [(&now).into(), (&mut next).into()]).unwrap();
        std::mem::swap(&mut now, &mut next);
    }
    assert_eq!([now.read().unwrap(), now.read().unwrap()], [[105, 9]; 2]);
    assert_eq!(kernel.device().transfers(), Transfers { uploads: 1, downloads: 1 });

    // Reading leaves the device's copy current, and writing does not.
    kernel.launch(1, &mut [(&now).into(), (&mut next).into()]).unwrap();
    assert_eq!(now.transfers().uploads, 1);
    now.write().unwrap()[0] = 1;
    kernel.launch(1, &mut [(&now).into(), (&mut next).into()]).unwrap();
    assert_eq!((next.read().unwrap(), now.transfers()), (&[2, 0][..], Transfers { uploads: 2, downloads: 1 }));
}

#[test]
fn grids_are_split_to_fit() {
    let (kernel, fake) = step();
    let mut buffer = Buffer::<u8>::zeroed(1).unwrap();
    kernel.launch([81, 7], &mut [(&mut buffer).into(), Arg::Same(0)]).unwrap();
    let parts = [([4, 3, 1], [0, 0, 0]), ([2, 3, 1], [8, 0, 0]), ([4, 1, 1], [0, 3, 0]), ([2, 1, 1], [8, 3, 0])];
    assert_eq!(*lock(&fake.grids), parts.map(|(grid, first)| (grid, [2, 1, 2], first)));
}

#[test]
fn a_fault_late_in_a_long_queue_is_reported_once() {
    let (kernel, _) = step();
    let [good, bad, mut out] = [0u8, 255, 0].map(|value| Buffer::from_slice(&[value]).unwrap());
    let mut queue = Queue::new(kernel.device());
    for turn in 0..2500 {
        queue.dispatch(&kernel, 1, &mut [if turn == 2400 { &bad } else { &good }.into(), (&mut out).into()]).unwrap();
    }
    assert!(matches!(queue.finish(), Err(Error::Fault(_))));
    (0..3).for_each(|_| kernel.launch(1, &mut [(&good).into(), (&mut out).into()]).unwrap());
}

#[test]
fn a_snapshot_restores_on_the_device() {
    let (kernel, _) = step();
    for start in [0, 7] {
        let mut buffer = RawBuffer::zeroed(None, u8::data_type(), 1).unwrap();
        if start != 0 {
            buffer.bytes_mut().unwrap()[0] = start;
        }
        let snapshot = Snapshot::new(&buffer, kernel.device()).unwrap();
        for _ in 0..3 {
            snapshot.restore(&mut buffer).unwrap();
            kernel.launch(1, &mut [(&mut buffer).into(), Arg::Same(0)]).unwrap();
        }
        assert_eq!((buffer.bytes().unwrap()[0], buffer.transfers().uploads), (start + 1, u64::from(start != 0)));
    }
}

#[test]
fn slices_and_parts_go_to_the_device_and_back() {
    let (kernel, _) = step();
    let (from, mut to) = ([3u8, 4], vec![9u8; 3]);
    kernel.launch(1, &mut [from[1..].into(), (&mut to[1..]).into()]).unwrap();
    assert_eq!(to, [9, 5, 9]);

    let mut buffer = Buffer::from_slice(&[1u8, 0, 0, 0]).unwrap();
    let (low, mut high) = buffer.split_at_mut(3).unwrap();
    kernel.launch(1, &mut [(&low).into(), (&mut high).into()]).unwrap();
    assert_eq!(buffer.read().unwrap(), [1, 0, 0, 2]);
}

#[test]
fn a_fault_on_a_stream_is_reported_once_by_a_later_call() {
    let (kernel, _) = step();
    let mut bytes = [0u8, 255, 0];
    let (device, start) = (kernel.device(), bytes.as_mut_ptr() as u64);
    let enqueue = |from: u64| unsafe {
        let [from, mut to] = [from, 2].map(|offset| Part::<u8>::from_address(device, start + offset, 1));
        kernel.enqueue(std::ptr::null_mut(), 1, &mut [(&from).into(), (&mut to).into()])
    };
    enqueue(1).unwrap();
    assert!(matches!(device.synchronize(), Err(Error::Fault(_))));
    enqueue(0).and_then(|()| device.synchronize()).unwrap();
    assert_eq!(memory(start + 2, 1), [1]);

    enqueue(1).unwrap();
    assert!(matches!(std::iter::repeat_with(|| enqueue(0)).find_map(Result::err), Some(Error::Fault(_))));
    device.synchronize().unwrap();
}

#[test]
fn a_dropped_kernel_reports_its_fault_and_is_unloaded() {
    let ((kernel, fake), mut bytes) = (step(), [255u8, 0]);
    let (device, start) = (kernel.device().clone(), bytes.as_mut_ptr() as u64);
    unsafe {
        let [from, mut to] = [0, 1].map(|offset| Part::<u8>::from_address(&device, start + offset, 1));
        kernel.enqueue(std::ptr::null_mut(), 1, &mut [(&from).into(), (&mut to).into()]).unwrap();
    }
    drop(kernel);
    assert_eq!(*fake.unloads.lock().unwrap(), 0);
    assert!(matches!(device.synchronize(), Err(Error::Fault(_))));
    assert_eq!(*fake.unloads.lock().unwrap(), 1);
}

#[test]
fn a_kernel_and_its_memory_stay_on_their_device() {
    let ((kernel, _), (other, _)) = (step(), step());
    assert!(matches!(kernel.on(other.device()), Err(Error::Device(_))));
    let mut elsewhere = unsafe { Part::<u8>::from_address(other.device(), 4096, 1) };
    assert!(matches!(kernel.launch(1, &mut [(&mut elsewhere).into(), Arg::Same(0)]), Err(Error::Argument(_))));
}
