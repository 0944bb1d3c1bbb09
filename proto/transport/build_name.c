#include "proto/transport/build_name.h"

#include "common/compiler.h"
#include "config.h"

#include <endian.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

static size_t padded(size_t length, size_t alignment)
{
    return (length + alignment - 1) / alignment * alignment;
}

static void read_notes(const char *notes, size_t length, size_t alignment, uint64_t *id)
{
    for (size_t offset = 0; offset + sizeof(ElfW(Nhdr)) <= length;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + offset);
        offset = padded(offset + sizeof *note + note->n_namesz, alignment);
        if (note->n_type == NT_GNU_BUILD_ID)
            memcpy(id, notes + offset, MIN(sizeof *id, (size_t)note->n_descsz));
        offset = padded(offset + note->n_descsz, alignment);
    }
}

/* The program is the first object, so this stops the walk. */
static int read_program(struct dl_phdr_info *program, size_t size, void *id)
{
    (void)size;
    for (size_t index = 0; index < program->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &program->dlpi_phdr[index];
        /* NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers. */
        const char *bytes = (const char *)(program->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_NOTE)
            read_notes(bytes, segment->p_memsz, segment->p_align, id);
    }
    return 1;
}

void build_name_write(char name[BUILD_NAME_BYTES])
{
    uint64_t id = 0;
    dl_iterate_phdr(read_program, &id);
    (void)snprintf(name, BUILD_NAME_BYTES, PACKAGE_VERSION " (build %016" PRIx64 ")", be64toh(id));
}
