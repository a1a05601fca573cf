# Imports point down the table of layers in docs/architecture.md.
refuse() {
    echo "$1 See docs/architecture.md." >&2
    exit 1
}

below=
while read -ra layer; do
    for module in "${layer[@]}"; do
        if grep -rnP "\bcrate::(?!($module$below)\b)" "host/src/$module"; then
            refuse "\`$module\` may import only from the layers below it."
        fi
    done
    below+=$(printf '|%s' "${layer[@]}")
done < <(sed -n '/^## Layers/,/^## /p' docs/architecture.md | grep '^| `' | cut -d'|' -f2 | tr -d '`,' | tac)

for folder in host/src/*/; do
    [[ "$below|" = *"|$(basename "$folder")|"* ]] || refuse "$folder has no layer."
done
if grep -rnE '\brmcp::' host/src --exclude-dir=mcp; then
    refuse "rmcp's types stay in \`mcp\`."
fi
if grep -rnE '\bwasmtime\w*::' host/src --exclude-dir={plugin,sandbox,capability}; then
    refuse "wasmtime's types stay below \`catalog\`."
fi
