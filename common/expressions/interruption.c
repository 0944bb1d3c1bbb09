#include "common/expressions/interruption.h"

static _Thread_local Interruption current;

void interruption_set(Interruption interruption)
{
    current = interruption;
}

bool interruption_is_set(void)
{
    return current.check != NULL;
}

Status interruption_check(Error *err)
{
    return current.check != NULL ? current.check(current.context, err) : STATUS_OK;
}
