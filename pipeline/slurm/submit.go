package slurm

import (
	"cmp"
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"omicos/internal/atomicfile"
)

//go:embed job.sh
var script string

// TaskVariable holds, in a job, the number of its task: 0 to Tasks-1.
const TaskVariable = "OMICOS_TASK"

// Request describes a job.
type Request struct {
	// Dir is an absolute path for this job alone, which the nodes can write. Submit makes it.
	Dir string
	// Name shows in squeue.
	Name string
	// Command runs in WorkDir, with no shell, once for each task.
	Command []string
	WorkDir string
	// Tasks above 1 make a job array. MaxRunning, if set, replaces the user's limit on how many run at once.
	Tasks, MaxRunning int
	Resources         Resources
	// Waiting, if set, hears each time that the controller has not answered.
	Waiting func(error)
}

// Job is a submitted job or array.
type Job struct {
	cluster Cluster
	dir     string
	manifest
}

// manifest is job.json. It is written before sbatch is called.
type manifest struct {
	Version int `json:"version"`
	// Name ends in random letters. Jobs are found by it, so a lost ID loses nothing.
	Name  string `json:"name"`
	Tasks int    `json:"tasks"`
	// PartSize is the most tasks in one array on this cluster. More than that go in several parts.
	PartSize int `json:"partSize"`
}

const manifestVersion = 1

// Open returns the job that was submitted for a folder. The error is fs.ErrNotExist if there is none.
func (c Cluster) Open(dir string) (*Job, error) {
	job := &Job{cluster: c, dir: dir}
	data, err := os.ReadFile(job.path("job.json"))
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(data, &job.manifest) != nil || job.Version != manifestVersion || job.Tasks < 1 || job.PartSize < 1 {
		return nil, fmt.Errorf("%s is damaged, or from a newer omicos", job.path("job.json"))
	}
	return job, nil
}

// Submit submits a job, unless that was done for the same Dir before, even by a process that died doing it.
// It waits while the controller does not answer. If Slurm refuses, nothing is left in the queue.
func (c Cluster) Submit(ctx context.Context, request Request) (*Job, error) {
	flags, err := request.Resources.Or(c.Settings.Resources).Flags()
	if err != nil {
		return nil, err
	}
	job, err := c.Open(request.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		job, err = c.create(ctx, request)
	}
	if err != nil {
		return nil, err
	}
	for part := range job.parts() {
		if err := job.submit(ctx, part, job.arguments(request, flags, part), request.Waiting); err != nil {
			if part > 0 && ctx.Err() == nil {
				err = errors.Join(err, job.Cancel(ctx))
			}
			return nil, err
		}
	}
	return job, nil
}

func (c Cluster) create(ctx context.Context, request Request) (*Job, error) {
	label := strings.Map(func(r rune) rune {
		if r < 128 && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') {
			return r
		}
		return '-'
	}, request.Name)
	name := fmt.Sprintf("%.40s.%.10s", cmp.Or(label, "omicos"), strings.ToLower(rand.Text()))
	job := &Job{c, request.Dir, manifest{manifestVersion, name, max(request.Tasks, 1), 1}}
	if job.Tasks > 1 {
		job.PartSize = c.arrayLimit(ctx)
	}
	if err := os.MkdirAll(job.dir, 0o700); err != nil {
		return nil, err
	}
	data, _ := json.Marshal(job.manifest)
	return job, atomicfile.WriteBytes(job.path("job.json"), data, 0o600)
}

// arrayLimit is the most tasks that one array may have. If the cluster does not say, it is Slurm's default.
func (c Cluster) arrayLimit(ctx context.Context) int {
	settings, _ := c.ask(ctx, "scontrol", "show", "config")
	words := strings.FieldsFunc(settings, func(r rune) bool { return unicode.IsSpace(r) || r == '=' || r == ',' })
	number := func(name string, otherwise int) int {
		if at := slices.Index(words, name); at >= 0 && at+1 < len(words) {
			if value, err := strconv.Atoi(words[at+1]); err == nil {
				return value
			}
		}
		return otherwise
	}
	size := number("MaxArraySize", 1001)
	return max(min(size, number("max_array_tasks", size)), 1)
}

func (j *Job) arguments(request Request, flags []string, part int) []string {
	first := part * j.PartSize
	// Ours come last, and so win over the user's options.
	arguments := slices.Concat(j.cluster.Settings.Options, flags, []string{
		"--parsable", "--job-name=" + j.partName(part), "--nodes=1", "--ntasks=1", "--no-requeue", "--export=ALL", "--chdir=/",
		"--output=" + j.outputPattern(),
	})
	if j.PartSize > 1 {
		tasks := fmt.Sprint("--array=0-", min(j.PartSize, j.Tasks-first)-1)
		if limit := cmp.Or(request.MaxRunning, j.cluster.Settings.MaxRunning); limit > 0 {
			tasks += fmt.Sprint("%", max(limit/j.parts(), 1))
		}
		arguments = append(arguments, tasks)
	}
	return slices.Concat(arguments, []string{"/dev/stdin", j.dir, request.WorkDir, strconv.Itoa(first)}, request.Command)
}

