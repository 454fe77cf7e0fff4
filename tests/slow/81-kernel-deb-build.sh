#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# versions: all
# "make kernel-deb" with the smallest configuration, in a cache of its own:
# interrupted, resumed, repeated, and after a change of Debian's source.
. "$(dirname "$0")/../lib/suite.sh"
. "$TOP/tools/lib/kbuild.sh"

need_kernel_tools
source=$("$TOP/tools/vm/source") || exit
cd "$SCRATCH" || exit
mkdir -p tiny/obj
ln -s "$source" tiny/src
printf 'CONFIG_%s=y\n' 64BIT MODULES CPU_MITIGATIONS {,MITIGATION_}PAGE_TABLE_ISOLATION DEBUG_KERNEL \
	DEBUG_INFO_DWARF4 MODULE_SIG DEBUG_FS >fragment
printf '%s\n' CONFIG_BINFMT_MISC=m '# CONFIG_MODULE_SIG_ALL is not set' \
	'CONFIG_MODULE_SIG_KEY="output/signing_key.pem"' >>fragment
work_configure "$SCRATCH/tiny" "$SCRATCH/fragment"

out="$SCRATCH/it's out"
kernel_deb=(env PTI_CACHE="$SCRATCH/cache" make -s -C "$TOP" kernel-deb
	CONFIG="$SCRATCH/tiny/obj/.config" OUT="$out")
unset PTI_PROGRESS_FD
umask 077

# interrupt REGEX: kill a build as soon as it prints that.
interrupt() {
	: >said
	setsid "${kernel_deb[@]}" >said 2>&1 &
	until grep -q -E "$1" said; do
		kill -0 $! || { cat said && return 1; }
		sleep 0.2
	done
	kill -KILL -- -$!
	wait $! 2>/dev/null
	cat said
}

build() {
	"${kernel_deb[@]}" >paths 2>said || { cat said && return 1; }
}

check "a build starts" interrupt ': ([3-9][0-9]|[0-9]{3}) files compiled'
check "it says what it needs" grep -E 'roughly [0-9]+ minutes .* [0-9]+ GiB' said
check "no option is lost" test "$(grep -c warning: said)" = 0
check "it finishes after being killed" build
[ -s paths ] || finish
check "from where it was" grep 'going on where' said
check "without another download" test "$(grep -c downloading said)" = 0
check "there are headers, an image and a metapackage, and no debug package" \
	diff <(printf 'linux-%s-pti-global\n' {headers,image}-RELEASE image) \
	<(sed -E 's/.*\///; s/_.*//; s/-[0-9].*-pti-/-RELEASE-pti-/' paths | LC_ALL=C sort)
check "the build tree and its key are gone" diff /dev/null <(find cache -name 'work-*' -o -name '*.pem')

while read -r deb; do
	dpkg-deb -x "$deb" root
done <paths
release=$(ls root/lib/modules)
module=root/lib/modules/$release/kernel/fs/binfmt_misc.ko headers=root/usr/src/linux-headers-$release
check "the series is in" grep -w pti_image_pmd_changed "root/boot/System.map-$release"
check "a module is for that release" exits 0 "^${release//+/.} " modinfo -F vermagic "$module"
check "it is signed" exits 0 . modinfo -F signer "$module"
check "and stripped" test "$(readelf -S "$module" | grep -c debug_info)" = 0
check "the headers name that release" grep -xF "$release" "$headers/include/config/kernel.release"
check "and have the configuration" cmp "$headers/.config" "root/boot/config-$release"
check "anyone can read the files" diff /dev/null <(find root -mindepth 1 ! -perm -004)
check "a second run builds nothing" exits 0 'is built already' "${kernel_deb[@]}"
check "nor does one on the new kernel" exits 0 'is built already' "${kernel_deb[@]}" \
	CONFIG="$SCRATCH/root/boot/config-$release"

# Hide the newest source from apt. That the change is noticed counts, not its direction.
mapfile -t versions < <(apt-cache madison "linux-source-$KVER" | awk '{ print $3 }' | sort -urV)
if [ ${#versions[@]} -lt 2 ]; then
	skip "another source gives another release" "apt has only one source of Linux $KVER"
	finish
fi
printf '%s\n' "Package: linux-source-$KVER" "Pin: version ${versions[1]}" 'Pin-Priority: 900' >pin
echo "Dir::Etc::Preferences \"$SCRATCH/pin\";" >apt.conf
export APT_CONFIG=$SCRATCH/apt.conf
check "an older source does not replace what is published" exits 2 'holds Linux .* is only' \
	"${kernel_deb[@]}"
kernel_deb+=(OUT="$SCRATCH/other")
check "another source is fetched" interrupt '^downloading linux-source'
check "and gives another release" grep -P "^building Linux (?!\\Q$release\\E).* \\Q${versions[1]}\\E," said
finish
