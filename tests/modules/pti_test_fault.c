// SPDX-License-Identifier: GPL-2.0-only
/*
 * Plant faults in the live page tables, one at a time.
 *
 * Write "NAME [PID]" to /sys/kernel/debug/pti_test_fault to undo the previous
 * fault and plant that one, or "undo". pti_test_address then has the first wrong
 * address. The faults are survivable only because QEMU ignores the global bit.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/pid.h>
#include <linux/sched/mm.h>
#include <linux/sched/task.h>
#include <linux/uaccess.h>
#include <linux/vmalloc.h>
#include <asm/fixmap.h>
#include <asm/ibt.h>

#include "tables.h"

/* Pages for "many", where every other one is a finding of its own */
#define BUFFER_PAGES	400
#define HALF_DONE_MS	3000
/* In place of an address: the tables are not in a state to take this fault. */
#define CANNOT		ULONG_MAX

static DEFINE_MUTEX(fault_lock);
static u64 fault_address;

static struct {
	u64 *entry, old;
} undo_log[BUFFER_PAGES];
static unsigned int undo_count;

static void *buffer;
static u64 *spare_table;
static struct mm_struct *victim;

/* Where faults go */
static struct places {
	unsigned long entry, text, text_alias, below_text, rodata, rodata_end, gap_alias;
	unsigned long data, idt, espfix, vsyscall, ldt, buffer;
} at;

static void __init find_places(void)
{
	unsigned long *espfix_stack = (void *)harness_symbol("espfix_stack") + per_cpu_offset(0);

	at = (struct places) {
		.entry		= entry_pmd(),
		.text		= text_pmd(),
		.text_alias	= direct_alias(text_pmd()),
		.below_text	= harness_symbol("_text") - PMD_SIZE,
		.rodata		= harness_symbol("__start_rodata"),
		.rodata_end	= gap_page() - PAGE_SIZE,
		.gap_alias	= direct_alias(gap_page()),
		.data		= harness_symbol("_sdata"),
		.idt		= CPU_ENTRY_AREA_RO_IDT,
		/* Address bits 16 to 31 only choose among aliases. */
		.espfix		= *espfix_stack & ~GENMASK(31, 16),
		.vsyscall	= VSYSCALL_ADDR,
		.ldt		= LDT_BASE_ADDR,
		.buffer		= (unsigned long)buffer,
	};
}

static void entry_write(u64 *entry, u64 value)
{
	undo_log[undo_count].entry = entry;
	undo_log[undo_count++].old = *entry;
	WRITE_ONCE(*entry, value);
}

static void entries_restore(void)
{
	while (undo_count--)
		WRITE_ONCE(*undo_log[undo_count].entry, undo_log[undo_count].old);
	undo_count = 0;
}

static void undo(void)
{
	entries_restore();
	harness_flush_tlb();
	if (victim)
		mmput(victim);
	victim = NULL;
	fault_address = 0;
}

/* Change the leaf that maps @addr, and return where that leaf starts. */
static unsigned long leaf_change(u64 *root, unsigned long addr, u64 set, u64 clear)
{
	unsigned long start = round_down(addr, leaf_size(root, addr));
	u64 *leaf = leaf_at(root, addr);

	if (!(*leaf & _PAGE_PRESENT))
		return CANNOT;
	entry_write(leaf, (*leaf | set) & ~clear);
	return start;
}

static unsigned long pmd_clone(unsigned long to, unsigned long from)
{
	entry_write(entry_at(user_root(), to, PMD_SHIFT),
		    *entry_at(kernel_root(), from, PMD_SHIFT));
	return to;
}

/* A PMD entry that maps the large text page at @addr with 4K pages. */
static u64 pmd_as_table(unsigned long addr)
{
	u64 large = *leaf_at(kernel_root(), addr);
	int i;

	for (i = 0; i < PTRS_PER_PTE; i++)
		spare_table[i] = (large & ~_PAGE_PSE) + i * PAGE_SIZE;
	return __pa(spare_table) | _KERNPG_TABLE;
}

