#include "policy/Decision.h"

namespace glovebox {

QString verdictName(Verdict verdict)
{
    return verdict == Verdict::Allow ? "allow" : verdict == Verdict::Ask ? "ask" : "deny";
}

QString accessName(SiteAccess access)
{
    return access == SiteAccess::ReadOnly ? "read_only" : access == SiteAccess::Asks ? "ask" : "trust";
}

Decision stricterOf(const Decision &first, const Decision &second)
{
    return second.verdict > first.verdict || (second.verdict == first.verdict && first.rule.isEmpty()) ? second : first;
}

} // namespace glovebox
