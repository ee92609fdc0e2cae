#include "record/EventKind.h"

#include <QStringList>

namespace glovebox {

namespace {

/// In the order of the enumeration.
const QStringList &eventKindNames()
{
    static const QStringList names{"session.started",
                                   "sandbox.ready",
                                   "checkpoint",
                                   "rewind",
                                   "reset",
                                   "fork",
                                   "keep",
                                   "template.saved",
                                   "downloads.copied",
                                   "usage.unusual",
                                   "action",
                                   "verdict",
                                   "approval",
                                   "decision",
                                   "result",
                                   "claim",
                                   "rejected",
                                   "exec",
                                   "transfer",
                                   "cdp.command",
                                   "network",
                                   "network.result",
                                   "network.body",
                                   "network.held",
                                   "network.revoked",
                                   "network.failed",
                                   "policy.changed",
                                   "grant",
                                   "grant.revoked",
                                   "control",
                                   "warning",
                                   "guest.report",
                                   "evaluation",
                                   "redacted",
                                   "session.ended"};
    return names;
}

} // namespace

EventKind EventKind::named(const QString &untrusted)
{
    const qsizetype index = eventKindNames().indexOf(untrusted);
    EventKind kind(index < 0 ? Other : static_cast<Known>(index));
    kind.m_otherName = index < 0 ? untrusted : QString();
    return kind;
}

QString EventKind::name() const
{
    return eventKindNames().value(m_known, m_otherName);
}

} // namespace glovebox
