#include "origins/OriginNotes.h"

#include "base/Ids.h"
#include "widgets/Banner.h"
#include "widgets/Parts.h"

#include <QJsonObject>

namespace glovebox {

OriginNotes::OriginNotes(const QJsonArray &untrusted, const std::function<bool(const QJsonObject &)> &canShow)
{
    constexpr qsizetype maxNotes = 12;
    QBoxLayout *notes = column({}, 6);
    setLayout(notes);
    for (qsizetype index = 0; index < std::min(untrusted.size(), maxNotes); ++index) {
        const QJsonObject note = untrusted[index].toObject();
        auto *banner = new Banner("originNote", Banner::Shape::Box);
        notes->addWidget(banner);
        banner->say(note["text"].toString(), Tone::Warning);
        const QString session = note["session"].toString();
        if (!isPlainName(session) || !canShow(note))
            continue;
        QPushButton *show = pushButton("showOriginButton", tr("Show"));
        show->setAccessibleName(tr("Show the moment at which this was read"));
        connect(show, &QPushButton::clicked, this,
                [this, session, event = note["event"].toInteger()] { Q_EMIT momentWanted(session, event); });
        banner->addButton(show);
    }
}

} // namespace glovebox
