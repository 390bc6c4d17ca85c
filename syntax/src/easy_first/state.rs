//! The list of unattached words, and the actions that shorten it.

use smallvec::SmallVec;

use crate::atom::Atom;
use crate::learner::Outcome;
use crate::lexeme::Lexeme;
use crate::tagger::Tagging;
use crate::tagset::{Kind, Relation, Role, Tag};

/// The most distinct links that a word remembers, which bounds the cost of a pair's features.
const MAX_LINKS: usize = 8;

/// A tagged word. The Greek letters are those of the feature templates.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    /// κ: the place in the sentence.
    pub index: usize,
    /// α
    pub word: Atom,
    /// β
    pub cluster: Atom,
    /// The first 6 bits of β.
    pub branch: Atom,
    /// ω
    pub prefix: Atom,
    pub suffix: Atom,
    pub shape: Atom,
    /// ρ
    pub pos: Atom,
    /// ϱ
    pub coarse: Atom,
    /// τ: ρ, with the word if it is a preposition, a wh-word or punctuation.
    pub tag: Atom,
    pub upos: Atom,
    /// Both tags, with the tagger's second choice if it was in doubt.
    pub doubt: Atom,
    pub kind: Kind,
    pub tag_number: usize,
    /// How many verbs and punctuation marks come before.
    pub verbs: usize,
    pub marks: usize,
}

pub static NO_TOKEN: Token = Token {
    index: usize::MAX,
    word: Atom::NULL,
    cluster: Atom::NULL,
    branch: Atom::NULL,
    prefix: Atom::NULL,
    suffix: Atom::NULL,
    shape: Atom::NULL,
    pos: Atom::NULL,
    coarse: Atom::NULL,
    tag: Atom::NULL,
    upos: Atom::NULL,
    doubt: Atom::NULL,
    kind: Kind::Other,
    tag_number: 0,
    verbs: 0,
    marks: 0,
};

impl Token {
    pub fn all(words: &[Lexeme], taggings: &[Tagging], tags: &[Tag]) -> Vec<Self> {
        let (mut verbs, mut marks) = (0, 0);
        let token = |(index, (word, tagging)): (usize, (&Lexeme, &Tagging))| {
            let (tag, runner_up) = (&tags[tagging.tag], &tags[tagging.runner_up]);
            let lexical = matches!(tag.kind, Kind::Preposition | Kind::WhWord) || word.punctuation;
            let token = Self {
                index,
                word: word.word,
                cluster: word.cluster,
                branch: word.branches[1],
                prefix: word.prefixes[2],
                suffix: word.suffixes[2],
                shape: word.shape,
                pos: tag.fine,
                coarse: tag.coarse,
                tag: if lexical { tag.fine & word.word } else { tag.fine },
                upos: tag.universal,
                doubt: tag.fine & tag.universal & runner_up.fine & runner_up.universal,
                kind: tag.kind,
                tag_number: tagging.tag,
                verbs,
                marks,
            };
            verbs += usize::from(tag.kind == Kind::Verb);
            marks += usize::from(word.punctuation);
            token
        };
        words.iter().zip(taggings).enumerate().map(token).collect()
    }

    pub fn exists(&self) -> bool {
        self.index != NO_TOKEN.index
    }
}

/// A word's dependents on one side.
#[derive(Clone, Copy, Debug)]
pub struct Side<'a> {
    /// ε on the left and ξ on the right: the outermost child.
    pub child: &'a Token,
    /// That child's relation.
    pub relation: Atom,
    /// The set of all the children's relations.
    pub relations: Atom,
    seen: u128,
    /// The outermost word of the subtree.
    pub edge: &'a Token,
}

