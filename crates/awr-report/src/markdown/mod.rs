//! A report as Markdown for a pull request comment.

mod escape;

pub use escape::markdown_text;

use crate::figures::count;
use crate::text::{Text, clipped};
use crate::view::{Badge, Bar, Block, Facts, Item, Line, Part, Report, Section, Tone};

/// GitHub refuses a comment of more than 65,536 characters. The rest is left for the poster's own.
const MAX_BYTES: usize = 60_000;
/// The rows of a list and the characters of a text, tried in turn until the report fits.
const LIMITS: [(usize, usize); 6] = [(50, 600), (25, 300), (12, 200), (5, 120), (2, 80), (1, 40)];
/// The blocks of a full bar.
const BAR_WIDTH: usize = 20;
/// Of each part. The rest show their tallies.
const OPEN_SECTIONS: usize = 2;

impl Report {
    /// GitHub Markdown of at most 60,000 bytes. Lists and texts are cut to fit, failures last, and
    /// each cut is marked.
    pub fn markdown(&self) -> String {
        let (mut text, ticks) = (String::new(), !self.is_void());
        for (rows, characters) in LIMITS {
            text = Writer { out: String::new(), rows, characters, ticks }.report(self);
            if text.len() <= MAX_BYTES {
                break;
            }
        }
        text
    }
}

struct Writer {
    out: String,
    rows: usize,
    characters: usize,
    /// Whether good news gets a tick, which is kept for what was verified.
    ticks: bool,
}

impl Writer {
    fn report(mut self, report: &Report) -> String {
        let verdict = &report.verdict;
        // The verdict is in our own words, and comes first so that no title can pose as it.
        let [headline, detail] = [&verdict.state.text, &verdict.detail].map(Text::as_str);
        let sign = self.sign(verdict.state.tone);
        let title = self.text(&report.title);
        self.paragraph(&match verdict.state.tone {
            Tone::Bad => format!("> [!CAUTION]\n> # {sign}{headline}\n> {detail}\n\n#### {title}"),
            _ => format!("> {sign}**{headline}.** {detail}\n\n## {title}"),
        });
        self.paragraph(&self.text(&report.subtitle));
        self.part(&report.verified);
        self.ticks = false;
        report.claimed.iter().for_each(|part| self.part(part));
        self.out.pop();
        self.out
    }

    fn paragraph(&mut self, text: &str) {
        if !text.is_empty() {
            self.out.extend([text.trim_end(), "\n\n"]);
        }
    }

    fn part(&mut self, part: &Part) {
        self.paragraph(&format!("### {}\n\n{}", part.heading, part.note.as_str()));
        let mut rows = [const { String::new() }; 4];
        for tile in &part.tiles {
            let (state, detail) =
                (self.badge(&tile.finding.state), self.text(&tile.finding.detail));
            for (row, cell) in rows.iter_mut().zip([tile.label, "---", &state, &detail]) {
                row.extend(["| ", cell, " "]);
            }
        }
        self.paragraph(&rows.map(|row| row + "|\n").concat());
        for (index, section) in part.sections.iter().enumerate() {
            // A comment should be short until it is asked for more.
            let wanted = index < OPEN_SECTIONS && !section.is_folded();
            self.section(section, wanted && !part.void);
        }
    }

    fn section(&mut self, section: &Section, open: bool) {
        let tally = section.tally.as_ref().map(|tally| format!(" — {}", tally.as_str()));
        let (title, tally) = (section.title, tally.unwrap_or_default());
        if section.blocks.is_empty() {
            return self.paragraph(&format!("**{title}**{tally}"));
        }
        let open = if open { " open" } else { "" };
        self.paragraph(&format!("<details{open}><summary><b>{title}</b>{tally}</summary>"));
        section.blocks.iter().for_each(|block| self.paragraph(&self.block(block)));
        self.paragraph("</details>");
    }

