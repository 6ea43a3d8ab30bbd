//! Runs TableGen and compiles the C++ bridge.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, thread};

/// Asks the `llvm-config` that mlir-sys uses.
fn llvm_config(flag: &str) -> PathBuf {
    let tool = match env::var_os("MLIR_SYS_220_PREFIX") {
        Some(prefix) => Path::new(&prefix).join("bin/llvm-config"),
        None => PathBuf::from("llvm-config"),
    };
    let output = Command::new(&tool).arg(flag).output().unwrap_or_else(|error| {
        panic!("cannot run {}: {error}. Set MLIR_SYS_220_PREFIX to the folder of LLVM 22", tool.display())
    });
    PathBuf::from(String::from_utf8_lossy(&output.stdout).trim())
}

fn main() {
    println!("cargo:rerun-if-changed=tablegen");
    println!("cargo:rerun-if-changed=bridge");
    println!("cargo:rerun-if-env-changed=MLIR_SYS_220_PREFIX");
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    let include = llvm_config("--includedir");
    let tblgen = llvm_config("--bindir").join("mlir-tblgen");

    let parts =
        [("Dialect", "dialect"), ("Enums", "enum"), ("Types", "typedef"), ("Attributes", "attrdef"), ("Ops", "op")];
    for (stem, generator) in parts {
        for (extension, part) in [("h", "decls"), ("cpp", "defs")] {
            let status = Command::new(&tblgen)
                .arg(format!("-gen-{generator}-{part}"))
                .args(["tablegen/Hat.td", "-Itablegen", "-I"])
                .arg(&include)
                .arg("-o")
                .arg(out.join(format!("{stem}.{extension}.inc")))
                .status()
                .unwrap_or_else(|error| panic!("cannot run {}: {error}", tblgen.display()));
            assert!(status.success(), "mlir-tblgen failed");
        }
    }

    thread::scope(|scope| {
        for file in ["dialect", "glue", "bytecode", "custom"] {
            let mut build = cc::Build::new();
            build.cpp(true).std("c++17").flag("-fno-exceptions").define("NDEBUG", None);
            build.debug(false).opt_level(1).warnings(false).flag("-isystem").flag(&include).include(&out);
            scope.spawn(move || build.file(format!("bridge/{file}.cpp")).compile(&format!("hat_{file}")));
        }
    });
}
