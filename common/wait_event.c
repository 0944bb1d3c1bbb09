#include "common/wait_event.h"

#define WAIT_DESCRIPTION(enumerator, name, wait_class) [enumerator] = {name, wait_class},
static const struct {
    const char *name, *wait_class;
} descriptions[] = {WAIT_EVENTS(WAIT_DESCRIPTION)};

const char *wait_event_name(WaitEvent event)
{
    return descriptions[event].name;
}

const char *wait_event_class(WaitEvent event)
{
    return descriptions[event].wait_class;
}

void wait_counter_add(WaitCounter *total, WaitCounter part)
{
    total->waits += part.waits;
    total->time_ns += part.time_ns;
    total->longest_ns = MAX(total->longest_ns, part.longest_ns);
}

void wait_counter_charge(WaitCounter *counter, uint64_t time_ns)
{
    wait_counter_add(counter, (WaitCounter){1, time_ns, time_ns});
}

void wait_profile_add(WaitProfile *total, const WaitProfile *part)
{
    for (size_t event = 0; event < WAIT_EVENT_COUNT; event++)
        wait_counter_add(&total->events[event], part->events[event]);
}