    fn block(&self, block: &Block) -> String {
        match block {
            Block::Note(note) => self.text(note),
            Block::Facts(facts) => self.facts(facts, ""),
            Block::List(None, items) => self.list(items),
            Block::List(Some(heading), items) => format!("**{heading}**\n\n{}", self.list(items)),
            Block::Paths(lines) => self.paths(lines),
            Block::Ladder(rungs) => rungs
                .iter()
                .map(|rung| {
                    let mark = if rung.supported { "●" } else { "○" };
                    let claimed = if rung.claimed { " **(claimed)**" } else { "" };
                    format!("- {mark} **{}**: {}{claimed}\n", self.text(&rung.name), rung.meaning)
                })
                .collect(),
            Block::Bars(bars) => self.bars(bars),
            Block::Columns(columns) => {
                let totals = columns.iter().map(|c| c.parts.iter().map(|(_, n)| n).sum::<usize>());
                let most = totals.clone().max().unwrap_or(1).max(1);
                let heights = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
                let line: String =
                    totals.map(|total| heights[(8 * total).div_ceil(most)]).collect();
                let [first, last] =
                    [columns.first(), columns.last()].map(|c| c.map_or("", |c| &c.label));
                format!("{first} `{line}` {last} (at most {})", count(most))
            }
        }
    }

    fn list(&self, items: &[Item]) -> String {
        let mut kept: Vec<_> = items.iter().enumerate().collect();
        kept.sort_by_key(|(_, item)| item.tone().min(Tone::Plain));
        kept.truncate(self.rows);
        // A list that is cut keeps its failures on top.
        if items.len() <= self.rows {
            kept.sort_by_key(|(index, _)| *index);
        }
        let item = |(_, item): (usize, &Item)| {
            let aside = item.aside.as_ref().map(|aside| format!(" — {}", self.text(aside)));
            let excerpt =
                item.excerpt.as_ref().map(|text| format!("  - Excerpt: {}\n", self.text(text)));
            let (title, facts) = (self.line(&item.title), self.facts(&item.facts, "  "));
            format!(
                "- {title}{}\n{facts}{}",
                aside.unwrap_or_default(),
                excerpt.unwrap_or_default()
            )
        };
        kept.into_iter().map(item).collect::<String>() + &self.more(items.len(), self.rows, "- ")
    }

    fn paths(&self, lines: &[Line]) -> String {
        let mut text = String::new();
        for line in lines.iter().take(self.rows) {
            text += &format!("- {}\n", self.line(line));
        }
        text + &self.more(lines.len(), self.rows, "- ")
    }

    fn facts(&self, facts: &Facts, indent: &str) -> String {
        // Only lineage, which takes its labels from the receipt, has more.
        let most = self.rows.max(12);
        let fact = |(label, values): &(Text, Vec<Line>)| {
            let shown: Vec<_> =
                values.iter().take(self.rows).map(|value| self.line(value)).collect();
            let more = self.more(values.len(), self.rows, "; ");
            format!("{indent}- {}: {}{}\n", self.text(label), shown.join("; "), more.trim_end())
        };
        facts.0.iter().take(most).map(fact).collect::<String>()
            + &self.more(facts.0.len(), most, "- ")
    }

    fn bars(&self, bars: &[Bar]) -> String {
        let most = bars.iter().map(|bar| bar.count).max().unwrap_or(1).max(1);
        let row = |bar: &Bar| {
            let (label, aside) = (self.text(&bar.label.text), self.text(&bar.aside));
            let mark = "█".repeat((BAR_WIDTH * bar.count).div_ceil(most));
            format!("| {label} | {} | {aside} | {mark} |\n", count(bar.count))
        };
        let rows: String = bars.iter().take(self.rows).map(row).collect();
        let more = self.more(bars.len(), self.rows, "\n");
        format!("| | Receipts | | |\n| --- | --: | --: | --- |\n{rows}{more}")
    }

    fn more(&self, all: usize, shown: usize, lead: &str) -> String {
        if all > shown {
            format!("{lead}… and {} more\n", count(all - shown))
        } else {
            String::new()
        }
    }

    fn line(&self, line: &Line) -> String {
        // A link cannot be cut, so one that is too long is left out.
        let link = line.link.as_ref().filter(|link| link.uri().len() <= 2 * self.characters);
        let badge = line.badge.as_ref().map(|badge| self.badge(badge));
        let parts = [badge, Some(self.text(&line.text)), link.map(escape::link)];
        parts.into_iter().flatten().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }

    fn badge(&self, badge: &Badge) -> String {
        format!("{}**{}**", self.sign(badge.tone), self.text(&badge.text))
    }

    fn sign(&self, tone: Tone) -> &'static str {
        match tone {
            Tone::Bad => "❌ ",
            Tone::Open => "⚠️ ",
            Tone::Good if self.ticks => "✅ ",
            _ => "",
        }
    }

    fn text(&self, text: &Text) -> String {
        escape::escaped(&clipped(text.as_str(), self.characters))
    }
}
