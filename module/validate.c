// SPDX-License-Identifier: GPL-2.0-only
/*
 * Run the checks. The part of the kernel half that all processes share is
 * walked once, in the reader's tables. For each process, that leaves its user
 * memory, its LDT, and the top-level entries that lead to the shared part.
 */
#include "compat.h"

#include <linux/mm.h>
#include <linux/rcupdate.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <linux/xarray.h>

#include "process.h"
#include "report.h"
#include "views.h"

/* How often an error must outlast a grace period before it is reported */
#define CONFIRMATIONS 3

struct validation {
	struct ptia_context ctx;
	struct mm_struct *mm;	/* NULL while the shared part is walked */
	pid_t pid;
	struct xarray walked;	/* the shared address spaces met so far */
	struct ptia_report report;
	struct ptia_walk walk;
};

static struct rw_semaphore *ldt_sem(struct mm_struct *mm)
{
#ifdef CONFIG_MODIFY_LDT_SYSCALL
	return &mm->context.ldt_usr_sem;
#else
	return NULL;
#endif
}

/* Keep out munmap() and modify_ldt(), which can be preempted between tables. */
static int process_freeze(struct mm_struct *mm)
{
	struct rw_semaphore *sem = ldt_sem(mm);

	if (sem && down_read_killable(sem))
		return -EINTR;
	if (!mmap_write_lock_killable(mm))
		return 0;
	if (sem)
		up_read(sem);
	return -EINTR;
}

static void process_thaw(struct mm_struct *mm)
{
	struct rw_semaphore *sem = ldt_sem(mm);

	mmap_write_unlock(mm);
	if (sem)
		up_read(sem);
}

/* Walk to the address of @finding again, and ask its check again. */
static bool finding_recurs(const struct validation *val,
			   const struct ptia_finding *finding)
{
	const struct ptia_span *old = &finding->span;
	bool upper = finding->check->scopes &
		     (PTIA_SCOPE_TABLE | PTIA_SCOPE_KERNEL_HALF);
	struct ptia_context now = val->ctx;

	ptia_lookup(&val->walk.tables, old->first, upper ? old->level : PTIA_4K,
		    &now.span);
	now.span.first = old->first;
	now.span.last = min(now.span.last, old->last);
	return finding->check->found(&now);
}

/*
 * The kernel writes one table and then the other, so a healthy pair disagrees
 * for a moment. It does so under a spinlock, which a grace period waits for, or
 * under one of the locks that process_freeze() takes.
 *
 * Return: 1 if the finding lasts, 0 if not, or -EINTR.
 */
static int finding_lasts(const struct validation *val,
			 const struct ptia_finding *finding)
{
	bool recurs = true;
	int i;

	for (i = 0; recurs && i < CONFIRMATIONS; i++) {
		synchronize_rcu();
		if (signal_pending(current) || (val->mm && process_freeze(val->mm)))
			return -EINTR;
		recurs = finding_recurs(val, finding);
		if (val->mm)
			process_thaw(val->mm);
	}
	return recurs;
}

static int confirm_and_report(struct validation *val,
			      const struct ptia_check *check)
{
	struct ptia_finding finding = {
		.check = check,
		.region = val->ctx.zone->region,
		.pid = val->pid,
		.span = val->ctx.span,
	};
	int ret;

	if (!finding_recurs(val, &finding))
		return 0;

	/* Waiting is slow. Once there is an error, more cannot alter the verdict. */
	if (check->severity == PTIA_ERROR &&
	    ptia_report_needs_line(&val->report, &finding)) {
		ret = finding_lasts(val, &finding);
		if (ret <= 0)
			return ret;
	}

	ptia_report_add(&val->report, &finding);
	return 0;
}

static int run_checks(struct validation *val, enum ptia_scope scope)
{
	bool pti = val->ctx.state.mode != PTIA_MODE_OFF;
	const struct ptia_check *check;
	int err = 0;

	for (check = ptia_checks; check->name && !err; check++) {
		if ((check->scopes & scope) && (pti || check->without_pti) &&
		    check->found(&val->ctx))
			err = confirm_and_report(val, check);
	}
	return err;
}

static enum ptia_scope zone_scope(const struct ptia_zone *zone)
{
	switch (zone->role) {
	case PTIA_ROLE_USERSPACE:
		return PTIA_SCOPE_USERSPACE;
	case PTIA_ROLE_LDT:
		return PTIA_SCOPE_LDT;
	default:
		return PTIA_SCOPE_SHARED;
	}
}

static int count_addresses(struct validation *val)
{
	const struct ptia_check *check = &ptia_addresses_check;
	const struct ptia_context *ctx = &val->ctx;
	struct ptia_report *report = &val->report;

	if (ctx->state.mode == PTIA_MODE_OFF || !ptia_layout.randomised || !check->found(ctx))
		return 0;

	if (!report->exposed.check)
		report->exposed = (struct ptia_finding){ check, ctx->zone->region, 0, ctx->span };
	return ptia_addresses_count(&report->addresses, ctx);
}

