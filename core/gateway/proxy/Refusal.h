#pragma once

#include "http/HttpHead.h"

#include <QString>

namespace glovebox {

/// The gateway's own reply, after which nothing more of the request is read.
struct Refusal {
    HttpHead head;
    QByteArray body;

    /// `asPage` is for a browser's window, which would otherwise be left with no way on.
    static Refusal of(int status, const QString &text, const QString &rule, bool asPage);
};

} // namespace glovebox
