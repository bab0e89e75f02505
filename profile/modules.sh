# shellcheck shell=bash
# Loads the modules named before "--", and runs the command after it.

# A shell that is no login shell may lack the function.
for init in "${MODULESHOME:-/none}/init/bash" /etc/profile.d/{z00_lmod,lmod,modules}.sh; do
	type module &>/dev/null && break
	# shellcheck disable=SC1090
	[[ -r $init ]] && . "$init" >&2 </dev/null
done
count=1
while [[ ${!count} != -- ]]; do ((count++)); done
module load "${@:1:count-1}" >&2 </dev/null || exit
shift "$count"
exec "$@"
