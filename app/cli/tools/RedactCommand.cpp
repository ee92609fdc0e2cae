#include "Output.h"
#include "SessionCommands.h"
#include "Tools.h"
#include "base/Files.h"
#include "base/Units.h"
#include "record/Redaction.h"
#include "record/Sealing.h"
#include "record/SessionStore.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

/// "90s", "1:30" or "90" from the session's start, or an ISO time.
Result<Moment> parseMoment(const QString &text, const Span &span, Moment ifEmpty)
{
    static const QRegularExpression clock(R"(^(?:(?:(\d{1,4}):)?(\d{1,4}):)?(\d{1,7}(?:\.\d+)?)$)");
    if (text.isEmpty())
        return ifEmpty;
    if (const auto match = clock.match(text); match.hasMatch()) {
        const double minutes = 60 * match.captured(1).toDouble() + match.captured(2).toDouble();
        return span.start + qRound64(1000 * (60 * minutes + match.captured(3).toDouble()));
    }
    if (momentOf(text) != 0)
        return momentOf(text);
    const auto offset = parseDuration(text);
    if (!offset)
        return badInput("%1 is neither a time from the start, such as 1m30s, nor an ISO time.", inQuotes(text));
    return span.start + offset->count();
}

Result<Stretch> parseStretch(const QString &text, const Span &span)
{
    const QStringList ends = text.split("..");
    if (ends.size() != 2)
        return badInput("--time %1: expected FROM..TO, such as 1m30s..2m.", inQuotes(text));
    GB_LET(const Moment from, parseMoment(ends[0].trimmed(), span, span.start));
    GB_LET(const Moment to, parseMoment(ends[1].trimmed(), span, span.end));
    if (from > to || from > span.end || to < span.start) {
        return badInput("--time %1 covers no part of the session, which lasts %2.", inQuotes(text),
                        describeDuration(Milliseconds(span.end - span.start)));
    }
    return Stretch{std::max(from, span.start), std::min(to, span.end)};
}

Result<Redaction> redactionIn(const Invocation &invocation, const QString &session)
{
    GB_LET(SessionReader reader, SessionReader::open(session));
    GB_LET(const Span span, reader.span());
    Redaction redaction{.texts = invocation.given["--text"]};
    if (invocation.has("--text-file")) {
        GB_LET(const QString lines, readFile(invocation.value("--text-file"), MiB).and_then(decodeText));
        redaction.texts += lines.split('\n', Qt::SkipEmptyParts);
    }
    for (const QString &text : invocation.given["--region"]) {
        GB_LET(redaction.regions.emplace_back(), parseRectangle("--region", text));
    }
    for (const QString &text : invocation.given["--time"]) {
        GB_LET(redaction.stretches.emplace_back(), parseStretch(text, span));
    }
    if (redaction.texts.isEmpty() && redaction.regions.isEmpty() && redaction.stretches.isEmpty())
        return badInput("Say what to remove, with --text, --region or --time.");
    return redaction;
}

Task<Result<int>> runRedaction(Invocation invocation)
{
    const QString file = invocation.value("FILE");
    GB_CO_LET(const QString session, SessionStore(invocation.home).locate(invocation.value("SESSION")));
    GB_CO_LET(Redaction redaction, redactionIn(invocation, session));
    if (!redaction.texts.isEmpty()) {
        GB_CO_LET(redaction.keys, keysForSession(session, Vault::of(invocation.home), Prompt::IfLocked));
    }
    GB_CO_LET(const SigningKey key, SigningKey::of(invocation.home));
    GB_CO_LET(const Redacted done, redactSession(session, file, redaction, key));
    if (invocation.json) {
        printJson(
            QJsonObject{{"file", file}, {"events", done.events}, {"pictures", done.pictures}, {"frames", done.frames}});
        co_return ExitDone;
    }
    printLine(formatted("Wrote %1, with parts of %2 events, %3 pictures and %4 frames removed.", file, done.events,
                        done.pictures, done.frames));
    if (!redaction.texts.isEmpty())
        printNote("Text on the screen can be missed. Watch the copy before you pass it on.");
    co_return ExitDone;
}

} // namespace

Command redactCommand()
{
    return {
        "redact",
        "Write a signed copy of a session with parts removed",
        {Option::session(),
         Option::argument("FILE", "Where to write the copy"),
         {Option::Kind::Values, "--text", "Remove this from events and from the screen", "TEXT"},
         Option::value("--text-file", "FILE",
                       "The same for each line of a file, which keeps it out of the shell's history"),
         {Option::Kind::Values, "--region", "Cover this part of the screen throughout", "X,Y,W,H"},
         {Option::Kind::Values, "--time", "Remove a stretch, such as 1m30s..2m, counted from the start", "FROM..TO"}},
        runRedaction};
}

} // namespace glovebox
