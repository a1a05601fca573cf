use super::{build::offers, terminal::say};
use crate::author::{Project, Sources, above_progress};
use crate::config::Home;
use crate::model::{Digest, text};
use crate::package::dev_build;
use crate::platform::stop_signal;
use crate::plugin::Loader;
use crate::sandbox::dev_log;
use anyhow::{Context, Result};
use std::time::Duration;

const LOG_POLL: Duration = Duration::from_millis(50);

pub async fn run(home: Home) -> Result<()> {
    let (project, stop) = (Project::find()?, stop_signal()?);
    let log = dev_log::Reader::create(&home.dev_logs(), &project.name).context("cannot follow the plugin's log")?;
    tokio::select! {
        ended = install_on_save(&project, &home) => ended,
        ended = show(log, &project) => ended,
        () = stop => Ok(()),
    }
}

async fn install_on_save(project: &Project, home: &Home) -> Result<()> {
    loop {
        // Taken first, so that a save during the build causes another.
        let sources = Sources::of(project);
        match install(project, home).await {
            Ok(offers) => say(format!("Installed {} with {offers}", project.name))?,
            Err(error) => eprintln!("error: {}", text::lines(&format!("{error:#}"))),
        }
        eprintln!("Waiting for changes. Ctrl-C stops.");
        sources.changed(project).await;
    }
}

async fn install(project: &Project, home: &Home) -> Result<String> {
    let earlier = Loader::read(&project.output()).ok().map(|wasm| Digest::of(&wasm));
    let (_, wasm) = project.build(home).await?;
    Ok(offers(&dev_build::install(home, &project.name, &project.root, wasm, earlier).await?.description))
}

async fn show(mut log: dev_log::Reader, project: &Project) -> Result<()> {
    loop {
        for line in log.take()?.lines() {
            above_progress(|| say(format!("{} | {line}", project.name)))?;
        }
        tokio::time::sleep(LOG_POLL).await;
    }
}
