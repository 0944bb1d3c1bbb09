/* build_name.h: what tells this program's file from any other build of pxq. */
#pragma once

enum { BUILD_NAME_BYTES = 64 };

/* Such as "0.1.0 (build 5f3a09c1d2e47b68)", from the id that the linker gave it. */
void build_name_write(char name[BUILD_NAME_BYTES]);
