/* advice_rules.h: the registry of kinds of advice. */
#pragma once
#include "coordinator/report/advice.h"

typedef struct AdviceRule AdviceRule;

typedef struct Adviser {
    const Profile *profile;
    Arena *arena;
    const AdviceRule *rule; /* that is being checked */
    AdviceList advice;
} Adviser;

/* It has one of the two checks, which appends what it finds. */
struct AdviceRule {
    const char *title;
    void (*check_statement)(Adviser *adviser);
    void (*check_step)(Adviser *adviser, uint32_t step_id);
    bool needs_complete_run; /* it compares counters, and those of a running statement mislead */
    const char *remedy;
};

extern const AdviceRule advice_rules[];
extern const size_t advice_rule_count;
