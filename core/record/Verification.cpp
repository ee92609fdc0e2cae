#include "record/Verification.h"

#include "base/Json.h"
#include "record/DecisionVerifier.h"
#include "record/Schema.h"
#include "record/SessionReader.h"
#include "record/SigningKey.h"

namespace glovebox {

namespace {

/// How one of the two chains is read.
struct ChainedTable {
    QString noun;
    /// Gives the number, whether each column has the type that a writer gives it, the stored link, and then the bytes
    /// of the columns that the link covers.
    const char *sql;
};

const ChainedTable chainedEvents{"Event", R"sql(
    SELECT seq, typeof(time) || typeof(kind) || typeof(facts) || typeof(texts) = 'texttexttexttext'
                AND typeof(action) IN ('null', 'integer') AND typeof(picture) IN ('null', 'text') AND picture IS NOT '',
           chain, CAST(seq AS BLOB), CAST(time AS BLOB), CAST(kind AS BLOB), CAST(action AS BLOB), CAST(facts AS BLOB),
           CAST(texts AS BLOB), CAST(picture AS BLOB)
    FROM events ORDER BY seq)sql"};

const ChainedTable chainedFrames{"Frame", R"sql(
    SELECT number, typeof(time) || typeof(key) || typeof(width) || typeof(height) || typeof(tiles)
                   = 'textintegerintegerintegerblob',
           chain, CAST(number AS BLOB), CAST(time AS BLOB), CAST(key AS BLOB), CAST(width AS BLOB), CAST(height AS BLOB),
           tiles
    FROM frames ORDER BY number)sql"};

QString rowsFrom(const QString &noun, qint64 first, qint64 last)
{
    return first == last ? formatted("%1 %2 is", noun, first) : formatted("%1s %2 to %3 are", noun, first, last);
}

class Verifier {
public:
    Verifier(Database database, int version, const std::atomic_bool &stop)
        : m_database(std::move(database)), m_version(version), m_stop(stop)
    {
        m_database.stopOn(stop);
    }

    Result<Verification> run()
    {
        const auto checked = m_database.transaction([this] { return check(); });
        // Half a check says nothing about the file, either way.
        GB_TRY(checkNotStopped());
        if (!checked && checked.error().kind == ErrorKind::TimedOut)
            return Failure(checked.error());
        if (!checked)
            report("The database is damaged: " + checked.error().message);
        using enum Verification::State;
        if (m_found.problems.isEmpty())
            m_found.state = m_version == 1 ? Unsigned : m_found.head.state == "closed" ? Intact : Unfinished;
        return m_found;
    }

private:
    using RowCheck = std::function<Result<>(qint64 number, const QByteArrayList &columns)>;

    Result<> checkNotStopped() const
    {
        if (m_stop)
            return failure(ErrorKind::Cancelled, "The verification was stopped.");
        return {};
    }

    Result<> check()
    {
        GB_LET(const SchemaDifference difference, compareSchema(m_database, m_version));
        if (const QStringList names = difference.unreadable + difference.other; !names.isEmpty()) {
            report(formatted("Its tables are not those of format %1: %2 added, removed or redefined.", m_version,
                             names.join(", ") + (names.size() == 1 ? " was" : " were")));
            return {};
        }
        GB_TRY(checkNotStopped());
        // An index that disagreed with its table would show a reader something else than is checked here.
        GB_LET(const QVariant integrity, m_database.value("PRAGMA integrity_check(1)"));
        if (integrity != "ok")
            return badInput("%1.", visibleText(elided(integrity.toString().simplified(), 200)));
        if (m_version == 1)
            return {};

        GB_TRY(checkHead());
        GB_TRY(checkChain(chainedEvents, m_found.head.count, m_found.head.hash,
                          [this](qint64 seq, const QByteArrayList &columns) { return checkEvent(seq, columns); }));
        GB_TRY(checkChain(chainedFrames, m_found.head.frameCount, m_found.head.frameHash, {}));
        GB_LET(const QVariantList counts,
               m_database.row("SELECT (SELECT count(*) FROM texts), (SELECT count(*) FROM pictures)"));
        if (m_found.problems.isEmpty() &&
            (counts[0].toLongLong() != m_texts.size() || counts[1].toLongLong() != m_pictures.size()))
            report("A text or a picture was added that belongs to no event.");
        return {};
    }

