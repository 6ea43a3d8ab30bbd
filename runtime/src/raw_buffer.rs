//! A buffer whose type is known only at run time, and the copies of it on the host and the devices.

use crate::abi::BUFFER_ALIGN;
use crate::device::Counters;
use crate::gpu::{DeviceMemory, Gpu};
use crate::memory::HostMemory;
use crate::{Access, DataType, Device, Error, Platform, Result, Transfers, lock};
use std::ops::Range;
use std::sync::{Arc, Mutex};
use std::{fmt, slice};

/// An optional header and an array, in memory of its own or in another's.
///
/// The contents move to a device when a launch there needs them, and back when the host asks for them, each time only
/// if they have changed.
#[doc(hidden)]
pub struct RawBuffer {
    header: Option<DataType>,
    element: DataType,
    len: u64,
    size: usize,
    home: Home,
    state: Mutex<State>,
}

/// Where the contents are, apart from copies.
pub(crate) enum Home {
    Own(HostMemory),
    /// The caller's memory at this address.
    Host(u64),
    Device(Gpu, u64),
    /// Another buffer, from this byte on.
    Part(*const RawBuffer, u64),
}

impl Home {
    /// The caller's memory on a device. Only null has no address, whatever an empty array gives.
    pub(crate) fn lent(device: Option<&Device>, address: u64, is_empty: bool) -> Self {
        let address = if is_empty { BUFFER_ALIGN } else { address };
        device.and_then(Device::gpu).map_or(Self::Host(address), |(gpu, _)| Self::Device(gpu, address))
    }
}

// SAFETY: a part only borrows a buffer, which any thread may use.
unsafe impl Send for Home {}
// SAFETY: as above.
unsafe impl Sync for Home {}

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
        let size = byte_size(header.as_ref(), &element, len)?;
        let state = Mutex::new(State { zero: true, ..State::default() });
        Ok(Self { header, element, len, size, home: Home::Own(HostMemory::zeroed(size)?), state })
    }

    /// # Safety
    ///
    /// `home` has room for the contents, and stays valid while the buffer lives.
    pub(crate) unsafe fn at(home: Home, header: Option<DataType>, element: DataType, len: u64) -> Result<Self> {
        let size = byte_size(header.as_ref(), &element, len)?;
        Ok(Self { header, element, len, size, home, state: Mutex::default() })
    }

    /// A new buffer with the type and the length of this one.
    pub fn zeroed_like(&self) -> Result<Self> {
        Self::zeroed(self.header.clone(), self.element.clone(), self.len)
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }

    pub(crate) fn home(&self) -> &Home {
        &self.home
    }

    /// The addresses of its bytes at home. Those of a host and of its GPUs are distinct.
    pub(crate) fn extent(&self) -> Range<u64> {
        let start = match self.home {
            Home::Own(ref memory) => memory.as_ptr() as u64,
            Home::Host(address) | Home::Device(_, address) => address,
            // SAFETY: the whole outlives its part.
            Home::Part(whole, offset) => unsafe { &*whole }.extent().start + offset,
        };
        start..start.saturating_add(self.size as u64)
    }

    /// Whether the address that a launch gets is a multiple of a power of two. A GPU's copies are aligned.
    pub(crate) fn is_aligned(&self, to: u64, on_gpu: bool) -> bool {
        let is_copied = on_gpu && matches!(self.home, Home::Host(_)) && to <= BUFFER_ALIGN;
        is_copied || self.extent().start & (to - 1) == 0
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
        // SAFETY: the host's copy is current, and so is not written again during this borrow.
        Ok(unsafe { slice::from_raw_parts(self.host_address(Access::Read)?, self.size) })
    }

    /// Like [`bytes`](Self::bytes), and marks the devices' copies as stale.
    pub fn bytes_mut(&mut self) -> Result<&mut [u8]> {
        // SAFETY: the borrow is exclusive.
        Ok(unsafe { slice::from_raw_parts_mut(self.host_address(Access::ReadWrite)?, self.size) })
    }

    /// The start of the host's copy, made current. An `access` that writes needs `&mut self` further up.
    pub(crate) fn host_address(&self, access: Access) -> Result<*mut u8> {
        self.address(None, access).map(|address| address as *mut u8)
    }

    /// A second buffer with the same contents.
    pub fn try_clone(&self) -> Result<Self> {
        let mut copy = self.zeroed_like()?;
        match self.home {
            _ if self.is_untouched() || self.size == 0 => {}
            Home::Device(gpu, address) => gpu.download(copy.bytes_mut()?, address)?,
            _ => copy.bytes_mut()?.copy_from_slice(self.bytes()?),
        }
        Ok(copy)
    }

    pub(crate) fn overwrite(&mut self, bytes: &[u8]) -> Result<()> {
        match self.home {
            Home::Device(gpu, address) if !bytes.is_empty() => {
                gpu.upload(address, bytes).and_then(|()| gpu.synchronize())
            }
            Home::Device(..) => Ok(()),
            _ => self.bytes_mut().map(|own| own.copy_from_slice(bytes)),
        }
    }

    /// Readies the copy on `gpu`, or the host's, and gives its address. An `access` that writes needs `&mut self`
    /// further up.
    pub(crate) fn address(&self, gpu: Option<(Gpu, &Arc<Counters>)>, access: Access) -> Result<u64> {
        match self.home {
            Home::Own(_) | Home::Host(_) => {}
            Home::Device(own, address) if gpu.is_some_and(|(gpu, _)| gpu.is(own)) => return Ok(address),
            Home::Device(own, _) => {
                let name = own.info().label();
                return Err(Error::Argument(format!(
                    "a buffer is in the memory of {name}, and cannot be used elsewhere"
                )));
            }
            // SAFETY: the whole outlives its part.
            Home::Part(whole, offset) => return Ok(unsafe { &*whole }.address(gpu, access)? + offset),
        }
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
                (self.extent().start, None)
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
        state.replicas.push(Replica { memory: DeviceMemory::new(gpu, self.size)?, current: false });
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
            let bytes = unsafe { slice::from_raw_parts(self.extent().start as *const u8, self.size) };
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
        source.memory.download(unsafe { slice::from_raw_parts_mut(self.extent().start as *mut u8, self.size) })?;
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

fn byte_size(header: Option<&DataType>, element: &DataType, len: u64) -> Result<usize> {
    let bytes = u128::from(array_offset(header, element)) + u128::from(element.size()) * u128::from(len);
    usize::try_from(bytes).map_err(|_| Error::OutOfMemory { bytes, platform: Platform::Cpu })
}

pub(crate) fn array_offset(header: Option<&DataType>, element: &DataType) -> u64 {
    header.map_or(0, |header| header.size().next_multiple_of(element.align()))
}

impl fmt::Debug for RawBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "buffer of {} x {}", self.len, self.element)
    }
}