/// An unattached word, with a summary of the subtree that it has collected.
#[derive(Clone, Debug)]
pub struct Node<'a> {
    pub token: &'a Token,
    pub left: Side<'a>,
    pub right: Side<'a>,
    /// δ
    pub links: SmallVec<Atom, MAX_LINKS>,
    /// σ: the determiner or possessor.
    pub determiner: &'a Token,
    /// The `case` or `mark` dependent.
    pub marker: &'a Token,
    /// The `cc` dependent.
    pub conjunction: &'a Token,
    /// The wh-word that is an `advmod` dependent.
    pub wh_adverb: &'a Token,
    /// Whether "too" or "enough" is a dependent.
    pub graded: bool,
    /// Whether the word is a wh-pronoun, or a phrase that holds one.
    relative: bool,
    /// The links that show what kind of phrase this is: subject, auxiliary, marker, conjunction.
    clause: usize,
    /// The tag, the marker and `clause`: a phrase's category, as a constituency parser would see it.
    pub phrase: Atom,
}

impl std::ops::Deref for Node<'_> {
    type Target = Token;

    fn deref(&self) -> &Token {
        self.token
    }
}

impl<'a> Node<'a> {
    pub fn new(token: &'a Token) -> Self {
        let (relation, relations) = (Atom::NULL, Atom::NULL);
        let side = Side { child: &NO_TOKEN, relation, relations, seen: 0, edge: token };
        Self {
            token,
            left: side,
            right: side,
            links: SmallVec::new(),
            determiner: &NO_TOKEN,
            marker: &NO_TOKEN,
            conjunction: &NO_TOKEN,
            wh_adverb: &NO_TOKEN,
            graded: false,
            relative: token.kind == Kind::WhWord,
            clause: 0,
            phrase: token.tag,
        }
    }

    pub fn adopt(&mut self, child: &Self, number: usize, relation: &Relation) {
        let leftward = child.index < self.index;
        let (side, edge) = match leftward {
            true => (&mut self.left, child.left.edge),
            false => (&mut self.right, child.right.edge),
        };
        (side.child, side.relation, side.edge) = (child.token, relation.atom, edge);
        if side.seen >> number & 1 == 0 {
            side.seen |= 1 << number;
            side.relations.join(relation.atom);
        }

        let detail = match relation.role {
            Role::Marker | Role::Punctuation => child.word,
            Role::Argument => child.marker.word,
            Role::Subject if child.word == const { Atom::of("it") } => child.word,
            Role::Adverb => child.cluster,
            _ => Atom::NULL,
        };
        self.link(relation.atom & Atom::number(leftward.into()) & detail);
        match relation.role {
            Role::Marker => self.marker = child.token,
            Role::Conjunction => self.conjunction = child.token,
            Role::Determiner | Role::Possessor => self.determiner = child.token,
            Role::Adverb if child.kind == Kind::WhWord => self.wh_adverb = child.token,
            _ => {}
        }
        let carries = matches!(
            relation.role,
            Role::Subject | Role::Argument | Role::Possessor | Role::Determiner
        );
        if carries && child.relative && leftward {
            self.relative = true;
            self.link(const { Atom::of("relative") });
        }
        self.graded |= const { [Atom::of("too"), Atom::of("enough")] }.contains(&child.word);

        self.clause |= match relation.role {
            Role::Subject => 1,
            Role::Auxiliary if self.kind != Kind::Verb => 2,
            Role::Auxiliary => 4,
            Role::Conjunction => 8,
            _ => 0,
        } | usize::from(self.relative || self.wh_adverb.exists()) << 4;
        if self.clause != 0 || self.marker.exists() {
            self.phrase = self.tag & self.marker.pos & self.marker.upos & Atom::number(self.clause);
        }
    }

    fn link(&mut self, link: Atom) {
        if !self.links.contains(&link) {
            if self.links.len() == MAX_LINKS {
                self.links.remove(0);
            }
            self.links.push(link);
        }
    }
}

/// What to do with a neighbouring pair. Attachments are numbered by relation, then direction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Action(pub u8);

impl Action {
    pub const SWAP: Self = Self(2);
    const FIRST_ATTACHMENT: usize = 3;

