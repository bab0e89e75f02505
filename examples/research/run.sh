#!/bin/sh
# From a question to a reviewed finding and a report, on simulated counts. Needs pandas and matplotlib.
# Run it at a terminal, since it makes decisions in your name:
#
#     cp -r examples/research ~/study && cd ~/study && ./run.sh
#     omicos tui                                # 6 is the Research pane
#
# Then change an input, and see what rested on it. What rested only on data/quality.csv is not flagged.
#
#     echo G196,9,9,9,9,9,9 >> data/counts.csv
#     omicos dossier check
set -eu

# Prints one member of the JSON on standard input, such as: member steps 0 id
member() {
	python3 -c '
import json, sys
value = json.load(sys.stdin)
for key in sys.argv[1:]:
    value = value[int(key) if key.isdigit() else key]
print(value)' "$@"
}

python3 simulate.py

# What we ask.
omicos research init --title "Interferon study" --question "Which genes respond to the treatment?"
omicos research hypothesis "Interferon-stimulated genes rise at least twofold"
omicos research experiment "Bulk RNA-seq, three against three" --hypothesis H1

# What we plan. pipeline.toml pins the method, so it runs only once that is published.
plan=$(omicos plan new plan.toml --json | member id)
omicos plan approve "$plan" -m "Agreed at the lab meeting."
omicos method import method.toml
omicos method publish fold-change@1.0.0 -m "Our usual first look."

# What we run.
omicos pipeline run pipeline.toml
receipt() { omicos pipeline show --json | member steps "$1" executionId; }
quality=pipeline-execution:$(receipt 0)
comparison=pipeline-execution:$(receipt 1)
figure=$(omicos figure save "$(receipt 2)/figure-1" --title "ISGs rise under treatment" \
	--caption "Each point is a gene. The five ISGs are red." --json | member id)
omicos plan complete "$plan" quality --cite "$quality" -m "All six samples pass."
omicos plan complete "$plan" test --cite "$comparison" -m "200 genes compared."

# What we found, and what shows it.
omicos research findings E01 "The five ISGs rise about fourfold, and no other gene changes twofold." \
	--conclusion supported --cite "figure:$figure"
rna=$(omicos dossier new --title "The RNA is intact" --finding "Every sample has a RIN above 8." \
	--limitations "One measurement of each." --cite "$quality" --json | member id)
response=$(omicos dossier new --title "The treatment induces ISGs" --finding "The five ISGs rise about fourfold." \
	--limitations "Three samples in a group, and no test of significance." \
	--cite "figure:$figure" --cite "$comparison" --cite method:fold-change@1.0.0 --json | member id)
omicos dossier review "$rna" -m "Read the table."
omicos dossier review "$response" -m "The figure agrees with the table."

omicos report report.html
