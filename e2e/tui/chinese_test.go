package tui

import "testing"

func TestTheHostsErrorsAreShownInChinese(t *testing.T) {
	p := python(t, "import os; os.kill(os.getpid(), 11)")
	p.Write("my notes.ipynb", "")
	configure(p, "locale = 'zh'\n")
	workbench(p, tall, "my notes.ipynb").sees("my notes.ipynb 是空的，不是笔记本")
	workbench(p, tall, "a.ipynb").sees("^R 运行").press(ctrl('r')).sees("DeadKernelError: Python 内核被 SIGSEGV 终止（某个库的编译代码崩溃了）")
}
