#include "common/kernels/movement.h"
