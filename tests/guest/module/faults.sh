# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=dash disable=SC2154 # plant sets $address
# Plant each fault, and require its check and its address in the report.

finds_shared() {
	plant "$1" && validate && reported "$2 $3 $address-.* pid=- " || return
	case $2 in
	error) reported 'result: [1-9][0-9]* errors$' ;;
	notice) reported 'result: ok' ;;
	esac
}

# shared FAULT CHECK [SEVERITY]
shared() {
	check "${mode:+$mode: }$1 gives ${3:-error} $2" finds_shared "$1" "${3:-error}" "$2"
	plant undo
}

# If not, as in Linux 6.1, freed padding follows text.
text_fills_pmds() {
	[ $((($(symbol _etext) + 0xfff) & 0x1ff000)) = 0 ]
}

finds_in_process() {
	plant "$1" "$VICTIM" || return
	validate "$VICTIM" && reported "error $2 $address-.* pid=$VICTIM " &&
		has validate_all "error $2 $address-.* pid=$VICTIM .*" &&
		has validate 'result: ok'
}

# in_process FAULT CHECK: found by PID and among all, but not in the reader.
in_process() {
	check "$1 gives error $2" finds_in_process "$1" "$2"
	plant undo
}

# The faults that need entry text to be global
faults_entry_global() {
	shared entry_global_differs clone-global
	shared entry_not_global global-missing
	shared cea_not_global global-missing
	shared espfix_not_global global-missing
}

faults_entry() {
	shared text_cloned user-extra
	shared text_global global-extra
	check "entry: no errors once the faults are undone" is_clean
}

faults_image() {
	faults_entry_global
	shared data_cloned user-extra
	shared data_global global-extra
	shared freed_mapped user-freed
	text_fills_pmds || shared text_gap_mapped user-freed
	shared pmd_skipped user-missing
	shared page_skipped user-missing
	shared stale_split clone-size
	shared text_small text-4k notice
	shared protnone protnone-global
	shared text_not_global global-missing
	shared gap_alias_global global-extra
	shared user_accessible user-access
	shared vsyscall_writable user-access
	shared orphan clone-orphan
	shared wrong_frame clone-frame
	shared wrong_permission clone-perm
	shared writable_text user-wx
	shared pud_global table-global
	check "image: no errors once the faults are undone" is_clean
}

faults_process() {
	in_process ldt_writable ldt-flags
	in_process ldt_global ldt-flags
	in_process top_stale process-table
	in_process top_executable process-nx
	in_process vmalloc_exposed process-kernel-half
	in_process kernel_half_differs process-kernel-half
	in_process code_global userpage-global
}

# What is a notice without the series, or no fault in mode image
faults_patched() {
	in_mode image shared text_alias_global global-extra
	in_mode image shared rodata_not_global global-missing
	in_mode image shared fixmap_global global-extra
	in_mode text shared rodata_cloned user-extra
	text_fills_pmds || in_mode text shared text_gap_mapped user-freed
	in_mode ktext shared text_cloned user-extra
	in_mode ktext shared text_not_global global-missing
	in_mode entry faults_entry
	in_mode none shared text_global global-extra
	in_mode none shared user_accessible global-extra
}

# findings_are_capped FAULT LINES TOTAL
findings_are_capped() {
	plant "$1" && validate && [ "$(grep -c '^error' /tmp/report)" = "$2" ] &&
		reported "suppressed: $(($3 - $2)) errors, 0 notices" && reported "result: $3 errors"
}

finding_follows_grammar() {
	local leaf='ro,x,glb,kern,pa=0x[0-9a-f]+'

	plant stale_split && validate &&
		reported "error clone-size $(value status range.entry) region=text pid=- kernel=4k,$leaf user=2m,$leaf: [a-z]" &&
		reported 'result: 1 errors$'
}

# Confirming 16 findings takes far longer than the millisecond that this allows.
read_is_interruptible() {
	plant many && subject interrupt "$AUDIT/validate"
}

faults_report() {
	check "one check's findings are capped, and the rest counted" findings_are_capped many 16 200
	check "a report's findings are capped too" findings_are_capped many_kinds 64 80
	check "512 stale pages make one line" finding_follows_grammar
	check "addresses-exposed shows counts only" addresses_stay_hidden
	check "a signal ends a read" read_is_interruptible
	plant undo
}

# The counts of addresses-exposed, in its order, or zeroes if there is no such line
addresses() {
	validate && reported 'result: ' >&2 &&
		sed -n -e '/^notice addresses-exposed /{s/.*Found: //; s/[a-z_]*=//gp; q}' \
			-e '$s/.*/0 0 0 0/p' /tmp/report
}

# planted_addresses_add DIRECT-MAP VMALLOC VMEMMAP MODULES
planted_addresses_add() {
	local with without count sums=''

	plant addresses && with=$(addresses) && plant undo && without=$(addresses) || return
	for count in $without; do
		sums="$sums $((count + $1))"
		shift
	done
	echo "found $with, and $without without the planted ones"
	[ " $with" = "$sums" ]
}

# faults_addresses [MODE]
faults_addresses() {
	local mode="${1:-$mode}" some='[1-9][0-9]*' added own

	case $mode in
	none | entry) added='1 2 3 4' own='0 0 0 0' ;;
	ktext | text) added='1 2 3 5' own="$some .*" ;;
	image) added='1 2 4 5' own="$some $some $some .*" ;;
	esac
	# Linux 6.1 has no runtime constants.
	case $mode-$(uname -r) in *text-6.1.*) own='0 0 0 0' ;; esac
	# shellcheck disable=SC2086 # four numbers
	check "$mode: planted addresses count, and decoys do not" planted_addresses_add $added
	echo "$mode: direct_map, vmalloc, vmemmap, modules: $(addresses)" | diag
	check "$mode: the kernel's own addresses count" expr "$(addresses)" : "$own\$"
}

# Not even root learns more than the counts.
addresses_stay_hidden() {
	local entry='[a-z0-9,]*(pa=hidden)?'

	plant addresses && has validate "notice addresses-exposed hidden region=text pid=- \
kernel=$entry user=$entry: [^0-9]* direct_map=[0-9]+ vmalloc=[0-9]+ vmemmap=[0-9]+ modules=[0-9]+"
}

real_split_is_stale() {
	is_clean && modprobe pti_test_split && validate &&
		reported "error clone-size $(value status range.entry) .* kernel=4k,.* user=2m,"
}

real_split_is_followed() {
	modprobe pti_test_split && healthy_notice text-4k "$(range_start entry)"
}

attribute_changes() {
	check "set_memory in $mode: the user table follows" kunit pti_test_cpa
	check "set_memory in $mode: no errors afterwards" is_clean
}

refuses_outside_harness() {
	local module status=0

	echo 'not_pti_harness=1 pti_harness=10' >/tmp/cmdline
	mount --bind /tmp/cmdline /proc/cmdline || return
	for module in /lib/modules/*/pti_test_*.ko; do
		module=${module##*/}
		fails_with 'not permitted' modprobe "${module%.ko}" || status=1
	done
	umount /proc/cmdline
	return "$status"
}
