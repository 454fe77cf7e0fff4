# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# What install and uninstall share. The Makefile gives them absolute paths.

. "$(dirname "${BASH_SOURCE[0]}")/../lib/common.sh"
. "$TOP/tools/lib/headers.sh"

# depmod's files must be readable, whatever root's umask is.
umask 022
DESTDIR=${DESTDIR:-}
MODULES=$DESTDIR/lib/modules

# need_writable DIRECTORY...: each can be written to, or made.
need_writable() {
	local dir

	for dir; do
		until [ -e "$dir" ]; do
			dir=$(dirname "$dir")
		done
		[ -d "$dir" ] || die "$dir is not a directory; nothing was changed"
		[ -w "$dir" ] || die "cannot write to $dir: use sudo, or set DESTDIR; nothing was changed"
	done
}

# command_make NAME MAKE-ARGUMENT...
command_make() {
	make -s --no-print-directory -C "$TOP/tools/$1" "${@:2}"
}

# remove_module RELEASE: however it is compressed. Kbuild's directory is extra/ up to
# Linux 6.2. On some distributions DKMS uses these too, and what is its own stays.
remove_module() {
	local file dkms

	for file in "$MODULES/$1"/{updates,extra}/pti_audit.ko{,.gz,.xz,.zst}; do
		[ -e "$file" ] || continue
		for dkms in "$DESTDIR"/var/lib/dkms/pti-audit/*/"$1"/*/module/"${file##*/}"; do
			! cmp -s "$file" "$dkms" || continue 2
		done
		rm -v "$file"
		rmdir "${file%/*}" 2>/dev/null || true
	done
}

# index_modules RELEASE: unless that kernel is not installed there, as in a staging tree.
index_modules() {
	[ ! -e "$MODULES/$1/modules.dep" ] || depmod -b "${DESTDIR:-/}" "$1"
}

# is_loaded RELEASE: the module that was changed on disk is in the running kernel.
is_loaded() {
	[[ -z $DESTDIR && $1 == "$(uname -r)" && -d /sys/module/pti_audit ]]
}
