// SPDX-License-Identifier: GPL-2.0-only
/*
 * Change cloned ranges with the real set_memory_*(), and require that the user
 * table follows and that the global bit stays as the mode has it.
 *
 * It tests the mode in force. Each case puts back the large pages that it splits,
 * so one boot can serve every mode.
 */
#include <kunit/test.h>
#include <asm/pti_global.h>

#include "tables.h"

/* The flag came with the code that collapses split pages. */
#ifdef _PAGE_KERNEL_4K
#define KERNEL_COLLAPSES true
#else
#define KERNEL_COLLAPSES false
#endif

enum part { ENTRY = 1, TEXT = 2, RODATA = 4 };

/* What each mode promises. This shares nothing with the kernel's table on purpose. */
static const struct promise {
	unsigned int cloned, global;
} promises[] = {
	[PTI_GLOBAL_NONE]	= { ENTRY,			0 },
	[PTI_GLOBAL_ENTRY]	= { ENTRY,			ENTRY },
	[PTI_GLOBAL_KTEXT]	= { ENTRY,			ENTRY | TEXT },
	[PTI_GLOBAL_TEXT]	= { ENTRY | TEXT,		ENTRY | TEXT },
	[PTI_GLOBAL_IMAGE]	= { ENTRY | TEXT | RODATA,	ENTRY | TEXT | RODATA },
}, *promise;

struct target {
	enum part part;
	unsigned long (*page)(void);
	bool alias;			/* change it through the direct map */
};

static unsigned long text_page(void)
{
	return text_pmd() + 3 * PAGE_SIZE;
}

/* Only /proc/config.gz reads it, so it can be unmapped. */
static unsigned long rodata_page(void)
{
	return PAGE_ALIGN(harness_symbol("kernel_config_data"));
}

static const struct target all[] = {
	{ ENTRY, entry_padding, false }, { ENTRY, entry_padding, true },
	{ TEXT, text_page, false }, { TEXT, text_page, true },
	{ RODATA, rodata_page, false }, { RODATA, rodata_page, true },
};

/* Those that start out in a large page */
static const struct target large[] = {
	{ ENTRY, entry_padding, false }, { ENTRY, entry_padding, true },
	{ TEXT, text_page, false }, { TEXT, text_page, true },
};

/* Those that can be unmapped */
static const struct target unused[] = {
	{ ENTRY, entry_padding, false }, { ENTRY, entry_padding, true },
	{ RODATA, rodata_page, false }, { RODATA, rodata_page, true },
};

static void target_describe(const struct target *target, char *desc)
{
	snprintf(desc, KUNIT_PARAM_DESC_SIZE, "%ps, %s", target->page,
		 target->alias ? "through its alias" : "directly");
}

KUNIT_ARRAY_PARAM(all, all, target_describe);
KUNIT_ARRAY_PARAM(large, large, target_describe);
KUNIT_ARRAY_PARAM(unused, unused, target_describe);

/* The PMD entries of a target: in both tables, and of its alias */
static struct {
	u64 *pmd, old;
} saved[3];

static int *image_is_read_only;

static unsigned long target_start(struct kunit *test)
{
	const struct target *target = test->param_value;
	unsigned long page = target->page();
	int i;

	saved[0].pmd = entry_at(kernel_root(), page, PMD_SHIFT);
	saved[1].pmd = entry_at(user_root(), page, PMD_SHIFT);
	saved[2].pmd = entry_at(kernel_root(), direct_alias(page), PMD_SHIFT);
	for (i = 0; i < ARRAY_SIZE(saved); i++)
		saved[i].old = *saved[i].pmd;
	return page;
}

static int case_init(struct kunit *test)
{
	memset(saved, 0, sizeof(saved));
	/* While this is set, the kernel refuses to make most of it writable. */
	*image_is_read_only = 0;
	return 0;
}

/* This leaks the PTE tables. */
static void case_exit(struct kunit *test)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(saved); i++) {
		if (saved[i].old & _PAGE_PSE)
			WRITE_ONCE(*saved[i].pmd, saved[i].old);
	}
	harness_flush_tlb();
	*image_is_read_only = 1;
}

