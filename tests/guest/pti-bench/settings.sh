#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-only
# Runs in a patched guest and prints TAP: does pti-bench change the right
# settings, and put them back however it ends?
# shellcheck disable=SC2086 # no path has a blank

x86=/sys/kernel/debug/x86
cpufreq=/sys/devices/system/cpu/cpufreq

# shellcheck source=tests/guest/pti-bench/lib.sh
. /guest/pti-bench/lib.sh

# No emulated CPU has a cpufreq driver, so plain files stand in for two governors.
# This also hides pti/, as if the kernel had the first release of the series.
mount -t tmpfs cpu /sys/devices/system/cpu
mkdir -p $cpufreq/policy0 $cpufreq/policy1
cat >show <<END
for file in $x86/pti_global $x86/pti_defer_flush $cpufreq/*/scaling_governor; do
	read -r value <\$file
	printf '%s ' "\$value"
done
echo
END

# restores COMMAND...: it succeeds, and leaves the settings as they were.
restores() {
	echo auto >$x86/pti_global
	echo on >$x86/pti_defer_flush
	echo powersave >$cpufreq/policy0/scaling_governor
	echo schedutil >$cpufreq/policy1/scaling_governor
	rm -f log pid
	"$@" && restored
}

restored() {
	sh show >now && cat now && [ "$(cat now)" = "auto on powersave schedutil " ]
}

# After one trial run, each round has every configuration once.
interleaves() {
	pti-bench -q -r 2 --seed 1 -m none,ktext,text -d both -c 'sh show >>log' || return
	cat log
	sed 1d log | xargs -n 24 >rounds
	[ "$(wc -l <rounds)" = 4 ] && [ "$(sort -u rounds | wc -l)" -gt 1 ] || return
	for mode in none ktext text; do
		for defer in off on; do
			[ "$(grep -cw "$mode $defer performance performance" rounds)" = 4 ] || return
		done
	done
}

prepares() {
	pti-bench -q -r 2 -m text --prepare 'echo p >>log' -c 'echo c >>log' &&
		[ "$(xargs <log)" = "p c p c p c p c p c" ]
}

# signalled SIGNAL STATUS: the command signals pti-bench and would then go on.
signalled() {
	sh -c "exec pti-bench -q -m text -d off -c \
		'sh show >log; echo \$\$ >pid; kill -$1 '\$\$'; exec sleep 300'"
	[ $? = "$2" ] && [ "$(cat log)" = "text off performance performance " ] || return
	if [ "$1" = KILL ]; then
		eventually restored
	else
		restored
	fi && eventually ended "$(cat pid)"
}

killed_by_name() {
	pti-bench -q -m text -d off --server 'echo $$ >server; exec sleep 300' \
		--ready 'test -s server' -c 'echo $$ >pid; exec sleep 300' &
	eventually test -s pid && ! restored || return
	# shellcheck disable=SC2046 # one argument for each process
	kill -9 $(pidof pti-bench)
	eventually restored && eventually ended "$(cat pid)" && eventually ended "$(cat server)"
}

# Those kills come one by one, so pti-bench may live to see one of its children die.
sample_killed() {
	exits 1 'not measured: Killed' \
		pti-bench -q -m text -c 'echo $$ >pid; kill -9 $PPID; exec sleep 300 2>&-' &&
		eventually ended "$(cat pid)"
}

supervisor_killed() {
	exits 1 "not measured: the server's supervisor was killed" \
		pti-bench -q -m text --server 'echo $$ >pid; kill -9 $PPID; exec sleep 300' \
		--ready false -c true && eventually ended "$(cat pid)"
}

# Stopped, it would leave the mode under test in force.
not_suspended() {
	exits 0 'not suspended' sh -c "exec pti-bench -q -r 2 -m text -c 'kill -TSTP '\$\$"
}

keeps_other_results() {
	exits 1 'command: not measured: the command failed' \
		pti-bench -q -r 2 -t 1 -m text --json kept.json -c false lseek &&
		grep -q samples_ns kept.json
}

keeps_old_file() {
	echo old >old.json
	exits 1 'the command failed' pti-bench -q -m text --json old.json -c false &&
		[ "$(cat old.json)" = old ]
}

full_disk() {
	mkdir small && mount -t tmpfs -o size=4k small small && echo old >small/r.json &&
		exits 1 'cannot write small/r.json' \
			pti-bench -q -r 2 -t 1 -m text --json small/r.json lseek &&
		echo "$said" | grep s/op && [ "$(cat small/*)" = old ]
}

second_run() {
	pti-bench -q -r 2 -m text -c 'pti-bench -r 2 -t 1 lseek 2>>log; true' &&
		grep -q 'another pti-bench is running' log
}

without_module() {
	rmmod pti_audit && exits 0 'modprobe pti_audit' pti-bench -q -r 2 -t 1 -m entry,text lseek &&
		echo "$said" | grep '^  text  *-  *-  *-'
}

check "modes, pti_defer_flush and governors are set in shuffled rounds" restores interleaves
check "--prepare runs before each run of the command" restores prepares
check "SIGTERM restores the settings and ends the command" restores signalled TERM 143
check "SIGINT restores the settings and ends the command" restores signalled INT 130
check "SIGHUP restores the settings and ends the command" restores signalled HUP 129
check "SIGKILL restores the settings and ends the command" restores signalled KILL 137
check "so does kill -9 of every pti-bench, and ends the server" restores killed_by_name
check "a command does not outlive the process that measures it" restores sample_killed
check "a server does not outlive its supervisor" restores supervisor_killed
check "SIGTSTP is refused" restores not_suspended
check "a command that fails does not cost the other results" restores keeps_other_results
check "a run without results replaces no file" restores keeps_old_file
check "a full disk costs neither the old file nor the table" restores full_disk
check "a --prepare that fails is an error" \
	restores exits 1 'prepare command failed' pti-bench -q --prepare false -c true
check "a mode changed behind its back is an error" \
	restores exits 1 'no longer in force' pti-bench -q -m text -c "echo none >$x86/pti_global"
check "a baseline that is not measured is refused" \
	restores exits 2 'not among those measured: text$' pti-bench -m text -b entry lseek
check "a second run at the same time is refused" restores second_run
check "a missing gnuplot is reported before the measurement" \
	restores exits 1 'needs gnuplot' pti-bench --chart chart.svg
check "one CPU: workloads that need two are left out" \
	restores exits 0 '^migrate: not measured: needs two CPUs' taskset 1 pti-bench -q -r 2 -t 1 -m text
check "an ordinary user measures the mode in force" \
	restores exits 0 'only root can' su nobody -c '/usr/bin/pti-bench -q -r 2 -t 1 lseek'
check "without the module, only its counts are missing" restores without_module
finish
