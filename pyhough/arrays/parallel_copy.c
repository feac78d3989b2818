/* A memcpy on several threads, since one thread cannot keep a PCIe link busy.
 *
 * The call returns only when every byte is in place, so no thread outlives its use of the memory.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <time.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { kPartBytes = 128 << 10, kLingerMicroseconds = 200 };

/* One copy at a time has the helpers. These three change only while no part is left or taken. */
static pthread_mutex_t ownership = PTHREAD_MUTEX_INITIALIZER;
static char* sharedTarget;
static const char* sharedSource;
static size_t sharedSize;
static atomic_long partsToTake, partsToFinish;

static pthread_mutex_t sleeping = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t alarmClock = PTHREAD_COND_INITIALIZER;
static int helpers;

/* These stores go past the cache. The GPU reads memory far faster than another core's cache. */
static void copyPastCache(char* target, const char* source, size_t size) {
    size_t done = 0;
#ifdef __SSE2__
    const size_t toCacheLine = -(uintptr_t)target % 64;
    done = toCacheLine < size ? toCacheLine : size;
    memcpy(target, source, done);
    for (; done + 64 <= size; done += 64) {
        _mm_prefetch(source + done + 2048, _MM_HINT_T1);
        for (size_t at = done; at < done + 64; at += 16)
            _mm_stream_si128((__m128i*)(target + at),
                             _mm_loadu_si128((const __m128i*)(source + at)));
    }
    _mm_sfence();
#endif
    memcpy(target + done, source + done, size - done);
}

/* Copy one part of the shared copy, and return 0 if none was left. */
static int copyOnePart(void) {
    long left = partsToTake;
    do {
        if (left == 0) return 0;
    } while (!atomic_compare_exchange_weak(&partsToTake, &left, left - 1));
    const size_t start = (left - 1) * (size_t)kPartBytes, rest = sharedSize - start;
    copyPastCache(sharedTarget + start, sharedSource + start,
                  rest < kPartBytes ? rest : kPartBytes);
    partsToFinish--;
    return 1;
}

static void spinOnce(void) {
#ifdef __SSE2__
    _mm_pause();
#endif
}

static long microseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

/* A helper lingers after its work, since the next chunk comes sooner than it could be woken. */
static void* help(void* unused) {
    for (;;) {
        pthread_mutex_lock(&sleeping);
        while (partsToTake == 0) pthread_cond_wait(&alarmClock, &sleeping);
        pthread_mutex_unlock(&sleeping);
        pthread_cond_signal(&alarmClock); /* Each wakes two more, so the caller wakes only one. */
        pthread_cond_signal(&alarmClock);
        for (long lastWork = microseconds(); microseconds() - lastWork < kLingerMicroseconds;) {
            if (copyOnePart())
                lastWork = microseconds();
            else
                spinOnce();
        }
    }
    return unused;
}

/* The helpers block every signal, so that those reach the program's own threads. */
static void startHelpers(int wanted) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    for (pthread_t thread; helpers < wanted; helpers++) pthread_create(&thread, NULL, help, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void parallel_copy(char* target, const char* source, size_t size, int threads) {
    if (pthread_mutex_trylock(&ownership) != 0) {
        copyPastCache(target, source, size);
        return;
    }
    if (helpers < threads - 1) startHelpers(threads - 1);
    sharedTarget = target;
    sharedSource = source;
    sharedSize = size;
    partsToFinish = (size + kPartBytes - 1) / kPartBytes;
    pthread_mutex_lock(&sleeping);
    partsToTake = partsToFinish;
    pthread_mutex_unlock(&sleeping);
    pthread_cond_signal(&alarmClock);

    while (copyOnePart()) continue;
    while (partsToFinish > 0) sched_yield();
    pthread_mutex_unlock(&ownership);
}
