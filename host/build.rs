//! Lists the files for the binary to embed: `plugins/*`, built here, and what `wasmbay new` writes.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Command,
};

const TARGET: &str = "wasm32-wasip2";

fn main() {
    let path = |variable| PathBuf::from(env::var_os(variable).expect("cargo sets it"));
    let (root, out) = (path("CARGO_MANIFEST_DIR").join(".."), path("OUT_DIR"));
    for input in ["plugins", "sdk", "templates", "wit", "Cargo.toml", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={}", root.join(input).display());
    }
    order_code(&root.join("host/startup.ld"));
    let mut files = String::new();
    for name in ["sdk", "templates", "wit"] {
        list_text_files(&root.join(name), name, &mut files);
    }
    list_text_files(&wasi_wit(&path("CARGO")), "wasi", &mut files);
    fs::write(out.join("authoring.rs"), format!("&[{files}]")).expect("OUT_DIR");

    let folders = fs::read_dir(root.join("plugins")).expect("the plugins folder").flatten();
    let crates = folders.filter(|folder| folder.path().join("Cargo.toml").exists());
    let mut names: Vec<_> = crates.map(|folder| folder.file_name().into_string().expect("a crate name")).collect();
    names.sort();

    // The outer build has locked its own folder. This one is beside it, shared by all profiles.
    let target_dir = out.ancestors().nth(4).expect("OUT_DIR is <target>/<profile>/build/<crate>/out").join("plugins");
    let mut cargo = Command::new(path("CARGO"));
    cargo
        .current_dir(&root)
        .args(["build", "--profile", "plugin", "--target", TARGET, "--target-dir"])
        .arg(&target_dir);
    cargo.args(names.iter().flat_map(|name| ["--package", name]));
    for for_the_host in ["CARGO_ENCODED_RUSTFLAGS", "RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER"] {
        cargo.env_remove(for_the_host);
    }
    if !cargo.status().expect("cargo runs").success() {
        println!(
            "cargo::error=the bundled plugins did not build; if the target is missing, run `rustup target add {TARGET}`"
        );
        return;
    }

    let built = target_dir.join(TARGET).join("plugin");
    let entry = |name: &String| format!("({name:?}, include_bytes!({:?})),", built.join(name).with_extension("wasm"));
    fs::write(out.join("bundled.rs"), format!("&[{}]", names.iter().map(entry).collect::<String>())).expect("OUT_DIR");
}

/// The kernel maps code in large pieces, so functions that lie apart make most of the binary resident.
/// A stale list costs only memory. Linkers other than the default may not read such a script.
fn order_code(script: &Path) {
    let variable = |name| env::var(name).unwrap_or_default();
    let has_default_linker =
        variable("RUSTC_LINKER").is_empty() && !variable("CARGO_ENCODED_RUSTFLAGS").contains("link");
    if variable("PROFILE") == "release" && variable("CARGO_CFG_TARGET_OS") == "linux" && has_default_linker {
        println!("cargo::rerun-if-changed={}", script.display());
        println!("cargo::rustc-link-arg-bins=-T{}", script.display());
        // This saves reading 2 MB of relocations at each start.
        if variable("HOST") == variable("TARGET") && glibc_minor_version() >= Some(36) {
            println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
        }
    }
}

fn glibc_minor_version() -> Option<u32> {
    let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
    String::from_utf8(printed).ok()?.trim().split('.').nth(1)?.parse().ok()
}

/// Adds a `(name, text),` for each file at or under `path`, except what tools leave there.
fn list_text_files(path: &Path, name: &str, files: &mut String) {
    let Ok(entries) = fs::read_dir(path) else {
        return files.push_str(&format!("({name:?}, include_str!({path:?})),"));
    };
    let mut children: Vec<_> = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok()).collect();
    children.retain(|child| !["node_modules", "__pycache__", "target"].contains(&child.as_str()));
    children.retain(|child| !child.starts_with('.') || child == ".gitignore");
    children.sort();
    children.iter().for_each(|child| list_text_files(&path.join(child), &format!("{name}/{child}"), files));
}

/// WASI's WIT files, from the crate that implements them for the host.
fn wasi_wit(cargo: &Path) -> PathBuf {
    let platform = env::var("TARGET").expect("cargo sets it");
    let metadata =
        Command::new(cargo).args(["metadata", "--format-version=1", "--filter-platform", &platform]).output();
    let metadata = metadata.expect("cargo runs");
    assert!(metadata.status.success(), "{}", String::from_utf8_lossy(&metadata.stderr));
    let json = String::from_utf8_lossy(&metadata.stdout);
    let mut manifests = json.split(r#""manifest_path":""#).skip(1).filter_map(|rest| rest.split('"').next());
    let manifest = manifests.find(|path| path.contains("wasmtime-wasi-http")).expect("it is a dependency");
    Path::new(manifest).with_file_name("wit").join("deps")
}