// outputPattern names the file for what Slurm itself says to a task, which is kept apart from what the command prints.
func (j *Job) outputPattern() string {
	switch dir := strings.ReplaceAll(j.dir, "%", "%%"); {
	case strings.Contains(dir, `\`): // a pattern cannot hold one
		return os.DevNull
	case j.PartSize > 1:
		return dir + "/slurm-%A_%a.log"
	default:
		return dir + "/slurm-%j.log"
	}
}

// submit sees to it that one part is in the queue, or has been.
func (j *Job) submit(ctx context.Context, part int, arguments []string, waiting func(error)) error {
	for pause := time.Second; ; pause = min(2*pause, time.Minute) {
		if j.id(part) != "" {
			return nil
		}
		if _, err := os.Stat(j.idFile(part)); err == nil { // sbatch was called, to unknown effect
			if found, err := j.find(ctx, part); found || err != nil {
				return err
			}
		}
		err := j.sbatch(ctx, part, arguments)
		switch {
		case j.id(part) != "":
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil:
			return errors.New("sbatch printed no job ID; check the options under [slurm] in your settings")
		case !unanswered(err):
			_ = os.Remove(j.idFile(part))
			return refusal(err)
		case waiting != nil:
			waiting(err)
		}
		if err := sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// sbatch prints straight into the ID's file, so the ID is kept even if this process dies meanwhile.
func (j *Job) sbatch(ctx context.Context, part int, arguments []string) error {
	file, err := os.OpenFile(j.idFile(part), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	atomicfile.SyncDir(j.dir)
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	command := j.cluster.command(ctx, "sbatch", arguments...)
	command.Stdin, command.Stdout = strings.NewReader(script), file
	return finish(command)
}

// find looks for a part whose ID was lost, in the queue and among the tasks that have started.
// It looks twice, since a request that was on its way may land late.
func (j *Job) find(ctx context.Context, part int) (bool, error) {
	for looks := 0; ; {
		rows, err := j.cluster.queue(ctx, time.Now())
		if errors.Is(err, ErrMissing) {
			return false, err
		}
		id := j.id(part)
		if listed := rows[j.partName(part)]; len(listed) > 0 {
			id = listed[0].JobID
		}
		files := j.files()
		for task := part * j.PartSize; id == "" && task < min((part+1)*j.PartSize, j.Tasks); task++ {
			id = j.recorded(task, files).JobID
		}
		if id, _, _ = strings.Cut(id, "_"); id != "" {
			return true, atomicfile.WriteBytes(j.idFile(part), []byte(id+"\n"), 0o600)
		}
		if err == nil {
			if looks++; looks == 2 {
				return false, nil
			}
		}
		if err := sleep(ctx, j.cluster.pollLimit()/10); err != nil {
			return false, err
		}
	}
}

// Cancel ends every task that is queued or running. It waits while the controller does not answer. Follow tells when they have stopped.
func (j *Job) Cancel(ctx context.Context) error {
	for part := 0; part < j.parts(); {
		_, err := j.cluster.ask(ctx, "scancel", "--quiet", fmt.Sprint("--user=", os.Getuid()), "--name="+j.partName(part))
		if err == nil {
			part++
		} else if !unanswered(err) || sleep(ctx, j.cluster.pollLimit()/10) != nil {
			return fmt.Errorf("job %s could not be cancelled: %w", j.ID(), err)
		}
	}
	return nil
}

// ID is Slurm's ID of the job, or several with commas between for an array in parts.
func (j *Job) ID() string {
	var ids []string
	for part := range j.parts() {
		if id := j.id(part); id != "" {
			ids = append(ids, id)
		}
	}
	return strings.Join(ids, ",")
}

// Log is the file that takes a task's standard output and error, once it has started.
func (j *Job) Log(task int) string { return j.path(fmt.Sprint(task, ".log")) }

// id reads "ID" or "ID;cluster". A site's wrapper may print other lines around it.
func (j *Job) id(part int) string {
	printed, _ := os.ReadFile(j.idFile(part))
	for line := range strings.Lines(string(printed)) {
		id, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "Submitted batch job "), ";")
		if _, err := strconv.ParseUint(id, 10, 64); err == nil {
			return id
		}
	}
	return ""
}

func (j *Job) parts() int              { return (j.Tasks + j.PartSize - 1) / j.PartSize }
func (j *Job) path(name string) string { return filepath.Join(j.dir, name) }
func (j *Job) idFile(part int) string  { return j.path(fmt.Sprint("part-", part, ".id")) }

func (j *Job) partName(part int) string {
	if part == 0 {
		return j.Name
	}
	return fmt.Sprint(j.Name, ".", part)
}
