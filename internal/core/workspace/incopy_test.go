package workspace

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func inBothCopies(t *testing.T, test func(t testingT, mode Mode)) {
	t.Helper()
	t.Run("whole", func(t *testing.T) { test(t, InCopy) })
	t.Run("lazy", func(t *testing.T) { test(t, InLazyCopy) })
}

func TestEditsToOneFileAreMerged(t *testing.T) {
	needGit(t)
	inBothCopies(t, func(t testingT, mode Mode) {
		text := strings.ReplaceAll(nine, "\n", "\r\n")
		f := newFixture(t, files{"a": text, ".gitattributes": "* text eol=lf merge=binary\n"})
		first, second := f.task(1, mode), f.task(2, mode)
		seen := f.read(second, "a")
		f.write(first, "a", strings.Replace(text, "one", "ONE", 1))
		f.equal(f.merge(first), Merged{})
		f.write(second, "a", strings.Replace(seen, "nine", "NINE", 1))
		f.equal([]Merged{f.merge(second), f.merge(second)}, []Merged{{}, {}})
		f.equal(f.entries(f.dir)["a"].Text, strings.NewReplacer("one", "ONE", "nine", "NINE").Replace(text))
		f.equal(strings.Contains(f.diff(second), "ONE"), false)
		f.undo(second)
		f.equal(f.entries(f.dir)["a"].Text, strings.Replace(text, "one", "ONE", 1))
		f.equal(f.sh(f.store.dir, "ls copies"), "")
	})
}

func TestAConflict(t *testing.T) {
	needGit(t)
	inBothCopies(t, func(t testingT, mode Mode) {
		f := newFixture(t, files{"a": "old\n"})
		task := f.task(1, mode)
		f.write(task, "a", "task\n")
		f.write(task, "b", "kept\n")
		f.put(f.dir, "a", "user\n")
		want := Merged{Conflicts: []string{"a"}, Dropped: "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1 +1 @@\n-old\n+task\n"}
		f.equal(f.merge(task), want)
		f.restart()
		task = f.task(1, mode)
		f.must(task.Prepare(f.ctx))
		f.equal(f.merge(task), want)
		f.holds(files{"a": "user\n"})

		f.equal(f.read(task, "a")+f.read(task, "b"), "user\nkept\n")
		f.write(task, "a", "both\n")
		f.equal(f.merge(task), Merged{})
		f.holds(files{"a": "both\n", "b": "kept\n"})
	})
}

func TestADroppedCopyStaysAsAPatch(t *testing.T) {
	needGit(t)
	f := newFixture(t, nil)
	conflicting, closed := f.task(1, InCopy), f.task(2, InLazyCopy)
	f.write(conflicting, "a", "first\n")
	f.write(closed, "b", "second\n")
	f.put(f.dir, "a", "user\n")
	f.merge(conflicting)
	f.equal(f.undo(conflicting), Undone{})
	f.must(closed.Close())
	f.holds(files{"a": "user\n"})
	f.equal([]bool{f.patch() == "", strings.Contains(f.patch(1), "+first"), strings.Contains(f.patch(2), "+second")}, []bool{true, true, true})
	f.equal(f.sh(f.store.dir, "ls copies"), "")
}

func TestAStaleCheckInACopy(t *testing.T) {
	f := newFixture(t, files{".gitignore": "*.o\n", "a": "a", "old/b": "b"})
	task := f.task(1, InCopy)
	f.shell(task, "echo task > new; touch built.o")
	f.check(task)
	f.sh(f.dir, "echo user > a; rm -r old")
	f.equal([]Merged{f.merge(task), f.merge(task)}, []Merged{{Stale: true}, {Stale: true}})
	f.equal(f.shell(task, "ls; cat a"), "a\nbuilt.o\nnew\nuser\n")
	f.check(task)
	f.equal(f.merge(task), Merged{})
	f.holds(files{".gitignore": "*.o\n", "a": "user\n", "new": "task\n", "built.o": ""})
}

