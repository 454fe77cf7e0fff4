// SPDX-License-Identifier: GPL-2.0-only
/* systemd runs the drop-in's command as root, so nobody else may choose what code that is. */
#include <glob.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "file.h"
#include "pti-exempt.h"
#include "text.h"

#define MAX_LINKS	40

/* Where the C library looks for code to load. Without (?s), the byte 0x85 would end a line. */
#define LOADS_CODE	"(?s)^\\h*(LD_PRELOAD|LD_AUDIT|LD_LIBRARY_PATH|GCONV_PATH)\\h*=\\h*(.*?)\\s*$"
#define CODE_IN_TREE	"{,/usr}{,/local}{,/etc,/lib,/lib64}{,/x86_64*}"
#define LIBRARIES	"/{,glibc-hwcaps/*/}*.so*"

static bool lies_at(const char *regex, const char *path)
{
	return g_regex_match_simple(regex, realpath(path, NULL) ?: "", G_REGEX_RAW, 0);
}

/* StateDirectory= and its like give such a directory to a user, with all that is in it. */
static bool may_be_given_away(const char *path)
{
	static const char *const tops[] = { "/run", "/var/lib", "/var/cache", "/var/log" };
	const char *above = realpath(g_path_get_dirname(path), NULL);

	if (lies_at("^/run/systemd$", path))
		return false;
	for (size_t i = 0; above && i < G_N_ELEMENTS(tops); i++)
		if (!g_strcmp0(above, realpath(tops[i], NULL)))
			return true;
	return false;
}

/* Debian may give /usr/local to the group staff, whose members are as good as root. */
static bool is_staffs(const char *path, gid_t gid)
{
	const struct group *staff = getgrnam("staff");

	return staff && gid == staff->gr_gid && lies_at("^/usr/local(/|$)", path);
}

static bool is_roots(const char *path, const struct stat *file)
{
	if (file->st_uid || file->st_mode & 0002)
		return false;
	if (!(file->st_mode & 0020))
		return true;
	/* With an ACL, that bit stands for whomever the ACL names. */
	return getxattr(path, "system.posix_acl_access", NULL, 0) < 0 &&
	       (!file->st_gid || is_staffs(path, file->st_gid));
}

/* Elsewhere, such as in /srv, a directory may yet be made for the service's user. */
static bool only_root_creates(const char *dir)
{
	/* If it is missing too, the one above it has passed. */
	return lies_at("^$|^/(etc|usr)(/|$)", dir);
}

static const char *weak_part(const char *path, int links)
{
	const char *above = g_path_get_dirname(path), *weak, *target;
	struct stat file;

	if (*path != '/' || links > MAX_LINKS)
		return path;
	if (strcmp(path, above)) {
		weak = weak_part(above, links);
		if (weak)
			return weak;
	}
	if (may_be_given_away(path))
		return path;
	if (lstat(path, &file))
		return only_root_creates(above) ? NULL : path;
	target = g_file_read_link(path, NULL);
	if (!target)
		return is_roots(path, &file) ? NULL : path;
	return weak_part(*target == '/' ? target : g_build_filename(above, target, NULL),
			 links + 1);
}

const char *trust_weak_part(const char *path)
{
	return weak_part(path, 0);
}

static const char *weakness(const char *path)
{
	if (*path != '/')
		return "is a relative path";
	if (may_be_given_away(path))
		return "may be given to a service's user; use /etc or /usr";
	return access(path, F_OK) ? "does not exist; create it as root" : "is not root's alone";
}

static void check_path(GString *faults, const char *setting, const char *path)
{
	const char *weak = trust_weak_part(path);

	if (weak)
		g_string_append_printf(faults, "  %s: '%s' %s\n", setting, text_printable(weak),
				       weakness(weak));
}

/* Returns the files. */
static char **check_matches(GString *faults, const char *setting, const char *pattern, int flags)
{
	glob_t files;

	if (glob(pattern, flags, NULL, &files))
		return g_new0(char *, 1);
	for (char **file = files.gl_pathv; *file; file++)
		check_path(faults, setting, *file);
	return files.gl_pathv;
}

/* Also the directories in which a match could yet be made. Returns the files. */
static char **check_pattern(GString *faults, const char *setting, const char *pattern)
{
	for (const char *dir = g_path_get_dirname(pattern); strpbrk(dir, "*?[");
	     dir = g_path_get_dirname(dir))
		check_matches(faults, setting, dir, GLOB_ONLYDIR);
	return check_matches(faults, setting, pattern, GLOB_NOCHECK);
}

