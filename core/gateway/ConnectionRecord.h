#pragma once

#include "policy/Decision.h"
#include "policy/Request.h"

#include <QJsonArray>

#include <chrono>
#include <optional>

namespace glovebox {

/// A request as a person and the log may see it: no headers, and no passwords, tokens or card numbers.
struct ShownRequest {
    QString method;
    /// Without the query, which is among the fields.
    QString url;
    /// Typed ones first, and folded ones last.
    QList<Field> fields;
    /// What `fields` leaves out, in a sentence. Empty if nothing.
    QString omitted;
    bool opensWebSocket = false;

    static ShownRequest of(const Request &request, qsizetype maxFields, qsizetype maxValueLength);
    QJsonObject toJson() const;
};

/// The text of a request or a reply, for a policy that records bodies.
struct Body {
    bool isReply = false;
    QString contentType;
    QString text;
    /// As it was sent.
    qint64 bytes = 0;
    bool isCut = false;
    /// When its request began to arrive, as an uptime.
    std::chrono::milliseconds begun{0};
};

/// A person's answer to a question.
struct ApprovalResult {
    bool isApproved = false;
    /// If not approved: why, for the agent.
    QString reason;
    /// The person wants these hosts alone opened, and not their sites.
    bool hostsOnly = false;
    SiteAccess access = SiteAccess::Asks;
    /// A person said no, where otherwise the question lapsed or could not be put.
    bool wasDenied = false;
    /// The approval's id, and who decided.
    QString request;
    QString by;
};

/// What is known of a request that may change something.
struct Write {
    QString headline;
    /// As in RequestEffect.
    QString shape;
    bool hasAction = false;
    /// As in Provenance.
    qint64 step = 0;
    QList<GrantScope> usedGrants;
    /// Who chose to trust its site.
    QString trustedBy;
    /// The yes to a click or a command let it through.
    bool wasCovered = false;
};

/// Something that the guest tried to send, and the verdict on it.
struct ConnectionRecord {
    /// Counts from 1 in each gateway.
    qint64 number = 0;
    /// http, https, tls (not inspected), tcp, udp or icmp.
    QString protocol;
    /// The host is canonical unless the rule is "network.malformed".
    Endpoint endpoint;
    std::optional<ShownRequest> request;
    Decision decision;
    /// The names of the secrets that were put in.
    QStringList secrets;
    std::optional<Body> body;
    std::optional<Write> write;
    /// As in RequestEffect.
    QString harmless;
    /// Set if it had a card of its own.
    std::optional<ApprovalResult> answer;
    /// The values of its password fields. They are never recorded.
    QStringList passwords;
    /// As the notes of a Trace.
    QJsonArray origins;

    QJsonObject toJson() const;
};

/// How an allowed attempt ended.
struct ConnectionOutcome {
    qint64 number = 0;
    qint64 bytesSent = 0;
    qint64 bytesReceived = 0;
    /// The reply's HTTP status, or 0.
    int status = 0;
    QString error;
    std::optional<Body> body;
    /// The server answered with a test for robots.
    bool metBotCheck = false;

    QJsonObject toJson() const;
};

} // namespace glovebox
