/* Looking a name up in sysfs or tracefs. */
#include "backend/host/search.h"

#include <stdio.h>

bool p4pmu_sysfs_is_detail(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return suffix && (name[0] == '.' || !strcmp(suffix, ".scale") || !strcmp(suffix, ".unit") ||
			  !strcmp(suffix, ".per-pkg") || !strcmp(suffix, ".snapshot"));
}

static int compare_name(void *context, const char *name)
{
	struct search *search = context;
	struct token wanted = search->nearest.typo;

	if (p4pmu_sysfs_is_detail(name))
		return 0;
	if (strlen(name) != wanted.length || !token_is(wanted, name)) {
		p4pmu_nearest_offer(&search->nearest, name);
		return 0;
	}
	snprintf(search->found, sizeof search->found, "%s", name);
	return !memcmp(wanted.at, name, wanted.length);
}

int p4pmu_list_below(const struct os *os, const char *root, const char *name, const char *folder,
		     int (*visit)(void *context, const char *name), void *context)
{
	char path[3 * NAME_SIZE];

	snprintf(path, sizeof path, "%s/%s/%s", root, name, folder);
	return os->list(os, path, visit, context);
}

bool p4pmu_find_name(const struct os *os, struct search *search, const char *root, const char *name,
		     const char *folder)
{
	search->found[0] = '\0';
	p4pmu_list_below(os, root, name, folder, compare_name, search);
	return search->found[0];
}

bool p4pmu_is_in_sysfs_style(struct token name)
{
	for (size_t i = 0; i < name.length; i++)
		if (is_letter_of(name.at[i], ".=") || name.at[i] != fold_case(name.at[i]))
			return false;
	return true;
}

bool p4pmu_is_pattern(struct token text)
{
	for (size_t i = 0; i < text.length; i++)
		if (is_letter_of(text.at[i], "*?["))
			return true;
	return false;
}

static bool is_in_set(struct token set, char letter)
{
	bool negated = p4pmu_token_skip(&set, "!");

	for (size_t i = 0; i < set.length; i++) {
		char low = fold_case(set.at[i]);

		if (i + 2 < set.length && set.at[i + 1] == '-')
			i += 2;
		if (low <= letter && letter <= fold_case(set.at[i]))
			return !negated;
	}
	return negated;
}

/* Take the part of a pattern that stands for one letter. Returns whether it matches. */
static bool take_letter(struct token *pattern, char letter)
{
	if (!pattern->length)
		return false;
	char wanted = fold_case(*pattern->at);

	*pattern = token_from(*pattern, pattern->at + 1);
	if (wanted != '[')
		return wanted == '?' || wanted == letter;
	struct token set = p4pmu_token_cut(pattern, ']');

	return pattern->at && is_in_set(set, letter);
}

/* libc's fnmatch() would bring its locales into a static program. */
bool p4pmu_fits_pattern(struct token pattern, const char *name)
{
	struct token behind_star = NO_TOKEN;
	const char *star_end = NULL;

	/* After a mismatch, only the last star needs to try one letter more. */
	for (;;) {
		if (p4pmu_token_skip(&pattern, "*")) {
			behind_star = pattern;
			star_end = name;
		} else if (!*name) {
			return !pattern.length;
		} else if (!take_letter(&pattern, fold_case(*name++))) {
			if (!star_end)
				return false;
			pattern = behind_star;
			name = ++star_end;
		}
	}
}
