package kernel

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"

	"omicos/internal/human"
)

// Lack is a package that code failed to import.
type Lack struct {
	Package, Interpreter string
	// Remedy is the command that adds it.
	Remedy string
}

func (l Lack) String() string {
	return fmt.Sprintf("the environment of %s has no %s; add it with: %s", l.Interpreter, l.Package, l.Remedy)
}

// Names under which PyPI has modules that are imported under another. Installing a module's own name could fetch a stranger's package.
const distributions = ` sklearn:scikit-learn skimage:scikit-image skmisc:scikit-misc skbio:scikit-bio sksurv:scikit-survival cv2:opencv-python
 PIL:pillow Bio:biopython yaml:pyyaml umap:umap-learn scvi:scvi-tools bs4:beautifulsoup4 dateutil:python-dateutil ot:pot
 mpl_toolkits:matplotlib pkg_resources:setuptools docx:python-docx dotenv:python-dotenv Levenshtein:levenshtein harmony:harmony-pytorch `

// Packages that R's own installer does not find, since they are Bioconductor's.
const bioconductor = ` DESeq2 edgeR limma SingleCellExperiment SummarizedExperiment scran scater scuttle GenomicRanges Biostrings Biobase
 ComplexHeatmap clusterProfiler fgsea tximport biomaRt org.Hs.eg.db org.Mm.eg.db SingleR zellkonverter rhdf5 sva apeglm GSVA phyloseq `

// Lacks reads a failure's text for a package that the interpreter does not have.
func Lacks(failure, interpreter string) (Lack, bool) {
	failure = strings.TrimSpace(human.Text(human.Last(failure, 4000)))
	lack := Lack{Interpreter: interpreter}
	if module := missingModule(failure); module != "" {
		lack.Package, lack.Remedy = module, pythonRemedy(module, interpreter)
	} else if _, rest, found := strings.Cut(failure, "there is no package called "); found {
		lack.Package = quotedName(rest)
		lack.Remedy = rRemedy(lack.Package)
	}
	return lack, lack.Package != "" && interpreter != ""
}

func missingModule(failure string) string {
	if strings.Contains(failure, "SyntaxError: magics and ! need IPython") {
		return "ipython"
	}
	const notFound = "ModuleNotFoundError: No module named "
	at := strings.LastIndex(failure, notFound)
	if at < 0 || strings.Contains(failure[at:], "Traceback") {
		return ""
	}
	// A dotted name is a missing part of a package that is there.
	if name := quotedName(failure[at+len(notFound):]); !strings.Contains(name, ".") {
		return name
	}
	return ""
}

// Remedy is the command that adds a package to an interpreter of this language.
func (l Language) Remedy(name, interpreter string) string {
	if l == R {
		return rRemedy(name)
	}
	return pythonRemedy(name, interpreter)
}

func pythonRemedy(module, interpreter string) string {
	name := module
	if _, renamed, found := strings.Cut(distributions, " "+module+":"); found {
		name = strings.Fields(renamed)[0]
	}
	switch prefix := prefixOf(interpreter); {
	case filepath.Base(prefix) == ManagedVenv:
		return "omicos env add --use " + name
	case prefix == "/usr" || prefix == "/" || filepath.Base(filepath.Dir(filepath.Dir(prefix))) == ManagedPythons:
		return "omicos env create --use " + name
	}
	return shellquote.Join(interpreter, "-m", "pip", "install", name)
}

func rRemedy(name string) string {
	if strings.Contains(bioconductor, " "+name+" ") {
		return fmt.Sprintf("BiocManager::install(%q)", name)
	}
	return fmt.Sprintf("install.packages(%q)", name)
}

// The folders by which managed interpreters are known: a venv's own, and the one that holds all base installs.
const (
	ManagedVenv    = "managed-venv"
	ManagedPythons = "managed-pythons"
)

// quotedName is the name in quotes that text begins with, if it is fit for a command.
func quotedName(text string) string {
	text = strings.TrimLeft(text, "'‘")
	name := text[:max(0, strings.IndexAny(text, "'’"))]
	if strings.HasPrefix(name, "_") || strings.Trim(strings.ToLower(name), "abcdefghijklmnopqrstuvwxyz0123456789._") != "" {
		return ""
	}
	return name
}
