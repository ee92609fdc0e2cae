#pragma once

#include "guest/GuestHelper.h"

#include <QPoint>

namespace glovebox {

/// Asks the guest's accessibility tree. An answer is the guest's word, and no answer is an empty one.
/// It outlives its tasks, as the helper does.
class GuestTree {
public:
    /// For windowsIn().
    static Task<QJsonObject> read(GuestHelper *helper, CancelToken cancel);
    /// Where the element can be clicked now. Fails if it is gone or covered, or if it has a `name` no longer.
    static Task<Result<QPoint>> locate(GuestHelper *helper, QString id, QString name, CancelToken cancel);

    // An action can do without these, so they wait only briefly, and not at all for a guest that keeps missing that.
    /// Of the button, link or menu item there.
    Task<QString> nameAt(GuestHelper *helper, QPoint point);
    /// Without a point, where the focus is.
    Task<bool> isPasswordField(GuestHelper *helper, std::optional<QPoint> point);
    /// Of the page in the topmost browser.
    Task<QString> address(GuestHelper *helper);

private:
    Task<QJsonObject> askBriefly(GuestHelper *helper, QString method, QJsonObject params);

    int m_misses = 0;
    /// An uptime.
    Milliseconds m_lastMiss{0};
};

} // namespace glovebox
