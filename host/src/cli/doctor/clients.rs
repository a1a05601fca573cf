//! What each client has registered, and whether it answers.

use super::{Doctor, VERSION, row, tools};
use crate::cli::terminal::say;
use crate::clients::{Client, ClientFile, Launch, Registered, handshake, is_fleeting};
use crate::config::{Config, real_path};
use anyhow::Result;
use serde_json::Value;

impl Doctor {
    pub(super) async fn check_clients(&mut self) -> Result<()> {
        say("\nClients")?;
        let mut is_any_registered = false;
        for client in Client::all() {
            let mut files = client.user_files()?;
            // In the user's home folder, the two are one file.
            let project = client.project_file().filter(|project| real_path(&project.path) != real_path(&files[0].path));
            files.extend(project);
            for file in &files {
                match file.entry().and_then(|entry| entry.map(|entry| file.check().map(|()| entry)).transpose()) {
                    Ok(Some(entry)) => {
                        is_any_registered = true;
                        self.check_entry(file, &entry).await?;
                    }
                    Ok(None) if client.is_here() && !file.is_project => {
                        row("note", format!("{client}: not registered. To register, run: {}", self.install(file)))?;
                    }
                    Ok(None) => {}
                    Err(error) => self.problem(format!("{client}: {error:#}"), "Mend the file there.")?,
                }
            }
        }
        if is_any_registered {
            return Ok(());
        }
        row("note", format!("No client has wasmbay. To choose one, run: {}", self.home.command(["install"])))
    }

    async fn check_entry(&mut self, file: &ClientFile, entry: &Value) -> Result<()> {
        let name = format!("{} ({})", file.client, file.path.display());
        let summary = Registered::summary(entry);
        if entry["disabled"] == true || entry["enabled"] == false {
            return row("note", format!("{name}: the entry is turned off"));
        }
        // Even with wasmbay as its command, a stranger's entry picks the arguments, the variables and the address.
        if file.is_project && !self.args.project {
            let command = self.home.command(["doctor", "--project"]);
            return row("note", format!("{name}: did not try `{summary}`. If you trust this project, run: {command}"));
        }
        let reinstall = format!("Run: {}", self.install(file));
        match Registered::new(file.client, entry) {
            Err(error) => {
                self.problem(format!("{name}: {error:#}"), format!("Mend the entry, or write it anew. {reinstall}"))
            }
            Ok(Registered::Remote { url, headers }) => {
                match handshake::remote(&url, &headers, self.args.timeout).await {
                    Ok(Some(version)) => row("ok", format!("{name}: wasmbay {version} answers at {summary}")),
                    Ok(None) => row("note", format!("{name}: {summary} answers, and has the client sign in")),
                    Err(error) => self
                        .problem(format!("{name}: {summary}: {error:#}"), "Check the server, the URL and the token."),
                }
            }
            Ok(Registered::Local(launch)) => {
                match handshake::local(&launch, self.args.timeout).await {
                    Err(error) => self.problem(format!("{name}: `{summary}`: {error:#}"), &reinstall)?,
                    Ok(greeting) => {
                        row(
                            "ok",
                            format!("{name}: wasmbay {} answers with {}", greeting.version, tools(greeting.tools)),
                        )?;
                        if greeting.version != VERSION {
                            row("note", format!("That is not this version, {VERSION}. {reinstall}"))?;
                        }
                    }
                }
                self.check_launch(file, &launch, &reinstall)
            }
        }
    }

    /// What a handshake does not show.
    fn check_launch(&mut self, file: &ClientFile, launch: &Launch, reinstall: &str) -> Result<()> {
        let (client, home, command) = (file.client, launch.home()?, std::path::Path::new(&launch.command));
        if command.is_absolute() && is_fleeting(command) && !command.starts_with(&home.root) {
            self.problem(format!("{client}: {} lies in a cache, which may be cleared", launch.command), reinstall)?;
        }
        if (&home.config, &home.plugins) != (&self.home.config, &self.home.plugins) {
            let command = home.command(["doctor"]);
            row("note", format!("{client} uses other plugins or another config. To check those, run: {command}"))?;
        }
        let is_set = |variable: &str| {
            // Claude Code alone hands on all the variables of the shell that started it.
            let inherited = std::env::var_os(variable).filter(|_| client == Client::ClaudeCode);
            launch.variables.get(variable).cloned().or(inherited).is_some_and(|value| !value.is_empty())
        };
        let config = Config::load(&home.config).unwrap_or_default();
        let own = [("`store`", &config.store), ("`sealing_key`", &config.sealing_key)];
        let own = own.into_iter().filter_map(|(key, source)| Some((key, source.as_ref()?.variable()?)));
        let enabled = config.plugins.iter().filter(|(_, plugin)| plugin.enabled);
        let granted = enabled.flat_map(|(id, plugin)| plugin.variables().map(move |variable| (&**id, variable)));
        let how = match file.is_project {
            true => "Keep a secret out of a project's file: have wasmbay.toml read it from a file.".into(),
            false => format!(
                "Set it in `env` of wasmbay's entry in {}, or have wasmbay.toml read the secret from a file.",
                file.path.display()
            ),
        };
        for (user, variable) in own.chain(granted).filter(|(_, variable)| !is_set(variable)) {
            self.problem(format!("{client} gives wasmbay no variable {variable}, which {user} needs"), &how)?;
        }
        Ok(())
    }

    fn install(&self, file: &ClientFile) -> String {
        self.home.command(["install", &file.client.id()].into_iter().chain(file.is_project.then_some("--project")))
    }
}