static void expect_page(struct kunit *test, unsigned long page)
{
	const u64 cpu_bits = _PAGE_ACCESSED | _PAGE_DIRTY;
	const struct target *target = test->param_value;
	u64 kernel = *leaf_at(kernel_root(), page);
	u64 user = *leaf_at(user_root(), page);
	bool global = (promise->global & target->part) && (kernel & _PAGE_PRESENT);

	KUNIT_EXPECT_EQ(test, !!(kernel & _PAGE_GLOBAL), global);
	KUNIT_EXPECT_FALSE(test, *leaf_at(kernel_root(), direct_alias(page)) & _PAGE_GLOBAL);

	if (!(promise->cloned & target->part)) {
		KUNIT_EXPECT_EQ(test, user, 0);
		return;
	}
	KUNIT_EXPECT_EQ(test, user | cpu_bits, kernel | cpu_bits);
	KUNIT_EXPECT_EQ(test, leaf_size(user_root(), page), leaf_size(kernel_root(), page));
}

/* Call @function, then require that the flags under @mask are @value. */
static void change(struct kunit *test, const char *function, unsigned long page,
		   int pages, u64 mask, u64 value)
{
	const struct target *target = test->param_value;
	unsigned long addr = target->alias ? direct_alias(page) : page;

	KUNIT_EXPECT_EQ(test, harness_set_memory(function, addr, pages), 0);
	KUNIT_EXPECT_EQ_MSG(test, *leaf_at(kernel_root(), page) & mask, value,
			    "after %s()", function);
	expect_page(test, page);
	/* A split also rewrites the rest of the PMD. */
	expect_page(test, page & PMD_MASK);
}

static void expect_size(struct kunit *test, unsigned long page, unsigned long size)
{
	KUNIT_EXPECT_EQ(test, leaf_size(kernel_root(), page), size);
}

static void whole_pmd_rw_ro(struct kunit *test)
{
	unsigned long pmd = target_start(test) & PMD_MASK;

	change(test, "set_memory_rw", pmd, PTRS_PER_PTE, _PAGE_RW, _PAGE_RW);
	expect_size(test, pmd, PMD_SIZE);
	change(test, "set_memory_ro", pmd, PTRS_PER_PTE, _PAGE_RW, 0);
	expect_size(test, pmd, PMD_SIZE);
}

static void one_page_rw_ro(struct kunit *test)
{
	unsigned long page = target_start(test);

	change(test, "set_memory_rw", page, 1, _PAGE_RW, _PAGE_RW);
	expect_size(test, page, PAGE_SIZE);
	change(test, "set_memory_ro", page, 1, _PAGE_RW, 0);
}

/* NX never passes to an alias, and the kernel never lets text have it. */
static void one_page_x_nx(struct kunit *test)
{
	const struct target *target = test->param_value;
	unsigned long page = target_start(test);
	u64 nx = *leaf_at(kernel_root(), page) & _PAGE_NX;

	change(test, "set_memory_x", page, 1, _PAGE_NX, target->alias ? nx : 0);
	change(test, "set_memory_nx", page, 1, _PAGE_NX, nx);
}

static void one_page_np_p(struct kunit *test)
{
	unsigned long page = target_start(test);

	change(test, "set_memory_np", page, 1, _PAGE_PRESENT, 0);
	change(test, "set_memory_p", page, 1, _PAGE_PRESENT, _PAGE_PRESENT);
}

static void split_only(struct kunit *test)
{
	const u64 kept = _PAGE_PRESENT | _PAGE_RW | _PAGE_NX | _PAGE_PCD | _PAGE_PWT;
	unsigned long page = target_start(test);

	expect_size(test, page, PMD_SIZE);
	change(test, "set_memory_4k", page, 1, kept, *leaf_at(kernel_root(), page) & kept);
	expect_size(test, page, PAGE_SIZE);
}

/*
 * On newer kernels, set_memory_rox() makes a large page again of the range that
 * it is given, and frees the PTE table. It spares what set_memory_4k() split.
 */
