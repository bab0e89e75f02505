package supervisor

import (
	"errors"
	"os"
	"strings"

	"omicos/internal/jsonx"
	"omicos/kernel/frame"
	"omicos/kernel/observe"
	"omicos/kernel/usage"
)

// newWatcher returns nil unless the files that code uses are wanted.
func newWatcher(launch frame.Launch) *usage.Watcher {
	how := usage.Interpreter
	switch {
	case launch.Track == "":
		return nil
	case launch.Observe:
		how = usage.SystemCall
	case launch.Jupyter != nil || launch.Language == ShellLanguage:
		how = usage.Named
	}
	return usage.NewWatcher(how, launch.Command[0], launch.Dir, launch.Getenv("HOME"))
}

// filtered reports whether system calls are to be observed.
func filtered(launch frame.Launch) bool {
	return launch.Observe || launch.Track == string(usage.SystemCall) && launch.Jupyter == nil && observe.Available() == nil
}

// hearNotes returns the driver's descriptors 7 and 8, if it is to tell of files, and says what it is to report.
func hearNotes(launch *frame.Launch, watcher *usage.Watcher) ([]*os.File, error) {
	if watcher == nil {
		return nil, nil
	} else if launch.Observe {
		launch.Env = append(launch.Env, []byte("OMICOS_TRACK=variables"))
		return nil, nil
	}
	notes, theirNotes, err := os.Pipe()
	theirReceipts, receipts, otherErr := os.Pipe()
	if err = errors.Join(err, otherErr); err != nil {
		return nil, err
	}
	launch.Env = append(launch.Env, []byte("OMICOS_TRACK=files"))
	go watcher.Listen(notes, receipts)
	return []*os.File{theirNotes, theirReceipts}, nil
}

func (p *process) beginUse(payload []byte) {
	if p.used != nil {
		code, _ := frame.ParseExecute(payload)
		p.used.Begin(p.pid, string(code), false)
	}
}

func (p *process) reportUse(send func(frame.Kind, []byte)) {
	if p.used != nil {
		send(frame.Used, jsonx.Raw(p.used.Take()))
	}
}

// ignoreLibraries leaves out R's packages, wherever they are. Python's search path also has the user's own modules.
func (p *process) ignoreLibraries(ready []byte) {
	var info struct {
		Executable string   `json:"executable"`
		Libraries  []string `json:"libraries"`
	}
	if p.used != nil && jsonx.Unmarshal(ready, &info) == nil && strings.HasSuffix(info.Executable, "/Rscript") {
		p.used.Ignore(info.Libraries)
	}
}
