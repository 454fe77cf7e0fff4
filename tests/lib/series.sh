# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the suites use the variables
# A copy of the project, and kernel trees of just the files that the series touches.
# They are in $work, which other users can reach. Source it after suite.sh.
# To save time, length=N cuts the copy's series short; the next patch is its mutant.

need_packages git patch
source=$("$TOP/tools/vm/source") || exit
work=$(mktemp -d -p /tmp) || exit
trap 'chmod -R u+rwx "$work"; rm -rf "$SCRATCH" "$work"' EXIT
project=$work/project
tree=$work/linux
export GIT_CONFIG_GLOBAL=$work/gitconfig GIT_CONFIG_SYSTEM=/dev/null TMPDIR=$work/tmp
unset SERIES

mapfile -t patches < <(series_patches)
mutants=("$TOP/tests/mutants/$KVER"/*.patch)
# Parts that the cover letter says can be taken alone.
fixes=("${patches[@]:0:$(sed -n 's/^ Fixes, patches 1-\([0-9]*\).*/\1/p' "$TOP/patches/$KVER"/0000-*)}")
mapfile -t without_deferral < <(series_patches | grep -v '/[^/]*-Defer-[^/]*$')

plain_tree() {
	[ ! -e "$tree" ] || chmod -R u+rwx "$tree"
	rm -rf "$tree" && cp -r "$work/clean" "$tree"
}

# tree_with PATCH...: by another tool than ours.
tree_with() {
	plain_tree && cat "$@" | git -C "$tree" apply --whitespace=nowarn
}

commit_tree() {
	git -C "$tree" init -q --template= && git -C "$tree" add -Af && git -C "$tree" commit -qm base
}

git_tree() {
	plain_tree && commit_tree
}

commits() {
	git -C "$tree" rev-list --count HEAD
}

# hook NAME SCRIPT
hook() {
	mkdir -p "$tree/.git/hooks" && printf '#!/bin/sh\n%s\n' "$2" >"$tree/.git/hooks/$1" &&
		chmod +x "$tree/.git/hooks/$1"
}

# run MAKE-ARGUMENT...: as ${as_user[@]}, if set. No temporary file may stay.
as_user=()
run() {
	local status=0

	"${as_user[@]}" make -s -C "$project" KSRC="$tree" "$@" || status=$?
	! find "$TMPDIR" -mindepth 1 -maxdepth 1 -print -exec rm -rf {} + | grep . || return 99
	return "$status"
}

# is_patched [DIFF-OPTION...]
is_patched() {
	diff -r -x .git "$@" "$work/patched" "$tree"
}

is_clean() {
	diff -r -x .git "$work/clean" "$tree"
}

# What the tree holds, and whose it is.
contents() (
	cd "$tree" || exit
	find . -name .git -prune -o -printf '%p %y %m %U:%G\n' | sort
	find . -name .git -prune -o -type f -exec cksum {} + | sort
)

snapshot() {
	contents
	find "$tree" -name .git -prune -o -type f -printf '%P %T@\n' | sort
	[ -e "$tree/.git/HEAD" ] || return 0
	find "$tree/.git" -maxdepth 1 -name 'rebase-*'
	git -C "$tree" -c safe.directory='*' for-each-ref
	git -C "$tree" -c safe.directory='*' ls-files --stage
}

# refuses REGEX [MAKE-ARGUMENT...]: the target, by default apply, says why and leaves
# the tree as it was. With compare=contents, the files' times may change.
refuses() {
	local before regex=$1

	shift
	before=$("${compare:-snapshot}")
	exits 2 "^error: .*$regex" run "${@:-apply}" && diff <(echo "$before") <("${compare:-snapshot}")
}

# apply gives the whole series, and unapply undoes it but for its record.
there_and_back() {
	local before

	before=$(contents)
	run apply && is_patched -x .pti-global-kept && run unapply &&
		diff -I '\.pti-global-kept' <(echo "$before") <(contents)
}

# fail_once COMMAND PATTERN [ACTION]: the first COMMAND whose arguments match fails.
fail_once() {
	mkdir -p "$work/bin" && rm -f "$work/bin"/* || return
	cat >"$work/bin/$1" <<-END
		#!/bin/sh
		case "\$*" in $2) mkdir "$work/failed-$BASHPID" 2>/dev/null && { ${3:-exit 1}; } ;; esac
		exec $(command -v "$1") "\$@"
	END
	chmod +x "$work/bin/$1" && PATH=$work/bin:$PATH
}

chmod 755 "$work"
mkdir -m 1777 "$TMPDIR"
git config --global user.name Tester
git config --global user.email tester@example.org
mkdir "$project"
(cd "$TOP" && cp -r --parents Makefile patches tests/mutants tools/{lib,series,vm} "$project")
if [ -n "${length:-}" ]; then
	mutants=("${patches[length]}") patches=("${patches[@]:0:length}")
	printf '%s\n' "${patches[@]##*/}" >"$project/patches/$KVER/series"
	rm "$project/tests/mutants/$KVER"/* && cp "${mutants[@]}" "$project/tests/mutants/$KVER"
fi
chmod -R a+rX "$project"
{ echo Makefile && patched_files "${patches[@]}" "${mutants[@]}"; } | copy_files "$source" "$work/clean"
chmod -R u=rwX,go=rX "$work/clean"
umask 022
tree_with "${patches[@]}" && mv "$tree" "$work/patched" || exit
