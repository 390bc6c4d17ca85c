//! Constructions that bear on what a pronoun can refer to.

use super::{Words, hash};

/// Whether `$value` is the hash of one of the words.
macro_rules! is_one_of {
    ($value:expr, $($word:literal)+) => {
        const { [$($crate::sparse::hash($word)),+] }.contains(&$value)
    };
}
pub(crate) use is_one_of;

/// How a predicate gets its subject, from the most certain way to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Control {
    /// *Ann left.*
    Own,
    /// *Ann rose and left.*
    Coordination,
    /// *Ann wanted to leave.*
    Complement,
    /// *Ann rose, leaving her bag.*
    Adjunct,
}

/// The head of a predicate's subject, which it may share with a clause above it.
pub(crate) fn subject_of(words: &Words, mut predicate: u32) -> Option<(u32, Control)> {
    let (mut control, is_finite) =
        (Control::Own, is_one_of!(words[predicate].xpos, "VBD" "VBZ" "VBP"));
    for _ in 0..5 {
        let own = words.child(predicate, hash("nsubj"));
        if let Some(subject) = own.or_else(|| words.child(predicate, hash("nsubj:pass"))) {
            return Some((subject, control));
        }
        let (relation, parent) = (words[predicate].relation, words[predicate].parent?);
        if relation == hash("conj") {
            control = control.max(Control::Coordination);
        } else if relation == hash("xcomp") {
            control = control.max(Control::Complement);
            // In *asked him to go* the object goes. A finite verb never has an object for subject.
            let object = words.child(parent, hash("iobj")).or(words.child(parent, hash("obj")));
            if let Some(object) = object.filter(|_| !is_finite) {
                return Some((object, control));
            }
        } else if relation == hash("advcl") {
            control = Control::Adjunct;
        } else {
            return None;
        }
        predicate = parent;
    }
    None
}

/// The subject of the clause in which a word is an object, an oblique or the possessor of one.
pub(crate) fn clause_subject(words: &Words, head: u32) -> Option<(u32, Control)> {
    let is_possessor = words[head].relation == hash("nmod:poss");
    let argument = if is_possessor { words[head].parent? } else { head };
    is_one_of!(words[argument].relation, "obj" "iobj" "obl" "obl:agent")
        .then(|| subject_of(words, words[argument].parent?))?
}

/// The predicate of the clause or phrase that a word is in, if that comes before its main clause:
/// *locked*, for *she* in *Before she left, Ann locked up*.
pub(crate) fn fronted_before(words: &Words, head: u32) -> Option<u32> {
    std::iter::successors(Some(head), |&word| words[word].parent).take(5).find_map(|word| {
        let is_adjunct = is_one_of!(words[word].relation, "advcl" "obl");
        words[word].parent.filter(|&parent| is_adjunct && word < parent)
    })
}

/// Whether a word is an *it* in one of the patterns that refer to nothing before it: weather and
/// time, raising verbs and extraposition.
pub(crate) fn looks_pleonastic(words: &Words, head: u32) -> bool {
    let Some(parent) = words[head].parent.filter(|_| words[head].form == hash("it")) else {
        return false;
    };
    let predicate = words[words.child(parent, hash("xcomp")).unwrap_or(parent)].lemma;
    let is_weather = |lemma: u32| {
        is_one_of!(lemma, "rain" "snow" "hail" "sleet" "drizzle" "thunder" "rainy" "sunny" "cloudy"
            "windy" "foggy" "stormy" "late" "early" "time" "noon" "midnight" "night" "morning"
            "evening" "o'clock" "dusk" "dawn" "winter" "summer" "autumn")
    };
    let has_clause = words.children(parent).iter().take(16).any(|&child| {
        let mark = words.or_padding(words.child(child, hash("mark"))).form;
        child > parent
            && (is_one_of!(words[child].relation, "csubj" "csubj:pass" "ccomp")
                || is_one_of!(mark, "that" "as" "like"))
    });
    let takes_clause = words.child(parent, hash("cop")).is_some()
        || words[head].relation == hash("nsubj:pass")
        || is_one_of!(words[parent].lemma, "seem" "appear" "happen" "turn" "look" "follow" "sound");
    words[head].relation == hash("expl")
        || is_one_of!(words[head].relation, "nsubj" "nsubj:pass")
            && (is_weather(predicate)
                || is_weather(words[parent].lemma)
                || has_clause && takes_clause)
}