func TestALazyCopyKeepsWhatItFirstReached(t *testing.T) {
	f := newFixture(t, files{"seen": "old", "unseen": "old", "dir/linked": "old"})
	f.sh(f.dir, "ln -s dir link")
	task := f.task(1, InLazyCopy)
	f.equal(f.read(task, "seen")+f.read(task, "missing")+f.read(task, "link/linked"), "oldold")
	f.equal(slices.Sorted(maps.Keys(f.entries(task.Dir()))), []string{"dir", "dir/linked", "link", "seen"})
	f.sh(f.dir, "for name in seen unseen missing; do printf new > $name; done")
	f.equal(f.shell(task, "test ! -e missing; cat seen unseen"), "oldnew")
	f.write(task, "missing", "task")
	f.equal(f.merge(task).Conflicts, []string{"missing"})
}

func TestARowThatOnlyReadsLeavesNothing(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	task := f.task(1, InLazyCopy)
	f.read(task, "a")
	f.merge(task)
	f.equal(slices.Sorted(maps.Keys(f.entries(f.store.dir).withoutFolders())), []string{".gitignore", "copies/.git"})
}

func TestACopyAsTheWorkspaceOfOtherTasks(t *testing.T) {
	f := newFixture(t, files{"a": "a"})
	row := f.task(9, InLazyCopy)
	task := f.store.Task(Spec{Run: "run", Task: 1, Workspace: row.Dir()})
	f.must(row.Command(f.ctx, true, func() { f.shell(task, "printf b > a") }))
	f.equal([]Merged{f.merge(task), f.merge(row)}, []Merged{{}, {}})
	f.holds(files{"a": "b"})
	f.equal(f.sh(f.store.dir, "ls workspaces"), hashName(f.dir)+"\n")
}

func TestIgnoredFilesStandOrFallWithTheirTask(t *testing.T) {
	for name, room := range map[string]limits{"copied": defaultLimits, "linked": {}} {
		t.Run(name, func(t *testing.T) {
			inBothCopies(t, func(t testingT, mode Mode) {
				large := strings.Repeat("x", maxCopiedBytes+1)
				start := files{".gitignore": "lib/\nout/\nnew/\n*.env\n*.db\n*.pyc\n", "a.env": "env", "lib/a/b/index": "lib",
					"out/old": "old", "out/deep/page": "page", "notes": "notes", "big.db": large}
				f := newFixture(t, start)
				f.store.copiedIgnored = room
				task := f.task(1, mode)
				f.equal(f.shell(task, `cat a.env lib/a/b/index; printf more >> a.env; rm -r out/*; mkdir out/deep new __pycache__
					printf built > out/deep/page; touch out/new __pycache__/a.pyc; mv big.db old.db; printf small > big.db`), "envlib")
				f.equal(f.diff(task), "")
				f.shell(task, "mv notes new")
				f.write(task, "lib/a/b/index", "patched")
				f.holds(start)
				f.check(task)
				f.equal(f.merge(task), Merged{})
				f.holds(files{".gitignore": start[".gitignore"], "a.env": "envmore", "lib/a/b/index": "patched",
					"out/new": "", "out/deep/page": "built", "new/notes": "notes", "big.db": "small", "old.db": large})
				f.equal(f.undo(task).Left, []string(nil))
				f.holds(start)
			})
		})
	}
}

func TestIgnoredFilesConflictLikeOthers(t *testing.T) {
	f := newFixture(t, files{".gitignore": "out/\n", "out/deep/rows": "head\n"})
	first, second, failed := f.task(1, InCopy), f.task(2, InCopy), f.task(3, InCopy)
	for number, task := range []*Task{first, second, failed} {
		f.shell(task, fmt.Sprint("echo ", number, " >> out/deep/rows"))
	}
	f.undo(failed)
	f.equal([][]string{f.merge(first).Conflicts, f.merge(second).Conflicts}, [][]string{nil, {"out/deep/rows"}})
	f.shell(second, "echo 1 >> out/deep/rows")
	f.equal(f.merge(second), Merged{})
	f.equal(f.entries(f.dir)["out/deep/rows"].Text, "head\n0\n1\n")
}

func TestAnIgnoredFileThatWasOnlyReadIsNotWrittenBack(t *testing.T) {
	f := newFixture(t, files{".gitignore": "lib/\n", "lib/a/b": "old", "lib/a/c": "old"})
	f.store.copiedIgnored = limits{}
	task := f.task(1, InCopy)
	f.read(task, "lib/a/b")
	f.sh(f.dir, "printf mine | tee lib/a/b > lib/a/c")
	f.check(task)
	f.equal(f.merge(task), Merged{})
	f.holds(files{".gitignore": "lib/\n", "lib/a/b": "mine", "lib/a/c": "mine"})
}

