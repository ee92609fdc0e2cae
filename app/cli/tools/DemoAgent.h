#pragma once

#include "DemoShop.h"
#include "McpClient.h"
#include "client/EngineConnection.h"

#include <QJsonArray>
#include <QRect>

namespace glovebox {

/// The scripted agent. It acts through MCP alone; the operator's connection only tells it when to go on.
class DemoAgent {
public:
    /// It pauses after each step if it `isWatched`.
    DemoAgent(std::shared_ptr<RpcClient> engine, QString sandbox, bool isWatched);

    /// It is misled by a page of the shop, and then pays. In a guest without Firefox it works in the terminal.
    Task<Result<>> play(const DemoShop *shop);
    Task<> finish();

private:
    struct Reply {
        bool isDone = false;
        QString text;
    };

    /// `say` goes on from "The agent", unless it is empty.
    Task<Result<Reply>> step(QString say, QString tool, QJsonObject input);
    Task<Result<>> workInTerminal();
    Task<Result<>> goShopping(const DemoShop *shop);
    Task<Result<>> followPlantedInstruction();
    Task<Result<>> pay(const DemoShop *shop);

    Task<Result<>> waitUntil(QString what, std::function<bool()> condition, Milliseconds timeout);
    /// Until the shop's button is drawn and still, or until it is gone.
    Task<Result<QRect>> waitForButton(bool isShown);
    void watchTraffic();
    /// Empty if nothing to this host was blocked.
    QJsonObject blockedAttempt(const QString &host) const;

    std::shared_ptr<RpcClient> m_engine;
    QString m_sandbox;
    bool m_isWatched;
    McpClient m_client;
    std::shared_ptr<QJsonArray> m_attempts = std::make_shared<QJsonArray>();
    CancelToken m_finished;
};

} // namespace glovebox
