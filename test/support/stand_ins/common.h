/* A test steers both stand-ins by files in the folder $STAND_IN, and reads their log there. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static const char *path(const char *name) {
    static _Thread_local char whole[4096];
    snprintf(whole, sizeof whole, "%s/%s", getenv("STAND_IN"), name);
    return whole;
}

/* The number in that file, or 0 if there is none. */
static int setting(const char *name) {
    int value = 0;
    FILE *file = fopen(path(name), "r");
    if (file) {
        if (fscanf(file, "%d", &value) != 1) value = 0;
        fclose(file);
    }
    return value;
}

#define LOG(...) do { \
    FILE *log = fopen(path("log"), "a"); fprintf(log, __VA_ARGS__); fclose(log); } while (0)