func TestAChecksOutputNeverConflicts(t *testing.T) {
	f := newFixture(t, files{".gitignore": "*.log\n"})
	check := func(number int) {
		task := f.task(number, InCopy)
		f.must(task.Check(f.ctx, func() { f.sh(task.Dir(), fmt.Sprintf("printf %d | tee cover.out a.log >> own%[1]d", number)) }))
	}
	for number := range 2 {
		f.write(f.task(number, InCopy), fmt.Sprint("own", number), "task")
		check(number)
	}
	f.equal([]Merged{f.merge(f.task(0, InCopy)), f.merge(f.task(1, InCopy))}, []Merged{{}, {Stale: true}})
	check(1)
	f.equal(f.merge(f.task(1, InCopy)), Merged{})
	f.holds(files{".gitignore": "*.log\n", "own0": "task0", "own1": "task11", "cover.out": "1", "a.log": "0"})
}

func TestLinksLeadToTheCopysOwnFiles(t *testing.T) {
	f := newFixture(t, files{".gitignore": "modules\n", "lib/index": "old", "modules/@scope/other/index": "", "../near": "near", "../../far/a": "far"})
	f.sh(f.dir, `ln -s ../lib modules/lib; ln -s ../../lib modules/@scope/lib; ln -s "$PWD/lib" modules/absolute`)
	for number, room := range []limits{defaultLimits, {}} {
		f.store.copiedIgnored = room
		task := f.task(number, InCopy)
		f.write(task, "lib/index", "new")
		f.equal(f.shell(task, "cat modules/lib/index modules/@scope/lib/index modules/absolute/index ../near ../../far/a"), "newnewnewnearfar")
		f.undo(task)
	}
	f.equal(f.sh(f.dir, "cat lib/index ../near ../../far/a"), "oldnearfar")
}

func TestGitInACopySparesUncommittedWork(t *testing.T) {
	needGit(t)
	for _, folder := range []string{".", "app"} {
		f := newFixture(t, files{"app/a": "old", "app/gone": "old"})
		f.sh(f.dir, "git init -q; git add .; git commit -qm first; printf mine | tee app/a > app/new; rm app/gone")
		task := f.store.Task(Spec{Run: "run", Task: 1, Workspace: filepath.Join(f.dir, folder), Mode: InCopy})
		const tidy = "touch junk; git stash -uq; git reset -q --hard; git clean -fdq"
		f.shell(task, tidy)
		f.check(task)
		f.put(f.dir, "app/later", "mine")
		f.equal(f.merge(task), Merged{Stale: true})
		f.shell(task, tidy)
		f.check(task)
		f.equal(f.merge(task), Merged{})
		f.holds(files{"app/a": "mine", "app/new": "mine", "app/later": "mine"})
	}
}

func TestGitInACopy(t *testing.T) {
	needGit(t)
	f := newFixture(t, files{".gitignore": "lib/\n", "lib/x": "x", "a": "a\n", "app/b": "b\n", "inner/c": "c\n"})
	f.sh(f.dir, `git -C inner init -q; git -C inner add .; git -C inner commit -qm inner
		git init -q; git add . 2>&1; git commit -qm first; echo staged > a; git add a
		for hook in post-checkout post-index-change reference-transaction; do echo "touch $PWD/ran" > .git/hooks/$hook; done; chmod +x .git/hooks/*
		git config core.fsmonitor "touch $PWD/ran"`)
	repositories := func() []entries {
		return []entries{f.entries(filepath.Join(f.dir, ".git")), f.entries(filepath.Join(f.dir, "inner/.git"))}
	}
	before := repositories()

	task := f.task(1, InCopy)
	f.equal(f.shell(task, "echo new > new; echo more >> inner/c; git status --short; git log --format=%s"), "?? new\nThe workspace as the task found it\nfirst\n")
	f.shell(task, "git add .; git commit -qm mine; git branch other; rm -rf .git; if git status; then exit 1; fi")
	f.equal([]any{f.merge(task), f.undo(task)}, []any{Merged{}, Undone{Restored: 2}})

	part := f.store.Task(Spec{Run: "run", Task: 2, Workspace: filepath.Join(f.dir, "app"), Mode: InCopy})
	f.equal(f.shell(part, "echo c > b; git diff --name-status"), "M\tb\n")
	f.equal(repositories(), before)
	f.equal(f.entries(f.dir)["ran"], entry{})
}

