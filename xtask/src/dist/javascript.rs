//! The WebAssembly, and from it the npm tarball and `verify.html`.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::tools::{cargo, npm, output, run};
use crate::root;

const TARGET: &str = "wasm32-unknown-unknown";
/// Names another compiler for the WebAssembly alone, such as conda-forge's.
const COMPILER: &str = "AWR_WASM_RUSTC";

/// What the compiler uses beyond the first version of WebAssembly.
const FEATURES: [&str; 6] = [
    "bulk-memory",
    "multivalue",
    "nontrapping-float-to-int",
    "reference-types",
    "sign-ext",
    "simd",
];

pub(super) const PAGE: &str = "verify.html";

pub(super) fn build(out: &Path) -> Result<()> {
    let glue = module()?;
    let package = root().join("bindings/javascript");
    run(npm(&package).args(["install", "--ignore-scripts", "--no-audit", "--no-fund"]))?;
    // Alike functions have alike names, and gzip finds only repeats that are close together.
    let module = glue.join("native_bg.wasm");
    run(Command::new("node")
        .arg(package.join("node_modules/binaryen/bin/wasm-opt"))
        .args(FEATURES.map(|feature| format!("--enable-{feature}")))
        .arg("--reorder-functions-by-name")
        .args([&module, Path::new("--output"), &module]))?;
    run(Command::new("node").arg(package.join("scripts/package.js")).arg(&glue))?;
    run(Command::new("node").arg(package.join("scripts/page.js")).arg(&glue).arg(out.join(PAGE)))?;
    output(npm(&package).args(["pack", "--pack-destination"]).arg(out)).map(drop)
}

/// Builds the module and its JavaScript glue, and gives their folder.
fn module() -> Result<PathBuf> {
    let compiler = env::var_os(COMPILER).unwrap_or("rustc".into());
    let asked = ["--print", "target-libdir", "--target", TARGET];
    ensure!(
        Path::new(output(Command::new(&compiler).args(asked))?.trim()).exists(),
        "Rust lacks the target {TARGET}. Run `rustup target add {TARGET}`, or set {COMPILER} to a \
         rustc that has it"
    );
    let bindings = root().join("bindings");
    run(cargo(&bindings)
        .args(["build", "--package", "awr-wasm", "--profile", "wasm", "--target", TARGET])
        .env("RUSTC", compiler))?;
    let glue = bindings.join("target/glue");
    run(cargo(&bindings)
        .args(["run", "--quiet", "--package", "awr-wasm-glue"])
        .arg(bindings.join("target").join(TARGET).join("wasm/awr_wasm.wasm"))
        .arg(&glue))?;
    Ok(glue)
}
