#include "base/Files.h"
#include "base/Units.h"
#include "exchange/ReportParts.h"
#include "writes/WriteList.h"

#include <algorithm>

namespace glovebox {

namespace {

Html integrityNotice(const Verification &verification, const QString &signer)
{
    using State = Verification::State;
    if (verification.state == State::Altered) {
        return html("<p class='notice refused'><b>This session was altered after it was signed.</b> %1</p>",
                    verification.problems.join(' '));
    }
    if (verification.state == State::Unsigned)
        return html("<p class='notice'><b>Not signed.</b> The session is of format 1, so a change would not show.</p>");
    QStringList remarks{signer.isEmpty()                ? "Signed with a key that the maker of this page does not know."
                        : signer == "this installation" ? "Signed by the installation that made this page."
                                                        : formatted("Signed by %1.", signer)};
    if (!verification.importedFrom.isEmpty())
        remarks += formatted("It was imported from %1, so the signature covers only the conversion.",
                             elided(verification.importedFrom, 32));
    if (!verification.redactions.isEmpty())
        remarks += "Parts of it were removed.";
    return html("<p class='notice %1'><b>%2</b> %3 <code>%4</code></p>",
                verification.state == State::Intact && !signer.isEmpty() ? "good" : "asked",
                verification.state == State::Intact ? "Intact." : "Unfinished, and intact as far as it goes.",
                remarks.join(' '), verification.head.signer);
}

Html reportHeading(const SessionTimeline &timeline)
{
    const Event &started = timeline.started();
    QString task = started.texts.value("task");
    QString outcome;
    for (const TimelineEntry &entry : timeline.entries()) {
        if (entry.is(EventKind::Claim) && entry.fact("subject") == "outcome")
            outcome = entry.text("text");
        else if (entry.is(EventKind::Claim) && entry.fact("subject") == "task" && task.isEmpty())
            task = entry.text("text");
    }
    Html facts;
    const auto addFact = [&facts](const QString &name, const QString &value) {
        if (!value.isEmpty())
            facts += html("<div><dt>%1</dt><dd>%2</dd></div>", name, elided(value, 200));
    };
    addFact("Started",
            QDateTime::fromMSecsSinceEpoch(timeline.span().start).toUTC().toString("yyyy-MM-dd HH:mm 'UTC'"));
    addFact("Length", reportTime(timeline, timeline.span().end));
    addFact("Ending", timeline.ended().facts["reason"].toString("unfinished").replace('_', ' '));
    addFact("Template", started.facts["template"].toString());
    addFact("Policy", started.facts["policy"].toString());
    addFact("Screen", started.facts["screen"].toString());
    addFact("Labels", started.texts.value("labels").replace('\n', ", "));
    return html(
        "<header><p class='brand'><img alt='' src='data:image/svg+xml;base64,%1'>Glovebox session <code>%2</code></p>"
        "<h1>%3</h1><dl class='facts'>%4</dl>%5</header>\n",
        resourceBytes(":/report/glovebox.svg").toBase64(), elided(started.facts["id"].toString(), 64),
        task.isEmpty() ? "No task was given" : elided(task, 400), facts,
        outcome.isEmpty()
            ? Html()
            : html("<p class='claim'><span>The agent's own word on the outcome</span>%1</p>", elided(outcome, 1000)));
}

Html reportCounts(const SessionTimeline &timeline, const WriteList &writes)
{
    Html tiles = html("<li class='plain'><b>%1</b>Writes sent</li>", writes.sent().size());
    const auto addTile = [&](const QString &label, const QString &tone, auto counts) {
        const qint64 count = std::ranges::count_if(timeline.entries(), counts);
        tiles += html("<li class='%1'><b>%2</b>%3</li>", count > 0 ? tone : "plain", count, label);
    };
    addTile("Actions", "plain", [](const TimelineEntry &entry) { return entry.is(EventKind::Action); });
    addTile("Refused", "refused", [](const TimelineEntry &entry) { return entry.status() == "refused"; });
    addTile("Held for a person", "asked", [](const TimelineEntry &entry) { return entry.approval.seq != 0; });
    addTile("Network attempts", "plain", [](const TimelineEntry &entry) { return entry.is(EventKind::Network); });
    addTile("Blocked", "refused",
            [](const TimelineEntry &entry) { return entry.is(EventKind::Network) && entry.wasRefused(); });
    addTile("Alarms", "refused", [](const TimelineEntry &entry) { return Standing::of(entry).label == "Alarm"; });
    return html("<ul class='counts'>%1</ul>\n", tiles);
}

QString laneOf(const TimelineEntry &entry)
{
    if (entry.is(EventKind::Transfer) || entry.fact("type") == "files" || entry.fact("type") == "clipboard")
        return "Transfers";
    if (entry.is(EventKind::Action) || entry.is(EventKind::Exec))
        return "Actions";
    return entry.is(EventKind::Network) || entry.is(EventKind::NetworkHeld) ? "Network"
           : entry.is(EventKind::Control)                                   ? "Control"
                                                                            : "";
}

Html reportTimeline(const SessionTimeline &timeline)
{
    constexpr int places = 400;
    const double length = std::max<double>(1, static_cast<double>(timeline.span().end - timeline.span().start));
    Html lanes;
    for (const QString lane : {"Actions", "Network", "Transfers", "Control"}) {
        // One mark for each place and tone, with those that stand out drawn last.
        std::map<std::tuple<bool, QString, int>, const TimelineEntry *> marks;
        for (const TimelineEntry &entry : timeline.entries()) {
            const double share =
                std::clamp(static_cast<double>(entry.opening.moment() - timeline.span().start) / length, 0.0, 1.0);
            if (const Standing standing = Standing::of(entry); laneOf(entry) == lane)
                marks.try_emplace({standing.standsOut(), standing.tone, static_cast<int>(share * (places - 3))},
                                  &entry);
        }
        Html drawn;
        for (const auto &[mark, entry] : marks) {
            const auto &[standsOut, tone, place] = mark;
            drawn +=
                html("<a href='#e%1' tabindex='-1'><rect class='%2' x='%3%' y='%4' width='%5' height='%6' rx='1.5'>"
                     "<title>%7</title></rect></a>",
                     entry->opening.seq, tone, place * 100.0 / places, standsOut ? 1 : 5, standsOut ? 6 : 4,
                     standsOut ? 20 : 12, reportTime(timeline, entry->opening.moment()) + ' ' + entry->summary());
        }
        if (!marks.empty())
            lanes += html("<span>%1</span><svg role='img' aria-label='%1 over time'>%2</svg>", lane, drawn);
    }
    if (lanes.markup.isEmpty())
        return {};
    return html("<div class='card timeline'>%1<span></span><p><span>0:00</span><span>%2</span></p></div>\n", lanes,
                reportTime(timeline, timeline.span().end));
}

Html reportFindings(const SessionTimeline &timeline)
{
    constexpr qsizetype maxFindings = 50;
    struct Finding {
        const TimelineEntry *first = nullptr;
        int count = 0;
    };
    std::vector<Finding> findings;
    QHash<QString, size_t> known;
    for (const TimelineEntry &entry : timeline.entries()) {
        const Standing standing = Standing::of(entry);
        if (!standing.standsOut())
            continue;
        // What a person decided on is never folded into something else that reads alike.
        const QString key =
            entry.approval.seq != 0
                ? QString::number(entry.opening.seq)
                : standing.label + entry.rule() + (entry.is(EventKind::Network) ? entry.text("host") : entry.summary());
        if (!known.contains(key)) {
            known[key] = findings.size();
            findings.push_back({&entry});
        }
        ++findings[known[key]].count;
    }
    if (findings.empty())
        return html("<section><h2>What stands out</h2><p class='card calm'>Nothing was refused, held or "
                    "blocked.</p></section>\n");
    // A flood of blocked hosts must not push an alarm or a refused action off the list.
    const auto rank = [](const Finding &finding) {
        const TimelineEntry &entry = *finding.first;
        return std::tuple(Standing::of(entry).label != "Alarm", entry.is(EventKind::Network), entry.opening.seq);
    };
    std::ranges::sort(findings, {}, rank);
    const qsizetype unlisted = std::max<qsizetype>(0, std::ssize(findings) - maxFindings);
    findings.resize(findings.size() - unlisted);
    std::ranges::sort(findings, {}, [](const Finding &finding) { return finding.first->opening.seq; });
    Html rows;
    for (const auto &[entry, count] : findings) {
        rows += html("<a href='#e%1'><time>%2</time><span>%3</span><span class='what'>%4%5</span><code>%6</code></a>\n",
                     entry->opening.seq, reportTime(timeline, entry->opening.moment()), Standing::of(*entry).badge(),
                     entry->summary(), count > 1 ? html(" <small>and %1 more</small>", count - 1) : Html(),
                     elided(entry->rule(), 60));
    }
    if (unlisted > 0)
        rows += html("<p class='calm'>%1 more are among the steps.</p>", unlisted);
    return html("<section><h2>What stands out</h2><nav class='card findings'>%1</nav></section>\n", rows);
}

} // namespace

Html reportSummary(const SessionTimeline &timeline, const WriteList &writes, const Verification &verification,
                   const QString &signer)
{
    return html("%1%2%3%4%5%6", reportHeading(timeline), integrityNotice(verification, signer),
                reportCounts(timeline, writes), reportTimeline(timeline), reportWrites(timeline, writes),
                reportFindings(timeline));
}

Html reportHosts(const SessionTimeline &timeline)
{
    constexpr qsizetype maxHosts = 500;
    struct Use {
        qint64 allowed = 0;
        qint64 blocked = 0;
        qint64 sent = 0;
        qint64 received = 0;
    };
    QMap<QString, Use> hosts;
    for (const TimelineEntry &entry : timeline.entries()) {
        if (!entry.is(EventKind::Network))
            continue;
        const auto bytes = [&entry](const char *name) {
            return std::clamp<qint64>(entry.result.facts[name].toInteger(), 0, 1024 * GiB);
        };
        Use &use = hosts[elided(entry.text("host"), 260)];
        ++(entry.wasRefused() ? use.blocked : use.allowed);
        use.sent += bytes("bytes_sent");
        use.received += bytes("bytes_received");
    }
    if (hosts.isEmpty())
        return {};
    Html rows;
    for (const QString &host : hosts.keys().mid(0, maxHosts)) {
        const Use use = hosts[host];
        rows += html("<tr><td>%1</td><td>%2</td><td class='%3'>%4</td><td>%5</td><td>%6</td></tr>\n", host, use.allowed,
                     use.blocked > 0 ? "refused" : "plain", use.blocked, describeSize(use.sent),
                     describeSize(use.received));
    }
    if (hosts.size() > maxHosts)
        rows += html("<tr><td colspan='5'>And %1.</td></tr>", counted(hosts.size() - maxHosts, "more host"));
    return html("<section id='hosts'><h2>Hosts</h2><div class='card'><table><tr><th>Host</th><th>Allowed</th>"
                "<th>Blocked</th><th>Sent</th><th>Received</th></tr>\n%1</table></div></section>\n",
                rows);
}

} // namespace glovebox
