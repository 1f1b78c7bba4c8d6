/* A SteamVR runtime, for Valve's own loader to open. "slots.h" gives each function's place.
   Any function that is not here, such as SetOverlayRaw, is a null pointer. */
#define _GNU_SOURCE
#include <dlfcn.h>

#include "common.h"
#include "slots.h"

enum { TEXTURE_2D = 0x0DE1, RGBA = 0x1908, BYTES = 0x1401, WIDTH = 0x1000, HEIGHT, FORMAT = 0x1003 };
enum { LENS_WIDTH = 320, LENS_HEIGHT = 240, FRAME_BYTES = 2 * 4 * LENS_WIDTH * LENS_HEIGHT };
typedef struct { uintptr_t id; int type, colour_space; } Texture;
typedef struct {
    uint32_t type, width, height, depth, sequence;
    char pose[80];
    uint64_t exposure_ticks;
} FrameHeader;

static int nothing(void) { return 0; }
static int create(const char *key, const char *name, uint64_t *handle) { *handle = 7; return 0; }
static int show(uint64_t handle) { LOG("show\n"); return 0; }
static int hide(uint64_t handle) { LOG("hide\n"); return 0; }
static int set_width(uint64_t handle, float metres) { LOG("width %.7f\n", metres); return 0; }
static void acknowledge(void) { LOG("acknowledged\n"); }

static int set_pose(uint64_t handle, uint32_t device, float *m) {
    LOG("pose %u %g %g %g %g %g %g %g %g %g %g %g %g\n", device,
        m[0], m[1], m[2], m[3], m[4], m[5], m[6], m[7], m[8], m[9], m[10], m[11]);
    return 0;
}

/* Reads the texture back through the caller's OpenGL context, as the compositor would. */
static int set_texture(uint64_t handle, Texture *texture) {
    void *gl = dlopen("libGL.so.1", RTLD_NOW);
    void (*bind)(int, unsigned) = dlsym(gl, "glBindTexture");
    void (*ask)(int, int, int, int *) = dlsym(gl, "glGetTexLevelParameteriv");
    void (*fetch)(int, int, int, int, void *) = dlsym(gl, "glGetTexImage");
    int size[2], format;
    bind(TEXTURE_2D, texture->id);
    ask(TEXTURE_2D, 0, HEIGHT, &size[0]);
    ask(TEXTURE_2D, 0, WIDTH, &size[1]);
    ask(TEXTURE_2D, 0, FORMAT, &format);
    uint8_t *pixels = malloc(4 * size[0] * size[1]);
    fetch(TEXTURE_2D, 0, RGBA, BYTES, pixels);
    LOG("texture %lu %d %d %d\n", texture->id, texture->type, format, pixels[0]);
    if (!setting("no_dump")) {
        char *draft = strdup(path("draft"));
        FILE *file = fopen(draft, "w");
        fwrite(size, sizeof size, 1, file);
        fwrite(pixels, 4, size[0] * size[1], file);
        fclose(file);
        rename(draft, path("texture"));
        free(draft);
    }
    free(pixels);
    return 0;
}

static bool poll(uint32_t *event, uint32_t size) { return (*event = setting("event")); }
static int layout(uint32_t device, int property, int *error) { *error = 0; return 0x12; }
static int has_camera(uint32_t device, bool *has) { *has = !setting("no_camera"); return 0; }
static int acquire(uint32_t device, uint64_t *handle) { LOG("acquire\n"); *handle = 9; return 0; }

static int frame_size(uint32_t device, int type, uint32_t *width, uint32_t *height, uint32_t *bytes) {
    *width = LENS_WIDTH, *height = 2 * LENS_HEIGHT, *bytes = FRAME_BYTES;
    return 0;
}

static int intrinsics(uint32_t device, uint32_t lens, int type, float *focal, float *centre) {
    focal[0] = focal[1] = LENS_WIDTH / 2;
    return 0;
}

/* Two lenses stacked: the left sees red above green, the right blue. Only type 0 is not garbled. */
static int frame(uint64_t handle, int type, uint8_t *pixels, uint32_t bytes, FrameHeader *header) {
    static uint32_t polls, sequence;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    if (++polls < 5) return 113;
    if (!setting("frozen")) sequence = now.tv_sec * 25 + now.tv_nsec / 40000000;
    header->sequence = sequence;
    for (uint32_t at = 0; pixels && at < bytes; at += 4) {
        int row = at / 4 / LENS_WIDTH, colour = row >= LENS_HEIGHT ? 2 : row >= LENS_HEIGHT / 2;
        for (int i = 0; i < 3; i++) pixels[at + i] = type ? rand() : 255 * (i == colour);
        pixels[at + 3] = at * 37 >> 3;
    }
    return 0;
}

static void *system_table[200] = {
    [pollNextEvent] = poll, [acknowledgeQuit_Exiting] = acknowledge,
    [getInt32TrackedDeviceProperty] = layout};
static void *overlay_table[200] = {
    [createOverlay] = create, [showOverlay] = show, [hideOverlay] = hide,
    [setOverlayWidthInMeters] = set_width, [setOverlayTransformTrackedDeviceRelative] = set_pose,
    [setOverlayTexture] = set_texture, [clearOverlayTexture] = nothing,
    [pollNextOverlayEvent] = nothing};
static void *camera_table[200] = {
    [hasCamera] = has_camera, [getCameraFrameSize] = frame_size, [getCameraIntrinsics] = intrinsics,
    [acquireVideoStreamingService] = acquire, [releaseVideoStreamingService] = nothing,
    [getVideoStreamFrameBuffer] = frame};

static int init(void *self, int application, const char *info) { return setting("init_error"); }
static const char *words(void *self, int error) { return "stand-in"; }

static void *interface(void *self, const char *name, int *error) {
    if (error) *error = 0;
    return strstr(name, "System") ? system_table : strstr(name, "Overlay") ? overlay_table : camera_table;
}

void *VRClientCoreFactory(const char *name, int *code) {
    static void *methods[] = {init, nothing, nothing, interface, nothing, words, words};
    static void *core = methods;
    *code = 0;
    return &core;
}
