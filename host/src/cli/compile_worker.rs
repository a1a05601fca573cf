//! The child process in which a plugin is compiled.

use crate::model::limits;
use crate::sandbox::{Layout, compiler};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(clap::Args)]
pub struct Args {
    layout: Layout,
    functions: Option<PathBuf>,
}

pub async fn run(args: Args) -> ExitCode {
    let built = async {
        crate::plugin::build(
            args.layout,
            compiler::receive(limits::COMPILE_MEMORY)?,
            args.functions,
            std::io::BufWriter::new(std::io::stdout()),
        )
        .await
    };
    built.await.inspect_err(|error| eprintln!("{error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}
