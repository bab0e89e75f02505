package loadcode

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"omicos/internal/testenv"
	"omicos/kernel"
)

func gzipped(text string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.String()
}

func run(t *testing.T, dir string, command ...string) string {
	t.Helper()
	process := exec.Command(command[0], command[1:]...)
	process.Dir, process.Env = dir, append(os.Environ(), "LANG=C.UTF-8", "LC_ALL=C.UTF-8", "NUMBA_CACHE_DIR="+testenv.Cache("numba"))
	result := testenv.Finish(process)
	result.Expect(t, 0)
	return result.Stdout
}

// Each table holds the ids 007 and 010 with the numbers 1.5 and 2, and each matrix the same counts.
func TestTheCodeLoadsTheSameDataInPythonAndR(t *testing.T) {
	python, rscript := testenv.Python(t, testenv.Full), testenv.Program(t, "Rscript")
	root, _ := filepath.EvalSymlinks(t.TempDir())
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("id\tn\r\n007\t1.5\r\n010\t2\r\n")
	const plain = "id,n\n007,1.5\n010,2\n"
	tables := map[string]string{
		`it's "a" $(b) \ 数据.csv`: plain, "class.CSV": "\ufeff" + plain, "10x.tsv.gz": gzipped("id\tn\n007\t1.5\n010\t2\n"), "wide.txt": wide,
		"german.csv": "Ergebnisse;\n;\nid;n\n007;1,5\n010;2\n;\n", "names.csv": "\"\",\"n\"\n\"007\",1.5\n\"010\",2\n",
		"shifted.tsv": "id\tn\nA\t007\t1.5\nB\t010\t2\n", "unnamed.csv": ",id,n\nA,007,1.5\nB,010,2\n",
		"spaced.csv": "n, id\n1.5, 007\n2, 010\n", "written.txt": "\"note\" \"id\" \"n\"\n\"a \\\" b\" \"007\" 1.5\n\"c\" \"010\" 2\n",
		"short.txt": "\"n\"\t\"m\"\n\"007\"\t1.5\t0\n\"010\"\t2\t0\n", "packed.csv": gzipped(plain), "unpacked.csv.gz": plain,
		"trailing.csv": "id,n\n007,1.5,\n010,2,\n", "trailing-names.tsv": "\tn\n007\t1.5\t\n010\t2\t\n", "inches.tsv": "id\tdish\tn\n007\t5\" x\t1.5\n010\t\"6\t2\n",
		"depths.tsv": "id\tad\tn\n007\t10,5\t1.5\n010\t8,2\t2\n", "padded.csv": "id,n,\n007,1.5,\n  \n010,2,\n",
		"margin.csv": "Title,,,\n,,,\n,,id,n\n,,007,1.5\n,,# note,\n,,010,2\n", "margin-names.tsv": "\t\tn\n\t007\t1.5\n\t010\t2\n",
		"ended.csv":       strings.ReplaceAll(plain, "\n", "\r"),
		"comments.tsv.gz": gzipped("# made today\nid\tn\tcolour\n007\t1.5\t#f00\n# batch 2\n010\t2\t#0f0\n"), "titled.csv": "# one\n\n# two\n" + plain,
	}
	for _, folder := range []string{"data", "notebooks"} {
		_ = os.Mkdir(filepath.Join(root, folder), 0o700)
	}
	for name, content := range tables {
		if err := os.WriteFile(filepath.Join(root, "data", name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	maker, _ := filepath.Abs("testdata/make.py")
	run(t, root+"/data", python, maker)
	run(t, root+"/data", rscript, "-e", `saveRDS(data.frame(id = c("007", "010"), n = c(1.5, 2)), "t.rds")`)
	tables["t.xlsx"], tables["margin.xlsx"], tables["t.rds"], tables["t.parquet"] = "", "", "", ""

	for language, with := range map[kernel.Language]struct{ program, table, matrix, variable string }{
		kernel.Python: {python, "print(*(%[1]s['id'] if 'id' in %[1]s else %[1]s.index), *(f'{n:g}' for n in %[1]s['n']))",
			"print(*%[1]s.var_names, *%[1]s.obs_names, int(%[1]s['y-1', 'C'].X.sum()))", "adata"},
		kernel.R: {rscript, `cat(if ("id" %%in%% names(%[1]s)) %[1]s[["id"]] else rownames(%[1]s), %[1]s[["n"]] + 0, fill = TRUE)`,
			`cat(rownames(%[1]s), colnames(%[1]s), %[1]s["C", "y-1"], fill = TRUE)`, "counts"},
	} {
		t.Run(string(language), func(t *testing.T) {
			t.Parallel()
			var codes, wants []string
			load := func(name, show, variable, want string) {
				// Debian has no R package for these two.
				if language == kernel.R && (name == "t.parquet" || name == "m.h5ad") {
					return
				}
				request := Request{Path: filepath.Join(root, "data", name), Root: root, Dir: root + "/notebooks", Language: language}
				code, err := Write(context.Background(), request)
				if err != nil || !strings.Contains(code, `"../data/`) {
					t.Fatalf("%s: %v\n%s", name, err, code)
				}
				if variable == "" {
					variable = request.variable()
				}
				codes, wants = append(codes, code+"\n"+fmt.Sprintf(show, variable)+"\n"), append(wants, want)
			}
			for name := range tables {
				load(name, with.table, "", "007 010 1.5 2")
			}
			for _, name := range []string{"v3", "star", "geo/GSM1_matrix.mtx.gz", "m.h5", "m.h5ad"} {
				load(name, with.matrix, with.variable, "A B C x-1 y-1 4")
			}
			if language == kernel.Python { // Seurat gives a list, with a matrix for each kind of feature
				load("mixed", with.matrix, with.variable, "A B C x-1 y-1 4")
				load("mixed.h5", with.matrix, with.variable, "A B C x-1 y-1 4")
			}
			script := filepath.Join(t.TempDir(), "load")
			_ = os.WriteFile(script, []byte(strings.Join(codes, "")), 0o600)
			got := strings.Split(run(t, root+"/notebooks", with.program, script), "\n")
			for i, want := range wants {
				if got[i] != want {
					t.Errorf("got %q, want %q, from\n%s", got[i], want, codes[i])
				}
			}
		})
	}
}

func TestGermanThousandsAreNumbersToPandasToo(t *testing.T) {
	root := t.TempDir()
	request := Request{Path: root + "/t.csv", Root: root, Dir: root, Language: kernel.Python}
	_ = os.WriteFile(request.Path, []byte("id;n\na;1.234\nb;2,5\n"), 0o600)
	code, err := Write(t.Context(), request)
	if got := run(t, root, testenv.Python(t, testenv.Plots), "-c", code+"\nprint("+request.variable()+".n.sum())"); err != nil || !strings.HasSuffix(got, "1236.5\n") {
		t.Fatalf("got %q from\n%s: %v", got, code, err)
	}
}

func TestPathsLeadFromWhereTheKernelReallyIs(t *testing.T) {
	top, _ := filepath.EvalSymlinks(t.TempDir())
	for _, folder := range []string{"/p/a/b", "/scratch"} {
		_ = os.MkdirAll(top+folder, 0o700)
	}
	_, _ = os.Symlink("a/b", top+"/p/near"), os.Symlink("../scratch", top+"/p/far")
	for _, c := range [][3]string{
		{"/p", "/p/far/x", "far/x"}, {"/p/near", "/p/x", "../../x"}, {"/p/far", "/p/x", top + "/p/x"},
		{"/p", "/scratch/x", top + "/scratch/x"}, {"/p", "/p/~/x", "./~/x"},
	} {
		if got := (Request{Root: top + "/p", Dir: top + c[0], Language: kernel.R}).path(top + c[1]); got != `"`+c[2]+`"` {
			t.Errorf("%q gave %s", c, got)
		}
	}
}

func TestThereIsNoCodeForRowsThatWouldShift(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.csv")
	_ = os.WriteFile(path, []byte("gene,note,n\nA,up, a lot,1\nB,down,2\nC,flat,3\n"), 0o600)
	if code, err := Write(t.Context(), Request{Path: path, Language: kernel.Python}); err == nil || !strings.Contains(err.Error(), "more values than its header") {
		t.Errorf("got %q, %v", code, err)
	}
}
