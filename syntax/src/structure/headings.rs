//! Headings and datelines in plain text, which would otherwise run into the sentence after them.

use super::{Layout, Role, bytes_of, ends_sentence, is_blank, lines, listed, words};

const LONGEST_HEADING: usize = 12;
const LONGEST_DATELINE: usize = 80;
const DIVISIONS: &str = "act appendix article book canto chapter part scene section volume";
const NUMBERS: &str = "one two three four five six seven eight nine ten eleven twelve";
/// Words that are capitalised only at the start of a sentence.
const OPENERS: &str = "a after all an as at but each for he her his if in it its many most my on \
    one our she some that the their there these they this those to we when while you your";
/// Words that a heading does not end in, and a wrapped line often does.
const CONNECTIVES: &str = "a an and are as at but by for from in is of on or said says that the to \
    was were with";

pub(super) fn mark(layout: &mut Layout) {
    let text = layout.visible.clone();
    let lines = Vec::from_iter(lines(&text));
    let last = lines.iter().rposition(|line| !line.is_empty()).unwrap_or(0);
    let mut starts_sentence = true;
    for (number, &line) in lines.iter().enumerate() {
        let bytes = bytes_of(line, &text);
        let may_start =
            std::mem::replace(&mut starts_sentence, line.is_empty() || ends_sentence(line));
        let role = layout.role_at(bytes.start);
        starts_sentence |= role != Role::Body;
        if line.is_empty() || !may_start || !matches!(role, Role::Body | Role::Heading) {
            continue;
        }
        let is_spoken = layout.speaker_at(bytes.start).is_some();
        if is_numbering(line) && (number < last || role == Role::Heading) && !is_spoken {
            layout.set_apart(bytes, Role::Metadata);
        } else if role == Role::Heading || is_spoken {
            continue;
        } else if let Some(end) = dateline_end(line) {
            layout.set_apart(bytes.start..bytes.start + end, Role::Metadata);
            continue;
        } else if number < last && is_heading(line, lines[number + 1]) {
            layout.set_apart(bytes, Role::Heading);
        } else {
            continue;
        }
        starts_sentence = true;
    }
}

/// As in `Chapter 1` and `PART IV.`
fn is_numbering(line: &str) -> bool {
    let mut words = words(line.trim_end_matches(['.', ':']));
    let (Some(division), Some(number), None) = (words.next(), words.next(), words.next()) else {
        return false;
    };
    let is_numeral = number.chars().all(|c| c.is_ascii_digit() || "IVXLC.".contains(c));
    division.starts_with(char::is_uppercase)
        && listed(DIVISIONS, division)
        && (is_numeral || listed(NUMBERS, number))
}

fn is_heading(line: &str, next: &str) -> bool {
    let is_short = words(line).nth(LONGEST_HEADING).is_none();
    let is_whole = line.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit())
        && line.ends_with(|c: char| c.is_alphanumeric() || c == ')')
        && !words(line).next_back().is_some_and(|it| listed(CONNECTIVES, it));
    if !is_short || !is_whole {
        return false;
    }
    let Some(first) = words(next).next() else { return true };
    let first = first.trim_start_matches(['"', '“']);
    let is_in_capitals = |line: &str| !line.contains(char::is_lowercase);
    // A wrapped line is as long as the next, give or take a word.
    let ends_early = next.len() >= 50 && 3 * (line.len() + first.len()) < 2 * next.len();
    let opens = listed(OPENERS, first) && (first == "A" || !is_in_capitals(first));
    let changes_case = is_in_capitals(line) && line.len() > 5 && !is_in_capitals(next);
    first.starts_with(char::is_uppercase) && (opens || ends_early || changes_case)
        || dateline_end(next).is_some()
}

/// The end of `CHICAGO, March 4 (Reuters) -` at the start of a line.
fn dateline_end(line: &str) -> Option<usize> {
    let start = &line[..line.floor_char_boundary(LONGEST_DATELINE)];
    let dashes = [" - ", "--", "—", "–", ": "].into_iter();
    let (at, dash) = dashes.filter_map(|dash| Some((start.find(dash)?, dash))).min()?;
    let (dateline, story) = (&line[..at], line[at + dash.len()..].trim_start_matches(is_blank));
    let place = dateline.split([',', '(']).next()?;
    let is_in_capitals =
        place.matches(char::is_uppercase).count() > 2 && !place.contains(char::is_lowercase);
    let has_agency = dateline.trim_end().ends_with(')');
    let has_date = dateline.contains(',') && dateline.contains(|c: char| c.is_ascii_digit());
    let is_dateline = place.starts_with(char::is_uppercase)
        && (is_in_capitals || dash != ": " && (has_agency || has_date))
        && !words(dateline).any(|word| word.starts_with(char::is_lowercase))
        && story.starts_with(|c: char| c.is_uppercase() || c.is_ascii_digit() || "\"“".contains(c))
        && story.contains(char::is_lowercase);
    is_dateline.then_some(at + dash.len())
}
