//! A sentence's comment lines, brought up to date with as little change as possible.

use std::borrow::Cow;

use crate::document::split_comment;

/// The comments that the writer looks after, in the order in which it adds them.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Key {
    Newdoc,
    GlobalEntity,
    Newpar,
    SentId,
    Speaker,
    Addressee,
    Text,
}

const NAMES: [(Key, &str); 9] = [
    (Key::Newdoc, "newdoc id"),
    (Key::Newdoc, "newdoc"),
    (Key::GlobalEntity, "global.Entity"),
    (Key::Newpar, "newpar"),
    (Key::Newpar, "newpar id"),
    (Key::SentId, "sent_id"),
    (Key::Speaker, "speaker"),
    (Key::Addressee, "addressee"),
    (Key::Text, "text"),
];

impl Key {
    /// The key and value of a comment line.
    pub fn parse(line: &str) -> Option<(Self, &str)> {
        let (name, value) = split_comment(line);
        // A free comment such as "# text" is not a value.
        let Some(&(key, _)) = NAMES.iter().find(|it| it.1 == name) else {
            return misspelled_newdoc(line).map(|id| (Self::Newdoc, id));
        };
        (matches!(key, Self::Newdoc | Self::Newpar) || line.contains('=')).then_some((key, value))
    }
}

/// The id in a line such as `# newdoc_id = a` or `# NewDoc id: a`. To pass it over would merge two
/// documents.
fn misspelled_newdoc(line: &str) -> Option<&str> {
    fn after<'a>(text: &'a str, word: &str) -> Option<&'a str> {
        let text = text.trim_start_matches(['#', ' ', '\t', '_', '-', '.']);
        text.split_at_checked(word.len())
            .filter(|it| it.0.eq_ignore_ascii_case(word))
            .map(|it| it.1)
    }
    let rest = after(after(line, "new")?, "doc")?;
    let id = after(rest, "id").filter(|it| !it.starts_with(char::is_alphanumeric));
    let value = id.unwrap_or(rest).trim();
    match value.strip_prefix(['=', ':']) {
        Some(value) => Some(value.trim()),
        None if value.is_empty() => Some(value),
        // Without a sign it is an id only after `id`, or as a single word after `newdoc`.
        None => {
            let is_word = rest.starts_with(' ') && !value.contains([' ', '=']);
            (id.is_some() && !value.contains('=') || is_word).then_some(value)
        }
    }
}

pub(super) struct Comments<'a>(Vec<(Option<Key>, Cow<'a, str>)>);

impl<'a> Comments<'a> {
    pub fn new(comments: &'a str) -> Self {
        let lines = comments.lines().filter(|line| !line.is_empty());
        let comment = |line: &'a str| {
            let is_standard = || NAMES.iter().any(|it| it.1 == split_comment(line).0);
            match misspelled_newdoc(line) {
                Some(id) if !is_standard() => format!("# newdoc id = {id}").into(),
                _ if line.starts_with('#') => line.into(),
                _ => format!("# {line}").into(),
            }
        };
        Self(lines.map(|line| (Key::parse(line).map(|it| it.0), comment(line))).collect())
    }

    /// The value of the last comment with this key, which is the one that a reader takes.
    pub fn get(&self, key: Key) -> Option<&str> {
        self.0.iter().rfind(|line| line.0 == Some(key)).map(|line| split_comment(&line.1).1)
    }

    /// Adds, changes or removes a comment. One that differs only in white space stays as it is.
    pub fn set(&mut self, key: Key, value: Option<&str>) {
        let Some(value) = value else { return self.0.retain(|line| line.0 != Some(key)) };
        if self.get(key).is_some_and(|old| old.split_whitespace().eq(value.split_whitespace())) {
            return;
        }
        let name = NAMES.iter().find(|it| it.0 == key).map_or("", |it| it.1);
        let line = match key {
            Key::Newpar => format!("# {name}"),
            _ => format!("# {name} = {}", value.replace(['\n', '\r'], " ").replace('\0', "_")),
        };
        let line = (Some(key), line.into());
        if let Some(old) = self.0.iter_mut().rfind(|line| line.0 == Some(key)) {
            *old = line;
        } else {
            let earlier = self.0.iter().rposition(|line| line.0.is_some_and(|other| other < key));
            self.0.insert(earlier.map_or(0, |index| index + 1), line);
        }
    }

    pub fn write(&self, out: &mut String) {
        self.0.iter().for_each(|(_, line)| out.extend([line, "\n"]));
    }
}
