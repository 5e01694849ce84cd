/* The call table of the real system. */
#include "support/test.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/perf_event.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backend/linux/cpus.h"

TEST(the_real_table_reads_writes_maps_and_locks)
{
	const struct os *os = p4pmu_os();
	char path[] = "/tmp/p4pmu-test-XXXXXX", got[3] = "";
	struct cpus allowed;
	void *memory;

	close(mkstemp(path));
	int ours = os->open(os, path, O_RDWR), theirs = os->open(os, path, O_RDWR | O_NOFOLLOW);
	unlink(path);
	assert_int_equal(os->pwrite(os, ours, "ab", 2, 5), 2);
	assert_int_equal(os->pread(os, theirs, got, 2, 5), 2);
	assert_string_equal(got, "ab");
	assert_int_equal(os->map(os, theirs, 7, false, &memory), 0);
	assert_memory_equal((char *)memory + 5, "ab", 2);
	os->unmap(os, memory, 7);
	assert_true(os->map(os, -1, 7, false, &memory) < 0);

	assert_int_equal(os->lock(os, ours, LOCK_TRY, 4, 2), 0);
	assert_int_equal(os->lock(os, ours, LOCK_TEST, 4, 2), 0);
	assert_int_equal(os->lock(os, theirs, LOCK_TEST, 5, 1), 1);
	assert_true(os->lock(os, theirs, LOCK_TRY, 5, 1) < 0);
	assert_int_equal(os->lock(os, theirs, LOCK_TRY, 6, 1), 0);
	assert_int_equal(os->lock(os, ours, LOCK_RELEASE, 4, 2), 0);
	assert_int_equal(os->lock(os, theirs, LOCK_TEST, 5, 1), 0);
	os->close(os, ours);
	os->close(os, theirs);

	assert_int_equal(os->get_affinity(os, &allowed), 0);
	assert_int_equal(os->set_affinity(os, &allowed), 0);
	uint64_t before = os->clock(os);
	usleep(1000);
	assert_true(os->clock(os) - before >= 1000000);
}

enum { CLOSES_ON_EXEC, DOES_NOT, CANNOT_TRY };

/* A filter makes this process's perf_event_open() refuse every flag, as Linux 3.13 refuses ours. */
static int open_without_flags(const struct os *os)
{
	enum { LOW_HALF = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 4 : 0 };
	struct sock_filter steps[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
			 offsetof(struct seccomp_data, args[4]) + LOW_HALF),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 1, 0),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EINVAL),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	const struct sock_fprog filter = { LENGTH(steps), steps };
	const struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					      .size = sizeof attr,
					      .exclude_kernel = 1 };

	if (os->perf_open(os, &attr, 0, -1, -1) < 0 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter))
		return CANNOT_TRY;
	int fd = os->perf_open(os, &attr, 0, -1, -1);

	return fd >= 0 && fcntl(fd, F_GETFD) == FD_CLOEXEC ? CLOSES_ON_EXEC : DOES_NOT;
}

TEST(an_event_closes_on_exec_on_a_kernel_without_the_flag)
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(open_without_flags(p4pmu_os()));
	assert_int_equal(waitpid(child, &status, 0), child);
	if (WEXITSTATUS(status) == CANNOT_TRY)
		skip_missing("permission to count, and seccomp");
	assert_int_equal(status, CLOSES_ON_EXEC);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_real_table_reads_writes_maps_and_locks),
		cmocka_unit_test(an_event_closes_on_exec_on_a_kernel_without_the_flag),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
