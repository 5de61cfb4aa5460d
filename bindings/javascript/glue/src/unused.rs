//! Leaving out the parts of `jsonschema` that our schemas can never reach.
//!
//! It picks its keywords when a schema is compiled, so the linker must keep them all, and with them
//! two regex engines. Our four schemas are fixed, and their patterns run as functions. So which
//! keywords run does not depend on any input, and the package's tests would meet a wrong name here.

use walrus::{FunctionKind, Module};

/// A function goes if its name starts with one of these, after any `<`.
const UNUSED: [&str; 14] = [
    "aho_corasick::",
    "fancy_regex::",
    "regex::",
    "regex_automata::",
    "regex_syntax::",
    "jsonschema_regex::",
    "jsonschema::regex::",
    "jsonschema::keywords::contains::",
    "jsonschema::keywords::content::",
    "jsonschema::keywords::one_of::",
    "jsonschema::keywords::pattern::",
    "jsonschema::keywords::pattern_properties::",
    "jsonschema::keywords::unevaluated_items::",
    "jsonschema::keywords::unevaluated_properties::",
];
/// The compiler joins equal functions under one of their names. Only small ones are ever equal.
const MIN_INSTRUCTIONS: u64 = 64;

/// Gives each such function a body that traps.
pub(crate) fn remove(module: &mut Module) {
    for function in module.funcs.iter_mut() {
        let name = function.name.as_deref().unwrap_or_default().trim_start_matches('<');
        if let FunctionKind::Local(local) = &mut function.kind
            && is_unused(name)
            && local.size() >= MIN_INSTRUCTIONS
        {
            let mut body = local.builder_mut().func_body();
            body.instrs_mut().clear();
            body.unreachable();
        }
    }
    walrus::passes::gc::run(module);
}

fn is_unused(name: &str) -> bool {
    // We ask only whether a value is valid, and for its errors.
    let writes_annotations = name.starts_with("jsonschema::") && name.contains("::evaluate");
    writes_annotations || UNUSED.iter().any(|prefix| name.starts_with(prefix))
}
