#pragma once

#include "action/Action.h"
#include "action/Viewport.h"
#include "exchange/Bundle.h"
#include "record/SessionWriter.h"

#include <QCache>
#include <QDateTime>

namespace glovebox {

inline constexpr qsizetype maxTrajectorySteps = 50'000;

/// Another tool's record of an agent's run, on its way to becoming a session.
/// It is read and checked whole before anything is written.
class Trajectory {
public:
    /// An action, or with a `subject`, something that was only said.
    struct Step {
        /// Not valid if the file gives none.
        QDateTime time;
        QString subject;
        /// agent, user or system.
        QString speaker = "agent";
        /// What was said, or the reason for the action.
        QString words;

        Action action;
        /// For an action without gestures: its type, what it was, and why it was not understood.
        QString type;
        QString source;
        QString unread;

        QString callId;
        QString output;
        /// The screen afterwards, as usePicture() accepted it.
        QString picture;
        /// What an export of Glovebox noted: "status", "verdict", "rule" and "decision".
        QJsonObject fate;
    };

    Trajectory(QString format, const QString &folder, bool withPictures);

    QString task;
    QStringList labels;
    /// The screen's size, and that of the pictures in whose pixels the file speaks. Empty if not known.
    Viewport viewport;

    const Bundle &bundle() const { return m_bundle; }
    /// Where the last step left the pointer.
    QPoint pointer() const { return m_pointer; }

    /// Checks a picture's place and size. The path, or nothing if the picture is left out.
    /// The first picture gives the viewport, unless that is known.
    Result<QString> usePicture(const QString &untrustedPath);
    Result<> add(Step step);

    /// Tells the user of something that was left out. Of each topic, the first sentence and a count are kept.
    void note(const QString &topic, const QString &sentence);
    QStringList notes() const;

    Result<> write(SessionWriter &writer, const QString &id) const;

private:
    Result<QByteArray> pngOf(const QString &picture, QCache<QString, QByteArray> &known) const;

    QString m_format;
    Bundle m_bundle;
    bool m_withPictures;
    std::vector<Step> m_steps;
    QPoint m_pointer;
    size_t m_gestures = 0;
    qsizetype m_pictureUses = 0;
    qint64 m_pictureBytes = 0;
    qint64 m_pixels = 0;
    QMap<QString, std::pair<QString, int>> m_notes;
};

} // namespace glovebox
