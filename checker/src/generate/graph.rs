//! Kernels in MLIR whose control flow is a random graph of `cf` blocks, with irreducible loops and dead blocks.
//!
//! Every block takes the fuel that is left and two numbers. A block that can run goes backwards only while it has fuel.

use super::scope::Generator;
use super::tree::Node;
use super::{Case, Language};

const BUFFER: &str = "!hat.ref<i32, device>";

/// The blocks are numbered from 0, in the order of the text.
struct Graph {
    /// Whether blocks that can run may branch to each block.
    live: Vec<bool>,
    /// The graph is a function that returns a number, and not the kernel itself.
    is_helper: bool,
}

impl Generator {
    pub(super) fn graph_case(mut self) -> Case {
        let count = self.pick(&[7, 33, 64, 67]);
        let mut live = vec![true; self.random.u32(2..7) as usize];
        for _ in 0..self.pick(&[0, 0, 1, 1, 2, 3]) {
            live.insert(self.random.u32(..=live.len() as u32) as usize, false);
        }
        let graph = Graph { live, is_helper: self.percent(35) };
        for name in ["from", "to"] {
            let seed = self.random.u8(..);
            self.parameter(BUFFER, name, format!("random:{count}:{seed}"));
        }
        let flag = self.random.bool();
        self.parameter("i1", "flag", flag);

        let mut body = vec![self.entry_block(&graph)];
        body.extend((0..graph.live.len()).map(|block| self.graph_block(&graph, block)));
        let parts = if graph.is_helper {
            let header = format!("func.func private @walk(%from: {BUFFER}, %to: {BUFFER}, %flag: i1) -> i32 {{#}}");
            let call = format!(
                "%i = hat.global_id x\n%result = func.call @walk(%from, %to, %flag) : ({BUFFER}, {BUFFER}, i1) -> i32\n{}\nreturn",
                accumulate("%result", "%last")
            );
            [vec![Node::statement(header, [Node::block(body)])], vec![Node::line(call)]]
        } else {
            [Vec::new(), body]
        };
        Case {
            language: Language::Mlir,
            parts: parts.map(Node::block),
            parameters: self.parameters,
            global: [count, 1, 1],
            local: None,
            declares_local: false,
        }
    }

    fn entry_block(&mut self, graph: &Graph) -> Node {
        let constants: String = [0, 1, 3, 7].map(|n| format!("%c{n} = arith.constant {n} : i32\n")).concat();
        let (fuel, first) = (self.random.u8(1..12), graph.live.iter().position(|&live| live).unwrap_or(0));
        Node::line(format!(
            "{constants}%true = arith.constant true\n%fuel = arith.constant {fuel} : i32\n%i = hat.global_id x\n\
             %seed = hat.load %from[%i] : {BUFFER}\n%odd = arith.trunci %seed : i32 to i1\n\
             cf.br ^b{first}(%fuel, %seed, %c1 : i32, i32, i32)"
        ))
    }

    fn graph_block(&mut self, graph: &Graph, n: usize) -> Node {
        let operator = self.pick(&["addi", "addi", "subi", "xori", "muli"]);
        let operand = self.pick(&[format!("%b{n}"), format!("%f{n}"), "%c7".into(), "%seed".into()]);
        let predicate = self.pick(&["eq", "ne", "slt", "ugt"]);
        let work = format!(
            "%left{n} = arith.subi %f{n}, %c1 : i32\n%v{n} = arith.{operator} %a{n}, {operand} : i32\n\
             %bits{n} = arith.andi %v{n}, %c7 : i32\n%test{n} = arith.cmpi {predicate}, %bits{n}, %c3 : i32"
        );
        let store = self.percent(40).then(|| Node::line(accumulate(&format!("%v{n}"), &format!("%kept{n}"))));
        let end = self.terminator(graph, n);
        let text = format!("^b{n}(%f{n}: i32, %a{n}: i32, %b{n}: i32):\n{work}#{end}");
        Node::statement(text, [Node::block(store.into_iter().collect())])
    }

    fn terminator(&mut self, graph: &Graph, n: usize) -> String {
        let blocks = || 0..graph.live.len();
        // What never runs may go anywhere.
        let ahead: Vec<_> = blocks().filter(|&to| !graph.live[n] || (to > n && graph.live[to])).collect();
        let behind: Vec<_> = blocks().filter(|&to| to <= n && graph.live[to]).collect();
        if ahead.is_empty() || self.percent(8) {
            return match graph.is_helper {
                true => format!("return %v{n} : i32"),
                false => format!("{}\nreturn", accumulate(&format!("%v{n}"), &format!("%last{n}"))),
            };
        }
        let own = format!("%test{n}");
        let condition = self.pick(&[&own, &own, &own, "%odd", "%flag", "%true"]);
        let [next, other] = [&ahead[..1], &ahead].map(|targets| self.edge_to(targets, n));
        match self.random.u32(..10) {
            0 => format!("cf.br {next}"),
            1 | 2 => {
                let (selector, low) = (format!("%case{n}"), self.pick(&[0, 0, -3, i32::MIN, i32::MAX - 7]));
                let third = self.edge_to(&ahead, n);
                format!(
                    "%low{n} = arith.constant {low} : i32\n{selector} = arith.addi %bits{n}, %low{n} : i32\n\
                     cf.switch {selector} : i32, [default: {next}, {}: {other}, {}: {third}]",
                    low + 1,
                    low + self.random.i32(2..8)
                )
            }
            3..=6 if graph.live[n] => format!(
                "%can{n} = arith.cmpi sgt, %f{n}, %c0 : i32\n%again{n} = arith.andi %can{n}, {condition} : i1\n\
                 cf.cond_br %again{n}, {}, {next}",
                self.edge_to(&behind, n)
            ),
            3..=5 => format!("cf.cond_br {condition}, {}, {other}", self.edge_to(&[n], n)),
            _ => {
                let [yes, no] = self.shuffled([next, other]);
                format!("cf.cond_br {condition}, {yes}, {no}")
            }
        }
    }

    /// One of the targets, with arguments from block `n`.
    fn edge_to(&mut self, targets: &[usize], n: usize) -> String {
        let values = [format!("%v{n}"), format!("%v{n}"), format!("%a{n}"), format!("%b{n}"), "%c3".into()];
        format!("^b{}(%left{n}, {}, {} : i32, i32, i32)", self.pick(targets), self.pick(&values), self.pick(&values))
    }
}

/// Mixes a value into the work-item's result. The names of the steps start with `prefix`.
fn accumulate(value: &str, prefix: &str) -> String {
    format!(
        "{prefix}_old = hat.load %to[%i] : {BUFFER}\n{prefix}_twice = arith.addi {prefix}_old, {prefix}_old : i32\n\
         {prefix}_new = arith.xori {prefix}_twice, {value} : i32\nhat.store {prefix}_new, %to[%i] : {BUFFER}"
    )
}