    Result<> checkHead()
    {
        GB_LET(const QVariantList row, m_database.row("SELECT count, hash, frame_count, frame_hash, state, signer,"
                                                      " signature, count(*) FROM head"));
        const Head head{row[0].toLongLong(), row[1].toString(), row[2].toLongLong(), row[3].toString(),
                        row[4].toString(),   row[5].toString(), row[6].toString()};
        if (row[7].toLongLong() == 0)
            report("The signed head was removed.");
        else if (row[7].toLongLong() > 1 || row[0].typeId() != QMetaType::LongLong ||
                 row[2].typeId() != QMetaType::LongLong ||
                 !isSignedBy(head.signer, head.signedMessage(), head.signature))
            report("The signed head was changed: its signature does not fit it.");
        else
            m_found.head = head;
        return {};
    }

    /// Each row is checked against the stored link before it, so that one edit is one problem, found where it is.
    Result<> checkChain(const ChainedTable &table, qint64 signedCount, const QString &signedHash, const RowCheck &more)
    {
        const bool hasHead = !m_found.head.signer.isEmpty();
        const qint64 problemsBefore = m_problemCount;
        const auto reportRow = [&](qint64 number, const QString &problem) { report(problem, more ? number : 0); };
        qint64 last = 0;
        QString link;
        GB_TRY(m_database.query(table.sql, {}, [&](const QVariantList &row) -> Result<> {
            GB_TRY(checkNotStopped());
            const qint64 number = row[0].toLongLong();
            QByteArrayList columns;
            for (const QVariant &column : row.mid(3))
                columns += column.toByteArray();
            const QString previous = std::exchange(link, row[2].toString());
            if (number <= last || (hasHead && number > signedCount))
                reportRow(number, formatted("%1 %2 was added or moved: it is not signed.", table.noun, number));
            else if (number - 1 > last)
                reportRow(last + 1, rowsFrom(table.noun, last + 1, number - 1) + " missing.");
            else if (!row[1].toBool() || chainLink(previous, columns) != link)
                reportRow(number, formatted("%1 %2 was changed or moved.", table.noun, number));
            else if (more)
                GB_TRY(more(number, columns));
            last = std::max(last, number);
            return {};
        }));
        if (hasHead && last < signedCount)
            reportRow(last + 1,
                      "The end was cut off: " + rowsFrom(table.noun.toLower(), last + 1, signedCount) + " missing.");
        else if (hasHead && link != signedHash && m_problemCount == problemsBefore)
            report(formatted("The %1s were rewritten: their chain does not end in the signed hash.",
                             table.noun.toLower()));
        return {};
    }

    Result<> checkEvent(qint64 seq, const QByteArrayList &columns)
    {
        enum Column { Seq, Time, Kind, ActionSeq, Facts, Texts, Picture };
        constexpr qsizetype largestFacts = 1 << 20;
        constexpr qsizetype maxRedactions = 100;
        if (columns[Facts].size() + columns[Texts].size() > largestFacts)
            return badInput("The facts of event %1 are too large.", seq);
        GB_LET(const QJsonObject facts, parseJsonObject(columns[Facts]));
        if (seq == 1) {
            m_found.id = facts["id"].toString();
            m_found.importedFrom = facts["imported_from"].toString();
        }
        if (columns[Kind] == "redacted" && m_found.redactions.size() < maxRedactions)
            m_found.redactions += facts;

        GB_LET(const QJsonObject hashes, parseJsonObject(columns[Texts]));
        for (const QString &name : hashes.keys()) {
            // The salt's length is fixed, or the start of a text could be moved into it.
            GB_TRY(checkContent("SELECT CAST(salt AS BLOB), CAST(text AS BLOB) FROM texts WHERE hash = ?"
                                " AND typeof(salt) || length(salt) || typeof(text) = 'blob16text'",
                                hashes[name].toString(), m_texts, seq, "text " + inQuotes(name)));
        }
        if (columns[Kind] == "approval")
            m_decisions.noteApproval(facts, columns[Picture]);
        if (columns[Kind] == "decision" && facts.contains("signature"))
            GB_TRY(checkDecision(seq, facts, hashes));
        if (columns[Picture].isEmpty())
            return {};
        return checkPicture(columns[Picture], seq);
    }