static void split_then_rox(struct kunit *test)
{
	const struct target *target = test->param_value;
	bool collapses = KERNEL_COLLAPSES && !target->alias;
	unsigned long page = target_start(test), pmd = page & PMD_MASK;

	change(test, "set_memory_rw", page, 1, _PAGE_RW, _PAGE_RW);
	expect_size(test, page, PAGE_SIZE);
	change(test, "set_memory_rox", pmd, PTRS_PER_PTE, _PAGE_RW, 0);
	expect_size(test, page, collapses ? PMD_SIZE : PAGE_SIZE);
	if (target->alias)
		change(test, "set_memory_nx", pmd, PTRS_PER_PTE, _PAGE_NX, 0);
}

/* Whoever owns the recycled page may well ask for this. */
static void expect_gap_to_stay_unmapped(struct kunit *test, unsigned long gap)
{
	KUNIT_ASSERT_FALSE(test, IS_ALIGNED(gap, PMD_SIZE));
	KUNIT_ASSERT_FALSE(test, *leaf_at(user_root(), gap) & _PAGE_PRESENT);

	KUNIT_EXPECT_EQ(test, harness_set_memory("set_memory_p", direct_alias(gap), 1), 0);
	KUNIT_EXPECT_FALSE(test, *leaf_at(user_root(), gap) & _PAGE_PRESENT);
	/* A later mode could clone it from here. */
	KUNIT_EXPECT_FALSE(test, *leaf_at(kernel_root(), gap) & _PAGE_PRESENT);
	KUNIT_EXPECT_EQ(test, *leaf_at(kernel_root(), direct_alias(gap)) &
			      (_PAGE_PRESENT | _PAGE_GLOBAL), _PAGE_PRESENT);
}

static void freed_gaps_stay_unmapped(struct kunit *test)
{
	expect_gap_to_stay_unmapped(test, gap_page());
	if (LINUX_6_1 || text_gap_page())
		expect_gap_to_stay_unmapped(test, text_gap_page());
}

static void late_cea_page_follows_mode(struct kunit *test)
{
	phys_addr_t pa = PFN_PHYS(page_to_pfn(ZERO_PAGE(0)));
	unsigned long page = spare_cea_page();
	u64 pte;

	harness_cea_set_pte(page, pa, PAGE_KERNEL_RO);
	pte = *leaf_at(user_root(), page);
	harness_cea_set_pte(page, 0, PAGE_NONE);

	KUNIT_EXPECT_EQ(test, pte & (PTE_PFN_MASK | _PAGE_PRESENT), pa | _PAGE_PRESENT);
	KUNIT_EXPECT_EQ(test, !!(pte & _PAGE_GLOBAL), !!(promise->global & ENTRY));
}

static struct kunit_case cases[] = {
	KUNIT_CASE_PARAM(whole_pmd_rw_ro, large_gen_params),
	KUNIT_CASE_PARAM(one_page_rw_ro, all_gen_params),
	KUNIT_CASE_PARAM(one_page_x_nx, all_gen_params),
	KUNIT_CASE_PARAM(one_page_np_p, unused_gen_params),
	KUNIT_CASE_PARAM(split_only, large_gen_params),
	KUNIT_CASE_PARAM(split_then_rox, large_gen_params),
	KUNIT_CASE(freed_gaps_stay_unmapped),
	KUNIT_CASE(late_cea_page_follows_mode),
	{}
};

/* The KUnit of Linux 6.1 runs a suite before its module's init function. */
static int suite_init(struct kunit_suite *suite)
{
	struct pti_global_state state;
	int err = harness_require() ?: pti_global_lock(&state);

	if (err)
		return err;

	pti_global_unlock();
	if (state.mode >= ARRAY_SIZE(promises))
		return -EINVAL;
	promise = &promises[state.mode];

	image_is_read_only = (int *)harness_symbol("kernel_set_to_readonly");
	return image_is_read_only ? 0 : -ENOENT;
}

static struct kunit_suite suite = {
	.name = "pti_cpa",
	.suite_init = suite_init,
	.init = case_init,
	.exit = case_exit,
	.test_cases = cases,
};

kunit_test_suite(suite);

static int __init harness_start(void)
{
	return 0;
}

MODULE_DESCRIPTION("Test only: attribute changes reach the user page table");
