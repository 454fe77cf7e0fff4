// SPDX-License-Identifier: GPL-2.0-only
/* Which of a unit's mounts can end up over this command or the system's libraries. */
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "pti-exempt.h"
#include "text.h"

#define MAX_STEPS	1024
#define LIBRARIES	"/lib(64(/.*)?|/x86_64.*|/[^/]*\\.so[^/]*)?"
#define HOLDS_CODE	"^(/etc(/ld\\.so.*)?|(/usr|/usr/local)?(" LIBRARIES ")?)/?$"

struct mount {
	const char *setting, *source;
	const char *target, *place;	/* as it is named, and without links */
	GPtrArray *way;
};

/* Where @path leads from @at, even if its end is missing. Adds each step to @way. */
static const char *walk(const char *at, const char *path, GPtrArray *way)
{
	if (*path == '/')
		at = "/";
	for (char **name = g_strsplit(path, "/", -1); *name; name++) {
		char *step = g_canonicalize_filename(*name, at);
		char *link = g_file_read_link(step, NULL);

		g_ptr_array_add(way, step);
		at = link && way->len < MAX_STEPS ? walk(at, link, way) : step;
	}
	return at;
}

/* @text is [-]SOURCE[:TARGET][:OPTIONS]. An extension has no target, and covers /usr. */
void mounts_add(GPtrArray *mounts, const char *setting, const char *text)
{
	char **part = g_strsplit(text + (*text == '-'), ":", 3);
	struct mount *mount;

	if (!part[0])
		return;
	mount = g_new(struct mount, 1);
	mount->setting = g_strdup(setting);
	mount->source = part[0];
	mount->target = part[1] && *part[1] == '/' ? part[1] : "/";
	mount->way = g_ptr_array_new();
	mount->place = walk("/", mount->target, mount->way);
	g_ptr_array_add(mounts, mount);
}

static bool holds_code(const char *place, const char *command)
{
	return g_regex_match_simple(HOLDS_CODE, place, G_REGEX_RAW, 0) ||
	       g_str_has_prefix(g_strconcat(command, "/", NULL),
				g_build_filename(place, "/", NULL));
}

/* systemd follows links in a target, also those that another mount has brought. */
static bool may_move(const struct mount *mount, const GPtrArray *mounts)
{
	for (guint i = 0; i < mount->way->len; i++) {
		const char *step = mount->way->pdata[i];

		if (strchr(step, '*') || trust_weak_part(g_path_get_dirname(step)))
			return true;
		for (guint j = 0; j < mounts->len; j++) {
			const struct mount *other = mounts->pdata[j];

			if (other != mount && g_pattern_match_simple(other->place, step))
				return true;
		}
	}
	return false;
}

/* Such as /dev/log: anyone may write to it, but only root can put code in its place. */
static bool is_fixed_special(const char *source)
{
	const char *weak = trust_weak_part(source);
	struct stat file;

	return weak && !lstat(weak, &file) && (S_ISSOCK(file.st_mode) || S_ISCHR(file.st_mode));
}

void mounts_check(GString *faults, const GPtrArray *mounts)
{
	const char *command = realpath("/proc/self/exe", NULL) ?: "/";
	bool covered = false;

	/* A link in a tree of code can lead into any other mount. */
	for (guint i = 0; i < mounts->len; i++) {
		const struct mount *mount = mounts->pdata[i];

		covered |= holds_code(mount->target, command) || holds_code(mount->place, command);
	}
	for (guint i = 0; i < mounts->len; i++) {
		const struct mount *mount = mounts->pdata[i];
		gsize before = faults->len;

		if ((covered || may_move(mount, mounts)) && !is_fixed_special(mount->source))
			trust_check_tree(faults, mount->setting, mount->source, command);
		if (!covered && faults->len != before)
			g_string_append_printf(faults, "    and others could make '%s' a link\n",
					       text_printable(mount->target));
	}
}
