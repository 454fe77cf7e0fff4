# SPDX-License-Identifier: GPL-2.0-only
# shellcheck shell=bash
# Run Kbuild on a kernel's headers, KDIR. Source it after common.sh.

# need_headers KDIR
need_headers() {
	[ -f "$1/Makefile" ] ||
		die "no kernel headers in $1: install linux-headers-$(uname -r), or set KDIR"
	[ -f "$1/include/config/auto.conf" ] ||
		die "the kernel in $1 is not built: build it, or set KDIR to its build directory"
}

# headers_option KDIR NAME: print the value of CONFIG_NAME, and fail if it has none.
# Not every package of headers has .config.
headers_option() {
	sed -n "s/^CONFIG_$2=//p" "$1/include/config/auto.conf" | tr -d '"' | grep .
}

# headers_release KDIR. Debian's kernel.release is not what uname prints.
headers_release() {
	sed -n 's/^#define UTS_RELEASE "\(.*\)"$/\1/p' "$1/include/generated/utsrelease.h"
}

# llvm_tool NAME VERSION: NAME-19 for version 190107 if that is installed, or else NAME.
llvm_tool() {
	local name=$1-$(($2 / 10000))

	command -v "$name" >/dev/null || name=$1
	echo "$name"
}

# toolchain KDIR: print make's arguments for the tools that built the kernel. Kbuild
# does not remember them, and gives clang's options to gcc.
toolchain() {
	local version clang suffix

	if version=$(headers_option "$1" CLANG_VERSION) && [ "$version" != 0 ]; then
		clang=$(llvm_tool clang "$version") suffix=${clang#clang}
		echo "CC=$clang"
		! headers_option "$1" AS_IS_GNU >/dev/null || echo LLVM_IAS=0
		# Only LLVM's ar and nm can read these objects.
		! headers_option "$1" LTO_CLANG >/dev/null || echo "LLVM=${suffix:-1}"
	fi
	if version=$(headers_option "$1" LLD_VERSION) && [ "$version" != 0 ]; then
		echo "LD=$(llvm_tool ld.lld "$version")"
	fi
}

# module_make KDIR MAKE-ARGUMENT...: CC= and LD= among the arguments, or LLVM in the
# environment, go before the kernel's own tools.
module_make() {
	local kdir=$1 tools=() name argument tool

	shift
	[ -n "${LLVM:-}" ] || mapfile -t tools < <(toolchain "$kdir")
	for name in CC LD; do
		tool=''
		for argument in "${tools[@]}" "$@"; do
			[[ $argument != "$name="* ]] || tool=${argument#*=}
		done
		[ -z "$tool" ] || command -v "${tool%% *}" >/dev/null ||
			die "building for the kernel in $kdir needs $tool: install it, or set $name="
	done
	make --no-print-directory -C "$kdir" "${tools[@]}" "$@"
}
