/* SPDX-License-Identifier: GPL-2.0-only */
/* What the test-only modules share. */
#ifndef PTI_TEST_HARNESS_H
#define PTI_TEST_HARNESS_H

#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/set_memory.h>
#include <linux/slab.h>
#include <linux/string.h>
#include <linux/version.h>
#include <asm/setup.h>

#define LINUX_6_1 (LINUX_VERSION_MAJOR == 6 && LINUX_VERSION_PATCHLEVEL == 1)

/* Fails unless the harness booted this kernel. */
static inline int harness_require(void)
{
	struct file *file = filp_open("/proc/cmdline", O_RDONLY, 0);
	char *cmdline = kzalloc(COMMAND_LINE_SIZE + 1, GFP_KERNEL), *rest = cmdline;
	bool found = false;
	loff_t pos = 0;

	if (!IS_ERR(file)) {
		if (cmdline && kernel_read(file, cmdline, COMMAND_LINE_SIZE, &pos) > 0) {
			while (rest && !found)
				found = !strcmp(strsep(&rest, "\n "), "pti_harness=1");
		}
		filp_close(file, NULL);
	}
	kfree(cmdline);

	if (found)
		return 0;
	pr_err("%s is for test guests only: pti_harness=1 is not set\n",
	       KBUILD_MODNAME);
	return -EPERM;
}

/* Each module defines this. It runs on loading, but only in the harness. */
static int __init harness_start(void);

static int __init harness_init(void)
{
	return harness_require() ?: harness_start();
}
module_init(harness_init);

static void __exit harness_exit(void)
{
}
module_exit(harness_exit);

MODULE_LICENSE("GPL");

/* The address of any kernel symbol, or 0. */
static inline unsigned long harness_symbol(const char *name)
{
	static unsigned long (*lookup)(const char *name);

	if (!lookup) {
		struct kprobe probe = {
			.symbol_name = "kallsyms_lookup_name",
			.flags = KPROBE_FLAG_DISABLED,
		};

		if (register_kprobe(&probe))
			return 0;
		lookup = (void *)probe.addr;
		unregister_kprobe(&probe);
	}
	return lookup(name);
}

/* Call set_memory_4k() or one of its siblings, by name. */
static inline int harness_set_memory(const char *name, unsigned long addr,
				     int pages)
{
	int (*set)(unsigned long addr, int pages);

	/* Linux 6.1 has no set_memory_rox(), and keeps set_memory_p() for one caller. */
	if (LINUX_6_1 && !strcmp(name, "set_memory_rox"))
		return harness_set_memory("set_memory_ro", addr, pages) ?:
		       harness_set_memory("set_memory_x", addr, pages);
	if (LINUX_6_1 && !strcmp(name, "set_memory_p"))
		return clear_mce_nospec(PHYS_PFN(__pa(addr)));

	set = (void *)harness_symbol(name);
	if (!set) {
		/* modprobe reads ENOENT as a failure to link. */
		pr_err("%s: this kernel has no %s()\n", KBUILD_MODNAME, name);
		return -EOPNOTSUPP;
	}
	return set(addr, pages);
}

static inline void harness_flush_tlb(void)
{
	void (*flush)(void);

	flush = (void *)harness_symbol("flush_tlb_all");
	flush();
}

#endif /* PTI_TEST_HARNESS_H */
