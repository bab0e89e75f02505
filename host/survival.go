package host

import (
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
)

// Threat says what will end a host started from here before its user does, or is empty.
func Threat() string {
	if job := os.Getenv("SLURM_JOB_ID"); job != "" {
		return "this project's host runs inside Slurm job " + job + ", and its kernels will end with that job; to keep them, start omicos outside the job"
	}
	if group, _ := os.ReadFile("/proc/self/cgroup"); strings.Contains(string(group), "/session-") && LogoutKills("/", userName()) {
		return "this machine kills your processes when you log out, kernels included; run loginctl enable-linger, then omicos stop"
	}
	return ""
}

func userName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}

// lingers reports whether the user's systemd instance, and so a scope in it, outlives their logins.
func lingers() bool {
	_, err := os.Stat(filepath.Join("/var/lib/systemd/linger", userName()))
	return err == nil
}

// LogoutKills reads logind's settings under root.
func LogoutKills(root, name string) bool {
	dropIns, _ := filepath.Glob(filepath.Join(root, "etc/systemd/logind.conf.d/*.conf"))
	vendors, _ := filepath.Glob(filepath.Join(root, "usr/lib/systemd/logind.conf.d/*.conf"))
	dropIns = append(vendors, dropIns...)
	slices.SortStableFunc(dropIns, func(a, b string) int { return strings.Compare(filepath.Base(a), filepath.Base(b)) })
	settings := map[string]string{"KillExcludeUsers": "root"}
	for _, file := range append([]string{filepath.Join(root, "etc/systemd/logind.conf")}, dropIns...) {
		data, _ := os.ReadFile(file)
		for line := range strings.Lines(string(data)) {
			if key, value, ok := strings.Cut(line, "="); ok {
				settings[strings.TrimSpace(key)] = strings.TrimSpace(value)
			}
		}
	}
	only := strings.Fields(settings["KillOnlyUsers"])
	switch {
	case slices.Contains(strings.Fields(settings["KillExcludeUsers"]), name):
		return false
	case len(only) > 0:
		return slices.Contains(only, name)
	}
	return slices.Contains([]string{"yes", "true", "on", "1"}, strings.ToLower(settings["KillUserProcesses"]))
}
