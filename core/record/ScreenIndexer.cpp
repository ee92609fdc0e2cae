#include "record/ScreenIndexer.h"

#include "base/Json.h"
#include "base/Process.h"
#include "ocr/TextReader.h"
#include "record/KeyFrames.h"
#include "record/Sealing.h"

#include <sys/resource.h>
#include <unistd.h>

namespace glovebox {

namespace {

/// The rows to read for what changed, or none if only a caret blinked.
QRect rowsToRead(const QImage &before, const QImage &after)
{
    constexpr QSize largestCaret(12, 40);
    if (before.size() != after.size())
        return after.rect();
    QRect changed;
    for (const QRect &band : changedBands(before, after)) {
        if (band.size().boundedTo(largestCaret) != band.size())
            changed |= QRect(0, band.y(), after.width(), band.height());
    }
    return changed;
}

/// Words that are written without spaces between them become one.
ScreenLine wordsOf(const TextLine &line)
{
    const QString text = line.text();
    ScreenLine words;
    qsizetype at = 0;
    for (const Word &word : line.words) {
        const qsizetype start = text.indexOf(word.text, at);
        if (start == at && !words.isEmpty())
            words.last() = {words.last().text + word.text, words.last().rect | word.bounds};
        else
            words += {word.text, word.bounds};
        at = start + word.text.size();
    }
    return words;
}

/// A terminal shows the password in a command.
void hidePasswords(TextLine &line, const std::vector<PasswordText> &passwords)
{
    const QString text = line.text();
    PasswordText::Places places;
    for (const PasswordText &password : passwords)
        std::ranges::copy(password.findInReading(text), std::back_inserter(places));
    qsizetype at = 0;
    for (Word &word : line.words) {
        const qsizetype start = text.indexOf(word.text, at);
        at = start + word.text.size();
        const auto touches = [&](const auto &place) { return place.start < at && place.start + place.length > start; };
        if (std::ranges::any_of(places, touches))
            word.text = passwordMark;
    }
}

/// `notes` lists the lines on the screen as [text, y]. Brings it up to date, and returns the lines that it lacked.
QList<ScreenLine> takeNewLines(const std::vector<TextLine> &lines, const QRect &rows, bool isWhole, QByteArray &notes)
{
    QSet<QString> known;
    QJsonArray now;
    for (const auto &note : parseJson(notes).value_or(QJsonValue()).toArray()) {
        known += note[0].toString();
        if (!isWhole && !rows.contains(0, note[1].toInt()))
            now.append(note);
    }
    QList<ScreenLine> fresh;
    for (const TextLine &line : lines) {
        if (!line.bounds.intersects(rows))
            continue;
        if (const QJsonArray note{line.text(), line.bounds.center().y()}; !now.contains(note))
            now.append(note);
        if (!known.contains(line.text()))
            fresh += wordsOf(line);
    }
    notes = toJson(now);
    return fresh;
}

} // namespace

struct ScreenIndexer::Page {
    QImage image;
    /// Null if nothing worth reading changed.
    QRect rows;
    Moment moment = 0;
    qint64 seq = 0;
};

ScreenIndexer::ScreenIndexer(Home home, SearchIndex index, bool inBackground)
    : m_home(std::move(home)), m_index(std::move(index)), m_inBackground(inBackground)
{
}

Task<Result<qint64>> ScreenIndexer::catchUp()
{
    // A long session must not keep the others waiting.
    constexpr int pagesInTurn = 20;
    qint64 read = 0;
    for (bool hasMore = true; std::exchange(hasMore, false);) {
        GB_CO_TRY(m_index.refresh());
        GB_CO_LET(QList<ReadingProgress> sessions, m_index.unread());
        for (ReadingProgress &progress : sessions) {
            const auto sealed =
                passwordsInSession(sessionPath(m_home.sessions(), progress.session), Vault::of(m_home), Prompt::Never);
            // Its screens wait for the keyring.
            if (!sealed && sealed.error().kind != ErrorKind::BadInput)
                continue;
            std::vector<PasswordText> passwords;
            for (const QString &password : sealed.value_or(QStringList()))
                passwords.emplace_back(password);
            bool goesOn = true;
            for (int page = 0; page < pagesInTurn && goesOn; ++page) {
                const QByteArray notes = progress.notes;
                GB_CO_LET(goesOn, co_await readNext(&progress, passwords));
                read += notes == progress.notes ? 0 : 1;
            }
            hasMore = hasMore || goesOn;
        }
    }
    co_return read;
}

/// The file is open only here, since a session cannot shed its write-ahead log while it is.
Result<std::optional<ScreenIndexer::Page>> ScreenIndexer::nextPage(ReadingProgress &progress)
{
    constexpr int maxPassedOver = 50;
    GB_LET(SessionReader reader, SessionReader::open(sessionPath(m_home.sessions(), progress.session)));
    std::optional<Page> page;
    std::optional<Shot> before;
    for (int passed = 0; passed < maxPassedOver && (!page || page->rows.isNull()); ++passed) {
        GB_LET(const auto still, nextStill(reader, page ? page->moment : progress.moment));
        if (!still)
            break;
        if (!before) {
            GB_LET(before, reader.screenAt(progress.moment));
        }
        GB_LET(const Shot shot, reader.screenAt(still->since));
        GB_LET(const qint64 seq, reader.seqAt(still->since));
        page = {shot.image, rowsToRead(before->image, shot.image), still->since, seq};
    }
    return page;
}

Task<Result<bool>> ScreenIndexer::readNext(ReadingProgress *progress, std::vector<PasswordText> passwords)
{
    const auto next = nextPage(*progress);
    if (!next && next.error().kind == ErrorKind::TimedOut)
        co_return false;
    // A damaged file is read as far as it can be.
    if (!next || !*next) {
        GB_CO_TRY(m_index.markRead(*progress));
        co_return false;
    }
    const Page &page = **next;
    ReadingProgress after = *progress;
    after.moment = page.moment;
    QList<ScreenLine> fresh;
    if (!page.rows.isNull()) {
        GB_CO_LET(auto lines, co_await m_worker.run([&]() -> Result<std::vector<TextLine>> {
            // A line that reaches into the changed rows must be whole.
            constexpr int margin = 48;
            constexpr int lowestPriority = 19;
            if (m_inBackground)
                setpriority(PRIO_PROCESS, gettid(), lowestPriority);
            if (!m_reader) {
                GB_LET(m_reader, TextReader::load());
            }
            auto read = m_reader->words(page.image, page.rows.adjusted(0, -margin, 0, margin) & page.image.rect());
            GB_TRY(m_reader->status());
            return read;
        }));
        for (TextLine &line : lines)
            hidePasswords(line, passwords);
        fresh = takeNewLines(lines, page.rows, page.rows == page.image.rect(), after.notes);
    }
    GB_CO_TRY(m_index.addReading(*progress, after, page.seq, fresh));
    *progress = after;
    co_return true;
}

void startReadingScreens(const QString &program)
{
    std::ignore = startDetached(program, {"sessions", "index", "--background"});
}

} // namespace glovebox
