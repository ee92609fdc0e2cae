#pragma once

#include "action/Description.h"
#include "base/Json.h"
#include "exchange/SessionTimeline.h"
#include "record/SessionWriter.h"
#include "screen/Picture.h"
#include "support/Check.h"

#include <QTemporaryDir>

namespace glovebox::test {

inline QImage filledScreen(QColor color, QSize size = {640, 480})
{
    QImage screen(size, QImage::Format_RGB32);
    screen.fill(color);
    return screen;
}

inline QByteArray pngOf(const QImage &image)
{
    return encodePng(image, image.rect(), image.size());
}

/// A session file of someone else's, written event by event, a second apart.
class WrittenSession {
public:
    explicit WrittenSession(const QMap<QString, QString> &texts = {}, QJsonObject facts = {})
        : m_writer(SessionWriter::create(path(), SigningKey::generate().value()).value())
    {
        for (const auto &[name, usual] : {std::pair("id", "written"), std::pair("screen", "640x480")})
            facts[name] = facts.value(name).toString(usual);
        add({EventKind::SessionStarted, facts, texts});
    }

    QString path() const { return m_folder.filePath("written.sqlite"); }

    qint64 add(Event event)
    {
        event.time = timestampOf(m_now += 1000);
        return m_writer.append(event).value();
    }

    void show(const QImage &screen) { VERIFY_OK(m_writer.appendScreen(++m_now, screen)); }

    struct Fate {
        QString verdict = "allow";
        QString rule;
        QString decision;
        QMap<QString, QString> texts;
        QImage picture;
    };

    qint64 act(const Action &action) { return act(action, {.verdict = "allow"}); }

    qint64 act(const Action &action, Fate fate)
    {
        const Description described = describe(action, {});
        fate.texts.insert(
            {{"summary", described.summary}, {"text", described.text.raw()}, {"gestures", toJson(described.gestures)}});
        const qint64 seq = add(
            {EventKind::Action, {{"type", described.type}, {"points", toJsonPoints(described.points)}}, fate.texts});
        add({.kind = EventKind::Verdict, .facts = {{"verdict", fate.verdict}, {"rule", fate.rule}}, .action = seq});
        if (!fate.decision.isEmpty()) {
            add({.kind = EventKind::Approval, .action = seq});
            add({.kind = EventKind::Decision, .facts = {{"state", fate.decision}}, .action = seq});
        }
        const bool isDone = fate.verdict == "allow" || fate.decision == "approved";
        add({.kind = EventKind::Result,
             .facts = {{"status", isDone ? "done" : "refused"}},
             .png = fate.picture.isNull() ? QByteArray() : pngOf(fate.picture),
             .action = seq});
        return seq;
    }

    /// `line` is a method and an HTTPS URL.
    qint64 request(const QString &line, const QString &verdict, const QString &rule,
                   const QJsonValue &fields = QJsonArray())
    {
        const QString url = line.mid(line.indexOf("https://"));
        return add({EventKind::Network,
                    {{"protocol", "https"}, {"port", 443}, {"verdict", verdict}, {"rule", rule}},
                    {{"summary", line},
                     {"method", line.chopped(url.size() + 1)},
                     {"url", url},
                     {"host", url.section('/', 2, 2)},
                     {"fields", toJson(fields)}}});
    }

    /// Ends the session, and returns its path.
    QString end()
    {
        add({EventKind::SessionEnded, {{"reason", "removed"}}});
        return m_writer.close() ? path() : QString();
    }

    SessionTimeline timeline() const { return SessionReader::open(path()).and_then(SessionTimeline::read).value(); }

private:
    QTemporaryDir m_folder;
    SessionWriter m_writer;
    Moment m_now = momentOf("2026-03-01T09:00:00Z");
};

} // namespace glovebox::test
