/* sample.h: TABLESAMPLE, Oracle's SAMPLE and USING SAMPLE. */
#pragma once
#include "coordinator/bind/scope.h"

/* Leaves the relation a sample of its rows. Does nothing if `tree` is NULL. */
MUST_CHECK Status apply_sample(Binder *binder, const AstSample *tree, Relation *relation);
