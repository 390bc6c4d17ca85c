//! Documents of any size, for the benchmarks and the scaling test.

use corefgym::corpus::{Document, Mention, Sentence, Word};

/// The bundled sample, run together again and again until it has exactly this many mentions.
/// Every fifth mention belongs to one entity, and the rest keep those of their own copy.
pub fn document(mentions: usize) -> Document {
    let (parts, mut whole) = (corefgym::sample::train(), Document::default());
    for (paragraph, part) in (0..).zip(parts.iter().cycle()) {
        if whole.mentions.len() >= mentions {
            break;
        }
        let (offset, first_entity) = (whole.words.len() as u32, whole.mentions.len() as u32 + 1);
        whole.words.extend(
            part.words
                .iter()
                .map(|word| Word { parent: word.parent.map(|at| at + offset), ..word.clone() }),
        );
        whole.sentences.extend(part.sentences.iter().map(|Sentence { words, .. }| Sentence {
            paragraph,
            ..Sentence::new(words.start + offset..words.end + offset)
        }));
        whole.mentions.extend(part.mentions.iter().map(|old| Mention {
            entity: first_entity + old.entity,
            ..Mention::new(old.start + offset..old.end + offset, old.head + offset)
        }));
    }
    whole.mentions.truncate(mentions);
    whole.mentions.iter_mut().step_by(5).for_each(|mention| mention.entity = 0);
    whole
}
