// SPDX-License-Identifier: GPL-2.0-only
/* What each mode promises, checked against the kernel's own dump. */
#include <sys/param.h>

#include "pti.h"

#define VSYSCALL_PAGE	0xffffffffff600000UL

/* Taken from the manual, not from the kernel's table. Spans grow to whole 2M pages. */
static const struct {
	const struct span *global, *cloned, *global_entry_areas;
	bool rodata_exposed;
} modes[] = {
	[MODE_NONE]  = { &nowhere,	&layout.entry,	&nowhere,	false },
	[MODE_ENTRY] = { &layout.entry,	&layout.entry,	&everywhere,	false },
	[MODE_KTEXT] = { &layout.text,	&layout.entry,	&everywhere,	false },
	[MODE_TEXT]  = { &layout.text,	&layout.text,	&everywhere,	false },
	[MODE_IMAGE] = { &layout.image,	&layout.image,	&everywhere,	true },
};

static struct span span_pmds(const struct span *span)
{
	return (struct span){ span->start & -SZ_2M, (span->end + SZ_2M - 1) & -SZ_2M };
}

/* The part of the image that is global in @mode. */
struct span span_global(enum mode mode)
{
	return span_pmds(modes[mode].global);
}

/* Is exactly the part of @area that lies in @span global, in both tables? */
static bool global_within(const struct tables *tables, enum area area, struct span span)
{
	const struct dump *dumps[] = { &tables->kernel, &tables->user, NULL };

	for (const struct dump **dump = dumps; *dump; dump++) {
		for (const struct run *run = (*dump)->runs; run < (*dump)->end; run++) {
			unsigned long start = run->span.start, end = run->span.end;

			if (run->area != area)
				continue;
			if (!(run->flags & F_GLOBAL) && start < span.end && end > span.start)
				return complain(*dump, MAX(start, span.start), "is not global");
			if ((run->flags & F_GLOBAL) && (start < span.start || end > span.end))
				return complain(*dump, span_has(span, start) ? span.end : start,
						"is global");
		}
	}
	return true;
}

static bool has_area(const struct dump *dump, enum area area)
{
	for (const struct run *run = dump->runs; run < dump->end; run++)
		if (run->area == area)
			return true;
	return false;
}

/* Without this, an empty or misread dump would keep most promises. */
static bool dump_is_whole(const struct tables *tables, enum mode mode)
{
	for (unsigned long addr = layout.text.start; addr < layout.text.end; addr += SZ_4K)
		if (!dump_find(&tables->kernel, addr))
			return complain(&tables->kernel, addr, "is text and is not mapped");
	return has_area(&tables->kernel, AREA_IMAGE) && has_area(&tables->user, AREA_CPU_ENTRY) &&
	       has_area(&tables->kernel, AREA_DIRECT_MAP) &&
	       has_area(&tables->user, AREA_USERSPACE);
}

static bool image_is_global_as_promised(const struct tables *tables, enum mode mode)
{
	return global_within(tables, AREA_IMAGE, span_global(mode));
}

static bool entry_areas_follow_mode(const struct tables *tables, enum mode mode)
{
	return global_within(tables, AREA_CPU_ENTRY, *modes[mode].global_entry_areas) &&
	       global_within(tables, AREA_ESPFIX, *modes[mode].global_entry_areas);
}

static bool direct_map_is_not_global(const struct tables *tables, enum mode mode)
{
	return global_within(tables, AREA_DIRECT_MAP, nowhere);
}

/* KASAN's shadow is left out: the dump shows one entry in place of all of it. */
static bool nothing_else_is_global(const struct tables *tables, enum mode mode)
{
	static const enum area areas[] = {
		AREA_LDT, AREA_VMALLOC, AREA_VMEMMAP, AREA_EFI, AREA_MODULES, AREA_FIXMAP,
		AREA_OTHER,
	};

	for (size_t i = 0; i < ARRAY_SIZE(areas); i++)
		if (!global_within(tables, areas[i], nowhere))
			return false;
	return true;
}

static bool may_be_exposed(const struct run *run, unsigned long addr, enum mode mode)
{
	switch (run->area) {
	case AREA_USERSPACE:
	case AREA_LDT:
	case AREA_CPU_ENTRY:
	case AREA_ESPFIX:
		return true;
	case AREA_DIRECT_MAP:	/* the TSS of each CPU */
	case AREA_VMALLOC:	/* the same, if per-CPU data is not embedded */
		return run->span.end - run->span.start == SZ_4K &&
		       ((run->flags & F_NX) || !cpuinfo_has("nx"));
	case AREA_FIXMAP:
		return addr == VSYSCALL_PAGE;
	case AREA_IMAGE:
		return span_has(span_pmds(modes[mode].cloned), addr) &&
		       (modes[mode].rodata_exposed || addr < layout.rodata.start);
	default:
		return false;
	}
}

