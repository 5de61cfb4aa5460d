//! `TypedDict`s.

use super::{Definition, HEADER, Member, Shape, Type};

const START: &str = r#""""The types of a receipt, in any version. They are hints, and validate nothing."""

from __future__ import annotations

from typing import Any, Literal, TypeAlias, TypedDict

JsonObject: TypeAlias = dict[str, Any]
"#;

pub(super) fn file(definitions: &[Definition]) -> String {
    let mut text = format!("# {HEADER}\n{START}");
    for Definition { name, about, shape } in definitions {
        match shape {
            Shape::Alias(kind) => text += &format!("\n\n{name}: TypeAlias = {}\n", spelled(kind)),
            Shape::Record(members) => {
                // Python 3.10 has no `NotRequired`, so a base class holds the required members.
                let (required, optional): (Vec<_>, Vec<_>) =
                    members.iter().partition(|member| member.is_required);
                let about = about.as_deref();
                if optional.is_empty() {
                    text += &class(&format!("{name}(TypedDict)"), about, &required);
                } else {
                    text += &class(&format!("_{name}(TypedDict)"), None, &required);
                    text += &class(&format!("{name}(_{name}, total=False)"), about, &optional);
                }
            }
        }
    }
    text
}

fn class(head: &str, about: Option<&str>, members: &[&Member]) -> String {
    let mut text = format!("\n\nclass {head}:\n");
    if let Some(about) = about {
        text += &format!("    \"\"\"{about}\"\"\"\n\n");
    }
    for member in members {
        text += &format!("    {}: {}\n", member.name, spelled(&member.kind));
        if let Some(about) = &member.about {
            text += &format!("    \"\"\"{about}\"\"\"\n");
        }
    }
    text
}

fn spelled(kind: &Type) -> String {
    match kind {
        Type::String => "str".into(),
        Type::Number => "float".into(),
        Type::Integer => "int".into(),
        Type::Boolean => "bool".into(),
        Type::FreeObject => "JsonObject".into(),
        Type::Words(words) => format!("Literal[{}]", words.join(", ")),
        Type::List(item) => format!("list[{}]", spelled(item)),
        Type::Either(kinds) => kinds.iter().map(spelled).collect::<Vec<_>>().join(" | "),
        Type::Named(name) => name.clone(),
    }
}