static u64 *victim_root(void)
{
	return (u64 *)victim->pgd;
}

/* Faults of the shared tables that take more than a row of the table below */

/* The user table shares this PTE table where it has the section before the gap. */
static unsigned long map_gap(unsigned long page)
{
	entry_write(leaf_at(kernel_root(), page),
		    __pa(direct_alias(page)) | _PAGE_PRESENT | _PAGE_NX);
	return page;
}

static unsigned long freed_mapped(void)
{
	return map_gap(gap_page());
}

static unsigned long text_gap_mapped(void)
{
	return text_gap_page() ? map_gap(text_gap_page()) : CANNOT;
}

static unsigned long pmd_skipped(void)
{
	entry_write(entry_at(user_root(), at.text, PMD_SHIFT), 0);
	return at.text;
}

static unsigned long page_skipped(void)
{
	u64 table = pmd_as_table(at.text);

	spare_table[5] = 0;
	entry_write(entry_at(user_root(), at.text, PMD_SHIFT), table);
	return at.text + 5 * PAGE_SIZE;
}

static unsigned long stale_split(void)
{
	entry_write(entry_at(kernel_root(), at.entry, PMD_SHIFT),
		    pmd_as_table(at.entry));
	return at.entry;
}

static unsigned long text_small(void)
{
	stale_split();
	return pmd_clone(at.entry, at.entry);
}

static unsigned long spare_page_map(unsigned long addr, u64 flags)
{
	entry_write(leaf_at(kernel_root(), addr),
		    __pa(spare_table) | _PAGE_PRESENT | _PAGE_NX | flags);
	return addr;
}

static unsigned long fixmap_global(void)
{
	return spare_page_map(fix_to_virt(FIX_DBGP_BASE), _PAGE_GLOBAL);
}

static unsigned long user_accessible(void)
{
	return spare_page_map(spare_cea_page(), _PAGE_GLOBAL | _PAGE_USER);
}

static unsigned long pud_global(void)
{
	u64 *pud = entry_at(user_root(), CPU_ENTRY_AREA_BASE, PUD_SHIFT);

	entry_write(pud, *pud | _PAGE_GLOBAL);
	return CPU_ENTRY_AREA_BASE;
}

static unsigned long many(void)
{
	int i;

	for (i = 0; i < BUFFER_PAGES; i += 2)
		leaf_change(kernel_root(), (unsigned long)buffer + i * PAGE_SIZE,
			    _PAGE_GLOBAL, 0);
	return (unsigned long)buffer;
}

/* Sixteen findings for each of five checks */
static unsigned long many_kinds(void)
{
	unsigned long page = (unsigned long)buffer;
	int i;

	for (i = 0; i < 16; i++, page += 4 * PAGE_SIZE) {
		leaf_change(kernel_root(), page, _PAGE_GLOBAL, 0);
		leaf_change(kernel_root(), page + 2 * PAGE_SIZE, _PAGE_GLOBAL, _PAGE_PRESENT);
		entry_write(leaf_at(kernel_root(), spare_cea_page() + 2 * i * PAGE_SIZE),
			    __pa(spare_table) | _PAGE_PRESENT | _PAGE_RW | _PAGE_USER);
	}
	return (unsigned long)buffer;
}

/* Faults of one process */

static unsigned long top_copy(u64 *root, unsigned long to, unsigned long from)
{
	entry_write(root + pgd_index(to), victim_root()[pgd_index(from)]);
	return to & PGDIR_MASK;
}

static unsigned long top_stale(void)
{
	return top_copy(user_root_of(victim_root()), 100 * PGDIR_SIZE, 0);
}

static unsigned long top_executable(void)
{
	u64 *top = victim_root() + pgd_index(victim->arg_start);

	entry_write(top, *top & ~_PAGE_NX);
	return victim->arg_start & PGDIR_MASK;
}

