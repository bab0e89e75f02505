# shellcheck shell=sh
# Stands for a person in an editor: fills in a new record, or changes one that exists.
if ! grep -q '^title = ""' "$1"; then
	sed -i '0,/^title = "/s//title = "Revised: /; s/^version = "1.0.0"/version = "1.0.1"/' "$1"
elif grep -q '^objective' "$1"; then
	cp plan.toml "$1"
elif grep -q '^key' "$1"; then
	cp method.toml "$1"
else
	sed -Ei 's/^(title|finding|text) = ""/\1 = "NK cells expand"/' "$1"
fi
