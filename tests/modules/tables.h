/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Raw access to live page tables. This shares no code with pti_audit and finds
 * the image by its symbols, so that the two cannot be wrong in the same way.
 */
#ifndef PTI_TEST_TABLES_H
#define PTI_TEST_TABLES_H

#include <asm/cpu_entry_area.h>

#include "harness.h"

static inline u64 *kernel_root(void)
{
	return (u64 *)harness_symbol("init_top_pgt");
}

static inline u64 *user_root_of(u64 *root)
{
	return root + PTRS_PER_PGD;
}

static inline u64 *user_root(void)
{
	return user_root_of(kernel_root());
}

/* The entry for @addr that covers 1 << *@shift bytes, or a last one above it. */
static inline u64 *entry_find(u64 *root, unsigned long addr, unsigned int *shift)
{
	unsigned int at = PGDIR_SHIFT;
	u64 *entry = root + pgd_index(addr);

	while (at > *shift && (*entry & (_PAGE_PRESENT | _PAGE_PSE)) == _PAGE_PRESENT) {
		at -= PMD_SHIFT - PAGE_SHIFT;
		entry = (u64 *)__va(*entry & PTE_PFN_MASK) + (addr >> at) % PTRS_PER_PTE;
	}
	*shift = at;
	return entry;
}

static inline u64 *entry_at(u64 *root, unsigned long addr, unsigned int shift)
{
	return entry_find(root, addr, &shift);
}

static inline u64 *leaf_at(u64 *root, unsigned long addr)
{
	return entry_at(root, addr, PAGE_SHIFT);
}

static inline unsigned long leaf_size(u64 *root, unsigned long addr)
{
	unsigned int shift = PAGE_SHIFT;

	entry_find(root, addr, &shift);
	return 1UL << shift;
}

static inline unsigned long entry_pmd(void)
{
	return harness_symbol("__entry_text_start") & PMD_MASK;
}

/* The last page of that PMD: every mode clones it, and nothing runs there. */
static inline unsigned long entry_padding(void)
{
	return entry_pmd() + PMD_SIZE - PAGE_SIZE;
}

/* A whole PMD of text that has no entry text, wherever the linker puts that. */
static inline unsigned long text_pmd(void)
{
	unsigned long text = harness_symbol("_text");

	return text == entry_pmd() ? text + PMD_SIZE : text;
}

/* The first page of the freed gap between rodata and data. */
static inline unsigned long gap_page(void)
{
	return PAGE_ALIGN(harness_symbol("__end_rodata"));
}

/* That of the gap between text and rodata, or 0 if text fills its last PMD. */
static inline unsigned long text_gap_page(void)
{
	unsigned long end = PAGE_ALIGN(harness_symbol("_etext"));

	return IS_ALIGNED(end, PMD_SIZE) ? 0 : end;
}

static inline unsigned long direct_alias(unsigned long image_addr)
{
	return (unsigned long)__va(image_addr - __START_KERNEL_map + phys_base);
}

/* A page of cpu_entry_area that stays empty unless perf uses BTS. */
static inline unsigned long spare_cea_page(void)
{
	return (unsigned long)&get_cpu_entry_area(0)->cpu_debug_buffers;
}

static inline void harness_cea_set_pte(unsigned long addr, phys_addr_t pa,
				       pgprot_t prot)
{
	typeof(cea_set_pte) *set = (void *)harness_symbol("cea_set_pte");

	set((void *)addr, pa, prot);
	harness_flush_tlb();
}

#endif /* PTI_TEST_TABLES_H */
