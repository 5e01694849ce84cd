/* The threads and mappings that exist before a recording, from /proc. */
#include <dirent.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "record/record.h"

char *read_text(const char *path_format, ...)
{
	char path[PATH_MAX], *text = NULL;
	size_t size = 0;
	va_list arguments;

	va_start(arguments, path_format);
	vsnprintf(path, sizeof path, path_format, arguments);
	va_end(arguments);

	FILE *file = fopen(path, "re");

	if (!file || getdelim(&text, &size, '\0', file) < 0) {
		text = resize(text, 1, 1);
		text[0] = '\0';
	}
	if (file)
		fclose(file);
	return text;
}

/* A line from its word number `index` on. */
static char *from_word(char *line, unsigned index)
{
	while (index--) {
		line += strcspn(line, " ");
		line += strspn(line, " ");
	}
	return line;
}

static uint64_t hex_word(char *line, unsigned index)
{
	return strtoull(from_word(line, index), NULL, 16);
}

/* The address of _text, which comes early in a file that is too slow to read whole. */
static uint64_t kernel_start(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	char line[1024];
	uint64_t start = 0;

	if (!symbols)
		return 0;
	while (fgets(line, sizeof line, symbols))
		if (!strcmp(from_word(line, 2), "_text\n")) {
			start = hex_word(line, 0);
			break;
		}
	fclose(symbols);
	return start;
}

/* Addresses read as 0 to a user who may not see them. The names are the ones that perf expects. */
static void visit_kernel(struct recording *recording)
{
	uint64_t start = kernel_start(), end = UINTPTR_MAX;
	struct mapping kernel = { KERNEL_PID, start, (start > end ? UINT64_MAX : end) - start,
				  start, "[kernel.kallsyms]_text" };
	char *modules = read_text("/proc/modules");

	if (start)
		recording->format->mapping(recording, &kernel);
	for (char *rest = modules, *line; (line = strsep(&rest, "\n"));) {
		char name[80];
		struct mapping module = { KERNEL_PID, hex_word(line, 5),
					  strtoull(from_word(line, 1), NULL, 10), 0, name };

		snprintf(name, sizeof name, "[%.*s]", (int)strcspn(line, " "), line);
		if (module.start)
			recording->format->mapping(recording, &module);
	}
	free(modules);
}

/* The next entry of a folder that is a number, or 0. Closes the folder at its end. */
static uint32_t next_number(DIR *folder)
{
	for (const struct dirent *entry; folder && (entry = readdir(folder));) {
		uint32_t number = (uint32_t)strtoul(entry->d_name, NULL, 10);

		if (number)
			return number;
	}
	if (folder)
		closedir(folder);
	return 0;
}

/* Lines read "START-END MODE OFFSET DEVICE INODE PATH". False if there is no code. */
static bool visit_maps(struct recording *recording, uint32_t pid, uint32_t tid)
{
	char *maps = read_text("/proc/%u/task/%u/maps", pid, tid);
	bool found = false;

	for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
		const char *mode = from_word(line, 1), *file = from_word(line, 5);
		char *dash;
		uint64_t start = strtoull(line, &dash, 16);

		if (*dash != '-' || strlen(mode) < 3 || mode[2] != 'x')
			continue;
		struct mapping mapping = { pid, start, hex_word(dash + 1, 0) - start,
					   hex_word(line, 2), *file ? file : "//anon" };

		recording->format->mapping(recording, &mapping);
		found = true;
	}
	free(maps);
	return found;
}

static void visit_process(struct recording *recording, uint32_t pid)
{
	char path[64];
	bool mapped = false;

	snprintf(path, sizeof path, "/proc/%u/task", pid);

	DIR *threads = opendir(path);

	for (uint32_t tid; (tid = next_number(threads));) {
		char *comm = read_text("/proc/%u/task/%u/comm", pid, tid), *rest = comm;

		if (recording->format->thread && *comm)
			recording->format->thread(recording, pid, tid, strsep(&rest, "\n"));
		free(comm);
		/* A first thread that has ended before the others shows no mappings. */
		mapped = mapped || visit_maps(recording, pid, tid);
	}
}

/* The number of any thread serves to name its process, but samples carry the process's own. */
static uint32_t process_of(uint32_t tid)
{
	char *status = read_text("/proc/%u/status", tid);
	const char *line = strstr(status, "\nTgid:");
	uint32_t pid = line ? (uint32_t)strtoul(line + strlen("\nTgid:"), NULL, 10) : tid;

	free(status);
	return pid;
}

void visit_running(struct recording *recording)
{
	const struct p4pmu_scope *scope = &recording->scope;

	visit_kernel(recording);
	if (scope->kind == P4PMU_SCOPE_PROCESS)
		visit_process(recording, process_of((uint32_t)scope->pid));
	if (scope->kind != P4PMU_SCOPE_CPUS)
		return;

	DIR *processes = opendir("/proc");

	for (uint32_t pid; (pid = next_number(processes));)
		visit_process(recording, pid);
}
