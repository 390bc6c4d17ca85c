//! Email: quoted and forwarded messages each have their own writer.

use super::{Layout, Role, bytes_of, is_blank, is_name, lines, listed, words};

const HEADERS: &str = "from to cc bcc date sent subject reply-to";
/// Words that stand alone at the end of a message and are not a signature.
const CLOSINGS: &str = "best cheers regards sincerely thanks thank yours love ok yes no sure";

/// `source` still has the `>` marks that Markdown has hidden.
pub(super) fn mark(layout: &mut Layout, source: &str) {
    let text = layout.visible.clone();
    let visible = Vec::from_iter(lines(&text));
    // The writer at each depth of quotation, where known.
    let mut writers: Vec<Option<String>> = vec![None];
    let (mut depth, mut is_in_header, mut is_first_message) = (0, false, true);
    for (number, (&line, raw)) in visible.iter().zip(source.split('\n')).enumerate() {
        if line.is_empty() {
            is_in_header = false;
            continue;
        }
        let (bytes, start) = (bytes_of(line, &text), bytes_of(raw, source).start);
        let quoted =
            raw.chars().take_while(|&c| c == '>' || is_blank(c)).filter(|&c| c == '>').count();
        writers.resize(writers.len().max(quoted + 2), None);
        if std::mem::replace(&mut depth, quoted) != depth {
            let unnamed = (depth > 0).then(|| format!("quotation {depth}"));
            layout.speakers.insert(start, writers[depth].clone().or(unnamed));
        }

        let is_header = |line: &&str| header(line).is_some();
        is_in_header |= is_header(&line) && visible.get(number + 1).is_some_and(is_header);
        let mut first_line = number;
        if let Some((field, value)) = header(line).filter(|_| is_in_header) {
            match sender(value).filter(|_| field.eq_ignore_ascii_case("from")) {
                Some(name) => {
                    writers[depth] = Some(layout.start_turn(bytes, bytes_of(name, &text)))
                }
                None if field.eq_ignore_ascii_case("subject") => {
                    layout.hide(bytes.start..bytes_of(value, &text).start);
                    layout.set_apart(bytes, Role::Heading);
                    continue;
                }
                None => {
                    layout.set_apart(bytes, Role::Metadata);
                    continue;
                }
            }
        } else if line.ends_with("wrote:") || line.ends_with("writes:") {
            // Mail programs wrap this line when it is long.
            let is_wrapped =
                number > 0 && !line.starts_with("On ") && visible[number - 1].starts_with("On ");
            first_line -= usize::from(is_wrapped);
            let bytes = bytes_of(visible[first_line], &text).start..bytes.end;
            let next =
                source[bytes.end..].split('\n').skip(1).find(|it| words(it).any(|it| it != ">"));
            let is_quoted = next.is_some_and(|it| it.trim_start().starts_with('>'));
            let is_dated =
                text[bytes.clone()].starts_with("On ") && text[bytes.clone()].contains('@');
            let name = author(&text[bytes.clone()]).filter(|_| is_quoted || is_dated);
            let Some(name) = name else { continue };
            let writer = layout.start_turn(bytes.clone(), bytes_of(name, &text));
            writers[depth + usize::from(is_quoted)] = Some(writer);
            // The next line that is not quoted goes back to its own writer.
            depth += usize::from(is_quoted);
        } else {
            continue;
        }

        if std::mem::take(&mut is_first_message)
            && let Some(name) = signature(&visible[..first_line])
        {
            let writer = layout.start_turn(bytes_of(name, &text), bytes_of(name, &text));
            layout.speakers.insert(0, Some(writer.clone()));
            writers[0].get_or_insert(writer);
        }
    }
}

fn header(line: &str) -> Option<(&str, &str)> {
    line.split_once(':').filter(|(field, _)| listed(HEADERS, field.trim_matches(is_blank)))
}

/// The name in `Ada Lee <ada@example.org>`, or else the address.
fn sender(value: &str) -> Option<&str> {
    let address = words(value).find(|word| word.contains('@'));
    let name = &value[..address.map_or(value.len(), |it| bytes_of(it, value).start)];
    let name = name.trim_matches(|c: char| !c.is_alphanumeric());
    if name.is_empty() { address.map(|it| it.trim_matches(['<', '>'])) } else { Some(name) }
}

/// The name in `On 3 May, at 10:02 AM, Ada Lee <ada@example.org> wrote:`.
fn author(line: &str) -> Option<&str> {
    let (line, _verb) = line.rsplit_once(is_blank)?;
    let ends_date = |word: &&str| {
        word.ends_with(',')
            || listed("am pm", word)
            || word.starts_with(|c: char| c.is_ascii_digit())
    };
    let date = words(line).filter(|word| !word.contains('@')).rfind(ends_date);
    sender(&line[date.map_or(0, |it| bytes_of(it, line).end)..]).filter(|name| is_name(name))
}

/// The name that stands alone on the last line of a message.
fn signature<'a>(message: &[&'a str]) -> Option<&'a str> {
    let mut lines = message.iter().rev().filter(|it| !it.is_empty() && !it.starts_with("--"));
    let (last, _text) = (*lines.next()?, lines.next()?);
    let is_plain = last.starts_with(char::is_uppercase) && last.ends_with(char::is_alphabetic);
    (is_plain && is_name(last) && !words(last).any(|it| listed(CLOSINGS, it))).then_some(last)
}