static unsigned long top_not_executable(void)
{
	u64 *top = victim_root() + pgd_index(victim->arg_start);

	entry_write(top, *top | _PAGE_NX);
	return victim->arg_start & PGDIR_MASK;
}

static unsigned long vmalloc_exposed(void)
{
	return top_copy(user_root_of(victim_root()), VMALLOC_START, VMALLOC_START);
}

static unsigned long kernel_half_differs(void)
{
	return top_copy(victim_root(), GUARD_HOLE_BASE_ADDR, VMALLOC_START);
}

static unsigned long stack_global(void)
{
	return leaf_change(victim_root(), victim->arg_start, _PAGE_GLOBAL, 0);
}

static unsigned long code_global(void)
{
	unsigned long addr;

	for (addr = victim->start_code; addr < victim->end_code; addr += PAGE_SIZE) {
		if (leaf_change(victim_root(), addr, _PAGE_GLOBAL, 0) != CANNOT)
			return addr & PAGE_MASK;
	}
	return CANNOT;
}

/* Healthy state. Each "has" fails unless the tables are in that state. */

static unsigned long has_cea_none(void)
{
	u64 pte = *leaf_at(user_root(), spare_cea_page());

	return (pte & (_PAGE_PRESENT | _PAGE_GLOBAL)) == _PAGE_GLOBAL ?
	       spare_cea_page() : CANNOT;
}

static unsigned long has_ldt(void)
{
	return (*leaf_at(user_root_of(victim_root()), LDT_BASE_ADDR) & _PAGE_PRESENT) &&
	       !user_root()[pgd_index(LDT_BASE_ADDR)] ? LDT_BASE_ADDR : CANNOT;
}

static unsigned long has_vsyscall(void)
{
	return *leaf_at(user_root(), VSYSCALL_ADDR) & _PAGE_USER ? VSYSCALL_ADDR : CANNOT;
}

static unsigned long has_user_nx(void)
{
	u64 *top = victim_root() + pgd_index(victim->arg_start);

	return *top & ~*user_root_of(top) & _PAGE_NX ? victim->arg_start : CANNOT;
}

static unsigned long has_no_user_nx(void)
{
	return has_user_nx() == CANNOT ? victim->arg_start : CANNOT;
}

static unsigned long has_global_code(void)
{
	unsigned long addr;
	u64 leaf;

	for (addr = victim->start_code; addr < victim->end_code; addr += PAGE_SIZE) {
		leaf = *leaf_at(victim_root(), addr);
		if (leaf & _PAGE_PRESENT)
			return leaf & _PAGE_GLOBAL ? addr : CANNOT;
	}
	return CANNOT;
}

static unsigned long has_global_stack(void)
{
	return *leaf_at(victim_root(), victim->arg_start) & _PAGE_GLOBAL ?
	       victim->arg_start : CANNOT;
}

static unsigned long late_cea_page(void)
{
	entry_write(leaf_at(kernel_root(), spare_cea_page()), 0);
	harness_cea_set_pte(spare_cea_page(), __pa(spare_table), PAGE_KERNEL);
	return spare_cea_page();
}

/* An update that is stuck half-way, as on a virtual CPU that is not running. */
static unsigned long half_done(void)
{
	unsigned long addr;

	preempt_disable();
	addr = pmd_clone(at.data, at.data);
	mdelay(HALF_DONE_MS);
	entries_restore();
	preempt_enable();
	return addr;
}

/* Addresses in the image */

/* Write through a writable alias, which is never unmapped. */
static void image_write(unsigned long addr, u64 value)
{
	struct page *page = virt_to_page((void *)direct_alias(addr));
	struct page *pages[] = { page, page + 1 };

	entry_write(vmap(pages, 2, VM_MAP, PAGE_KERNEL) + offset_in_page(addr), value);
}

/* Each of these returns where the next instruction can go. */
static unsigned long write_immediate(unsigned long addr, u16 opcode, const void *value)
{
	image_write(addr, opcode);
	image_write(addr + 2, (unsigned long)value);
	return addr + 11;
}

