/* unbound.h: what the parser reads but nothing carries out. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status refuse_unbound(Binder *binder, const AstStatement *tree);
