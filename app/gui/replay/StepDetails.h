#pragma once

#include "replay/Recording.h"

#include <QScrollArea>

class QAbstractButton;
class QBoxLayout;

namespace glovebox {

/// The pictures and the words of one step. What the screen showed is kept apart from what the agent was given.
class StepDetails : public QScrollArea {
    Q_OBJECT

public:
    enum class Picture { Before, After, AgentGot, Card };

    StepDetails();

    /// `sought` is highlighted wherever a text has it.
    void present(const StepRecord &record, const QString &sought);
    /// Frames the picture that is shown large, if any is.
    void setEnlarged(std::optional<Picture> picture);

Q_SIGNALS:
    void enlargeWanted(glovebox::StepDetails::Picture picture);
    void originWanted(qint64 seq);

private:
    void addOrigins(QBoxLayout *content, const Event &event);
    void addPictures(QBoxLayout *content, const StepRecord &record);
    static void addOtherTexts(QBoxLayout *content, const StepRecord &record);

    QMap<Picture, QAbstractButton *> m_thumbnails;
    std::optional<Picture> m_enlarged;
};

} // namespace glovebox
