package kernel_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"omicos/internal/jsonx"
	"omicos/internal/testenv"
	"omicos/kernel"
)

func TestBash(t *testing.T) {
	s := start(t, bashKernel, true)
	s.prints("sample=pbmc; echo $PWD", s.dir+"\n")
	s.completes("echo é; echo $samp", "echo é; echo $sample")
	failed := s.try("(exit 3)")
	s.equal(failed.Summary()+" "+failed.labelled(), "Error: 3 [error]Error: 3\n")
	s.equal(s.when("bash -c 'echo now; exec sleep 600'", "now", s.Interrupt).Status, kernel.Interrupted)
	s.prints("echo $sample", "pbmc\n")
	s.equal(string(s.Info().LanguageInfo.Get("file_extension")), `".sh"`)

	_, noVariables := s.Variables()
	_, noTable := s.Cells("sample", nil, nil)
	testenv.Contains(t, fmt.Sprint(noVariables, noTable), "this Bash kernel", "list variables", "read a table")
}

func TestCompletionCountsCodePoints(t *testing.T) {
	each(t, true, func(s *session) {
		s.run("threshold = 1")
		testenv.Eventually(t, "the completer to load", func() bool {
			completion, _ := s.Complete("thresh", 6)
			return len(completion.Matches) > 0
		})
		s.completes("'🧬é'; thresh", "'🧬é'; threshold")
	}, ipykernel, irkernel)
}

func TestInputOverTheProtocolEnds(t *testing.T) {
	each(t, true, func(s *session) {
		if s.language == kernel.R {
			s.prints("cat(nchar(readline()))", "0")
			return
		}
		s.equal(s.try("input()").Name, "StdinNotImplementedError")
		s.equal(s.watch("input()", true, func(output kernel.Output, _ string) {
			if output.Type == kernel.InputRequest {
				go s.EndInput()
			}
		}).Name, "EOFError")
	}, ipykernel, irkernel)
}

// The reader stands still until the kernel has published far more than its queue holds.
func TestASlowReaderLosesNothingOfAFlood(t *testing.T) {
	s := start(t, ipykernel, false)
	o := s.watch("for i in range(6000): display(i)\nopen('sent', 'w').close()", false, func(_ kernel.Output, text string) {
		if text == "0\n" {
			testenv.Eventually(t, "the flood", func() bool {
				_, err := os.Stat(filepath.Join(s.dir, "sent"))
				return err == nil
			})
		}
	})
	s.equal(fmt.Sprint(len(o.outputs), " ", o.Status), "6000 ok")
}

func TestARequestEndsThoughAMessageIsLost(t *testing.T) {
	for lost, status := range map[string]kernel.Status{"execute_reply": kernel.Failed, "status": kernel.OK} {
		s := start(t, ipykernel, false)
		o := s.try(`session = get_ipython().kernel.session
def lose_one(stream, kind, *more, send=session.send, **named):
    if kind != "` + lost + `":
        return send(stream, kind, *more, **named)
    del session.send
    return {"content": {"status": "ok"}}
session.send = lose_one`)
		s.equal(o.Status, status)
		s.prints("2", "2\n")
	}
}

func TestAMessageWithTheWrongSignatureIsIgnored(t *testing.T) {
	s := start(t, ipykernel, false)
	text := s.run(`from jupyter_client.session import Session
kernel = get_ipython().kernel
_ = Session(key=b"other").send(kernel.iopub_socket, "stream", {"name": "stdout", "text": "forged"}, kernel.get_parent())`).text()
	s.equal(text, "\n[omicos: a message has the wrong signature, and is ignored]\n")
}

