//! The CoNLL-2012 writer, which makes OntoNotes' 12 columns.

use std::fmt::Write as _;
use std::io;

use crate::formats::brackets::Piece;
use crate::formats::placement::{Stretch, place, take_at};
use crate::{Document, Losses, Node};

pub(crate) fn write(
    document: &Document,
    out: &mut impl io::Write,
    losses: &mut Losses,
) -> io::Result<()> {
    let with_words = document.mentions.iter().enumerate().filter(|(_, it)| it.start < it.end);
    let stretches = with_words.map(|(index, mention)| Stretch {
        mention: index,
        entity: mention.entity,
        piece: Piece::WHOLE,
        nodes: Node::word(mention.start)..=Node::word(mention.end - 1),
    });
    let placed = place(stretches.collect(), losses);
    let mut placed = placed.as_slice();
    let (id, part) =
        (document.id.replace(['\n', '\r'], " ").replace('\0', "_"), document.part.unwrap_or(0));
    let first_column = id.replace(|it: char| it.is_whitespace() || it == '#', "_");
    let first_column = losses.cell(&first_column, |_| false);
    let mut text = format!("#begin document ({id}); part {part:03}\n");
    for sentence in document.sentences_or_whole().iter().filter(|it| !it.words.is_empty()) {
        let speaker = losses.cell(sentence.speaker.as_deref().unwrap_or("-"), char::is_whitespace);
        for (number, index) in sentence.words.clone().enumerate() {
            let word = &document.words[index as usize];
            let form = losses.cell(&word.form, char::is_whitespace);
            let tag = losses
                .cell(if word.xpos.is_empty() { "-" } else { &word.xpos }, char::is_whitespace);
            let _ = write!(
                text,
                "{first_column}\t{part}\t{number}\t{form}\t{tag}\t*\t-\t-\t-\t{speaker}\t*\t"
            );
            let brackets = take_at(Node::word(index), &mut placed);
            for (count, bracket) in brackets.iter().enumerate() {
                let mark = |present, mark| if present { mark } else { "" };
                let (open, close) = (mark(bracket.opens, "("), mark(bracket.closes, ")"));
                let _ =
                    write!(text, "{}{open}{}{close}", mark(count > 0, "|"), bracket.stretch.entity);
            }
            text.push_str(if brackets.is_empty() { "-\n" } else { "\n" });
        }
        text.push('\n');
    }
    writeln!(out, "{text}#end document")
}
