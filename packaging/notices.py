"""The licence notices of the crates that are built into the binary."""

import json
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

HEADING = """\
wasmbay holds Rust's standard library (MIT OR Apache-2.0, https://github.com/rust-lang/rust) and the crates
below. Each text follows the crates that ship it."""
NO_FILE = "These crates ship no licence file. Their terms are those of the licence named, as in their repositories."
NOTICE_NAMES = ("licen", "unlicense", "copying", "copyright", "notice")

Crate = dict[str, Any]


def text(root: Path, targets: list[str]) -> str:
    holders = defaultdict(list)
    for crate in crates(root, targets):
        line = f"{crate['name']} {crate['version']} ({crate['license']}) {crate['repository'] or ''}".strip()
        for notice in notices_of(crate) or [NO_FILE]:
            holders[notice].append(line)
    sections = ["\n".join([*lines, "", notice]) for notice, lines in holders.items()]
    return f"\n\n{'=' * 80}\n".join([HEADING, *sections]) + "\n"


def crates(root: Path, targets: list[str]) -> list[Crate]:
    """Other people's crates that the host or a bundled plugin links."""
    platforms = [f"--filter-platform={target}" for target in [*targets, "wasm32-wasip2"]]
    command = ["cargo", "metadata", "--locked", "--format-version=1", *platforms]
    metadata = json.loads(subprocess.check_output(command, cwd=root))
    known = {crate["id"]: crate for crate in metadata["packages"]}
    uses = {node["id"]: node["deps"] for node in metadata["resolve"]["nodes"]}
    shipped = {root / "host/Cargo.toml", *root.glob("plugins/*/Cargo.toml")}
    waiting = [key for key, crate in known.items() if Path(crate["manifest_path"]) in shipped]
    linked = set()
    while waiting:
        if (key := waiting.pop()) not in linked:
            linked.add(key)
            waiting += [use["pkg"] for use in uses[key] if any(how["kind"] is None for how in use["dep_kinds"])]
    return [known[key] for key in sorted(linked) if known[key]["source"]]


def notices_of(crate: Crate) -> list[str]:
    """A crate keeps the C code that it bundles, with that code's licence, one folder down."""
    folder = Path(crate["manifest_path"]).parent
    paths = sorted([*folder.glob("*"), *folder.glob("*/*")])
    files = [path for path in paths if path.name.lower().startswith(NOTICE_NAMES) and path.is_file()]
    return list(dict.fromkeys(file.read_text("utf-8", "replace").strip() for file in files))
