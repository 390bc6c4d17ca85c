//! Many reports as one table.

use super::{AgentName, Report, TaskName};

/// The distinct values of `key`, in the order of their first reports.
pub(super) fn distinct<'a, K: PartialEq>(
    reports: &'a [Report],
    key: impl Fn(&'a Report) -> K,
) -> Vec<K> {
    let mut keys = Vec::new();
    for key in reports.iter().map(key) {
        if !keys.contains(&key) {
            keys.push(key);
        }
    }
    keys
}

/// A Markdown table with a row for each agent and a column for each task. A cell has the mean score
/// over the seeds with its 95% interval, and then the normalised score in brackets.
pub fn markdown_table(reports: &[Report]) -> String {
    let (tasks, mut agents) = (distinct(reports, |it| it.task), distinct(reports, |it| &it.agent));
    agents.sort_by_key(|agent| AgentName::ALL.iter().position(|it| it.to_string() == **agent));

    let row = |first: &str, cell: &dyn Fn(TaskName) -> String| {
        let cells = String::from_iter(tasks.iter().map(|&task| format!(" {} |", cell(task))));
        format!("| {first} |{cells}\n")
    };
    let mut table = row("Agent", &|task| format!("`{task}`")) + &row("---", &|_| "--:".into());
    for agent in agents {
        table += &row(&format!("`{agent}`"), &|task| {
            let report = reports.iter().find(|it| it.task == task && it.agent == *agent);
            report.map_or_else(String::new, |Report { score, normalized, .. }| {
                // Adding 0 turns a rounded −0 into 0.
                let normalized = (100.0 * normalized.mean).round() / 100.0 + 0.0;
                format!("{} ({normalized:.2})", score.show(|it| task.shown(it), 1))
            })
        });
    }
    table
}
