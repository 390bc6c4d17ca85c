//! The grammatical and semantic categories that a mention's properties take.

/// How two mentions compare on a category that may be unknown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Agreement {
    /// The paper's I.
    Incompatible,
    /// The paper's NA: one side does not say.
    Unknown,
    /// The paper's C.
    Compatible,
}

impl Agreement {
    /// Compares two sets of possible values, given as bits.
    #[inline]
    fn of_possible(a: u8, b: u8) -> Self {
        let (possible, certain) = (a & b != 0, (a == b) & (a & (a - 1) == 0));
        match u8::from(possible) + u8::from(certain) {
            0 => Self::Incompatible,
            1 => Self::Unknown,
            _ => Self::Compatible,
        }
    }
}

/// Which of *he*, *she* and *it* a mention may be called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Gender {
    /// *He*.
    Masculine = 0b001,
    /// *She*.
    Feminine = 0b010,
    /// *It*.
    Neuter = 0b100,
    /// A person of unknown gender.
    Either = 0b011,
    /// Any of them.
    Unknown = 0b111,
}

impl Gender {
    /// Compatible if both are the same one of the three genders; incompatible if they cannot be.
    #[inline]
    pub fn agreement(self, other: Self) -> Agreement {
        Agreement::of_possible(self as u8, other as u8)
    }
}

/// Grammatical number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    /// One.
    Singular = 0b01,
    /// Several.
    Plural = 0b10,
    /// Either, as with *you* or *the team*.
    Unknown = 0b11,
}

impl Number {
    /// Compatible or incompatible if both are known.
    #[inline]
    pub fn agreement(self, other: Self) -> Agreement {
        Agreement::of_possible(self as u8, other as u8)
    }
}

/// Whether a mention refers to a person or an animal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Animacy {
    /// A person or an animal.
    Animate = 0b01,
    /// Anything else.
    Inanimate = 0b10,
    /// Either, as with *they* or an organisation.
    Unknown = 0b11,
}

impl Animacy {
    /// Compatible or incompatible if both are known.
    #[inline]
    pub fn agreement(self, other: Self) -> Agreement {
        Agreement::of_possible(self as u8, other as u8)
    }
}

/// The kind of thing that a mention refers to, judged from its words alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SemanticType {
    /// One or more people.
    Person,
    /// A company, an institution or another group.
    Organization,
    /// A place.
    Location,
    /// A date, a time or a period.
    Date,
    /// A sum of money.
    Money,
    /// A percentage.
    Percent,
    /// A bare number.
    Number,
    /// An animal.
    Animal,
    /// A physical thing or substance.
    Object,
    /// An act or event, or a clause.
    Event,
    /// Any other known noun.
    Abstract,
    /// A word that says nothing of its type.
    Unknown,
}

/// The part that a word or phrase plays in its clause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Role {
    /// `nsubj`, `csubj` or `expl`.
    Subject,
    /// `obj` or `iobj`.
    Object,
    /// `obl`: the object of a verb's preposition.
    Oblique,
    /// `nmod:poss`.
    Possessor,
    /// Any other `nmod`: the object of a noun's preposition.
    NounModifier,
    /// `compound`.
    Compound,
    /// `appos`.
    Apposition,
    /// The complement of a copula.
    Predicate,
    /// `conj`.
    Conjunct,
    /// `vocative`.
    Vocative,
    /// Anything else.
    Other,
}

/// The form of a mention, as `PairType` sees it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// Headed by a proper noun.
    Name,
    /// A pronoun.
    Pronoun,
    /// With *the*, a demonstrative or a possessor.
    Definite,
    /// Anything else.
    Indefinite,
}

/// The forms of one pronoun: *he*, *him*, *his* and *himself* are all [`He`](Self::He).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Pronoun {
    /// First person singular.
    I,
    /// First person plural.
    We,
    /// Second person.
    You,
    /// Third person masculine.
    He,
    /// Third person feminine.
    She,
    /// Third person neuter.
    It,
    /// Third person plural.
    They,
    /// *This* or *that*, standing alone.
    This,
    /// *These* or *those*, standing alone.
    These,
    /// *Here* or *there*.
    There,
}

impl Pronoun {
    /// The family of a lower-cased word that heads a mention.
    pub(super) fn of(word: &str, upos: &str) -> Option<Self> {
        Some(match (word, upos) {
            (_, "NOUN" | "PROPN" | "NUM" | "VERB" | "AUX") => return None,
            ("i" | "me" | "my" | "mine" | "myself", _) => Self::I,
            ("we" | "us" | "our" | "ours" | "ourselves", _) | ("'s" | "’s", "PRON") => Self::We,
            ("you" | "your" | "yours" | "yourself" | "yourselves", _) => Self::You,
            ("thou" | "thee" | "thy" | "thine" | "ye" | "ya" | "u", _) => Self::You,
            ("he" | "him" | "his" | "himself", _) => Self::He,
            ("she" | "her" | "hers" | "herself", _) => Self::She,
            ("it" | "its" | "itself", _) => Self::It,
            ("they" | "them" | "their" | "theirs" | "themselves" | "'em" | "em", _) => Self::They,
            ("this" | "that", _) => Self::This,
            ("these" | "those", _) => Self::These,
            ("here" | "there", _) => Self::There,
            _ => return None,
        })
    }

    /// The grammatical person: 1, 2 or 3.
    pub fn person(self) -> u8 {
        match self {
            Self::I | Self::We => 1,
            Self::You => 2,
            _ => 3,
        }
    }
}

/// Whom a first- or second-person pronoun stands for. The numbers identify voices: the narrator,
/// a named speaker or the source of a quotation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Participant {
    /// This voice: its own *I*, or a *you* addressed to it.
    Voice(u32),
    /// The *we* of this voice.
    Group(u32),
    /// The *you* of this voice, when no addressee is known.
    Audience(u32),
}
