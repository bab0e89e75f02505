# shellcheck shell=bash
# What a reader of the manual has already: the things that sample IDs and names stand for.

unique() { echo "x$RANDOM$RANDOM"; }
configure() { printf '%s\n' "$@" >>~/.config/omicos/config.toml; }
in_background() { (nohup setsid "$@" &>/dev/null &) }
# once FUNCTION calls it if no earlier line has.
once() { [[ -e ~/.did-$1 ]] || { touch ~/".did-$1" && "$1"; }; }

execution() { if [[ -e omicos.toml ]]; then made exec - <draw.py; else made exec 'from matplotlib import pyplot; pyplot.plot([1, 3])'; fi; }
saved_figure() { made figure save "$(execution)/figure-1" --title UMAP; }
run() { omicos pipeline run qc.toml >&2 && made pipeline show; }
failed_run() { rm -f repaired results/total.txt && fails omicos pipeline run recovered.toml >&2 && touch repaired && made pipeline show; }
plan() { made plan new plan.toml; }
method() { sed "s/^key = .*/key = '$(unique)'/" method.toml | omicos method import - --json | jq -r '.. | .id? // empty | select(length > 20)' | head -1; }
memory() { made memory add "Donor $(unique) is a replicate" "$@"; }
dossier() { made dossier new --title 'NK cells expand' --finding '12% against 5%' --cite "${1:-$(execution)}"; }
venv() { made env create "$@" --yes; }
request() { agent_asks omicos_run_python "{\"code\": \"1\", \"operation_id\": \"$(unique)\"}"; }

# after ID ARGUMENT... runs a command in which {} is the ID, and prints the ID.
after() {
	local id=$1
	shift
	omicos "${@//\{\}/$id}" >&2
	echo "$id"
}
approved_plan() { after "$(plan)" plan approve {} -m agreed; }
revised_figure() { after "$(saved_figure)" figure save {} --title 'UMAP by cluster'; }

assembly() {
	made figure assemble figure1.toml >/dev/null
	sed -i "1a caption = '$(unique)'" figure1.toml
	made figure assemble figure1.toml
	sed -i 2d figure1.toml
}

running_import() {
	omicos data fetch "$FILES/slow/$(unique)" raw --background >&2
	await holds '.[0].total > 0' data imports
	omicos data imports --json | jq -r '.[0].id'
}

job() { omicos run qc.ipynb --slurm --detach | grep -Eo '^[0-9]+'; }

running_cell() {
	echo 'import time; open("begun", "w"); time.sleep(90)' >slow.py
	in_background omicos cell run slow.py
	await test -e bio-projects/tss/begun
}

running_install() {
	echo "slow==9.0 --hash=sha256:$(printf %064d 0)" >slow.txt
	in_background omicos env rebuild slow.txt --yes
	await holds '.environments[]?' env
	omicos env --json | jq -r '.environments[0].id'
}

# has_base_python packs Debian's, which finds its library beside itself wherever it is put.
has_base_python() {
	local name
	name=$(basename "$(realpath /usr/bin/python3)")
	mkdir -p python/bin python/lib
	cp "/usr/bin/$name" python/bin/python3
	tar -C /usr/lib --exclude={'config-*',test,lib2to3,pydoc_data,unittest,__pycache__} -c "$name" | tar -C python/lib -x
	find python -type l -delete
	tar c python | gzip -1 >python.tar.gz
	omicos env python --json | jq --arg version "$(/usr/bin/python3 -V | cut -d' ' -f2)" --arg sum "$(sha256sum python.tar.gz | cut -c-64)" \
		--argjson bytes "$(stat -c %s python.tar.gz)" --arg file "$PWD/python.tar.gz" \
		'del(.url, .allowedOrigins) + {$version, sha256: $sum, $bytes, archiveFile: $file, entrypoint: "python/bin/python3"}' >site-python.toml
}

has_atlas() {
	configure '[research.atlas.sources.papers]' 'path = "literature.sqlite"' 'table = "abstracts"' 'id_column = "pmid"' 'text_column = "text"'
	omicos atlas init
}
has_task() { once has_atlas && omicos atlas new Markers 'Find markers' --id markers --source papers; }
has_run() { once has_task && run=$(omicos atlas begin markers); }
has_package() { once has_run && omicos atlas seal stage-1 --run "$run" report.md --done 'Ranked the genes'; }
has_revision() { once has_package && omicos atlas submit stage-1 --json >delivery.json; }
has_index() { once has_revision && omicos atlas index markers; }

