#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The selftests with PCID, which takes Bochs. A dump is slow there, so each boot
# reads one and leaves the rest to the module.
. "$(dirname "$0")/../lib/selftests.sh"

if boot "Haswell, auto" "$settings"'
	step tables pti_tables entry
	step control pti_control
	step transitions env PTI_NO_DUMP=1 pti_transitions' --emulator bochs --cpu haswell \
	--append 'loglevel=7 pti_global_user=all'; then
	verify "PCID and INVPCID are on" gives status 0 '^pcid on$' '^invpcid on$'
	booted_in entry auto PCID
	in_force entry global_user=all 'ignored: the CPU has PCID'
	relay tables control transitions
fi

if boot "Ivy Bridge, text, two CPUs" "$settings"'
	step tables pti_tables text
	step exempt pti_exempt
	step transitions env PTI_NO_DUMP=1 pti_transitions' --emulator bochs --cpu ivybridge \
	--smp 2 --append 'loglevel=7 pti_global=text pti_defer_flush=on pti_exempt=on'; then
	verify "PCID is on and INVPCID is not" gives status 0 '^pcid on$' '^invpcid off$'
	booted_in text text requested
	in_force text defer_flush=on requested exempt=on requested
	relay tables transitions exempt
fi
finish
