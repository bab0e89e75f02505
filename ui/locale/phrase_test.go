package locale

import (
	"fmt"
	"io/fs"
	"strings"
	"syscall"
	"testing"
)

func loadChinese(t *testing.T) Catalog {
	catalog, err := Load("zh")
	if err != nil {
		t.Fatal(err)
	}
	return catalog
}

func TestChinesePhrases(t *testing.T) {
	catalog := loadChinese(t)
	full := fmt.Errorf("cannot write the ledger: %w", &fs.PathError{Op: "write", Path: "/my data/ledger.db", Err: syscall.ENOSPC})
	for english, want := range map[string]string{
		"Run the pipeline draft": "运行流水线 draft",
		"step fit failed: its job 12 ran out of memory; ask for more memory": "步骤 fit 失败：其作业 12 内存不足；请申请更多内存",
		"figures: " + syscall.EACCES.Error():                                 "figures：没有权限",
		"a.toml:3: step fit: it is over 100 MB":                              "a.toml:3：步骤 fit：它超过 100 MB",
		"my notes.ipynb is empty, not a notebook":                            "my notes.ipynb 是空的，不是笔记本",
		"the step a is blocked; reopen it first":                             "步骤 a 的状态为受阻；请先重开",
		"the R kernel was shut down before this code began":                  "这段代码开始前，R 内核已关闭",
		"[ERR_VALIDATION] the title cannot be empty":                         "[ERR_VALIDATION] 标题不能为空",
		"the source ended after 3 of its 10 bytes":                           "来源共 10 字节，却在 3 字节处结束",
		"cannot read a.txt: something unheard of":                            "无法读取 a.txt：something unheard of",

		full.Error() + "; kernels and their variables are kept, and work goes on once there is room": "无法写入账本：无法写入 /my data/ledger.db：磁盘空间不足；内核及其变量仍保留，腾出空间后工作会继续",

		"the server answered 401: bad key; check the key that key_env names": "服务器返回 401：bad key；请检查 key_env 所指的密钥",

		`"x" is not a field here; there are id, title`: `这里没有字段 "x"；可用的有 id, title`,
		"CSR, 30% filled, 30 × 5":                      "CSR，30% 非零，30 × 5",

		"the store says: not now; log in again": "商城答复：not now；请重新登录",

		"Step 2: Fit · for each row of a.csv · gate": "步骤 2：Fit · 对 a.csv 的每一行 · 关卡",

		"write tcp 1:2: write: broken pipe": "无法写入 tcp 1:2：write：管道已断开",

		// Names and quotations stay as they are, whatever they say.
		"there is no file the kernel is busy":                  "没有文件 the kernel is busy",
		`the sheet "100%s: permission denied; ok" is empty`:    `工作表 "100%s: permission denied; ok" 是空的`,
		"step a failed: ValueError: n must be positive":        "步骤 a 失败：ValueError: n must be positive",
		"cell 2 failed: OSError: no space left on device":      "单元格 2 失败：OSError: no space left on device",
		"uv failed:\nerror: permission denied\nthe file is ok": "uv 失败：\nerror: permission denied\nthe file is ok",
	} {
		if got := catalog.Phrase(english); got != want {
			t.Errorf("%q became %q, want %q", english, got, want)
		}
		if got := (Catalog{}).Phrase(english); got != english {
			t.Errorf("in English, %q became %q", english, got)
		}
	}
	for _, unknown := range []string{"not a phrase", "TypeError: list indices must be integers or slices, not str", "cats and big dogs", "draft, plan"} {
		if got := catalog.Phrase(unknown); got != unknown {
			t.Errorf("%q became %q", unknown, got)
		}
	}
}

func TestAPhraseWithEndlessReadingsLosesNoName(t *testing.T) {
	got := loadChinese(t).Phrase(strings.Repeat("cannot read x7: (a, b); ", 300) + "it is over 100 MB")
	if strings.Count(got, "x7") != 300 {
		t.Errorf("it became %q", got)
	}
}