has_cell_project() { omicos cell init tss; }
has_cell() { once has_cell_project && omicos cell run profile.py --title Profile; }
has_question() { omicos research init --question 'Which genes respond?'; }
has_hypothesis() { once has_question && omicos research hypothesis 'ISG15 rises'; }
has_experiment() { once has_hypothesis && omicos research experiment Pseudobulk --hypothesis H1; }
has_artifact() { for _ in 1 2; do omicos artifact save de-table results/de.csv --command 'cp data/counts.csv results/de.csv' --inputs data/counts.csv; done; }
has_method() { omicos method import method.toml; }
has_connection() { omicos connection add papers --url "$FILES/mcp"; }
has_login() { omicos cloud login; }
has_preference() { omicos figure preference save blind --attachments none; }
has_results() { execution; }
has_pipeline_run() { run; }
has_venv() { venv scanpy --use --name scanpy; }
has_adata() { omicos exec 'import anndata; adata = anndata.read_h5ad("atlas.h5ad")'; }
has_secrets() {
	configure '[chat]' 'mcp_secret_env_names = ["MY_NCBI_KEY", "LIMS_TOKEN"]'
	export MY_NCBI_KEY=ncbi-key-1 LIMS_TOKEN=lims-token-1
}
has_profiles() { configure '[profiles.big]' 'slurm = { cpus = 8, memory = "64G", time = "4h" }' '[profiles.gpu]' 'ssh = "gpu1"'; }
has_conda() { mkdir -p ~/.conda/envs && cp -a "${BARE_PYTHON%/bin/*}" ~/.conda/envs/my-conda-env && mkdir ~/.conda/envs/my-conda-env/conda-meta; }
has_lists() {
	local md5
	md5=$(printf 'gene,count\nCD3E,12\nLYZ,7\n' | md5sum | cut -c-32)
	printf 'run_accession\tfastq_ftp\tfastq_md5\nERR1\t%s\t%s\n' "$FILES/ERR1.fastq.gz" "$md5" >filereport_read_run_PRJEB1234.tsv
	echo "$FILES/genes.csv" >urls.txt
	echo "$md5  genes.csv" >md5sum.txt
}
has_home() {
	mkdir -p ~/studies/pbmc ~/envs ~/study/data
	ln -s "${BARE_PYTHON%/bin/*}" ~/envs/scanpy
	echo "python = '$BARE_PYTHON'" >omicos.toml
	export WISP_APP_DATA_DIR=$PWD
}
has_notebook_kernel() {
	omicos call omicos_notebook_state '{"id": "qc.ipynb"}' |
		jq '{id, revision, cell_id: .cells[0].id, operation_id: "first"}' | omicos call omicos_notebook_run -
}
has_packages() { rm omicos.toml && omicos stop --force; }

# real_id BEFORE AFTER prints the ID of a new thing that suits the place between those two parts of a line.
real_id() {
	case "$1{}$2" in
	*'figure:{}'*) saved_figure ;;
	*'pipeline-run:{}'*) run ;;
	*'{}/figure-'* | *'--cite {}'* | *'execution'[:\ ]'{}'* | 'omicos history'* | *'env diff'*) execution ;;
	*'--uncite {}'*) execution | tee ~/cited ;;
	*'{} --uncite '*) dossier "$(<~/cited)" ;;
	*'figure assembly'*) assembly ;;
	*' figure '*'--revision 2'*) revised_figure ;;
	*' figure '*) saved_figure ;;
	*'plan reopen'*) after "$(approved_plan)" plan skip {} qc -m later ;;
	*' plan complete'* | *' plan skip'* | *' plan block'* | *' plan cite'* | *' plan withdraw'*) approved_plan ;;
	*' plan '*) plan ;;
	*'method withdraw'*) after "$(method)" method publish {} -m ours ;;
	*' method '*) method ;;
	*'memory move '?*' {}'*) made memory add --kind topic --title Samples --confirm ;;
	*'--supersede'*) memory --kind summary --source "memory:$(memory --confirm)" ;;
	*' memory '*) memory ;;
	*' dossier '*) dossier ;;
	*'pipeline recover'*) failed_run ;;
	*' pipeline '*) run ;;
	*' jobs '*) job ;;
	*'data resume'*) after "$(running_import)" data pause {} ;;
	*' data '*) running_import ;;
	*'env python'*) once has_base_python >&2 && made env python install site-python.toml --yes ;;
	*'env cancel'*) running_install ;;
	*'env clean'*) after "$(running_install)" env cancel {} ;;
	*' env '*) venv alpha ;;
	*'approvals revoke'*) omicos approve "$(request)" --for 1h --yes >&2 && omicos approvals --json | jq -r '.grants[0].id' ;;
	*' approv'* | *' deny '*) request ;;
	*' atlas '*) once has_revision >&2 && jq -r .delivery_id delivery.json ;;
	*) echo 'nothing is known to go there' >&2 && return 1 ;;
	esac
}

