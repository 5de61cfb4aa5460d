//! The headline ratios as an SVG bar chart.

use super::headline::Row;
use super::rig::shown;

const LEFT: f64 = 250.0;
const LONGEST_BAR: f64 = 330.0;
const ROW_HEIGHT: usize = 52;

/// Each pair of bars is scaled to its rival's time, so shorter is faster.
pub(super) fn svg(rows: &[Row]) -> String {
    let pair = |(index, row): (usize, &Row)| {
        let top = 44 + index * ROW_HEIGHT;
        let bar = |y: usize, seconds: f64, colour, label: String| {
            let width = LONGEST_BAR * seconds / row.theirs.max(row.ours);
            format!(
                r#"<rect x="{LEFT}" y="{y}" width="{width:.0}" height="16" rx="2" fill="{colour}"/><text x="{:.0}" y="{}">{label}</text>"#,
                LEFT + width + 6.0,
                y + 13,
            )
        };
        let ours = format!("awr, {} ({:.1}x)", shown(row.ours), row.theirs / row.ours);
        format!(
            "<text x=\"16\" y=\"{}\">{}</text>{}{}\n",
            top + 22,
            row.work,
            bar(top, row.ours, "#1a7f5a", ours),
            bar(top + 19, row.theirs, "#aab2bb", format!("{}, {}", row.rival, shown(row.theirs))),
        )
    };
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {}" font-family="sans-serif" font-size="13" fill="#1f2328">
<rect width="100%" height="100%" fill="#fff"/><text x="16" y="24" font-weight="bold">Time per receipt; shorter is faster</text>
{}</svg>
"##,
        44 + rows.len() * ROW_HEIGHT,
        rows.iter().enumerate().map(pair).collect::<String>(),
    )
}
