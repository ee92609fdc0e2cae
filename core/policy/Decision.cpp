#include "policy/Decision.h"

namespace glovebox {

QString verdictName(Verdict verdict)
{
    return verdict == Verdict::Allow ? "allow" : verdict == Verdict::Ask ? "ask" : "deny";
}

} // namespace glovebox