static unsigned long write_jump_to_module(unsigned long addr)
{
	image_write(addr, 0xe9 | ((unsigned long)&at - (addr + 5)) << 8);
	return addr + 8;
}

/*
 * Entry text gets 1, 2, 3 and 4 addresses of the direct map, vmalloc, vmemmap
 * and the modules, at every alignment and across a page boundary. Other text
 * gets one of the modules, and rodata one of vmemmap. The rest must not count.
 */
static unsigned long addresses(void)
{
	const void *secrets[] = { spare_table, buffer, virt_to_page(spare_table), &at };
	unsigned long banner = ALIGN(harness_symbol("linux_banner"), 8);
	unsigned long next = entry_padding() - 12;
	const u16 movabs_rax = 0xb848, movabs_r15 = 0xbf49, nops = 0x9090;
	int i, copy;

	for (i = 0; i < ARRAY_SIZE(secrets); i++) {
		for (copy = 0; copy <= i; copy++)
			next = write_immediate(next, copy ? movabs_r15 : movabs_rax, secrets[i]);
	}
	write_jump_to_module(harness_symbol("machine_halt") + ENDBR_INSN_SIZE);
	image_write(banner, (unsigned long)secrets[2]);

	next = write_immediate(next, nops, spare_table);
	next = write_immediate(next, movabs_rax, buffer + BUFFER_PAGES * PAGE_SIZE);
	next = write_immediate(next, movabs_rax, (void *)MODULES_VADDR);
	next = write_immediate(next, movabs_rax, (void *)at.data);
	write_jump_to_module(next);
	image_write(banner + 9, (unsigned long)spare_table);
	return entry_padding();
}

enum { KERNEL = 1, USER = 2, BOTH = KERNEL | USER };

#define SHARED(function)	{ #function, .plant = function }
#define PROCESS(function)	{ #function, .plant = function, .needs_process = true }

/* A fault sets and clears flags of a leaf, clones a PMD, or has a function. */
static const struct fault {
	const char *name;
	const unsigned long *addr;
	unsigned int tables;
	u64 set, clear;
	const unsigned long *clone_of;
	unsigned long (*plant)(void);
	bool needs_process;
} faults[] = {
	{ "entry_global_differs", &at.entry,	KERNEL,	.clear = _PAGE_GLOBAL },
	{ "entry_not_global",	&at.entry,	BOTH,	.clear = _PAGE_GLOBAL },
	{ "cea_not_global",	&at.idt,	BOTH,	.clear = _PAGE_GLOBAL },
	{ "espfix_not_global",	&at.espfix,	BOTH,	.clear = _PAGE_GLOBAL },
	{ "text_not_global",	&at.text,	BOTH,	.clear = _PAGE_GLOBAL },
	{ "rodata_not_global",	&at.rodata_end,	BOTH,	.clear = _PAGE_GLOBAL },
	{ "text_global",	&at.text,	KERNEL,	.set = _PAGE_GLOBAL },
	{ "data_global",	&at.data,	KERNEL,	.set = _PAGE_GLOBAL },
	{ "text_alias_global",	&at.text_alias,	KERNEL,	.set = _PAGE_GLOBAL },
	{ "gap_alias_global",	&at.gap_alias,	KERNEL,	.set = _PAGE_GLOBAL },
	{ "protnone",		&at.buffer,	KERNEL,	_PAGE_GLOBAL, _PAGE_PRESENT },
	{ "vsyscall_writable",	&at.vsyscall,	BOTH,	.set = _PAGE_RW },
	{ "writable_text",	&at.entry,	BOTH,	.set = _PAGE_RW },
	{ "wrong_permission",	&at.text,	USER,	.set = _PAGE_NX },
	{ "ldt_writable",	&at.ldt,	KERNEL,	_PAGE_RW, .needs_process = true },
	{ "ldt_global",		&at.ldt,	KERNEL,	_PAGE_GLOBAL, .needs_process = true },
	{ "text_cloned",	&at.text,	.clone_of = &at.text },
	{ "rodata_cloned",	&at.rodata,	.clone_of = &at.rodata },
	{ "data_cloned",	&at.data,	.clone_of = &at.data },
	{ "wrong_frame",	&at.text,	.clone_of = &at.entry },
	{ "orphan",		&at.below_text,	.clone_of = &at.text },

	SHARED(freed_mapped), SHARED(text_gap_mapped), SHARED(pmd_skipped), SHARED(page_skipped),
	SHARED(stale_split), SHARED(text_small), SHARED(fixmap_global),
	SHARED(user_accessible), SHARED(pud_global), SHARED(many), SHARED(many_kinds),

	PROCESS(top_stale), PROCESS(top_executable), PROCESS(top_not_executable),
	PROCESS(vmalloc_exposed), PROCESS(kernel_half_differs), PROCESS(stack_global),
	PROCESS(code_global),

	SHARED(has_cea_none), PROCESS(has_ldt), SHARED(has_vsyscall),
	PROCESS(has_user_nx), PROCESS(has_no_user_nx), PROCESS(has_global_stack),
	PROCESS(has_global_code), SHARED(late_cea_page), SHARED(half_done), SHARED(addresses),
};

