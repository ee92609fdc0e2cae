#include "support/Property.h"

#include <cstdlib>

namespace glovebox::test {

void seedProperties()
{
    setenv("RC_PARAMS", "seed=1 max_success=300", 0);
}

} // namespace glovebox::test
