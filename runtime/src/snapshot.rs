//! Saved contents of buffers.

use crate::{Access, Device, Error, RawBuffer, Result};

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
        let mut snapshot = Self { saved: None, size: buffer.size(), device: device.clone() };
        if !buffer.is_untouched() {
            let mut saved = buffer.zeroed_like()?;
            snapshot.copy(Some(buffer), &mut saved)?;
            snapshot.saved = Some(saved);
        }
        Ok(snapshot)
    }

    /// Puts the saved contents back.
    pub fn restore(&self, buffer: &mut RawBuffer) -> Result<()> {
        if buffer.size() != self.size {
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
