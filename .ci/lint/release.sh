actionlint .github/workflows/*.yml

ruff check --no-cache packaging
ruff format --no-cache --check packaging
mypy --strict --cache-dir target/mypy packaging/*.py
(
    cd packaging/npm || exit
    node_modules/.bin/eslint --max-warnings 0 .
    node_modules/.bin/tsc --noEmit --allowJs --checkJs --strict --skipLibCheck --module nodenext --types node wasmbay.mjs
)

cargo package --locked --allow-dirty --package wasmbay-macros --package wasmbay-sdk
cargo test --locked --test blackbox -- --ignored --exact distribution::cargo_installs_it_from_git
