package tui

import (
	"os"
	"strings"
	"testing"

	"omicos/internal/reach"
	"omicos/internal/testenv"
)

func TestACellIsAnsweredFromAComputeNodeAndMovesToANewJob(t *testing.T) {
	p := python(t, "import os\ncounts = [int(input('how many? '))]\n'job ' + os.environ['SLURM_JOB_ID'] + ' says ' + str(counts)",
		"import time; print('begun'); time.sleep(600)", "import matplotlib.pyplot as plt\nplt.plot(counts);", "")
	cluster := p.Slurm()
	configure(p, "[profiles.big]\npython = '"+testenv.Python(t, testenv.Plots)+"'\nslurm = { cpus = 2, time = '2h', warn_minutes = 150, options = ['--hold'] }")
	u := open(p, tall).press(ctrl('k')).sees("Profile big", "Slurm: 2 CPUs, 2h").press("big", enter).sees("not started · big")
	u.press(ctrl('r')).sees("waiting", "job 1: held").press(ctrl('c')).loses("job 1")
	u.press("g", ctrl('r')).sees("job 2: held")
	cluster.Must("scontrol", "release", "2")
	u.sees("how many?", "waiting for input").press("41", enter).sees("'job 2 says [41]'", "job 2, 1:5", "alt+n moves the variables")
	u.press(esc, "g", "j", ctrl('r')).sees("  begun").press(ctrl('c')).sees("KeyboardInterrupt", "canceled", "idle")
	u.press(ctrl('e')).sees("F figure", "idle")

	u.press("G", enter, "os.getlog", tab).sees("os.getlogin").press(esc, esc, ctrl('s')).sees("Saved a.ipynb")
	u.press(alt("n")).sees("job 3: held")
	// The terminal may go while the new job waits.
	u.HangUp()
	cluster.Must("scontrol", "release", "3")
	if got := p.Must("exec", "--kernel", "a.ipynb", "counts, os.environ['SLURM_JOB_ID']"); got != "([41], '3')\n" {
		t.Errorf("the new kernel has %s", got)
	}
	p.Must("stop")
	open(p, tall).sees("not started · big")
}

func TestTheWorkbenchLogsInToTheHostsNodeAndAgainAfterACut(t *testing.T) {
	p := python(t, "kept")
	ssh := p.SSH()
	configure(p, ssh.Settings)
	ssh.AskFor("123456")
	p.Must("exec", "1")
	node, _ := os.Hostname()
	u := start(p, tall, p.OnNode("login2", "tui", "a.ipynb")).sees("Enter passphrase").press("123456", enter)
	u.sees("╭ a.ipynb", "login2 → "+reach.ShortName(node)).press(enter, end, " = 6 * 7; kept", ctrl('e')).sees("  42")

	ssh.Cut()
	u.sees("Log in to " + reach.ShortName(node))
	// One attempt showed that a person is needed. More could lock the account.
	if got := ssh.Connections(); got != 2 {
		t.Errorf("there were %d connections", got)
	}
	u.press("l").until("a second prompt", func(screen string) bool { return strings.Count(screen, "Enter passphrase") == 2 })
	u.press("123456", enter).sees("Connected to the project's host again")
	u.press("b", enter, "kept + 1", ctrl('e')).sees("  43")
}
