# Building the fuzz targets would compile every dependency again. So this checks the host as they see it,
# and that each property has a target that calls it.
cargo clippy --locked --lib -- -D warnings --cfg fuzzing
cargo fmt --check --manifest-path fuzz/Cargo.toml
properties=$(grep -oP '^pub use .*::property::\K.*' host/src/properties.rs | grep -oP '\w+' | sort)
diff <(echo "$properties") <(grep -oP '^path = "targets/\K\w+' fuzz/Cargo.toml | sort)
for property in $properties; do
    grep -F "wasmbay::properties::$property(bytes)" "fuzz/targets/$property.rs" >/dev/null
done
