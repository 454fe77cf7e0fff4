// SPDX-License-Identifier: GPL-2.0-only
/*
 * Claim the NMIs that nothing else does. Linux 6.1 logs each of them, and the
 * TLB model sends the next before the console has printed that.
 */
#include <asm/nmi.h>

#include "harness.h"

static int claim_nmi(unsigned int type, struct pt_regs *regs)
{
	return NMI_HANDLED;
}

static int __init harness_start(void)
{
	/* The handler stays until the guest is switched off. */
	__module_get(THIS_MODULE);
	return register_nmi_handler(NMI_UNKNOWN, claim_nmi, 0, KBUILD_MODNAME);
}

MODULE_DESCRIPTION("Test only: keep unknown NMIs out of the log");
