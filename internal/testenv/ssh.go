package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// SSH is a real OpenSSH server on loopback, whose sessions run on this machine with the project's home and PATH.
type SSH struct {
	p   *Project
	dir string
	// Settings is the [ssh] table that makes every machine's name lead to this server, and to nothing else.
	Settings string
}

// SSH starts a server. As on real clusters, a banner and a start-up file print before every command.
func (p *Project) SSH() *SSH {
	p.T.Helper()
	if Program(p.T, "/usr/sbin/sshd"); os.Geteuid() != 0 {
		Missing(p.T, "root, which sshd needs,")
	}
	dir := p.T.TempDir()
	s := &SSH{p, dir, fmt.Sprintf("[ssh]\ncommand = 'ssh -F %s/anywhere'\n", dir)}
	p.T.Cleanup(func() { s.rig("down") })
	s.rig("up").Expect(p.T, 0)
	read := func(name string) string {
		data, _ := os.ReadFile(filepath.Join(dir, name))
		return string(data)
	}
	for name, text := range map[string]string{
		"anywhere": strings.NewReplacer("Host rig", "Host *", "BatchMode yes", "").Replace(read("ssh_config")),
		"login": "echo 'Maintenance on Friday' >&2; printf 'quota: 91%%'\nexport FAR_SIDE=/tmp '" + strings.Join(p.Env, "' '") +
			"'\nexec bash -c \"$SSH_ORIGINAL_COMMAND\"\n",
		"client_key.pub": fmt.Sprintf(`command="sh %s/login" %s`, dir, read("client_key.pub")),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			p.T.Fatal(err)
		}
	}
	return s
}

func (s *SSH) rig(verb string) Result {
	return Finish(exec.Command(filepath.Join(Root(), "scripts", "rigs", "sshd"), verb, s.dir))
}

// AskFor makes ssh ask for a secret on the terminal. It is the key's passphrase: a real second factor would need PAM.
func (s *SSH) AskFor(secret string) {
	s.p.T.Helper()
	key := filepath.Join(s.dir, "client_key")
	Finish(exec.Command("ssh-keygen", "-p", "-a", "1", "-P", "", "-N", secret, "-f", key)).Expect(s.p.T, 0)
}

// Cut ends every connection, as a failing network would.
func (s *SSH) Cut() {
	Finish(exec.Command("sh", "-c", `kill $(pgrep -P "$(cat "$0/sshd.pid")")`, s.dir))
}

// Down stops the server.
func (s *SSH) Down() { s.rig("down").Expect(s.p.T, 0) }

// Connections counts all that have been made, whether or not they logged in.
func (s *SSH) Connections() int {
	log, _ := os.ReadFile(filepath.Join(s.dir, "sshd.log"))
	return strings.Count(string(log), "Accepted publickey") + strings.Count(string(log), "[preauth]")
}

// OnNode prepares to run omicos on a simulated node, which has its own name and sockets and shares all other files.
func (p *Project) OnNode(node string, arguments ...string) *exec.Cmd {
	p.T.Helper()
	if Program(p.T, "unshare"); os.Geteuid() != 0 {
		Missing(p.T, "root, which a second host name needs,")
	}
	const script = `set -e; own=$HOME/nodes/$0; mkdir -p -m 700 "$own" /tmp/omicos-0; hostname "$0"; mount --bind "$own" /tmp/omicos-0
{ cat /etc/hosts; echo "127.0.0.1 $0"; } >"$own/hosts.$$"; mount --bind "$own/hosts.$$" /etc/hosts; exec "$@"`
	return p.Command("unshare", append([]string{"--uts", "--mount", "sh", "-c", script, node, Binary}, arguments...)...)
}

// Configure replaces the user's settings.
func (p *Project) Configure(settings string) {
	p.T.Helper()
	p.Write("../home/.config/omicos/config.toml", settings)
}
