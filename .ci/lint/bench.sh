tools="$PWD/tests/javascript/node_modules"
"$tools/.bin/eslint" --config tests/javascript/eslint.config.js --max-warnings 0 bench/peers/typescript bench/peers/plain
ruff check --no-cache bench/peers
ruff format --no-cache --check --line-length 120 bench/peers
mypy --strict --cache-dir target/mypy bench/peers/python
mypy --strict --cache-dir target/mypy bench/peers/plain

bench/prepare act-wit
cargo fmt --all --check --manifest-path bench/peers/Cargo.toml
cargo clippy --locked --manifest-path bench/peers/Cargo.toml --all-features --target-dir target/bench-guests/cargo -- -D warnings

cd bench/peers/typescript || exit
npm ci --silent
"$tools/.bin/tsc" --noEmit --allowJs --checkJs --strict --skipLibCheck --module nodenext --types node ./*.mjs ../plain/echo.mjs
