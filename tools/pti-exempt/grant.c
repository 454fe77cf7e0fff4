// SPDX-License-Identifier: GPL-2.0-only
/* The files that have systemd run pti-exempt for a service. */
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "file.h"
#include "pti-exempt.h"
#include "systemd.h"
#include "text.h"

#define HEADER	"# Written by pti-exempt --service: this service runs without PTI.\n"
#define DROP_IN	HEADER \
		"# %s\n" \
		"[Service]\n" \
		"ExecStartPre=-+%s%s%s --cgroup self\n"

#define MARKS	"^\\h*ExecStartPre\\h*=[-+\\h]*\"?([^\"\\n]+?)\"?\\h+--cgroup[ =]self\\h*\\r?$"
#define WRAPS	"^\\h*ExecStart\\h*=.*\\bpti-exempt\"?\\h(?!\\h*--(?:cgroup|service|list))"
#define NO_SETTING	"^\\s*([#;].*|\\[Service\\])?\\s*$"

static char *replace(const char *text, const char *old, const char *new)
{
	return g_strjoinv(new, g_strsplit(text, old, -1));
}

static void add_if_grant(GArray *grants, const GRegex *regex, const char *file)
{
	g_autofree char *text = g_file_test(file, G_FILE_TEST_IS_REGULAR) ? file_read(file) : NULL;
	g_autoptr(GMatchInfo) match = NULL;
	const char *owner = file, *marker;
	struct grant grant;

	if (!text || !g_regex_match(regex, text, 0, &match))
		return;
	if (g_str_has_suffix(file, ".conf"))
		owner = g_strndup(file, strrchr(file, '/') - file - strlen(".d"));
	marker = g_match_info_fetch(match, 1);
	grant = (struct grant){
		.unit = unit_name(owner),
		.file = g_strdup(file),
		.marker = marker && *marker ? replace(marker, "%%", "%") : NULL,
	};
	if (grant.unit)
		g_array_append_val(grants, grant);
}

const struct grant *grants_find(void)
{
	g_autoptr(GRegex) regex = g_regex_new(MARKS "|" WRAPS, G_REGEX_RAW | G_REGEX_MULTILINE, 0,
					      NULL);
	GArray *grants = g_array_sized_new(true, true, sizeof(struct grant), 1);

	for (const char *const *dir = unit_dirs; *dir; dir++) {
		g_autofree char *pattern = g_strconcat(*dir, "/*.service{,.d/*.conf}", NULL);
		glob_t files;

		if (glob(pattern, GLOB_BRACE, NULL, &files))
			continue;
		for (char **file = files.gl_pathv; *file; file++)
			add_if_grant(grants, regex, *file);
		globfree(&files);
	}
	return (struct grant *)g_array_free(grants, false);
}

static const char *own_path(void)
{
	const char *path = realpath("/proc/self/exe", NULL), *weak;

	if (!path)
		err(EXIT_REFUSED, "cannot tell where this command is, from /proc/self/exe");
	if (strpbrk(path, "\"'\\") || strcmp(path, text_printable(path)))
		refuse("systemd runs no program whose path has a quote, a backslash or the like\n"
		       "Install pti-exempt elsewhere than as %s.", text_printable(path));
	weak = path_weak_part(path);
	if (weak)
		refuse("systemd would run %s as root, but others can, or may come to, change %s\n"
		       "Install pti-exempt, and run that copy.", path, weak);
	return path;
}

char *grant_text(void)
{
	const char *path = own_path(), *quote = strchr(path, ' ') ? "\"" : "";

	return g_strdup_printf(DROP_IN, replace(PRICE, "\n", "\n# "), quote,
			       replace(path, "%", "%%"), quote);
}

bool grant_is_ours(const char *path)
{
	g_autofree char *text = g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? NULL : file_read(path);
	char *rest = text, *line;

	if (!text || !g_str_has_prefix(text, HEADER))
		return false;
	while ((line = strsep(&rest, "\n")))
		if (!g_regex_match_simple(MARKS "|" NO_SETTING, line, G_REGEX_RAW, 0))
			return false;
	return true;
}
