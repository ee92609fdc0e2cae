// The gateway against QEMU's own user network, in turns. It prints rows for SpeedBench's table.

#include "Rig.h"
#include "TwoNetworks.h"
#include "gateway/packets/PacketStack.h"

#include <QCoreApplication>

using namespace glovebox;
using namespace glovebox::bench;
using namespace glovebox::test;

namespace {

constexpr int resourcesOfPage = 100;

/// The gateway's times and the baseline's.
struct Turns {
    Timings gateway;
    Timings qemu;

    double ratio() const { return gateway.median() / qemu.median(); }
    QString describeRatio() const { return QString::number(ratio(), 'f', 2) + " times as long"; }
};

/// `work` gets curl's option for the network. Which goes first alternates, and the first round only warms up.
Turns takeTurns(const TwoNetworks &networks, int rounds, const std::function<void(const QString &, Timings &)> &work)
{
    Turns turns;
    for (int round = 0; round <= rounds; ++round) {
        if (round == 1)
            turns = {};
        if (round % 2 == 0)
            work(networks.viaQemu(), turns.qemu);
        work({}, turns.gateway);
        if (round % 2 == 1)
            work(networks.viaQemu(), turns.qemu);
    }
    return turns;
}

/// Runs curl, and returns each transfer's time in milliseconds. All must have come whole, with status 200.
QList<double> fetch(TwoNetworks &networks, const QString &arguments, qsizetype expected)
{
    const QByteArray output =
        networks.run("curl -ksS --http1.1 -m 60 -w '%{http_code} %{exitcode} %{time_total}\\n' " + arguments);
    QList<double> times;
    for (const QByteArray &line : output.trimmed().split('\n')) {
        require(line.startsWith("200 0 "), "A transfer failed: " + line);
        times += line.split(' ').last().toDouble() * 1000;
    }
    require(times.size() == expected, "Transfers are missing.");
    return times;
}

QByteArray replyOf(const QByteArray &type, const QByteArray &pattern, qsizetype size)
{
    return httpReply(pattern.repeated(size / pattern.size()), "Content-Type: " + type + "\r\n");
}

/// The document is /0. With its scripts, style sheets and pictures it has 2.3 MB.
QByteArrayList repliesOfPage()
{
    QByteArray document = "<!doctype html><title>A page</title>";
    QByteArrayList replies;
    for (int number = 1; number <= resourcesOfPage; ++number) {
        const QByteArray path = '/' + QByteArray::number(number);
        if (number % 4 == 0) {
            document += "<script src='" + path + "'></script>";
            replies += replyOf("text/javascript", "document.title += '.';\n", 30 * KiB);
        } else if (number % 10 == 1) {
            document += "<link rel=stylesheet href='" + path + "'>";
            replies += replyOf("text/css", "p { margin: 0 }\n", 10 * KiB);
        } else {
            document += "<img src='" + path + "'>";
            replies += replyOf("image/jpeg", "\xff", number % 10 == 5 ? 100 * KiB : 7 * KiB);
        }
    }
    replies.prepend(httpReply(document, "Content-Type: text/html\r\n"));
    return replies;
}

void measurePage(TwoNetworks &networks)
{
    constexpr int rounds = 15;
    networks.server()->handler = [replies = repliesOfPage()](const ReceivedRequest &request) {
        return QByteArrayList{replies.value(request.head.target.mid(1).toInt())};
    };
    const qint64 recordedBefore = networks.recordedRequests();
    const Turns page = takeTurns(networks, rounds, [&](const QString &via, Timings &timings) {
        // Six fresh connections, as a browser has.
        const QString arguments =
            formatted("%1 --no-progress-meter --parallel --parallel-immediate --parallel-max 6 -o /dev/null "
                      "'https://a.test/[0-%2]'",
                      via, resourcesOfPage);
        Timings whole;
        Timings empty;
        whole.measure([&] { fetch(networks, arguments, resourcesOfPage + 1); });
        // Starting a program in the guest is no part of a page, and would bring the ratio nearer to 1.
        empty.measure([&] { networks.run("curl --version"); });
        timings.add(whole.median() - empty.median());
    });
    require(networks.recordedRequests() - recordedBefore == qint64(rounds + 1) * (resourcesOfPage + 1),
            "The log lacks requests.");
    Row{"A page of 100 resources over inspected TLS",
        page.gateway.describe(),
        page.qemu.describe(),
        page.describeRatio(),
        "within 1.1 times",
        page.ratio() <= 1.1}
        .print();
}

void measureRequest(TwoNetworks &networks)
{
    constexpr int requests = 51;
    networks.server()->handler = [](const ReceivedRequest &) { return QByteArrayList{replyOf("image/png", "x", KiB)}; };
    const Turns request = takeTurns(networks, 10, [&](const QString &via, Timings &timings) {
        const QString arguments = formatted("%1 -o /dev/null 'https://a.test/[1-%2]'", via, requests);
        // The first has the handshake.
        for (const double time : fetch(networks, arguments, requests).sliced(1))
            timings.add(time);
    });
    const double added = request.gateway.median() - request.qemu.median();
    Row{"One request on an open connection, inspected",
        request.gateway.describe(),
        request.qemu.describe(),
        QString::number(added, 'f', 2) + " ms added",
        "under 1 ms",
        added < 1}
        .print();
}

void measureDownloads(TwoNetworks &networks)
{
    networks.server()->handler =
        [pieces = QByteArrayList{httpReply(QByteArray(16 * MiB, 'x'))}](const ReceivedRequest &) { return pieces; };
    const QList<std::pair<QString, QString>> ways{
        {"HTTP", "http://a.test/"},
        {"inspected TLS", "https://a.test/"},
        {"tunnelled TLS", formatted("https://%1/", TwoNetworks::tunnelledHost)}};
    for (const auto &[name, url] : ways) {
        const Turns download = takeTurns(networks, 7, [&](const QString &via, Timings &timings) {
            timings.add(fetch(networks, via + " -o /dev/null " + url, 1).first());
        });
        Row{"Downloading 16 MiB over " + name, download.gateway.describe(), download.qemu.describe(),
            download.describeRatio()}
            .print();
    }
}

} // namespace

int main(int argc, char *argv[])
{
    if (argc == 2 && qstrcmp(argv[1], packetStackCommand) == 0)
        runPacketStack();
    const QCoreApplication application(argc, argv);
    const QMap<QString, void (*)(TwoNetworks &)> groups{
        {"page", measurePage}, {"request", measureRequest}, {"download", measureDownloads}};
    const QStringList chosen =
        argc > 1 ? QCoreApplication::arguments().mid(1) : QStringList{"page", "request", "download"};
    if (!std::ranges::all_of(chosen, [&groups](const QString &name) { return groups.contains(name); })) {
        qCritical("The rows are: %s.", qPrintable(groups.keys().join(", ")));
        return 2;
    }
    try {
        TwoNetworks networks;
        for (const QString &name : chosen)
            groups[name](networks);
    } catch (const std::exception &problem) {
        qCritical("The network could not be measured. %s", problem.what());
        return 1;
    }
    return 0;
}
