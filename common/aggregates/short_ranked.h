/* short_ranked.h: a row of arg_min, first and their like as one integer, where it fits. */
#pragma once
#include "common/types/type.h"

/* Whether $short_ranked takes a value and a key of these types. */
bool short_ranked_suits(Type value, Type key);
