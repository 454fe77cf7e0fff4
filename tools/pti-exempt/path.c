// SPDX-License-Identifier: GPL-2.0-only
/* Where a path leads, and whether others than root can change what is there. */
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "pti-exempt.h"

#define MAX_STEPS	1024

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

static bool is_weak(const char *step)
{
	struct stat file;

	if (may_be_given_away(step))
		return true;
	if (lstat(step, &file))
		return !only_root_creates(g_path_get_dirname(step));
	return !S_ISLNK(file.st_mode) && !is_roots(step, &file);
}

/* Adds each step to @way. NULL after too many, or if @wary, after one that is weak. */
static const char *walk(const char *at, const char *path, GPtrArray *way, bool wary)
{
	if (*path == '/')
		at = "/";
	for (char **name = g_strsplit(path, "/", -1); *name && at; name++) {
		char *step = g_canonicalize_filename(*name, at);
		char *link = g_file_read_link(step, NULL);

		g_ptr_array_add(way, step);
		if (way->len == MAX_STEPS || (wary && is_weak(step)))
			return NULL;
		at = link ? walk(at, link, way, wary) : step;
	}
	return at;
}

GPtrArray *path_way(const char *path)
{
	GPtrArray *way = g_ptr_array_new();

	/* A way that is too long could end anywhere, so it stands for everything. */
	g_ptr_array_add(way, (char *)(walk("/", path, way, false) ?: "/"));
	return way;
}

const char *path_weak_part(const char *path)
{
	GPtrArray *way = g_ptr_array_new();

	if (*path != '/')
		return path;
	return walk("/", path, way, true) ? NULL : way->pdata[way->len - 1];
}

const char *path_weakness(const char *path)
{
	if (*path != '/')
		return "is a relative path";
	if (may_be_given_away(path))
		return "may be given to a service's user; use /etc or /usr";
	return access(path, F_OK) ? "does not exist; create it as root" : "is not root's alone";
}
