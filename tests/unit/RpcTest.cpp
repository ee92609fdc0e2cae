#include "rpc/RpcClient.h"
#include "rpc/UnixSocket.h"
#include "support/Check.h"

#include <QDir>
#include <QTemporaryDir>

using namespace glovebox;
using namespace glovebox::test;

class RpcTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void init()
    {
        const QString folder = m_folder.filePath(QString(150, 'x'));
        QVERIFY(QDir().mkpath(folder));
        const auto listener = listenOnSocket(folder + "/test.sock").value();
        QCOMPARE(QFile::permissions(folder + "/test.sock") & (QFile::WriteGroup | QFile::WriteOther), 0);
        m_client = std::make_unique<RpcClient>(connectToSocket(folder + "/test.sock").value(), 1000);
        QVERIFY(listener->waitForNewConnection(5000));
        m_server =
            std::make_unique<MessageChannel>(std::unique_ptr<QLocalSocket>(listener->nextPendingConnection()), 1000);
        m_requests.clear();
        connect(m_server.get(), &MessageChannel::received, this, [this](const Message &got) { m_requests += got; });
    }

    void messagesSurviveAnySplit()
    {
        MessageDecoder decoder(1000);
        const QByteArray bytes = encodeMessage({{{"a", 1}}, "blob"});
        for (const char byte : bytes) {
            QVERIFY(!decoder.next().value());
            decoder.feed(QByteArray(1, byte));
        }
        QCOMPARE(decoder.next().value()->blob, "blob");
    }

    void answersFindTheirCalls()
    {
        QByteArray updates;
        auto first = m_client->call("first", {}, {.onUpdate = [&](const Message &update) { updates += update.blob; }});
        auto second = m_client->call("second");
        m_server->send({{{"id", 99}, {"result", QJsonObject()}}});
        m_server->send({{{"id", 2}, {"error", errorToJson({ErrorKind::Refused, "no\x1b"})}}});
        m_server->send({{{"id", 1}, {"update", QJsonObject()}}, "part"});
        m_server->send({{{"id", 1}, {"result", QJsonObject{{"n", 5}}}}});
        QCOMPARE(finish(std::move(first)).value().json["n"].toInt(), 5);
        QCOMPARE(updates, "part");
        VERIFY_FAILS(finish(std::move(second)), "no\\u{1b}");
    }

    void callThatTimesOutIsCancelled()
    {
        VERIFY_FAILS(finish(m_client->call("slow", {}, {.timeout = 10ms})), "No answer to slow");
        QTRY_COMPARE(m_requests.size(), 2);
        QCOMPARE(m_requests.last().json["cancel"].toInt(), 1);
    }

    void oversizedMessageClosesTheChannel()
    {
        auto call = m_client->call("any");
        m_server->send({{}, QByteArray(2000, 'x')});
        VERIFY_FAILS(finish(std::move(call)), "over the limit");
        VERIFY_FAILS(finish(m_client->call("later")), "over the limit");
    }

    void destroyedClientFailsItsCalls()
    {
        auto call = m_client->call("any");
        m_client.reset();
        VERIFY_FAILS(finish(std::move(call)), "closed");
    }

private:
    QTemporaryDir m_folder;
    std::unique_ptr<RpcClient> m_client;
    std::unique_ptr<MessageChannel> m_server;
    QList<Message> m_requests;
};

QTEST_GUILESS_MAIN(RpcTest)
#include "RpcTest.moc"
