#include "base/Units.h"
#include "exchange/ReportParts.h"
#include "models/Model.h"
#include "record/Chain.h"
#include "record/Pictures.h"

#include <QBuffer>

#include <array>

namespace glovebox {

namespace {

/// The pictures of a report. Each is embedded once, encoded afresh, so that no one else's bytes reach a browser.
class ReportPictures {
public:
    explicit ReportPictures(OutputFile &file) : m_file(file) {}

    /// Past a size that a browser opens with ease, only what stands out gets pictures, and then nothing.
    bool hasRoomFor(const Standing &standing) const
    {
        constexpr int maxShown = 2000;
        const int share = standing.standsOut() ? 2 : 1;
        return m_bytes < 40 * MiB * share && m_shown < share * maxShown;
    }

    /// Its number, or 0 for a null picture.
    int embed(const QImage &picture)
    {
        if (picture.isNull())
            return 0;
        ++m_shown;
        int &number = m_numbers[hashOf(picture)];
        if (number == 0) {
            number = static_cast<int>(m_numbers.size());
            const QByteArray address = dataAddress(picture, m_last.png);
            m_bytes += address.size();
            m_file.write(html("<svg class='store'><symbol id='p%1' viewBox='0 0 1 1' preserveAspectRatio='none'>"
                              "<image width='1' height='1' preserveAspectRatio='none' href='",
                              number)
                             .markup.toUtf8() +
                         address + "'/></symbol></svg>\n");
        }
        return number;
    }

    /// Of its PNG, which takes no longer to make than the pixels would to hash.
    QString hashOf(const QImage &picture)
    {
        // One step's "after" is mostly the next one's "before".
        if (!areSameScreens(picture, m_last.picture)) {
            const QByteArray png = pngOfScreen(picture);
            m_last = {picture, png, hexDigest({png})};
        }
        return m_last.hash;
    }

private:
    static QByteArray dataAddress(const QImage &picture, const QByteArray &png)
    {
        constexpr qint64 largestPng = 200 * KiB;
        QBuffer jpeg;
        if (png.size() > largestPng && picture.save(&jpeg, "JPEG", 80) && jpeg.size() < png.size())
            return "data:image/jpeg;base64," + jpeg.data().toBase64();
        return "data:image/png;base64," + png.toBase64();
    }

