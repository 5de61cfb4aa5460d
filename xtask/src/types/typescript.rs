//! Interfaces.

use super::{Definition, HEADER, Shape, Type};

const FREE_FORM: &str = "
export type JsonPrimitive = string | number | boolean | null;
export type JsonValue = JsonPrimitive | JsonObject | readonly JsonValue[];
export interface JsonObject {
  readonly [name: string]: JsonValue;
}
";

/// Each group's names start with its prefix.
pub(super) fn file(groups: &[(&str, &[Definition])]) -> String {
    let mut text = format!("// {HEADER}\n{FREE_FORM}");
    for (prefix, definitions) in groups {
        for definition in *definitions {
            text += &format!("\n{}", comment("", definition.about.as_deref()));
            text += &declaration(prefix, definition);
        }
    }
    text
}

fn declaration(prefix: &str, Definition { name, shape, .. }: &Definition) -> String {
    let members = match shape {
        Shape::Record(members) => members,
        Shape::Alias(kind) => {
            return format!("export type {prefix}{name} = {};\n", spelled(prefix, kind));
        }
    };
    let mut text = format!("export interface {prefix}{name} {{\n");
    for member in members {
        let mark = if member.is_required { "" } else { "?" };
        text += &comment("  ", member.about.as_deref());
        text += &format!("  readonly {}{mark}: {};\n", member.name, spelled(prefix, &member.kind));
    }
    text + "}\n"
}

fn comment(indent: &str, about: Option<&str>) -> String {
    about.map(|about| format!("{indent}/** {about} */\n")).unwrap_or_default()
}

fn spelled(prefix: &str, kind: &Type) -> String {
    match kind {
        Type::String => "string".into(),
        Type::Number | Type::Integer => "number".into(),
        Type::Boolean => "boolean".into(),
        Type::FreeObject => "JsonObject".into(),
        Type::Words(words) => words.join(" | "),
        Type::List(item) => format!("ReadonlyArray<{}>", spelled(prefix, item)),
        Type::Either(kinds) => {
            kinds.iter().map(|it| spelled(prefix, it)).collect::<Vec<_>>().join(" | ")
        }
        Type::Named(name) => format!("{prefix}{name}"),
    }
}
