#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# make apply and unapply after each part of the series that can stand alone.
# versions: all
. "$(dirname "$0")/../lib/suite.sh"
. "$TOP/tests/lib/series.sh"

# after PATCH...
after() {
	tree_with "$@" && there_and_back && commit_tree && there_and_back && [ "$(commits)" = 1 ]
}

for ((count = 1; count < ${#patches[@]}; count++)); do
	check "after the first $count" after "${patches[@]:0:count}"
	[ "$count" -gt ${#without_deferral[@]} ] ||
		[ "${without_deferral[count - 1]}" = "${patches[count - 1]}" ] ||
		check "after the first $count without deferral" after "${without_deferral[@]:0:count}"
done
finish
