#pragma once

#include "rpc/RpcClient.h"
#include "support/LoopbackServer.h"
#include "support/TestEngine.h"

#include <QImage>
#include <QTcpSocket>
#include <QUrl>

#include <stdexcept>

namespace glovebox::bench {

/// Throws unless the condition holds: a figure for work that went wrong would be worthless.
void require(bool condition, const QString &problem);

/// Times of one kind of work, in milliseconds.
class Timings {
public:
    void add(double milliseconds) { m_values += milliseconds; }
    void measure(const std::function<void()> &work);
    double median() const { return percentile(50); }
    double percentile(int percent) const;
    qsizetype count() const { return m_values.size(); }
    /// As in "7.1 ms (6.8 to 9.0)", with the tenth and ninetieth percentiles.
    QString describe() const;

private:
    QList<double> m_values;
};

/// One line of the table.
struct Row {
    QString work;
    QString measured;
    QString baseline;
    QString result;
    QString target;
    bool isMet = false;

    void print() const;
};

/// Prints a row whose target is to be `factor` times as fast as its baseline; with 0, a row without a target.
void printSpeedUp(const QString &work, const Timings &measured, const Timings &baseline, double factor);

/// Runs the event loop, without polling, until the task ends.
template <typename T>
T await(Task<Result<T>> task)
{
    while (!task.await_ready())
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
    Result<T> result = task.await_resume();
    require(result.has_value(), test::errorOf(result));
    return std::move(*result);
}

/// Runs a program to its end, and returns its output.
QByteArray runNatively(const QString &program, const QStringList &arguments);

/// An agent with one HTTP connection to its sandbox.
class Agent {
public:
    explicit Agent(const QJsonObject &endpoint);

    /// Sends Anthropic's `input`, and returns the whole reply.
    QByteArray act(const QJsonObject &input);
    static QImage pictureIn(const QByteArray &reply);

private:
    void awaitBytes();

    QUrl m_url;
    QByteArray m_token;
    QTcpSocket m_socket;
};

/// An engine in a temporary home, with the log and the `standard` policy on.
class Rig {
public:
    explicit Rig(const QByteArray &settings = "spares = 0");

    test::TestEngine &engine() { return m_engine; }
    RpcClient &connection() { return *m_connection; }
    QJsonObject call(const QString &method, const QJsonObject &params = {});

    /// By the command line; returns the id.
    QString newSandbox(const QStringList &options = {});
    /// The options for a `minimal` sandbox with little memory.
    QStringList small() const;
    /// The options that open a page of this server. `limits` are further lines of the policy.
    QStringList opening(const test::LoopbackServer &server, const QByteArray &page,
                        const QByteArray &limits = {}) const;
    void waitForSpare();
    QJsonObject describe(const QString &id) { return call("sandbox.describe", {{"id", id}}); }
    void remove(const QString &id) { call("sandbox.remove", {{"id", id}}); }
    std::unique_ptr<Agent> agentOf(const QString &id);

    /// Fills the terminal with text that depends on `page`.
    void showPage(const QString &id, int page);
    /// Runs a program in the terminal that answers its Nth click by painting a block in clickColor(N).
    void countClicks(const QString &id, Agent &agent);
    static QRgb clickColor(int click) { return qRgb(click % 200, click / 200, 90); }
    static QJsonObject click();
    /// Whether the picture shows that click's colour.
    static bool showsClick(const QImage &picture, int click);

private:
    test::TestEngine m_engine;
    std::shared_ptr<RpcClient> m_connection;
};

// The groups of rows.
void measureStarts();
void measureScreenshots();
void measureClicks();
void measureReading();
void measureTyping();
void measureWindow();
void measureSixteen();
void measureCrowd();
void measureFirstPage();
void measureSlowClicks();
void measureTask();
void measureHundred();

} // namespace glovebox::bench
