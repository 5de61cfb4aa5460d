//! `awr-wasm-glue MODULE.wasm FOLDER` writes the module's JavaScript glue into the folder.

mod unused;

use std::error::Error;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    let [module, folder] = &arguments[..] else {
        return Err("usage: awr-wasm-glue MODULE.wasm FOLDER".into());
    };
    let mut output = Bindgen::new()
        .input_path(module)
        .out_name("native")
        .web(true)?
        .typescript(true)
        // The module is embedded, so a bundler must not go looking for its file.
        .omit_default_module_path(true)
        .remove_producers_section(true)
        .generate_output()?;
    unused::remove(output.wasm_mut());
    output.emit(folder)?;
    Ok(())
}
