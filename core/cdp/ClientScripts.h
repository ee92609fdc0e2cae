#pragma once

#include "cdp/CdpMessage.h"

#include <QJsonArray>

namespace glovebox {

/// The script in a command, out of the wrapping that Playwright or Puppeteer gave it.
struct ClientScript {
    QString source;
    QJsonArray arguments;
    /// It looks like one with which the client's library finds, measures or waits for elements. Any can be made to.
    bool isLibraryCode = false;

    /// Empty if the command has none.
    static std::optional<ClientScript> of(const CdpMessage &command);

    /// With its arguments.
    QString text() const;
    /// What a person is told of it.
    QString phrase() const;
    /// The same, if it is how a library gives a kind of input. Else empty.
    QString inputPhrase() const;
    /// The files that Playwright has read on its own machine, and hands to the page.
    std::vector<gesture::Carry> uploads() const;
};

} // namespace glovebox
