// SPDX-License-Identifier: GPL-2.0-only
/*
 * --server. No running program can become exempt, so each sample gets a new
 * server. It runs under a supervisor, which adopts its orphans and ends only
 * when all of them have: the next server needs their ports and files.
 */
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench.h"

#define PATIENCE_S	60	/* for a server to start, and to stop */
#define PAUSE_US	50000

static pid_t supervisor;
static int log_fd;

static char *status_of(pid_t pid, const char *key)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/status", pid);

	return file_value(path, key, ":\t");
}

static bool descends_from(pid_t pid, pid_t ancestor)
{
	while (pid > 1) {
		g_autofree char *parent = status_of(pid, "PPid");

		pid = parent ? atoi(parent) : 0;
		if (pid == ancestor)
			return true;
	}
	return false;
}

/* Process groups will not do: PostgreSQL gives each of its processes its own. */
static GArray *descendants(pid_t ancestor)
{
	GArray *found = g_array_new(true, false, sizeof(pid_t));
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	const char *name;

	while (proc && (name = g_dir_read_name(proc))) {
		pid_t pid = atoi(name);

		if (descends_from(pid, ancestor))
			g_array_append_val(found, pid);
	}
	return found;
}

static void signal_descendants(int sig)
{
	g_autoptr(GArray) all = descendants(getpid());

	for (const pid_t *pid = (pid_t *)all->data; *pid; pid++)
		kill(*pid, sig);
}

static gint64 deadline_from_now(void)
{
	return g_get_monotonic_time() + PATIENCE_S * G_USEC_PER_SEC;
}

static void end_descendants(void)
{
	gint64 deadline = deadline_from_now();
	pid_t pid;

	signal_descendants(SIGTERM);
	while ((pid = waitpid(-1, NULL, WNOHANG)) >= 0) {
		if (pid)
			continue;
		if (g_get_monotonic_time() > deadline)
			signal_descendants(SIGKILL);
		g_usleep(PAUSE_US);
	}
}

/* Return 0 if the server ran until we got SIGTERM. */
static int supervise(const struct child *server)
{
	bool ended = false;
	sigset_t events, old;
	pid_t pid, reaped;
	int sig;

	sigemptyset(&events);
	sigaddset(&events, SIGCHLD);
	sigaddset(&events, SIGTERM);
	sigprocmask(SIG_BLOCK, &events, &old);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	pid = fork();
	if (!pid) {
		sigprocmask(SIG_SETMASK, &old, NULL);
		child_exec(server, log_fd);
	}
	if (pid < 0)
		return EXIT_FAILURE;
	/* Among them is the socket whose closing wakes the keeper. */
	closefrom(STDERR_FILENO + 1);
	do {
		sig = sigwaitinfo(&events, NULL);
		while ((reaped = waitpid(-1, NULL, WNOHANG)) > 0)
			ended |= reaped == pid;
	} while (!ended && sig != SIGTERM);
	end_descendants();
	return ended;
}

static int ask_ready(const struct options *o, GString *output)
{
	return child_run(&(struct child){ .command = o->ready }, g_string_truncate(output, 0));
}

static bool cannot_run(int status)
{
	return WIFEXITED(status) && (WEXITSTATUS(status) == 126 || WEXITSTATUS(status) == 127);
}

const char *server_start(const struct options *o, bool exempt)
{
	g_autoptr(GString) output = g_string_new(NULL);
	int status = ask_ready(o, output);
	gint64 deadline;

	if (!status)
		return "--ready succeeds before --server is started: is another server running?";
	log_fd = memfd_create("server", MFD_CLOEXEC);
	if (log_fd < 0 || fcntl(log_fd, F_SETFL, O_APPEND))
		err(EXIT_FAILURE, "memfd");
	supervisor = child_fork(ROLE_SERVER);
	if (!supervisor)
		_exit(supervise(&(struct child){ .command = o->server, .exempt = exempt }));

	deadline = deadline_from_now();
	while (status && !cannot_run(status) && g_get_monotonic_time() < deadline) {
		if (child_has_ended(supervisor))
			return "the server ended";
		g_usleep(PAUSE_US);
		status = ask_ready(o, output);
	}
	if (!status)
		return NULL;
	child_show("--ready", output->str, output->len);
	return cannot_run(status) ? "the --ready command cannot be run" :
	       "--ready did not succeed within " G_STRINGIFY(PATIENCE_S) " s";
}

const char *server_verify(bool exempt)
{
	g_autoptr(GArray) all = supervisor ? descendants(supervisor) : NULL;

	for (const pid_t *pid = all ? (pid_t *)all->data : NULL; pid && *pid; pid++) {
		/* A process that has just ended has no state, and is no fault. */
		g_autofree char *path = g_strdup_printf("/proc/%d/arch_status", *pid);
		g_autofree char *state = file_value(path, "PTI_exempt", ":\t");
		g_autofree char *name = status_of(*pid, "Name");

		if (!state || !name || !strcmp(state, exempt ? "yes" : "no"))
			continue;
		return g_strdup_printf("the server's process '%s' is %s", name, exempt ?
				       "not exempt: set-ID programs such as sudo and su end that" :
				       "exempt where it should be isolated: leave out pti-exempt");
	}
	return NULL;
}

static void show_log(void)
{
	g_autoptr(GMappedFile) log = g_mapped_file_new_from_fd(log_fd, false, NULL);

	if (log && g_mapped_file_get_length(log))
		child_show("--server", g_mapped_file_get_contents(log),
			   g_mapped_file_get_length(log));
}

const char *server_stop(const char *failure)
{
	int status;

	if (!supervisor)
		return failure;
	kill(supervisor, SIGTERM);
	status = child_wait(ROLE_SERVER, supervisor);
	/* Either is the cause of whatever else went wrong. */
	if (status == W_EXITCODE(EXIT_FAILURE, 0))
		failure = "the server ended by itself: it has to stay in the foreground";
	else if (status == W_EXITCODE(0, SIGKILL))
		failure = "the server's supervisor was killed";
	supervisor = 0;
	if (failure)
		show_log();
	close(log_fd);
	return failure;
}
