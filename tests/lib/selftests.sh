# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash disable=SC2034 # the suites use the variables
# What the suites of the selftests and of the kernel's settings share.

. "$(dirname "${BASH_SOURCE[0]}")/suite.sh"

# Start a guest's script with this for in_force.
settings='step sysfs su nobody -c "cd /sys/devices/system/cpu/pti && grep . *"
	step why cat $D/x86/pti_global_status
	step wrapper pti-exempt grep PTI_exempt /proc/self/arch_status'

# option_is NAME WORD REASON: sysfs, the status and the log agree about pti_NAME=WORD.
option_is() {
	local state=off line=''

	case $3 in
	requested) state=$2 ;;
	ignored:*) line="pti_$1=$2 $3" ;;
	*ignored:*) state=on line="pti_$1=$2 is only on:${3#*:}" ;;
	esac
	gives sysfs 0 "^$1:$state$" && gives why 0 "^$1 $state$" "^$1_reason $3$" || return
	if [ -n "$line" ]; then
		logs_once "isolation: pti_$1=\w+ i" "isolation: $line$"
	else
		exits 1 '^0$' grep -cE "isolation: pti_$1=\w+ i" "$SCRATCH/log"
	fi
}

# wrapper_agrees REASON: pti-exempt works, or else runs nothing and names the cause.
wrapper_agrees() {
	case $1 in
	requested) gives wrapper 0 '^PTI_exempt:.yes$' ;;
	*SMEP) gives wrapper 125 'has no SMEP' 'pti_exempt=force' '!PTI_exempt' ;;
	*off) gives wrapper 125 'PTI is off' '!PTI_exempt' ;;
	*) gives wrapper 125 'pti_exempt=on' '!PTI_exempt' ;;
	esac
}

# in_force MODE [NAME=WORD REASON]...: no other option was asked for.
in_force() {
	local -A word=() reason=()
	local name

	verify "sysfs gives anyone the mode, $1" gives sysfs 0 "^global:$1$"
	while shift && [ $# != 0 ]; do
		word[${1%=*}]=${1#*=} reason[${1%=*}]=$2
		shift
	done
	for name in defer_flush global_user exempt; do
		verify "pti_$name: ${reason[$name]:=not requested}" \
			option_is "$name" "${word[$name]:-}" "${reason[$name]}"
	done
	verify "pti-exempt agrees" wrapper_agrees "${reason[exempt]}"
}

# pti_is_off WHY RUN-OPTION...
pti_is_off() {
	boot "${*:2}" "$settings" --smp 1 --no-module "${@:2}" || return
	verify "the status says why PTI is off" gives why 0 "^reason PTI is off: $1$"
	verify "sysfs says off" gives sysfs 0 '^global:off$'
}

# passes_but STEP REGEX: a selftest passes, and skips the results that match and no others.
passes_but() {
	gives "$1" 0 "^ok [0-9]+ ($2) # SKIP" &&
		! output "$1" | grep '# SKIP' | grep -vE "^ok [0-9]+ ($2) # SKIP"
}
