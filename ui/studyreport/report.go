// Package studyreport writes where a project's research stands, for a reader who has no omicos.
package studyreport

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"omicos/internal/atomicfile"
	"omicos/internal/human"
	"omicos/internal/op"
	"omicos/kernel"
	"omicos/notebook"
	"omicos/research/evidence"
	"omicos/ui/report"
)

// writer gathers Markdown. After its first failure it asks the host nothing more.
type writer struct {
	ctx    context.Context
	client op.Client
	err    error
	text   strings.Builder
	// pictures is the folder for figures, as the text names it, inside beside. Without one they are left out.
	beside, pictures string
	// executions are behind the evidence and the figures. The report lists their data and software.
	executions []string
	// anchors has the IDs of the figures that evidence can link to.
	anchors map[string]bool
	flagged int
}

// Write writes the report to path: as one HTML file, or if that ends in .md as Markdown, with its figures
// in a folder beside it. The path - is Markdown on standard output. title is for a project that has none.
func Write(ctx context.Context, client op.Client, title, path string) error {
	w := &writer{ctx: ctx, client: client, anchors: map[string]bool{}}
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case path == "-":
	case holdsOtherWork(path):
		return op.Errorf(op.Conflict, "%s exists and is not a report that omicos wrote; choose another name", path)
	case extension == ".md":
		w.beside, w.pictures = filepath.Dir(path), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))+"-figures"
	case extension == ".html" || extension == ".htm":
		// The host draws into it, and may have another node's /tmp.
		if w.beside, w.err = os.MkdirTemp(filepath.Dir(path), "omicos-report-"); w.err == nil {
			defer func() { _ = os.RemoveAll(w.beside) }()
		}
		w.pictures = "figures"
	default:
		return op.Errorf(op.Invalid, "a report's name ends in .html or .md, and %s does not", path)
	}
	markdown := w.all(title)
	if w.err != nil {
		return w.err
	}
	if path == "-" {
		_, err := fmt.Print(markdown)
		return err
	} else if extension == ".md" {
		return atomicfile.WriteBytes(path, []byte(markdown), 0o666)
	}
	page := notebook.New(kernel.Python)
	page.Cells = []notebook.Cell{notebook.NewCell("report", notebook.Markdown, markdown)}
	_, err := atomicfile.Write(path, atomicfile.Options{}, func(file io.Writer) error {
		return report.Write(file, page, report.Options{Path: filepath.Join(w.beside, "report"), Warn: func(string) {}})
	})
	return err
}

// attestation is in every report.
const attestation = "Hashes and reviews attest to bytes and decisions, not to the science."

func holdsOtherWork(path string) bool {
	content, _ := os.ReadFile(path)
	return len(content) > 0 && !bytes.Contains(content, []byte(attestation))
}

func ask[In, Out any](w *writer, def op.Def[In, Out], in In) (out Out) {
	if w.err == nil {
		out, w.err = def.Call(w.ctx, w.client, in)
	}
	return out
}

// line adds a line of Markdown. Its arguments are text, whatever they hold.
func (w *writer) line(markdown string, arguments ...any) {
	for i, argument := range arguments {
		if _, isNumber := argument.(int); !isNumber {
			arguments[i] = literal(fmt.Sprint(argument))
		}
	}
	w.text.WriteString(strings.TrimRight(fmt.Sprintf(markdown, arguments...), " ") + "\n")
}

// prose adds paragraphs of text, after a label if there is one.
func (w *writer) prose(label, text string) {
	for paragraph := range strings.SplitSeq(strings.ReplaceAll(text, "\r\n", "\n"), "\n") {
		if strings.TrimSpace(paragraph) != "" {
			w.text.WriteString("\n" + label + literal(paragraph) + "\n")
			label = ""
		}
	}
}

func (w *writer) table(columns ...string) {
	w.text.WriteString("\n| " + strings.Join(columns, " | ") + " |\n|" + strings.Repeat("---|", len(columns)) + "\n")
}

// literal puts text on one line, in which nothing is markup.
func literal(text string) string {
	text = strings.Join(strings.Fields(human.Text(text)), " ")
	number := len(text) - len(strings.TrimLeft(text, "0123456789"))
	var escaped strings.Builder
	for i, r := range text {
		beginsList := i == 0 && strings.ContainsRune("-+=", r) || i == number && i > 0 && strings.ContainsRune(".)", r) && (text + " ")[i+1] == ' '
		if beginsList || strings.ContainsRune("\\`*_[]<>#|&$~{", r) {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// checked lists pins with how each stands today.
func (w *writer) checked(pins []evidence.Pin) {
	if len(pins) == 0 {
		return
	}
	w.table("Evidence", "Kind", "Today", "SHA-256")
	for i, status := range ask(w, evidence.OpTrace, pins) {
		pin, title, state := pins[i], "%s", "%s%s"
		if w.anchors[pin.Source.ID] {
			title = "[%s](#" + anchor(pin.Source.ID) + ")"
		}
		if status.State != evidence.Intact {
			w.flagged, state = w.flagged+1, "**%s** %s"
		}
		kind := map[evidence.Kind]string{evidence.Execution: "code", evidence.PipelineExecution: "pipeline step", evidence.PipelineRun: "pipeline run", evidence.Assembly: "figure"}
		w.line("| "+title+" | %s %s | "+state+" | `%.12s` |",
			cmp.Or(pin.Title, pin.Source.ID), cmp.Or(kind[pin.Source.Kind], string(pin.Source.Kind)), evidence.ShortID(pin.Source.ID), status.State, status.Reason, pin.SHA256)
		w.executions = append(w.executions, status.Executions...)
	}
}
