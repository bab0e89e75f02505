# shellcheck shell=bash
# Adds to a copy of project/ the other files that examples name. Most need only the Python that starts fastest.

mkdir -p data/raw raw out results figures paper ../scratch/run7 ../scratch/ada
printf 'gene,a,b\nCD3E,12,3\nLYZ,7,40\n' | tee data/counts.csv deseq2.csv markers.csv results/de.csv >../scratch/run7/counts.csv
tr , '\t' <data/counts.csv | gzip >counts.tsv.gz
printf 'sample,sample_id\nS07,S07\nS08,S08\n' >samples.csv
printf 'chr1\t100\t200\n' >data/peaks.bed
printf '##fileformat=VCFv4.2\n#CHROM\tPOS\tID\tREF\tALT\tQUAL\tFILTER\tINFO\nchr1\t5\t.\tA\tG\t9\tPASS\t.\n' | gzip >calls.vcf.gz
printf '@r1\nACGT\n+\nIIII\n' | gzip | tee ../scratch/run7/a.fastq.gz >../scratch/run7/b.fastq.gz
(cd ../scratch/run7 && md5sum -- *.fastq.gz >md5sum.txt)
python3 make_samples.py
cp atlas.h5ad data/counts.h5ad

# A bare interpreter shows a figure too.
cat >draw.py <<'END'
import pathlib
class Figure:
    def _repr_png_(self): return pathlib.Path("umap.png").read_bytes()
for name in ("figures/umap.png", "figures/umap.pdf"):
    pathlib.Path(name).write_bytes(pathlib.Path(name.removeprefix("figures/")).read_bytes())
for name in ("results/markers.csv", "results/de.csv"):
    pathlib.Path(name).write_text(pathlib.Path("data/counts.csv").read_text())
Figure()
END
cp umap.png umap.pdf figures/
cat >profile.py <<'END'
import shutil
shutil.copy("../../umap.png", "figures/profile.png")
END
echo 'print("checked")' >check.py
echo 'writeLines("gene", "results/de.csv")' >deseq.R
cp qc.Rmd analysis.Rmd

notebook qc.ipynb $'sample = "001"\nsample_id = "001"\nmin_genes = 100' 'adata = [sample, min_genes]' \
	$'import os\nassert not os.path.exists("broken")\nprint("Warning: leiden found few clusters in", sample)'
for name in analysis de report; do cp qc.ipynb $name.ipynb; done
notebook align.ipynb 'sample=1' 'echo aligned'
sed -i 's/python3/bash/; s/"python"/"bash"/' align.ipynb

echo 'CD3E marks T cells.' >report.md
echo 'decisions = ["Keep cluster 4"]' >stage.toml
echo 'Is adata.X normalized?' >question.txt
echo "alpha==9.0 --hash=sha256:$(sha256sum wheels/*.whl | cut -c-64)" >requirements.txt
