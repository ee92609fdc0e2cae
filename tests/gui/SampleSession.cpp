#include "SampleSession.h"

#include "base/Files.h"
#include "record/SessionWriter.h"
#include "support/TestEngine.h"

#include <QPainter>

namespace glovebox::test {

QImage sampleScreen(QColor accent)
{
    QImage screen(1280, 800, QImage::Format_RGB32);
    screen.fill(QColor(0xf7f3ec));
    QPainter painter(&screen);
    painter.fillRect(0, 0, 1280, 40, QColor(0x28303a));
    painter.fillRect(60, 120, 340, 420, accent);
    for (int line = 0; line < 12; ++line)
        painter.drawText(440, 140 + 34 * line, "Steel and brass, with a warm bulb that dims.");
    painter.fillRect(820, 380, 240, 44, accent);
    return screen;
}

QString writeSampleSession(const Home &home, const QString &id, int daysAgo)
{
    const auto must = [](const Result<> &done) { VERIFY_OK(done); };
    must(makePrivateFolder(home.sessions()));
    const QString path = sessionPath(home.sessions(), id);
    SessionWriter writer = SessionWriter::create(path, SigningKey::of(home).value()).value();
    Moment now = QDateTime::currentDateTime().addDays(-daysAgo).toMSecsSinceEpoch();
    const auto add = [&](Event event) {
        event.time = timestampOf(now += 500);
        return writer.append(event).value();
    };
    add({EventKind::SessionStarted, {{"id", id}}, {{"task", "Order lamp " + id}, {"labels", "shop"}}});
    must(writer.appendScreen(now, sampleScreen(Qt::darkCyan)));
    const qint64 click = add({EventKind::Action,
                              {{"type", "click"}, {"points", json("[[900, 400]]")}},
                              {{"summary", "Press"}, {"label", id}}});
    add({EventKind::Verdict, {{"verdict", "ask"}, {"rule", "payment"}}, {}, {}, click});
    add({EventKind::Decision, {{"state", "approved"}, {"by", "window"}}, {}, {}, click});
    add({EventKind::Result, {{"status", "done"}}, {}, {}, click});
    add({EventKind::Network,
         json(formatted("{'verdict': 'allow', 'classified': true, 'write': true, 'by': 'window', 'step': %1}", click))
             .toObject(),
         {{"host", "shop.example"},
          {"method", "POST"},
          {"url", "https://shop.example/pay"},
          {"headline", "Pay 49.00"}}});
    add({EventKind::SessionEnded, {{"reason", "removed"}}});
    must(writer.close());
    return path;
}

} // namespace glovebox::test
