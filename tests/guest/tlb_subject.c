// SPDX-License-Identifier: GPL-2.0-only
/*
 * Sets up what only the TLB model can judge. It needs two CPUs. Some mutants hit
 * only programs whose name starts with "tlb_".
 */
#include <linux/futex.h>
#include <pthread.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>

#include "lib/task.h"

#define LONE_PAGE	((int *)0x200000000000)

/* Where RCU frees page tables, that takes a grace period. */
#define GRACE_USEC	100000

/* The page has a table to itself. Its neighbour keeps the levels above in use. */
static void map_lone_page(void)
{
	for (int i = 0; i < 2; i++) {
		int *page = map_anonymous((char *)LONE_PAGE + i * SZ_2M, SZ_4K,
					  MAP_PRIVATE | MAP_FIXED_NOREPLACE);

		*page = 0;
	}
}

/* The kernel reads the page just before this CPU goes idle. */
static void *sleep_on_page(void *unused)
{
	const struct timespec timeout = { .tv_nsec = 3 * GRACE_USEC * 1000 };

	pin_to(1);
	must(syscall(SYS_futex, LONE_PAGE, FUTEX_WAIT_PRIVATE, 0, &timeout) && errno == ETIMEDOUT,
	     "futex");
	return NULL;
}

/* Free a table while another CPU, in lazy TLB mode, has it cached. */
static void lazy_table(void)
{
	pthread_t thread;

	pin_to(0);
	map_lone_page();
	must(!pthread_create(&thread, NULL, sleep_on_page, NULL), "pthread_create");
	usleep(GRACE_USEC);
	must(!munmap(LONE_PAGE, SZ_4K), "munmap");
	pthread_join(thread, NULL);
}

/* Free a table that the user PCID has cached. A tracer holds up the return meanwhile. */
static void own_table(void)
{
	pid_t pid = fork_tied();
	int status;

	pin_to(!pid);
	if (!pid) {
		must(!ptrace(PTRACE_TRACEME, 0, 0, 0) && !kill(getpid(), SIGSTOP), "ptrace");
		map_lone_page();
		_exit(munmap(LONE_PAGE, SZ_4K) ? KSFT_FAIL : KSFT_PASS);
	}
	while (waitpid(pid, &status, 0) == pid && WIFSTOPPED(status)) {
		usleep(GRACE_USEC);
		must(!ptrace(PTRACE_SYSCALL, pid, 0, 0), "ptrace");
	}
	if (status)
		fail("the child ended with status %#x", status);
}

/* The kernel reads a page of code that has no TLB entry, and then it is run. */
static void read_code(void)
{
	unsigned char *code = map_anonymous(LONE_PAGE, SZ_4K, MAP_PRIVATE | MAP_FIXED_NOREPLACE);
	int fds[2];

	*code = 0xc3;	/* RET */
	must(!pipe(fds) && !mprotect(code, SZ_4K, PROT_READ | PROT_EXEC), "mprotect");
	must(write(fds[1], code, 1) == 1, "write");
	((void (*)(void))code)();
}

/* Meet whoever else is running, on each CPU. */
static void *mingle(void *unused)
{
	for (int turn = 0; turn < 8; turn++) {
		pin_to(turn / 2 % 2);
		sched_yield();
		usleep(200);
	}
	return NULL;
}

static void mingle_in_child(const void *unused)
{
	mingle(NULL);
}

/* This fails late, when the kernel has made the new address space. */
static void fail_to_exec(void)
{
	char *const argv[] = { "empty", NULL };
	int fd = memfd_create("empty", MFD_CLOEXEC);

	must(fexecve(fd, argv, environ) && errno == ENOEXEC, "exec of an empty file");
	close(fd);
}

static void exec_mingle(const void *unused)
{
	execl("/proc/self/exe", "tlb_subject", "mingle", NULL);
	_exit(KSFT_FAIL);
}

static pid_t vfork_and_exec(void)
{
	pid_t pid = vfork();

	if (!pid) {
		mingle(NULL);
		exec_mingle(NULL);
	}
	must(pid > 0, "vfork");
	return pid;
}

static void alone(void)
{
	mingle(NULL);
}

/* Each way to share, copy or replace an address space. It has an LDT. */
static void family(void)
{
	pthread_t thread;

	must(ldt_install(true), "modify_ldt");
	must(!pthread_create(&thread, NULL, mingle, NULL), "pthread_create");
	fail_to_exec();
	if (run_in_child(mingle_in_child, NULL) || child_status(vfork_and_exec()))
		fail("a child failed");
	pthread_join(thread, NULL);

	/* This exec wakes nobody, so no context switch can make up for what it forgets. */
	if (run_in_child(exec_mingle, NULL))
		fail("a child failed");
}

static const struct {
	const char *name;
	void (*run)(void);
} scenes[] = {
	{ "lazy-table", lazy_table },
	{ "own-table", own_table },
	{ "read-code", read_code },
	{ "mingle", alone },
	{ "family", family },
};

static void play(const char *name)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(scenes); i++) {
		if (!strcmp(name, scenes[i].name))
			return scenes[i].run();
	}
	fail("there is no scene '%s'", name);
}

int main(int argc, char **argv)
{
	is_child = true;
	for (int i = 1; i < argc; i++)
		play(argv[i]);
	return KSFT_PASS;
}
