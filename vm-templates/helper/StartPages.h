#pragma once

#include "Request.h"

#include <vector>

namespace glovebox::helper {

/// A web server on the guest's loopback, for a browser that starts before its address is known. One tab exercises the
/// browser and closes itself, since an emulated CPU is slow at whatever it does for the first time. The other waits.
class StartPages {
public:
    StartPages();

    std::vector<std::string> addresses() const;
    /// Returns the connection of the tab that waits, once the other is done.
    Fd serve(const Request &request) const;
    /// Sends that tab on, which leaves nothing in its history.
    static bool redirect(const Fd &tab, const std::string &url);

private:
    Fd m_listener;
    std::string m_origin;
};

} // namespace glovebox::helper
