#pragma once

#include "base/Async.h"
#include "policy/Decision.h"
#include "policy/Host.h"

#include <QJsonObject>

namespace glovebox {

/// A program or a local service of the user's own that gives a second opinion on an action.
///
/// It gets one JSON object, on standard input or as the body of a POST: the members of `action`, and "picture", a PNG
/// in base64, if there is one. It answers {"verdict": "allow" | "ask" | "deny", "reason": "..."} in at most 64 KiB,
/// with exit status 0 or HTTP status 200. The reason may be left out.
class ExternalReviewer {
public:
    static constexpr Milliseconds usualTimeLimit = 30s;

    /// "http://127.0.0.1:8000/review" (or localhost, or [::1]), or a program and its arguments. These are split and
    /// quoted as in a shell, but no shell runs and nothing is expanded. The program is a full path or a name in PATH.
    static Result<ExternalReviewer> parse(const QString &spec, Milliseconds timeLimit = usualTimeLimit);

    /// The rule is "judge", or "judge.failed" with Ask and the cause. The judge need not outlive the call.
    /// To let it only raise a verdict, take stricterOf() the policy's decision and this one if it is not Allow.
    Task<Decision> review(QJsonObject action, QByteArray png, CancelToken cancel) const;

private:
    QStringList m_command;
    Endpoint m_endpoint;
    QByteArray m_target;
    Milliseconds m_timeLimit = usualTimeLimit;
};

} // namespace glovebox
