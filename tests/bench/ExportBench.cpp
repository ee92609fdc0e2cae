// The time to export 2,000 actions as a report and as a video: against a tenth of them, or against another build.

#include "Race.h"
#include "base/Units.h"
#include "record/Pictures.h"
#include "record/SessionWriter.h"

#include <QElapsedTimer>
#include <QFileInfo>
#include <QGuiApplication>
#include <QJsonArray>
#include <QPainter>
#include <QRandomGenerator>
#include <QTemporaryDir>

using namespace glovebox;
using namespace glovebox::bench;

namespace {

constexpr int actionsExported = 2000;
constexpr QSize screenSize(1280, 800);

/// A page of text beside a menu and under an address bar.
struct Browser {
    int page = 0;
    int scrolled = 0;
    QString typed;

    QImage screen() const
    {
        constexpr int lineHeight = 24;
        static const QStringList words = QString("the order was sent to our customer on Monday with an invoice for "
                                                 "delivery of twelve lamps and 48 chairs which nobody has paid yet")
                                             .split(' ');
        QImage image(screenSize, QImage::Format_RGB32);
        image.fill(Qt::white);
        QPainter painter(&image);
        for (int line = scrolled / lineHeight; line * lineHeight < scrolled + image.height(); ++line) {
            QRandomGenerator random(page * 1000 + line);
            QString text;
            for (int count = line % 5 == 4 ? 0 : random.bounded(6, 18); count > 0; --count)
                text += words[random.bounded(words.size())] + ' ';
            painter.drawText(260, 100 + line * lineHeight - scrolled, text);
        }
        painter.fillRect(0, 0, 230, image.height(), QColor(0xe8ebef));
        for (int item = 0; item < 12; ++item)
            painter.drawText(24, 110 + 36 * item, words[item]);
        painter.fillRect(0, 0, image.width(), 70, QColor(0xc9d6e4));
        painter.drawText(260, 42, formatted("https://shop.test/orders/%1?find=%2", page, typed));
        return image;
    }
};

/// An agent that, every two seconds, opens a page, types, or scrolls, and gets a screenshot.
Result<> writeBrowsing(const QString &path, int actions)
{
    GB_LET(const SigningKey key, SigningKey::generate());
    GB_LET(SessionWriter writer, SessionWriter::create(path, key));
    Moment now = momentOf("2026-03-01T09:00:00Z");
    const auto add = [&](Event event) {
        event.time = timestampOf(now);
        return writer.append(std::move(event));
    };
    Browser browser;
    GB_TRY(add({EventKind::SessionStarted, {{"id", "bench"}, {"screen", "1280x800"}}}));
    GB_TRY(writer.appendScreen(now, browser.screen()));
    for (int step = 0; step < actions; ++step) {
        now += 1800;
        const QString type = step % 5 == 0 ? "click" : step % 5 < 3 ? "type" : "scroll";
        QJsonArray points;
        if (type != "type")
            points.append(QJsonArray{300 + step * 37 % 700, 120 + step * 53 % 600});
        GB_LET(const qint64 seq, add({EventKind::Action, {{"type", type}, {"points", points}}, {{"summary", type}}}));
        GB_TRY(add({.kind = EventKind::Verdict, .facts = {{"verdict", "allow"}}, .action = seq}));
        if (type == "click")
            browser = {.page = step + 1};
        else if (type == "type")
            browser.typed += "lamp ";
        else
            browser.scrolled += 171;
        const QImage screen = browser.screen();
        GB_TRY(writer.appendScreen(now += 100, screen));
        now += 100;
        const QByteArray png = pngOfScreen(screen);
        GB_TRY(add({.kind = EventKind::Result, .facts = {{"status", "done"}}, .png = png, .action = seq}));
        GB_TRY(writer.replaceWithLastFrame(png));
    }
    GB_TRY(add({EventKind::SessionEnded, {{"reason", "removed"}}}));
    return writer.close();
}

struct Contender {
    QString program = GLOVEBOX_BIN_DIR "/glovebox";
    QString session;
};

void compareExports(const std::array<Contender, 2> &contenders, const QTemporaryDir &folder)
{
    constexpr int rounds = 2;
    for (const auto &[format, name] : {std::pair("html", "report.html"), std::pair("video", "video.mp4")}) {
        const QString file = folder.filePath(name);
        std::array<double, 2> elapsed{};
        std::array<double, 2> sizes{};
        const auto times = race(rounds, [&](int side, int) {
            QElapsedTimer timer;
            timer.start();
            runToEnd(contenders.at(side).program, {"export", contenders.at(side).session, file, "--format", format});
            elapsed.at(side) += double(timer.elapsed()) / rounds;
            sizes.at(side) = double(QFileInfo(file).size()) / MiB;
        });
        std::puts(name);
        printRatio("  processor time", times, "ms");
        printRatio("  elapsed time", elapsed, "ms");
        printRatio("  size", sizes, "MiB");
    }
}

Result<> measureExports(const QStringList &arguments)
{
    if (arguments.size() > 3)
        return badInput("Usage: ExportBench [OTHER_GLOVEBOX [SESSION_FILE_THAT_BOTH_READ]]");
    const QTemporaryDir folder;
    qputenv("GLOVEBOX_HOME", QFile::encodeName(folder.filePath("home")));
    const Contender own{.session = arguments.value(2, folder.filePath("long.sqlite"))};
    if (arguments.size() < 3)
        GB_TRY(writeBrowsing(own.session, actionsExported));
    if (arguments.size() > 1) {
        std::puts("The other build; this one");
        compareExports({Contender{arguments[1], own.session}, own}, folder);
        return {};
    }
    const Contender tenth{.session = folder.filePath("short.sqlite")};
    GB_TRY(writeBrowsing(tenth.session, actionsExported / 10));
    std::printf("%d actions; %d\n", actionsExported / 10, actionsExported);
    compareExports({tenth, own}, folder);
    return {};
}

} // namespace

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): a step that fails ends the benchmark.
{
    qputenv("QT_QPA_PLATFORM", "offscreen");
    const QGuiApplication application(argc, argv);
    const Result<> result = measureExports(QCoreApplication::arguments());
    if (!result)
        std::fprintf(stderr, "%s\n", qPrintable(result.error().message));
    return result ? 0 : 1;
}