# before_line LINE supplies what no page can be expected to make: the reader's data, accounts and earlier work.
before_line() {
	once has_home
	case $1 in
	*'# fails'*) touch broken ;;&
	*--resume*) rm -f broken ;;&
	*examples/* | *'--engine jupyter'* | *--index* | *inspect_anndata* | *'figure export'*) once has_packages ;;&
	*' exec '*adata.* | *inspect_anndata*) once has_packages && once has_adata ;;&
	*'summary(counts)'*) omicos exec --language r 'counts <- 1:3' ;;&
	*' why '* | *' bundle '* | *'history --export'*) once has_results ;;&
	*'data fetch'*) once has_lists ;;&
	*' connection '*) once has_secrets ;;&
	*--profile* | *--login*) once has_profiles ;;&
	*my-conda-env*) once has_conda ;;&
	*site-python.toml*) once has_base_python ;;&
	*' cell run '*data/peaks.bed*) for folder in bio-projects/*/; do mkdir -p "$folder/data" && cp data/peaks.bed "$folder/data/"; done ;;
	esac
}

# before_example LINE also does what other commands would have done before, since help shows one command at a time.
before_example() {
	once has_home
	case $1 in
	*'cell init'* | *'research init'* | *'connection add'* | *'cloud login'* | *'method new'* | *'artifact save'* | *'preference save'* | *'env create'*) touch ~/.makes-its-own ;;
	esac
	[[ -e ~/.makes-its-own ]] || case $1 in
	*'cell run'* | *'cell lock'*) once has_cell_project ;;
	*'cell mark'*_v3*) once has_cell && omicos cell rerun cell_0001 && omicos cell rerun cell_0001_v2 ;;
	*'cell delete'*) once has_cell && omicos cell run check.py ;;
	*'cell stop'*) once has_cell_project && running_cell ;;
	'omicos cell '*) once has_cell ;;
	*'research hypothesis'*) once has_question ;;
	*'research experiment'*) once has_hypothesis ;;
	*'omicos research'*) once has_experiment ;;
	*'atlas init'*) ;;
	*'atlas new'*) once has_atlas ;;
	*'atlas begin'*) once has_task ;;
	*'atlas seal'*) once has_run ;;
	*'atlas submit'*) once has_package ;;
	*'atlas index'*) once has_revision ;;
	*'omicos atlas'*) once has_index ;;
	*' artifact '*) once has_artifact ;;
	*'method import qc.toml'*) cp method.toml qc.toml ;;
	*'method import pack.json'*) omicos method export qc@1.0.0 >pack.json ;;
	*qc@1.0.0*) once has_method ;;
	*'connection import'*) once has_connection && omicos connection export papers >papers.json && omicos connection remove papers --note old ;;
	*'connection disable'* | *'connection reconnect'*) once has_connection && omicos connection enable papers --note ours ;;
	*' connection '*) once has_connection ;;
	*' cloud '*) once has_login ;;
	*'preference restore'*) once has_preference && omicos figure preference archive blind ;;
	*' preference '*) once has_preference ;;
	*'env python rollback'*) omicos env python use "$(real_id 'env python' '')" ;;
	*'env add'* | *'env rebuild'* | *'env rollback'* | *'env show'*) once has_venv ;;
	*'--step align'*) printf '[[steps]]\nid = "align"\nshell = "true"\neach = "samples.csv"\n' >>qc.toml && run ;;
	*'pipeline cancel'*) printf '[[steps]]\nid = "wait"\nshell = "sleep 90"\n' >>qc.toml && omicos pipeline run qc.toml --detach ;;
	'omicos pipeline recover') failed_run ;;
	*'pipeline log'* | *'pipeline show'* | *'pipeline export'*) once has_pipeline_run ;;
	*'--kernel qc.ipynb'*) has_notebook_kernel ;;
	*'data import'*counts.csv*) rm -f data/counts.csv ;;
	*'figure export'*umap.pdf*) rm -f umap.pdf ;;
	*'export analysis.Rmd'*) rm -f analysis.ipynb ;;
	'omicos show'*) omicos run qc.ipynb --inplace ;;
	*'data resume --all'*) after "$(running_import)" data pause {} ;;
	*' data '*' --all') running_import ;;
	esac
	before_line "$1"
}
