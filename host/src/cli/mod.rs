//! The command line: one file for each subcommand.

mod add;
mod build;
mod call;
mod check;
mod compile_worker;
mod completions;
mod dev;
mod doctor;
mod grant;
mod install;
mod intake;
mod list;
mod log;
mod logging;
mod new;
mod publish;
mod remove;
mod revoke;
mod serve;
mod sync;
mod terminal;
mod token;
mod uninstall;
mod update;

use crate::config::Home;
use crate::model::text;
use anyhow::Result;
use clap::{Parser, Subcommand};
use std::path::PathBuf;
use std::process::ExitCode;

/// An MCP server whose tools are sandboxed WebAssembly plugins
#[derive(Parser)]
#[command(name = "wasmbay", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// The home directory [default: $WASMBAY_HOME, or ~/.wasmbay]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Locations")]
    home: Option<PathBuf>,
    /// The plugins directory [default: plugins in the home directory]
    #[arg(long, global = true, value_name = "DIR", help_heading = "Locations")]
    plugins: Option<PathBuf>,
    /// The config file [default: wasmbay.toml in the home directory]
    #[arg(long, global = true, value_name = "FILE", help_heading = "Locations")]
    config: Option<PathBuf>,
}

#[derive(Subcommand)]
enum Command {
    /// Serve MCP on standard input and output, or over HTTP
    Serve(serve::Args),
    /// Show the plugins, their tools, what they need and have, and why one failed to load
    List(list::Args),
    /// Call one tool
    Call(call::Args),
    /// Install a plugin
    Add(add::Args),
    /// Delete a plugin and revoke its grants
    Remove(remove::Args),
    /// Fetch newer versions of the downloaded and the bundled plugins
    Update(update::Args),
    /// Install the plugins in a lock file, and propose their grants
    Sync(sync::Args),
    /// Push a plugin to an OCI registry
    Publish(publish::Args),
    /// Allow a plugin something; with no flags, go through what it says it needs
    Grant(grant::Args),
    /// Take grants back; with no flags, all of the plugin's
    Revoke(revoke::Args),
    /// Show what a plugin offers and needs, and what would break in clients, without installing it
    Check(check::Args),
    /// Issue and revoke the tokens of `serve --http`
    Token(token::Args),
    /// Show the audit log of calls and denials
    Log(log::Args),
    /// Register wasmbay in an MCP client
    Install(install::Args),
    /// Take wasmbay out of an MCP client
    Uninstall(install::Choice),
    /// Check the config, the plugins and the registered clients, and say how to mend them
    Doctor(doctor::Args),
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Start a plugin of your own
    New(new::Args),
    /// Build the plugin project that the working directory is in
    Build(build::Args),
    /// Build and install that project on each save, and show the plugin's log
    Dev,
    #[command(name = crate::sandbox::compiler::SUBCOMMAND, hide = true)]
    CompileWorker(compile_worker::Args),
    #[command(name = crate::plugin::schema::SUBCOMMAND, hide = true)]
    SchemaWorker,
}

pub fn main() -> ExitCode {
    std::sync::LazyLock::force(&crate::capability::facts::STARTED);
    let cli = Cli::parse();
    // Each plugin holds its cache entry open, and each call may hold files.
    crate::platform::raise_open_file_limit();
    let mut builder = match &cli.command {
        Command::Serve(args) if args.is_http() => tokio::runtime::Builder::new_multi_thread(),
        _ => tokio::runtime::Builder::new_current_thread(),
    };
    let runtime = builder.enable_all().build().expect("the async runtime starts");
    let result = runtime.block_on(run(cli));
    // A thread may be stuck in a blocking call, such as reading a terminal or a hung file system.
    runtime.shutdown_timeout(std::time::Duration::from_millis(100));
    match result {
        Ok(code) => code,
        Err(error)
            if error
                .downcast_ref::<std::io::Error>()
                .is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe) =>
        {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {}", text::lines(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}

async fn run(cli: Cli) -> Result<ExitCode> {
    match cli.command {
        Command::CompileWorker(args) => return Ok(compile_worker::run(args).await),
        Command::SchemaWorker => return crate::plugin::schema::check_received().map(|()| ExitCode::SUCCESS),
        Command::Completions(args) => return completions::run(args).map(|()| ExitCode::SUCCESS),
        _ => {}
    }
    let log_format = if let Command::Serve(args) = &cli.command { args.log_format() } else { logging::Format::Text };
    let _log = logging::start(matches!(cli.command, Command::Serve(_)), log_format);
    let mut home = Home::locate(cli.home.as_deref(), cli.plugins.as_deref(), cli.config.as_deref())?;
    // These hand the locations on, so they must not see a temporary plugins directory.
    match cli.command {
        Command::Install(args) => return install::run(args, home).map(|()| ExitCode::SUCCESS),
        Command::Uninstall(args) => return uninstall::run(args, home).map(|()| ExitCode::SUCCESS),
        _ => {}
    }
    let _temporary_plugins = crate::package::bundled::prepare_home(&mut home)?;
    match cli.command {
        Command::Call(args) => return call::run(args, home).await,
        Command::Serve(args) => serve::run(args, home).await,
        Command::List(args) => list::run(args, home).await,
        Command::Add(args) => add::run(args, home).await,
        Command::Remove(args) => remove::run(args, home).await,
        Command::Update(args) => update::run(args, home).await,
        Command::Sync(args) => sync::run(args, home).await,
        Command::Publish(args) => publish::run(args, home).await,
        Command::Grant(args) => grant::run(args, home).await,
        Command::Revoke(args) => revoke::run(args, home),
        Command::Check(args) => check::run(args, home).await,
        Command::Token(args) => token::run(args, home),
        Command::Log(args) => log::run(args, home),
        Command::Doctor(args) => doctor::run(args, home).await,
        Command::New(args) => new::run(args),
        Command::Build(args) => build::run(args, home).await,
        Command::Dev => dev::run(home).await,
        Command::CompileWorker(_)
        | Command::SchemaWorker
        | Command::Completions(_)
        | Command::Install(_)
        | Command::Uninstall(_) => {
            unreachable!("handled above")
        }
    }?;
    Ok(ExitCode::SUCCESS)
}
