#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# versions: 6.1 6.12
# An administrator's way there and back, in a Debian guest with a disk, GRUB and
# systemd. The commands are the manual's, as printed there.
. "$(dirname "$0")/../lib/suite.sh"
. "$TOP/tests/lib/manual.sh"
. "$TOP/tests/lib/mirror.sh"
. "$TOP/tools/lib/kbuild.sh"
. "$TOP/tools/deb/config.sh"

# The guest has no network, so it has beforehand what apt would fetch.
disk=$("$TOP/tools/vm/disk" dkms openssl redis-server libbpf1 libjson-c5 libglib2.0-0 libelf1 \
	gcc-multilib) || exit
debian=$("$TOP/tools/vm/kernel" debian-cloud) || exit
ours=$("$TOP/tools/vm/kernel" cloud) || exit
old=$(<"$debian/release") new=$(<"$ours/release")
cp --sparse=always "$disk" "$SCRATCH/disk.img"
machine=(--disk "$SCRATCH/disk.img" --cpu "Nehalem,+smep" --mem 2048 --timeout 7200)

home=$SCRATCH/home
mkdir -p "$home/pti-debs" "$home/pti-global"
cp "$ours"/debs/*.deb "$home/pti-debs"
cp -r "$TOP/selftests" "$home/pti-global"
successor=$(dpkg-deb --field "$ours"/debs/linux-image-pti-global_*.deb Pti-Successor)
apt_open "$SCRATCH/apt"
guest_mirror "$SCRATCH/mirror" "$successor"
check "the tools' packages build" "$TOP/debian/build-debs" "$home/pti-debs"
manual_block install 'Install them' >"$home/install"
manual_block install 'Set the options' >"$home/options"
manual_block install 'Check the result' >"$home/check"
manual_block install 'Going back' >"$home/back"
# Each boot ends by itself.
sed -i '/reboot$/d' "$home"/{install,options,back}

# Our kernel is a quick build, so look at its configuration before modules are left out.
keeps_features() {
	local work=$SCRATCH/carried

	mkdir -p "$work/obj" && ln -s "$("$TOP/tools/vm/source")" "$work/src" &&
		config_carry "$work" "$debian/config" &&
		! grep -E '=[ym]$' "$debian/config" | grep -vxFf "$work/obj/.config"
}

check "the name says what it is" test "$new" = "${old%-cloud-amd64}-pti-global"
check "there is an image, a headers package and a metapackage, and no other" \
	diff <(printf 'linux-%s-%s\n' headers "$new" image "$new" image pti-global) \
	<(find "$ours/debs" -type f -printf '%f\n' | cut -d_ -f1 | sort)
check "no feature of Debian's kernel is lost" keeps_features

boot "Debian's kernel" '
	step release uname -r
	apt-get -qq update
	# The kernel of the tests is trimmed, and lacks these.
	mkdir -p /etc/pti-global
	echo sha1_ssse3 sha256_ssse3 sha512_ssse3 sha512_generic >/etc/pti-global/do-without
	step install sh -e install
	step options sh -e options
	step dkms dkms status
	step kernels ls /boot' "${machine[@]}" --file "$home:/root" --file "$SCRATCH/mirror:/" || finish
verify "it runs first" gives release 0 "^${old//+/.}$"
verify "the packages install" gives install 0 '!^pti-global:'
verify "they bring Debian's metapackage" gives install 0 "^Setting up $successor "
verify "GRUB takes the options" gives options 0
verify "DKMS has built the module" gives dkms 0 "^pti-audit/.*, ${new//+/.}, x86_64: installed"
verify "Debian's kernel stays" gives kernels 0 "^vmlinuz-${old//+/.}$" "^initrd.img-${new//+/.}$"

boot "our kernel" '
	exempt_state() { cat "/proc/$(systemctl show -P MainPID redis-server)/arch_status"; }
	step release uname -r
	step system systemctl is-system-running --wait
	step btf ls /sys/kernel/btf/vmlinux /sys/kernel/btf/virtio_blk
	step signer modinfo -F signer virtio_blk
	cd pti-global
	step check sh -e ../check
	cd
	step before exempt_state
	pti-exempt --service redis-server
	step restart systemctl restart redis-server
	step after exempt_state
	step redis redis-benchmark -q -t set -n 1000
	step audit pti-audit --all
	step back sh -e back' "${machine[@]}" || finish
output check | grep -E '^(not )?ok|# SKIP' | sed 's/^/# /'
verify "GRUB prefers it" gives release 0 "^${new//+/.}$"
verify "every service starts" gives system 0 '^running$'
verify "it has BTF, for modules too" gives btf 0
verify "its modules are signed" gives signer 0 .
verify "the options hold, the tables are sound and no selftest fails" gives check 0 \
	'/global:text$' '/global_user:all$' '/exempt:on$' '^Result: no errors' '!^ *not ok' \
	'^ok [0-9]+ '{pti_modes,pti_transitions,pti_exempt,pti_ptrace,pti_cgroup,tlb_stress}'$'
verify "redis is isolated at first" gives before 0 '^PTI_exempt:.no$'
verify "it restarts with the drop-in" gives restart 0
verify "and is exempt" gives after 0 '^PTI_exempt:.yes$'
verify "it serves" gives redis 0 'SET: .* requests per second'
verify "pti-audit lists it" gives audit 0 redis-server '^Result: no errors'
verify "everything can be removed" gives back 0

boot "Debian's kernel again" '
	step release uname -r
	step system systemctl is-system-running --wait
	step cmdline cat /proc/cmdline
	step redis redis-cli ping
	step successor apt-mark showmanual
	step left find /boot /etc /usr /var/lib/dkms -name "*pti[-_][aeg]*"' "${machine[@]}" || finish
verify "it is the default" gives release 0 "^${old//+/.}$"
verify "every service starts" gives system 0 '^running$'
verify "the options are gone" gives cmdline 0 '!pti_'
verify "redis answers" gives redis 0 '^PONG$'
[[ $successor != *-$KVER-* ]] || verify "Debian's updates will come" gives successor 0 "^$successor$"
verify "no file is left" gives left 0 '!.'
finish
