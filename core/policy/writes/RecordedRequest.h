#pragma once

#include "policy/writes/Effect.h"

namespace glovebox {

/// A request as far as a log's `network` event tells it.
struct RecordedRequest {
    Request request;
    /// No field was hidden, cut or left out.
    bool isWhole = true;
    /// What the gateway made of the whole request. Older sessions lack it.
    std::optional<RequestEffect> effectOfTheTime;

    /// Empty for a connection whose requests were not read.
    static std::optional<RecordedRequest> fromEvent(const QJsonObject &untrusted);

    /// With a policy's own harmless shapes.
    RequestEffect effectUnder(const QList<HarmlessShape> &ownShapes) const;
};

} // namespace glovebox
