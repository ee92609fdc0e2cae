#include "base/Process.h"
#include "base/Unfinished.h"
#include "base/Units.h"
#include "exchange/Export.h"
#include "exchange/VideoStream.h"

#include <QDir>
#include <QPainter>
#include <QProcess>
#include <QTemporaryDir>

#include <csignal>

#include <sys/prctl.h>

#include <cstdio>

namespace glovebox {

namespace {

constexpr int framesPerSecond = 10;
constexpr Moment videoFrameLength = 1000 / framesPerSecond;
/// A screen that does not change is shown for no longer, and an action is marked for this long before it acts.
constexpr int maxStillLength = 15;
constexpr int markedFrames = 6;
constexpr qint64 maxVideoFrames = qint64(4) * 3600 * framesPerSecond;

Result<QStringList> videoEncoderFor(const QString &path)
{
    const QString ending = QFileInfo(path).suffix().toLower();
    if (ending == "webm")
        return QStringList{"-c:v", "libvpx-vp9", "-crf", "32", "-b:v", "0", "-deadline", "realtime", "-cpu-used", "8"};
    if (ending == "mp4" || ending == "mkv")
        return QStringList{"-c:v", "libx264", "-preset", "veryfast", "-crf", "22", "-bf", "0"};
    return badInput("A video's name ends in .mp4, .mkv or .webm.");
}

/// ffmpeg, which gets nothing but our own raw pixels.
class VideoPipe {
public:
    VideoPipe(const QString &program, const QStringList &arguments, QSize size) : m_stream(size, framesPerSecond)
    {
        const auto wake = [this] { m_changed.notify(); };
        QObject::connect(&m_process, &QProcess::bytesWritten, &m_process, wake);
        QObject::connect(&m_process, &QProcess::stateChanged, &m_process, wake);
        m_process.setStandardOutputFile(QProcess::nullDevice());
        m_process.setChildProcessModifier([] { prctl(PR_SET_PDEATHSIG, SIGKILL); });
        m_process.start(program, arguments);
        m_process.write(m_stream.header());
    }

    Task<Result<>> show(QImage frame, qint64 count)
    {
        const qint64 tick = std::exchange(m_frames, m_frames + count);
        if (m_frames > maxVideoFrames)
            co_return badInput("The video would be longer than 4 hours.");
        if (m_stream.draw(frame) || tick - m_lastSent >= maxStillLength)
            GB_CO_TRY(co_await send(tick));
        co_return {};
    }

    Task<Result<>> finish()
    {
        // A frame lasts until the next, so the last needs another to end it.
        if (m_frames - 1 > m_lastSent)
            GB_CO_TRY(co_await send(m_frames - 1));
        m_process.closeWriteChannel();
        co_await m_changed.waitUntil([this] { return hasEnded(); });
        if (m_process.exitStatus() != QProcess::NormalExit || m_process.exitCode() != 0)
            co_return problem();
        co_return {};
    }

private:
    Task<Result<>> send(qint64 tick)
    {
        co_await m_changed.waitUntil([this] { return hasEnded() || m_process.bytesToWrite() < 4 * MiB; });
        if (hasEnded())
            co_return problem();
        const QByteArray &frame = m_stream.frameAt(tick);
        m_process.write(frame.constData(), frame.size());
        m_lastSent = tick;
        co_return {};
    }

    bool hasEnded() const { return m_process.state() == QProcess::NotRunning; }

    Failure problem()
    {
        const QString said = QString::fromUtf8(m_process.readAllStandardError()).trimmed();
        return failure("ffmpeg failed: %1", said.isEmpty() ? m_process.errorString() : visibleText(elided(said, KiB)));
    }

