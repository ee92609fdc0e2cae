#pragma once

#include "policy/writes/HarmlessShape.h"
#include "policy/writes/Outline.h"

#include <QSet>

namespace glovebox {

/// Whether all of the request fits the shape. One part that does not, or that could mean something else, is enough.
bool fitsShape(const RequestOutline &outline, const HarmlessShape &shape);

/// Whether it is GraphQL and only queries. `knownQueries` are the hashes of documents that were seen to do so.
bool isGraphQlQuery(const RequestOutline &outline, const QSet<QString> &knownQueries);

} // namespace glovebox