    OutputFile &m_file;
    QHash<QString, int> m_numbers;
    struct {
        QImage picture;
        QByteArray png;
        QString hash;
    } m_last;
    qint64 m_bytes = 0;
    int m_shown = 0;
};

Html marksOf(const TimelineEntry &entry, QSize screen)
{
    const QList<QPoint> points = entry.points();
    Html marks;
    if (const QJsonArray box = entry.opening.facts["target"].toArray(); box.size() == 4) {
        marks += html("<rect class='target' x='%1' y='%2' width='%3' height='%4' rx='4'/>", box[0].toInt() - 6.0,
                      box[1].toInt() - 6.0, std::max(0, box[2].toInt()) + 12.0, std::max(0, box[3].toInt()) + 12.0);
    }
    if (points.isEmpty())
        return marks;
    QStringList path;
    for (const QPoint point : points.mid(0, 1000))
        path += formatted("%1,%2", point.x(), point.y());
    // Inside a box, a small ring leaves the label readable.
    const int radius = std::max(4, screen.width() / (marks.markup.isEmpty() ? 55 : 200));
    const Html ring = html("<polyline points='%1'/><circle cx='%2' cy='%3' r='%4'/>", path.join(' '), points.last().x(),
                           points.last().y(), radius);
    return marks += html("<g class='halo'>%1</g><g class='mark'>%1</g>", ring);
}

Html figureOf(int picture, QSize size, const QString &caption, const Html &marks = {})
{
    if (picture == 0)
        return {};
    return html("<label class='figure'><input type='checkbox' aria-label='Enlarge'><svg viewBox='0 0 %1 %2' role='img' "
                "aria-label='%3'><use href='#p%4'/>%5</svg><span>%3</span></label>",
                size.width(), size.height(), caption, picture, marks);
}

Html foldedText(const QString &title, const QString &text)
{
    constexpr qsizetype shortText = 300;
    if (text.trimmed().isEmpty())
        return {};
    const bool isShort = text.size() <= shortText && text.count('\n') < 6;
    return html("<details%1><summary>%2</summary><pre>%3</pre></details>", isShort ? " open" : "", title,
                elided(text.trimmed(), 20'000));
}

Html remarksOn(const TimelineEntry &entry)
{
    QStringList remarks;
    const auto add = [&remarks](const QString &pattern, const QString &value) {
        if (!value.isEmpty())
            remarks += formatted(pattern, elided(value, 300));
    };
    if (entry.fact("type") != "click")
        add("On “%1”", entry.text("label"));
    if (Standing::of(entry).standsOut())
        add("Rule %1", entry.rule());
    add("Decided by %1", entry.decision.facts["by"].toString());
    add("“%1”", entry.decision.texts.value("note"));
    add("By %1", entry.fact("by"));
    if (const int status = entry.result.facts["exit"].toInt(); status != 0)
        add("Exit status %1", QString::number(status));
    add("%1", entry.text("unread"));
    return remarks.isEmpty() ? Html() : html("<p class='remarks'>%1</p>", remarks.join(" · "));
}

QString titleOf(const TimelineEntry &entry)
{
    if (entry.is(EventKind::Claim))
        return formatted("The %1's %2", elided(entry.opening.facts["speaker"].toString("agent"), 16),
                         elided(entry.fact("subject"), 16));
    if (entry.is(EventKind::Exec))
        return "The operator runs a command";
    if (entry.is(EventKind::Rejected))
        return "A call that could not be read";
    if (entry.is(EventKind::Control)) {
        static const QMap<QString, QString> states{{"person", "A person takes over"},
                                                   {"agent", "The agent has control again"},
                                                   {"paused", "The agent is paused"},
                                                   {"halted", "Everything is stopped"}};
        return states.value(entry.fact("state"), entry.summary());
    }
    if (entry.is(EventKind::Redacted))
        return "Something was removed from this copy";
    return entry.is(EventKind::SessionEnded) ? "The session ends" : entry.summary();
}

Html textsOf(const TimelineEntry &entry)
{
    Html texts;
    for (const QString &words :
         {entry.text("claim"), entry.is(EventKind::Claim) ? entry.text("text") : entry.text("note")}) {
        if (!words.isEmpty())
            texts += html("<blockquote>%1</blockquote>", elided(words, 4000));
    }
    if (const QString text = entry.text("text");
        !entry.is(EventKind::Claim) && !titleOf(entry).contains(text.trimmed()))
        texts += foldedText("Text", text);
    if (const QString usage = describeUsage(entry.opening.facts); !usage.isEmpty())
        texts += html("<p class='remarks'>%1 %2</p>", elided(entry.text("model"), 200), usage);
    texts += foldedText("Command", entry.text("command"));
    texts += foldedText("Files", entry.text("files"));
    if (entry.is(EventKind::SessionEnded))
        texts += html("<p class='remarks'>%1</p>", elided(entry.text("message"), 2000));
    return texts += foldedText("Result", entry.result.texts.value("text"));
}

class EntryWriter {
public:
    EntryWriter(SessionTimeline &timeline, OutputFile &file) : m_timeline(timeline), m_file(file), m_pictures(file) {}

    Result<> writeCard(const TimelineEntry &entry)
    {
        const Standing standing = Standing::of(entry);
        write(html("<li id='e%1' class='%2'><time>%3</time><div class='card'><h3>%4<span class='what'>%5</span>%6</h3>",
                   entry.opening.seq, standing.tone, reportTime(m_timeline, entry.opening.moment()),
                   entry.step > 0 ? html("<span class='step'>%1</span>", entry.step) : Html(), titleOf(entry),
                   standing.badge()));
        write(remarksOn(entry));
        write(textsOf(entry));
        GB_LET(const Html figures, figuresOf(entry, standing));
        write(html("%1</div></li>\n", figures));
        return {};
    }

    /// A run of traffic: what stands out is listed, and the rest is folded.
    void writeTraffic(const std::vector<const TimelineEntry *> &run)
    {
        if (run.empty())
            return;
        constexpr int maxListed = 200;
        Html open;
        Html folded;
        std::array<int, 2> counts{};
        for (const TimelineEntry *one : run) {
            const TimelineEntry &entry = *one;
            const Standing standing = Standing::of(entry);
            const bool isListed = ++counts[standing.standsOut() ? 1 : 0] <= maxListed || standing.label == "Alarm";
            (standing.standsOut() ? open : folded) +=
                isListed ? rowOf(entry, standing) : html("<i id='e%1'></i>", entry.opening.seq);
        }
        const auto unlisted = [](int count) {
            return count > maxListed ? html("<p class='remarks'>And %1 more.</p>", count - maxListed) : Html();
        };
        if (counts[0] > 0) {
            folded = html("<details><summary>%1</summary>%2%3</details>", counted(counts[0], "allowed request"), folded,
                          unlisted(counts[0]));
        }
        write(html("<li class='%1'><time>%2</time><div class='card run'>%3%4%5</div></li>\n",
                   counts[1] > 0 ? "refused" : "plain", reportTime(m_timeline, run.front()->opening.moment()), open,
                   unlisted(counts[1]), folded));
    }

private:
    void write(const Html &part) { m_file.write(part.markup.toUtf8()); }

    static Html rowOf(const TimelineEntry &entry, const Standing &standing)
    {
        QStringList details{entry.result.texts.value("summary")};
        if (standing.standsOut())
            details = {"Rule " + entry.rule(), entry.text("reason")};
        QStringList fields;
        for (const QJsonValue field : entry.list("fields"))
            fields += field["name"].toString() + '=' + field["value"].toString(field["file"].toString());
        details += fields.join(", ");
        details.removeAll({});
        return html("<p class='row' id='e%1'><span class='what'>%2<small>%3</small></span>%4</p>", entry.opening.seq,
                    entry.summary(), elided(details.join(" · "), 600), standing.badge());
    }

    Result<QImage> pictureAfter(const TimelineEntry &entry, bool onlyLooks)
    {
        // Decoding a PNG is the slowest part of a step, and is needless if the screen encodes to the same.
        const Viewport &viewport = m_timeline.viewport();
        if (m_timeline.span().frames > 0 && !entry.result.pictureHash.isEmpty() &&
            viewport.picture == viewport.screen) {
            GB_LET(const Shot shot, m_timeline.reader().screenAt(entry.result.moment()));
            if (m_pictures.hashOf(shot.image) == entry.result.pictureHash)
                return shot.image;
        }
        return onlyLooks ? m_timeline.pictureOf(entry) : m_timeline.screenAfter(entry);
    }

    Result<Html> figuresOf(const TimelineEntry &entry, const Standing &standing)
    {
        static const QStringList offScreen{"bash",  "restart_shell", "editor",          "run_code",
                                           "files", "clipboard",     "cursor_position", "read_screen"};
        const bool isOnScreen = (entry.is(EventKind::Action) && !offScreen.contains(entry.fact("type"))) ||
                                entry.is(EventKind::NetworkHeld);
        if (!isOnScreen && entry.opening.pictureHash.isEmpty() && entry.result.pictureHash.isEmpty())
            return Html();
        if (!m_pictures.hasRoomFor(standing))
            return html("<p class='remarks'>The pictures are left out, to keep this page small.</p>");

        const bool onlyLooks = !isOnScreen || entry.fact("type") == "screenshot" || entry.fact("type") == "zoom";
        // Without frames, the picture on a card is the nearest to the moment.
        const bool showsCard = m_timeline.span().frames == 0 && !entry.approval.pictureHash.isEmpty();
        GB_LET(const QImage before, onlyLooks   ? QImage()
                                    : showsCard ? m_timeline.reader().image(entry.approval.pictureHash)
                                                : m_timeline.screenBefore(entry));
        const int first = m_pictures.embed(before);
        GB_LET(const QImage after, onlyLooks || entry.wasPerformed() ? pictureAfter(entry, onlyLooks) : QImage());
        const int second = m_pictures.embed(after);
        const QSize screen =
            m_timeline.knowsScreen() ? m_timeline.viewport().screen : (before.isNull() ? after : before).size();
        const Html marks = marksOf(entry, screen);
        Html figures;
        if (onlyLooks)
            figures = figureOf(second, after.size(), "What the agent saw");
        else if (first == second || first == 0)
            figures = figureOf(second, screen, first == 0 ? "After" : "Before and after: no change", marks);
        else
            figures =
                html("%1%2", figureOf(first, screen, entry.wasPerformed() ? "Before" : "The screen at the time", marks),
                     figureOf(second, screen, "After"));
        return figures.markup.isEmpty() ? Html() : html("<div class='figures'>%1</div>", figures);
    }

    SessionTimeline &m_timeline;
    OutputFile &m_file;
    ReportPictures m_pictures;
};

} // namespace

Result<> writeReportEntries(SessionTimeline &timeline, OutputFile &file)
{
    EntryWriter writer(timeline, file);
    std::vector<const TimelineEntry *> traffic;
    for (const TimelineEntry &entry : timeline.entries()) {
        if (entry.is(EventKind::Network)) {
            traffic.push_back(&entry);
        } else if (!entry.is(EventKind::SessionStarted) && !entry.is(EventKind::SandboxReady) &&
                   !entry.is(EventKind::GuestReport)) {
            writer.writeTraffic(std::exchange(traffic, {}));
            GB_TRY(writer.writeCard(entry));
        }
    }
    writer.writeTraffic(traffic);
    return {};
}

Html reportGuestsWord(const SessionTimeline &timeline)
{
    constexpr qsizetype longest = 200'000;
    Html lists;
    for (const auto &[name, title] :
         {std::pair("processes", "Processes started"), std::pair("changes", "Files changed")}) {
        QString lines;
        for (const TimelineEntry &entry : timeline.entries()) {
            if (entry.is(EventKind::GuestReport) && !entry.text(name).isEmpty() && lines.size() < longest)
                lines += formatted("By %1\n%2\n\n", reportTime(timeline, entry.opening.moment()),
                                   entry.text(name).trimmed());
        }
        if (!lines.isEmpty())
            lists +=
                html("<details><summary>%1</summary><pre>%2</pre></details>", title, elided(lines.trimmed(), longest));
    }
    if (lists.markup.isEmpty())
        return {};
    return html("<section id='guest'><h2>What the guest reports</h2><div class='card'><p class='calm'>This is the "
                "guest's own word, which a program in it can falsify.</p>%1</div></section>\n",
                lists);
}

} // namespace glovebox
