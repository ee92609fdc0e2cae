#include "gateway/origins/OriginTracker.h"

#include "base/Clock.h"
#include "base/Decoding.h"
#include "base/Files.h"
#include "base/Units.h"
#include "gateway/origins/Encodings.h"
#include "gateway/origins/RequestParts.h"

#include <QDataStream>

namespace glovebox {

namespace {

/// The long values that no page's script may read, so that no page passes them on either.
QString sessionCookiesOf(const HttpHead &reply)
{
    constexpr qsizetype shortestSessionId = 16;
    QStringList values;
    for (const QByteArray &header : reply.values("Set-Cookie")) {
        const QString cookie = textOfUtf8(header);
        const QString value = cookie.section(';', 0, 0).section('=', 1);
        if (value.size() >= shortestSessionId && cookie.section(';', 1).contains("HttpOnly", Qt::CaseInsensitive))
            values += value;
    }
    return values.join(textBreak);
}

} // namespace

template <typename Job>
Task<std::invoke_result_t<Job &>> OriginTracker::run(Job job)
{
    const auto self = shared_from_this();
    co_return co_await m_worker.run(std::move(job));
}

void OriginTracker::notePlace(const QString &site)
{
    if (m_places.size() < 2 && !m_places.contains(site))
        m_places += site;
}

std::shared_ptr<OriginTracker::Reply> OriginTracker::beginReply(TextSource source, const HttpHead &head,
                                                                const QStringList &passwords)
{
    source.time = timestampNow();
    source.serial = ++m_serial;
    if (const QByteArray said = (head.values("Location") + head.values("Set-Cookie")).join('\n'); !said.isEmpty()) {
        detach(run([this, source, said] {
            for (const DecodedText &decoded : decodingsOf(textOfUtf8(said)))
                m_memory.noteRead(source, {.markup = decoded.text});
        }));
    }
    if (const ReadText credentials{.shown = sessionCookiesOf(head), .passwords = passwords};
        !credentials.shown.isEmpty() || !passwords.isEmpty()) {
        notePlace(source.site);
        detach(run([this, source, credentials] { m_memory.noteRead(source, credentials); }));
    }
    auto reply = std::make_shared<Reply>(Reply{source, ReplyText(head)});
    if (!reply->text.wantsMore())
        return nullptr;
    notePlace(source.site);
    return reply;
}

Task<bool> OriginTracker::read(std::shared_ptr<Reply> reply, QByteArray untrusted)
{
    return run([this, reply = std::move(reply), bytes = std::move(untrusted)] {
        reply->text.read(bytes, [&](const ReadText &piece) { m_memory.noteRead(reply->source, piece); });
        return reply->text.wantsMore();
    });
}

Task<> OriginTracker::readFile(TextSource source, QByteArray content)
{
    const auto reply = beginReply(std::move(source), {.headers = {{"Content-Type", "text/plain"}}});
    // Requests get their turns between the slices.
    for (qsizetype at = 0; at < content.size(); at += ReplyText::slice) {
        if (!co_await read(reply, content.mid(at, ReplyText::slice)))
            break;
    }
}

Task<> OriginTracker::noteTyped(QString untrusted)
{
    return run([this, text = std::move(untrusted)] { m_memory.noteTyped(text.left(ReplyText::slice)); });
}

Task<> OriginTracker::noteSent(std::shared_ptr<const GuestRequest> request)
{
    return run([this, request = std::move(request)] {
        const QString site = siteOf(request->facts.endpoint.host);
        // Pages show it, and it goes to every site.
        if (const QString agent = textOfUtf8(request->head.value("User-Agent")); agent != m_userAgent)
            m_memory.noteOwn(m_userAgent = agent);
        for (const RequestPart &part : partsOf(*request)) {
            for (const DecodedText &decoded : decodingsOf(part.text))
                m_memory.noteSent(site, marksOfSent(decoded.text));
        }
    });
}

Task<Trace> OriginTracker::trace(std::shared_ptr<const GuestRequest> request, bool mayBeAPages, QString task)
{
    return run([this, request = std::move(request), mayBeAPages, task = std::move(task)] {
        if (task != m_task.text())
            m_task = TaskText(task);
        return traceOf(*request, mayBeAPages, m_memory, m_task);
    });
}

Task<Result<>> OriginTracker::saveTo(QString file)
{
    return run([this, path = std::move(file), places = m_places, serial = m_serial] {
        QByteArray bytes;
        QDataStream stream(&bytes, QIODevice::WriteOnly);
        m_memory.save(stream << places << serial);
        return writeFile(path, bytes);
    });
}

Task<Result<>> OriginTracker::loadFrom(QString file)
{
    // Nothing else uses the tracker before its sandbox has started.
    return run([this, path = std::move(file)]() -> Result<> {
        GB_LET(const QByteArray bytes, glovebox::readFile(path, 256 * MiB));
        QDataStream stream(bytes);
        m_memory.load(stream >> m_places >> m_serial);
        return stream.status() == QDataStream::Ok ? Result<>() : failure("The notes on what was read are damaged.");
    });
}

} // namespace glovebox
