/* SPDX-License-Identifier: GPL-2.0-only */
/* A function that fails says why and exits. The command is brief, and frees little. */
#ifndef PTI_EXEMPT_H
#define PTI_EXEMPT_H

#include <err.h>
#include <glib.h>
#include <pwd.h>
#include <stdbool.h>
#include <stdnoreturn.h>

/* As env(1) has them. */
enum {
	EXIT_REFUSED = 125,
	EXIT_CANNOT_RUN = 126,
	EXIT_NOT_FOUND = 127,
};

#define refuse(...) errx(EXIT_REFUSED, __VA_ARGS__)

#define PRICE	"The price: where Meltdown works, an exempt process can read all memory, and so\n" \
		"can whoever breaks into it. Its user and its sandbox make no difference."

/* command.c */
struct command {
	char **argv;
	const struct passwd *user;	/* NULL to stay who we are */
	bool inherit, optional;
};

noreturn void command_run(const struct command *command);

/* How executing @path gives privileges, as in "is set-user-ID", or NULL. */
const char *privilege_of(const char *path);

/* grant.c: the files that have systemd run pti-exempt for a service */
struct grant {
	const char *unit, *file;
	const char *marker;	/* the program that marks the cgroup; NULL if it wraps ExecStart= */
};

/* All of them. The last has no unit. */
const struct grant *grants_find(void);

/* The drop-in that runs this very program. */
char *grant_text(void);

/* Does the file hold such a drop-in, for any copy of pti-exempt, and nothing else? */
bool grant_is_ours(const char *path);

/* launcher.c: warn if what @argv is there to start will be isolated. @program runs @path. */
void launcher_warn(char **argv, const char *path, const char *program, bool inherit);

/* list.c */
void list_print(void);

/* mark.c */
void mark_cgroup(const char *typed, bool undo);
void mark_remove(const char *dir);

/* refusal.c: the cause in one line, and then what to do */
const char *refusal_of_request(int error);
const char *refusal_of_mark(int error, const char *dir);

/* Why no cgroup can be marked on this boot, or NULL. This needs no privileges. */
const char *refusal_of_boot(void);

/* mounts.c: gather a unit's mounts, then add a line for each that lets others choose its code. */
void mounts_add(GPtrArray *mounts, const char *setting, const char *text);
void mounts_check(GString *faults, const GPtrArray *mounts);

/* path.c: each step to @path, with links followed, and last where it leads. That may be missing. */
GPtrArray *path_way(const char *path);

/* The first of them that others than root may control, or NULL; and why they may. */
const char *path_weak_part(const char *path);
const char *path_weakness(const char *path);

/* service.c */
void services_exempt(char **typed);
void services_undo(char **typed);

/* trust.c */
#define TRUST_MOUNTS	"BindPaths,BindReadOnlyPaths,MountImages,ExtensionImages,ExtensionDirectories"
#define TRUST_SETTINGS	"Environment,EnvironmentFiles," TRUST_MOUNTS

/* Add a line for each way in which they could choose a unit's code, given those settings. */
void trust_check_settings(GString *faults, const char *settings);

/* The same for a tree whose libraries, or whose copies of @code, may be the ones that run. */
void trust_check_tree(GString *faults, const char *setting, const char *top, const GPtrArray *code);

/* user.c */
const struct passwd *user_find(const char *name);
void user_become(const struct passwd *user);
void user_return_capability(void);

#endif
