/* The threads and mappings that exist before a recording, from /proc. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "record/record.h"

/* A file of /proc, read line by line. One that cannot be opened is empty. */
struct lines {
	FILE *file;
	char *line;
	size_t size;
};

static struct lines open_lines(const char *path)
{
	return (struct lines){ .file = fopen(path, "re") };
}

static bool next_line(struct lines *lines)
{
	if (!lines->file || getline(&lines->line, &lines->size, lines->file) < 0)
		return false;
	lines->line[strcspn(lines->line, "\n")] = '\0';
	return true;
}

static void close_lines(struct lines *lines)
{
	if (lines->file)
		fclose(lines->file);
	free(lines->line);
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

/* Addresses read as 0 to a user who may not see them. The names are the ones that perf expects. */
static void visit_kernel(struct recording *recording, const struct running_visitor *visitor)
{
	struct lines symbols = open_lines("/proc/kallsyms");
	uint64_t start = 0, end = UINTPTR_MAX;

	while (next_line(&symbols))
		if (!strcmp(from_word(symbols.line, 2), "_text")) {
			start = hex_word(symbols.line, 0);
			break;
		}
	close_lines(&symbols);
	if (start)
		visitor->mapping(recording,
				 &(struct mapping){ KERNEL_PID, start,
						    (start > end ? UINT64_MAX : end) - start, start,
						    "[kernel.kallsyms]_text" });

	struct lines modules = open_lines("/proc/modules");

	while (next_line(&modules)) {
		char name[80];
		struct mapping module = { KERNEL_PID, hex_word(modules.line, 5),
					  strtoull(from_word(modules.line, 1), NULL, 10), 0, name };

		snprintf(name, sizeof name, "[%.*s]", (int)strcspn(modules.line, " "),
			 modules.line);
		if (module.start)
			visitor->mapping(recording, &module);
	}
	close_lines(&modules);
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
static bool visit_maps(struct recording *recording, const struct running_visitor *visitor,
		       uint32_t pid, uint32_t tid)
{
	char path[64];
	bool found = false;

	snprintf(path, sizeof path, "/proc/%u/task/%u/maps", pid, tid);

	struct lines maps = open_lines(path);

	while (next_line(&maps)) {
		const char *mode = from_word(maps.line, 1), *file = from_word(maps.line, 5);
		char *dash;
		uint64_t start = strtoull(maps.line, &dash, 16);

		if (*dash != '-' || strlen(mode) < 3 || mode[2] != 'x')
			continue;
		found = true;
		visitor->mapping(recording,
				 &(struct mapping){ pid, start, hex_word(dash + 1, 0) - start,
						    hex_word(maps.line, 2),
						    *file ? file : "//anon" });
	}
	close_lines(&maps);
	return found;
}

static void visit_process(struct recording *recording, const struct running_visitor *visitor,
			  uint32_t pid)
{
	char path[64];
	bool mapped = false;

	snprintf(path, sizeof path, "/proc/%u/task", pid);

	DIR *threads = opendir(path);

	for (uint32_t tid; (tid = next_number(threads));) {
		snprintf(path, sizeof path, "/proc/%u/task/%u/comm", pid, tid);

		struct lines name = open_lines(path);

		if (visitor->thread && next_line(&name))
			visitor->thread(recording, pid, tid, name.line);
		close_lines(&name);
		/* A first thread that has ended before the others shows no mappings. */
		mapped = mapped || visit_maps(recording, visitor, pid, tid);
	}
}

/* The number of any thread serves to name its process, but samples carry the process's own. */
static uint32_t process_of(uint32_t tid)
{
	char path[32];
	uint32_t pid = tid;

	snprintf(path, sizeof path, "/proc/%u/status", tid);

	struct lines status = open_lines(path);

	while (next_line(&status))
		if (!strncmp(status.line, "Tgid:", 5))
			pid = (uint32_t)strtoul(status.line + 5, NULL, 10);
	close_lines(&status);
	return pid;
}

void visit_running(struct recording *recording, const struct running_visitor *visitor)
{
	const struct p4pmu_scope *scope = &recording->scope;

	visit_kernel(recording, visitor);
	if (scope->kind == P4PMU_SCOPE_PROCESS)
		visit_process(recording, visitor, process_of((uint32_t)scope->pid));
	if (scope->kind != P4PMU_SCOPE_CPUS)
		return;

	DIR *processes = opendir("/proc");

	for (uint32_t pid; (pid = next_number(processes));)
		visit_process(recording, visitor, pid);
}
