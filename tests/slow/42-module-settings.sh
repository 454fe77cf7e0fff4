#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# The boot parameters and CPU features that change the page tables give no false
# error. Each boot has many of them, and shows that they took effect.
# versions: all
. "$(dirname "$0")/../lib/module.sh"

# healthy KERNEL CPU PARAMETERS CHECKS [RUN-OPTION...]
healthy() {
	local each=''

	[ "$1" = debian ] || each=in_each_mode
	guest_tests "$1, $2" "$4; check 'no errors' $each is_clean" \
		--kernel "$1" --cpu "$2" --smp 1 --append "$(xargs <<<"$3")" "${@:5}"
}

# writable KERNEL PARAMETERS CHECKS
writable() {
	guest_tests "$1, rodata=off $2" "$3" --kernel "$1" --smp 1 --append "rodata=off $2" \
		--allow-log 'note_page|W\+X'
}

kernels=(patched)
[ "$KVER" = 7.3 ] || kernels+=(debian)

for kernel in "${kernels[@]}"; do
	healthy "$kernel" Nehalem,+pdpe1gb "percpu_alloc=page nopat vsyscall=xonly maxcpus=1 nokaslr
		hugepages=8 transparent_hugepage=always ia32_emulation=0" '
		check "1G pages" has counters "kernel.direct_map.1g.leaves [1-9]"
		check "the TSS is in vmalloc" has counters "user.vmalloc.leaves 2"' --mem 3072 --smp 2
	healthy "$kernel" Nehalem,+la57,+pdpe1gb,-nx "no5lvl nogbpages vsyscall=emulate mem=2600M
		memmap=4M\$64M nohugeiomap nolapic" '
		check "status" has status "paging_levels 4" "nx off"
		check "no 1G pages" has counters "kernel.1g.leaves 0" "user.fixmap.leaves 1"' --mem 3072
done

writable patched "pti=on nokaslr" 'in_each_mode rodata_off'
healthy patched Nehalem,+smep "clearcpuid=smep pti_global_user=all pti_exempt=on" '
	check "status" has status "smep off" "global_user on" "exempt off"'
healthy patched Nehalem,+smep,-nx "pti_exempt=on" '
	check "an exempt process" lists_exempt "$(subject exempt subject ldt)"'

# Only Debian's configuration has these features, and boots without PGE or PSE.
if [[ ${kernels[*]} == *debian* ]]; then
	writable debian pti=auto 'rodata_off image'
	writable debian pti=on 'rodata_off entry'
	# Debian's 6.1 has neither KFENCE nor call depth tracking, and its workqueues warn
	# of fake nodes during boot.
	healthy debian Nehalem,-pse "kfence.sample_interval=100 page_poison=1 numa=fake=2
		crashkernel=64M hugetlb_free_vmemmap=on hugepages=8 nohugevmalloc ftrace=function
		ftrace_filter=vfs_* retbleed=stuff,force spectre_v2=retpoline kprobe_event=p,ksys_read" '
		check "no large pages" has counters "kernel.direct_map.2m.leaves 0"
		check "the features are on" logged "Faking node 1" "Starting tracer"
		check "a crash kernel has room" grep -x $((64 << 20)) /sys/kernel/kexec_crash_size
		uname -r | grep -q "^6\.1\." || check "KFENCE and call depth tracking are on" \
			logged "kfence: initialized" "RETBleed: Mitigation: Stuffing"
		check "the kprobe is set" grep ksys_read $D/kprobes/list' \
		--allow-log 'workqueue cpumask: online intersect'
	need_packages ovmf
	healthy debian Nehalem add_efi_memmap 'check "UEFI" logged "efi: EFI v"' \
		--emulator-arg -bios --emulator-arg /usr/share/ovmf/OVMF.fd
	healthy debian max "pti=on clearcpuid=pge" 'check "status" has status "pge off" "mode entry"'
	healthy debian Nehalem,-pge "" 'check "status" has status "pge off" "mode image"'
fi
finish
