//! The text with its mentions in brackets, for a terminal.

use anstyle::{AnsiColor, Reset, Style};

use super::segments::Segment;
use crate::Resolution;

/// The terminal's own colours, which its theme keeps readable.
const COLOURS: [AnsiColor; 6] = {
    use AnsiColor::*;
    [Blue, Red, Green, Magenta, Yellow, Cyan]
};
const SUBSCRIPTS: [char; 10] = ['₀', '₁', '₂', '₃', '₄', '₅', '₆', '₇', '₈', '₉'];

impl Resolution<'_> {
    /// The text with each mention in brackets and its entity's number after: `[Ada]₁ lost [her]₁
    /// key`. Control characters, other than tabs and line ends, are spelled out as in `\u{1b}`.
    pub fn to_bracketed(&self) -> String {
        self.bracketed(false)
    }

    /// The [same](Self::to_bracketed), with ANSI colours for the entities.
    pub fn to_coloured(&self) -> String {
        self.bracketed(true)
    }

    fn bracketed(&self, is_coloured: bool) -> String {
        let (mut out, mut open) = (String::with_capacity(self.text.len() * 2), Vec::new());
        let paint = |out: &mut String, open: &[usize]| match open.last() {
            _ if !is_coloured => {}
            Some(entity) => {
                let colour = COLOURS[(entity - 1) % COLOURS.len()];
                *out += &Style::new().fg_color(Some(colour.into())).to_string();
            }
            None => *out += &Reset.to_string(),
        };
        for segment in self.segments() {
            match segment {
                Segment::Text(text) => push_inert(&mut out, text),
                Segment::Open { entity, .. } => {
                    open.push(entity);
                    paint(&mut out, &open);
                    out.push('[');
                }
                Segment::Close { entity } => {
                    out.push(']');
                    let digits = entity.to_string().into_bytes();
                    out.extend(digits.iter().map(|digit| SUBSCRIPTS[usize::from(digit - b'0')]));
                    open.pop();
                    paint(&mut out, &open);
                }
            }
        }
        out
    }
}

/// Appends text so that it cannot move the cursor, change colours or reorder the line.
fn push_inert(out: &mut String, text: &str) {
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        match c {
            '\u{FEFF}' => {}
            '\r' if chars.peek() == Some(&'\n') => {}
            '\r' | '\n' => out.push('\n'),
            '\t' => out.push(c),
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => out.extend(c.escape_unicode()),
            _ if c.is_control() => out.extend(c.escape_unicode()),
            _ => out.push(c),
        }
    }
}
