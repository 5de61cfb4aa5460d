//! Holds answers to the OpenAPI document.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex};

use jsonschema::Validator;
use serde_json::{Value, json};

use super::Answer;

static DOCUMENT: LazyLock<Value> =
    LazyLock::new(|| serde_json::from_str(include_str!("../../../assets/openapi.json")).unwrap());
static VALIDATORS: LazyLock<Mutex<HashMap<String, Arc<Validator>>>> = LazyLock::new(Mutex::default);

fn fits(template: &str, path: &str) -> bool {
    // A tile's path is one parameter, with slashes in it.
    let parts = if template.ends_with("{path}") { template.split('/').count() } else { usize::MAX };
    let (template, path) =
        (template.split('/'), path.split('?').next().unwrap().splitn(parts, '/'));
    template.clone().count() == path.clone().count()
        && template.zip(path).all(|(wanted, part)| wanted == part || wanted.starts_with('{'))
}

/// A documented operation must give a documented status, and a body that fits its schema.
pub(super) fn check(method: &str, path: &str, answer: &Answer) {
    let item = DOCUMENT["paths"].as_object().unwrap().iter().find(|(it, _)| fits(it, path));
    let Some(operation) = item.and_then(|(_, item)| item.get(method.to_lowercase())) else {
        let refused = matches!(answer.status, 404 | 405);
        return assert!(refused || !path.starts_with("/api/"), "{method} {path} is not documented");
    };
    let name = format!("{} {}", operation["operationId"], answer.status);
    let response = operation["responses"].get(answer.status.to_string());
    let response = response.unwrap_or_else(|| panic!("{name} is not documented: {}", answer.text));
    let response =
        response["$ref"].as_str().map_or(response, |it| DOCUMENT.pointer(&it[1..]).unwrap());
    let media_type = answer.header("content-type").split(';').next().unwrap();
    let schema = &response["content"].get(media_type).expect("a documented media type")["schema"];
    if media_type == "application/json" {
        let compile = || {
            let schema = json!({"allOf": [schema], "components": DOCUMENT["components"]});
            Arc::new(jsonschema::options().should_validate_formats(true).build(&schema).unwrap())
        };
        let validator =
            VALIDATORS.lock().unwrap().entry(name.clone()).or_insert_with(compile).clone();
        if let Err(error) = validator.validate(&answer.json) {
            panic!("{name}, at {}: {error}", error.instance_path());
        }
    }
}
