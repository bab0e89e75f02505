// Package doctor looks for what would keep omicos from working well on this machine.
package doctor

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"omicos/figures/termgfx"
	"omicos/host"
	"omicos/internal/config"
	"omicos/internal/human"
	"omicos/internal/proc"
	"omicos/internal/project"
	"omicos/kernel"
)

// Finding is one thing that was looked at. Problem and Fix are empty if all is well.
type Finding struct {
	termgfx.Finding
	// Blocking is true when omicos cannot do its main job until this is fixed.
	Blocking bool `json:"blocking,omitzero"`
}

func fine(name, value string) Finding {
	return Finding{Finding: termgfx.Finding{Name: name, Value: value}}
}

func (f Finding) but(problem, fix string) Finding {
	f.Problem, f.Fix = problem, fix
	return f
}

func (f Finding) blocking() Finding {
	f.Blocking = true
	return f
}

// Options say what to examine.
type Options struct {
	Project project.Project
	Config  config.Config
	// Trusted are the kernel settings without the project's file. What only that file names is not run.
	Trusted config.Kernels
}

// Examine returns all findings. It changes nothing, and runs none of the project's code.
func Examine(options Options) []Finding {
	var python, r []Finding
	var probes sync.WaitGroup
	probes.Go(func() { python = options.interpreter(kernel.Python) })
	probes.Go(func() { r = options.interpreter(kernel.R) })
	rest := append([]Finding{storage(options.Project), options.kept()}, options.hostFindings()...)
	protocol, _ := termgfx.ParseProtocol(options.Config.UI.Graphics)
	for _, finding := range termgfx.Diagnose(protocol) {
		rest = append(rest, Finding{Finding: finding})
	}
	probes.Wait()
	return append(append(python, r...), rest...)
}

func (o Options) interpreter(language kernel.Language) []Finding {
	name, settings := language.Title(), o.Config.Kernels
	chosen, trusted := settings.Python, o.Trusted.Python
	if language == kernel.R {
		chosen, trusted = settings.Rscript, o.Trusted.Rscript
	}
	if chosen != trusted || settings.Setup != o.Trusted.Setup {
		return []Finding{fine(name, "set by "+config.ProjectFile+", so not tried").
			but("a project's file may come from a stranger, and doctor runs nothing that it names", "if you trust it, add --trust-project")}
	}
	// An empty folder, where no .Rprofile or module of the project's is found.
	folder, err := os.MkdirTemp("", "omicos-doctor-")
	if err != nil {
		return []Finding{fine(name, "not tried").but(err.Error(), "set TMPDIR to a folder that you can write to").blocking()}
	}
	defer func() { _ = os.RemoveAll(folder) }()
	spec, choice, err := kernel.Launcher{Settings: settings, Env: os.Environ()}.Spec(context.Background(), kernel.Wish{Language: language, Dir: folder})
	var running kernel.Kernel
	if err == nil {
		running, err = kernel.Start(context.Background(), spec)
	}
	if err != nil {
		problem, fix, _ := strings.Cut(err.Error(), "; ")
		if fix == "" {
			fix = "repair that installation, or name another with --python or --rscript"
		}
		finding := fine(name, "not usable").but(problem, fix)
		finding.Blocking = language == kernel.Python || chosen.Path != ""
		return []Finding{finding}
	}
	defer running.Close()
	info := running.Info()
	found := fine(name, fmt.Sprintf("%s at %s, chosen by %s", info.Version, choice.Command[0], choice.Origin))
	if language == kernel.R {
		return append([]Finding{found, rPlots(running)}, packages(running.Environment(), info.Executable, rPackages)...)
	}
	return append([]Finding{found}, packages(running.Environment(), info.Executable, pythonPackages)...)
}

// A package with a reason is one that omicos itself would use; the others are only reported.
var (
	pythonPackages = [][2]string{
		{"ipython", "magics and ! commands will not work"}, {"matplotlib", "there is no library to draw plots with"},
		{"numpy"}, {"pandas"}, {"anndata"}, {"scanpy"}, {"omicverse"},
	}
	rPackages = [][2]string{{"repr", "data frames are saved as plain text, not as tables"}, {"ggplot2"}, {"Seurat"}, {"DESeq2"}}
)

func packages(env kernel.Environment, interpreter string, notable [][2]string) []Finding {
	var present []string
	var missing []Finding
	for _, entry := range notable {
		if version := env.Packages[entry[0]]; version != nil {
			present = append(present, entry[0]+" "+*version)
		} else if entry[1] != "" {
			missing = append(missing, fine(entry[0], "not installed").but(entry[1], env.Language.Remedy(entry[0], interpreter)))
		}
	}
	if len(present) == 0 {
		return missing
	}
	return append([]Finding{fine(env.Language.Title()+" packages", strings.Join(present, ", "))}, missing...)
}

func rPlots(r kernel.Kernel) Finding {
	drawn := false
	result, _ := r.Execute(kernel.Request{Code: "plot(1)", Count: 1}, func(output kernel.Output) {
		drawn = drawn || output.Data["image/png"] != nil
	})
	if !drawn {
		return fine("R plots", "cannot be drawn").but(result.Summary(), "use an R that was built with cairo, such as conda-forge's r-base")
	}
	return fine("R plots", "drawn as PNG")
}

func (o Options) hostFindings() []Finding {
	logout := fine("logout", "leaves your processes running, as far as logind's settings show")
	if threat := host.Threat(); threat != "" {
		problem, fix, _ := strings.Cut(threat, "; ")
		logout = fine("logout", "ends the host").but(problem, fix)
	}
	limits := fine("limits", "no memory limit")
	if memory := proc.MemoryLimit(); memory != proc.Unlimited {
		limits.Value = human.Bytes(memory) + " of memory"
	}
	const comfortableTasks = 256
	if tasks := proc.TaskLimit(); tasks < comfortableTasks {
		limits.Value += fmt.Sprintf(", %d processes and threads", tasks)
		limits = limits.but("that is few, so numerical libraries get fewer threads", "run heavy work on a compute node")
	}
	return append([]Finding{o.holder(), logout, limits, threads()}, profiles(o.Trusted)...)
}
