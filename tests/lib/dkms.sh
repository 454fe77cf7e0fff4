# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Let a DKMS that is not installed build the module, with all its files below $DKMS_ROOT.

DKMS_ROOT=$SCRATCH/dkms

# dkms_builds SUITE KDIR RELEASE: with the DKMS of that Debian, which must not complain.
# The module becomes $SCRATCH/dkms-SUITE/pti_audit.ko*.
dkms_builds() {
	local package dkms=$DKMS_ROOT/dkms tree=$DKMS_ROOT/var/lib/dkms/pti-audit version

	package=$("$TOP/tests/lib/unpacked" "$1" dkms) || return
	version=$(sed -n 's/^PACKAGE_VERSION=//p' "$TOP/dkms.conf" | tr -d '"')
	rm -rf "$tree" "$DKMS_ROOT/usr/src"
	mkdir -p "$DKMS_ROOT"/{etc/dkms,var/lib/dkms,usr/src,"lib/modules/$3"} "$SCRATCH/dkms-$1"
	ln -sfT "$2" "$DKMS_ROOT/lib/modules/$3/build"
	# Debian has silenced the warning that upstream's 3.2 gives for CLEAN.
	sed -E "s#/(etc/dkms|var/lib/dkms|(usr/)?lib/modules|usr/src)#$DKMS_ROOT&#g
		s/^#( +\\*\\) +deprecated \"CLEAN)/\\1/" "$package/usr/sbin/dkms" >"$dkms"
	{ bash "$dkms" add "$TOP" && bash "$dkms" build "pti-audit/$version" -k "$3"; } 2>&1 |
		tee "$DKMS_ROOT/said"
	cp "$tree/$version/$3"/*/module/pti_audit.ko* "$SCRATCH/dkms-$1" &&
		! grep -iE 'deprecated|bad exit status' "$DKMS_ROOT/said"
}
