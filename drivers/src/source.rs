//! The text of kernels.

use crate::render::render;
use hat_dialect::{Context, Diagnostics, Module};
use hat_runtime::{Error, Result};
use std::path::Path;
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Language {
    Wsl,
    Mlir,
}

/// A WSL or MLIR file with one or more kernels. Clones share the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    pub(crate) name: String,
    pub(crate) bytes: Arc<[u8]>,
    language: Language,
    defines: Vec<(String, String)>,
}

impl Source {
    /// WSL text. `name` is the file name in errors.
    pub fn wsl(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self::new(name, text.as_ref(), Language::Wsl)
    }

    /// MLIR text or bytecode. `name` is the file name in errors.
    pub fn mlir(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self::new(name, text.as_ref(), Language::Mlir)
    }

    /// Reads a `.wsl` or `.mlir` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |error| Error::Compile(format!("error: cannot read {}: {error}", path.display()));
        Self::from_file(path, &std::fs::read(path).map_err(unreadable)?)
    }

    /// Overrides a WSL constant.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    fn new(name: &str, bytes: &[u8], language: Language) -> Self {
        Self { name: name.to_owned(), bytes: bytes.into(), language, defines: Vec::new() }
    }

    /// The extension tells the language. Without a known one, as on a pipe, the contents do.
    pub(crate) fn from_file(path: &Path, bytes: &[u8]) -> Result<Self> {
        let name = path.to_string_lossy();
        let contains = |word: &str| bytes.windows(word.len()).any(|window| window == word.as_bytes());
        match path.extension().and_then(|extension| extension.to_str()).map(str::to_lowercase).as_deref() {
            Some("wsl" | "whlsl") => Ok(Self::wsl(&name, bytes)),
            Some("mlir" | "mlirbc") => Ok(Self::mlir(&name, bytes)),
            _ if Module::is_bytecode(bytes) || contains("func.func") => Ok(Self::mlir(&name, bytes)),
            _ if contains("compute ") || contains("test ") => Ok(Self::wsl(&name, bytes)),
            _ if bytes.is_empty() => Err(Error::Compile(format!("error: {name} is empty"))),
            _ => Err(Error::Compile(format!("error: {name} is not a .wsl file, an .mlir file or a bundle"))),
        }
    }

    /// The kernel level of every function in the file.
    pub(crate) fn parse(&self, context: &Context) -> Result<Module> {
        let module = match (self.language, self.defines.first()) {
            (Language::Wsl, _) => {
                let translated = hat_wsl::compile(&self.bytes, &self.name, &self.defines);
                let text = translated.map_err(|errors| Error::Compile(errors.to_string()))?;
                Module::parse(context, text.as_bytes(), &self.ir_name())
            }
            (Language::Mlir, None) => Module::parse_shallow(context, &self.bytes, &self.name),
            (Language::Mlir, Some((name, _))) => {
                Err(Diagnostics::error(format!("cannot define `{name}`: only WSL has constants to override")))
            }
        };
        module.map_err(|diagnostics| self.error(&diagnostics))
    }

    /// The file name of places in the IR that a front end made of this file.
    pub(crate) fn ir_name(&self) -> String {
        format!("the IR of {}", self.name)
    }

    /// Diagnostics about this file as an error, with their source lines.
    pub(crate) fn error(&self, diagnostics: &Diagnostics) -> Error {
        Error::Compile(render(diagnostics, Some(self)))
    }
}
