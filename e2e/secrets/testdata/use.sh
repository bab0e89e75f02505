# shellcheck shell=bash disable=SC2016,SC2154
# A day's work with secrets at hand. The test defines link_password and signature.

umask 022 && echo "python = '$BARE_PYTHON'" >omicos.toml && mkdir raw results
omicos doctor || true

# Secrets in the wrong place are refused without being repeated.
for wrong in "pass_env = ['KEY=$MODEL_KEY']" "pass_env = [$MODEL_KEY]" "[[chat.models]]
model = 'm'
url = '$MODEL'
key_env = '$MODEL_KEY'" "[[chat.models]]
model = 'm'
url = '${MODEL/:\/\//://ada:$link_password@}'" "[cloud]
base = '${STORE/:\/\//://ada:$link_password@}'"; do
	mkdir -p ~/wrong/omicos && echo "$wrong" >~/wrong/omicos/config.toml
	for command in 'chat models' 'cloud status --json' doctor; do
		[[ $wrong == *cloud* || $command != cloud* ]] || continue
		# shellcheck disable=SC2086
		XDG_CONFIG_HOME=~/wrong omicos $command || true
	done
	rm -r ~/wrong
done && unset wrong

# Code uses what it is passed, and prints every other variable that it has.
cat >environment.py <<'END'
import os
passed = ["WANDB_API_KEY", "LAB_LICENCE", "LAB_DATABASE", "HTTPS_PROXY", "HTTP_PROXY"]
assert os.environ["WANDB_API_KEY"] and os.environ["LAB_LICENCE"]
print({name: value for name, value in os.environ.items() if name not in passed})
END
# A headless run and a job inherit all but omicos's own secrets.
cat >inherited.py <<'END'
import os
assert os.environ["WANDB_API_KEY"] and os.environ["LAB_LICENCE"]
print([os.environ.get(name) for name in ("MODEL_KEY", "LIMS_TOKEN", "MY_NCBI", "OMICOS_API_TOKEN")])
END
omicos exec - <environment.py
omicos exec --language r 'all <- Sys.getenv(); print(all[!grepl("WANDB|LAB_|PROXY", names(all))])'
omicos exec --language bash 'env | grep -v "WANDB\|LAB_\|PROXY"'
for profile in job far boxed; do omicos stop && omicos exec --profile $profile - <environment.py; done && omicos stop && omicos exec 1
LAB_LICENCE=other WANDB_API_KEY=other omicos exec 1
LAB_LICENCE=other omicos status && omicos status --json && omicos profiles --json
fails omicos exec --pass-env "WANDB_API_KEY=x" 1
omicos exec 'import getpass; assert getpass.getpass().startswith("typed")'

# Downloads: whole, redirected, refused, paused, and with a password.
printf '%s\n' "$FILES/"{counts,moved/genes}".csv?X-Amz-Signature=$signature" >urls.txt && omicos data fetch urls.txt raw
echo "$FILES/gone/old.csv?X-Amz-Signature=$signature" | fails omicos data fetch - raw
echo "https://127.0.0.1:1/closed.csv?X-Amz-Signature=$signature" | fails omicos data fetch - raw
echo "$FILES/bad%zz.csv?X-Amz-Signature=$signature" | fails omicos data fetch - raw
echo "${FILES/:\/\//://ada:$link_password@}/private.csv" | fails omicos data fetch - raw
echo "wget --password=$link_password" | fails omicos data fetch - raw
echo "$FILES/slow/large.csv?X-Amz-Signature=$signature" | omicos data fetch - raw --background
await holds '.[0].total > 0' data imports && omicos data pause --all
omicos data resume --all && omicos data imports && omicos data imports --json

