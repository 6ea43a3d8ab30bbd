//! A vendor's library, loaded at run time. A status is a plain number, since each release adds some.

use crate::Error;
use std::ffi::{CStr, c_char, c_int, c_void};

pub(super) type Pointer = *mut c_void;

/// The status that both vendors give for a lack of memory.
pub(super) const OUT_OF_MEMORY: c_int = 2;

/// A call's status, unless the function is missing, and the message.
pub(super) struct Failure(pub(super) Option<c_int>, pub(super) String);

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        Self::Device(failure.1)
    }
}

/// The text for a status.
///
/// # Safety
/// `text` is null, or a string that the library keeps.
pub(super) unsafe fn status_text(text: *const c_char) -> String {
    // SAFETY: the caller says so.
    if text.is_null() { c"unknown error" } else { unsafe { CStr::from_ptr(text) } }.to_string_lossy().into_owned()
}

/// The mode in which a thread may allocate and wait, though some stream is recording a graph.
pub(super) const RELAXED_CAPTURE: c_int = 2;
/// The flag of a stream that does not wait for the default one.
pub(super) const NON_BLOCKING: u32 = 1;

/// Declares `Api`, with one method per function that turns its status into a result, and `API`, which is the first of
/// the libraries that loads. It needs a method `describe` for the text of a status.
macro_rules! api {
    ($vendor:literal in $libraries:expr; $(fn $name:ident($($param:ident: $ty:ty),*);)*) => {
        /// The library may start threads even if it fails, so it stays loaded.
        static API: LazyLock<Option<Api>> = LazyLock::new(|| {
            // SAFETY: loading it runs only its own initialisers.
            $libraries.into_iter().find_map(|name| unsafe { Library::new(name) }.ok()).map(Api::new)
        });

        #[allow(non_snake_case)]
        struct Api {
            $($name: Option<unsafe extern "C" fn($($ty),*) -> c_int>,)*
            library: Library,
        }

        #[allow(non_snake_case, clippy::too_many_arguments)]
        impl Api {
            fn new(library: Library) -> Self {
                // SAFETY: the signatures are the header's, and `library` outlives the pointers.
                Self { $($name: unsafe { library.get(stringify!($name)) }.ok().map(|symbol| *symbol),)* library }
            }

            fn check(&self, function: &str, status: Option<c_int>) -> Result<(), Failure> {
                let message = match status {
                    Some(0) => return Ok(()),
                    Some(status) => format!("{function} failed: {} ({} error {status})", self.describe(status), $vendor),
                    None => format!("the {} runtime lacks {function}", $vendor),
                };
                Err(Failure(status, message))
            }

            $(fn $name(&self, $($param: $ty),*) -> Result<(), Failure> {
                // SAFETY: callers pass only pointers to live memory of the right size, and the library's handles.
                self.check(stringify!($name), self.$name.map(|function| unsafe { function($($param),*) }))
            })*
        }
    };
}

pub(super) use api;
