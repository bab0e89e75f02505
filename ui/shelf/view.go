package shelf

import (
	"slices"

	"omicos/ui/editor"
	"omicos/ui/pane"
)

// View implements pane.View. It fetches nothing until it is drawn.
type View struct {
	env     *pane.Env
	tabs    []*tab
	current *tab
	// searching is the search field while it has the keys.
	searching *editor.Editor
}

// tab is a section and where the user is in it.
type tab struct {
	Section
	list list
	// first is the section's own page, or the selected row's. entered says that the latter has the keys.
	first   *sheet
	entered bool
	// followed are the pages reached by links, the last in front.
	followed []*sheet
}

// New returns a view of some sections. A single one has no bar.
func New(env *pane.Env, sections ...Section) *View {
	v := &View{env: env}
	for _, section := range sections {
		t := &tab{Section: section}
		if t.list.Pick = t.leave; section.List == nil {
			t.first, t.entered = &sheet{env: env, load: section.Page}, true
		}
		v.tabs = append(v.tabs, t)
	}
	v.current = v.tabs[0]
	return v
}

// Section is the title of the one on screen.
func (v *View) Section() string { return v.current.Title }

// Show goes to a section's list, fetches it afresh, and selects the row with a key, if that is not empty.
func (v *View) Show(title, key string) {
	v.turnTo(v.tabs[slices.IndexFunc(v.tabs, func(t *tab) bool { return t.Title == title })])
	if v.current.leave(); key != "" {
		v.current.list.setSearch("")
		v.current.list.wanted = key
	}
}

// Search goes to a section's list, narrowed by a text. With none, the user is to type it.
func (v *View) Search(title, text string) {
	v.Show(title, "")
	if v.current.list.setSearch(text); text == "" {
		v.searching = v.env.NewField("", "")
	}
}

// Open shows a page in front, from which the user can go back.
func (v *View) Open(page Loader) {
	v.current.followed = append(v.current.followed, &sheet{env: v.env, load: page})
}

// Refresh fetches what is on screen at once. Call it after a change; those of others show within seconds.
func (v *View) Refresh() {
	v.current.list.expire()
	for _, s := range append(slices.Clone(v.current.followed), v.current.first) {
		if s != nil {
			s.expire()
		}
	}
}

// Reading reports whether a page has the keys that the user can go back from.
func (v *View) Reading() bool { return v.current.canGoBack() }

// Rows are those of the section on screen, as far as they have been fetched.
func (v *View) Rows() []Row { return v.current.list.Rows }

// Selected finds a Value that is a T: the selected link's, the page's, or else the selected row's.
func Selected[T any](v *View) (value T, found bool) {
	t := v.current
	var values []any
	if s := t.front(); s != nil {
		if t.reading() {
			values = append(values, s.selected().Value)
		}
		values = append(values, s.page.Value)
	}
	if len(t.followed) == 0 {
		values = append(values, t.list.selected().Value)
	}
	for _, candidate := range values {
		if value, found = candidate.(T); found {
			break
		}
	}
	return value, found
}

func (v *View) turnTo(t *tab) {
	v.current, v.searching = t, nil
	v.Refresh()
}

func (v *View) turn(by int) {
	v.turnTo(v.tabs[(slices.Index(v.tabs, v.current)+by+len(v.tabs))%len(v.tabs)])
}

func (r Row) leads() bool { return r.Page != nil || r.Go != nil }

func (v *View) follow(row Row) {
	if row.Page != nil {
		v.Open(row.Page)
	} else if row.Go != nil {
		row.Go()
	}
}

func (v *View) enter() {
	if t := v.current; !t.reading() && t.first != nil {
		t.entered = true
	} else {
		v.follow(t.selected())
	}
}

// reading reports whether a page has the keys, and not the list.
func (t *tab) reading() bool { return t.entered || len(t.followed) > 0 }

func (t *tab) front() *sheet {
	if len(t.followed) > 0 {
		return t.followed[len(t.followed)-1]
	}
	return t.first
}

func (t *tab) selected() Row {
	if t.reading() {
		return t.front().selected()
	}
	return t.list.selected()
}

func (t *tab) canGoBack() bool { return len(t.followed) > 0 || t.entered && t.List != nil }

func (t *tab) back() {
	if len(t.followed) == 0 {
		t.entered = false
		return
	}
	t.front().close()
	if t.followed = t.followed[:len(t.followed)-1]; t.front() != nil {
		t.front().expire()
	}
}

func (t *tab) leave() {
	for t.canGoBack() {
		t.back()
	}
}

// preview makes the first page that of the selected row.
func (t *tab) preview(env *pane.Env) {
	row := t.list.selected()
	if t.first == nil || t.first.key != row.key() || row.Page == nil {
		t.first.close()
		if t.first, t.entered = nil, false; row.Page == nil {
			return
		}
		t.first = &sheet{env: env, key: row.key(), page: Page{Title: row.Title}}
	}
	t.first.load = row.Page
}
