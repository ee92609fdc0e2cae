#pragma once

#include "runner/WebClient.h"

#include <QJsonArray>
#include <QJsonObject>
#include <QSize>

namespace glovebox {

/// What a sandbox offers its agent.
struct SandboxOffer {
    QSize picture;
    /// As MCP describes them.
    QJsonArray tools;
};

/// A sandbox's REST interface, as any agent has it. Calls wait for as long as a person takes.
class SandboxClient {
public:
    struct Acted {
        QJsonArray replies;
        /// Why not everything was done; empty if it was.
        QString problem;
        /// The model's own safety check was not approved, so its vendor would refuse the replies.
        bool endsConversation = false;
    };

    SandboxClient(QString url, QByteArray token) : m_url(std::move(url)), m_token(std::move(token)) {}

    Task<Result<SandboxOffer>> describe(CancelToken cancel);
    Task<Result<Acted>> act(QString dialect, QJsonArray calls, CancelToken cancel);
    /// `status`, `text`, and perhaps `image`: a PNG in Base64.
    Task<Result<QJsonObject>> useTool(QString name, QJsonObject input, CancelToken cancel);
    /// A PNG in Base64; empty if the policy shows no screen.
    Task<Result<QString>> screenshot(CancelToken cancel);
    /// Lets go of keys and buttons, and logs the outcome. A paused sandbox is not waited for.
    Task<> conclude(QJsonObject claim);

private:
    Task<Result<WebResponse>> send(QString route, QJsonValue body, CancelToken cancel,
                                   Milliseconds timeout = noTimeout);

    QString m_url;
    QByteArray m_token;
    WebClient m_web{WebClient::Proxy::None};
};

} // namespace glovebox
