#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The benchmark's options, boots, report and bounds, with made-up counts in place of guests.
. "$(dirname "$0")/../lib/suite.sh"

cd "$SCRATCH" || exit
mkdir -p tools/vm tree/root
touch tree/versions
cp -r "$TOP"/tools/{lib,tlbsim} tools
# Like the real ones, the stubs fail without the file that progress() writes to.
exec {PTI_PROGRESS_FD}>&2
export PTI_PROGRESS_FD
for stub in vm/bochs vm/kernel tlbsim/programs/tree; do
	install /dev/stdin "tools/$stub" <<-'END'
		#!/bin/bash
		: >&"$PTI_PROGRESS_FD" && echo tree/root
	END
done
# The guest. Its counts are all bad: no variant saves anything.
install /dev/stdin tools/vm/run <<-'END'
	#!/bin/bash
	: >&"$PTI_PROGRESS_FD" || exit
	echo "$*" >>guests
	[ ! -e broken ] || { echo 'the guest is broken'; exit 125; }
	keys=(walks{,.kernel_text} bounded_walks {d,i}tlb_refills instructions.kernel cr{3,4}_writes
		invlpg invpcid verw)
	command=${*: -1}
	while read -r step; do
		case $step in
		/bench-guest*)
			workloads='lseek touch pingpong madvise1 madvise10 madvise33 madvise1-set'
			variants=${step#* }
			;;
		*/programs/run*) read -r workloads variants <<<"${step#* count }" ;;
		*) continue ;;
		esac
		for variant in $variants; do
			case $variant in off) n=0 ;; stock) n=1 ;; none) n=2 ;; entry) n=3 ;; text) n=4 ;; *) n=10 ;; esac
			for workload in ${workloads//,/ }; do
				printf "$variant $workload %s $n\n" "${keys[@]}" "${keys[@]/#/server.}"
			done
		done
	done <<<"${command// && /$'\n'}"
END

bench=tools/tlbsim/bench bounds=tools/tlbsim/bounds
out="a [run]"

# sample VARIANT PROGRAM CR3-WRITES [VERW]: the server has half of the first, and all of the second.
sample() {
	printf "haswell $1 $2 %s\n" "cr3_writes $3" "server.cr3_writes $(($3 / 2))" \
		{,server.}{"verw ${4:-0}",{bounded_walks,{d,i}tlb_refills,cr4_writes,invlpg,invpcid}" 0"} \
		>>"$out/boots/programs.haswell.$1.counts"
}

# reports NAME REGEX
reports() {
	check "$1" grep -E "$2" "$out/report"
}

# judges NAME REGEX
judges() {
	check "$1" exits 1 "$2" $bounds "$out/counts"
}

mkdir -p "$out/boots"
check "a report needs results" exits 1 'has no results' $bench --report "$out"
sample off redis 0
check "pti=off alone makes a report" exits 0 '^  off ' $bench --report "$out"
sample stock redis 20 10
sample defer redis 104
sample exempt redis 1 10
sample noverw redis 1
sample stock nginx 16
sample exempt nginx 2
printf '%s\n' $'haswell \e[2J' 'haswell text lseek other_interrupts 0.5' >"$out/boots/odd.counts"
check "a report is remade without a boot" $bench --report "$out"
reports "a total has its cycles" '^  stock .* 20\.0 .* 10\.0  9000 to 10220$'
reports "the server has a table of its own" '^  stock .* 10\.0 .* 10\.0  7090 to 8160$'
reports "the summary has two digits, and no figure that was not counted" "^  Linux's default +9\\.0-10( +-){4}$"
reports "it has no decimals above ten" '^  pti_defer_flush=on +20-21 '
reports "a figure within the drift is only a bound" '^  exempt, noverw +<0\.5 '
reports "unexpected output is quoted" "^warning: unexpected output: 'haswell .x1b"
reports "a timer interrupt in a microbenchmark is a warning" '^warning: timer .* haswell text lseek$'
check "part of a run draws no chart" test ! -e "$out/chart.svg"
judges "a figure can be within its margin" '^within haswell exempt redis .*: 0\.050, at most 0\.0204 \+ 0\.03$'
judges "or just beyond it" '^BEYOND haswell exempt nginx .*: 0\.125, at most 0\.0695 \+ 0\.05$'
judges "what was not counted is beyond" '^BEYOND ivybridge-nopcid exempt redis .*: unknown, '

check "no two boots have one name" test -z "$($bench --list | sort | uniq -d)"
check "an unknown option is refused" exits 1 'unrecognized arguments: --quik' $bench --quik "$out"
check "--only needs a value" exits 1 'needs a regular expression' $bench --only '' "$out"
check "a bad expression is refused" exits 1 'no regular expression' $bench --only '(' "$out"
check "one that matches nothing is refused" exits 1 'no boot matches' $bench --only z80 "$out"
check "--only runs a part" $bench --only 'lynnfield|nopcid' "$out"
check "that and the refusals keep earlier results" grep -x 'haswell stock redis cr3_writes 20' "$out/counts"
check "Debian's binary is stock" grep -e '--kernel debian-cloud --append pti=off nopcid ' guests
check "the options are counted in the default mode" exits 1 '^0$' grep -c 'pti_global=' guests
check "exempt programs run under pti-exempt" \
	grep -e '--kernel cloud .*,noverw .* && pti-exempt --inherit /programs/run count ' guests
check "a server apart has two CPUs" grep -e '--smp 2 .* redis-apart' guests
check "every guest settles first" exits 1 '^0$' grep -c -v -e '-- /settle-guest && ' guests
check "--small runs" $bench --small small
check "it takes the tests' kernels" grep -e '--kernel stock --append pti=auto nopcid .* redis' guests
check "the chart has the summary's figures" diff \
	<(sed -n '/^Thousands/,$p' small/report | grep -oE '[0-9.]+-[0-9.]+' | sort) \
	<(grep -oP '>\K[0-9.]+-[0-9.]+(?=<)' small/chart.svg | sort)
check "those are forty" exits 0 '^40$' grep -cP '>[0-9.]+-[0-9.]+<' small/chart.svg

rm "$out/boots/odd.counts"
check "--quick runs" $bench --quick "$out"
check "a whole run replaces earlier results" exits 1 '^0$' grep -c ' off ' "$out/counts"
$bounds "$out/counts" >verdicts 2>/dev/null
check "it counts all that the bounds need" exits 1 '^0$' grep -c unknown verdicts
check "bad counts are beyond each of the 37 bounds" exits 0 '^37$' grep -c '^BEYOND ' verdicts

rm guests && touch broken
check "a failed boot is named" exits 1 '^error: programs.haswell.stock failed: the guest is broken' \
	taskset -c "$(taskset -cp $$ | grep -o '[0-9]*$')" $bench --quick "$out"
check "no boot starts after it" exits 0 '^1$' grep -c . guests
check "no bytecode is left in the tree" diff /dev/null <(find tools -name __pycache__)
finish
