// The size of a recorded session, and how opening, seeking and searching grow with length and number.

#include "Race.h"
#include "base/Units.h"
#include "ocr/TextReader.h"
#include "record/KeyFrames.h"
#include "record/Pictures.h"
#include "record/SearchIndex.h"
#include "record/SessionWriter.h"

#include <QBuffer>
#include <QCoreApplication>
#include <QTemporaryDir>

#include <cstdio>

using namespace glovebox;
using namespace glovebox::bench;

namespace {

constexpr int sessionsSearched = 200;

Result<> forEachShot(SessionReader &reader, const std::function<Result<>(const Shot &)> &visit)
{
    GB_LET(Shot shot, reader.screenAt(0));
    while (shot.until) {
        GB_LET(shot, reader.screenAt(*shot.until));
        GB_TRY(visit(shot));
    }
    return {};
}

Result<> measureSize(SessionReader &reader)
{
    double asPngs = 0;
    std::array<double, 2> times{};
    FramePacker packer;
    GB_TRY(forEachShot(reader, [&](const Shot &shot) {
        QBuffer png;
        times[0] += processorTimeOf([&] { shot.image.save(&png, "PNG"); });
        times[1] += processorTimeOf([&] { packer.pack(shot.image); });
        asPngs += png.size();
        return Result<>();
    }));
    GB_LET(Database database, Database::open(reader.path(), Database::Mode::ReadOnly));
    GB_LET(const QVariant tiles,
           database.value("SELECT sum(length(tiles) + length(chain) + length(time)) FROM frames"));
    GB_LET(const QVariantList pictures, database.row("SELECT count(*), count(png), sum(length(png)) FROM pictures"));
    GB_LET(const Span span, reader.span());
    std::printf(
        "%lld s, %lld events, %lld frames, %lld pictures of the agent's, of which %lld are kept apart in %lld KiB\n",
        (span.end - span.start) / 1000, span.events, span.frames, pictures[0].toLongLong(), pictures[1].toLongLong(),
        pictures[2].toLongLong() / KiB);
    printRatio("A PNG for each frame; the frames", {asPngs / KiB, tiles.toDouble() / KiB}, "KiB");
    printRatio("A PNG for each frame; the whole file", {asPngs / KiB, double(QFileInfo(reader.path()).size()) / KiB},
               "KiB");
    printRatio("Making those PNGs; packing the frames", times, "ms");
    return {};
}

/// In the order in which a sandbox writes: an event's picture meets the screen of that moment.
Result<> writeShifted(SessionReader &reader, SessionWriter &writer, Moment shift)
{
    const qint64 eventsBefore = writer.count();
    Shot shot{.until = reader.timesOfScreenAt(0).value().until};
    const auto showScreensUntil = [&](Moment moment) -> Result<> {
        while (shot.until && *shot.until <= moment) {
            GB_LET(shot, reader.screenAt(*shot.until));
            GB_TRY(writer.appendScreen(shot.since + shift, shot.image));
        }
        return {};
    };
    GB_TRY(reader.readEvents({}, [&](Event event) -> Result<> {
        GB_TRY(showScreensUntil(event.moment()));
        event.time = timestampOf(event.moment() + shift);
        event.action += event.action == 0 ? 0 : eventsBefore;
        if (!event.pictureHash.isEmpty())
            event.png = reader.picture(event.pictureHash).value();
        GB_TRY(writer.append(event));
        return isPngOfScreen(event.png, shot.image) ? writer.replaceWithLastFrame(event.png) : Result<>();
    }));
    return showScreensUntil(std::numeric_limits<Moment>::max());
}

Result<> writeRepeated(SessionReader &reader, const QString &path, int times)
{
    GB_LET(const SigningKey key, SigningKey::generate());
    GB_LET(SessionWriter writer, SessionWriter::create(path, key));
    GB_LET(const Span span, reader.span());
    for (qint64 round = 0; round < times; ++round)
        GB_TRY(writeShifted(reader, writer, round * (span.end - span.start + 1)));
    return writer.close();
}

void openAndSeek(const QString &path, Moment moment)
{
    SessionReader reader = SessionReader::open(path).value();
    reader.span().value();
    reader.screenAt(moment).value();
    reader.events({.first = reader.seqAt(moment).value(), .limit = 20}).value();
}

/// In a process of its own: goes through every event and frame, and prints the most memory that it held, in KiB.
Result<> playWhole(const QString &path)
{
    GB_LET(SessionReader reader, SessionReader::open(path));
    GB_TRY(reader.forEachEvent([](const Event &) {}));
    GB_TRY(forEachShot(reader, [](const Shot &) { return Result<>(); }));
    QFile status("/proc/self/status");
    if (status.open(QIODevice::ReadOnly))
        std::puts(qPrintable(QString(status.readAll()).section("VmHWM:", 1).section("kB", 0, 0)));
    return {};
}

Result<> measureLength(SessionReader &reader, const QTemporaryDir &folder)
{
    constexpr int rounds = 101;
    const std::array paths{folder.filePath("once"), folder.filePath("tenfold")};
    GB_TRY(writeRepeated(reader, paths[0], 1));
    GB_TRY(writeRepeated(reader, paths[1], 10));
    GB_LET(SessionReader once, SessionReader::open(paths[0]));
    GB_TRY(measureSize(once));
    // The same moments of the film in both, spread over all the repeats. Before the first frame there is none to seek.
    GB_LET(const Span span, reader.span());
    GB_LET(const Shot blank, reader.timesOfScreenAt(0));
    const auto seek = [&, first = blank.until.value_or(span.start)](int side, int round) {
        const Moment shift = (span.end - span.start + 1) * side * (round % 10);
        openAndSeek(paths.at(side), first + (span.end - first) * round / rounds + shift);
    };
    printRatio("Open and seek: once; ten times as long", race(rounds, seek), "ms");
    const auto memory = [](const QString &path) {
        return runToEnd(QCoreApplication::applicationFilePath(), {"--play", path}).trimmed().toDouble() / KiB;
    };
    printRatio("Memory to play it all: once; ten times", {memory(paths[0]), memory(paths[1])}, "MiB");
    return {};
}

/// The lines that are new on each screen that is worth reading.
Result<QMap<Moment, QList<ScreenLine>>> readScreens(SessionReader &reader)
{
    GB_LET(const auto text, TextReader::load());
    QMap<Moment, QList<ScreenLine>> readings;
    QSet<QString> before;
    for (auto still = nextStill(reader, 0); still && *still; still = nextStill(reader, (*still)->since)) {
        GB_LET(const Shot shot, reader.screenAt((*still)->since));
        QSet<QString> now;
        for (const TextLine &line : shot.image.isNull() ? std::vector<TextLine>() : text->words(shot.image)) {
            now += line.text();
            if (!before.contains(line.text()))
                readings[shot.since] += ScreenLine{{line.text(), line.bounds}};
        }
        before = now;
    }
    return readings;
}

/// Each session is the recorded one, and the last also holds a word of its own.
Result<> fillHome(const Home &home, const QString &session, int count, const QMap<Moment, QList<ScreenLine>> &readings)
{
    QDir().mkpath(home.sessions());
    for (int number = 0; number < count; ++number)
        QFile::link(QFileInfo(session).absoluteFilePath(), sessionPath(home.sessions(), formatted("s%1", number)));
    GB_LET(SearchIndex index, SearchIndex::open(home));
    GB_TRY(index.refresh());
    GB_LET(const QList<ReadingProgress> sessions, index.unread());
    for (ReadingProgress progress : sessions) {
        auto own = readings;
        if (progress.session == sessions.last().session)
            own.last() += ScreenLine{{"quokka"}};
        for (const auto &[moment, lines] : own.asKeyValueRange()) {
            const ReadingProgress before = progress;
            progress.moment = moment;
            GB_TRY(index.addReading(before, progress, 0, lines));
        }
        GB_TRY(index.markRead(progress));
    }
    return {};
}

Result<> measureSearch(SessionReader &reader, const QTemporaryDir &folder, const QString &common)
{
    constexpr int rounds = 15;
    const std::array homes{Home::under(folder.filePath("one")), Home::under(folder.filePath("many"))};
    GB_LET(const auto readings, readScreens(reader));
    if (readings.isEmpty())
        return failure("There is no text on the session's screens.");
    GB_TRY(fillHome(homes[0], reader.path(), 1, readings));
    GB_TRY(fillHome(homes[1], reader.path(), sessionsSearched, readings));
    for (const QString &text : {QString("quokka"), common}) {
        std::array<qsizetype, 2> hits{};
        const auto inLibrary = race(rounds, [&](int side, int) {
            hits.at(side) = SearchIndex::open(homes.at(side))->search({text})->hits.size();
        });
        std::printf("\"%s\": %lld hits in 1 session, %lld in %d\n", qPrintable(text), hits[0], hits[1],
                    sessionsSearched);
        printRatio("  glovebox search: 1; 200 sessions",
                   race(rounds,
                        [&](int side, int) {
                            qputenv("GLOVEBOX_HOME", QFile::encodeName(homes.at(side).data));
                            runToEnd(GLOVEBOX_BIN_DIR "/glovebox", {"search", "--json", text});
                        }),
                   "ms");
        printRatio("  the same without starting a program", inLibrary, "ms");
    }
    return {};
}

Result<> measure(const QStringList &arguments)
{
    if (arguments.size() != 3)
        return badInput("Usage: RecordBench SESSION_FILE WORD_THAT_IT_HOLDS");
    if (arguments[1] == "--play")
        return playWhole(arguments[2]);
    GB_LET(SessionReader reader, SessionReader::open(arguments[1]));
    const QTemporaryDir folder;
    GB_TRY(measureLength(reader, folder));
    return measureSearch(reader, folder, arguments[2]);
}

} // namespace

int main(int argc, char *argv[]) // NOLINT(bugprone-exception-escape): a step that fails ends the benchmark.
{
    const QCoreApplication application(argc, argv);
    const Result<> result = measure(QCoreApplication::arguments());
    if (!result)
        std::fprintf(stderr, "%s\n", qPrintable(result.error().message));
    return result ? 0 : 1;
}