    Notifier m_changed;
    QProcess m_process;
    VideoStream m_stream;
    qint64 m_frames = 0;
    qint64 m_lastSent = 0;
};

/// Black where the screen is hidden. An action gets a ring at its point, and a refusal a red frame.
QImage videoFrame(const QImage &screen, QSize size, const TimelineEntry *marked)
{
    const bool fits = screen.size() == size;
    if (fits && !marked)
        return screen;
    QImage frame = fits ? screen : QImage(size, QImage::Format_RGB32);
    if (!fits)
        frame.fill(Qt::black);
    QPainter painter(&frame);
    painter.setRenderHints(QPainter::Antialiasing | QPainter::SmoothPixmapTransform);
    if (!fits)
        painter.drawImage(frame.rect(), screen);
    if (!marked)
        return frame;
    const int radius = size.width() / 55;
    const QList<QPoint> points = marked->points();
    for (const QPen &pen : {QPen(Qt::white, radius / 2.5), QPen(QColor(0xe5257e), radius / 5.0)}) {
        painter.setPen(pen);
        painter.drawPolyline(QPolygon(points));
        if (!points.isEmpty())
            painter.drawEllipse(points.last(), radius, radius);
    }
    if (marked->wasRefused()) {
        painter.setPen(QPen(QColor(0xe5342b), radius));
        painter.drawRect(frame.rect());
    }
    return frame;
}

Task<Result<>> showStory(SessionTimeline *timeline, QSize size, VideoPipe *pipe)
{
    const std::vector<TimelineEntry> &entries = timeline->entries();
    const auto isMarked = [](const TimelineEntry &entry) {
        return entry.is(EventKind::Action) && (entry.wasRefused() || !entry.points().isEmpty());
    };
    auto action = std::ranges::find_if(entries, isMarked);
    bool hasBegun = false;
    for (Moment now = timeline->span().start;;) {
        for (; action != entries.end() && action->opening.moment() <= now;
             action = std::find_if(action + 1, entries.end(), isMarked)) {
            GB_CO_LET(const QImage before, timeline->screenBefore(*action));
            if (!before.isNull())
                GB_CO_TRY(co_await pipe->show(videoFrame(before, size, &*action), markedFrames));
        }
        GB_CO_LET(const Shot shot, timeline->reader().screenAt(now));
        std::optional<Moment> next = shot.until;
        if (action != entries.end())
            next = std::min(next.value_or(action->opening.moment()), action->opening.moment());
        const qint64 frames =
            next ? std::max<qint64>(1, (*next - now + videoFrameLength - 1) / videoFrameLength) : maxStillLength;
        hasBegun = hasBegun || !shot.image.isNull();
        if (hasBegun)
            GB_CO_TRY(
                co_await pipe->show(videoFrame(shot.image, size, nullptr), std::min<qint64>(frames, maxStillLength)));
        if (!next)
            co_return hasBegun ? Result<>() : badInput("The session has no pictures to make a video of.");
        now += frames * videoFrameLength;
    }
}

} // namespace

Task<Result<>> exportVideo(SessionTimeline *timeline, QString path)
{
    GB_CO_LET(const QStringList encoder, videoEncoderFor(path));
    const QString ffmpeg = findProgram("ffmpeg");
    if (ffmpeg.isEmpty())
        co_return failure("A video needs ffmpeg, which is not installed. On Debian: sudo apt install ffmpeg");
    if (!timeline->knowsScreen() || !timeline->hasPictures())
        co_return badInput("The session has no pictures to make a video of.");
    const QFileInfo target(path);
    Unfinished files;
    const QTemporaryDir folder(target.absoluteDir().filePath(".glovebox-XXXXXX"));
    if (!folder.isValid())
        co_return failure("Cannot write %1: %2.", visibleText(path), folder.errorString());

    const QSize size = timeline->viewport().screen;
    const QString unfinished = folder.filePath("video." + target.suffix().toLower());
    files.adopt(folder.path());
    files.expect(unfinished);
    QStringList arguments{"-nostdin", "-loglevel", "error", "-f", "ivf", "-i", "pipe:0"};
    // Each frame keeps its time, and none is repeated. Frames are far apart, so a player needs key frames among few.
    arguments << "-vsync" << "passthrough" << "-enc_time_base" << formatted("1:%1", framesPerSecond) << "-g" << "100";
    arguments << "-colorspace" << "smpte170m" << encoder << "file:" + unfinished;
    VideoPipe pipe(ffmpeg, arguments, size);
    const Result<> shown = co_await showStory(timeline, size, &pipe);
    const Result<> finished = co_await pipe.finish();
    GB_CO_TRY(shown ? finished : shown);
    if (std::rename(QFile::encodeName(unfinished), QFile::encodeName(path)) != 0)
        co_return systemFailure("Cannot write " + visibleText(path));
    co_return {};
}

} // namespace glovebox
