//! Books, as passages of about the training documents' length.
//!
//! An agent that is paid in CoNLL score likes to grow large clusters, and over a whole book one
//! cluster would swallow every *she*. So it merges within passages only. Then each cluster joins at
//! most one earlier cluster, which cannot chain two characters together.

use corefgym_env::Clustering;
use corefgym_features::Form;
use hashbrown::HashMap;

use crate::encoding::Encoding;
use crate::scorer::LinkScores;

/// A document of up to this many mentions is one passage.
const LONGEST_WHOLE: usize = 1200;
const PASSAGE: usize = 700;

/// The passage of a mention, in a document of `mentions`.
pub(crate) fn passage(mention: u32, mentions: usize) -> usize {
    if mentions <= LONGEST_WHOLE {
        0
    } else {
        mention as usize * mentions.div_ceil(PASSAGE) / mentions
    }
}

/// What ties one mention to earlier passages.
#[derive(Clone, Copy, Debug)]
pub struct Tie {
    /// Its words, if it is a name.
    name: Option<u32>,
    /// Its likeliest antecedent in an earlier passage, with the probability that any there is its choice.
    link: Option<(u32, f32)>,
}

/// A tie for each mention, or none if the document is one passage.
pub(crate) fn ties(encoding: &Encoding, scores: &LinkScores) -> Vec<Tie> {
    let count = encoding.len();
    let tie = |mention: &corefgym_features::Properties| {
        let links = encoding
            .antecedents
            .range(mention.index as usize)
            .map(|link| (encoding.antecedents.items[link], scores.choice[link]));
        let earlier = links.filter(|link| passage(link.0, count) < passage(mention.index, count));
        let best = earlier.clone().max_by(|a, b| a.1.total_cmp(&b.1));
        Tie {
            name: (mention.form == Form::Name).then_some(mention.informative_text),
            link: best.map(|best| (best.0, earlier.map(|link| link.1).sum())),
        }
    };
    encoding.analysis.mentions().iter().filter(|_| count > LONGEST_WHOLE).map(tie).collect()
}

/// For the clusters that continue an earlier one, in order: a mention of that one, and their own id.
///
/// A cluster goes by its most frequent name. It joins the first cluster of that name, if there is
/// one, and otherwise follows the best link of that name or, having none, of any of its mentions.
pub fn joins(ties: &[Tie], clustering: &Clustering) -> Vec<[u32; 2]> {
    let mut first_named = HashMap::new();
    let join = |cluster: Vec<u32>| {
        let own: Vec<Tie> = cluster
            .iter()
            .map(|&mention| ties.get(mention as usize).copied())
            .collect::<Option<_>>()?;
        let mut names: Vec<u32> = own.iter().filter_map(|tie| tie.name).collect();
        names.sort_unstable();
        let name =
            names.chunk_by(PartialEq::eq).rev().max_by_key(|run| run.len()).map(|run| run[0]);
        let namesake = name.map(|name| *first_named.entry(name).or_insert(cluster[0]));
        let links = own.iter().filter(|tie| tie.name == name).filter_map(|tie| tie.link);
        let linked =
            links.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|link| link.1 > 0.5).map(|link| link.0);
        Some([namesake.filter(|&first| first != cluster[0]).or(linked)?, cluster[0]])
    };
    clustering.clusters().into_iter().filter_map(join).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_cluster_joins_one_earlier_cluster_by_its_main_name_or_its_best_link() {
        let (ann, bea) = (Some(7), Some(8));
        let mentions = [
            (0, ann, None),
            (1, bea, None),
            // Mostly Ann, with a stray Bea and a pronoun that both point at Bea.
            (2, ann, None),
            (2, ann, None),
            (2, bea, Some((1, 0.9))),
            (2, None, Some((1, 0.9))),
            // Nameless: one sure enough of its link, and one not.
            (3, None, Some((1, 0.6))),
            (4, None, Some((0, 0.4))),
        ];
        let ties = mentions.map(|(_, name, link)| Tie { name, link });
        assert_eq!(
            joins(&ties, &Clustering::from_labels(mentions.map(|it| it.0))),
            [[0, 2], [1, 6]]
        );
    }
}
