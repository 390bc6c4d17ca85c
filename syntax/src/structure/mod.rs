//! The structure of a text: its markup, speakers, headings and broken words.
//!
//! Each pass marks up a [`Layout`]. What stays visible becomes the [`Prose`] that is tokenized.

mod email;
mod headings;
mod hyphenation;
mod markdown;
mod prose;
mod transcript;

use std::collections::BTreeMap;
use std::ops::Range;

use corefgym_corpus::Sentence;

pub(crate) use self::prose::Prose;
use crate::Text;

/// The part that a sentence plays in its text. CoNLL-U has it as the comment `# role = heading`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Running text.
    Body,
    /// A title.
    Heading,
    /// The name of a speaker, as before a line of a transcript.
    Speaker,
    /// A note about the text that the text does not refer to: a dateline, a chapter's number or an
    /// email's header.
    Metadata,
}

impl Role {
    const NAMES: [(Self, &str); 3] =
        [(Self::Heading, "heading"), (Self::Speaker, "speaker"), (Self::Metadata, "metadata")];

    /// The role of a sentence from [`Parser::parse`](crate::Parser::parse).
    pub fn of(sentence: &Sentence) -> Self {
        let name = sentence.comment("role");
        Self::NAMES.iter().find(|it| Some(it.1) == name).map_or(Self::Body, |it| it.0)
    }

    fn comment(self) -> String {
        let name = Self::NAMES.iter().find(|it| it.0 == self);
        name.map(|(_, name)| format!("# role = {name}\n")).unwrap_or_default()
    }
}

/// Takes the place of each byte that is not to be read.
const HIDDEN: char = '\0';

/// What has been found in a text so far. Positions are bytes of the untouched text.
struct Layout {
    /// The text, with hidden bytes and inline code overwritten.
    visible: String,
    /// Where a paragraph must start, and the role of the text from there to the next such place.
    blocks: BTreeMap<usize, Role>,
    /// Where the speaker changes, and to whom.
    speakers: BTreeMap<usize, Option<String>>,
    /// The spans of inline code, in order.
    code: Vec<Range<usize>>,
}

impl Layout {
    fn of(text: &Text) -> Self {
        let mut layout = Self {
            visible: text.content.replace(HIDDEN, " ").replace("\r\n", " \n").replace('\r', "\n"),
            blocks: BTreeMap::new(),
            speakers: BTreeMap::new(),
            code: Vec::new(),
        };
        let source = layout.visible.clone();
        markdown::mark(&mut layout, &source, text.markdown);
        if text.speakers.is_empty() {
            email::mark(&mut layout, &source);
            transcript::mark(&mut layout);
        }
        for (bytes, name) in &text.speakers {
            layout.speakers.extend([(bytes.start, Some(name.clone())), (bytes.end, None)]);
        }
        headings::mark(&mut layout);
        hyphenation::mark(&mut layout);
        layout
    }

    /// Hides some bytes, apart from their line ends.
    fn hide(&mut self, bytes: Range<usize>) {
        let hide = |byte| if byte == b'\n' { '\n' } else { HIDDEN };
        let hidden: String = self.visible[bytes.clone()].bytes().map(hide).collect();
        self.visible.replace_range(bytes, &hidden);
    }

    fn start_paragraph(&mut self, at: usize) {
        self.blocks.entry(at).or_insert(Role::Body);
    }

    /// Makes some bytes a paragraph of their own.
    fn set_apart(&mut self, bytes: Range<usize>, role: Role) {
        self.blocks.insert(bytes.start, role);
        self.start_paragraph(bytes.end);
    }

    /// Starts a speaker's turn at a `label`, of which only the `name` stays visible.
    fn start_turn(&mut self, label: Range<usize>, name: Range<usize>) -> String {
        let speaker = words(&self.visible[name.clone()]).collect::<Vec<_>>().join(" ");
        self.hide(label.start..name.start);
        self.hide(name.end..label.end);
        self.set_apart(name.clone(), Role::Speaker);
        self.speakers.insert(name.start, Some(speaker.clone()));
        speaker
    }

    fn role_at(&self, at: usize) -> Role {
        self.blocks.range(..=at).next_back().map_or(Role::Body, |(_, &role)| role)
    }

    fn speaker_at(&self, at: usize) -> Option<&str> {
        self.speakers.range(..=at).next_back()?.1.as_deref()
    }

    /// Whether a paragraph or a turn starts within some bytes.
    fn breaks_in(&self, bytes: Range<usize>) -> bool {
        self.blocks.range(bytes.clone()).next().is_some()
            || self.speakers.range(bytes).next().is_some()
    }
}

fn is_blank(c: char) -> bool {
    crate::tokenizer::is_blank(c)
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> + Clone {
    text.split(is_blank).filter(|word| !word.is_empty())
}

/// Whether a list of words in lowercase, with spaces between them, has a word.
fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|entry| entry.eq_ignore_ascii_case(word))
}

/// Each line of a text, without the blanks around it.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').map(|line| line.trim_matches(is_blank))
}

/// The bytes of `whole` that a slice of it covers.
fn bytes_of(part: &str, whole: &str) -> Range<usize> {
    let start = part.as_ptr() as usize - whole.as_ptr() as usize;
    start..start + part.len()
}

fn ends_sentence(line: &str) -> bool {
    let closes = |c| is_blank(c) || "\"'”’)]".contains(c);
    line.trim_end_matches(closes).ends_with(['.', '!', '?', '…'])
}

/// Whether some words could be a person's name: a few capitalised words, or one user name.
fn is_name(text: &str) -> bool {
    const PARTICLES: &str = "al bin da de del der di du la le of van von";
    let is_spelled =
        |word: &str| word.chars().all(|c| c.is_alphanumeric() || ".-_'’@#".contains(c));
    let is_capitalised =
        |word: &str| !word.starts_with(char::is_lowercase) || listed(PARTICLES, word);
    let count = words(text).take(5).count();
    (1..=4).contains(&count)
        && text.trim_start_matches(|c| is_blank(c) || c == '@').starts_with(char::is_alphabetic)
        && words(text).all(|word| is_spelled(word) && (count == 1 || is_capitalised(word)))
}