/* A library, or a directory of them. A template's has "*" for the instance. */
static void check_libraries(GString *faults, const char *setting, const char *path)
{
	gsize before = faults->len;

	check_path(faults, setting, path);
	/* glob() would not find what is in it. */
	if (faults->len == before && strpbrk(path, "\\[{"))
		g_string_append_printf(faults, "  %s: '%s' has \\, [ or { in it\n", setting,
				       text_printable(path));
	if (faults->len == before)
		check_pattern(faults, setting, path);
	if (faults->len == before)
		check_matches(faults, setting, g_strconcat(path, LIBRARIES, NULL), GLOB_BRACE);
}

/* If it names a path, set @own to its name. */
static void check_variable(GString *faults, const char **own, const char *line)
{
	char **found = g_regex_split_simple(LOADS_CODE, line, G_REGEX_RAW, 0);
	bool preload;

	if (g_strv_length(found) < 3)
		return;
	preload = !strcmp(found[1], "LD_PRELOAD");
	for (char **path = g_strsplit_set(g_shell_unquote(found[2], NULL) ?: found[2],
					  preload ? ": " : ":;", -1); *path; path++) {
		/* A bare name is that of one of the system's libraries. A quote may span lines. */
		if (preload && !strpbrk(*path, "/\"'"))
			continue;
		check_libraries(faults, found[1], *path);
		*own = found[1];
	}
}

static void check_files(GString *faults, const char **own, const char *pattern)
{
	for (char **file = check_pattern(faults, "EnvironmentFile", pattern); *file; file++) {
		char *text = g_file_test(*file, G_FILE_TEST_IS_REGULAR) ? file_read(*file) : NULL;

		/* Versions of systemd differ on whether a comment goes on after a backslash. */
		for (char **line = g_strsplit(text ?: "", "\n", -1); *line; line++) {
			const char *whole = *line;

			for (char **next = line + 1; *next && g_str_has_suffix(whole, "\\"); next++)
				whole = g_strconcat(g_strndup(whole, strlen(whole) - 1), *next,
						    NULL);
			check_variable(faults, own, whole);
		}
	}
}

/* For "/a/b", the pattern "{,/a}{,/b}". */
static const char *any_parts(const char *path)
{
	GString *pattern = g_string_new("{,/");

	for (const char *c = path + 1; *c; c++) {
		if (*c == '/')
			g_string_append(pattern, "}{,");
		else if (g_ascii_ispunct(*c))
			g_string_append_c(pattern, '\\');
		g_string_append_c(pattern, *c);
	}
	return g_string_append_c(pattern, '}')->str;
}

void trust_check_tree(GString *faults, const char *setting, const char *top, const char *command)
{
	gsize before = faults->len;
	glob_t places;

	check_libraries(faults, setting, top);
	if (glob(g_strconcat(top, CODE_IN_TREE, NULL), GLOB_BRACE, NULL, &places))
		return;
	for (char **place = places.gl_pathv; *place && faults->len == before; place++)
		check_libraries(faults, setting, *place);
	if (faults->len == before)
		check_matches(faults, setting, g_strconcat(top, any_parts(command), NULL),
			      GLOB_BRACE);
}

void trust_check_settings(GString *faults, const char *settings)
{
	GPtrArray *mounts = g_ptr_array_new();
	char *rest = g_strdup(settings), **word;
	const char *key, *value, *own = NULL;

	while ((key = pair_next(&rest, "=", &value)) && value) {
		if (!strcmp(key, "EnvironmentFiles") && strchr(value, '('))
			check_files(faults, &own,
				    g_strndup(value, strrchr(value, '(') - value - 1));
		word = g_strsplit(value, " ", -1);
		/* systemctl quotes only these. Elsewhere, a quote is part of a name. */
		if (!strcmp(key, "Environment") || !strcmp(key, "ExtensionDirectories"))
			g_shell_parse_argv(value, NULL, &word, NULL);
		for (; *word; word++) {
			if (!strcmp(key, "Environment"))
				check_variable(faults, &own, *word);
			else if (strstr(TRUST_MOUNTS, key))
				mounts_add(mounts, key, *word);
		}
	}
	if (own && mounts->len)
		g_string_append_printf(faults, "  %s: a mount may change where it leads\n", own);
	mounts_check(faults, mounts);
}
