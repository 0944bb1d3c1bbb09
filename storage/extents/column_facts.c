#include "storage/extents/column_facts.h"

#include "common/vectors/vector.h"

Bound bound_of_text(Text text)
{
    Bound bound = {.text.length = BOUND_ABSENT};
    if (text.length <= BOUND_TEXT_BYTES) {
        memcpy(bound.text.bytes, text.bytes, text.length);
        bound.text.length = (uint8_t)text.length;
    }
    return bound;
}

static inline Value bound_value(TypeClass class, const Bound *bound)
{
    if (class == CLASS_EXACT)
        return (Value){.exact = bound->exact};
    if (class == CLASS_REAL)
        return (Value){.real = real_from_ordered((int64_t)bound->exact)};
    if (bound->text.length == BOUND_ABSENT)
        return (Value){.is_null = true};
    return (Value){.text = {bound->text.bytes, bound->text.length}};
}

/* `direction` is -1 for a lower bound and 1 for an upper. An absent bound stays absent. */
static void widen(TypeClass class, Bound *bound, const Bound *other, int direction)
{
    const Value own = bound_value(class, bound);
    const Value offered = bound_value(class, other);
    if (!own.is_null && (offered.is_null || value_compare(class, offered, own) * direction > 0))
        *bound = *other;
}

static ValueOrder joined_order(const ColumnFacts *first, const ColumnFacts *second)
{
    const ValueOrder within = (ValueOrder)MIN(first->order, second->order);
    if (within == ORDER_NONE || first->max.exact > second->min.exact)
        return ORDER_NONE;
    return first->max.exact == second->min.exact ? ORDER_NEVER_FALLS : within;
}

void column_facts_append(ColumnFacts *facts, const ColumnFacts *next)
{
    if (next->value_count + next->null_count == 0)
        return;
    if (facts->value_count + facts->null_count == 0) {
        *facts = *next;
        return;
    }
    facts->order = joined_order(facts, next);
    if (facts->value_count == 0) {
        facts->min = next->min;
        facts->max = next->max;
    } else if (next->value_count > 0) {
        widen((TypeClass)facts->class, &facts->min, &next->min, -1);
        widen((TypeClass)facts->class, &facts->max, &next->max, 1);
    }
    facts->value_count += next->value_count;
    facts->null_count += next->null_count;
    facts->cached_bytes += next->cached_bytes;
}

ColumnFacts column_facts_of_value(TypeClass class, Value value, uint64_t count)
{
    if (value.is_null)
        return (ColumnFacts){.null_count = count, .cached_bytes = count, .class = class};
    ColumnFacts facts = {.value_count = count, .class = class};
    if (class == CLASS_TEXT) {
        facts.min = bound_of_text(value.text);
        facts.cached_bytes = count * (value.text.length + sizeof(uint32_t));
    } else {
        facts.min.exact = class == CLASS_REAL ? real_to_ordered(value.real) : value.exact;
        facts.cached_bytes = count * width_for_range(facts.min.exact, facts.min.exact);
    }
    facts.max = facts.min;
    if (class == CLASS_EXACT)
        facts.order = count == 1 ? ORDER_RISES : ORDER_NEVER_FALLS;
    return facts;
}

void column_facts_overlay(ColumnFacts *facts, const ColumnFacts *other, bool keeps_order)
{
    if (other->value_count + other->null_count == 0)
        return;
    const ColumnFacts before = *facts;
    column_facts_append(facts, other);
    facts->value_count = MAX(before.value_count, other->value_count);
    facts->null_count = MAX(before.null_count, other->null_count);
    facts->cached_bytes = MAX(before.cached_bytes, other->cached_bytes);
    facts->order = keeps_order ? MIN(before.order, other->order) : ORDER_NONE;
}

ValueBounds column_facts_bounds(const ColumnFacts *facts)
{
    const Value none = {.is_null = true};
    const bool has_values = facts->value_count > 0;
    return (ValueBounds){
        .min = has_values ? bound_value((TypeClass)facts->class, &facts->min) : none,
        .max = has_values ? bound_value((TypeClass)facts->class, &facts->max) : none,
        .has_nulls = facts->null_count > 0,
        .has_values = has_values};
}
