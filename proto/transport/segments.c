#include "proto/transport/segments.h"

#include "common/file.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Open MPI 4 and 5: after the name come the host, the user, the job and the rank. */
static bool is_segment(const char *path)
{
    return fnmatch("/dev/shm/vader_segment.*.*[0-9]", path, FNM_PATHNAME) == 0 ||
           fnmatch("/dev/shm/sm_segment.*.*[0-9]", path, FNM_PATHNAME) == 0;
}

/* MPI does not tell their names, but a rank maps those of its own job and no others. */
void segments_remove(void)
{
    FILE *mappings = fopen("/proc/self/maps", "re");
    if (mappings == NULL)
        return;
    for (char line[PATH_MAX]; fgets(line, sizeof line, mappings) != NULL;) {
        line[strcspn(line, "\n")] = '\0';
        const char *path = strchr(line, '/');
        if (path != NULL && is_segment(path))
            file_remove(path);
    }
    (void)fclose(mappings);
}
