//! Chats, interviews and scripts, in which each turn starts with its speaker's name.

use std::collections::HashSet;

use super::{Layout, Role, bytes_of, ends_sentence, is_blank, is_name, lines, listed, words};

/// Words that introduce a line and are not its speaker.
const FIELDS: &str = "abstract address background bcc caution cc chapter conclusion conclusions \
    date edit email error example fax figure from hint http https important location method methods \
    nb note notes p.s. phone ps re result results section sent source status step subject summary \
    table tel time tip title to todo update warning";
const PARTICIPANTS: &str = "i me my we us our you your";
/// Where turns are longer than this many bytes on average, the labels are taken for a coincidence.
const LONGEST_TURNS: usize = 3000;
/// No label, with its time, has more bytes.
const LONGEST_LABEL: usize = 100;

/// The start of a line that names a speaker.
struct Label<'a> {
    whole: &'a str,
    name: &'a str,
    has_time: bool,
}

pub(super) fn mark(layout: &mut Layout) {
    let text = layout.visible.clone();
    let (mut labels, mut times, mut may_start) = (Vec::new(), Vec::new(), true);
    for line in lines(&text) {
        let at = bytes_of(line, &text).start;
        let label = label(line).filter(|_| layout.role_at(at) == Role::Body);
        // Wrapped prose may happen to have a name and a colon at the start of a line.
        let label = label.filter(|it| may_start || it.has_time || !labels.is_empty());
        let is_time = label.is_none() && after_time(line) == Some("");
        times.extend(is_time.then_some(line));
        may_start = line.is_empty() || is_time || ends_sentence(line) || line.len() < 50;
        labels.extend(label);
    }
    if is_transcript(&labels, &text) {
        for Label { whole, name, .. } in labels {
            layout.start_turn(bytes_of(whole, &text), bytes_of(name, &text));
        }
        times.into_iter().for_each(|line| layout.hide(bytes_of(line, &text)));
    }
}

/// Forms and glossaries have labels too, but no one in them speaks twice or says *I* or *you*.
fn is_transcript(labels: &[Label], text: &str) -> bool {
    let Some(first) = labels.first() else { return false };
    let (before, turns) = text.split_at(bytes_of(first.whole, text).start);
    let is_personal =
        || turns.split(|c: char| !c.is_alphabetic()).any(|it| listed(PARTICIPANTS, it));
    let speakers = labels.iter().map(|it| it.name).collect::<HashSet<_>>().len();
    turns.len() <= labels.len() * LONGEST_TURNS
        && match labels.len() {
            _ if labels.iter().all(|it| it.has_time) => true,
            1 => {
                words(before).next().is_none() && lines(turns.trim()).count() == 1 && is_personal()
            }
            count => speakers < count || is_personal(),
        }
}

/// Reads `Nora:`, `[10:32] Nora:`, `Nora (10:32):`, `<nora>`, or `Nora 10:32 AM` alone on its line.
fn label(line: &str) -> Option<Label<'_>> {
    let start = &line[..line.floor_char_boundary(LONGEST_LABEL)];
    let after_first_time = after_time(start);
    let named = after_first_time.unwrap_or(start);
    let (name, rest, has_time) = if let Some(nick) = named.strip_prefix('<') {
        // An HTML tag is followed by no space.
        nick.split_once("> ").map(|(name, rest)| (name, rest, false))?
    } else if let Some((name, rest)) = named.strip_prefix('[').and_then(|it| it.split_once("]:")) {
        (name, rest, false)
    } else {
        let is_time =
            |at: usize| named[..at].ends_with(is_blank) && after_time(&named[at..]).is_some();
        let ends_name =
            |&(at, c): &(usize, char)| ":([—–".contains(c) || c.is_ascii_digit() && is_time(at);
        let (name, rest) = named.split_at(named.char_indices().find(ends_name)?.0);
        let after_time = after_time(rest);
        let rest = after_time.or_else(|| after_aside(rest)).unwrap_or(rest);
        let rest = match rest.strip_prefix(':') {
            Some(rest) if rest.is_empty() || rest.starts_with(is_blank) => rest,
            None if after_time == Some("") && name.starts_with(char::is_uppercase) => rest,
            _ => return None,
        };
        (name, rest, after_time.is_some())
    };
    let name = name.trim_matches(|c| is_blank(c) || c == ',' || c == '-');
    let is_speaker = is_name(name) && !words(name).next().is_some_and(|it| listed(FIELDS, it));
    let whole = &line[..bytes_of(rest, line).start];
    is_speaker.then_some(Label { whole, name, has_time: has_time || after_first_time.is_some() })
}

/// What follows a stage direction or an affiliation in brackets.
fn after_aside(text: &str) -> Option<&str> {
    let (_, rest) = text.strip_prefix(['(', '['])?.split_once([')', ']'])?;
    Some(rest.trim_start_matches(is_blank))
}

/// What follows a time of day, with any date, brackets and dash, if `text` starts with one.
fn after_time(text: &str) -> Option<&str> {
    const WORDS: &str = "am pm t z utc gmt at today yesterday mon tue wed thu fri sat sun jan feb \
        mar apr may jun jul aug sep oct nov dec";
    let (mut rest, mut end) = (text, None);
    while let Some(c) = rest.chars().next() {
        let letters = rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len());
        let is_clock = c == ':' && rest[1..].starts_with(|c: char| c.is_ascii_digit());
        let is_mark = c.is_ascii_digit() || is_blank(c) || "[]()/.,+->|—–\u{200E}".contains(c);
        // After the time itself, "May" or "Jan" is a speaker.
        let is_word = letters > 0
            && listed(if end.is_some() { "am pm z utc gmt" } else { WORDS }, &rest[..letters]);
        if !(is_clock || is_word || is_mark) || end.is_some() && c == '[' {
            break;
        }
        rest = &rest[letters.max(c.len_utf8())..];
        end = (is_clock || end.is_some()).then_some(rest);
    }
    end
}
