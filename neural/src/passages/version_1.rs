//! How models of format version 1 cluster a long document's given mentions.
//!
//! Those models were paid in CoNLL score, and let a cluster grow without end. So they merge within
//! passages only, and then each cluster joins at most one earlier cluster.

use corefgym_env::{CorefEnv, Rules};
use corefgym_features::{Form, Properties};
use hashbrown::HashMap;

use super::{LONGEST_WHOLE, Merge};
use crate::encoding::Encoding;
use crate::partition::Partition;
use crate::scorer::LinkScores;
use crate::{Error, ScoredDocument, columns};

const PASSAGE: usize = 700;

fn passage(mention: u32, mentions: usize) -> usize {
    mention as usize * mentions.div_ceil(PASSAGE) / mentions
}

/// A mention's likeliest antecedent in an earlier passage, with the probability that it chooses any
/// antecedent there.
pub(crate) type BackLink = Option<(u32, f32)>;

/// A back link for each mention, if they are given and more than one passage holds.
pub(crate) fn back_links(encoding: &Encoding, scores: &LinkScores) -> Option<Vec<BackLink>> {
    let (count, antecedents) = (encoding.len(), &encoding.antecedents);
    let back_link = |later: usize| {
        let links = antecedents.range(later).map(|at| (antecedents.items[at], scores.choice[at]));
        let earlier = links.filter(|link| passage(link.0, count) < passage(later as u32, count));
        let best = earlier.clone().max_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((best.0, earlier.map(|link| link.1).sum()))
    };
    (count > LONGEST_WHOLE && !encoding.is_detected).then(|| (0..count).map(back_link).collect())
}

impl ScoredDocument {
    /// As [`cluster`](Self::cluster), for a model that was stored in format version 1.
    pub fn cluster_as_version_1<E: From<Error>>(
        &self,
        rules: &Rules,
        mut play: impl FnMut(CorefEnv) -> Result<Vec<Merge>, E>,
    ) -> Result<Vec<Merge>, E> {
        let Some(back_links) = &self.back_links else {
            return self.cluster(rules, &Default::default(), play);
        };
        let count = back_links.len();
        let items = Vec::from_iter(0..count as u32);
        let mut links = self.links_among(&items, 0);
        links.retain(|(pair, _)| passage(pair.first, count) == passage(pair.second, count));
        let instance = columns::instance(self, &items, links, None).map_err(Error::from)?;
        let mut merges = play(CorefEnv::new(rules.clone(), &instance))?;

        let (mut entities, mut first_named) = (Partition::new(count), HashMap::new());
        let clustering = Merge::clustering(&merges, count);
        let name_of = |&mention: &u32| {
            let Properties { form, informative_text, .. } = self.mentions()[mention as usize];
            (form == Form::Name).then_some(informative_text)
        };
        // A cluster joins the first one with the same most frequent name, or follows its best link.
        for cluster in clustering.clusters() {
            let mut names = Vec::from_iter(cluster.iter().filter_map(name_of));
            names.sort_unstable();
            let name =
                names.chunk_by(PartialEq::eq).rev().max_by_key(|run| run.len()).map(|run| run[0]);
            let namesake = name.map(|name| *first_named.entry(name).or_insert(cluster[0]));
            let links = cluster
                .iter()
                .filter(|it| name_of(it) == name)
                .filter_map(|&it| back_links[it as usize]);
            let linked = links.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|link| link.1 > 0.5);
            let earlier =
                namesake.filter(|&first| first != cluster[0]).or(linked.map(|link| link.0));
            let roots =
                earlier.and_then(|it| entities.join(clustering.ids()[it as usize], cluster[0]));
            merges.extend(
                roots.map(|roots| Merge { clusters: roots.map(|it| it as usize), value: 0.0 }),
            );
        }
        Ok(merges)
    }
}
