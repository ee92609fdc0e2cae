#include "reviewer/Transports.h"

#include "base/Units.h"
#include "http/HttpReader.h"
#include "http/Socket.h"

#include <QProcess>

#include <csignal>
#include <unistd.h>

namespace glovebox {

namespace {

constexpr qint64 maxAnswerLength = 64 * KiB;

Failure answerTooLong()
{
    return failure("Its answer is longer than %1.", describeSize(maxAnswerLength));
}

Failure noAnswer(Milliseconds timeLimit, const CancelToken &cancel)
{
    return cancel.isCancelled() ? failure(ErrorKind::Cancelled, "The action was cancelled.")
                                : failure(ErrorKind::TimedOut, "It did not answer in %1.", describeDuration(timeLimit));
}

Task<Result<QByteArray>> exchangeWithReviewer(Endpoint loopback, QByteArray target, QByteArray question,
                                              CancelToken stop)
{
    const bool isNamed = loopback.host == "localhost";
    Endpoint address{isNamed ? "127.0.0.1" : loopback.host, loopback.port};
    auto socket = co_await Socket::connectTo(address, noTimeout, stop);
    if (!socket && isNamed) {
        address.host = "::1";
        if (const auto other = co_await Socket::connectTo(address, noTimeout, stop))
            socket = other;
    }
    if (!socket)
        co_return failure("Nothing answers at %1. %2", loopback.toString(), socket.error().message);

    HttpHead head{.method = "POST", .target = target};
    head.set("Host", loopback.toString().toUtf8());
    head.set("Content-Type", "application/json");
    head.set("Connection", "close");
    head.setFraming(question.size());
    GB_CO_TRY(co_await (*socket)->write(head.serialised() + question));

    HttpReader reader(*socket, HttpReader::Kind::Reply);
    GB_CO_LET(const HttpHead reply, co_await reader.readHead());
    if (reply.status != 200)
        co_return failure("It answered with HTTP status %1.", reply.status);
    QByteArray answer;
    while (!reader.isDone()) {
        GB_CO_LET(const QByteArray piece, co_await reader.readBody());
        answer += piece;
        if (answer.size() > maxAnswerLength)
            co_return answerTooLong();
    }
    co_return answer;
}

} // namespace

Task<Result<QByteArray>> runReviewer(QStringList command, QByteArray question, Milliseconds timeLimit,
                                     CancelToken cancel)
{
    QByteArray answer;
    QByteArray complaint;
    const Notifier changed;
    QProcess process;
    QObject::connect(&process, &QProcess::stateChanged, &process, [changed] { changed.notify(); });
    QObject::connect(&process, &QProcess::readyReadStandardOutput, &process, [&] {
        answer += process.readAllStandardOutput();
        answer.truncate(maxAnswerLength + 1);
        changed.notify();
    });
    QObject::connect(&process, &QProcess::readyReadStandardError, &process,
                     [&] { complaint = (complaint + process.readAllStandardError()).right(KiB / 4); });
    process.setChildProcessModifier([] { setpgid(0, 0); });
    process.start(command.first(), command.mid(1));
    const auto group = static_cast<pid_t>(process.processId());
    process.write(question);
    process.closeWriteChannel();

    const auto hasEnded = [&process] { return process.state() == QProcess::NotRunning; };
    const bool inTime =
        co_await changed.waitUntil([&] { return hasEnded() || answer.size() > maxAnswerLength; }, timeLimit, cancel);
    if (group > 0)
        kill(-group, SIGKILL);
    process.kill();
    co_await changed.waitUntil(hasEnded);

    if (!inTime)
        co_return noAnswer(timeLimit, cancel);
    if (answer.size() > maxAnswerLength)
        co_return answerTooLong();
    if (process.error() == QProcess::FailedToStart)
        co_return failure("Cannot start it: %1.", visibleText(process.errorString()));
    const QString said = visibleText(QString::fromUtf8(complaint).simplified());
    if (process.exitStatus() != QProcess::NormalExit)
        co_return failure(("It crashed. " + said).trimmed());
    if (process.exitCode() != 0)
        co_return failure(formatted("It ended with status %1. %2", process.exitCode(), said).trimmed());
    co_return answer;
}

Task<Result<QByteArray>> postToReviewer(Endpoint loopback, QByteArray target, QByteArray question,
                                        Milliseconds timeLimit, CancelToken cancel)
{
    const CancelToken stop;
    const Completion<Result<QByteArray>> answered;
    QObject waiter;
    whenDone(exchangeWithReviewer(std::move(loopback), std::move(target), std::move(question), stop), &waiter,
             [answered](const Result<QByteArray> &result) { answered.complete(result); });
    const auto answer = co_await answered.waitFor(timeLimit, cancel);
    stop.cancel();
    if (!answer)
        co_return noAnswer(timeLimit, cancel);
    co_return *answer;
}

} // namespace glovebox
