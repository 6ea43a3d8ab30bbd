//! The text of kernels.

use crate::compilation::compile_error;
use crate::printable;
use crate::render::render;
use hat_dialect::{Context, Diagnostics, Module, Stage};
use hat_passes::pipeline::{REMAINING, split};
use hat_runtime::{Error, Result};
use std::path::{Path, PathBuf};
use std::sync::Arc;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, clap::ValueEnum)]
pub(crate) enum Language {
    Wsl,
    Mlir,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Contents {
    /// Decoded, with every line ended by `\n`.
    Text(Arc<str>),
    Bytecode(Arc<[u8]>),
}

impl Contents {
    fn new(bytes: &[u8]) -> Self {
        if Module::is_bytecode(bytes) {
            Self::Bytecode(bytes.into())
        } else {
            Self::Text(hat_wsl::decode(bytes).into())
        }
    }

    /// The language that they seem to be in.
    fn language(&self) -> Option<Language> {
        match self {
            Self::Text(text) if !text.contains("func.func") && !text.contains("llvm.func") => {
                (text.contains("compute ") || text.contains("test ")).then_some(Language::Wsl)
            }
            _ => Some(Language::Mlir),
        }
    }
}

/// The compilation that some IR is from.
pub(crate) struct Recorded {
    pub(crate) arch: String,
    /// The passes that it has yet to go through, if it says.
    pub(crate) remaining: Option<Vec<String>>,
}

/// A WSL or MLIR file with one or more kernels. Clones share the text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Source {
    /// The file name in locations and errors. It has no control characters.
    pub(crate) name: String,
    /// Where the file is, if it is one.
    pub(crate) path: PathBuf,
    contents: Contents,
    pub(crate) language: Language,
    defines: Vec<(String, String)>,
}

impl Source {
    /// WSL text. `name` is the file name in errors.
    pub fn wsl(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self::new(name.as_ref(), Contents::new(text.as_ref()), Language::Wsl)
    }

    /// MLIR text or bytecode. `name` is the file name in errors.
    pub fn mlir(name: &str, text: impl AsRef<[u8]>) -> Self {
        Self::new(name.as_ref(), Contents::new(text.as_ref()), Language::Mlir)
    }

    /// Reads a `.wsl` or `.mlir` file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable = |error| compile_error(format!("cannot read {}: {error}", printable::line(path.display())));
        Self::from_file(path, &std::fs::read(path).map_err(unreadable)?, None).map_err(compile_error)
    }

    /// Overrides a WSL constant.
    pub fn define(mut self, name: &str, value: impl ToString) -> Self {
        self.defines.push((name.to_owned(), value.to_string()));
        self
    }

    fn new(path: &Path, contents: Contents, language: Language) -> Self {
        Self { name: printable::line(path.display()), path: path.to_owned(), contents, language, defines: Vec::new() }
    }

    /// Unless the language is given, the extension tells it. Without a known one, as on a pipe, the contents do.
    pub(crate) fn from_file(path: &Path, bytes: &[u8], language: Option<Language>) -> Result<Self, String> {
        let extension = path.extension().map(|extension| extension.to_string_lossy().to_lowercase());
        let by_extension = match extension.as_deref() {
            Some("wsl" | "whlsl") => Some(Language::Wsl),
            Some("mlir" | "mlirbc") => Some(Language::Mlir),
            _ => None,
        };
        let (name, contents) = (printable::line(path.display()), Contents::new(bytes));
        match language.or(by_extension).or_else(|| contents.language()) {
            Some(language) => Ok(Self::new(path, contents, language)),
            None if bytes.is_empty() => Err(format!("{name} is empty")),
            None => Err(format!("{name} is not a .wsl file, an .mlir file or a bundle")),
        }
    }

    /// `None` for bytecode.
    pub(crate) fn text(&self) -> Option<&str> {
        if let Contents::Text(text) = &self.contents { Some(text) } else { None }
    }

    /// The kernel level of every function in the file.
    pub(crate) fn parse(&self, context: &Context) -> Result<Module> {
        let module = match (self.language, &self.contents, self.defines.first()) {
            (Language::Wsl, Contents::Text(text), _) => {
                let translated = hat_wsl::compile_text(text, &self.name, &self.defines);
                let text = translated.map_err(|errors| Error::Compile(printable::lines(&errors.to_string())))?;
                Module::parse(context, text.as_bytes(), &self.ir_name())
            }
            (Language::Wsl, Contents::Bytecode(_), _) => {
                Err(Diagnostics::error(format!("{} is MLIR bytecode, not WSL", self.name)))
            }
            (Language::Mlir, _, Some((name, _))) => {
                Err(Diagnostics::error(format!("cannot define `{name}`: only WSL has constants to override")))
            }
            (Language::Mlir, Contents::Text(text), None) => Module::parse_shallow(context, text.as_bytes(), &self.name),
            (Language::Mlir, Contents::Bytecode(bytes), None) => Module::parse_shallow(context, bytes, &self.name),
        };
        module.map_err(|diagnostics| self.error(&diagnostics))
    }

    /// What is valid in WSL but probably not meant.
    pub(crate) fn warnings(&self) -> Option<String> {
        hat_wsl::warnings(self.text().filter(|_| self.language == Language::Wsl)?, &self.name, &self.defines)
    }

    /// What the file says of a compilation that it comes from. One that cannot be read says nothing.
    pub(crate) fn recorded(&self) -> Option<Recorded> {
        let bytes = match &self.contents {
            Contents::Text(text) => text.as_bytes(),
            Contents::Bytecode(bytes) => bytes,
        };
        const MARK: &[u8] = b"hat.config";
        (self.language == Language::Mlir && bytes.windows(MARK.len()).any(|window| window == MARK)).then_some(())?;
        self.parse(&Context::new()).ok()?.inspect(|root| {
            let listed = root.str_attr(REMAINING).map(|passes| split(&passes));
            let remaining = listed.or_else(|| (root.stage() == Stage::Llvm).then(Vec::new));
            Some(Recorded { arch: root.config()?.arch?, remaining })
        })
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
