/* touch-pages PAGES: takes PAGES page faults in each of its main thread, a second thread and a
 * child process. With a second argument it starts the thread, says so, and waits for a line first.
 */
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#include "support/faults.h"

static pthread_barrier_t go;

static void *touch_when_told(void *pages)
{
	pthread_barrier_wait(&go);
	return take_faults_in_thread(pages);
}

int main(int argc, char **argv)
{
	size_t pages = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
	pthread_t thread;

	pthread_barrier_init(&go, NULL, 2);
	if (pthread_create(&thread, NULL, touch_when_told, &pages))
		return 1;
	if (argc > 2 && (puts("ready") < 0 || fflush(stdout) || getchar() == EOF))
		return 1;
	pthread_barrier_wait(&go);
	pthread_join(thread, NULL);

	pid_t child = fork();
	take_faults(pages);
	if (!child)
		_exit(0);
	return wait(NULL) != child;
}
