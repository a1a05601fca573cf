# The tests compile and run the properties. Building the fuzz targets would compile every dependency again,
# so this checks that each property has its target, and that the target calls it.
cargo fmt --check --manifest-path fuzz/Cargo.toml
properties=$(grep -oP '^pub use .*::property::\K.*' host/src/properties.rs | grep -oP '\w+' | sort)
diff <(echo "$properties") <(grep -oP '^path = "targets/\K\w+' fuzz/Cargo.toml | sort)
for property in $properties; do
    grep -F "wasmbay::properties::$property(bytes)" "fuzz/targets/$property.rs" >/dev/null
done
