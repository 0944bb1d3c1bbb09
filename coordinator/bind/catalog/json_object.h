/* json_object.h: json_build_object, which clients' catalog queries call. Its result is text. */
#pragma once
#include "coordinator/bind/binding.h"

MUST_CHECK Status build_json_object(Binder *binder, const ExprList *arguments, const Expr **out);
