#pragma once

#include "action/Call.h"

namespace glovebox {

/// A command, reply or event of the Chrome DevTools Protocol. Both the agent and the guest write them.
struct CdpMessage {
    /// What a reply has in common with its command.
    using Key = std::pair<QString, int>;

    /// Ids below this are for the commands that Glovebox sends itself.
    static constexpr int lowestClientId = -1'000'000'000;

    QJsonObject json;
    /// What is passed on. They are the sender's own bytes, since writing them anew would reorder a page's data.
    QByteArray bytes;

    static Result<CdpMessage> parse(const QByteArray &untrusted);
    static CdpMessage of(const QJsonObject &json);
    static CdpMessage command(const Key &key, const QString &method, const QJsonObject &params);

    QString method() const { return json["method"].toString(); }
    QString session() const { return json["sessionId"].toString(); }
    QJsonObject params() const { return json["params"].toObject(); }
    Key key() const { return {session(), json["id"].toInt()}; }
    bool isReply() const { return json.contains("id"); }

    /// Fails unless it is a command that a client may send.
    Result<> checkCommand() const;
    CdpMessage withParams(const QJsonObject &params) const;
    /// The reply that fails this command.
    CdpMessage refusal(const QString &why) const;
    /// Of a reply, for the log.
    Outcome outcome() const;
};

} // namespace glovebox
