#pragma once

#include <rapidcheck.h>

namespace glovebox::test {

/// Fixes RapidCheck's seed, unless RC_PARAMS already chooses one.
void seedProperties();

/// For QVERIFY(holds([] { ... RC_ASSERT(...); })).
template <typename Property>
bool holds(Property &&property)
{
    seedProperties();
    return rc::check(std::forward<Property>(property));
}

} // namespace glovebox::test