    /// The number of perceptron classes: one for each direction, and one for each action.
    pub fn classes(relations: usize) -> usize {
        Self::FIRST_ATTACHMENT + 2 * relations
    }

    /// Makes the pair's left (0) or right (1) word a dependent of the other.
    pub fn attach(child: usize, relation: usize) -> Self {
        Self((Self::FIRST_ATTACHMENT + 2 * relation + child) as u8)
    }

    /// The side of the child, and the relation.
    pub fn attachment(self) -> Option<(usize, usize)> {
        let number = usize::from(self.0).checked_sub(Self::FIRST_ATTACHMENT)?;
        Some((number % 2, number / 2))
    }

    #[inline]
    pub fn outcome(self) -> Outcome {
        [self.attachment().map_or(self.0, |(child, _)| child as u8), self.0]
    }
}

/// A word's head within its sentence, and the number of its relation. The root has none.
pub type Arc = Option<(usize, usize)>;

/// A doubly linked list of words. A pair goes by its left word's place in the sentence, and
/// `tokens.len()` is the null word at both ends.
pub struct State<'a> {
    pub tokens: &'a [Token],
    pub nodes: Vec<Node<'a>>,
    pub arcs: Vec<Arc>,
    pub previous: Vec<usize>,
    pub next: Vec<usize>,
    pub unattached: usize,
    /// One swap for each word is ample for real trees, and keeps parsing linear.
    swaps_left: usize,
}

impl<'a> State<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        let end = tokens.len();
        Self {
            tokens,
            nodes: tokens.iter().chain([&NO_TOKEN]).map(Node::new).collect(),
            arcs: vec![None; end],
            previous: (0..=end).map(|at| if at == 0 || at == end { end } else { at - 1 }).collect(),
            next: (0..=end).map(|at| end.min(at + 1)).collect(),
            unattached: end,
            swaps_left: end,
        }
    }

    pub fn is_pair(&self, left: usize) -> bool {
        self.next[left] != self.tokens.len()
    }

    pub fn may_swap(&self, pair: usize) -> bool {
        pair < self.next[pair] && self.swaps_left > 0
    }

    /// The words at -2, -1, -0, +0, +1 and +2.
    pub fn window(&self, pair: usize) -> [usize; 6] {
        let (before, right) = (self.previous[pair], self.next[pair]);
        let after = self.next[right];
        [self.previous[before], before, pair, right, after, self.next[after]]
    }

    /// Applies `action`, and returns the pairs whose windows changed, each with the distance from
    /// the change to the pair's nearer word.
    pub fn apply(
        &mut self,
        pair: usize,
        action: Action,
        relations: &[Relation],
    ) -> SmallVec<(usize, usize), 7> {
        let words = [pair, self.next[pair]];
        let (before, after) = (self.previous[pair], self.next[words[1]]);
        let (first, last) = if let Some((side, relation)) = action.attachment() {
            let (child, head) = (words[side], words[1 - side]);
            let [parent, dependent] =
                self.nodes.get_disjoint_mut([head, child]).expect("a pair is two words");
            parent.adopt(dependent, relation, &relations[relation]);
            self.arcs[child] = Some((head, relation));
            self.unattached -= 1;
            self.next[child] = self.tokens.len();
            (head, head)
        } else {
            self.swaps_left -= 1;
            self.connect(words[1], words[0]);
            (words[1], words[0])
        };
        self.connect(before, first);
        self.connect(last, after);

        let (second, next) = (self.previous[before], self.next[after]);
        let around = [
            (self.previous[second], 2),
            (second, 1),
            (before, 0),
            (last, 0),
            (after, 1),
            (next, 2),
        ];
        let swapped = (first != last).then_some((first, 0));
        around.into_iter().chain(swapped).filter(|&(pair, _)| self.is_pair(pair)).collect()
    }

    fn connect(&mut self, left: usize, right: usize) {
        let end = self.tokens.len();
        if left != end {
            self.next[left] = right;
        }
        if right != end {
            self.previous[right] = left;
        }
    }
}
