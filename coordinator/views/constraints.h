/* constraints.h: every constraint, for the views that list them. */
#pragma once
#include "coordinator/views/relations.h"

typedef struct CatalogConstraint {
    uint32_t oid;
    const char *name;
    const ConstraintDefinition *definition;
    const CatalogRelation *owner, *parent; /* only a reference has a parent */
    const IndexDefinition *index; /* of a key, or the parent's that a reference needs; else NULL */
} CatalogConstraint;
typedef LIST(CatalogConstraint) CatalogConstraintList;

CatalogConstraintList list_constraints(const CatalogScan *scan);

/* As SQL spells them. */
RETURNS_NONNULL const char *constraint_kind_name(ConstraintKind kind);
RETURNS_NONNULL const char *reference_action_name(ReferenceAction action);
