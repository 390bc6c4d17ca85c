//! A table of the document's words, filled in a few linear passes, so that no later rule has to
//! search a sentence or walk a tree.

use corefgym_corpus::Document;

use super::Role;
use super::vocabulary::is_hedge;
use crate::FeatureError;
use crate::error::locate;

/// A word is read no further than this many bytes, as every mention around it makes copies.
const LONGEST_WORD: usize = 500;

/// A word, with what its dependents say about it.
#[derive(Debug)]
pub(super) struct Token<'a> {
    pub form: &'a str,
    /// The form in lower case.
    pub word: String,
    /// In lower case; the form, where the document gives no lemma.
    pub lemma: String,
    pub upos: &'a str,
    pub xpos: &'a str,
    /// The dependency relation without its subtype.
    pub relation: &'a str,
    pub parent: Option<u32>,
    pub sentence: u32,
    pub role: Role,
    /// For a conjunct or an appositive, the role of the phrase that it continues.
    pub phrase_role: Role,
    /// Its own subject, or the one that it shares with the verb that it continues.
    pub subject: Option<u32>,
    pub object: Option<u32>,
    pub preposition: Option<u32>,
    pub copula: bool,
    /// Whether a number modifies it.
    pub counted: bool,
    /// Whether it is negated, or only said to be possible.
    pub hedged: bool,
    /// One past the last word of the clause that it heads, without coordinated clauses.
    pub clause_end: u32,
}

impl Token<'_> {
    pub fn is_content(&self) -> bool {
        matches!(self.upos, "NOUN" | "PROPN" | "ADJ" | "VERB" | "ADV" | "NUM" | "SYM" | "X")
    }

    pub fn is_capitalised(&self) -> bool {
        self.form.starts_with(char::is_uppercase)
    }

    pub fn is_acronym(&self) -> bool {
        let letters = || self.form.chars().filter(|&letter| letter != '.');
        letters().all(char::is_uppercase) && (2..=6).contains(&letters().count())
    }
}

fn cut(word: &str) -> &str {
    &word[..word.floor_char_boundary(LONGEST_WORD)]
}

fn role(deprel: &str, relation: &str) -> Role {
    match relation {
        "nsubj" | "csubj" | "expl" => Role::Subject,
        "obj" | "iobj" => Role::Object,
        "obl" => Role::Oblique,
        "nmod" if deprel == "nmod:poss" => Role::Possessor,
        "nmod" => Role::NounModifier,
        "compound" => Role::Compound,
        "appos" => Role::Apposition,
        "conj" => Role::Conjunct,
        "vocative" => Role::Vocative,
        _ => Role::Other,
    }
}

pub(super) fn tokens(document: &Document) -> Result<Vec<Token<'_>>, FeatureError> {
    let mut tokens = Vec::with_capacity(document.words.len());
    let malformed = |word| FeatureError::MalformedDocument { document: locate(document), word };
    for (sentence, words) in (0..).zip(document.sentences.iter().map(|sentence| &sentence.words)) {
        for at in words.clone() {
            let word = document.words.get(at as usize).ok_or_else(|| malformed(at))?;
            if at as usize != tokens.len() || word.parent.is_some_and(|up| !words.contains(&up)) {
                return Err(malformed(at));
            }
            if word.upos.is_empty() || word.deprel.is_empty() && !word.unlabelled_root {
                return Err(FeatureError::NoSyntax { document: locate(document), sentence });
            }
            let relation = word.deprel.split(':').next().unwrap_or_default();
            let role = role(&word.deprel, relation);
            let form = cut(&word.form);
            let lemma = if word.lemma.is_empty() { form } else { cut(&word.lemma) };
            tokens.push(Token {
                form,
                word: form.to_lowercase(),
                lemma: lemma.to_lowercase(),
                upos: &word.upos,
                xpos: &word.xpos,
                relation,
                parent: word.parent,
                sentence,
                role,
                phrase_role: role,
                subject: None,
                object: None,
                preposition: None,
                copula: false,
                counted: false,
                hedged: false,
                clause_end: at + 1,
            });
        }
    }
    if tokens.len() != document.words.len() {
        return Err(malformed(tokens.len() as u32));
    }
    note_dependents(&mut tokens);
    inherit(&mut tokens);
    Ok(tokens)
}

/// Runs right to left, so that a word's `clause_end` is final before its parent reads it, and the
/// first of several like dependents is the one kept.
fn note_dependents(tokens: &mut [Token]) {
    for at in (0..tokens.len() as u32).rev() {
        let Token { parent: Some(parent), relation, clause_end, ref lemma, .. } =
            tokens[at as usize]
        else {
            continue;
        };
        let hedge = is_hedge(lemma) && matches!(relation, "advmod" | "aux" | "det");
        let parent = &mut tokens[parent as usize];
        match relation {
            "nsubj" => parent.subject = Some(at),
            "obj" => parent.object = Some(at),
            "case" => parent.preposition = Some(at),
            "cop" => parent.copula = true,
            "nummod" => parent.counted = true,
            _ => parent.hedged |= hedge,
        }
        if !matches!(relation, "conj" | "parataxis") {
            parent.clause_end = parent.clause_end.max(clause_end);
        }
    }
}

/// Passes roles and subjects down the relations that point left, where the parent is final.
fn inherit(tokens: &mut [Token]) {
    for at in 0..tokens.len() {
        let (before, [token, ..]) = tokens.split_at_mut(at) else { continue };
        if token.copula {
            (token.role, token.phrase_role) = (Role::Predicate, Role::Predicate);
        }
        let Some(parent) = token.parent.and_then(|parent| before.get(parent as usize)) else {
            continue;
        };
        if matches!(token.role, Role::Conjunct | Role::Apposition) {
            token.phrase_role = parent.phrase_role;
        }
        token.subject = token.subject.or(match token.relation {
            "conj" => parent.subject,
            "xcomp" => parent.object.or(parent.subject),
            "acl" => token.parent,
            _ => None,
        });
    }
}
