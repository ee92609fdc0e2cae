#pragma once

#include "cdp/CdpMessage.h"

namespace glovebox {

/// A client names a folder of its own machine for downloads. They go to the guest's usual one instead, and leave it
/// like any other file. Other commands are returned as they are.
CdpMessage withDownloadsInGuest(const CdpMessage &command);

/// A client makes paths on its own machine from the names in a download's events, and reads and deletes what is there.
/// Empty for an event that must not reach it. Other messages are returned as they are.
std::optional<CdpMessage> withHarmlessDownloadNames(const CdpMessage &untrusted);

/// Without a folder, and never empty.
QString plainFileName(const QString &untrusted);

} // namespace glovebox
