//! The Markdown report.

use corefgym_agents::Interval;

use super::claims;
use super::experiments::EPOCHS;
use super::lab::Lab;
use super::table::{CONLL, PRECISION, RECALL, Table};

pub const OPENING: &str = "# The paper's experiments\n\nThese are the experiments of";

pub fn markdown(lab: &Lab, tables: &[Table]) -> String {
    let parts = [method(lab), verdicts(tables)].into_iter().chain(tables.iter().map(section));
    Vec::from_iter(parts).join("\n")
}

fn method(lab: &Lab) -> String {
    let Lab { paper, sparse, seeds } = lab;
    let [used, train, dev, test] =
        [&paper.train, &sparse.train, &sparse.dev, &sparse.test].map(Vec::len);
    format!(
        "{OPENING} \"Reinforcement Learning for Coreference Resolution\" \
         (Aishwarya P, Dhivya E and Varshaa Naganathan, 2015), as written by\n\n\
         ```sh\ncorefgym reproduce --train PATH --dev PATH --test PATH --out DIR\n```\n\n\
         The paper used the Wolverhampton corpus, which is not available, so **its figures and \
         these compare in shape, not in value**. Its Figures 1 to 4 are read off its plots.\n\n\
         - **Data.** {train} training, {dev} dev and {test} test documents, with gold mentions and \
         singletons dropped. The paper trained on 70 documents; its experiments here use {used}, \
         evenly spaced, with its 55 features on all pairs.\n\
         - **Settings.** Unless a table varies them: SARSA(λ) with α = 0.1, γ = 0.2, λ = 1, ε = 0.1 \
         and a stopping fraction of 0.8. Where the paper is silent, the reward is the Rand index \
         difference and there are {EPOCHS} passes.\n\
         - **Literal** runs take those settings to the letter. **Stable** runs divide α by the \
         number of active features. A run diverges when a value passes 100 times any return that \
         its rewards could add up to, and is then left out of the means.\n\
         - **Figures** are percentages on the test documents unless marked dev: means over {seeds} \
         seeds, with 95% confidence intervals by Student's t. They show the spread over seeds, not \
         over documents. Each CSV file has every run.\n"
    )
}

fn verdicts(tables: &[Table]) -> String {
    let lines = claims::all(tables).into_iter().map(|claim| {
        let verdict = claim.holds.map_or("unclear", |holds| if holds { "yes" } else { "**no**" });
        format!("| {} | {verdict} | {} |\n", claim.claim, claim.evidence)
    });
    format!(
        "## Which claims hold\n\n\
         Apart from divergence, the linear agent is judged by its stable runs. The measure is mean \
         CoNLL F1 unless named, and results within {} points count as the same. Results further \
         apart are unclear if their intervals overlap.\n\n\
         | The paper's claim | Holds | Evidence |\n|---|---|---|\n{}",
        100.0 * claims::SAME,
        String::from_iter(lines)
    )
}

fn section(table: &Table) -> String {
    let (name, title) = (table.experiment.name, table.experiment.title);
    let show = |interval: Option<Interval>| interval.map(|it| it.to_string()).unwrap_or_default();
    let lines = table.rows.iter().map(|row| {
        let paper = row.paper.map(|[p, r]| format!("{:.1} / {:.1}", 100.0 * p, 100.0 * r));
        let diverged =
            (row.diverged() > 0).then(|| format!("{}/{}", row.diverged(), row.runs.len()));
        let figures = [row.test(PRECISION), row.test(RECALL), row.test(CONLL), row.dev(CONLL)];
        let (paper, diverged) = (paper.unwrap_or_default(), diverged.unwrap_or_default());
        let figures = figures.map(show).join(" | ");
        format!("| {} | {} | {paper} | {figures} | {diverged} |\n", row.setting, row.series)
    });
    let note = format!("{} Runs: [{name}.csv]({name}.csv).", table.experiment.note);
    let plot = if table.is_sweep() { format!("![{title}]({name}.svg)\n\n") } else { String::new() };
    format!(
        "## {title}\n\n{}\n\n{plot}\
         | {} | Series | Paper's MUC P / R | MUC P | MUC R | CoNLL F1 | Dev CoNLL F1 | Diverged |\n\
         |---|---|--:|--:|--:|--:|--:|--:|\n{}",
        note.trim_start(),
        table.experiment.parameter,
        String::from_iter(lines)
    )
}
