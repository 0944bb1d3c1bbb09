/* host_memory.h: how much memory the processes of this job may use on this host. */
#pragma once
#include "common/compiler.h"

/* The host's memory, or the lowest limit of this process's control groups if that is less. */
size_t host_memory_bytes(void);
