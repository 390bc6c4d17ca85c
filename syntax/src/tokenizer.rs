//! English text to the words of Universal Dependencies, in linear time.

mod english;

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use self::english::{
    EMOTICONS, contraction_start, is_apostrophe, is_elided, is_prefix, unit_start,
};
pub use self::english::{continues, is_abbreviation};

/// How far past a word's start or a stop the rules look.
const LOOKAHEAD: usize = 64;

/// What separates a word from the one before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gap {
    /// Nothing, and they are one token, as in "didn't".
    Contraction,
    Nothing,
    Space,
    /// A blank line, or the start of the text.
    Paragraph,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Span {
    pub bytes: Range<usize>,
    pub gap: Gap,
}

/// The words of `text`. Together they hold every character that is not [blank](is_blank).
///
/// A text of more than `most` words is an error, which is the byte at which it has too many.
pub fn tokenize(text: &str, most: usize) -> Result<Vec<Span>, usize> {
    let mut spans = Vec::with_capacity(most.min(text.len() / 5));
    let mut end = 0;
    while let Some(blanks) = text[end..].find(|c| !is_blank(c)) {
        let paragraph = end == 0 || breaks_paragraph(&text[end..end + blanks]);
        let mut gap = if paragraph { Gap::Paragraph } else { Gap::Space };
        let mut start = end + blanks;
        end = text[start..].find(is_blank).map_or(text.len(), |len| start + len);
        while start < end {
            let following = &text[end..text.floor_char_boundary(end + LOOKAHEAD)];
            let len = token_len(&text[start..end], gap >= Gap::Space, following);
            push_words(text, start..start + len, gap, &mut spans);
            if spans.len() > most {
                return Err(start);
            }
            (start, gap) = (start + len, Gap::Nothing);
        }
    }
    Ok(spans)
}

/// White space, control characters, the zero-width space and the byte-order mark.
pub fn is_blank(c: char) -> bool {
    c.is_whitespace() || c.is_control() || matches!(c, '\u{200B}' | '\u{FEFF}')
}

pub fn breaks_paragraph(blanks: &str) -> bool {
    let lines = || match blanks.matches(['\n', '\u{85}', '\u{2028}']).count() {
        0 => blanks.matches('\r').count(),
        lines => lines,
    };
    blanks.len() > 1 && (lines() > 1 || blanks.contains('\u{2029}'))
}

/// Adds a token's words: one, or up to three for a contraction.
fn push_words(text: &str, token: Range<usize>, gap: Gap, spans: &mut Vec<Span>) {
    let cut = |end: usize| Some(token.start + contraction_start(&text[token.start..end])?);
    let last = cut(token.end);
    let (mut start, mut gap) = (token.start, gap);
    for end in [last.and_then(cut), last, Some(token.end)].into_iter().flatten() {
        spans.push(Span { bytes: start..end, gap });
        (start, gap) = (end, Gap::Contraction);
    }
}

/// The length of the first token of `chunk`, which has no blanks. `following` is the text after it.
fn token_len(chunk: &str, after_space: bool, following: &str) -> usize {
    if chunk.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return chunk.len();
    }
    if let Some(len) = url_len(chunk).or_else(|| email_len(chunk)) {
        return len;
    }
    let Some(first) = chunk.chars().next() else { return 0 };
    if first.is_alphanumeric() {
        return word_len(chunk, following);
    }
    let rest = &chunk[first.len_utf8()..];
    let opens_word = after_space
        && match first {
            '#' | '@' => rest.starts_with(char::is_alphabetic),
            '.' | '+' => rest.starts_with(|c: char| c.is_ascii_digit()),
            _ => is_apostrophe(first) && is_elided(&rest[..letters_len(rest)]),
        };
    // A possessive after a stop or a bracket, as in "U.S.'s".
    if opens_word || is_apostrophe(first) && &rest[..letters_len(rest)] == "s" {
        return first.len_utf8() + word_len(rest, following);
    }
    let ends_chunk = |face: &&str| chunk == *face && (after_space || face.ends_with([')', '(']));
    if let Some(face) = EMOTICONS.into_iter().find(ends_chunk) {
        return face.len();
    }
    let run = match first {
        '.' | '!' | '?' => chunk.trim_start_matches(['.', '!', '?']),
        '-' | '*' | '=' | '_' | '~' | '<' | '>' | '+' | '#' | '$' | '/' | '\'' | '`' => {
            chunk.trim_start_matches(first)
        }
        _ => return chunk.graphemes(true).next().map_or(chunk.len(), str::len),
    };
    chunk.len() - run.len()
}

/// The length of the letters and digits that start `text`, with their combining marks.
fn letters_len(text: &str) -> usize {
    let ascii = text.bytes().take_while(u8::is_ascii_alphanumeric).count();
    if text.as_bytes().get(ascii).is_none_or(u8::is_ascii) {
        return ascii;
    }
    let is_letter = |it: &&str| it.starts_with(|c: char| c.is_alphanumeric() || c == '\u{AD}');
    text.graphemes(true).take_while(is_letter).map(str::len).sum()
}

