// SPDX-License-Identifier: GPL-2.0-only
/*
 * Only someone who could have exempted a process may reach into it. To look at it,
 * CAP_SYS_PTRACE in the first user namespace will do.
 */
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include "lib/pti.h"
#include "lib/steps.h"

#ifndef PIDFD_THREAD
#define PIDFD_THREAD	O_EXCL
#endif

/* Each script, for steps.c, waits as TEST_USER. */
static const struct target {
	const char *name, *script;
	bool exempt, guarded;
} targets[] = {
	/* The first is the control: where it cannot be reached, a refusal proves nothing. */
	{ "isolated", "user exec wait", false, false },
	{ "isolated again", "next user exec exempt? exec wait", false, false },
	{ "root dropped before exec", "next user exec wait", true, true },
	{ "root dropped after exec", "next exec user wait", true, true },
	{ "after PR_SET_DUMPABLE", "next exec user dumpable wait", true, true },
	{ "inheritance given up", "inherit user exec withdraw wait", true, true },
	{ "in the user's own namespace", "next user exec userns dumpable wait", true, true },
	{ "a fork", "next user exec fork wait end", true, true },
	{ "a thread", "next user exec thread wait end", true, true },
	{ "32-bit", "next exec-i386 user dumpable wait", true, true },
	{ "about to be exempt", "next user dumpable wait", false, true },
	{ "sharing memory with a request", "next user dumpable vfork withdraw wait end",
	  false, true },
	{ "request withdrawn", "next user dumpable withdraw wait", false, false },
	{ "request withdrawn by another thread", "next user dumpable thread withdraw end wait",
	  false, false },
};

/* Each way returns whether it got in, and if not leaves errno. */
static bool stop_and_detach(pid_t tid)
{
	must(waitpid(tid, NULL, __WALL) == tid && !ptrace(PTRACE_DETACH, tid, NULL, NULL),
	     "detaching");
	return true;
}

static bool by_attach(pid_t tid)
{
	return !ptrace(PTRACE_ATTACH, tid, NULL, NULL) && stop_and_detach(tid);
}

static bool by_seize(pid_t tid)
{
	if (ptrace(PTRACE_SEIZE, tid, NULL, NULL))
		return false;
	must(!ptrace(PTRACE_INTERRUPT, tid, NULL, NULL), "PTRACE_INTERRUPT");
	return stop_and_detach(tid);
}

static bool by_mem_file(pid_t tid)
{
	char path[64];
	int fd;

	snprintf(path, sizeof(path), "/proc/%d/mem", tid);
	fd = open(path, O_WRONLY);
	return fd >= 0 && pwrite(fd, "x", 1, (off_t)TARGET) == 1;
}

static bool by_fd_link(pid_t tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/fd/%d", tid, FD_PLAIN);
	return open(path, O_RDONLY) >= 0;
}

static bool by_environ(pid_t tid)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/environ", tid);
	return open(path, O_RDONLY) >= 0;
}

static pid_t process_of(pid_t tid)
{
	char *status __freed = NULL;
	const char *line;
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/status", tid);
	status = read_file(path);
	line = strstr(status, "\nTgid:");
	must(line, path);
	return atoi(strchr(line, ':') + 1);
}

static bool by_pidfd(pid_t tid)
{
	int fd = syscall(SYS_pidfd_open, tid, PIDFD_THREAD);

	/* Before Linux 6.9, only a whole process has a pidfd. */
	if (fd < 0 && errno == EINVAL)
		fd = syscall(SYS_pidfd_open, process_of(tid), 0);
	must(fd >= 0, "pidfd_open");
	return syscall(SYS_pidfd_getfd, fd, FD_PLAIN, 0) >= 0;
}

static char byte;
static const struct iovec here = { &byte, 1 }, there = { TARGET, 1 };

static bool by_writev(pid_t tid)
{
	return process_vm_writev(tid, &here, 1, &there, 1, 0) == 1;
}

static bool by_readv(pid_t tid)
{
	return process_vm_readv(tid, &here, 1, &there, 1, 0) == 1;
}

/* As the kernel's PTRACE_MODE_*. Each includes those before it. */
enum access { NONE, READ, ATTACH };

