// SPDX-License-Identifier: GPL-2.0-only
/* systemd runs the drop-in's command as root, so nobody else may choose what code that is. */
#include <glob.h>
#include <string.h>

#include "file.h"
#include "pti-exempt.h"
#include "text.h"

/* Where the C library looks for code to load. Without (?s), the byte 0x85 would end a line. */
#define LOADS_CODE	"(?s)^\\h*(LD_PRELOAD|LD_AUDIT|LD_LIBRARY_PATH|GCONV_PATH)\\h*=\\h*(.*?)\\s*$"
#define CODE_IN_TREE	"{,/usr}{,/local}{,/etc,/lib,/lib64}{,/x86_64*}"
/* What it reads below such a directory. Until glibc 2.37, it also tried the CPU's names. */
#define CPU_NAMES	"{,/tls}{,/haswell,/xeon_phi,/x86_64}{,/avx512_1}{,/x86_64}"
#define LIBRARIES	"{/gconv-modules*{,/*},{/glibc-hwcaps{,/*}," CPU_NAMES "}{,/*.so*}}"

static void check_path(GString *faults, const char *setting, const char *path)
{
	const char *weak = path_weak_part(path), *line;

	if (!weak)
		return;
	line = g_strdup_printf("  %s: '%s' %s\n", setting, text_printable(weak),
			       path_weakness(weak));
	if (!g_str_has_suffix(faults->str, line))
		g_string_append(faults, line);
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
		bool sound = !path_weak_part(*file) && g_file_test(*file, G_FILE_TEST_IS_REGULAR);
		char *text = sound ? file_read(*file) : NULL;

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

void trust_check_tree(GString *faults, const char *setting, const char *top, const GPtrArray *code)
{
	gsize before = faults->len;
	glob_t places;

	check_libraries(faults, setting, top);
	if (glob(g_strconcat(top, CODE_IN_TREE, NULL), GLOB_BRACE, NULL, &places))
		return;
	for (char **place = places.gl_pathv; *place && faults->len == before; place++)
		check_libraries(faults, setting, *place);
	for (guint i = 0; i < code->len && faults->len == before; i++)
		check_matches(faults, setting, g_strconcat(top, any_parts(code->pdata[i]), NULL),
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
