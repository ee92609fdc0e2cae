#pragma once

#include <QJsonValue>

#include <algorithm>

namespace glovebox {

/// What an event tells of. An imported file can have other kinds, which keep their names.
class EventKind {
public:
    enum Known {
        SessionStarted,
        SandboxReady,
        Checkpoint,
        Rewind,
        Reset,
        Fork,
        Keep,
        TemplateSaved,
        DownloadsCopied,
        UsageUnusual,
        Action,
        Verdict,
        Approval,
        Decision,
        Result,
        Claim,
        Rejected,
        Exec,
        Transfer,
        CdpCommand,
        Network,
        NetworkResult,
        NetworkBody,
        NetworkHeld,
        NetworkRevoked,
        NetworkFailed,
        PolicyChanged,
        Grant,
        GrantRevoked,
        Control,
        Warning,
        GuestReport,
        Evaluation,
        Redacted,
        SessionEnded,
        Other
    };

    EventKind(Known known = Other) : m_known(known) {}
    static EventKind named(const QString &untrusted);
    /// Of an event as Event::toJson() gives it.
    static EventKind of(const QJsonValue &event) { return named(event[u"kind"].toString()); }

    /// As it is stored, such as "session.started".
    QString name() const;
    bool isOneOf(std::initializer_list<Known> kinds) const { return std::ranges::count(kinds, m_known) > 0; }
    bool isAboutNetwork() const { return m_known >= Network && m_known <= NetworkFailed; }
    bool operator==(const EventKind &) const = default;

private:
    Known m_known;
    QString m_otherName;
};

} // namespace glovebox
