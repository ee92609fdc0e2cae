#pragma once

#include <QString>

namespace glovebox {

/// `name` in a wording such as "%1 policy", or alone if it says as much already, as "policy" and "team-policy" do.
inline QString namedOnce(const QString &wording, const QString &name)
{
    return name.contains(wording.arg(QString()).trimmed(), Qt::CaseInsensitive) ? name : wording.arg(name);
}

} // namespace glovebox
