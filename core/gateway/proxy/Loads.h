#pragma once

#include "gateway/pipeline/GuestRequest.h"
#include "settle/LoadTracker.h"

namespace glovebox {

/// What a request means for the guest's screen.
LoadTracker::Load loadOf(const GuestRequest &request);

/// Whether the end of a reply with this head is nothing to wait for: events, media, a download.
bool isOpenEnded(const HttpHead &reply);

} // namespace glovebox
