#pragma once

namespace glovebox::helper {

/// From the initial RAM disk: loads the drivers, moves onto the root disk, and sets up what programs expect.
void bootSystem();

/// Opens the channel to the host, once its device appears.
int openHostChannel();

} // namespace glovebox::helper