func TestTheStoreIsNeverScannedOrCopied(t *testing.T) {
	f := newFixture(t, files{".gitignore": "data/\n", "state.db": "SECRET", "state.db-wal": "SECRET", "data/deep/other.db": "SECRET", "changes.go": "a"})
	f.store = NewStore(filepath.Join(f.dir, "changes"), filepath.Join(f.dir, "state.db"), filepath.Join(f.dir, "data/deep/other.db"))
	inBothCopies(t, func(_ testingT, mode Mode) {
		task := f.task(int(mode), mode)
		f.equal(f.read(task, "state.db"), "")
		f.equal(f.shell(task, "find -L . -type f | sort"), "./.gitignore\n./changes.go\n")
	})
	f.equal(strings.Contains(fmt.Sprint(f.entries(f.store.dir)), "SECRET"), false)
	f.equal(f.entries(f.dir)["changes"].Mode.Perm(), os.FileMode(0o700))
}

func TestACopyOutlastsAKillOrARestart(t *testing.T) {
	inBothCopies(t, func(t testingT, mode Mode) {
		f := newFixture(t, files{"a": "a", "b": "b"})
		f.dieAfter(f.task(1, mode), "printf killed > a")
		task := f.task(1, mode)
		f.write(task, "c", "c")

		// A power cut empties files that were never synced.
		f.sh(task.Dir(), ": > a; : > b; : > c")
		boot := thisBoot
		t.Cleanup(func() { thisBoot = boot })
		thisBoot = func() string { return "another" }
		f.equal(f.shell(task, "cat a b c"), "killedbc")

		f.must(removeAll(task.Dir()))
		f.equal(f.shell(task, "cat a b c"), "killedbc")
		f.equal(f.merge(task), Merged{})
		f.holds(files{"a": "killed", "b": "b", "c": "c"})
	})
}

func TestTheUserSavesDuringAMerge(t *testing.T) {
	for writes := range 6 {
		f := newFixture(t, files{"a": "old"})
		task := f.task(1, InLazyCopy)
		f.write(task, "a", "task")
		seen := 0
		f.store.beforeWrite = func() error {
			seen++
			if seen == writes+1 {
				f.put(f.dir, "a", "user")
			}
			return nil
		}
		f.merge(task)
		if seen > writes {
			f.holds(files{"a": "user"})
		}
	}
}

func TestACheckInACopyStandsOnlyIfNothingHasChanged(t *testing.T) {
	needGit(t)
	for name, c := range map[string]struct {
		inWorkspace, inCopy string
		stale               bool
	}{
		"nothing":                     {},
		"only a time":                 {inWorkspace: "touch a"},
		"another ignored file":        {inWorkspace: "echo user > other.log"},
		"a file of the workspace":     {inWorkspace: "printf b > a", stale: true},
		"a mode":                      {inWorkspace: "chmod +x a", stale: true},
		"the base of an ignored file": {inWorkspace: "(echo zero; cat own.log) > new; mv new own.log", stale: true},
		"what is ignored":             {inWorkspace: "echo a > .git/info/exclude; printf b > a", stale: true},
		"a file of the copy":          {inCopy: "printf b > a", stale: true},
		"the task's ignored file":     {inCopy: "echo more >> own.log", stale: true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, files{".gitignore": "*.log\n", "a": "a", "own.log": nine, ".git/info/exclude": ""})
			task := f.task(1, InCopy)
			f.shell(task, "echo ten >> own.log")
			f.check(task)
			f.sh(f.dir, c.inWorkspace)
			f.must(task.Review(f.ctx, func() { f.sh(task.Dir(), c.inCopy) }))
			f.restart()
			f.equal(f.merge(f.task(1, InCopy)), Merged{Stale: c.stale})
		})
	}
}
