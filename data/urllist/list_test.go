package urllist

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"omicos/data/imports"
	"omicos/internal/download"
	_ "omicos/internal/testenv/seeded"
)

// fill writes sums for M1, M2 and S1, and a host for H.
var fill = strings.NewReplacer("M1", strings.Repeat("a1", 16), "M2", strings.Repeat("b2", 16), "S1", strings.Repeat("c3", 32), "H/", "ftp.example.org/").Replace

func describe(files []imports.Request) (text string) {
	for _, file := range files {
		text += fmt.Sprintf("%s %s %s;", file.Name, file.URL+file.Source, file.ExpectedMD5+file.ExpectedSHA256)
	}
	return text
}

// saved is text as an editor or a spreadsheet may save it.
func saved(t *rapid.T, text string) *strings.Reader {
	text = rapid.SampledFrom([]string{"", "\n", "Files for run 7\n\n", "# from https://example.org/readme\n"}).Draw(t, "top") + text +
		rapid.SampledFrom([]string{"", "\n", "\n\n,,\n"}).Draw(t, "end")
	text = strings.ReplaceAll(text, "\n", rapid.SampledFrom([]string{"\n", "\r\n", "\r", " \n\n"}).Draw(t, "newline"))
	switch rapid.IntRange(0, 2).Draw(t, "encoding") {
	case 1:
		text = "\ufeff" + text
	case 2:
		text, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	}
	return strings.NewReader(text)
}

func TestLists(t *testing.T) {
	const pair = "a.gz https://H/a.gz M1;b.gz https://H/b.gz M2;"
	lists := [][2]string{
		{"https://H/a.gz\nftp://H/b.gz\nhttps://H/a.gz", "a.gz https://H/a.gz ;b.gz https://H/b.gz ;"},
		{"https://H/a.gz M1\nM2  https://H/b.gz # second", pair},
		{"one,https://H/a.gz,M1,\n\"two\";\"https://H/b.gz\";\"md5:M2\"", pair},
		{"https://H/a.gz?sig=x,y;z\tS1", "a.gz https://H/a.gz?sig=x,y;z S1;"},
		{"curl -o ctrl.gz https://H/a.gz # Ada's control", "ctrl.gz https://H/a.gz ;"},
		{"wget -qOs1.gz https://H/a.gz\nwget -O raw/s2.gz https://H/b.gz", "s1.gz https://H/a.gz ;s2.gz https://H/b.gz ;"},
		{"curl -o s1.gz https://H/a.gz -o s2.gz https://H/b.gz", "s1.gz https://H/a.gz ;s2.gz https://H/b.gz ;"},
		{"#!/bin/sh\nwget -nc ftp://H/a.gz\ncurl -L ftp://H/b.gz -o liver.gz", "a.gz https://H/a.gz ;liver.gz https://H/b.gz ;"},
		{"run\tfastq_md5\tfastq_ftp\tfastq_galaxy\tsubmitted_md5\tsubmitted_ftp\nE1\tM1;M2\tH/a.gz;H/b.gz\tH/a.gz;H/b.gz\tM2\tH/c.bam", pair},
		{"Run,FASTQ_MD5,FASTQ_FTP,submitted_md5,submitted_ftp\nE1,M1,H/a.gz,,\nE2,,,M2,H/b.gz", pair},
		{"run;fastq_ftp;fastq_md5\nE1;\"H/a.gz;H/b.gz\";\"M1;M2\"", pair},
		{"curl -sLo 'left lobe.gz' \"https://H/a.gz?x=1&y=2\"\nwget --output-document=b2.gz https://H/b.gz", "left lobe.gz https://H/a.gz?x=1&y=2 ;b2.gz https://H/b.gz ;"},
		{"https://H/5'UTR.fa\n'https://H/b.gz','M2'", "5'UTR.fa https://H/5'UTR.fa ;b.gz https://H/b.gz M2;"},
		{"fastq_ftp\nH/a.gz;H/b.gz", "a.gz https://H/a.gz ;b.gz https://H/b.gz ;"},
		{"sample,fastq_1,fastq_2,md5_1,md5_2\n\"liver,\nleft\",https://H/a.gz,https://H/b.gz,M1,M2", pair},
		{"Size\tmd5sum\tFile download URL\tS3 URL\n5\tM1\thttps://H/a.gz\thttps://H/s3/a.gz", "a.gz https://H/a.gz M1;"},
		{"Run,download_path,RunHash\nS,https://H/a.gz,M1", "a.gz https://H/a.gz ;"},
		{"name,address,md5\nx,https://H/a.gz,M1", "a.gz https://H/a.gz M1;"},
		{"Links, as sent by the core\nhttps://H/a.gz M1\nhttps://H/b.gz M2", pair},
		{"Links, as sent by the core\nhttps://H/a.gz,M1\nhttps://H/b.gz,M2", pair},
		{"url,check\nhttps://H/a.gz,M1\nhttps://H/b.gz,M2", pair},
		{"!Sample_relation\t\"SRA: https://H/sra?term=1\"\t\"y\"\n!Sample_supplementary_file_1\t\"ftp://H/a.gz\"\t\"ftp://H/b.gz\"", "a.gz https://H/a.gz ;b.gz https://H/b.gz ;"},
	}
	for _, c := range lists {
		rapid.Check(t, func(t *rapid.T) {
			list, err := Read(saved(t, fill(c[0])))
			if got := describe(list.Files); err != nil || got != fill(c[1]) || list.Skipped != nil || list.PassedOver != nil {
				t.Fatalf("%q gave %s, skipping %v; %v", c[0], got, list.Skipped, err)
			}
		})
	}
}

func TestAmbiguousListsAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"": "no URL", "\x1f\x8b\x08\x00": "not plain text", "http://H/a?SECRET": "line 1: the URL must begin",
		"https://H/x/a\nhttps://H/y/a?SECRET": "line 2: an earlier line", "https://H/a M1 M2": "pair up", "https://H/a M1abcdabcd": "neither MD5",
		"url,md5\nhttps://H/a,1.2E+31": "line 2: its sum", "run;fastq_ftp;fastq_md5\nE1;H/a;H/b;M1;M2": "more fields",
	} {
		if _, err := Read(strings.NewReader(fill(text))); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestSums(t *testing.T) {
	wanted := func() []imports.Request {
		return []imports.Request{{URL: "https://example.org/x/a%20(1).gz?sig=1"}, {Source: "/run/y/b.gz"}, {Source: "/c.gz"}}
	}
	for _, sums := range []string{
		"M1  a (1).gz\nM2 *./y/b.gz", "MD5 (a (1).gz) = M1\nMD5(b.gz)= M2", "file name\tfile checksum\na (1).gz\tM1\tfastq\nb.gz\tM2\tfastq",
		"\"a (1).gz\",\"M1\"\nb.gz;M2", "M1  a (1).gz\nM1  z/b.gz\nM2  y/b.gz", "a (1).gz,M1,12\nM2,b.gz,34",
	} {
		rapid.Check(t, func(t *rapid.T) {
			files := wanted()
			without, err := AddSums(files, saved(t, fill(sums)))
			if err != nil || files[0].ExpectedMD5+files[1].ExpectedMD5 != fill("M1M2") || !slices.Equal(without, []string{"c.gz"}) {
				t.Fatalf("%q gave %s; %v", sums, describe(files), err)
			}
		})
	}
	for sums, want := range map[string]string{"M1  q/b.gz\nM2  z/b.gz": "different sums", "M1  other": "no MD5", "M1abcdabcd  b.gz": "neither"} {
		if _, err := AddSums(wanted(), strings.NewReader(fill(sums))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", sums, err, want)
		}
	}
	lone := wanted()[:1]
	if _, err := AddSums(lone, strings.NewReader(fill("S1\n"))); err != nil || lone[0].ExpectedSHA256 != fill("S1") {
		t.Errorf("a bare sum gave %s; %v", describe(lone), err)
	}
}

// Whatever is taken is a file that may be fetched, with sums of the right length.
func FuzzLists(f *testing.F) {
	for _, seed := range []string{
		"https://H/a.gz?sig=1 M1\ncurl -o 'b c' ftp://H/b", "Run;fastq_ftp;fastq_md5\nE1;\"H/a.gz;\nH/b.gz\";\"M1;M2\"", "MD5 (a.gz) = M1\n\\S1 *./b", "!Sample_supplementary_file\tftp://H/a",
	} {
		f.Add(fill(seed))
	}
	f.Fuzz(func(t *testing.T, text string) {
		list, _ := Read(strings.NewReader(text))
		files := append(list.Files, imports.Request{Source: "/a.gz"})
		_, _ = AddSums(files, strings.NewReader(text))
		for _, file := range files {
			if _, err := download.Parse(file.URL); err != nil && file.Source == "" || len(file.ExpectedMD5)%32+len(file.ExpectedSHA256)%64 != 0 {
				t.Fatalf("it gave %+v", file)
			}
		}
	})
}

func TestACommandGoesOnOverLinesAndNoColumnIsLeftOutInSilence(t *testing.T) {
	list, err := Read(strings.NewReader(fill("wget \\\n https://H/a.gz \\\n -O ctrl.gz")))
	if got := describe(list.Files); err != nil || got != fill("ctrl.gz https://H/a.gz ;") {
		t.Errorf("got %s, %v", got, err)
	}
	list, err = Read(strings.NewReader(fill("fastq_1,fastq_2,bam,md5\nhttps://H/a.gz,example.org/b.gz,https://H/c.bam,M1")))
	if !slices.Equal(list.PassedOver, []string{"fastq_2", "bam"}) {
		t.Errorf("got %v, %v", list.PassedOver, err)
	}
}
