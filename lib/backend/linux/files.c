/* The kernel's small text files, and the lists of CPUs in them. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "backend/linux/cpus.h"
#include "core/base/error.h"

static int PRINTF_LIKE(4, 0) read_file(const struct os *os, char *text, size_t size,
				       const char *path_format, va_list arguments)
{
	char path[PATH_MAX];
	struct text name = p4pmu_text(path, sizeof path);
	size_t length = 0;
	ssize_t got = 1;

	text[0] = '\0';
	p4pmu_vprint(&name, path_format, arguments);
	int fd = os->open(os, path, O_RDONLY);
	if (fd < 0)
		return fd;
	while (length < size && (got = os_read(os, fd, text + length, size - length)) > 0)
		length += (size_t)got;
	os->close(os, fd);
	if (length == size) {
		text[size - 1] = '\0';
		return -EFBIG;
	}
	while (length && is_space(text[length - 1]))
		length--;
	text[length] = '\0';
	return got < 0 ? (int)got : (int)length;
}

int p4pmu_read_file(const struct os *os, char *text, size_t size, const char *path_format, ...)
{
	va_list arguments;

	va_start(arguments, path_format);
	int length = read_file(os, text, size, path_format, arguments);
	va_end(arguments);
	return length;
}

long long p4pmu_read_number(const struct os *os, long long otherwise, const char *path_format, ...)
{
	char text[32];
	va_list arguments;
	uint64_t value;

	va_start(arguments, path_format);
	int length = read_file(os, text, sizeof text, path_format, arguments);
	va_end(arguments);

	struct token digits = { text, (size_t)MAX(length, 0) };
	bool negative = p4pmu_token_skip(&digits, "-");
	if (!p4pmu_token_number(digits, 10, &value) || value > LLONG_MAX)
		return otherwise;
	return negative ? -(long long)value : (long long)value;
}

int p4pmu_fail_errno(struct p4pmu_error *why, int error, const char *action)
{
	const char *cure = error == EMFILE   ? "; raise the limit with ulimit -n, or ask for fewer "
					       "events, threads or CPUs"
			   : error == ENFILE ? "; raise the sysctl fs.file-max"
			   : error == ENOMEM ? "; free some memory, or ask for fewer events"
					     : "";
	int code = *cure ? P4PMU_E_RESOURCES : P4PMU_E_SYSTEM;
	char words[128];

	p4pmu_error_set(why, code, "cannot %s: %s%s", action,
			strerror_r(error, words, sizeof words), cure);
	p4pmu_error_errno(why, error);
	return code;
}

int p4pmu_cpus_next(const struct cpus *cpus, int after)
{
	for (int cpu = after + 1; cpu < MAX_CPUS; cpu += CPUS_PER_WORD - cpu % CPUS_PER_WORD) {
		unsigned long rest = cpus->words[cpu / CPUS_PER_WORD] >> cpu % CPUS_PER_WORD;

		if (rest)
			return cpu + (int)lowest_bit(rest);
	}
	return -1;
}

unsigned p4pmu_cpus_count(const struct cpus *cpus)
{
	unsigned count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cpus->words); i++)
		count += bit_count(cpus->words[i]);
	return count;
}

/* Room for every CPU, named one by one. */
enum { LONGEST_CPU_LIST = 5 * MAX_CPUS };

bool p4pmu_cpus_parse(const char *text, struct cpus *cpus)
{
	struct token rest = p4pmu_token(text, LONGEST_CPU_LIST);
	struct cpus found = { 0 };

	*cpus = found;
	if (rest.length > LONGEST_CPU_LIST)
		return false;
	while (rest.at) {
		struct token range = p4pmu_token_cut(&rest, ',');
		struct token from = p4pmu_token_cut(&range, '-');
		uint64_t first, last;

		if (!p4pmu_token_number(from, 10, &first) ||
		    !p4pmu_token_number(range.at ? token_trim(range) : from, 10, &last) ||
		    first > last || last >= MAX_CPUS)
			return false;
		while (first <= last)
			cpus_add(&found, (int)first++);
	}
	*cpus = found;
	return true;
}

bool p4pmu_cpus_read(const struct os *os, struct cpus *cpus, const char *path_format, ...)
{
	char text[4097];
	va_list arguments;

	va_start(arguments, path_format);
	int length = read_file(os, text, sizeof text, path_format, arguments);
	va_end(arguments);
	return p4pmu_cpus_parse(length < 0 ? "" : text, cpus);
}

void p4pmu_cpus_online(const struct os *os, struct cpus *cpus)
{
	if (!p4pmu_cpus_read(os, cpus, "/sys/devices/system/cpu/online"))
		os->get_affinity(os, cpus);
}

void p4pmu_cpus_siblings(const struct os *os, int cpu, struct cpus *siblings)
{
	p4pmu_cpus_read(os, siblings, "/sys/devices/system/cpu/cpu%d/topology/thread_siblings_list",
			cpu);
	cpus_add(siblings, cpu);
}
