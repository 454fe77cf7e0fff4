# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Install things for real, in a fresh Debian that is then thrown away.

# need_throwaway_root NAME: or else skip NAME and the rest of the suite.
need_throwaway_root() {
	need_packages mmdebstrap
	[ "$(id -u)" != 0 ] && ! unshare --map-auto --map-root-user true 2>/dev/null || return 0
	skip "$1" "a throwaway root needs root, or uidmap and user namespaces"
	finish
}

# in_throwaway_root SCRIPT FILE...: run SCRIPT in /tmp/work, which holds the FILEs, on a
# system with no more than apt. What it leaves in out/ becomes $SCRATCH/out.
in_throwaway_root() {
	mkdir -p "$SCRATCH/work/out"
	cp -r "${@:2}" "$SCRATCH/work" || return
	printf '%s\n' 'cd /tmp/work' 'export DEBIAN_FRONTEND=noninteractive' "$1" >"$SCRATCH/work/script"
	(cd "$SCRATCH" && bootstrap - --format=null \
		--customize-hook='copy-in work /tmp' \
		--customize-hook='chroot "$1" sh -e /tmp/work/script' \
		--customize-hook='copy-out /tmp/work/out .' >root.log 2>&1) && return
	tail -n 40 "$SCRATCH/root.log"
	return 1
}
