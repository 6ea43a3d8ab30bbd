//! Seeded random kernels that end, have no races, and give the same bits in any order of execution.
//!
//! A work-item writes only elements that it owns. Memory that a group shares changes hands at barriers. Each shared
//! counter sees one kind of atomic operation, and the bits of a NaN are never looked at.

mod edges;
mod expression;
mod graph;
mod group;
mod kernel;
mod launch;
mod pattern;
mod probe;
mod scope;
mod sections;
mod shrink;
mod statement;
mod subgroups;
mod tree;

use tree::Node;

/// Around the test of a loop, in the text of a [`Node`].
const TEST_MARKS: [char; 2] = ['«', '»'];

/// A kernel in WSL or MLIR, and a launch of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Case {
    language: Language,
    /// The structs and helpers, then the kernel's body.
    parts: [Node; 2],
    parameters: Vec<Parameter>,
    global: [u64; 3],
    local: Option<[u64; 3]>,
    declares_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Language {
    Wsl,
    Mlir,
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
        self.marked_source().replace(TEST_MARKS, "")
    }

    /// Whether its floats are small whole numbers, so that it gives the same bits even with `--fp tensor`.
    pub fn is_exact_in_any_order(&self) -> bool {
        self.parameters.iter().any(|parameter| parameter.name.starts_with(pattern::WHOLE_NUMBERS))
    }

    /// The extension of a file that holds the source: `wsl` or `mlir`.
    pub fn extension(&self) -> &'static str {
        match self.language {
            Language::Wsl => "wsl",
            Language::Mlir => "mlir",
        }
    }

    /// The same kernel with the tests of its risky loops behind a call, if it has such loops. A front end cannot count
    /// those, so the two sources differ in what they do only if it counts a loop that it should not.
    pub fn uncounted_source(&self) -> Option<String> {
        let (source, [open, close]) = (self.marked_source(), TEST_MARKS);
        let helper = "bool holds(bool test) { return test; }\n";
        source.contains(open).then(|| source.replace(open, "holds(").replace(close, ")") + helper)
    }

    fn marked_source(&self) -> String {
        let header = match self.language {
            Language::Wsl => self.wsl_header(),
            Language::Mlir => self.mlir_header(),
        };
        Node::statement(format!("#{header} {{#}}"), self.parts.clone()).indented()
    }

    fn mlir_header(&self) -> String {
        let parameter = |Parameter { ty, name, .. }: &Parameter| format!("%{name}: {ty} {{hat.name = \"{name}\"}}");
        let parameters: Vec<_> = self.parameters.iter().map(parameter).collect();
        format!("func.func @generated({}) attributes {{hat.kernel}}", parameters.join(", "))
    }

    fn wsl_header(&self) -> String {
        let parameters: Vec<_> = self.parameters.iter().map(|it| format!("{} {}", it.ty, it.name)).collect();
        let attribute = match self.local {
            Some([x, y, z]) if self.declares_local => format!("[numthreads({x}, {y}, {z})]\n"),
            _ => String::new(),
        };
        format!("{attribute}compute void generated({})", parameters.join(", "))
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

/// Marks the test of a loop for [`Case::uncounted_source`].
fn loop_test(test: &str) -> String {
    format!("{}{test}{}", TEST_MARKS[0], TEST_MARKS[1])
}

#[cfg(test)]
mod tests {
    use super::Case;

    #[test]
    fn the_uncounted_source_hides_only_tests() {
        let pairs = (0..200).map(Case::generate).filter_map(|case| Some((case.source(), case.uncounted_source()?)));
        let pairs: Vec<_> = pairs.collect();
        assert!(pairs.len() > 10);
        for (source, uncounted) in pairs {
            assert!(source.is_ascii() && uncounted.is_ascii());
            let changed: Vec<_> = source.lines().zip(uncounted.lines()).filter(|(old, new)| old != new).collect();
            let is_test = |line: &str| line.contains("; holds(") || line.contains("while (holds(");
            assert!(!changed.is_empty() && changed.iter().all(|(_, new)| is_test(new)), "{uncounted}");
        }
    }
}