static bool exposes_what_it_should(const struct tables *tables, enum mode mode)
{
	struct span cloned = span_pmds(modes[mode].cloned);

	for (const struct run *run = tables->user.runs; run < tables->user.end; run++)
		for (unsigned long addr = run->span.start; addr < run->span.end; addr += SZ_4K)
			if (!may_be_exposed(run, addr, mode))
				return complain(&tables->user, addr, "is mapped");
	for (unsigned long addr = cloned.start; addr < cloned.end; addr += SZ_4K)
		if (dump_find(&tables->kernel, addr) && !dump_find(&tables->user, addr))
			return complain(&tables->user, addr, "is not mapped");
	return true;
}

/* The padding shares 2M pages with what is cloned. Only rodata=off keeps it from being freed. */
static bool padding_is_hidden(const struct tables *tables, enum mode mode)
{
	const struct run *text = dump_find(&tables->kernel, layout.text.start);
	const unsigned long ends[] = { layout.text.end, layout.rodata.end };

	if (text && (text->flags & F_WRITE))
		return true;
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		for (unsigned long addr = roundup(ends[i], SZ_4K); addr % SZ_2M; addr += SZ_4K)
			if (dump_find(&tables->user, addr))
				return complain(&tables->user, addr, "is freed padding");
	return true;
}

static bool clone_matches(const struct tables *tables, const struct run *clone, unsigned long addr)
{
	const struct run *original = dump_find(&tables->kernel, addr);

	if (!original)
		return complain(&tables->user, addr, "is not in the kernel table");
	if (original->page_size != clone->page_size)
		return complain(&tables->user, addr, "has another page size in the kernel table");
	if (original->flags != clone->flags)
		return complain(&tables->user, addr, "has other flags in the kernel table");
	return true;
}

static bool clones_match(const struct tables *tables, enum mode mode)
{
	for (const struct run *run = tables->user.runs; run < tables->user.end; run++) {
		if (run->area != AREA_IMAGE && run->area != AREA_CPU_ENTRY)
			continue;
		for (unsigned long addr = run->span.start; addr < run->span.end; addr += SZ_4K)
			if (!clone_matches(tables, run, addr))
				return false;
	}
	return true;
}

static bool user_pages_follow_option(const struct tables *tables, enum mode mode)
{
	const char *value = why_no_series() ? "off" : file_value(STATUS_FILE, "global_user");
	bool on = !strcmp(value, "on"), all = !strcmp(value, "all");

	for (const struct run *run = tables->user.runs; run < tables->user.end; run++)
		if (run->area == AREA_USERSPACE &&
		    !!(run->flags & F_GLOBAL) != (all || (on && (run->flags & F_NX))))
			return complain(&tables->user, run->span.start, "has the wrong global bit");
	return true;
}

static const struct promise {
	const char *name;
	bool (*holds)(const struct tables *tables, enum mode mode);
} promises[] = {
	{ "the dump shows both tables", dump_is_whole },
	{ "the user table maps what the mode allows and no more", exposes_what_it_should },
	{ "freed padding is not in the user table", padding_is_hidden },
	{ "the image is global where the mode says and nowhere else", image_is_global_as_promised },
	{ "cpu_entry_area and ESPFIX follow the mode", entry_areas_follow_mode },
	{ "no direct map leaf is global", direct_map_is_not_global },
	{ "no other kernel mapping is global", nothing_else_is_global },
	{ "clones match the kernel table", clones_match },
	{ "user pages are global only as pti_global_user says", user_pages_follow_option },
	{}
};

/* A result for each promise. */
void test_promises(const struct tables *tables, enum mode mode)
{
	for (const struct promise *promise = promises; promise->name; promise++)
		ktap_result(promise->holds(tables, mode), "%s", promise->name);
}

bool promises_hold(const struct tables *tables, enum mode mode)
{
	bool ok = true;

	for (const struct promise *promise = promises; promise->name; promise++)
		if (!promise->holds(tables, mode))
			ok = objection("broken in mode %s: %s", mode_names[mode], promise->name);
	return ok;
}

bool module_validates(void)
{
	char *report __freed = read_file(AUDIT_DIR "validate");
	bool ok = strstr(report, "\nresult: ok\n");

	for (char *rest = report; !ok && rest && *rest;)
		ktap_note("%s", strsep(&rest, "\n"));
	return ok;
}

const char *why_no_checker(void)
{
	return why_no_dump() && why_no_module() ? "needs pti_audit or the page table dump" : NULL;
}

/* Check the mode in force with the dump and with the module, as far as they exist. */
bool mode_is_sound(void)
{
	bool ok = why_no_module() || module_validates();

	return (why_no_dump() || promises_hold(tables_read(), mode_in_force())) && ok;
}

/* How much text is on 4K pages, not counting a last 2M page that text only partly fills. */
unsigned long small_text_bytes(const struct tables *tables)
{
	struct span whole = { layout.text.start, layout.text.end & -SZ_2M };
	unsigned long bytes = 0;

	for (unsigned long addr = whole.start; addr < whole.end; addr += SZ_4K) {
		const struct run *run = dump_find(&tables->kernel, addr);

		if (run && run->page_size == SZ_4K)
			bytes += SZ_4K;
	}
	return bytes;
}
