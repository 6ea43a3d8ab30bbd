//! A buffer whose type is known only at run time, and the copies of it on the host and the devices.

use crate::device::Counters;
use crate::gpu::{DeviceMemory, Gpu};
use crate::memory::HostMemory;
use crate::{Access, DataType, Device, Error, Platform, Result, Transfers, lock};
use std::sync::{Arc, Mutex};
use std::{fmt, slice};

/// An optional header and an array, zeroed at first.
///
/// The contents move to a device when a launch there needs them, and back when the host asks for them, each time only
/// if they have changed.
#[doc(hidden)]
pub struct RawBuffer {
    header: Option<DataType>,
    element: DataType,
    len: u64,
    host: HostMemory,
    state: Mutex<State>,
}

/// Which copies are current. Copies go stale only under `&mut RawBuffer`, so none that is in use is overwritten.
#[derive(Default)]
struct State {
    /// Nothing has been written yet, so a device can clear its copy instead of fetching it.
    zero: bool,
    /// Set while the host's copy is stale: the counters of the device that wrote last.
    writer: Option<Arc<Counters>>,
    replicas: Vec<Replica>,
    transfers: Transfers,
}

struct Replica {
    memory: DeviceMemory,
    current: bool,
}

impl RawBuffer {
    /// A buffer of `len` elements after the header, if there is one.
    pub fn zeroed(header: Option<DataType>, element: DataType, len: u64) -> Result<Self> {
        let bytes = u128::from(array_offset(header.as_ref(), &element)) + u128::from(element.size()) * u128::from(len);
        let size = usize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes, platform: Platform::Cpu })?;
        let state = Mutex::new(State { zero: true, ..State::default() });
        Ok(Self { header, element, len, host: HostMemory::zeroed(size)?, state })
    }

    /// The type of the header.
    pub fn header(&self) -> Option<&DataType> {
        self.header.as_ref()
    }

    /// The type of the elements.
    pub fn element(&self) -> &DataType {
        &self.element
    }

    /// The number of elements.
    pub fn len(&self) -> u64 {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Whether nothing has written the buffer since it was zeroed.
    pub fn is_untouched(&self) -> bool {
        lock(&self.state).zero
    }

    /// Where in [`bytes`](Self::bytes) the elements start.
    pub fn array_offset(&self) -> usize {
        array_offset(self.header(), &self.element) as usize
    }

    /// How often this buffer has been copied.
    pub fn transfers(&self) -> Transfers {
        lock(&self.state).transfers
    }

    /// The header and the elements, fetched first if a device has changed them.
    pub fn bytes(&self) -> Result<&[u8]> {
        self.fetch(&mut lock(&self.state))?;
        // SAFETY: the host's copy is current, and so is not written again during this borrow.
        Ok(unsafe { slice::from_raw_parts(self.host.as_ptr(), self.host.size()) })
    }

    /// Like [`bytes`](Self::bytes), and marks the devices' copies as stale.
    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        self.address(None, Access::ReadWrite)?;
        // SAFETY: the borrow is exclusive.
        Ok(unsafe { slice::from_raw_parts_mut(self.host.as_ptr(), self.host.size()) })
    }

    /// The start of the host's copy, made current. An `access` that writes needs `&mut self` further up.
    pub(crate) fn host_address(&self, access: Access) -> Result<*mut u8> {
        self.address(None, access).map(|_| self.host.as_ptr())
    }

    /// A second buffer with the same contents.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = Self::zeroed(self.header.clone(), self.element.clone(), self.len)?;
        if !self.is_untouched() {
            copy.bytes_mut()?.copy_from_slice(self.bytes()?);
        }
        Ok(copy)
    }

    /// Readies the copy on `gpu`, or the host's, and gives its address. An `access` that writes needs `&mut self`
    /// further up.
    pub(crate) fn address(&self, gpu: Option<(Gpu, &Arc<Counters>)>, access: Access) -> Result<u64> {
        let state = &mut *lock(&self.state);
        let needed = access != Access::None;
        let (address, replica) = match gpu {
            Some((gpu, counters)) => {
                let replica = self.replica_on(state, gpu)?;
                if needed {
                    self.send(state, replica, counters)?;
                }
                (state.replicas[replica].memory.address(), Some(replica))
            }
            None => {
                if needed {
                    self.fetch(state)?;
                }
                (self.host.as_ptr() as u64, None)
            }
        };
        if access.writes() {
            state.written(replica, gpu.map(|(_, counters)| counters));
        }
        Ok(address)
    }

    fn replica_on(&self, state: &mut State, gpu: Gpu) -> Result<usize> {
        if let Some(found) = state.replicas.iter().position(|replica| replica.memory.is_on(gpu)) {
            return Ok(found);
        }
        state.replicas.push(Replica { memory: DeviceMemory::new(gpu, self.host.size())?, current: false });
        Ok(state.replicas.len() - 1)
    }

    fn send(&self, state: &mut State, replica: usize, counters: &Counters) -> Result<()> {
        if state.replicas[replica].current {
            return Ok(());
        }
        if state.zero {
            state.replicas[replica].memory.clear()?;
        } else {
            self.fetch(state)?;
            // SAFETY: the host's copy is current, so nothing writes it.
            let bytes = unsafe { slice::from_raw_parts(self.host.as_ptr(), self.host.size()) };
            state.replicas[replica].memory.upload(bytes)?;
            state.transfers.uploads += 1;
            lock(counters).uploads += 1;
        }
        state.replicas[replica].current = true;
        Ok(())
    }

    fn fetch(&self, state: &mut State) -> Result<()> {
        let Some(counters) = &state.writer else { return Ok(()) };
        let source = state.replicas.iter().find(|replica| replica.current).expect("the writer's copy is current");
        // SAFETY: nothing borrows a stale copy, and the lock keeps other threads from fetching it too.
        source.memory.download(unsafe { slice::from_raw_parts_mut(self.host.as_ptr(), self.host.size()) })?;
        lock(counters).downloads += 1;
        state.transfers.downloads += 1;
        state.writer = None;
        Ok(())
    }
}

