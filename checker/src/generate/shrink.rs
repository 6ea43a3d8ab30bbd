//! Makes a failing case small.

use super::Case;
use super::tree::{Node, Role};

impl Case {
    /// A smaller case for which `fails` still holds.
    ///
    /// Candidates may not compile, may race or may not end: `fails` must be false for those.
    pub fn shrink(mut self, mut fails: impl FnMut(&Case) -> bool) -> Case {
        loop {
            let before = self.clone();
            self.shrink_launch(&mut fails);
            for statements_only in [true, false] {
                for part in [1, 0] {
                    self.shrink_at(&mut vec![part], statements_only, &mut fails);
                }
            }
            if self == before {
                return self;
            }
        }
    }

    fn adopt(&mut self, mut candidate: Case, fails: &mut impl FnMut(&Case) -> bool) -> bool {
        candidate.drop_unused_parameters();
        let adopted = fails(&candidate);
        if adopted {
            *self = candidate;
        }
        adopted
    }

    fn shrink_launch(&mut self, fails: &mut impl FnMut(&Case) -> bool) {
        for axis in 0..3 {
            let unit = self.local.map_or(1, |local| local[axis]);
            while self.global[axis] >= 2 * unit {
                let mut candidate = self.clone();
                candidate.global[axis] = self.global[axis] / unit / 2 * unit;
                if !self.adopt(candidate, fails) {
                    break;
                }
            }
        }
    }

    fn node(&mut self, path: &[usize]) -> &mut Node {
        path[1..].iter().fold(&mut self.parts[path[0]], |node, &child| &mut node.children[child])
    }

    fn shrink_at(&mut self, path: &mut Vec<usize>, statements_only: bool, fails: &mut impl FnMut(&Case) -> bool) {
        let mut skipped = 0;
        while let Some(smaller) = replacements(self.node(path), statements_only).into_iter().nth(skipped) {
            let mut candidate = self.clone();
            *candidate.node(path) = smaller;
            if !self.adopt(candidate, fails) {
                skipped += 1;
            } else if self.node(path).role != Role::Block {
                skipped = 0;
            }
        }
        for child in (0..self.node(path).children.len()).rev() {
            path.push(child);
            self.shrink_at(path, statements_only, fails);
            path.pop();
        }
    }
}

/// Smaller nodes that could stand for this one. A block loses its last statements first, since they use the others.
fn replacements(node: &Node, statements_only: bool) -> Vec<Node> {
    match node.role {
        Role::Block => {
            let splice =
                |at: usize, with: &[Node]| Node::block([&node.children[..at], with, &node.children[at + 1..]].concat());
            let blocks = |at: usize| node.children[at].children.iter().filter(|child| child.role == Role::Block);
            let positions = || (0..node.children.len()).rev();
            let removed = positions().map(|at| splice(at, &[]));
            removed.chain(positions().flat_map(|at| blocks(at).map(move |inner| splice(at, &inner.children)))).collect()
        }
        Role::Expression(ty) if !statements_only => {
            let literals = [1, 0].map(|value| Node::leaf(ty, ty.literal(value)));
            if literals.contains(node) {
                return Vec::new();
            }
            let mut found = literals.to_vec();
            nearest_of_role(node, node.role, &mut found);
            found
        }
        _ => Vec::new(),
    }
}

fn nearest_of_role(node: &Node, role: Role, found: &mut Vec<Node>) {
    for child in &node.children {
        if child.role == role {
            found.push(child.clone());
        } else {
            nearest_of_role(child, role, found);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Case;

    #[test]
    fn keeps_little_but_what_fails() {
        let fails = |case: &Case| case.source().contains(" ^ ");
        for case in (0..40).map(Case::generate).filter(fails) {
            let source = case.shrink(fails).source();
            assert!(source.contains(" ^ ") && source.lines().count() <= 20, "{source}");
        }
    }

    #[test]
    fn a_seed_fixes_the_case() {
        assert_eq!(Case::generate(7), Case::generate(7));
        assert_ne!(Case::generate(7), Case::generate(8));
    }
}