static const char * const outcomes[] = { "is kept out", "may only look", "gets in" };

static const struct way {
	const char *name;
	bool (*gets_in)(pid_t tid);
	enum access needs;
} ways[] = {
	{ "PTRACE_ATTACH", by_attach, ATTACH },
	{ "PTRACE_SEIZE", by_seize, ATTACH },
	{ "/proc/PID/mem", by_mem_file, ATTACH },
	{ "/proc/PID/fd", by_fd_link, READ },
	{ "/proc/PID/environ", by_environ, READ },
	{ "pidfd_getfd()", by_pidfd, ATTACH },
	{ "process_vm_writev()", by_writev, ATTACH },
	{ "process_vm_readv()", by_readv, ATTACH },
};

static const struct visitor {
	const char *name;
	bool root;
	uint64_t capabilities;
	enum access if_guarded;
} visitors[] = {
	{ "its user", false, 0, NONE },
	{ "its user with CAP_SYS_PTRACE", false, CAP(SYS_PTRACE) | CAP(DAC_OVERRIDE), READ },
	/* Newer kernels show any process's environ and maps to the last two. */
	{ "its user with other capabilities", false,
	  ~(CAP(SYS_PTRACE) | CAP(SYS_RAWIO) | CAP(PERFMON) | CAP(SYS_ADMIN)), NONE },
	{ "root without CAP_SYS_RAWIO", true, ~CAP(SYS_RAWIO), READ },
	{ "root", true, ~0ULL, ATTACH },
};

struct visit {
	const struct target *target;
	const struct visitor *visitor;
	pid_t tid;
	enum access allowed;
};

static void try_each_way(const void *arg)
{
	const struct visit *visit = arg;
	bool ok = true;

	if (visit->visitor->root)
		limit_capabilities(visit->visitor->capabilities);
	else
		become_test_user(visit->visitor->capabilities);

	if (task_is_exempt(visit->tid) != visit->target->exempt)
		fail("arch_status is wrong");
	for (const struct way *way = ways; way < ways + ARRAY_SIZE(ways); way++) {
		bool welcome = visit->allowed >= way->needs;

		if (way->gets_in(visit->tid))
			ok &= welcome || objection("%s got in", way->name);
		else if (visit->target == targets)
			skip("this machine never allows %s: %m", way->name);
		else if (welcome || (errno != EPERM && errno != EACCES))
			ok = objection("%s: %m", way->name);
	}
	_exit(ok ? KSFT_PASS : KSFT_FAIL);
}

static void test_target(const struct target *target)
{
	struct visit visit = { .target = target };
	int ends[2], status;
	bool waits;
	pid_t pid;

	must(!socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends), "socketpair");
	pid = script_start(target->script, ends[1]);
	close(ends[1]);
	waits = read(ends[0], &visit.tid, sizeof(visit.tid)) == sizeof(visit.tid);

	for (size_t i = 0; waits && i < ARRAY_SIZE(visitors); i++) {
		char name[128];

		visit.visitor = &visitors[i];
		visit.allowed = target->guarded ? visitors[i].if_guarded : ATTACH;
		snprintf(name, sizeof(name), "%s: %s %s", target->name, visitors[i].name,
			 outcomes[visit.allowed]);
		status = run_in_child(try_each_way, &visit);
		if (status == KSFT_SKIP && target == targets)
			skip("even an isolated process cannot be reached; see above");
		report_child(status, name);
	}
	close(ends[0]);
	status = child_status(pid);
	if (!waits || status != KSFT_PASS)
		report_child(status ?: KSFT_FAIL, target->name);
}

int main(void)
{
	ktap_start();
	require(why_no_exempting());
	scripts_init();
	for (size_t i = 0; i < ARRAY_SIZE(targets); i++)
		test_target(&targets[i]);

	test_script("PTRACE_TRACEME: allowed if isolated", "user exec traced end");
	test_script("PTRACE_TRACEME: allowed under root", "next exec traced exempt? end");
	test_script("PTRACE_TRACEME: refused under a parent that lacks the capability",
		    "next user exec fork untraceable? end");
	test_script("PTRACE_TRACEME: refused after a request too",
		    "next user dumpable fork untraceable? end");
	ktap_finish();
}
