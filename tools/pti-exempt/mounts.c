// SPDX-License-Identifier: GPL-2.0-only
/* Which of a unit's mounts can end up over this command or the system's libraries. */
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "pti-exempt.h"
#include "text.h"

#define LIBRARIES	"/lib(64(/.*)?|/x86_64.*|/[^/]*\\.so[^/]*)?"
#define HOLDS_CODE	"^(/etc(/ld\\.so.*)?|(/usr|/usr/local)?(" LIBRARIES ")?)/?$"
/* From 256 on, systemd takes the newest entry of such a directory. */
#define VERSIONS	"\\.v(/[^/]*___[^/]*)?/*$"

struct mount {
	const char *setting, *source;
	const char *target, *place;	/* as it is named, and without links */
	GPtrArray *way;
};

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
	mount->way = path_way(mount->target);
	mount->place = mount->way->pdata[mount->way->len - 1];
	g_ptr_array_add(mounts, mount);
}

static int add_library(struct dl_phdr_info *library, size_t size G_GNUC_UNUSED, void *code)
{
	if (*library->dlpi_name == '/')
		g_ptr_array_extend_and_steal(code, path_way(library->dlpi_name));
	return 0;
}

/* Each step to this command and to what it has loaded, as through /etc/ld.so.preload. */
static GPtrArray *ways_to_code(void)
{
	GPtrArray *code = path_way(realpath("/proc/self/exe", NULL) ?: "/");

	dl_iterate_phdr(add_library, code);
	return code;
}

static bool holds_code(const struct mount *mount, const GPtrArray *code)
{
	for (guint i = 0; i < code->len; i++)
		if (g_pattern_match_simple(mount->place, code->pdata[i]))
			return true;
	return g_regex_match_simple(HOLDS_CODE, mount->target, G_REGEX_RAW, 0) ||
	       g_regex_match_simple(HOLDS_CODE, mount->place, G_REGEX_RAW, 0);
}

/* systemd follows links in a target, also those that another mount has brought. */
static bool may_move(const struct mount *mount, const GPtrArray *mounts)
{
	for (guint i = 0; i < mount->way->len; i++) {
		const char *step = mount->way->pdata[i];

		if (strchr(step, '*') || path_weak_part(g_path_get_dirname(step)))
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
	const char *weak = path_weak_part(source);
	struct stat file;

	return weak && !lstat(weak, &file) && (S_ISSOCK(file.st_mode) || S_ISCHR(file.st_mode));
}

static void check_source(GString *faults, const struct mount *mount, const GPtrArray *code)
{
	if (g_regex_match_simple(VERSIONS, mount->source, G_REGEX_RAW, 0))
		g_string_append_printf(faults, "  %s: '%s' stands for many versions; name one\n",
				       mount->setting, text_printable(mount->source));
	else if (!is_fixed_special(mount->source))
		trust_check_tree(faults, mount->setting, mount->source, code);
}

void mounts_check(GString *faults, const GPtrArray *mounts)
{
	const GPtrArray *code = ways_to_code();
	const struct mount *cover = NULL;

	/* A link in a tree of code can lead into any other mount. */
	for (guint i = 0; i < mounts->len; i++)
		if (holds_code(mounts->pdata[i], code))
			cover = mounts->pdata[i];
	for (guint i = 0; i < mounts->len; i++) {
		const struct mount *mount = mounts->pdata[i];
		gsize before = faults->len;

		if (cover || may_move(mount, mounts))
			check_source(faults, mount, code);
		if (faults->len == before)
			continue;
		if (!cover)
			g_string_append_printf(faults, "    and others could make '%s' a link\n",
					       text_printable(mount->target));
		else if (!holds_code(mount, code))
			g_string_append_printf(faults, "    and code in '%s' could link to it\n",
					       text_printable(cover->target));
	}
}
