#pragma once

#include "base/Worker.h"
#include "passwords/Bullets.h"
#include "passwords/Typing.h"
#include "record/Sealing.h"

namespace glovebox {

class ScreenReader;

/// Finds out which of the texts that went into one sandbox were passwords: by the screen, by what the guest sends, and
/// by the words of a command.
class PasswordWatch : public std::enable_shared_from_this<PasswordWatch> {
public:
    struct Hooks {
        /// Each Concealer replaces the one before, for past events as for those to come.
        std::function<void(Concealer)> conceal;
        /// It stands for a secret, and is none.
        std::function<bool(const QString &)> isPlaceholder;
    };

    /// The reader outlives it.
    PasswordWatch(Hooks hooks, ScreenReader *reader) : m_hooks(std::move(hooks)), m_reader(reader) {}

    /// Each event once it is in the log, with its texts as they were.
    void followLog(const Event &event);
    /// Null while it is hidden.
    void followScreen(const QImage &screen);
    /// The values of a request's password fields. Only what was put in from outside counts, so that the guest alone
    /// cannot blank the log.
    void noteSent(const QStringList &untrusted);
    /// The guest of a fork knows its parent's passwords.
    void inherit(const QStringList &passwords);
    QStringList passwords() const;

    /// Once every screen so far has been looked at.
    Task<> settle();

private:
    /// The screen since an action typed.
    struct Look {
        QImage before;
        QList<qint64> entries;
        QList<BulletRow> rows;
        /// An uptime.
        Milliseconds until = noTimeout;
        bool isOver = false;
        bool hasReadPrompt = false;
    };

    void followAction(const Event &event);
    void rememberInput(const QString &text);
    void learn(const QString &password, qint64 action = 0);
    Task<> examineScreens();
    Task<> examinePrompt(std::shared_ptr<Look> look, QImage screen);
    void judge(const Look &look);
    void publish();

    Hooks m_hooks;
    ScreenReader *m_reader;
    Typing m_typing;
    /// The latest commands, files and typed texts, without their quoting.
    QString m_inputs;

    QStringList m_learned;
    QList<TypedSpan> m_spans;
    /// By their numbers. One that is still being typed replaces its own start.
    QMap<qint64, FieldEntry> m_masked;
    std::pair<QStringList, QList<TypedSpan>> m_published;

    QImage m_screen;
    /// The latest last. A busy guest draws the dots only after the next actions.
    std::deque<std::shared_ptr<Look>> m_looks;
    qint64 m_typingAction = 0;
    std::deque<std::pair<std::shared_ptr<Look>, QImage>> m_unexamined;
    bool m_isExamining = false;
    Notifier m_examined;
    Worker m_worker;
};

} // namespace glovebox
