//! The home directory, the config and the plugins.

use super::{Doctor, VERSION, row, tools};
use crate::catalog::Catalog;
use crate::cli::terminal::say;
use crate::config::{Config, Source, disk, lock::Lock};
use crate::dispatch::report::{PluginReport, Report};
use crate::model::Caller;
use anyhow::Result;

impl Doctor {
    pub(super) async fn check_home(&mut self) -> Result<()> {
        say(format!("wasmbay {VERSION} in {}", self.home.root.display()))?;
        if let Err(error) = disk::stage_in(&self.home.cache()) {
            let what = format!("cannot write to {} ({error}), so each start compiles", self.home.cache().display());
            self.problem(what, "Make the folder writable, or set WASMBAY_HOME.")?;
        }
        let catalog = Catalog::open(self.home.clone())?;
        let snapshot = catalog.loaded().await;
        let mut report = Report::new(&snapshot, &self.home, &Caller::default());
        let locked = Lock::load(&self.home.lock_file()).unwrap_or_default().plugins.into_keys();
        let missing: Vec<_> = locked.filter(|id| report.plugins.iter().all(|plugin| plugin.id != *id)).collect();
        // The entry of a missing download is no fault of its own.
        report.problems.retain(|problem| !missing.iter().any(|id| problem.contains(&format!("an entry for `{id}`"))));
        let config = self.home.config.display().to_string();
        if !self.home.has_default_config() && !self.home.config.exists() {
            self.problem(format!("{config} does not exist, so nothing is granted"), "Check the path after --config.")?;
        } else if report.problems.is_empty() {
            row("ok", &config)?;
        }
        let lock = self.home.lock_file().display().to_string();
        for problem in &report.problems {
            let remedy = if snapshot.folder_problem.as_ref() == Some(problem) {
                "Check the folder.".to_owned()
            } else if problem.contains(lock.as_str()) {
                format!("Mend {lock}, or put back a good copy.")
            } else {
                format!("Edit {config}.")
            };
            self.problem(problem, remedy)?;
        }
        if let Some(file) = &snapshot.config.ca_file
            && let Err(error) = std::fs::File::open(file)
        {
            self.problem(format!("cannot read {}: {error}", file.display()), format!("Mend `ca_file` in {config}."))?;
        }
        say("\nPlugins")?;
        for id in missing {
            let (sync, remove) = (self.home.command(["sync"]), self.home.command(["remove", &*id]));
            self.problem(
                format!("{id} is in wasmbay.lock, but its file is missing"),
                format!("To restore it, run `{sync}`. To forget it, run `{remove}`."),
            )?;
        }
        report.plugins.iter().try_for_each(|plugin| self.check_plugin(plugin, &snapshot.config))
    }

    fn check_plugin(&mut self, plugin: &PluginReport, config: &Config) -> Result<()> {
        let (id, problems) = (&plugin.id, self.problems);
        if plugin.status == "disabled" {
            return row("note", format!("{id} is disabled"));
        }
        if let Some(error) = &plugin.error {
            self.problem(
                format!("{id}: {error}"),
                format!("Replace its file, or run: {}", self.home.command(["remove", id])),
            )?;
        }
        if let Some(advice) = &plugin.withheld {
            let (what, remedy) = advice.split_once('\n').unwrap_or((advice.as_str(), ""));
            self.problem(what, remedy)?;
        }
        for reason in &plugin.refused_grants {
            self.problem(format!("{id}: {reason}"), format!("Change the grant in {}.", self.home.config.display()))?;
        }
        for source in config.plugin(id).sources().filter(|source| matches!(source, Source::File(_))) {
            if let Err(error) = source.read() {
                self.problem(format!("{id}: {error:#}"), format!("Put the secret in {source}."))?;
            }
        }
        if self.problems == problems {
            row("ok", format!("{id}: {}", tools(plugin.tools.len())))?;
        }
        for skipped in &plugin.skipped {
            row("note", format!("{id} does not offer {}: {}", skipped.name, skipped.reason))?;
        }
        let ungranted = |command| row("note", format!("{id} needs more than it has. To grant that, run: {command}"));
        plugin.grant_command.iter().try_for_each(ungranted)
    }
}
