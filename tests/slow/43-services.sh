#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The recipes of Documentation/pti-exempt.rst, as printed there, under systemd with Debian's
# own units. The arguments choose among the kernels: ours, debians.
. "$(dirname "$0")/../lib/suite.sh"
. "$TOP/tests/lib/manual.sh"

services=(redis-server postgresql nginx haproxy memcached)
guest=(--cpu "Nehalem,+smep" --smp 1 --no-module --timeout 3600 --file "$SCRATCH/manual:/manual"
	--append 'pti_exempt=on rdinit=/guest/systemd-init')
for package in systemd mount coreutils acl podman crun "${services[@]}"; do
	guest+=(--package "$package")
done

mkdir "$SCRATCH/manual"
manual_block pti-exempt 'Five servers' >"$SCRATCH/manual/services"
manual_block pti-exempt 'redis' >"$SCRATCH/manual/redis.conf"
manual_block pti-exempt 'A container as a service' | grep -v ^sudo >"$SCRATCH/manual/podman"
manual_block pti-exempt 'Other containers' | grep -v docker >"$SCRATCH/manual/slice"

is_exempt() {
	verify "$1: every process is exempt" gives "$1" 0 '^PTI_exempt:.yes$' '!no$|isolated'
}

is_isolated() {
	verify "$1: it runs, isolated" gives "$1" 0 'no$|^isolated$' '!yes$'
}

keeps_sandbox() {
	gives "$1 sandbox" 0 ^Seccomp && diff <(output "$1 sandbox before") <(output "$1 sandbox")
}

check_services() {
	local service

	verify "pti-audit misses the exemption at first" gives audit-before 5 'but it is isolated'
	verify "one command exempts all five" gives exempt 0 'can read all memory' '!warning'
	for service in "${services[@]}"; do
		is_isolated "$service before"
		is_exempt "$service exempt"
		verify "$service keeps its sandbox" keeps_sandbox "$service"
		is_exempt "$service upgrade"
		verify "--list shows $service" gives list 0 "^$service\\S*\\.service +exempt "
	done
	for service in {postgresql,nginx,haproxy}\ reload {redis-server,nginx,haproxy}\ restart; do
		is_exempt "$service"
	done
	verify "redis's sandbox is a tight one" gives "redis-server sandbox" 0 '^CapBnd:.0+$' \
		'^NoNewPrivs:.1$' '^Seccomp:.2$' '^ +101 +101 +1$'
	verify "anyone can check them, and sees users and units" gives audit 0 \
		' redis-server +redis +redis-server.service$' ' nginx +www-data +nginx.service$' \
		' postgres +postgres +postgresql@[0-9]+-main.service$'
	verify "redis runs Lua" gives lua 0 '^42$'
	verify "but not after the manual's lines" \
		test "$(output no-lua | grep -c '^ERR unknown command')" = 8
	verify "--undo" gives undo 0 '^Removed'
	is_isolated "haproxy undone"
}

check_hand_made() {
	is_exempt "redis-server hand-made"
	is_exempt "postgresql hand-made"
	verify "redis is lent no capability for good" gives hand-made-sandbox 0 '^CapPrm:.0+$' \
		'^CapAmb:.0+$' '^NoNewPrivs:.1$' '^Seccomp:.2$'
	verify "and hears no complaint" gives hand-made-journal 0 Started '!warning|cannot'
	verify "under a filter, CAP_SYS_RAWIO stops being inheritable" gives no-reboot 0 \
		'^PTI_exempt:.yes$' '^Seccomp:.2$' '^NoNewPrivs:.0$' '^CapInh:.0+$' '!warning'
	verify "a filter that forbids that stops no service" gives no-capset 0 '^PTI_exempt:.yes$' \
		'warning: CAP_SYS_RAWIO stays inheritable'
}

