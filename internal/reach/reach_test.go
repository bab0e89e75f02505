package reach

import (
	"os/exec"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"omicos/internal/config"
	_ "omicos/internal/testenv/seeded"
)

func TestWordsStayTextInEveryShellThatIsInstalled(t *testing.T) {
	for _, shell := range []string{"sh", "bash", "zsh", "tcsh", "fish"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		t.Run(shell, func(t *testing.T) {
			t.Parallel()
			rapid.Check(t, func(t *rapid.T) {
				words := rapid.SliceOfN(rapid.StringOf(rapid.RuneFrom([]rune("a '\"\\$`!*?;&|<>(){}[]#%=é"))), 1, 6).Draw(t, "words")
				got, err := exec.Command(shell, "-c", Quote(append([]string{"/usr/bin/printf", "%s\\n"}, words...))).Output()
				if err != nil || string(got) != strings.Join(words, "\n")+"\n" {
					t.Fatalf("got %q, %v", got, err)
				}
			})
		})
	}
}

func TestOnlyAMachinesNameReachesSSH(t *testing.T) {
	for _, name := range []string{"", "-oProxyCommand=x", "a b", "a;b", "$(a)", "a\nb", "a/b", "a`b`c"} {
		if _, err := NewSSH(config.SSH{Command: "false"}, name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}

func TestNoiseBeforeTheGreetingIsSkipped(t *testing.T) {
	for script, want := range map[string]string{
		`head -c 300000 /dev/zero; printf '\nomicos-is-here {"protocol":1,"node":"n7"}\n'`: "n7",
		`echo 'omicos-is-here {"protocol":99}'`:                                            "another version",
		`echo banner; echo 'account expired' >&2`:                                          "account expired",
		`exit 3`: "exit status 3",
	} {
		pipe, err := Start(exec.Command("sh", "-c", script))
		if err != nil {
			t.Fatal(err)
		}
		place, err := pipe.Greeting()
		if got := place.Node; got != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %q, %v", script, got, err)
		}
		_ = pipe.Close()
	}
}
