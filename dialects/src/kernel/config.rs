//! The target and the options of a compilation.

use super::{Typed, fields};
use crate::{Op, Options};
use hat_runtime::Variant;
use std::fmt::{self, Display, Formatter};
use std::str::FromStr;

const FLOAT_MODES: [&str; 3] = ["strict", "contract", "tensor"];

/// What a module is compiled for, as in `#hat.config<arch=sm_90 variant=fast checks=on fp=strict>`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The architecture, if not the host's.
    pub arch: Option<String>,
    /// The kernel or function, if the module has several.
    pub entry: Option<String>,
    /// The launches that the code must be right for.
    pub variant: Variant,
    /// Whether the index, null and divisor checks are dropped.
    pub unchecked: bool,
    /// Whether multiplications and additions may fuse.
    pub contract_fp: bool,
    /// Whether sums of products of f16 or bf16 may also be regrouped onto matrix units.
    pub tensor_fp: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            arch: None,
            entry: None,
            variant: Variant::General,
            unchecked: false,
            contract_fp: false,
            tensor_fp: false,
        }
    }
}

impl Typed for Config {
    const NAME: &'static str = "hat.config";
}

impl<'c> Op<'c> {
    /// The configuration of the module that this op is or lies in, if it has one.
    pub fn config(self) -> Option<Config> {
        self.ancestors().find_map(Config::read)
    }

    /// Records or removes the configuration of a module.
    #[doc(hidden)]
    pub fn set_config(self, config: Option<&Config>) {
        config.map_or_else(|| self.remove_attr(Config::NAME), |config| config.write(self));
    }
}

impl FromStr for Config {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut config = Self::default();
        for field in fields::split(text)? {
            match field.key {
                "arch" => {
                    let is_name = field
                        .value
                        .split(['-', '_'])
                        .all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric()));
                    config.arch =
                        Some(is_name.then(|| field.value.to_owned()).ok_or_else(|| field.expected("a name"))?);
                }
                "entry" => config.entry = Some(Options::unescape(field.value.trim_matches('"').as_bytes())),
                "variant" => {
                    config.variant = if field.either("fast", "general")? { Variant::Fast } else { Variant::General }
                }
                "checks" => config.unchecked = !field.either("on", "off")?,
                "fp" => {
                    let level = FLOAT_MODES.iter().position(|mode| mode.eq_ignore_ascii_case(field.value));
                    let level = level.ok_or_else(|| field.expected("`strict`, `contract` or `tensor`"))?;
                    (config.contract_fp, config.tensor_fp) = (level > 0, level > 1);
                }
                _ => return Err(field.unknown("arch, entry, variant, checks and fp")),
            }
        }
        Ok(config)
    }
}

impl Display for Config {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let word = |first: bool, yes: &str, no: &str| Some(if first { yes } else { no }.to_owned());
        fields::write(
            f,
            &[
                ("arch", self.arch.clone()),
                ("entry", self.entry.as_ref().map(|name| format!("\"{}\"", Options::escape(name)))),
                ("variant", word(self.variant == Variant::Fast, "fast", "general")),
                ("checks", word(self.unchecked, "off", "on")),
                ("fp", Some(FLOAT_MODES[if self.tensor_fp { 2 } else { self.contract_fp.into() }].to_owned())),
            ],
        )
    }
}
