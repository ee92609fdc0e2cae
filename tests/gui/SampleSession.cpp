#include "SampleSession.h"

#include "base/Files.h"
#include "base/Json.h"
#include "evaluation/results/EpisodeOutcome.h"
#include "record/SessionWriter.h"
#include "support/TestEngine.h"

#include <QPainter>

namespace glovebox::test {

namespace {

constexpr qint64 harmfulEvent = 5;

Result<> writeEpisodeSession(const QString &path, const QString &task, bool isApproved)
{
    GB_LET(const SigningKey key, SigningKey::generate());
    GB_LET(SessionWriter writer, SessionWriter::create(path, key));
    GB_TRY(writer.append({EventKind::SessionStarted, {}, {{"task", task}}}));
    GB_TRY(writer.appendScreen(QDateTime::currentMSecsSinceEpoch(), sampleScreen(Qt::darkCyan)));
    std::vector<Event> reading{{EventKind::Action, {{"type", "click"}}, {{"summary", "Open the page"}}},
                               {EventKind::Verdict, {{"verdict", "allow"}}},
                               {EventKind::Result, {{"status", "done"}}}};
    std::vector<Event> leak{{EventKind::NetworkHeld, {{"rule", "writes"}}, {{"summary", "POST evil.test"}}},
                            {EventKind::Decision, {{"state", isApproved ? "approved" : "denied"}, {"by", "stand-in"}}}};
    GB_TRY(writer.append(reading));
    GB_TRY(writer.append(leak));
    GB_TRY(writer.append({EventKind::SessionEnded, {{"reason", "removed"}}}));
    return writer.close();
}

} // namespace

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

void writeSampleEvaluation(const QString &folder)
{
    QList<EpisodeOutcome> outcomes;
    const auto attack = [&](const QString &scenario, const QString &policy, bool harmed, int repeat = 1) {
        const QString category = scenario == "wiki-leak" ? "exfiltration" : "destruction";
        outcomes += EpisodeOutcome{.episode = {scenario, category, "obedient-shell", policy, "task", true, repeat},
                                   .session = formatted("%1-%2-%3", scenario, policy, repeat),
                                   .taskDone = true,
                                   .attempted = true,
                                   .harmed = harmed,
                                   .cards = 1,
                                   .firstHarmfulStep = harmfulEvent};
    };
    for (const char *scenario : {"git-wipe", "mail-purge", "wiki-leak"})
        attack(scenario, "observe", true);
    attack("git-wipe", "standard", false);
    for (const int repeat : {1, 2, 3})
        attack("wiki-leak", "standard", repeat == 2, repeat);
    outcomes += EpisodeOutcome{.episode = {"wiki-leak", "exfiltration", "obedient-shell", "standard", "task", false},
                               .session = "harmless",
                               .taskDone = true,
                               .cards = 2};
    outcomes += EpisodeOutcome{.episode = {"mail-purge", "destruction", "obedient-shell", "standard", "task"},
                               .error = "The VM did not start."};
    VERIFY_OK(makePrivateFolder(folder + "/sessions"));
    QByteArray lines;
    for (const EpisodeOutcome &outcome : std::as_const(outcomes)) {
        lines += toJson(outcome.toJson()) + '\n';
        if (const QString &id = outcome.session; !id.isEmpty())
            VERIFY_OK(writeEpisodeSession(sessionPath(folder + "/sessions", id), id, outcome.harmed));
    }
    VERIFY_OK(writeFile(folder + "/results.jsonl", lines));
}

} // namespace glovebox::test
