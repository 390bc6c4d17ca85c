//! Who utters each mention: the narrator, a named speaker, or the source of a quotation.

use std::ops::Range;

use corefgym_corpus::Document;

use super::constructions::Headed;
use super::ids::Interner;
use super::tokens::Token;
use super::vocabulary::is_speech_verb;
use super::{Participant, Pronoun, Properties};

/// How far outside its quotation marks a verb of speech is looked for, in words.
const ATTRIBUTION_REACH: usize = 12;

/// The words between each pair of quotation marks. An open quotation ends with its paragraph.
fn quotations(tokens: &[Token], paragraph: impl Fn(usize) -> u32) -> Vec<Range<usize>> {
    let (mut quotations, mut open) = (Vec::new(), None);
    for (at, token) in tokens.iter().enumerate() {
        if let Some((start, _)) = open.take_if(|(start, _)| paragraph(*start - 1) != paragraph(at))
        {
            quotations.push(start..at);
        }
        let (double, opens, closes) = match token.form {
            "“" | "``" | "«" => (true, true, false),
            "”" | "''" | "»" => (true, false, true),
            "\"" => (true, token.xpos != "''", true),
            "‘" | "’" | "'" | "`" if token.upos == "PUNCT" => {
                (false, token.xpos == "``", token.xpos != "``")
            }
            _ => continue,
        };
        match open {
            None if opens => open = Some((at + 1, double)),
            Some((start, kind)) if closes && kind == double => {
                quotations.push(start..at);
                open = None;
            }
            _ => {}
        }
    }
    quotations.extend(open.map(|(start, _)| start..tokens.len()));
    quotations
}

/// The subject of the nearest verb of speech that shares a sentence with the quotation's edge.
fn source(tokens: &[Token], quotation: &Range<usize>, quoted: &[Option<u32>]) -> Option<u32> {
    let (first, last) = (quotation.start - 1, quotation.end - 1);
    let around = (1..=ATTRIBUTION_REACH)
        .flat_map(|step| [(last, Some(last + step)), (first, first.checked_sub(step))]);
    around.into_iter().find_map(|(edge, at)| {
        let verb = tokens.get(at?).filter(|verb| verb.sentence == tokens[edge].sentence)?;
        let reports = quoted[at?].is_none() && verb.upos == "VERB" && is_speech_verb(&verb.lemma);
        verb.subject.filter(|_| reports)
    })
}

/// Sets `voice`, `quoted`, `quoted_speaker` and `participant`. A named speaker's voice is the id
/// of the lower-cased name, so that mentions of the name can be found. Returns the quotations.
pub(super) fn attribute(
    document: &Document,
    tokens: &[Token],
    headed: &Headed,
    strings: &mut Interner,
    mentions: &mut [Properties],
) -> Vec<Range<u32>> {
    let sentence = |word: usize| &document.sentences[tokens[word].sentence as usize];
    let quotations = quotations(tokens, |word| sentence(word).paragraph);
    let mut quoted = vec![None; tokens.len()];
    for (index, quotation) in (0..).zip(&quotations) {
        quoted[quotation.clone()].fill(Some(index));
    }
    // A quotation without a source of its own continues the one before it in its paragraph.
    let mut sources: Vec<(u32, Option<u32>)> = Vec::new();
    for quotation in &quotations {
        let paragraph = sentence(quotation.start - 1).paragraph;
        let own = source(tokens, quotation, &quoted).and_then(|word| headed.widest(word));
        let continued = sources.last().filter(|before| before.0 == paragraph).and_then(|it| it.1);
        sources.push((paragraph, own.or(continued)));
    }

    for mention in mentions {
        let head = mention.span.head as usize;
        let mut named = |name: Option<&str>| name.map(|name| strings.id(&name.to_lowercase()));
        let mut addressee = named(sentence(head).addressee.as_deref());
        let speaker = named(sentence(head).speaker.as_deref());
        mention.voice = speaker.unwrap_or_else(|| strings.id("#narrator"));
        if let Some(quotation) = quoted[head] {
            let (paragraph, source) = sources[quotation as usize];
            (mention.quoted, mention.quoted_speaker, addressee) = (true, source, None);
            mention.voice = strings.id(&match source {
                Some(source) => format!("#mention {source}"),
                None => format!("#paragraph {paragraph}"),
            });
        }
        mention.participant = match mention.pronoun {
            Some(Pronoun::I) => Some(Participant::Voice(mention.voice)),
            Some(Pronoun::We) => Some(Participant::Group(mention.voice)),
            Some(Pronoun::You) => {
                Some(addressee.map_or(Participant::Audience(mention.voice), Participant::Voice))
            }
            _ => None,
        };
    }
    quotations.into_iter().map(|words| words.start as u32..words.end as u32).collect()
}
