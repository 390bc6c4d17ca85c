//! Text from files, made safe to show.

use std::fmt::{Display, Write};

/// The text with each control character written as in JSON, such as `\u001b`, so that a name
/// cannot drive a terminal. Those in `kept`, such as line ends, stay as they are.
pub fn printable(text: impl Display, kept: &[char]) -> String {
    let mut shown = String::new();
    for character in text.to_string().chars() {
        // These reverse the direction of the text that follows.
        let is_override = matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if (character.is_control() || is_override) && !kept.contains(&character) {
            let _ = write!(shown, "\\u{:04x}", u32::from(character));
        } else {
            shown.push(character);
        }
    }
    shown
}