// shortTempDir is short enough to hold sockets, which the test's own folder is not.
func shortTempDir(t *testing.T) string {
	folder, err := os.MkdirTemp("/tmp", "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(folder) })
	return folder
}

// installKernel makes a kernelspec whose shell script is given the connection file, and returns its Spec.
func installKernel(t *testing.T, script string, fields map[string]any, env ...string) kernel.Spec {
	root := t.TempDir()
	writeFile(t, script, root, "kernels", "wrapped", "start.sh")
	fields["argv"], fields["language"] = []string{"sh", "{resource_dir}/start.sh", "{connection_file}"}, "python"
	fields["env"] = map[string]string{"PYTHON": testenv.Python(t, testenv.Full)}
	writeFile(t, string(jsonx.Raw(fields)), root, "kernels", "wrapped", "kernel.json")
	l := kernel.Launcher{Env: append(env, "PATH=/usr/bin:/bin", "HOME="+root, "JUPYTER_PATH="+root)}
	spec, _, err := l.Spec(t.Context(), kernel.Wish{Language: kernel.Python, Kernelspec: "wrapped", Dir: root})
	if err != nil {
		t.Fatal(err)
	}
	return spec
}

const runIPykernel = `"$PYTHON" -m ipykernel_launcher -f "$1"`

func TestTheConnectionIsPrivateAndLeavesNothing(t *testing.T) {
	const inspect = `ls -ld "$(dirname "$1")" "$1" >seen; cat "$1" >>seen; `
	for name, c := range map[string]struct {
		metadata any
		want     []string
	}{
		"socket files": {nil, []string{`"transport":"ipc"`}},
		"asked for":    {map[string]any{"omicos": map[string]string{"transport": "tcp"}}, []string{`"transport":"tcp"`, `"ip":"127.0.0.1"`}},
	} {
		t.Run(name, func(t *testing.T) {
			temp := shortTempDir(t)
			s := startSpec(t, installKernel(t, inspect+runIPykernel, map[string]any{"metadata": c.metadata}, "TMPDIR="+temp))
			s.prints("6 * 7", "42\n")
			seen, _ := os.ReadFile(filepath.Join(s.dir, "seen"))
			testenv.Contains(t, string(seen), append(c.want, "drwx------", "-rw-------", temp)...)
			if left, _ := os.ReadDir(temp); len(left) > 0 {
				t.Errorf("left behind: %v", left)
			}
		})
	}
}

func TestTheUsualKernelsListenOnNoPort(t *testing.T) {
	if _, err := os.Stat("/proc/net/unix"); err != nil {
		t.Skip("this system does not list its sockets")
	}
	for _, f := range []flavour{ipykernel, irkernel, bashKernel} {
		temp := shortTempDir(t)
		start(t, f, false, "TMPDIR="+temp)
		sockets, _ := os.ReadFile("/proc/net/unix")
		testenv.Contains(t, string(sockets), temp+"/omicos-kernel-")
	}
}

func TestInterruptByMessage(t *testing.T) {
	s := startSpec(t, installKernel(t, "exec "+runIPykernel, map[string]any{"interrupt_mode": "message"}))
	s.run("import time; get_ipython().kernel._send_interrupt_children = lambda: asked.append(1); asked = []")
	s.equal(s.when("print('now', flush=True)\nwhile not asked: time.sleep(0.01)", "now", s.Interrupt).Status, kernel.OK)
}

func TestAJupyterKernelThatDoesNotStartSaysWhy(t *testing.T) {
	for script, says := range map[string]string{
		"echo no licence >&2; exit 4": "status 4\nno licence", "sleep 600": "raise start_timeout",
		`grep -q tcp "$1" && ` + runIPykernel: `add "metadata"`,
	} {
		temp := shortTempDir(t)
		spec := installKernel(t, script, map[string]any{}, "TMPDIR="+temp)
		if strings.HasPrefix(script, "sleep") {
			spec.StartTimeout = 200 * time.Millisecond
		}
		_, err := kernel.Start(context.Background(), spec)
		testenv.Contains(t, fmt.Sprint(err), says)
		if left, _ := os.ReadDir(temp); len(left) > 0 {
			t.Errorf("left behind: %v", left)
		}
	}
}

func TestWhichKernelspecsUseTheProtocol(t *testing.T) {
	root := t.TempDir()
	for _, program := range []string{"python3", "conda", "julia"} {
		writeFile(t, "", root, "bin", program)
	}
	for name, spec := range map[string]string{
		"direct":     `{"argv": ["python", "-m", "ipykernel", "{connection_file}"], "language": "python"}`,
		"wrapped":    `{"argv": ["conda", "run", "python", "-m", "ipykernel"], "language": "python"}`,
		"julia-1.11": `{"argv": ["julia", "kernel.jl"], "language": "Julia"}`,
		"stale":      `{"argv": ["octave"], "language": "octave"}`,
	} {
		writeFile(t, spec, root, "kernels", name, "kernel.json")
	}
	l := kernel.Launcher{Env: []string{"PATH=" + root + "/bin", "JUPYTER_PATH=" + root}}
	for wish, want := range map[kernel.Wish]string{
		{Language: kernel.Python, Kernelspec: "direct"}:                "python false [/bin/python3]",
		{Language: kernel.Python, Kernelspec: "direct", Jupyter: true}: "python true [/bin/python3 -m ipykernel {connection_file}]",
		{Language: kernel.Python, Jupyter: true}:                       "python true [/bin/python3 -m ipykernel_launcher -f {connection_file}]",
		{Language: kernel.Python, Kernelspec: "wrapped"}:               "python true [/bin/conda run python -m ipykernel]",
		{Language: kernel.Python, Kernelspec: "julia-1.11"}:            "julia true [/bin/julia kernel.jl]",
		{Language: "julia"}:                          "julia true [/bin/julia kernel.jl]",
		{Language: "julia", Kernelspec: "julia-1.6"}: `"julia-1.6", for Julia, is not installed (installed: direct, `,
		{Language: "octave"}:                         `the kernelspec "stale" cannot start: octave is not on PATH`,
	} {
		spec, _, err := l.Spec(t.Context(), wish)
		got := fmt.Sprintf("%s %t %v %v", spec.Language, spec.Jupyter != nil, spec.Command, err)
		testenv.Contains(t, strings.ReplaceAll(got, root, ""), want)
	}
}
