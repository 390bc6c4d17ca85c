//! The visible part of a text, and the way back from its words to the original.

use corefgym_corpus::Sentence;

use super::{HIDDEN, Layout, Role, bytes_of, words};
use crate::{ParsedText, Text};

/// A text without its markup, and with a blank line wherever a paragraph must start.
pub(crate) struct Prose {
    pub text: String,
    /// Where each unbroken run starts: here, and in the original.
    runs: Vec<(usize, usize)>,
    layout: Layout,
}

impl Prose {
    pub fn of(original: &Text) -> Self {
        let layout = Layout::of(original);
        let mut breaks =
            Vec::from_iter(layout.blocks.keys().chain(layout.speakers.keys()).copied());
        breaks.push(layout.visible.len());
        breaks.sort_unstable();
        let (mut text, mut runs, mut start) = (String::new(), Vec::new(), 0);
        for end in breaks {
            for run in layout.visible[start..end].split(HIDDEN).filter(|run| !run.is_empty()) {
                runs.push((text.len(), bytes_of(run, &layout.visible).start));
                text += run;
            }
            text += "\n\n";
            start = end;
        }
        Self { text, runs, layout }
    }

    /// The byte of the original that a visible byte of the prose came from.
    pub fn original(&self, at: usize) -> usize {
        let (start, original) = self.runs[self.runs.partition_point(|run| run.0 <= at) - 1];
        original + at - start
    }

    /// Moves the offsets of the prose's words to the original, and gives each sentence its speaker
    /// and role.
    pub fn restore_structure(&self, parsed: &mut ParsedText) {
        for bytes in &mut parsed.offsets {
            *bytes = self.original(bytes.start)..self.original(bytes.end - 1) + 1;
        }
        for sentence in &mut parsed.document.sentences {
            let start = parsed.offsets[sentence.words.start as usize].start;
            sentence.speaker = self.layout.speaker_at(start).map(Into::into);
            sentence.comments = self.layout.role_at(start).comment();
        }
        // A name is one phrase, whatever stops it has.
        parsed.document.sentences.dedup_by(|next: &mut Sentence, name| {
            let continues = name.paragraph == next.paragraph && Role::of(name) == Role::Speaker;
            name.words.end = if continues { next.words.end } else { name.words.end };
            continues
        });
    }

    /// Gives the words that stood for inline code their own spelling, once they are parsed.
    pub fn restore_code(&self, parsed: &mut ParsedText, original: &str) {
        for code in &self.layout.code {
            let at = parsed.offsets.partition_point(|word| word.end <= code.start);
            // The code may since have been hidden, and one word may hold several spans of it.
            let is_new = |word: &&std::ops::Range<usize>| word.start <= code.start;
            let Some(bytes) = parsed.offsets.get(at).filter(is_new) else { continue };
            let word = &mut parsed.document.words[at];
            if !word.form.contains('`') {
                word.form = Vec::from_iter(words(&original[bytes.clone()])).join(" ").into();
                word.lemma = word.form.clone();
            }
        }
    }
}
