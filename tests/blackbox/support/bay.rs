//! A home directory of its own for each test, and the binary run against it.

use super::{Client, Value, repository};
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use tempfile::TempDir;

/// The built file of a crate in `plugins/` or `tests/plugins/`.
pub fn plugin_file(name: &str) -> PathBuf {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
        // The host's build script has put the bundled plugins there.
        let target = Path::new(env!("CARGO_TARGET_TMPDIR")).with_file_name("plugins");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(repository()).args(["build", "--quiet", "--profile", "plugin", "--target", "wasm32-wasip2"]);
        for folder in fs::read_dir(repository().join("tests/plugins")).unwrap().flatten() {
            cargo.arg("--package").arg(folder.file_name());
        }
        assert!(cargo.arg("--target-dir").arg(&target).status().unwrap().success());
        target.join("wasm32-wasip2/plugin")
    });
    BUILT.join(name.replace('-', "_")).with_extension("wasm")
}

pub struct Bay {
    pub home: PathBuf,
    /// A folder outside the home directory, for the user's own files.
    pub work: PathBuf,
    variables: Vec<(String, String)>,
    _root: TempDir,
}

/// A finished command.
pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Bay {
    /// Before wasmbay's first start.
    pub fn fresh() -> Self {
        let root = tempfile::tempdir().unwrap();
        let real = root.path().canonicalize().unwrap();
        fs::create_dir(real.join("work")).unwrap();
        Self { home: real.join("home"), work: real.join("work"), variables: Vec::new(), _root: root }
    }

    /// With these plugins alone, compiled, and a cache that all tests share.
    pub fn with(plugins: &[&str]) -> Self {
        let bay = Self::fresh();
        fs::create_dir_all(bay.plugins()).unwrap();
        let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("cache");
        fs::create_dir_all(&cache).unwrap();
        std::os::unix::fs::symlink(cache, bay.home.join("cache")).unwrap();
        plugins.iter().for_each(|name| bay.drop_in(name, &format!("{name}.wasm")));
        bay.run(&["list"]).ok();
        bay
    }

    /// Sets a variable for every later command.
    pub fn env(mut self, name: &str, value: impl AsRef<std::ffi::OsStr>) -> Self {
        self.variables.push((name.into(), value.as_ref().to_str().unwrap().into()));
        self
    }

    /// Moves the temporary folder, so that `install` takes neither the checkout nor `work` for a part of it.
    pub fn lasting(self) -> Self {
        self.env("TMPDIR", env!("CARGO_TARGET_TMPDIR"))
    }

    pub fn plugins(&self) -> PathBuf {
        self.home.join("plugins")
    }

    pub fn drop_in(&self, plugin: &str, file_name: &str) {
        fs::copy(plugin_file(plugin), self.plugins().join(file_name)).unwrap();
    }

    pub fn config(&self, toml: &str) -> &Self {
        fs::write(self.home.join("wasmbay.toml"), toml).unwrap();
        self
    }

    pub fn config_text(&self) -> String {
        fs::read_to_string(self.home.join("wasmbay.toml")).unwrap()
    }

    /// The absolute path of something in `work`.
    pub fn path(&self, relative: &str) -> String {
        self.work.join(relative).display().to_string()
    }

    /// Writes a file in `work`, with its folders, and returns its path.
    pub fn file(&self, relative: &str, contents: impl AsRef<[u8]>) -> String {
        let path = self.work.join(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self.path(relative)
    }

    /// Like [`Self::file`], for WebAssembly text that it assembles.
    pub fn wat(&self, relative: &str, text: &str) -> String {
        self.file(relative, wat::parse_str(text).unwrap())
    }

    /// Any program, with the bare environment that an IDE gives.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.work).env_clear().env("PATH", super::tool_path());
        command.env("WASMBAY_HOME", &self.home).env("HOME", &self.work).envs(self.variables.clone());
        command
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.program(super::binary());
        command.args(args);
        command
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.command(args), b"")
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Ran {
        self.run(&["call", tool, &arguments.to_string()])
    }

    /// One plugin's entry in `list --json`, or `null`.
    pub fn listed(&self, id: &str) -> Value {
        let list: Value = self.run(&["list", "--json"]).stdout.parse().unwrap();
        list["plugins"].as_array().unwrap().iter().find(|plugin| plugin["id"] == id).cloned().unwrap_or_default()
    }

    /// A client of 2025-11-25 with no capabilities, after the handshake.
    pub fn serve(&self) -> Client {
        self.serve_as("2025-11-25", serde_json::json!({}))
    }

    pub fn serve_as(&self, revision: &str, capabilities: Value) -> Client {
        Client::start(&mut self.command(&["serve"])).speaking(revision, capabilities)
    }
}

impl Ran {
    pub fn of(command: &mut Command, input: &[u8]) -> Self {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        let output = std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        });
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr }
    }

    /// Asserts success, and gives the output.
    #[track_caller]
    pub fn ok(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout.trim_end().into()
    }

    /// Asserts an orderly failure, and gives the message.
    #[track_caller]
    pub fn failed(self) -> String {
        assert!(matches!(self.code, Some(1 | 2)), "{:?}: {}{}", self.code, self.stdout, self.stderr);
        self.stderr
    }
}
