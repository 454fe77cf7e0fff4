#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# tests/run counts right, and no kind of broken suite or guest output passes.
. "$(dirname "$0")/../lib/suite.sh"

project=$SCRATCH/project
mkdir -p "$project"/{tests/suites,patches/{1.2,1.10}}
(cd "$TOP" && cp -r --parents tests/{run,lib} tools/lib selftests/ktap.sh "$project")
touch "$project"/patches/{1.2,1.10}/series

run_suite() {
	printf '#!/bin/bash\n. "$(dirname "$0")/../lib/suite.sh"\n%s\n' "$1" |
		install /dev/stdin "$project/tests/suites/10-x.sh"
	env -u KVER ${ONLY:+KVER="$ONLY"} PTI_CACHE="$SCRATCH/cache" "$project/tests/run" 10-x
}

# counts NAME STATUS PASSED FAILED SKIPPED SUITE
counts() {
	check "$1" exits "$2" "^$3 passed, $4 failed, $5 skipped\$" run_suite "$6"
}

# relays NAME PASSED FAILED SKIPPED RELAY TAP [STEP-STATUS]
relays() {
	counts "$5: $1" $(($3 > 0)) "${@:2:3}" \
		"printf '@begin s\n$6\n@end ${7:-0}\n' >\$SCRATCH/output; $5 s; finish"
}

counts "a skip is not a pass" 0 1 0 1 'pass a; skip b why; finish'
counts "a failure fails the run" 1 1 1 0 'check a true; check b false; finish'
counts "a suite that stops early fails" 1 1 1 0 'pass a; exit 0'
counts "so does one with a bad status" 1 1 1 0 'pass a; (finish); exit 3'
counts "a suite without tests fails" 1 0 1 0 'finish'
counts "a suite can run on every version" 0 2 0 0 $'# versions: all\ncheck a test "$KVER" != 6.12; finish'
mkdir "$project/patches/6.12"
touch "$project/patches/6.12/series"
counts "or on all but the reference" 0 2 0 0 $'# versions: others\ncheck a test "$KVER" != 6.12; finish'
ONLY=1.10 counts "KVER runs any suite on that version" 0 1 0 0 'check a test "$KVER" = 1.10; finish'
ONLY=1.10 check "but not one that lists other versions" \
	exits 1 'no suite matches' run_suite $'# versions: 1.2\npass a; finish'

relays "a program is one result" 1 0 0 relay 'ok 1 a\nok 2 b\n1..2'
relays "an allowed skip is a skip" 0 0 1 relay 'ok 1 a\nok 2 b # SKIP no large page is left\n1..2'
MAY_SKIP=why relays "a suite can allow others" 0 0 1 relay 'ok 1 a # SKIP why\n1..1'
relays "each result counts" 1 1 1 relay_each \
	'1..3\nok 1 a\n  ok 1 x\nnot ok 2 b\nok 3 c # SKIP no large page is left'
for relay in relay relay_each; do
	each=0
	[ $relay = relay ] || each=1
	relays "a failure fails" $each 1 0 $relay 'ok 1 a\nnot ok 2 b\n1..2'
	relays "an unexpected skip fails" 0 1 $each $relay 'ok 1 a # SKIP why\n1..1'
	relays "a missing plan fails" $each 1 0 $relay 'ok 1 a'
	relays "an unmet plan fails" $each 1 0 $relay '1..2\nok 1 a'
	relays "a bail-out fails" $each 1 0 $relay '1..1\nok 1 a\nBail out! b'
	relays "silence fails" 0 1 0 $relay ''
	relays "a bad status fails" $each 1 0 $relay 'ok 1 a\n1..1' 139
done

# From here on, the step "s" has a failure far from either end of a long output.
printf '%s\n' '@begin s' {1..50000} 'not ok 1 lost' {50001..99999} '@end 1' >"$SCRATCH/output"
check "relay shows what failed" exits 1 '# not ok 1 lost$' run_suite \
	"cp '$SCRATCH/output' \$SCRATCH; relay s; finish"
check "gives sees all of a long output" gives s 1 '^1$' '^99999$' '!^100000$'
check "gives shows the line that must be absent" exits 1 '^99999$' gives s 1 '!^9{5}$'
check "gives names the pattern that is missing" exits 1 'no line matches: x' gives s 1 '^1$' x
check "gives shows what failed under a wrong status" exits 1 '^not ok 1 lost$' gives s 0
check "gives fails on a missing step" exits 1 "wanted status 0, not ''" gives t 0 '!x'
check "gives fails on a pattern that is no regex" exits 1 'no line may match' gives s 1 '!('
finish
