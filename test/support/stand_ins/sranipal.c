/* SRanipal's exports. It plays the rows that are appended to the file "eyes". */
#include <pthread.h>
#include <stddef.h>

#include "common.h"

typedef struct {
    uint64_t validity;
    float origin_mm[3], direction[3], pupil_mm, openness, pupil_position[2];
} SingleEye;
typedef struct { SingleEye eye; bool convergence_valid; float convergence_mm; } CombinedEye;
typedef struct { SingleEye left, right; CombinedEye combined; int count, improvements[10]; } Verbose;
typedef struct { bool no_user; int frame, time_ms; Verbose verbose; float expression[6]; } EyeData;
_Static_assert(sizeof(EyeData) == 240 && offsetof(EyeData, verbose.combined) == 112, "layout");

static void (*volatile callback)(const EyeData *);

static char *read_eye(char *at, SingleEye *eye) {
    eye->validity = strtol(at, &at, 10);
    for (int i = 0; i < 3; i++) eye->origin_mm[i] = strtof(at, &at);
    for (int i = 0; i < 3; i++) eye->direction[i] = strtof(at, &at);
    eye->pupil_mm = strtof(at, &at);
    return at;
}

static void *play(void *unused) {
    FILE *rows = fopen(path("eyes"), "r");
    for (char row[1024];; usleep(1000)) {
        void (*deliver)(const EyeData *) = callback;
        long start = ftell(rows);
        if (!deliver || !fgets(row, sizeof row, rows) || !strchr(row, '\n')) {
            fseek(rows, start, SEEK_SET);
            continue;
        }
        EyeData data = {0};
        char *at = row;
        data.frame = strtol(at, &at, 10);
        data.time_ms = strtol(at, &at, 10);
        at = read_eye(read_eye(at, &data.verbose.left), &data.verbose.right);
        read_eye(at, &data.verbose.combined.eye);
        deliver(&data);
    }
}

int Initial(int type, void *config) {
    static pthread_t player;
    LOG("Initial %d\n", type);
    if (setting("crash")) abort();
    sleep(setting("initial_s"));
    if (!player) pthread_create(&player, NULL, play, NULL);
    return setting("initial_code");
}
int Release(int type) { LOG("Release %d\n", type); return 0; }
bool IsViveProEye(void) { return !setting("other_headset"); }
int RegisterEyeDataCallback_v2(void (*given)(const EyeData *)) { callback = given; return 0; }
int UnregisterEyeDataCallback_v2(void (*given)(const EyeData *)) { callback = NULL; return 0; }
int SRanipal_GetVersion(char **version) { *version = "1.3.2.0"; return 0; }
int LaunchEyeCalibration(void *unused) {
    while (setting("calibrating")) usleep(1000);
    return setting("calibration_code");
}
