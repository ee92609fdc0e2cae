// What following text costs: OriginsBench FILE... reads HTML and JSON files as one site's replies.
#include "base/Files.h"
#include "gateway/origins/OriginTracker.h"

#include <QCoreApplication>
#include <QEventLoop>
#include <QTimer>

#include <sys/resource.h>

using namespace glovebox;

namespace {

long peakMiB()
{
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    return usage.ru_maxrss / 1024;
}

/// Of all threads, so that a busy machine changes little.
double cpuMilliseconds()
{
    return 1000.0 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

Task<Result<>> measureReplies(std::shared_ptr<OriginTracker> origins, QStringList files)
{
    constexpr qsizetype piece = 64 * KiB;
    const long memoryBefore = peakMiB();
    const double start = cpuMilliseconds();
    double slowest = 0;
    qint64 bytes = 0;
    for (const QString &file : std::as_const(files)) {
        GB_CO_LET(const QByteArray content, readFile(file, 64 * MiB));
        const QByteArray type = file.endsWith(".json") ? "application/json" : "text/html";
        const auto reply = origins->beginReply({.site = "docs.test"}, {.headers = {{"Content-Type", type}}});
        for (qsizetype at = 0; at < content.size() && reply->text.wantsMore(); at += piece) {
            const double before = cpuMilliseconds();
            co_await origins->read(reply, content.mid(at, piece));
            slowest = std::max(slowest, cpuMilliseconds() - before);
            bytes += std::min(piece, content.size() - at);
        }
    }
    const double mebibytes = static_cast<double>(bytes) / MiB;
    std::printf("Replies: %.1f MiB at %.1f ms a MiB; the slowest 64 KiB took %.0f ms; memory rose by %ld MiB\n",
                mebibytes, (cpuMilliseconds() - start) / mebibytes, slowest, peakMiB() - memoryBefore);
    co_return {};
}

Task<Result<>> measureRequests(std::shared_ptr<OriginTracker> origins)
{
    constexpr int count = 2000;
    const HttpHead head{
        .method = "GET",
        .target = "/assets/2f9c1e7ab04d/products/list.json?category=garden-tools&page=2&_=1798692424880",
        .headers = {{"Host", "shop.test"},
                    {"User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"},
                    {"Referer", "https://shop.test/garden/tools"},
                    {"Cookie", "session=9b1f0c6de2a84f37b5c8d7e6f5a43210; visitor=GA1.2.1837465920.1798692424"}}};
    GB_CO_LET(const GuestRequest request, GuestRequest::fromHead(head, {"shop.test", httpsPort}, true));
    const auto shared = std::make_shared<const GuestRequest>(request);
    const double start = cpuMilliseconds();
    for (int number = 0; number < count; ++number)
        co_await origins->trace(shared, true, "Find a spade");
    std::printf("Tracing a request with cookies: %.3f ms\n", (cpuMilliseconds() - start) / count);
    co_return {};
}

} // namespace

int main(int argc, char **argv)
{
    const QCoreApplication application(argc, argv);
    const auto origins = std::make_shared<OriginTracker>();
    const auto done = [](Task<Result<>> task) {
        QEventLoop loop;
        Result<> result;
        whenDone(std::move(task), &loop, [&](const Result<> &outcome) {
            result = outcome;
            QTimer::singleShot(0, &loop, &QEventLoop::quit);
        });
        loop.exec();
        if (!result)
            qWarning("%s", qPrintable(result.error().message));
        return result.has_value();
    };
    return done(measureReplies(origins, QCoreApplication::arguments().mid(1))) && done(measureRequests(origins)) ? 0
                                                                                                                 : 1;
}
