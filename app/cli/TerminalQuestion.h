#pragma once

#include "Command.h"

namespace glovebox {

/// Whether a person at this process's terminal would see a question, and could answer it.
bool canAskAtTerminal();

/// Shows the lines and a question on standard error, and reads yes or no from the terminal, whatever standard input is.
/// Nothing if the token is cancelled first.
Task<std::optional<bool>> askYesOrNo(QStringList untrustedLines, QString question, CancelToken cancel = {});

/// Puts the request that holds up the operator's own command to them, in their terminal, for as long as this lives.
/// It can still be decided anywhere else.
class TerminalQuestion {
public:
    explicit TerminalQuestion(std::shared_ptr<RpcClient> engine) : m_engine(std::move(engine)) {}
    ~TerminalQuestion() { m_done.cancel(); }
    TerminalQuestion(const TerminalQuestion &) = delete;
    TerminalQuestion &operator=(const TerminalQuestion &) = delete;

    /// `update` is what the engine says of a transfer that is held. Without a terminal, this prints its message.
    void askAboutTransfer(const QJsonObject &update);
    /// For a sandbox that is being removed. False if there is no terminal.
    bool askAboutDownloadsOf(const QString &sandbox);

private:
    std::shared_ptr<RpcClient> m_engine;
    CancelToken m_done;
};

} // namespace glovebox
