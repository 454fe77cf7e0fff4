// SPDX-License-Identifier: GPL-2.0-only
/* Starting other programs, and keeping what they print. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define POLL_MS		100
#define SHOWN_LINES	10
#define SHOWN_BYTES	2048

static int ending_signal(enum role role)
{
	return role == ROLE_SERVER ? SIGTERM : SIGKILL;
}

/*
 * The child leads a session, so that one signal can end all that it starts. In a
 * mere process group, it would be stopped for good if it touched our terminal.
 */
pid_t child_fork(enum role role)
{
	pid_t pid = fork();

	if (pid < 0)
		err(EXIT_FAILURE, "fork");
	if (!pid) {
		setsid();
		restore_track(role, getpid());
		prctl(PR_SET_PDEATHSIG, ending_signal(role));
	}
	return pid;
}

int child_wait(enum role role, pid_t pid)
{
	int status;

	if (TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		err(EXIT_FAILURE, "waitpid");
	/* It had no chance to end what it started, and the keeper is about to forget that. */
	if (WIFSIGNALED(status))
		kill(-pid, ending_signal(role));
	restore_track(role, 0);
	return status;
}

bool child_has_ended(pid_t pid)
{
	siginfo_t info = { };

	return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) || info.si_pid;
}

void child_exec(const struct child *c, int out)
{
	int null = open("/dev/null", O_RDWR | O_CLOEXEC);

	signal(SIGTTOU, SIG_DFL);
	if (dup2(c->sample ?: null, STDIN_FILENO) >= 0 &&
	    dup2(out < 0 ? null : out, STDOUT_FILENO) >= 0 &&
	    (out < 0 || dup2(out, STDERR_FILENO) >= 0) && (!c->exempt || exempt_request())) {
		if (c->sample)
			execl("/proc/self/exe", "pti-bench", SAMPLE_ARGUMENT, c->command, NULL);
		else
			execl("/bin/sh", "sh", "-c", c->command, NULL);
	}
	warn("cannot start %s", c->sample ? "/proc/self/exe" : "/bin/sh");
	_exit(127);
}

static ssize_t read_some(int fd, GString *output)
{
	char buffer[65536];
	ssize_t length = TEMP_FAILURE_RETRY(read(fd, buffer, sizeof(buffer)));

	if (length > 0)
		g_string_append_len(output, buffer, length);
	if (output->len > 2 * OUTPUT_KEPT)
		g_string_erase(output, 0, output->len - OUTPUT_KEPT);
	return length;
}

/* What the child leaves in the background may keep the pipe open for ever. */
static void collect(int fd, pid_t pid, GString *output)
{
	struct pollfd readable = { .fd = fd, .events = POLLIN };
	ssize_t length;
	int left = 0;

	while (!child_has_ended(pid))
		if (poll(&readable, 1, POLL_MS) > 0 && read_some(fd, output) <= 0)
			return;
	ioctl(fd, FIONREAD, &left);
	while (left > 0 && (length = read_some(fd, output)) > 0)
		left -= length;
}

int child_run(const struct child *c, GString *output)
{
	int fds[2] = { -1, -1 };
	pid_t pid;

	if (output && pipe2(fds, O_CLOEXEC))
		err(EXIT_FAILURE, "pipe");
	pid = child_fork(ROLE_COMMAND);
	if (!pid)
		child_exec(c, fds[1]);
	if (output) {
		close(fds[1]);
		collect(fds[0], pid, output);
		close(fds[0]);
	}
	return child_wait(ROLE_COMMAND, pid);
}

void child_show(const char *who, const char *output, size_t length)
{
	size_t skipped = length - MIN(length, SHOWN_BYTES);
	g_autofree char *text = g_utf8_make_valid(output + skipped, length - skipped);
	g_auto(GStrv) lines = g_strsplit_set(g_strchomp(text), "\r\n", -1);
	unsigned int count = g_strv_length(lines);

	if (count)
		warnx("the output of %s ends:", who);
	for (unsigned int i = count - MIN(count, SHOWN_LINES); i < count; i++)
		fprintf(stderr, "  | %s\n", lines[i]);
}
