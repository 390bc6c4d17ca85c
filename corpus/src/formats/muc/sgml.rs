//! The tags of MUC's SGML. It is not XML: `<p>` is never closed, and `&` and `<` may be bare.

pub(super) enum Item<'a> {
    Text(&'a str),
    Tag(Tag<'a>),
}

#[derive(Clone, Copy)]
pub(super) struct Tag<'a> {
    /// With the slash, if it is an end tag.
    pub name: &'a str,
    attributes: &'a str,
}

/// The tags of a file and the text between them, each with its line.
pub(super) struct Items<'a> {
    rest: &'a str,
    line: usize,
}

impl<'a> Items<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { rest: text, line: 1 }
    }
}

impl<'a> Iterator for Items<'a> {
    type Item = (usize, Item<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let bytes = self.rest.as_bytes();
        let tag_length = tag_length(bytes);
        let text_length = memchr::memchr(b'<', bytes.get(1..)?).map_or(bytes.len(), |at| at + 1);
        let (taken, rest) = self.rest.split_at(tag_length.unwrap_or(text_length));
        let line = self.line;
        self.line += memchr::memchr_iter(b'\n', taken.as_bytes()).count();
        self.rest = rest;
        if tag_length.is_none() {
            return Some((line, Item::Text(taken)));
        }
        let inside = &taken[1..taken.len() - 1];
        let (name, attributes) = inside.split_once(char::is_whitespace).unwrap_or((inside, ""));
        Some((line, Item::Tag(Tag { name, attributes })))
    }
}

/// Spells out `&amp;`, `&lt;` and `&gt;`, in any letter case. Every other `&` is text.
pub(super) fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (name, character) = [("amp;", '&'), ("lt;", '<'), ("gt;", '>')]
            .into_iter()
            .find(|(name, _)| {
                piece.get(..name.len()).is_some_and(|it| it.eq_ignore_ascii_case(name))
            })
            .unwrap_or(("", '&'));
        plain.push(character);
        plain.push_str(&piece[name.len()..]);
    }
    plain
}

/// The length of the tag that `bytes` starts with, if it does.
fn tag_length(bytes: &[u8]) -> Option<usize> {
    let [b'<', b'a'..=b'z' | b'A'..=b'Z' | b'/' | b'!' | b'?', ..] = bytes else { return None };
    let inside = &bytes[..memchr::memchr(b'<', &bytes[1..]).map_or(bytes.len(), |at| at + 1)];
    let mut quoted = false;
    let end = inside.iter().position(|&byte| {
        quoted ^= byte == b'"';
        byte == b'>' && !quoted
    });
    // MUC has MIN values with a stray quotation mark in them.
    end.or_else(|| memchr::memchr(b'>', inside)).map(|end| end + 1)
}

impl<'a> Tag<'a> {
    pub fn is(self, name: &str) -> bool {
        self.name.eq_ignore_ascii_case(name)
    }

    pub fn attribute(self, wanted: &str) -> Option<&'a str> {
        let mut rest = self.attributes;
        loop {
            let (before, after) = rest.split_once('=')?;
            let after = after.trim_start();
            let (value, after) = match after.chars().next()? {
                quote @ ('"' | '\'') => after[1..].split_once(quote)?,
                _ => after.split_once(char::is_whitespace).unwrap_or((after, "")),
            };
            if before.split_whitespace().next_back()?.eq_ignore_ascii_case(wanted) {
                return Some(value);
            }
            rest = after;
        }
    }
}
