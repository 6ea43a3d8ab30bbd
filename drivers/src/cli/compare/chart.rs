//! The speed-ups as SVG: a bar from 1 for each launch and set, on a logarithmic axis, with its interval.

use super::report::Report;
use super::statistics::Speedup;
use crate::printable;

const COLOURS: [&str; 6] = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"];
/// In pixels: the height of a line, where the plot starts, and its width.
const LINE: usize = 18;
const LEFT: f64 = 170.0;
const PLOT: f64 = 480.0;

fn escape(text: &str) -> String {
    let text = printable::line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}");
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

fn text(x: f64, y: usize, anchor: &str, text: &str) -> String {
    format!(r#"<text x="{x:.1}" y="{}" text-anchor="{anchor}">{}</text>"#, y + 13, escape(text))
}

fn line([x1, x2]: [f64; 2], [y1, y2]: [usize; 2], colour: &str) -> String {
    format!(r#"<line x1="{x1:.1}" x2="{x2:.1}" y1="{y1}" y2="{y2}" stroke="{colour}"/>"#)
}

fn bar([from, to]: [f64; 2], y: usize, set: usize) -> String {
    let (x, width, colour) = (from.min(to), (to - from).abs(), COLOURS[set % COLOURS.len()]);
    format!(r#"<rect x="{x:.1}" y="{}" width="{width:.1}" height="12" fill="{colour}"/>"#, y + 3)
}

pub(super) fn draw(report: &Report) -> String {
    let of_row = |row: usize| report.speedups.iter().map(|(each, _)| each[row]).collect::<Vec<_>>();
    let mut groups: Vec<_> = report.rows.iter().enumerate().map(|(row, it)| (&*it.name, of_row(row))).collect();
    if groups.len() > 1 {
        groups.push(("geometric mean", report.speedups.iter().map(|(_, mean)| *mean).collect()));
    }
    let all = || groups.iter().flat_map(|(_, speedups)| speedups);
    let least = all().map(|speedup| speedup.low.log2().floor()).fold(-1.0, f64::min);
    let most = all().map(|speedup| speedup.high.log2().ceil()).fold(1.0, f64::max);
    let x = |speedup: f64| LEFT + PLOT * (speedup.log2() - least) / (most - least);

    let sets = report.speedups.len();
    let mut parts = vec![text(10.0, 4, "start", &format!("Speed-up over {}, with 95% intervals", report.label(0)))];
    for set in 0..sets {
        let y = 4 + (set + 1) * LINE;
        parts.extend([bar([10.0, 22.0], y, set), text(28.0, y, "start", &report.label(set + 1))]);
    }
    let (top, pitch) = ((sets + 2) * LINE, sets * LINE + 6);
    let bottom = top + groups.len() * pitch;
    for power in least as i32..=most as i32 {
        let tick = 2f64.powi(power);
        parts.push(line([x(tick); 2], [top, bottom], if power == 0 { "#000" } else { "#ccc" }));
        parts.push(text(x(tick), bottom, "middle", &format!("{tick}x")));
    }
    for ((name, speedups), y) in groups.iter().zip((top..).step_by(pitch)) {
        parts.push(text(LEFT - 8.0, y, "end", name));
        for ((set, &Speedup { value, low, high }), y) in speedups.iter().enumerate().zip((y..).step_by(LINE)) {
            parts.extend([bar([x(1.0), x(value)], y, set), line([x(low), x(high)], [y + LINE / 2; 2], "#000")]);
            parts.push(text(LEFT + PLOT + 56.0, y, "end", &format!("{value:.2}x")));
        }
    }
    let (width, height) = (LEFT + PLOT + 66.0, bottom + LINE + 4);
    let size = format!(r#"width="{width}" height="{height}""#);
    let head = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">"#);
    format!("{head}\n<rect {size} fill=\"#fff\"/>\n{}\n</svg>\n", parts.join("\n"))
}
