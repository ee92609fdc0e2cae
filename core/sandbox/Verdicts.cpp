#include "sandbox/Verdicts.h"

namespace glovebox {

Event verdictEvent(const Decision &decision, qint64 action)
{
    return {.kind = EventKind::Verdict, .facts = decision.addedTo({}), .action = action};
}

Failure cancelledBeforeStart()
{
    return failure(ErrorKind::Cancelled, "Not performed: the call was cancelled.");
}

Failure refusedByPolicy(const Decision &decision)
{
    return failure(ErrorKind::Refused, "Not performed: refused by policy (rule \"%1\"). %2", decision.rule,
                   decision.reason);
}

} // namespace glovebox