impl State {
    /// Makes one replica, or else the host's copy, the only current one.
    fn written(&mut self, replica: Option<usize>, counters: Option<&Arc<Counters>>) {
        self.zero = false;
        self.writer = counters.cloned();
        for (position, other) in self.replicas.iter_mut().enumerate() {
            other.current = replica == Some(position);
        }
    }
}

fn array_offset(header: Option<&DataType>, element: &DataType) -> u64 {
    header.map_or(0, |header| header.size().next_multiple_of(element.align()))
}

impl fmt::Debug for RawBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "buffer of {} x {}", self.len, self.element)
    }
}

/// The contents of a buffer at one time, kept in a device's memory, for repeating a launch on the same data.
#[doc(hidden)]
pub struct Snapshot {
    /// `None` if the contents were all zero.
    saved: Option<RawBuffer>,
    size: usize,
    device: Device,
}

impl Snapshot {
    /// Saves the contents of `buffer` for launches on `device`.
    pub fn new(buffer: &RawBuffer, device: &Device) -> Result<Self> {
        let mut snapshot = Self { saved: None, size: buffer.host.size(), device: device.clone() };
        if !buffer.is_untouched() {
            let mut saved = RawBuffer::zeroed(buffer.header.clone(), buffer.element.clone(), buffer.len)?;
            snapshot.copy(Some(buffer), &mut saved)?;
            snapshot.saved = Some(saved);
        }
        Ok(snapshot)
    }

    /// Puts the saved contents back.
    pub fn restore(&self, buffer: &mut RawBuffer) -> Result<()> {
        if buffer.host.size() != self.size {
            return Err(Error::Argument("the snapshot is of a buffer of another size".to_owned()));
        }
        self.copy(self.saved.as_ref(), buffer)
    }

    fn copy(&self, from: Option<&RawBuffer>, to: &mut RawBuffer) -> Result<()> {
        let place = self.device.gpu();
        match (place, from) {
            (None, None) => to.bytes_mut()?.fill(0),
            (None, Some(from)) => to.bytes_mut()?.copy_from_slice(from.bytes()?),
            (Some((gpu, _)), None) => gpu.clear(to.address(place, Access::Write)?, self.size)?,
            (Some((gpu, _)), Some(from)) => {
                gpu.copy(to.address(place, Access::Write)?, from.address(place, Access::Read)?, self.size)?;
            }
        }
        Ok(())
    }
}
