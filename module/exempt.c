// SPDX-License-Identifier: GPL-2.0-only
/* The "exempt" file. */
#include "compat.h"

#include <linux/mm_types.h>

#include "process.h"
#include "views.h"

static int show_if_exempt(pid_t pid, struct mm_struct *mm, void *out)
{
	if (ptia_mm_exempt(mm))
		seq_buf_printf(out, "%d\n", pid);
	return 0;
}

int ptia_exempt_show(struct seq_buf *out)
{
	return ptia_process_for_each(show_if_exempt, out);
}
