/* sample-workload FAULTS [wait]: takes FAULTS page faults in touch_pages(), on a second thread.
 * With "wait", that thread first says "ready" and waits for a line of input. */
#include <pthread.h>
#include <stdio.h>

#include "support/faults.h"

static void *work(void *arguments)
{
	char **argv = arguments;

	if (argv[2] && (puts("ready") < 0 || fflush(stdout) != 0 || getchar() == EOF))
		return NULL;
	touch_pages(new_fault_area(), strtoul(argv[1], NULL, 10));
	return NULL;
}

int main(int argc, char **argv)
{
	pthread_t thread;

	return argc < 2 || pthread_create(&thread, NULL, work, argv) || pthread_join(thread, NULL);
}