static int check_span(const struct ptia_span *span, void *data)
{
	struct validation *val = data;

	val->ctx.span = *span;
	if (ptia_span_has_table(span))
		return run_checks(val, PTIA_SCOPE_TABLE);
	return run_checks(val, zone_scope(val->ctx.zone)) ?: count_addresses(val);
}

static int check_zones(struct validation *val, unsigned int scopes)
{
	const struct ptia_zone *zone;
	int err;

	for (zone = ptia_layout.zones; zone < ptia_layout.end; zone++) {
		if (!(zone_scope(zone) & scopes))
			continue;

		val->ctx.zone = zone;
		err = ptia_walk_range(&val->walk, zone->first, zone->last,
				      ptia_zone_is_aliased(zone));
		if (err)
			return err;
	}
	return 0;
}

/* Only this part depends on the mode, so only it holds off mode switches. */
static int check_shared(struct validation *val)
{
	int err;

	err = ptia_state_lock(&val->ctx.state);
	if (err)
		return err;

	val->walk.tables = val->ctx.reference;
	err = check_zones(val, PTIA_SCOPE_SHARED);
	ptia_state_unlock();
	return err;
}

static int check_kernel_half(struct validation *val)
{
	const struct ptia_tables *tables = &val->walk.tables;
	unsigned long addr = -(PGDIR_SIZE * (PTRS_PER_PGD / 2));
	int err = 0;

	for (; addr && !err; addr += PGDIR_SIZE) {
		val->ctx.zone = ptia_zone_of(addr);
		if (val->ctx.zone->role == PTIA_ROLE_LDT)
			continue;

		ptia_lookup(tables, addr, tables->levels, &val->ctx.span);
		err = run_checks(val, PTIA_SCOPE_KERNEL_HALF);
	}
	return err;
}

/* What holds for the address space as a whole is reported for its user half. */
static int check_address_space(struct validation *val)
{
	const struct ptia_tables *tables = &val->walk.tables;

	val->ctx.zone = ptia_zone_of(0);
	ptia_lookup(tables, 0, tables->levels, &val->ctx.span);
	val->ctx.span.last = val->ctx.zone->last;
	return run_checks(val, PTIA_SCOPE_PROCESS);
}

/*
 * Return: 0 for a new address space, -EBUSY for a known one, or -ENOMEM.
 *
 * One that only a single task and the caller hold need not be remembered. Unlike
 * the address of an mm, its ctx_id is never reused.
 */
static int address_space_claim(struct validation *val, struct mm_struct *mm)
{
	if (atomic_read(&mm->mm_users) <= 2)
		return 0;
	return xa_insert(&val->walked, mm->context.ctx_id, xa_mk_value(0), GFP_KERNEL);
}

static int check_process(pid_t pid, struct mm_struct *mm, void *data)
{
	struct validation *val = data;
	int err = address_space_claim(val, mm);

	val->report.processes++;
	if (err)
		return err == -EBUSY ? 0 : err;

	val->mm = mm;
	val->pid = pid;
	val->ctx.exempt = ptia_mm_exempt(mm);
	val->walk.tables = ptia_tables_of(mm);
	return check_address_space(val) ?:
	       check_zones(val, PTIA_SCOPE_USERSPACE | PTIA_SCOPE_LDT) ?:
	       check_kernel_half(val);
}

static int check_processes(struct validation *val, pid_t pid)
{
	struct mm_struct *mm;
	int err;

	if (pid == PTIA_ALL)
		return ptia_process_for_each(check_process, val);

	mm = ptia_process_get_mm(pid);
	if (IS_ERR(mm))
		return PTR_ERR(mm);
	err = check_process(pid ?: task_tgid_vnr(current), mm, val);
	mmput(mm);
	return err;
}

/**
 * ptia_validate() - run every check and print the report
 * @out: takes the report
 * @pid: a process in the caller's namespace, PTIA_SELF or PTIA_ALL
 *
 * Return: 0 if there are no errors, 1 if there are, or an errno and no report.
 */
int ptia_validate(struct seq_buf *out, pid_t pid)
{
	struct validation *val;
	int ret;

	val = kvzalloc(sizeof(*val), GFP_KERNEL);
	if (!val)
		return -ENOMEM;

	val->ctx.reference = ptia_tables_of(current->mm);
	val->walk.visit = check_span;
	val->walk.data = val;
	xa_init(&val->walked);

	ret = check_shared(val) ?: check_processes(val, pid);
	if (!ret) {
		ptia_report_show(&val->report, out);
		ret = val->report.found[PTIA_ERROR] != 0;
	}

	xa_destroy(&val->walked);
	kvfree(val);
	return ret;
}
