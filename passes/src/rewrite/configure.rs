//! Records in a module what it is to be compiled for.

use crate::Target;
use hat_dialect::{Config, Op, Options, Result, Schedule, Stage};
use hat_runtime::{Platform, Variant};

/// What a command or a pass asks for. Where it is silent, the module's configuration stays as it is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Request {
    /// The family that the architecture must be of.
    pub platform: Option<Platform>,
    /// The architecture.
    pub arch: Option<String>,
    /// The kernel or function.
    pub entry: Option<String>,
    /// The launches that the code must be right for. A module that is for all launches stays so.
    pub variant: Option<Variant>,
    /// Drop the index, null and divisor checks.
    pub unchecked: bool,
    /// Allow multiply-add fusion.
    pub contract_fp: bool,
    /// Allow that, and matrix units for products of f16 or bf16.
    pub tensor_fp: bool,
    /// Decisions in place of the cost model's.
    pub schedule: Schedule,
}

impl Request {
    /// Merges this into the module's configuration, and gives the target.
    pub fn record<'c>(&self, root: Op<'c>) -> Result<'c, Target> {
        let recorded = root.config();
        let is_general = recorded.as_ref().is_some_and(|config| config.variant == Variant::General);
        let mut config = recorded.unwrap_or_default();
        let target = self.target(&config).map_err(|error| root.error(error.to_string()))?;
        let other_arch = config.arch.replace(target.arch.clone()).filter(|arch| *arch != target.arch);
        if let Some(arch) = other_arch.as_ref().filter(|_| root.stage() == Stage::Llvm) {
            return Err(root.error(format!("this module is in the LLVM dialect for {arch}, not for {}", target.arch)));
        }
        config.entry = self.entry.clone().or(config.entry);
        config.variant = self.variant.filter(|_| !is_general).unwrap_or(config.variant);
        config.unchecked |= self.unchecked;
        config.contract_fp |= self.contract_fp || self.tensor_fp;
        config.tensor_fp |= self.tensor_fp;
        root.set_config(Some(&config));

        let schedule = self.schedule.clone().or(root.schedule());
        if other_arch.is_some() || schedule != root.schedule() {
            let planned = root.kernels().into_iter().filter(|entry| entry.op().stage() == Stage::Planned);
            planned.for_each(|entry| entry.op().set_schedule(&Schedule::default()));
        }
        root.set_schedule(&schedule);
        Ok(target)
    }

    fn target(&self, config: &Config) -> std::result::Result<Target, crate::UnknownArch> {
        match (self.platform, self.arch.as_deref()) {
            (None, arch) => Target::named(arch.or(config.arch.as_deref()).unwrap_or("native")),
            (Some(platform), None) => {
                Target::new(platform, config.arch.as_deref()).or_else(|_| Target::new(platform, None))
            }
            (Some(platform), arch) => Target::new(platform, arch),
        }
    }

    /// The same as options of `hat-select-entry`.
    pub fn to_options(&self) -> String {
        let flag = |name: &str, on: bool| on.then(|| name.to_owned());
        let options = [
            self.entry.as_ref().map(|name| format!("name={}", Options::escape(name))),
            self.arch.as_ref().map(|arch| format!("arch={arch}")),
            flag("fast", self.variant == Some(Variant::Fast)),
            flag("unchecked", self.unchecked),
            flag("contract", self.contract_fp),
            flag("tensor", self.tensor_fp),
            (self.schedule != Schedule::default())
                .then(|| format!("schedule={}", self.schedule.to_string().replace(' ', ","))),
        ];
        options.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }
}
