//! The companion declares the items of a body at its top, so one of an inner block must not capture a name outside it.
//! What a glob import would capture is not known, so that is repeated around the code of its block instead.

use super::*;
use proc_macro2::TokenTree;

impl Translator {
    /// `block` is an inner block, as it was written.
    pub(super) fn enter_inner_block(&mut self, block: &Block) {
        let mut names = Vec::new();
        for stmt in &block.stmts {
            match stmt {
                Stmt::Item(Item::Use(import)) if has_glob(&import.tree) => self.globs.push(import.clone()),
                Stmt::Item(Item::Use(import)) => imported(&import.tree, &mut names),
                Stmt::Item(Item::Fn(function)) => names.push(&function.sig.ident),
                Stmt::Item(
                    Item::Const(ItemConst { ident, .. })
                    | Item::Static(ItemStatic { ident, .. })
                    | Item::Struct(ItemStruct { ident, .. })
                    | Item::Enum(ItemEnum { ident, .. })
                    | Item::Union(ItemUnion { ident, .. })
                    | Item::Trait(ItemTrait { ident, .. })
                    | Item::Type(ItemType { ident, .. })
                    | Item::Mod(ItemMod { ident, .. }),
                ) => names.push(ident),
                _ => {}
            }
        }
        for name in names.into_iter().filter(|name| *name != "_") {
            if !self.globs.is_empty() {
                self.unsupported(name.span(), "an item beside a glob import of an inner block is");
            } else if mentions(self.body.clone(), name) > mentions(block.to_token_stream(), name) {
                self.refuse(name.span(), "in kernels, the name of an inner block's item cannot be used outside it");
            }
        }
    }

    /// Code for the top of the companion that sees the names which the current block sees.
    pub(super) fn under_globs(&self, code: TokenStream) -> TokenStream {
        self.globs.iter().rfold(code, |code, glob| quote!({ #glob #code }))
    }
}

pub(super) fn has_glob(tree: &UseTree) -> bool {
    match tree {
        UseTree::Path(path) => has_glob(&path.tree),
        UseTree::Group(group) => group.items.iter().any(has_glob),
        other => matches!(other, UseTree::Glob(_)),
    }
}

fn imported<'a>(tree: &'a UseTree, names: &mut Vec<&'a Ident>) {
    match tree {
        UseTree::Path(path) => imported(&path.tree, names),
        UseTree::Name(UseName { ident }) | UseTree::Rename(UseRename { rename: ident, .. }) => names.push(ident),
        UseTree::Group(group) => group.items.iter().for_each(|tree| imported(tree, names)),
        UseTree::Glob(_) => {}
    }
}

/// How often a name occurs, other than as a field, a method, or a later part of a path.
pub(super) fn mentions(tokens: TokenStream, name: &Ident) -> usize {
    let (mut count, mut before) = (0, String::new());
    for token in tokens {
        match token {
            TokenTree::Punct(punct) => {
                before.push(punct.as_char());
                continue;
            }
            TokenTree::Group(group) => count += mentions(group.stream(), name),
            TokenTree::Ident(ident) => count += usize::from(ident == *name && before != "." && !before.ends_with("::")),
            TokenTree::Literal(_) => {}
        }
        before.clear();
    }
    count
}
