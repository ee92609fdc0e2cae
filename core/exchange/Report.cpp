#include "base/Files.h"
#include "base/Ids.h"
#include "base/Version.h"
#include "exchange/ReportParts.h"
#include "writes/WriteList.h"

namespace glovebox {

Standing Standing::of(const TimelineEntry &entry)
{
    const QString answer = entry.decision.facts["state"].toString();
    if (entry.opening.facts["alarm"].toBool() || entry.verdict.facts["alarm"].toBool())
        return {"refused", "Alarm"};
    if (answer == "denied")
        return {"refused", "Denied"};
    if (answer == "expired")
        return {"refused", "Not answered"};
    if (entry.wasRefused())
        return {"refused", entry.is(EventKind::Network) ? "Blocked" : "Refused"};
    if (answer == "approved")
        return {"asked", "Approved"};
    if (entry.approval.seq != 0)
        return {"asked", answer.isEmpty() ? "Held" : "Withdrawn"};
    if (entry.is(EventKind::Control) && entry.fact("state") == "person")
        return {"asked", "Taken over"};
    if (entry.is(EventKind::Redacted))
        return {"asked", "Redacted"};
    if (entry.is(EventKind::Warning))
        return {"asked", "Warning"};
    if (entry.fact("outcome") == "unknown")
        return {"failed", "Outcome unknown"};
    if (entry.is(EventKind::Rejected) || entry.is(EventKind::NetworkFailed) || entry.status() == "failed" ||
        entry.status() == "bad_input")
        return {"failed", "Failed"};
    return {"plain", entry.status() == "cancelled" ? "Cancelled" : ""};
}

QString reportTime(const SessionTimeline &timeline, Moment moment)
{
    const qint64 seconds = std::max<qint64>(0, moment - timeline.span().start) / 1000;
    const auto twoDigits = [](qint64 number) { return QString::number(number).rightJustified(2, '0'); };
    if (seconds >= 3600)
        return formatted("%1:%2:%3", seconds / 3600, twoDigits(seconds / 60 % 60), twoDigits(seconds % 60));
    return formatted("%1:%2", seconds / 60, twoDigits(seconds % 60));
}

QString counted(qint64 count, const QString &noun)
{
    return formatted("%1 %2%3", count, noun, count == 1 ? "" : "s");
}

Result<> exportReport(SessionTimeline &timeline, const Verification &verification, const QString &signer,
                      const QString &path)
{
    GB_LET(const WriteList writes, WriteList::read(timeline.reader()));
    const Html style{resourceBytes(":/report/report.css")};
    const Html policy{
        formatted("default-src 'none'; img-src data:; style-src 'sha256-%1'; base-uri 'none'; form-action 'none'",
                  sha256(style.markup.toUtf8()).toBase64())};
    OutputFile file(path);
    const auto write = [&file](const Html &part) { file.write(part.markup.toUtf8()); };
    write(html("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>\n"
               "<meta http-equiv='Content-Security-Policy' content=\"%1\">\n"
               "<meta name='viewport' content='width=device-width, initial-scale=1'>"
               "<meta name='color-scheme' content='light dark'><link rel='icon' href='data:,'>\n"
               "<title>Glovebox session %2</title>\n<style>%3</style></head>\n<body><main>\n",
               policy, elided(timeline.started().facts["id"].toString(), 64), style));
    write(reportSummary(timeline, writes, verification, signer));

    write(html("<section id='steps'><h2>Step by step</h2><input type='checkbox' id='only'>"
               "<label for='only'>Only what stands out</label>\n<ol class='entries'>\n"));
    GB_TRY(writeReportEntries(timeline, file));
    write(html("</ol></section>\n"));

    write(reportHosts(timeline));
    write(reportGuestsWord(timeline));
    if (const QString text = timeline.started().texts.value("policy_text"); !text.isEmpty()) {
        write(html("<section id='policy'><h2>Policy</h2><details class='card'><summary>As it stood at the start"
                   "</summary><pre>%1</pre></details></section>\n",
                   elided(text, 200'000)));
    }
    write(
        html("<footer>Made by Glovebox %1. This page runs no script and fetches nothing. It is not signed: for "
             "proof, ask for the session file and run <code>glovebox verify</code>.</footer>\n</main></body></html>\n",
             productVersion()));
    return file.finish();
}

} // namespace glovebox