    Result<> checkDecision(qint64 seq, const QJsonObject &facts, const QJsonObject &hashes)
    {
        QStringList texts;
        for (const char *name : {"shown", "note"}) {
            GB_LET(const QVariantList row,
                   m_database.row("SELECT CAST(text AS BLOB) FROM texts WHERE hash = ?", {hashes[name].toString()}));
            texts += QString::fromUtf8(row.value(0).toByteArray());
        }
        auto decision = m_decisions.check(m_found.id, facts, texts[0], texts[1]);
        if (decision) {
            decision->insert("seq", seq);
            m_found.decisions += *decision;
        } else {
            report(formatted("The passkey's signature in event %1 does not hold. %2", seq, decision.error().message),
                   seq);
        }
        return {};
    }

    Result<> checkPicture(const QString &hash, qint64 seq)
    {
        if (m_version < 3) {
            return checkContent("SELECT png FROM pictures WHERE hash = ? AND typeof(png) = 'blob'", hash, m_pictures,
                                seq, "picture");
        }
        if (m_pictures.contains(hash.toUtf8()))
            return {};
        GB_LET(const QVariantList frame,
               m_database.row("SELECT chain, signature FROM pictures JOIN frames ON number = frame"
                              " WHERE hash = ? AND png IS NULL AND typeof(frame) || typeof(signature) = 'integertext'",
                              {hash}));
        // Without a sound head there is no signer to ask, and that has been reported.
        const QString &signer = m_found.head.signer;
        if (!frame.isEmpty() && (signer.isEmpty() || isSignedBy(signer, samePixelsMessage(hash, frame[0].toString()),
                                                                frame[1].toString()))) {
            m_pictures += hash.toUtf8();
            return {};
        }
        return checkContent("SELECT png FROM pictures WHERE hash = ? AND typeof(png) = 'blob'"
                            " AND frame IS NULL AND signature IS NULL",
                            hash, m_pictures, seq, "picture");
    }

    Result<> checkContent(const char *sql, const QString &hash, QSet<QByteArray> &seen, qint64 seq, const QString &what)
    {
        if (seen.contains(hash.toUtf8()))
            return {};
        seen += hash.toUtf8();
        GB_LET(const QVariantList row, m_database.row(sql, {hash}));
        if (row.isEmpty() || hexDigest({row[0].toByteArray(), row.value(1).toByteArray()}) != hash)
            report(formatted("The %1 of event %2 was changed or removed.", what, seq), seq);
        return {};
    }

    void report(const QString &problem, qint64 seq = 0)
    {
        constexpr qint64 maxListed = 10;
        if (++m_problemCount <= maxListed)
            m_found.problems += problem;
        else if (m_problemCount == maxListed + 1)
            m_found.problems += "There are more problems.";
        if (m_found.seq == 0)
            m_found.seq = seq;
    }

    Database m_database;
    int m_version;
    const std::atomic_bool &m_stop;
    Verification m_found;
    DecisionVerifier m_decisions;
    qint64 m_problemCount = 0;
    QSet<QByteArray> m_texts;
    QSet<QByteArray> m_pictures;
};

} // namespace

QString Verification::stateName() const
{
    static const QStringList names{"intact", "unfinished", "unsigned", "altered"};
    return names[static_cast<int>(state)];
}

Result<Verification> verifySession(const QString &path, const std::atomic_bool &stop)
{
    GB_LET(auto opened, openSessionDatabase(path));
    return Verifier(std::move(opened.first), opened.second, stop).run();
}

} // namespace glovebox
