#pragma once

#include "models/Model.h"
#include "runner/WebClient.h"

namespace glovebox {

/// How long the server wants to be left alone, or a guess after this many `failures`. Nothing if asking again is of
/// no use.
std::optional<Milliseconds> delayBeforeRetry(const WebResponse &response, int failures);

/// A model's server. This is all that holds the key, and nothing that it returns has it.
class ModelService {
public:
    using RetryHandler = std::function<void(const QString &note)>;

    ModelService(Model model, QByteArray key) : m_model(std::move(model)), m_key(std::move(key)) {}

    /// Tries again after passing trouble, within `timeLimit`. BadInput means that the conversation is too long, and
    /// TimedOut that the time ran out.
    Task<Result<QJsonObject>> ask(WebRequest request, Milliseconds timeLimit, CancelToken cancel, RetryHandler onRetry);

private:
    void sign(WebRequest &request) const;
    Error explain(const WebResponse &response) const;
    QString server() const;

    Model m_model;
    QByteArray m_key;
    WebClient m_web{WebClient::Proxy::OfSystem};
    bool m_hasAnswered = false;
};

} // namespace glovebox
