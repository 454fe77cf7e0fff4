# SPDX-License-Identifier: GPL-2.0-only
# With bench-programs.awk and bench-micro.awk, turns lines of "MACHINE VARIANT
# WORKLOAD KEY VALUE" into the report, and writes the chart's data to the file
# named by the variable chart.

BEGIN {
	machines = split("lynnfield ivybridge-nopcid ivybridge haswell haswell-nopcid", machine)
	variants = split("stock again default stock-on none entry ktext text image defer user all " \
			 "allowed exempt off", variant)
	programs = split("redis nginx postgres compile select1", program)
	for (i = 1; i <= programs; i++)
		is_program[program[i]]
}

$4 == "page" {
	if (++listed[$1, $2, $3] <= 10 || !($3 in is_program))
		pages[$1, $2, $3] = pages[$1, $2, $3] sprintf("  %8.2f %s %s, from %s\n", $5, $7, $8, $10)
	next
}

NF != 5 {
	warnings = warnings "warning: unexpected output: " $0 "\n"
	next
}

{
	if (!(($1, $2, $3, $4) in least) || $5 < least[$1, $2, $3, $4])
		least[$1, $2, $3, $4] = $5
	sum[$1, $2, $3, $4] += $5
	samples[$1, $2, $3, $4]++
	ran[$1, $2, $3] = ran[$1, "", $3] = 1
	if (!($3 in known))
		workload[++workloads] = $3
	known[$3] = 1
}

$4 == "other_interrupts" && $5 > 0 && !($3 in is_program) {
	warnings = warnings "warning: timer interrupts disturbed " $1 " " $2 " " $3 "\n"
}

function has_pcid(m) {
	return m == "ivybridge" || m == "haswell"
}

# This and share() give -1 for what was not measured.
function mean(m, v, w, key) {
	return (m, v, w, key) in samples ? sum[m, v, w, key] / samples[m, v, w, key] : -1
}

function share(m, v, w, key) {
	if (mean(m, v, w, key) < 0 || mean(m, "stock", w, key) <= 0)
		return -1
	return mean(m, v, w, key) / mean(m, "stock", w, key)
}

function target(m, met, text) {
	printf "%-7s %s: %s\n", met ? "met" : "MISSED", m, text
}

function at_most(m, text, value, limit) {
	target(m, value >= 0 && value <= limit,
	       value < 0 ? text ": not measured" : sprintf("%s: %.2f, at most %.2f", text, value, limit))
}

function share_at_most(m, v, w, key, limit,    text) {
	text = v ", " w " " key " as a share of stock's"
	if (share(m, v, w, key) >= 0)
		text = text sprintf(" (%.1f / %.1f)", mean(m, v, w, key), mean(m, "stock", w, key))
	at_most(m, text, share(m, v, w, key), limit)
}

function worst_pages(m, v, w) {
	if ((m, v, w) in pages)
		printf "\n%s, %s: the worst %spages of %s\n%s", m, v, w in is_program ? "kernel " : "",
		       w, pages[m, v, w]
}

END {
	print "Modelled events per request or operation. These are not timings. Walks are those of"
	print "an unbounded TLB unless they are called bounded; cycles are an estimate of what PTI adds."
	print "stock: unpatched; again: the same in another memory layout; stock-on: with pti=on;"
	print "off: with pti=off. defer: entry with pti_defer_flush=on. user, all: image with"
	print "pti_global_user=on, =all. exempt: under pti-exempt; allowed: isolated on that kernel."
	if (("ivybridge-nopcid", "default", "redis") in ran)
		print "default: patched, without a parameter."
	for (i = 1; i <= machines; i++)
		program_tables(machine[i])
	for (i = 1; i <= programs; i++)
		worst_pages("lynnfield", "image", program[i])
	for (i = 1; i <= machines; i++)
		if ((machine[i], "", "lseek") in ran)
			micro_tables(machine[i])
	worst_pages("lynnfield", "user", "lseek")
	print "\nTargets"
	for (i = 1; i <= machines; i++) {
		if ((machine[i], "", "redis") in ran)
			program_targets(machine[i])
		if ((machine[i], "", "lseek") in ran)
			micro_targets(machine[i])
	}
	printf "%s", warnings
	write_chart()
}
