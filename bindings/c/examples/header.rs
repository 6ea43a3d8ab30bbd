//! Prints `include/hat.h`.

use cbindgen::{Builder, Config};
use std::path::Path;

fn header() -> String {
    let (folder, mut text) = (Path::new(env!("CARGO_MANIFEST_DIR")), Vec::new());
    let config = Config::from_file(folder.join("cbindgen.toml")).expect("the configuration is valid");
    let bindings = Builder::new().with_config(config).with_src(folder.join("src/lib.rs")).generate();
    bindings.expect("the crate parses").write(&mut text);
    String::from_utf8(text).expect("the source is UTF-8")
}

fn main() {
    print!("{}", header());
}

#[test]
fn the_header_is_current() {
    assert!(header() == include_str!("../include/hat.h"), "run `make docs`");
}
