//! The status for people.

use super::Status;
use crate::terminal::counted;

impl Status {
    pub(super) fn text(&self) -> String {
        let mut lines = vec!["Agents:".to_owned()];
        for row in &self.agents {
            let heard = match &row.last_heard {
                Some(at) => format!("last heard {at}"),
                None if row.hooks == "not set up" => String::new(),
                None => "never heard".into(),
            };
            lines.push(format!("  {:8} {:11} {heard}", row.agent, row.hooks).trim_end().into());
        }
        lines.push(format!("Prompts: {}recorded", if self.records_prompts { "" } else { "not " }));

        lines.push(heading("Open sessions", self.open_sessions.is_empty()));
        for row in &self.open_sessions {
            let mut line = format!("  {:8} {}: {}; ", row.agent, row.id, row.state);
            line += &format!("{} recorded", counted(row.sealed_turns, "turn"));
            if row.unsealed_turns > 0 {
                let calls = counted(row.unsealed_calls, "call");
                line += &format!(", {} with {calls} not yet", row.unsealed_turns);
            }
            lines.push(format!("{line}; last event {}", row.last_event));
        }

        lines.push(heading("Recording errors", self.errors.is_empty()));
        for row in &self.errors {
            lines.push(format!("  {:8} {}: {}", row.agent, row.at, row.message));
        }

        lines.push(format!("Receipts not yet committed: {}", self.uncommitted_receipts.len()));
        if self.receipts_outside_tree > 0 {
            let count = self.receipts_outside_tree;
            lines.push(format!(
                "Receipts outside the working tree: {count} (`awr list` shows them)"
            ));
        }

        if !self.next.is_empty() {
            lines.push("\nNext:".into());
            lines.extend(self.next.iter().map(|step| format!("- {}", step.replace('\n', "\n  "))));
        }
        lines.join("\n") + "\n"
    }
}

fn heading(title: &str, is_empty: bool) -> String {
    format!("{title}:{}", if is_empty { " none" } else { "" })
}