# Headless runs, checkpoints and jobs.
notebook qc.ipynb 'sample = "S01"' "$(<inherited.py)" 'open(f"results/{sample}.csv", "w").write(open("raw/counts.csv").read())'
jq '.cells[1].metadata.tags = ["checkpoint"]' qc.ipynb >tagged.ipynb && printf 'sample\nS07\nS08\n' >samples.csv
omicos run tagged.ipynb --checkpoint --log-output
WANDB_API_KEY=other AWS_SECRET_ACCESS_KEY=other omicos run tagged.ipynb --resume
omicos run environment.py --clean-env
omicos run qc.ipynb --each samples.csv --slurm --summary results/summary.csv && omicos jobs --json
cat >qc.toml <<'END'
inputs = ["raw/counts.csv"]
[[steps]]
id = "here"
file = "environment.py"
[[steps]]
id = "job"
shell = 'test "$WANDB_API_KEY$LAB_LICENCE$LAB_DATABASE"; echo "${MODEL_KEY-}${LIMS_TOKEN-}"; cp raw/counts.csv results/de.csv'
outputs = ["results/de.csv"]
resources = { cpus = 1 }
END
omicos pipeline run qc.toml && LAB_LICENCE=other omicos pipeline run qc.toml --dry-run
omicos pipeline show --json && omicos pipeline log && omicos pipeline export qc.toml -o run.json
omicos cell init tss && omicos cell run environment.py && omicos cell show cell_0001 --json
omicos artifact save de results/de.csv --command 'python3 environment.py; mkdir -p results; cp raw/counts.csv results/de.csv' --inputs raw/counts.csv
omicos artifact reproduce de

# Installs from an index with a password, by pip and by uv.
for folder in /nonexistent "$UV_FOLDER"; do
	PATH=$PATH:$folder omicos --python python3 env create alpha --yes
	PATH=$PATH:$folder fails omicos --python python3 env create absent --yes
done
for id in $(omicos env --json | jq -r '.environments[].id'); do omicos env show "$id" && omicos env show "$id" --json; done

# A base Python behind a signed link, and behind a password. What arrives is no Python.
for url in "$FILES/"{,gone/}"python.tar.gz?sig=$signature" "${FILES/:\/\//://ada:$link_password@}/python.tar.gz"; do
	fails omicos env python install --yes <(omicos env python --json | url=$url jq 'del(.allowedOrigins) + {url: env.url, sha256: ("0" * 64), bytes: 25}')
done && unset url
omicos env && omicos env --json && for id in $(omicos env --json | jq -r '.runtimes[].id'); do omicos env show "$id"; done

# The store.
omicos cloud login && omicos cloud status --json && omicos cloud buy pro --no-wait && omicos cloud orders --json

# The chat: a refusal that quotes the key, a question that does, and tools that tell their secrets back.
omicos connection add lims --url "$FILES/mcp" --header 'Authorization=Bearer $LIMS_TOKEN'
omicos connection add papers --env 'TOKEN=$MY_NCBI' -- python3 "$MCP_SERVER"
for name in lims papers; do omicos connection enable $name --note ours && omicos connection export $name >$name.json; done
fails omicos ask 'Hello?'
omicos connection add broken --env 'TOKEN=$MY_NCBI' -- sh -c 'echo "bad key $TOKEN" | tee /dev/stderr'
omicos connection enable broken --note ours || omicos connection show broken
omicos ask 'Look around.'
echo "Is $MODEL_KEY or $LIMS_TOKEN still valid?" | omicos ask -
omicos chat history --json && omicos chat models --json && omicos connection list --json && omicos approvals --log --json

# All that is meant to be passed on.
omicos dossier new --title Counts --finding 'They are raw.' --cite "import:$(omicos data imports --json | jq -r 'map(select(.state == "completed"))[0].id')" --json
omicos why results/de.csv --all && omicos why results/S07.csv --json
omicos bundle results/de.csv results/S07.csv --all-inputs -o bundle
omicos report report.html && omicos history --export history.ipynb && omicos export tagged.out.ipynb
omicos history --json && omicos search counts --json && omicos capabilities --json
omicos status --size && omicos prune && omicos check

# A host in a job.
omicos stop --force && omicos serve --slurm --cpus 1 && omicos exec - <environment.py && omicos stop --force
