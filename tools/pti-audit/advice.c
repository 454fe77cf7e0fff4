// SPDX-License-Identifier: GPL-2.0-only
/*
 * What the owner of this machine could change: first what is unsafe, then what
 * gains speed, largest gain first, then what exposes less. The unit test holds
 * these rules to the table in the README.
 */
#include <string.h>

#include "pti-audit.h"

#define COLD_START	"Change it on the host, then power the guest off and on:\n"
#define START_EXEMPT	"\tsudo pti-exempt --user USER COMMAND"

/*
 * A rule without a name adds its @text to the named one above it, and its
 * @boot replaces that one's. Each "{key}" stands for that fact.
 */
static const struct rule {
	const char *name, *when, *text;
	const char *boot, *drop;	/* parameters to add, and to remove */
	const char *then;		/* last lines; one to type starts with a tab */
} rules[] = {
	{ "pti-off", "vulnerable=yes off_by!none",
	  "Turn PTI on. Once it is, pti-audit lists ways to lower its cost.",
	  .drop = "{off_by}",
	},
	{ "pti-missing", "vulnerable=yes off_by=none",
	  "Boot a kernel that is built with PTI, as those of distributions are. This shows whether one is:",
	  .then = "\tgrep PAGE_TABLE_ISOLATION /boot/config-*",
	},
	{ "xen-pv", "vulnerable=unknown xen_pv=yes",
	  "Xen's own isolation, XPTI, has to be on. A PVH or HVM guest has PTI instead. To check, on the host:",
	  .then = "\txl dmesg | grep XPTI",
	},
	{ "unknown", "vulnerable=unknown xen_pv=no",
	  "Upgrade the kernel if it is from before 2018. Otherwise run pti-audit again after:",
	  .then = "\tsudo mount -t sysfs none /sys",
	},
	{ "errors", "has_bugs=yes",
	  "The errors point to a bug in the kernel or in a module. Tell whoever provides your kernel, in private, as the report holds kernel addresses:",
	  .then = "\tsudo pti-audit --all --json > pti-audit.json",
	},
	{ "errors-by-setting", "errors_by!none",
	  "The errors that name {errors_by} come from that setting, not from a fault of the kernel.",
	  .drop = "{errors_by}",
	},
	{ "pti-needless", "meltdown=unaffected pti=on",
	  "Unless you want PTI as hardening, save its whole cost.",
	  .drop = "pti=on",
	},

	{ "nopcid", "pti=on pcid=off pcid_off_by!none",
	  "This CPU has PCID, which keeps the TLB across system calls, but the kernel is told not to use it.",
	  .drop = "{pcid_off_by}",
	},
	{ "vm-pcid", "pti=on vm=yes pcid=off pcid_off_by=none amd=no",
	  "Turn on PCID in the hypervisor. Without it, each system call empties the TLB. Xeon hosts have had it since Westmere (2010), but default CPU types hide it. This needs no patch. Leave out invpcid if the host is older than Haswell.",
	  .then = COLD_START
		  "\tProxmox:  qm set VMID --cpu TYPE,flags=+pcid\n"
		  "\tlibvirt:  <feature policy='require' name='pcid'/>\n"
		  "\t          <feature policy='require' name='invpcid'/>\n"
		  "\tQEMU:     -cpu TYPE,+pcid,+invpcid",
	},
	{ "vm-cpu-type", "meltdown=affected vm=yes xen_pv=no arch_capabilities=off",
	  "This guest may count as affected only because of its CPU type, which cannot tell it that the host is fixed. With the host's own type it gets every feature and, on a fixed host, needs no PTI, but can migrate only between like hosts.",
	  .then = COLD_START
		  "\tProxmox:  qm set VMID --cpu host\n"
		  "\tlibvirt:  <cpu mode='host-passthrough'/>\n"
		  "\tQEMU:     -cpu host",
	},

	{ "exempt", "pti=on exempt=off",
	  "Exempt a program that you trust as you do root, and it runs as fast as without PTI. The price: where Meltdown works, it and whoever breaks into it can read all memory.",
	  .boot = "pti_exempt=on",
	  .then = "and start the program with:\n" START_EXEMPT,
	},
	{ .when = "smep=off",
	  "Without SMEP, a kernel bug can also be made to execute its memory.",
	  .boot = "pti_exempt=force",
	},
	{ .when = "lockdown!none",
	  "Lockdown, which Secure Boot turns on, would have to go: it refuses exemptions.",
	},
	{ .when = "outdated=yes",
	  "This takes a newer release of the patches.",
	},
	{ "exempt-unused", "exempt!off exempt_processes=0 lockdown=none",
	  "Exemptions are allowed, but no process has one. An exempt program runs as fast as without PTI. The price: where Meltdown works, it and whoever breaks into it can read all memory. Start one that you trust with:",
	  .then = START_EXEMPT,
	},
	{ "exempt-locked", "exempt!off exempt_processes=0 lockdown!none",
	  "Lockdown refuses every exemption, as an exempt program can read all memory.",
	  .drop = "pti_exempt={exempt}",
	},

	{ "global-user", "pti=on pcid=off global_user=off user_refused=no nx=on pge=on amd=no",
	  "While there is no PCID, global user pages keep a process's own pages in the TLB across system calls. Context switches get dearer.",
	  .boot = "pti_global_user=on",
	},
	{ .when = "smep=on outdated=no",
	  "With 'all', its code stays too, and NX no longer stops a return to user mode on the wrong table; 'on' keeps that guard.",
	  .boot = "pti_global_user=all",
	},
	{ .when = "vm=yes",
	  "The kernel ignores this where the hypervisor flushes TLBs for it, as Hyper-V does.",
	},
	{ "global-user-code", "global_user=on smep=on outdated=no",
	  "With SMEP, a process's code can stay in the TLB as its data does. NX then no longer stops a return to user mode on the wrong table.",
	  .boot = "pti_global_user=all",
	},
	{ "defer-flush", "pti=on pcid=on invpcid=off defer_flush=off",
	  "Without INVPCID, flushing one page drops all of a process's TLB entries. Deferred flushes drop that page alone, with an INVLPG.",
	  .boot = "pti_defer_flush=on",
	},
	{ .when = "vm=yes",
	  "Under shadow paging (no EPT), each of those may be a VM exit: measure with pti-bench first.",
	},
	{ "noinvpcid", "pti=on pcid=on invpcid=off invpcid_off_by!none",
	  "This CPU has INVPCID, which flushes single pages without any patch, but the kernel is told not to use it.",
	  .drop = "{invpcid_off_by}",
	},
	{ "vm-invpcid", "pti=on vm=yes pcid=on invpcid=off invpcid_off_by=none",
	  "If the host is a Haswell or newer, turn on INVPCID in the hypervisor, which flushes single pages without any patch.",
	  .then = COLD_START
		  "\tProxmox:  qm set VMID --cpu host\n"
		  "\tlibvirt:  <feature policy='require' name='invpcid'/>\n"
		  "\tQEMU:     -cpu TYPE,+pcid,+invpcid",
	},
	{ "global-entry", "global=none pge=on",
	  "Mode none is a baseline for measurements. Mode entry maps no more into the user table, and keeps the entry code in the TLB.",
	  .boot = "pti_global=entry",
	},
	{ "global-ktext", "global=entry pcid=off pge=on amd=no",
	  "While there is no PCID, each system call drops kernel text from the TLB. Mode ktext keeps it there and adds nothing to the user table. Text in the TLB is within Meltdown's reach, with the randomised addresses that it holds.",
	  .boot = "pti_global=ktext",
	},

	{ "hide-rodata", "meltdown=affected global=image pcid=off",
	  "Read-only data, with what the kernel randomises at boot, is within Meltdown's reach. Mode text takes it out of the user table at little cost. Text can still give away randomised addresses, such as that of the direct map.",
	  .boot = "pti_global=text",
	},
	{ .when = "patched=no",
	  "On this kernel, pti=on hides both, and makes system calls slower.",
	},
	{ "hide-text", "meltdown=affected global=ktext|text|image pcid=on",
	  "With PCID, global text gains next to nothing, and is within Meltdown's reach. The default exposes less.",
	  .boot = "pti_global=auto",
	},
	{}
};

static void add(struct report *report, const struct rule *rule)
{
	g_autoptr(GString) text = g_string_new(rule->text), out = g_string_new(NULL);
	const char *boot = rule->boot;

	for (const struct rule *more = rule + 1; more->when && !more->name; more++) {
		if (!facts_hold(report, more->when))
			continue;
		g_string_append_printf(text, " %s", more->text);
		boot = more->boot ?: boot;
	}
	if (boot)
		g_string_append_printf(text, " %s with:\n\t%s", report->machine.patched ? "Boot" :
				       "On a kernel with the pti-global patches, boot", boot);
	if (rule->drop)
		g_string_append_printf(text, " Remove from the kernel command line:\n\t%s",
				       rule->drop);
	if (rule->then)
		g_string_append_printf(text, "\n%s", rule->then);
	facts_append(out, report, text->str);
	json_add_string(report->advice, rule->name, out->str);

	report->advises_boot |= boot || rule->drop;
	report->advises_patches |= boot && !report->machine.patched;
}

void advice_add(struct report *report)
{
	report->advice = json_object_new_object();
	for (const struct rule *rule = rules; rule->when; rule++)
		if (rule->name && facts_hold(report, rule->when))
			add(report, rule);
}
