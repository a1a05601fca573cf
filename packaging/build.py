#!/usr/bin/env python3
"""Packs wasmbay as a release archive, a wheel and an npm package, and prints their paths."""

import argparse
import base64
import gzip
import hashlib
import io
import json
import re
import subprocess
import sys
import tarfile
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import notices

ROOT = Path(__file__).resolve().parent.parent
WORKSPACE = tomllib.loads((ROOT / "Cargo.toml").read_text("utf-8"))["workspace"]["package"]
SUMMARY = tomllib.loads((ROOT / "host/Cargo.toml").read_text("utf-8"))["package"]["description"]
VERSION: str = WORKSPACE["version"]

# For each Rust target: Node's `platform-arch`, and the wheel's platform tag.
TARGETS = {
    "x86_64-unknown-linux-gnu": ("linux-x64", "manylinux_2_{glibc}_x86_64"),
    "aarch64-unknown-linux-gnu": ("linux-arm64", "manylinux_2_{glibc}_aarch64"),
    "x86_64-apple-darwin": ("darwin-x64", "macosx_10_12_x86_64"),
    "aarch64-apple-darwin": ("darwin-arm64", "macosx_11_0_arm64"),
    "x86_64-pc-windows-msvc": ("win32-x64", "win_amd64"),
}

# npm's own date for every file, so that the same binary gives the same package.
EPOCH = 499162500


@dataclass
class File:
    content: bytes
    mode: int = 0o644


Files = dict[str, File]


@dataclass
class Binary:
    target: str
    file: File

    @property
    def is_for_windows(self) -> bool:
        return "windows" in self.target

    @property
    def name(self) -> str:
        return "wasmbay.exe" if self.is_for_windows else "wasmbay"


def under(folder: str, files: Files) -> Files:
    return {f"{folder}/{name}": file for name, file in files.items()}


def documents(pattern: str) -> Files:
    return {path.name: File(path.read_bytes()) for path in sorted(ROOT.glob(pattern))}


def licences(binaries: list[Binary]) -> Files:
    third_party = notices.text(ROOT, [binary.target for binary in binaries])
    return documents("LICENSE-*") | {"THIRD-PARTY-NOTICES": File(third_party.encode())}


def write_tar(path: Path, files: Files, level: int) -> Path:
    with gzip.GzipFile(path, "wb", level, mtime=0) as stream, tarfile.open(fileobj=stream, mode="w") as tar:
        for name, file in files.items():
            member = tarfile.TarInfo(name)
            member.size, member.mode, member.mtime = len(file.content), file.mode, EPOCH
            tar.addfile(member, io.BytesIO(file.content))
    return path


def write_zip(path: Path, files: Files, level: int) -> Path:
    with zipfile.ZipFile(path, "w") as zip_file:
        for name, file in files.items():
            member = zipfile.ZipInfo(name)
            member.create_system, member.external_attr = 3, (0o100000 | file.mode) << 16  # Unix, a regular file
            zip_file.writestr(member, file.content, zipfile.ZIP_DEFLATED, level)
    return path


def archive(binary: Binary, out: Path, level: int) -> Path:
    name = f"wasmbay-{VERSION}-{binary.target}"
    files = under(name, {binary.name: binary.file} | licences([binary]) | documents("README.md"))
    if binary.is_for_windows:
        return write_zip(out / f"{name}.zip", files, level)
    return write_tar(out / f"{name}.tar.gz", files, level)


def wheel(binary: Binary, out: Path, level: int) -> Path:
    """The binary is the wheel's script, so no Python stands between it and the client."""
    glibc = max(map(int, re.findall(rb"GLIBC_2\.(\d+)", binary.file.content)), default=17)
    if b"GLIBC_ABI_DT_RELR" in binary.file.content:
        glibc = max(glibc, 36)
    tag = "py3-none-" + TARGETS[binary.target][1].format(glibc=glibc)
    name, terms = f"wasmbay-{VERSION}", licences([binary])
    metadata = [
        "Metadata-Version: 2.4",
        "Name: wasmbay",
        f"Version: {VERSION}",
        f"Summary: {SUMMARY}",
        f"License-Expression: {WORKSPACE['license']}",
        *(f"License-File: {licence}" for licence in terms),
    ]
    about = ["Wheel-Version: 1.0", "Generator: wasmbay", "Root-Is-Purelib: false", f"Tag: {tag}"]
    info = {"METADATA": lines(metadata), "WHEEL": lines(about)} | under("licenses", terms)
    files = {f"{name}.data/scripts/{binary.name}": binary.file} | under(f"{name}.dist-info", info)
    record = f"{name}.dist-info/RECORD"
    rows = [f"{path},sha256={digest(file)},{len(file.content)}" for path, file in files.items()]
    return write_zip(out / f"{name}-{tag}.whl", files | {record: lines([*rows, f"{record},,"])}, level)


def lines(texts: list[str]) -> File:
    return File("".join(f"{text}\n" for text in texts).encode())


def digest(file: File) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(file.content).digest()).rstrip(b"=").decode()


def npm_package(binaries: list[Binary], out: Path, level: int) -> Path:
    """One package holds every binary, so installing it runs no script and fetches nothing more."""
    manifest = {
        "name": "wasmbay",
        "version": VERSION,
        "description": SUMMARY,
        "license": WORKSPACE["license"],
        "bin": {"wasmbay": "wasmbay.mjs"},
        "engines": {"node": ">=18"},
    }
    files = {
        "package.json": lines([json.dumps(manifest, indent=2)]),
        "wasmbay.mjs": File((ROOT / "packaging/npm/wasmbay.mjs").read_text("utf-8").encode(), 0o755),
    }
    files |= {f"bin/{TARGETS[binary.target][0]}/{binary.name}": binary.file for binary in binaries}
    files |= licences(binaries) | documents("README.md")
    return write_tar(out / f"wasmbay-{VERSION}.tgz", under("package", files), level)


def read_binary(argument: str) -> Binary:
    """Takes `TARGET=FILE`, or a file that was built for this machine."""
    target, path = argument.split("=", 1) if "=" in argument else (output("rustc", "--print", "host-tuple"), argument)
    if target not in TARGETS:
        sys.exit(f"error: cannot pack for {target}; the targets are {', '.join(TARGETS)}")
    return Binary(target, File(Path(path).read_bytes(), 0o755))


def build() -> str:
    messages = output(
        "cargo", "build", "--release", "--locked", "-p", "wasmbay", "--message-format=json-render-diagnostics"
    )
    return str(next(filter(None, (json.loads(line).get("executable") for line in messages.splitlines()))))


def output(*command: str) -> str:
    return subprocess.check_output(command, cwd=ROOT, encoding="utf-8").strip()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", action="append", metavar="[TARGET=]FILE", help="pack this, and build nothing")
    parser.add_argument("--only", choices=["archive", "wheel", "npm"], help="make one kind of package")
    parser.add_argument("--out", type=Path, default=ROOT / "target/dist", metavar="DIR")
    parser.add_argument("--no-compression", dest="level", action="store_const", const=0, default=9)
    args = parser.parse_args()
    binaries = [read_binary(argument) for argument in args.binary or [build()]]
    args.out.mkdir(parents=True, exist_ok=True)
    for kind, pack in [("archive", archive), ("wheel", wheel)]:
        if args.only in (None, kind):
            for binary in binaries:
                print(pack(binary, args.out, args.level))
    if args.only in (None, "npm"):
        print(npm_package(binaries, args.out, args.level))


if __name__ == "__main__":
    try:
        main()
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"error: {error}")