static unsigned long fault_plant(const struct fault *fault)
{
	u64 *root = fault->needs_process ? victim_root() : kernel_root();
	unsigned long start = CANNOT;

	if (fault->plant)
		return fault->plant();
	if (fault->clone_of)
		return pmd_clone(*fault->addr, *fault->clone_of);

	if (fault->tables & USER)
		start = leaf_change(user_root_of(root), *fault->addr, fault->set, fault->clear);
	if (fault->tables & KERNEL)
		start = leaf_change(root, *fault->addr, fault->set, fault->clear);
	return start;
}

static struct mm_struct *mm_of(pid_t nr)
{
	struct task_struct *task;
	struct mm_struct *mm;

	rcu_read_lock();
	task = pid_task(find_vpid(nr), PIDTYPE_PID);
	mm = task ? get_task_mm(task) : NULL;
	rcu_read_unlock();
	return mm;
}

static int plant(const char *name, pid_t pid)
{
	const struct fault *fault = faults;

	while (strcmp(fault->name, name)) {
		if (++fault == faults + ARRAY_SIZE(faults))
			return -EINVAL;
	}

	victim = mm_of(pid);
	if (fault->needs_process && !victim)
		return -ESRCH;

	fault_address = fault_plant(fault);
	harness_flush_tlb();
	return fault_address == CANNOT ? -ENXIO : 0;
}

static ssize_t fault_write(struct file *filp, const char __user *buf,
			   size_t count, loff_t *ppos)
{
	char line[48] = "", name[sizeof(line)];
	int pid = 0, err;

	if (count >= sizeof(line) || copy_from_user(line, buf, count) ||
	    sscanf(line, "%s %d", name, &pid) < 1)
		return -EINVAL;

	mutex_lock(&fault_lock);
	undo();
	err = strcmp(name, "undo") ? plant(name, pid) : 0;
	mutex_unlock(&fault_lock);
	return err ?: count;
}

static const struct file_operations fault_fops = {
	.owner	= THIS_MODULE,
	.write	= fault_write,
};

static int __init harness_start(void)
{
	if (!kernel_root())
		return -ENOENT;

	buffer = vmalloc(BUFFER_PAGES * PAGE_SIZE);
	spare_table = (u64 *)get_zeroed_page(GFP_KERNEL);
	if (!buffer || !spare_table)
		return -ENOMEM;

	find_places();
	debugfs_create_file(KBUILD_MODNAME, 0200, NULL, NULL, &fault_fops);
	debugfs_create_x64("pti_test_address", 0400, NULL, &fault_address);
	/* Nothing is ever freed: the module stays until the guest is switched off. */
	__module_get(THIS_MODULE);
	return 0;
}

MODULE_DESCRIPTION("Test only: plant faults in the page tables");
