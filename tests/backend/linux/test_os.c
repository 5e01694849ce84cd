/* The call table of the real system. */
#include "support/test.h"

#include <fcntl.h>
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

	assert_int_equal(os->lock(os, ours, LOCK_WAIT, 4, 2), 0);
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

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_real_table_reads_writes_maps_and_locks),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
