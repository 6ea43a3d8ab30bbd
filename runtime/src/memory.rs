//! Zeroed, aligned host memory.

use crate::abi::BUFFER_ALIGN;
use crate::{Error, Platform, Result};
use memmap2::MmapMut;
use std::alloc::{self, Layout};
use std::ptr::NonNull;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

/// From this size on, memory is mapped, so its pages cost nothing until they are touched.
const MAP_FROM: usize = 128 << 10;
const PAGE: usize = 4 << 10;
const HUGE_PAGE: usize = 2 << 20;

/// The total size of all live mappings.
static MAPPED: AtomicUsize = AtomicUsize::new(0);

pub(crate) struct HostMemory {
    start: NonNull<u8>,
    size: usize,
    mapping: Option<MmapMut>,
}

// SAFETY: the memory is owned, and only raw pointers to it are handed out.
unsafe impl Send for HostMemory {}
// SAFETY: as above.
unsafe impl Sync for HostMemory {}

impl HostMemory {
    pub(crate) fn zeroed(size: usize) -> Result<Self> {
        let memory = if size < MAP_FROM { Self::from_heap(size) } else { Self::from_mapping(size) };
        memory.ok_or(Error::OutOfMemory { bytes: size as u128, platform: Platform::Cpu })
    }

    fn from_heap(size: usize) -> Option<Self> {
        // SAFETY: the layout's size is not zero.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(heap_layout(size)) })?;
        Some(Self { start, size, mapping: None })
    }

    fn from_mapping(size: usize) -> Option<Self> {
        let align = if size >= HUGE_PAGE { HUGE_PAGE } else { PAGE };
        let offset = next_stagger();
        let mut mapping = MmapMut::map_anon(size.checked_add(align + offset)?).ok()?;
        // Linux grants more than it has, and kills the process that uses it.
        MAPPED.fetch_update(Relaxed, Relaxed, |live| live.checked_add(size).filter(|&sum| sum <= *CAPACITY)).ok()?;
        #[cfg(target_os = "linux")]
        if size >= HUGE_PAGE {
            // Only advice: small pages work too.
            let _ = mapping.advise(memmap2::Advice::HugePage);
        }
        let skip = mapping.as_ptr().align_offset(align) + offset;
        Some(Self { start: NonNull::from(&mut mapping[skip..]).cast(), size, mapping: Some(mapping) })
    }

    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.start.as_ptr()
    }

    pub(crate) fn size(&self) -> usize {
        self.size
    }
}

impl Drop for HostMemory {
    fn drop(&mut self) {
        if self.mapping.is_some() {
            MAPPED.fetch_sub(self.size, Relaxed);
        } else {
            // SAFETY: `from_heap` allocated it with this layout.
            unsafe { alloc::dealloc(self.as_ptr(), heap_layout(self.size)) };
        }
    }
}

/// Covers the padding that Rust puts after the array of a schema.
fn heap_layout(size: usize) -> Layout {
    Layout::from_size_align(size.max(1).next_multiple_of(size_of::<u64>()), BUFFER_ALIGN as usize)
        .expect("the size is small")
}

/// A start offset such that equal indices of buffers made in a row fall into distant cache sets.
fn next_stagger() -> usize {
    static TURN: AtomicUsize = AtomicUsize::new(0);
    let turn = TURN.fetch_add(1, Relaxed) % 16;
    turn * PAGE + usize::from((turn as u8).reverse_bits()) * (PAGE / 256)
}

/// The memory and swap that this process can have at most.
static CAPACITY: LazyLock<usize> = LazyLock::new(|| {
    let read = |path| std::fs::read_to_string(path).unwrap_or_default();
    let info = read("/proc/meminfo");
    let entry = |name| {
        let kib = info.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?;
        kib.parse::<usize>().ok().map(|kib| kib << 10)
    };
    let container = ["/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"];
    let limits = container.into_iter().filter_map(|path| read(path).trim().parse().ok()).chain(entry("MemTotal:"));
    limits.min().unwrap_or(usize::MAX).saturating_add(entry("SwapTotal:").unwrap_or(0))
});
