# SPDX-License-Identifier: GPL-2.0-only
# Run "make help" for the targets. Build products go to the cache directory.

KDIR ?= /lib/modules/$(shell uname -r)/build
PREFIX ?= /usr/local
KERNEL ?= patched

# Recipes take these from the environment, as they were typed.
include tools/lib/typed.mk
$(call export_paths,KSRC KDIR DESTDIR PREFIX PTI_CACHE)
$(call export_text,KVER KERNEL CPU TIMEOUT SERIES BASE SINCE FROM TO MINUTES SWITCHES)

# The names of these mean something else to a guest or to a kernel's build.
unexport CMD APPEND PACKAGES TESTS CONFIG OUT QUICK DEBUG_PACKAGE
vm: export PTI_CMD := $(value CMD)
vm: export PTI_APPEND := $(value APPEND)
kernel-deb: export PTI_CONFIG := $(call path,$(value CONFIG))
kernel-deb: export PTI_OUT := $(call path,$(value OUT))
kernel-deb: export PTI_QUICK := $(value QUICK)
kernel-deb: export PTI_DEBUG_PACKAGE := $(value DEBUG_PACKAGE)

CACHE := $(or $(PTI_CACHE),$(or $(value XDG_CACHE_HOME),$(value HOME)/.cache)/pti-global)
BUILD := $(CACHE)/host/$(shell echo $(call quote,$(CURDIR) $(realpath $(KDIR))) | sha256sum | cut -c1-16)

kbuild = tools/vm/modules "$$KDIR" '$(BUILD)' module \
	 $(if $(filter command%,$(origin CC)),CC='$(CC)')
COMMANDS := pti-audit pti-bench pti-exempt
command = $(MAKE) --no-print-directory -C tools/$(1) O='$(BUILD)/'$(1)

all: module $(COMMANDS)

module:
	@$(kbuild) modules
	@echo 'The module is $(BUILD)/module/pti_audit.ko'

$(COMMANDS):
	@$(call command,$@)

install: all
	@$(kbuild) modules_install INSTALL_MOD_PATH="$$DESTDIR"
	$(if $(DESTDIR),,depmod -a $$(modinfo -F vermagic '$(BUILD)/module/pti_audit.ko' | cut -d' ' -f1))
	@set -e; for name in $(COMMANDS); do \
		$(call command,$$name) install PREFIX="$$PREFIX" DESTDIR="$$DESTDIR"; \
	done

deb:
	@debian/build-debs

kernel-deb:
	@tools/deb/kernel

run:
	@tools/vm/demo

vm:
	@tools/vm/run --kernel "$$KERNEL" $(if $(CPU),--cpu "$$CPU") --append "$$PTI_APPEND" \
		$(foreach name,$(value PACKAGES),--package $(call quote,$(name))) \
		$(if $(TIMEOUT),--timeout "$$TIMEOUT") -- $${PTI_CMD:+"$$PTI_CMD"}

image_name:
	@dir=$$(tools/vm/kernel "$$KERNEL") && echo "$$dir/bzImage"

apply unapply import export:
	@tools/series/$@ "$$KSRC"

port:
	@tools/series/port "$$FROM" "$$TO"

test:
	@tests/run $(call quote_each,$(value TESTS))

test-configs:
	@SUITES=tests/slow tests/run $(call quote_each,$(value TESTS))

lint:
	@tests/run lint

bench:
	@tools/tlbsim/bench

soak:
	@tests/soak $(if $(MINUTES),--minutes "$$MINUTES") $(if $(SWITCHES),--switches "$$SWITCHES")

clean:
	rm -rf $(foreach dir,host objects initramfs,$(call quote,$(CACHE)/$(dir)))

define HELP
Try it (installs the Debian packages that are missing):
  run           build the patched kernel, boot it and show the modes
  vm            run CMD='...' in a guest, or without CMD give a shell
                [KERNEL=patched|stock|debian|debug] [KVER=6.12] [CPU=Nehalem]
                [APPEND=<kernel parameters>] [PACKAGES='<from Debian>'] [TIMEOUT=300]
  image_name    print the path of the bzImage [KERNEL=] [KVER=]

Use it:
  kernel-deb    build patched kernel packages from Debian's source [KVER=]
                [CONFIG=<file>] [QUICK=1] [DEBUG_PACKAGE=1] [OUT=<directory>]
  apply         apply the series to KSRC=<kernel tree>; all or nothing
                [SERIES=<the series to try on a version that has none>]
  unapply       take it out of KSRC= again [SERIES=]
  all           build pti_audit.ko, pti-audit, pti-bench and pti-exempt
                (the default) [KDIR=]
  install       install them [KDIR=] [PREFIX=/usr/local] [DESTDIR=]
  deb           build the Debian packages

Work on it:
  test          lint and every test [TESTS=<part of a name>] [KVER=] [V=1]
  test-configs  the slow tests: clang, 32-bit, KASAN, the stock kernel [TESTS=] [KVER=]
  lint          checkpatch, shellcheck, sparse, W=1 and Sphinx
  bench         the modelled figures in the manual
  soak          a long stress run [MINUTES=30] [SWITCHES=10000] [KVER=]
  import        turn the series and its mutants into commits in the git tree KSRC=
                [KVER=] [BASE=base]
  export        write those commits back to patches/ and tests/mutants/ KSRC= [BASE=base]
  port          carry the series, or a change to it, FROM=6.12 TO=7.3 [SINCE=<commit>]
  clean         remove what was built from this project, but keep the kernels
endef

help:
	@: $(info $(HELP))

.PHONY: all module $(COMMANDS) install deb kernel-deb run vm image_name apply unapply import \
	export port test lint test-configs bench soak clean help
