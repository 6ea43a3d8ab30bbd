//! Which function calls which.

use hat_dialect::{Function, Op, OpKind, Result};
use petgraph::algo::{astar, tarjan_scc};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{Dfs, Walker};
use rustc_hash::{FxHashMap, FxHashSet};

/// The functions of a module, with an edge for each call.
pub struct CallGraph<'c> {
    graph: DiGraph<Function<'c>, Op<'c>>,
    by_name: FxHashMap<String, NodeIndex>,
}

impl<'c> CallGraph<'c> {
    /// The graph of the functions directly in `module`.
    pub fn new(module: Op<'c>) -> Result<'c, Self> {
        if module.kind() != OpKind::Module {
            return Err(module.error("calls can be followed only by a pass that runs on the whole module"));
        }
        let mut graph = DiGraph::new();
        let functions = module.block(0).ops().into_iter().filter(|op| op.kind() == OpKind::Func).map(Function);
        let by_name: FxHashMap<_, _> = functions.map(|f| (f.name().into_owned(), graph.add_node(f))).collect();
        for caller in graph.node_indices() {
            for call in graph[caller].0.find(OpKind::Call) {
                let callee = call.str_attr("callee").and_then(|name| by_name.get(&*name));
                graph.add_edge(
                    caller,
                    *callee.ok_or_else(|| call.error("this calls no function of the module"))?,
                    call,
                );
            }
        }
        Ok(Self { graph, by_name })
    }

    /// The function that a `func.call` in the module calls.
    pub fn callee(&self, call: Op<'c>) -> Function<'c> {
        self.graph[self.by_name[&*call.str_attr("callee").unwrap_or_default()]]
    }

    /// Each call, with its caller and its callee.
    pub fn calls(&self) -> impl Iterator<Item = (Op<'c>, Function<'c>, Function<'c>)> {
        self.graph.raw_edges().iter().map(|edge| (edge.weight, self.graph[edge.source()], self.graph[edge.target()]))
    }

    /// `root` and all that it calls, directly or not.
    pub fn reachable(&self, root: Function<'c>) -> FxHashSet<Function<'c>> {
        Dfs::new(&self.graph, self.by_name[&*root.name()]).iter(&self.graph).map(|node| self.graph[node]).collect()
    }

    /// The functions, each after all that it calls. Recursion is an error that names the cycle.
    pub fn bottom_up(&self) -> Result<'c, Vec<Function<'c>>> {
        let mut order = Vec::new();
        for component in tarjan_scc(&self.graph) {
            let first = component.iter().copied().min().expect("a component has a node");
            let Some(next) = self.graph.neighbors(first).find(|next| component.contains(next)) else {
                order.push(self.graph[first]);
                continue;
            };
            let (_, back) = astar(&self.graph, next, |node| node == first, |_| 1, |_| 0).expect("they share a cycle");
            let cycle = [&[first], &back[..]].concat();
            let names: Vec<_> = cycle.iter().map(|&node| self.graph[node].name()).collect();
            let error = self.graph[first].0.error(format!("recursion is not allowed: {}", names.join(" -> ")));
            return Err(cycle.windows(2).zip(names.windows(2)).fold(error, |error, (nodes, names)| {
                let call = self.graph[self.graph.find_edge(nodes[0], nodes[1]).expect("the path has this edge")];
                error.note(call.location(), format!("`{}` calls `{}` here", names[0], names[1]))
            }));
        }
        Ok(order)
    }
}
