#include "coordinator/shell/prompt/history.h"

#include "common/buffer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HISTORY_ENTRIES = 1000 };

/* Empty, and so no file's, if there is no home directory. */
static const char *history_path(Buffer *space)
{
    const char *home = getenv("HOME");
    if (home != NULL)
        buffer_format(space, "%s/.pxq_history", home);
    return buffer_string(space);
}

History *history_open(void)
{
    HistEvent event;
    Buffer path = {0};
    History *opened = history_init();
    history(opened, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(opened, &event, H_SETUNIQUE, 1);
    history(opened, &event, H_LOAD, history_path(&path));
    buffer_destroy(&path);
    return opened;
}

static void add_to_file(const char *path, const char *entry)
{
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return;
    /* libedit changes the mode of what it saves to, which must not be a link to /dev/null. */
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
        HistEvent event;
        (void)flock(descriptor, LOCK_EX);
        History *stored = history_open();
        history(stored, &event, H_ENTER, entry);
        history(stored, &event, H_SAVE, path);
        history_end(stored);
    }
    close(descriptor);
}

void history_remember(History *own, const char *entry)
{
    HistEvent event;
    Buffer path = {0};
    history(own, &event, H_ENTER, entry);
    add_to_file(history_path(&path), entry);
    buffer_destroy(&path);
}
