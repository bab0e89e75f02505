package page

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"omicos/internal/testenv"
)

const inEveryStandardFont = `pdf(file <- tempfile(), 400 / 72, 300 / 72, useDingbats = TRUE); par(mar = rep(0, 4), cex = 1)
plot(rep(9, 3), 1:3, xlim = c(0, 10), ylim = c(0, 6), pch = 19, cex = 2)
for (face in 1:4) for (i in 1:3) text(2.5 * i - 1, face, "-5 \u00b5m", font = face, family = c("sans", "serif", "mono")[i])
text(5, 5.5, expression(beta >= infinity), cex = 2); invisible(dev.off()); system2("cat", file)`

func TestTheStandardFontsThatROnlyNamesAreEmbedded(t *testing.T) {
	t.Parallel()
	source := tool(t, []byte(inEveryStandardFont), "Rscript", "FILE")
	p := single("", PDF, source)
	if added := must(p.Plan(t.Context(), PDF)).Uses[0].AddedFonts; len(added) != 14 {
		t.Error("it says that it adds", added)
	}
	pdf := must(export(t, p, PDF, &Notes{}))
	if fonts := tool(t, pdf, "pdffonts", "FILE"); bytes.Count(fonts, []byte("Type 1C")) < 14 || bytes.Contains(fonts, []byte("no  no  no")) {
		t.Errorf("not all are embedded:\n%s", fonts)
	}
	testenv.Contains(t, string(tool(t, pdf, "pdftotext", "FILE", "-")), "−5 µm", "β", "≥", "∞")
	testenv.Contains(t, string(tool(t, pdf, "qpdf", "--show-attachment=standard-fonts-licence.txt", "FILE")), "PDFium")
	if !bytes.Equal(tool(t, pdf, "qpdf", "--show-attachment=panel-01.pdf", "FILE"), source) {
		t.Error("the attachment is not the original")
	}
	alike(t, rendered(t, source), rendered(t, pdf))
	alike(t, rendered(t, pdf), must(png.Decode(asPNG(t, p))))
	alike(t, rendered(t, pdf), must(png.Decode(asPNG(t, single("", SVG, must(export(t, p, SVG, nil)))))))

	_, err := export(t, single("", PDF, []byte(strings.Replace(string(source), "/dotlessi", "/Racute  ", 1))), PDF, nil)
	testenv.Contains(t, fmt.Sprint(err), `that has "Racute"`, "cairo_pdf()")
}
