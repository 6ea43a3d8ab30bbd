//! Seeded random kernels that end, have no races, and give the same bits in any order of execution.
//!
//! A work-item writes only elements that it owns. Memory that a group shares changes hands at barriers. Each shared
//! counter sees one kind of atomic operation, and the bits of a NaN are never looked at.

mod expression;
mod group;
mod kernel;
mod launch;
mod pattern;
mod scope;
mod sections;
mod shrink;
mod statement;
mod tree;

use tree::Node;

/// A kernel in WSL, and a launch of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    /// The structs and helpers, then the kernel's body.
    parts: [Node; 2],
    parameters: Vec<Parameter>,
    global: [u64; 3],
    local: Option<[u64; 3]>,
    declares_local: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Parameter {
    ty: String,
    name: String,
    /// As `--arg` takes it.
    value: String,
}

impl Case {
    /// The case that a seed stands for.
    pub fn generate(seed: u64) -> Self {
        let mut case = kernel::generate(seed);
        case.drop_unused_parameters();
        case
    }

    /// The source text. It has one kernel.
    pub fn source(&self) -> String {
        let [declarations, body] = self.parts.clone();
        let parameters: Vec<_> = self.parameters.iter().map(|it| format!("{} {}", it.ty, it.name)).collect();
        let attribute = match self.local {
            Some([x, y, z]) if self.declares_local => format!("[numthreads({x}, {y}, {z})]\n"),
            _ => String::new(),
        };
        let text = format!("#{attribute}compute void generated({}) {{#}}", parameters.join(", "));
        Node::statement(text, [declarations, body]).indented()
    }

    /// The options of the `hat` command that describe the launch: `--global`, perhaps `--local`, and each `--arg`.
    pub fn launch_options(&self) -> Vec<String> {
        let size = |[x, y, z]: [u64; 3]| format!("{x},{y},{z}");
        let mut options = vec!["--global".into(), size(self.global)];
        if let Some(local) = self.local.filter(|_| !self.declares_local) {
            options.extend(["--local".into(), size(local)]);
        }
        options.extend(self.parameters.iter().flat_map(|it| ["--arg".into(), format!("{}={}", it.name, it.value)]));
        options
    }

    fn drop_unused_parameters(&mut self) {
        let body = self.parts[1].to_string();
        let words: Vec<_> = body.split(|c: char| !c.is_alphanumeric() && c != '_').collect();
        let used: Vec<_> = self.parameters.iter().filter(|it| words.contains(&it.name.as_str())).cloned().collect();
        self.parameters
            .retain(|it| used.iter().any(|user| user.name == it.name || user.value == format!("same:{}", it.name)));
    }
}
