//! The list of feature templates, and the choice among them.

use serde::{Deserialize, Serialize};

use super::state::{NO_TOKEN, Node, State, Token};
use super::{additions, figure};
use crate::Error;
use crate::atom::{Atom, Features};

/// The six unattached words around a pair, and the whole sentence.
pub struct Window<'a> {
    pub m2: &'a Node<'a>,
    pub m1: &'a Node<'a>,
    pub m0: &'a Node<'a>,
    pub p0: &'a Node<'a>,
    pub p1: &'a Node<'a>,
    pub p2: &'a Node<'a>,
    pub tokens: &'a [Token],
}

impl<'a> Window<'a> {
    pub fn all(&self) -> [&'a Node<'a>; 6] {
        [self.m2, self.m1, self.m0, self.p0, self.p1, self.p2]
    }

    /// η: the word `offset` places from `x` in the sentence.
    pub fn beside(&self, x: &Token, offset: isize) -> &'a Token {
        self.tokens.get(x.index.wrapping_add_signed(offset)).unwrap_or(&NO_TOKEN)
    }
}

struct Template {
    name: &'static str,
    scope: Atom,
    extract: fn(&Window, &mut Features),
}

macro_rules! templates {
    ($($module:ident: $($name:ident)+;)+) => {
        &[$($(Template {
            name: stringify!($name),
            scope: Atom::of(stringify!($name)),
            extract: $module::$name,
        }),+),+]
    };
}

/// Stored models depend on these names and their order.
const TEMPLATES: &[Template] = templates! {
    figure: words word_traits between conjunction_children links conjunction_m1 conjunction_m0
        conjunction_p0 conjunction_p1 conjunction_p2 conjunct_links wh_adverb link_pairs
        links_and_partner links_and_owner context pairs lone_verb last_pair preposition_m0
        preposition_p0 preposition_p1 gaps degree bags;
    additions: phrases runs valency distance edges markers spelling doubts outlook;
};
const IN_FIGURE: usize = 25;
/// The templates that cost the shipped model more time than they gain it accuracy.
const UNPROFITABLE: [&str; 5] = ["word_traits", "conjunct_links", "link_pairs", "gaps", "bags"];

/// A set of the parser's feature templates. The default is the shipped model's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Templates(u64);

impl Templates {
    /// Every template of the published figure, and no other.
    pub const FIGURE: Self = Self((1 << IN_FIGURE) - 1);
    /// The figure's templates and all the added ones.
    pub const ALL: Self = Self((1 << TEMPLATES.len()) - 1);

    /// The names of the templates in the set.
    pub fn names(self) -> impl Iterator<Item = &'static str> {
        self.members().map(|template| template.name)
    }

    /// The set without one template.
    ///
    /// # Errors
    /// If no template has that name.
    pub fn without(self, name: &str) -> Result<Self, Error> {
        let place = TEMPLATES.iter().position(|template| template.name == name);
        let place = place.ok_or_else(|| Error::UnknownTemplate(name.to_owned()))?;
        Ok(Self(self.0 & !(1 << place)))
    }

    fn members(self) -> impl Iterator<Item = &'static Template> {
        let places = TEMPLATES.iter().enumerate();
        places.filter(move |(place, _)| self.0 >> place & 1 == 1).map(|(_, template)| template)
    }

    /// Sets `features` to those of one pair.
    pub(super) fn extract(self, state: &State, pair: usize, features: &mut Features) {
        let [m2, m1, m0, p0, p1, p2] = state.window(pair).map(|word| &state.nodes[word]);
        let window = Window { m2, m1, m0, p0, p1, p2, tokens: state.tokens };
        features.keys.clear();
        for template in self.members() {
            features.scope = template.scope;
            (template.extract)(&window, features);
        }
    }
}

impl Default for Templates {
    fn default() -> Self {
        let remove = |set: Self, name| set.without(name).expect("the names are in the list");
        UNPROFITABLE.into_iter().fold(Self::ALL, remove)
    }
}
