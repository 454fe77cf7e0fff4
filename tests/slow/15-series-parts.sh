#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# make apply and unapply after each part of the series that can stand alone, and
# the other ways in which the series gets into a tree.
# versions: all
. "$(dirname "$0")/../lib/suite.sh"
. "$TOP/tests/lib/manual.sh"
. "$TOP/tests/lib/series.sh"
real_series

release=370f973
mapfile -t without_deferral < <(printf '%s\n' "${patches[@]}" | grep -v '/[^/]*-Defer-[^/]*$')

# after PATCH...
after() {
	tree_with "$@" && there_and_back && commit_tree && there_and_back && [ "$(commits)" = 1 ]
}

by_git_am() {
	git_tree && ln -s project "$work/pti-global" && cd "$tree" &&
		manual_block series 'With other tools' | sed "s/6\.12/$KVER/" | HOME=$work bash &&
		[ "$(commits)" = $((${#patches[@]} + 1)) ] && exits 0 '^It already had patches 1-' run apply && is_patched
}

# released PREPARE: the release applies its series, and this checkout takes it out.
released() {
	plain_tree && "$1" && "$work/released/tools/series/apply" "$tree" && project=$TOP run unapply && is_clean
}

for ((count = 1; count < ${#patches[@]}; count++)); do
	check "after the first $count" after "${patches[@]:0:count}"
	[ "$count" -gt ${#without_deferral[@]} ] ||
		[ "${without_deferral[count - 1]}" = "${patches[count - 1]}" ] ||
		check "after the first $count without deferral" after "${without_deferral[@]:0:count}"
done
check "git am takes the series as the manual shows" by_git_am
if git -C "$TOP" cat-file -e "$release:patches/$KVER/series"; then
	mkdir "$work/released" && git -C "$TOP" archive $release patches tools | tar -x -C "$work/released"
	# That series touches other files than today's.
	patched_files "$work/released/patches/$KVER"/*.patch |
		copy_files "$("$TOP/tools/vm/source")" "$work/clean"
	check "unapply takes out what $release applied to a plain tree" released true
	check "and to a git tree" released commit_tree
else
	skip "unapply takes out what $release applied" "the checkout's history has no series of it for Linux $KVER"
fi
finish