check_containers() {
	local runtime

	for runtime in podman crun; do
		verify "$runtime starts a container" gives "$runtime" 0
		verify "$runtime: it is exempt, and so is a later command" gives "$runtime inside" 0 \
			'^first PTI_exempt: yes' '^later PTI_exempt: yes' '^Name:.sleep$' '^Pid:.1$'
		verify "$runtime: that can write to /proc/1/fd/1" gives "$runtime output" 0 '^hello$'
	done
	verify "podman's seccomp filter stays" gives "podman inside" 0 '^Seccomp:.2$'
	verify "pti-audit checks both" gives containers 0 ' sleep +root +box.service$'
}

test_ours() {
	boot "our kernel" '. /guest/services.sh; on_our_kernel' "${guest[@]}" || return
	verify "the services are installed" gives install 0
	check_services
	check_hand_made
	check_containers
}

test_debians() {
	local service why='this kernel does not have the pti-global patches'

	# A guest's own copy is static, and so loads no library that a mount could cover.
	check "pti-exempt builds" make -s -C "$TOP/tools/pti-exempt" O="$SCRATCH/build" MAN=
	boot "Debian's kernel" '. /guest/services.sh; on_debians_kernel' "${guest[@]}" \
		--kernel debian --file "$SCRATCH/build/pti-exempt:/usr/bin/pti-exempt" || return
	verify "--service works, and warns" gives exempt 0 "warning: .*$why"
	for service in "${services[@]}"; do
		is_isolated "$service state"
		verify "$service: its journal says why" gives "$service journal" 0 \
			"cannot exempt $service\\S*: $why"
	done
	verify "so does --list" gives list 0 '^nginx.service +isolated ' "$why" '! exempt \('
	verify "postgresql.service is not taken for the server" gives umbrella 125 'postgresql@'
	verify "a copy in an odd place exempts a template" gives copy 0 "restart 'quiet@\\*.service'"
	verify "its instance starts" gives quiet 0
	verify "and the journal says why, though the unit discards errors" gives quiet-journal 0 \
		"cannot exempt quiet@a.x20b.service: $why"
	verify "a unit that is delegated to a user is refused" gives delegated 125 Delegate= '!Wrote'
	verify "one with a root of its own too" gives rooted 125 'root directory' '!Wrote'
	verify "but not with RootDirectoryStartOnly=" gives start-only 0 '!root directory'
	verify "which lets pti-exempt run" gives start-only-journal 0 'cannot exempt'
	verify "a drop-in that undoes ours is noticed" gives reset 125 'has no effect'
	for service in env-{file,template@,link,later,loads,preload,here} \
		env-{split,parent@,instance@,library,mount} \
		env-{quoted,letter,each@,apostrophe,loader,tree,staff} \
		env-{above,missing,linked,movable,nested,over@,command} copied \
		env-{config,single,bracket,second,socket} \
		env-{certs,newer,cpu,charsets,versions,version,detour} \
		preloaded loop long loops far; do
		verify "$service: root takes no code from a user" gives "$service" 125 \
			'others could run code as root' '!Wrote'
	done
	for service in env-{plain,absent,system,data,sound,local,apart,special}; do
		verify "$service: root's own settings pass" gives "$service" 0 ^Wrote
	done
	verify "a unit that does not load is not taken for sound" gives env-unloaded@ 125 \
		'cannot be checked' '!Wrote'
	verify "a target that could move is named" gives env-movable 125 "'/etc/app/dir/data' a link"
	verify "so is a mount of code that makes another matter" gives env-second 125 "code in '/usr/lib'"
	verify "a file that is missing is called so" gives env-later 125 "/opt/app' does not exist"
	for service in env-{state,runtime,cache,log}; do
		verify "$service: systemd may give root's file away" gives "$service" 125 "/app' may be given"
	done
	verify "a later change is seen, with the way out" gives env-changed 125 'env-plain.* --undo$'
	verify "an ACL counts as a way to change the command" gives acl 125 'can.* change /opt/shared$'
	verify "the command is uninstalled" gives remove 0
	for service in redis-server memcached; do
		is_isolated "$service removed"
	done
	verify "--list misses the removed command" gives list-removed 0 '/usr/bin/pti-exempt is gone'
}

[ $# != 0 ] || set -- ours debians
for kernel; do
	"test_$kernel"
done
finish
