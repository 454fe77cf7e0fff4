#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The short form of make bench stays within the bounds that tools/tlbsim/bounds takes
# from the published figures, and counts repeat.
. "$(dirname "$0")/../lib/tlbsim.sh"

bounds=$TOP/tools/tlbsim/bounds

check "the benchmark runs" "$TOP/tools/tlbsim/bench" --quick "$SCRATCH"
check "its report has no warning" exits 1 '^0$' grep -c '^warning: ' "$SCRATCH/report"
while read -r verdict text; do
	if [ "$verdict" = within ]; then
		pass "$text"
	else
		fail "$text"
	fi
done < <("$bounds" "$SCRATCH/counts")
check "the bounds were judged, and all hold" exits 0 '^within ' "$bounds" "$SCRATCH/counts"

# within PERCENT FILE FILE: the same lines, but for the last field.
within() {
	paste "$2" "$3" | awk -v limit="$1" '
		{ a = $(NF / 2); b = $NF; gap = a > b ? a - b : b - a }
		$2 != $(NF / 2 + 2) || gap > a * limit / 100 + 0.1 { print; bad = 1 }
		END { exit bad || !NR }'
}

# A second run in one boot finds another memory layout, which fork-exec depends on.
count='tlbsim count -n 40 lseek madvise1-set madvise10-thread pingpong'
for run in 1 2; do
	boot_model ivybridge "$count >/tmp/1; $count >/tmp/2; tlbsim count -n 4 -w 4 fork-exec >/tmp/3
		step first cat /tmp/1; step second cat /tmp/2; step all cat /tmp/[123]" --no-module
	verify "run $run counts" gives all 0 '^pingpong walks ' '^fork-exec page '
	output all >"$SCRATCH/run$run"
done
check "two boots count exactly alike" diff "$SCRATCH/run1" "$SCRATCH/run2"
# In the bounded TLB, the addresses choose the sets, and each run has other addresses.
varies='instructions|bounded_walks|tlb_refills'
check "walks and flushes repeat within 2% in one boot" \
	within 2 <(output first | grep -vE "$varies") <(output second | grep -vE "$varies")

boot QEMU 'step count tlbsim count lseek' --no-module
verify "tlbsim says what it needs" gives count 2 'boot with --emulator bochs'

bochs=("$TOP/tools/vm/run" --emulator bochs --no-module)
check "an unknown CPU is refused" exits 125 "unknown CPU 'z80'" "${bochs[@]}" --cpu z80 true
check "a panic ends the emulator" exits 125 "Kernel panic" "${bochs[@]}" --append rdinit=/absent true
finish
