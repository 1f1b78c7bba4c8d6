/* Preloaded, this adds the 64-bit nanoseconds in the file $SHIFTED_CLOCK to the system clock. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#define NEXT(name) static __typeof__(name) *next; if (!next) next = dlsym(RTLD_NEXT, #name)
#define A_DATE_S 1000000000 /* no machine has been up so long */

static volatile long long *shift_ns;

__attribute__((constructor)) static void map_shift(void) {
  int file = open(getenv("SHIFTED_CLOCK"), O_RDONLY);
  shift_ns = mmap(NULL, sizeof *shift_ns, PROT_READ, MAP_SHARED, file, 0);
  close(file);
}

static struct timespec shifted(struct timespec time, int sign) {
  if (!shift_ns || time.tv_sec < A_DATE_S) return time;
  long long ns = time.tv_sec * 1000000000LL + time.tv_nsec + sign * *shift_ns;
  return (struct timespec){ns / 1000000000, ns % 1000000000};
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  NEXT(clock_gettime);
  int failed = next(clock, time);
  if (!failed) *time = shifted(*time, 1);
  return failed;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

/* The kernel knows nothing of the shift, so it comes off each deadline again. */
int pthread_cond_timedwait(pthread_cond_t *cond, pthread_mutex_t *mutex, const struct timespec *until) {
  NEXT(pthread_cond_timedwait);
  struct timespec real = shifted(*until, -1);
  return next(cond, mutex, &real);
}

int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *until) {
  NEXT(pthread_mutex_timedlock);
  struct timespec real = shifted(*until, -1);
  return next(mutex, &real);
}

int sem_timedwait(sem_t *semaphore, const struct timespec *until) {
  NEXT(sem_timedwait);
  struct timespec real = shifted(*until, -1);
  return next(semaphore, &real);
}