/// The length of a word, which is runs of letters and the marks that hold them together.
fn word_len(chunk: &str, following: &str) -> usize {
    let (mut part, mut end) = (0, letters_len(chunk));
    while let Some(mark) = chunk[end..].chars().next() {
        let next = end + mark.len_utf8();
        let right = &chunk[next..next + letters_len(&chunk[next..])];
        if right.is_empty() || !joins(&chunk[part..end], mark, right, part == 0) {
            break;
        }
        (part, end) = (next, next + right.len());
    }
    let (word, rest) = chunk.split_at(end);
    let keeps_mark = match rest.strip_prefix('.') {
        Some("") => is_abbreviation(word, following),
        Some(after) => !after.starts_with("..") && is_abbreviation(word, after),
        // A word broken off in speech, or a prefix that waits for its stem.
        None => {
            rest == "-"
                && (word.len() <= 2 || is_prefix(word))
                && word.starts_with(char::is_alphabetic)
        }
    };
    unit_start(word).unwrap_or(end + usize::from(keeps_mark))
}

/// Whether `mark` holds two runs of letters or digits together.
fn joins(left: &str, mark: char, right: &str, left_starts_word: bool) -> bool {
    let digit = |c: char| c.is_ascii_digit();
    let numeric = left.ends_with(digit) && right.starts_with(digit);
    match mark {
        ',' | ':' | '/' => numeric,
        // Telephone numbers and postal codes, but not ranges.
        '-' if numeric => {
            matches!((left.len(), right.len()), (3 | 5, 4)) || left.len() == 3 && right.len() == 3
        }
        '-' => left_starts_word && is_prefix(left),
        // Not where the space after a sentence or a title is missing.
        '.' => {
            let mut letters = right.chars();
            let capitalised = letters.next().is_some_and(char::is_uppercase)
                && letters.next().is_some_and(char::is_lowercase);
            !capitalised
        }
        '&' => left.len() <= 2 && right.len() <= 2,
        '_' | '@' => true,
        _ => is_apostrophe(mark),
    }
}

fn url_len(chunk: &str) -> Option<usize> {
    let starts =
        |start: &&str| chunk.get(..start.len()).is_some_and(|it| it.eq_ignore_ascii_case(start));
    let scheme =
        ["http://", "https://", "ftp://", "www.", "mailto:", "doi:"].into_iter().find(starts)?;
    let mut depth = 0usize;
    let ends = |c| {
        depth += usize::from(matches!(c, '(' | '['));
        let closes = matches!(c, ')' | ']');
        let unopened = closes && depth == 0;
        depth = depth.saturating_sub(closes.into());
        unopened || "<>\"“”—".contains(c)
    };
    let url = &chunk[..chunk.find(ends).unwrap_or(chunk.len())];
    Some(url.trim_end_matches(['.', ',', ';', ':', '!', '?', '\'', '’']).len().max(scheme.len()))
}

fn email_len(chunk: &str) -> Option<usize> {
    let allowed = |byte: &u8| byte.is_ascii_alphanumeric() || b"._-+".contains(byte);
    let user = chunk.bytes().take(LOOKAHEAD).take_while(allowed).count();
    let rest = chunk[user..].strip_prefix('@')?;
    let host = rest[..rest.bytes().take_while(allowed).count()].trim_end_matches(['.', '-']);
    (chunk.starts_with(char::is_alphanumeric) && !host.is_empty()).then_some(user + 1 + host.len())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tokenize(text: &str) -> Vec<Span> {
        super::tokenize(text, usize::MAX).unwrap()
    }

    #[test]
    fn words_follow_universal_dependencies() {
        for (text, words) in [
            ("I can't, and she won’t.", "I ca n't , and she wo n’t ."),
            ("You cannot; we're gonna.", "You can not ; we 're gon na ."),
            ("shouldn't've", "should n't 've"),
            ("The girls' (and Tom's) toys", "The girls ' ( and Tom 's ) toys"),
            ("a well-known non-profit e-mail", "a well - known non-profit e-mail"),
            (
                "Dr. J. Lee of the U.S.'s No. 1 said no.",
                "Dr. J. Lee of the U.S. 's No. 1 said no .",
            ),
            ("$1,200.50, 5% at 9:30pm in 1990-95", "$ 1,200.50 , 5 % at 9:30 pm in 1990 - 95"),
            ("(see https://example.org/a_(b)?c=1).", "( see https://example.org/a_(b)?c=1 ) ."),
            ("<jo-ann.b@example.org>, #tag :)", "< jo-ann.b@example.org > , #tag :)"),
            ("Wait...what?! No--\"never\"—ever", "Wait ... what ?! No -- \" never \" — ever"),
            ("O'Neil and/or AT&T in the '90s", "O'Neil and / or AT&T in the '90s"),
            ("cafe\u{301}👩‍👩‍👧🇫🇷 नमस्ते", "cafe\u{301} 👩‍👩‍👧 🇫🇷 नमस्ते"),
        ] {
            let found: Vec<_> = tokenize(text).into_iter().map(|span| &text[span.bytes]).collect();
            assert_eq!(found.join(" "), words);
        }
    }

    #[test]
    fn only_a_blank_line_is_a_paragraph_break() {
        let gaps: Vec<_> =
            tokenize("\u{FEFF}a\r\nb\r\n \r\nc\n  d\r\re").iter().map(|it| it.gap).collect();
        assert_eq!(gaps, [Gap::Paragraph, Gap::Space, Gap::Paragraph, Gap::Space, Gap::Paragraph]);
    }

    proptest! {
        #[test]
        fn words_hold_every_visible_character_once(text in r"(\PC|[ .'’@#:\-\n01sa]|n't|www\.|km){0,40}") {
            let spans = tokenize(&text);
            prop_assert!(spans.iter().all(|span| !span.bytes.is_empty()));
            let words: String = spans.into_iter().map(|span| &text[span.bytes]).collect();
            prop_assert_eq!(words, text.replace(is_blank, ""));
        }
    }
}
