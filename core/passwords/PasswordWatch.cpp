#include "passwords/PasswordWatch.h"

#include "base/Clock.h"
#include "base/Decoding.h"
#include "base/Json.h"
#include "base/Units.h"
#include "ocr/ScreenReader.h"
#include "passwords/CommandPasswords.h"
#include "passwords/Concealment.h"
#include "passwords/SilentPrompt.h"

#include <QRegularExpression>

namespace glovebox {

namespace {

/// Each is looked for in every text. Later ones are hidden with the actions that typed them.
constexpr qsizetype maxPasswords = 100;
constexpr qsizetype maxPasswordLength = 4 * KiB;

QString withoutQuoting(QString text)
{
    return text.remove('\\').remove('\'').remove('"');
}

/// A page that Return has loaded may have a few dots of its own, and any text can show as one letter repeated.
bool fitsExactly(const BulletRow &row, const FieldEntry &entry)
{
    const qsizetype length = entry.text.toUcs4().size();
    return (row.count == length || row.fresh == length) && (length > 3 || (row.isRound && !entry.endsWithReturn)) &&
           entry.text.count(entry.text.front()) <
               (row.isRound && entry.text.front().isLetterOrNumber() ? length + 1 : length);
}

/// The field is too narrow for all, or the page went on before the last was drawn.
bool fitsInPart(const BulletRow &row, const FieldEntry &entry)
{
    constexpr qsizetype fewest = 6;
    static const QRegularExpression ownDots("[.*•●·]{3}");
    return row.isRound && row.fresh >= fewest && row.fresh <= entry.text.size() && !entry.text.contains(ownDots);
}

} // namespace

void PasswordWatch::followLog(const Event &event)
{
    constexpr Milliseconds lateness = 2min;
    if (event.kind == EventKind::Action) {
        followAction(event);
    } else if (event.kind == EventKind::CdpCommand) {
        // A library's own source would crowd out what was put in.
        if (const QString script = event.texts.value("script"); script.size() < maxPasswordLength)
            rememberInput(script);
        // This is how a library moves the focus.
        if (event.texts.contains("script"))
            m_typing.follow(event.seq, {QJsonObject{{"type", "cdp"}}});
        return;
    } else if (event.kind == EventKind::Exec) {
        rememberInput(event.texts.value("command"));
        for (const QString &password : passwordsInCommand(event.texts.value("command")))
            learn(password, event.seq);
    } else if (event.kind == EventKind::Result && event.action == m_typingAction && !m_looks.empty()) {
        if (event.facts["status"] == "refused")
            m_typing.takeBack(event.action);
        Look &look = *m_looks.back();
        look.isOver = true;
        look.until = uptime() + lateness;
        judge(look);
    } else {
        return;
    }
    publish();
}

void PasswordWatch::followAction(const Event &event)
{
    const QString text = event.texts.value("text");
    rememberInput(text);
    if (event.facts["type"] == "bash" || event.facts["type"] == "navigate") {
        for (const QString &password : passwordsInCommand(text))
            learn(password, event.seq);
    }
    const QList<qint64> touched =
        m_typing.follow(event.seq, parseJson(event.texts.value("gestures").toUtf8()).value_or(QJsonValue()).toArray());
    // The guest's word is on where the action's first characters go.
    bool isMasked = event.facts["password_field"].toBool();
    for (const qint64 number : touched) {
        const FieldEntry entry = *m_typing.entry(number);
        if ((entry.last == event.seq && std::exchange(isMasked, false)) || m_masked.contains(number))
            m_masked[number] = entry;
        // Key by key, each start of a password would pass for one.
        for (const QString &password : entry.isOpen &&text.size() < 2 ? QStringList() : passwordsInCommand(entry.text))
            learn(password);
    }
    if (touched.isEmpty())
        return;
    constexpr size_t maxLooks = 4;
    const bool goesOn = !m_looks.empty() && m_looks.back()->entries.contains(touched.first());
    const QImage before = goesOn ? m_looks.back()->before : m_screen;
    if (goesOn && m_looks.back()->entries.size() == 1)
        m_looks.pop_back();
    if (m_looks.size() == maxLooks)
        m_looks.pop_front();
    m_looks.push_back(std::make_shared<Look>(Look{before, touched}));
    m_typingAction = event.seq;
}

void PasswordWatch::followScreen(const QImage &screen)
{
    constexpr size_t maxWaiting = 24;
    m_screen = screen;
    for (const auto &look : m_looks) {
        if (screen.isNull() || uptime() > look->until)
            continue;
        if (m_unexamined.size() >= maxWaiting)
            m_unexamined.erase(m_unexamined.begin() + maxWaiting / 2);
        m_unexamined.emplace_back(look, screen);
    }
    if (!m_isExamining && !m_unexamined.empty())
        detach(examineScreens());
}

void PasswordWatch::noteSent(const QStringList &untrusted)
{
    constexpr qsizetype maxInRequest = 16;
    constexpr qsizetype shortestInInput = 4;
    for (const QString &value : untrusted.mid(0, maxInRequest)) {
        if (value.isEmpty() || value.size() > maxPasswordLength)
            continue;
        const QString plain = withoutQuoting(value);
        if (!m_typing.find(value).isEmpty() || (plain.size() >= shortestInInput && m_inputs.contains(plain)))
            learn(value);
    }
    publish();
}

void PasswordWatch::inherit(const QStringList &passwords)
{
    for (const QString &password : passwords)
        learn(password);
    publish();
}

QStringList PasswordWatch::passwords() const
{
    return m_published.first;
}

Task<> PasswordWatch::settle()
{
    const auto self = shared_from_this();
    co_await m_examined.waitUntil([this] { return !m_isExamining; });
}

void PasswordWatch::rememberInput(const QString &text)
{
    constexpr qsizetype maxRemembered = 512 * KiB;
    const QString start = text.left(maxRemembered / 2);
    m_inputs += withoutQuoting(start) + '\n';
    if (start.contains('%') || start.contains('+'))
        m_inputs += withoutQuoting(textOfUtf8(percentDecoded(start.toUtf8().replace('+', ' ')))) + '\n';
    if (m_inputs.size() > 2 * maxRemembered)
        m_inputs = m_inputs.right(maxRemembered);
}

void PasswordWatch::learn(const QString &password, qint64 action)
{
    if (password.size() > maxPasswordLength || m_hooks.isPlaceholder(password))
        return;
    QList<TypedSpan> spans = m_typing.find(password);
    if (!m_learned.contains(password) && m_learned.size() < maxPasswords)
        m_learned += password;
    if (!m_learned.contains(password) && action != 0)
        spans += {password, action, action};
    for (const TypedSpan &span : std::as_const(spans)) {
        if (!m_spans.contains(span))
            m_spans += span;
    }
}

Task<> PasswordWatch::examineScreens()
{
    constexpr qsizetype maxRows = 64;
    const auto self = shared_from_this();
    m_isExamining = true;
    while (!m_unexamined.empty()) {
        const auto next = std::move(m_unexamined.front());
        m_unexamined.pop_front();
        Look &look = *next.first;
        const QList<BulletRow> rows =
            co_await m_worker.run([before = look.before, after = next.second] { return newBulletRows(before, after); });
        for (const BulletRow &row : rows) {
            const auto known = std::ranges::find_if(
                look.rows, [&row](const BulletRow &other) { return other.bounds.intersects(row.bounds); });
            if (known == look.rows.end() && look.rows.size() < maxRows)
                look.rows += row;
            else if (known != look.rows.end() && row.fresh > known->fresh)
                *known = row;
        }
        // Half of a password's dots may be as many as the letters of the name before it.
        if (look.isOver && !rows.isEmpty()) {
            judge(look);
            publish();
        }
        co_await examinePrompt(next.first, next.second);
    }
    m_isExamining = false;
    m_examined.notify();
}

/// A terminal shows nothing at all of a password.
Task<> PasswordWatch::examinePrompt(std::shared_ptr<Look> look, QImage screen)
{
    const FieldEntry *entry = m_typing.entry(look->entries.first());
    if (look->hasReadPrompt || !entry || !entry->endsWithReturn)
        co_return;
    const FieldEntry answer = *entry;
    const QImage before = look->before;
    const QRect line = co_await m_worker.run([before, screen] { return lineLeftBlank(before, screen); });
    if (line.isEmpty())
        co_return;
    look->hasReadPrompt = true;
    const auto asks =
        co_await m_reader->run([before, line](TextReader &reader) { return asksForPassword(reader, before, line); });
    if (asks.value_or(false)) {
        m_masked[answer.number] = answer;
        publish();
    }
}

void PasswordWatch::judge(const Look &look)
{
    // Dots that a later text can account for are taken for that one's: a name comes before its password.
    const auto isOfLaterText = [&](const BulletRow &row) {
        for (qint64 number = look.entries.last() + 1; const FieldEntry *later = m_typing.entry(number); ++number) {
            if (later->text.size() >= row.count)
                return true;
        }
        return false;
    };
    for (const BulletRow &row : look.rows) {
        if (isOfLaterText(row))
            continue;
        QList<const FieldEntry *> exact;
        QList<const FieldEntry *> partial;
        for (const qint64 number : look.entries) {
            const FieldEntry *entry = m_typing.entry(number);
            if (entry && fitsExactly(row, *entry))
                exact += entry;
            else if (entry && fitsInPart(row, *entry))
                partial = {entry};
        }
        for (const FieldEntry *entry : exact.isEmpty() ? partial : exact)
            m_masked[entry->number] = *entry;
    }
}

void PasswordWatch::publish()
{
    QStringList passwords = m_learned;
    QList<TypedSpan> spans = m_spans;
    for (const FieldEntry &entry : std::as_const(m_masked)) {
        if (m_hooks.isPlaceholder(entry.text))
            continue;
        if (passwords.size() < maxPasswords)
            passwords << entry.text << entry.drafts;
        passwords.removeDuplicates();
        if (!spans.contains(entry.span()))
            spans += entry.span();
    }
    if (std::pair known(passwords, spans); std::exchange(m_published, known) != known)
        m_hooks.conceal(Concealment(passwords, spans));
}

} // namespace glovebox
