package shellcode

import "testing"

func TestHowAVariableIsTaken(t *testing.T) {
	const asWord, otherwise, notGiven = "as a word", "otherwise", "not given"
	for want, scripts := range map[string][]string{
		asWord: {
			"for g in $genes; do :; done", `tool genes="${genes:-none}"`, "echo x_$genes", "genes=$genes tool", "cat <<E\n$genes\nE",
			"genes=${genes:-CD4}; echo $genes", "genes=($genes)", `[ -n "$(tool $genes)" ]`, "case a in a) tool $genes;; esac", "export genes; tool $genes",
		},
		otherwise: {
			`tool "${genes[@]}" ${#genes[@]} # $genes`, `[ -n "$genes" ]`, `[[ $genes == all ]]`, `tool ${genes:+--genes "${genes[@]}"}`,
			`: "${genes:?}"`, `genes=${genes:-CD4}; tool "${genes[@]}"`, "case $genes in all) ;; esac",
		},
		notGiven: {
			"genes=own; echo $genes", `genes="${genes[*]}"; echo $genes`, "while read -r id genes; do echo $genes; done", "for genes in a; do echo $genes; done",
			`perl -e '$genes{a}'`, "Rscript - <<'E'\nframe$genes\nE", `echo "frame\$genes"`, "f() { local genes=$1; echo $genes; }", "if $genes",
		},
	} {
		for _, script := range scripts {
			got := notGiven
			if word, given := Given(script)["genes"]; word {
				got = asWord
			} else if given {
				got = otherwise
			}
			if got != want {
				t.Errorf("%s: %s, want %s", script, got, want)
			}
		}
	}
}

func TestAScriptThatAsksIfItIsSourcedIsKnown(t *testing.T) {
	for script, asks := range map[string]bool{
		"(return 0 2>/dev/null) || main": true, `sourced() { [ "${FUNCNAME[1]}" = source ]; }`: true, "(( ${#BASH_SOURCE[@]} > 1 ))": true, "caller || main": true,
		"# a variant caller\ngatk": false, `log() { echo "${FUNCNAME[1]} $(caller)"; return 0 2>&1; }`: false, "tool --caller $caller": false,
		`[[ ${BASH_SOURCE[0]} == "$0" ]] && main`: false,
	} {
		if AsksIfSourced(script) != asks {
			t.Errorf("%s: want %v", script, asks)
		}
	}
}
