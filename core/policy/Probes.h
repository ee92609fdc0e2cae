#pragma once

#include "policy/Policy.h"

namespace glovebox {

/// All that the rules see of an intent, as a probe of `policy test`.
QJsonObject probeOf(const Intent &intent, const QString &site = {});

/// Judges one connection, request or intent; `[tools]` is the caller's matter.
/// A key probe is one chord, known by its "spellings" or, without them, only as it is written.
Result<Decision> decideProbe(const Policy &policy, const QJsonObject &untrusted);

/// "request", "connect", "click", "type", "key" or "command".
Result<QString> probeKind(const QJsonObject &untrusted);
/// For the last four kinds.
Result<Intent> probedIntent(const QJsonObject &probe, const QString &kind);
/// Canonical, or empty if the probe names none.
Result<QString> probeSite(const QJsonObject &untrusted);

} // namespace glovebox
