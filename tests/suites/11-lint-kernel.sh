#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The series and the modules, as a maintainer would check them.
# versions: all
. "$(dirname "$0")/../lib/suite.sh"

# applies_without REGEX: leave out the patches whose names match.
applies_without() {
	local patches

	mapfile -t patches < <(series_patches | grep -vE "$1")
	[ ${#patches[@]} -lt "$(series_patches | wc -l)" ] &&
		stage_patches "$("$TOP/tools/vm/source")" "$SCRATCH/stage" "${patches[@]}"
}

check "the series applies without pti_defer_flush" applies_without Defer-user-PCID
check "checkpatch on the series" "$TOP/tools/lint" patches
check "the versions differ only as listed" "$TOP/tools/lint" versions
if [ "$KVER" = 6.12 ]; then
	"$TOP/tools/series/compile" | relay_tap "each patch alone"
else
	# tests/slow/11-each-patch.sh compiles after each patch.
	"$TOP/tools/series/compile" sparse headers | relay_tap "the whole series, with W=1"
fi
check "sparse and W=1 on the modules" "$TOP/tools/lint" modules
finish
