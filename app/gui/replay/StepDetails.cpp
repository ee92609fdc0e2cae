#include "replay/StepDetails.h"

#include "activity/ActionDetails.h"
#include "base/Json.h"
#include "origins/OriginNotes.h"
#include "screen/Mark.h"
#include "widgets/Banner.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"
#include "widgets/TextView.h"

#include <QPainter>

namespace glovebox {

namespace {

class Thumbnail : public QAbstractButton {
public:
    Thumbnail(const QString &caption, const QImage &picture, Mark mark)
        : m_picture(picture.scaled(QSize(480, 300), Qt::KeepAspectRatio, Qt::SmoothTransformation)),
          m_size(picture.size()),
          m_mark(std::move(mark))
    {
        setText(caption);
        setFont(fontFor(TextStyle::Small));
        setCheckable(true);
        setFocusPolicy(Qt::TabFocus);
        setCursor(Qt::PointingHandCursor);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    }

    QSize sizeHint() const override { return {160, 108 + fontMetrics().height()}; }

protected:
    void nextCheckState() override {}

    void paintEvent(QPaintEvent *) override
    {
        QPainter painter(this);
        const QRectF room = QRectF(rect()).adjusted(2, 2, -2, -fontMetrics().height() - 6);
        const QRectF area(room.topLeft(), QSizeF(m_size).scaled(room.size(), Qt::KeepAspectRatio));
        const qreal edge = isChecked() || hasFocus() ? 2 : 1;
        painter.fillRect(area.adjusted(-edge, -edge, edge, edge), hasFocus() ? colors().text
                                                                  : isChecked()
                                                                      ? colors().accent
                                                                      : blended(colors().border, colors().text, 0.1F));
        painter.setPen(isChecked() ? colors().accent : colors().muted);
        painter.drawText(QRectF(2, area.bottom() + 4, width(), height()), Qt::AlignTop, text());
        painter.setRenderHint(QPainter::SmoothPixmapTransform);
        painter.drawImage(area, m_picture);
        painter.setClipRect(area);
        // At half size, so that the mark does not hide the little picture.
        const qreal scale = 2 * area.width() / m_size.width();
        painter.translate(area.topLeft());
        painter.scale(0.5, 0.5);
        m_mark.paint(painter, QTransform::fromScale(scale, scale));
    }

private:
    QImage m_picture;
    QSize m_size;
    Mark m_mark;
};

} // namespace

StepDetails::StepDetails()
{
    named(this, "stepDetails", tr("The selected step"));
    setWidgetResizable(true);
    setFocusPolicy(Qt::TabFocus);
    setMinimumWidth(260);
}

void StepDetails::present(const StepRecord &record, const QString &sought)
{
    QBoxLayout *content = column({new Label(record.entry.heading(), TextStyle::Strong)}, 8, {14, 14, 14, 14});
    if (QWidget *old = takeWidget())
        old->deleteLater();
    QWidget *body = panel({}, content);
    m_thumbnails.clear();
    if (!record.problem.isEmpty()) {
        auto *problem = new Banner("pictureProblem", Banner::Shape::Box);
        content->addWidget(problem);
        problem->say(record.problem, Tone::Danger);
    }
    if (!record.events.empty())
        addOrigins(content, record.events.front());
    addPictures(content, record);
    ActionDetails::addTo(content, record.entry);
    addOtherTexts(content, record);
    content->addStretch(1);
    setWidget(body);
    setEnlarged(m_enlarged);
    for (TextView *text : body->findChildren<TextView *>()) {
        if (!sought.isEmpty() && text->reveal(sought))
            QTimer::singleShot(0, text, [this, text] { ensureWidgetVisible(text); });
    }
}

void StepDetails::addOrigins(QBoxLayout *content, const Event &event)
{
    const QJsonArray origins = parseJson(event.texts.value("origins").toUtf8()).value_or(QJsonValue()).toArray();
    if (origins.isEmpty())
        return;
    // A fork's note may be about its parent's session.
    const QJsonArray here = event.facts["sources"].toArray();
    auto *notes = new OriginNotes(origins, [&here](const QJsonObject &note) { return here.contains(note["event"]); });
    connect(notes, &OriginNotes::momentWanted, this, [this](const QString &, qint64 seq) { Q_EMIT originWanted(seq); });
    content->addWidget(notes);
}

void StepDetails::addPictures(QBoxLayout *content, const StepRecord &record)
{
    struct Offer {
        Picture picture;
        QString objectName;
        QString caption;
        const QImage &image;
        Mark mark;
    };
    const auto addPair = [&](const QString &heading, std::initializer_list<Offer> offers) {
        QBoxLayout *pair = row({});
        for (const Offer &offer : offers) {
            if (offer.image.isNull())
                continue;
            auto *thumbnail = named(new Thumbnail(offer.caption, offer.image, offer.mark), offer.objectName);
            connect(thumbnail, &Thumbnail::clicked, this,
                    [this, picture = offer.picture] { Q_EMIT enlargeWanted(picture); });
            m_thumbnails[offer.picture] = thumbnail;
            pair->addWidget(thumbnail, 1);
        }
        if (pair->count() == 1)
            pair->addStretch(1);
        if (pair->count() == 0)
            delete pair;
        else
            content->addWidget(section(heading, pair));
    };
    const Mark mark = Mark::of(record.entry.event);
    if (!record.after.isNull()) {
        addPair(record.isFilmed ? tr("What the screen showed") : tr("The latest pictures of the screen"),
                {{Picture::Before, "beforePicture", tr("Before"), record.before, mark},
                 {Picture::After, "afterPicture", tr("After"), record.after, {}}});
    }
    addPair(tr("The exact pictures that were handed over"),
            {{Picture::AgentGot, "agentPicture", tr("To the agent"), record.agentGot, {}},
             {Picture::Card, "approvalPicture", tr("On the card"), record.card, mark}});
}

void StepDetails::addOtherTexts(QBoxLayout *content, const StepRecord &record)
{
    // These are shown already, or are for programs.
    static const QStringList passedOver{
        "summary", "text",         "command", "files", "left_out", "label", "around",   "claim",   "note",
        "host",    "method",       "reason",  "error", "url",      "card",  "gestures", "intents", "call_id",
        "message", "content_type", "site",    "shape", "sealed",   "model", "shown",    "origins"};
    const QHash<QString, QString> headings{{"headline", tr("In words")},
                                           {"fields", tr("What it sent")},
                                           {"omitted", tr("Left out")},
                                           {"policy_text", tr("The policy")},
                                           {"task", tr("Task")},
                                           {"labels", tr("Labels")},
                                           {"processes", tr("Processes started, by the guest's word")},
                                           {"changes", tr("Files changed, by the guest's word")},
                                           {"requestbody", tr("The request's body")},
                                           {"replybody", tr("The reply's body")}};
    constexpr int maxTexts = 12;
    int shown = 0;
    for (const Event &event : record.events) {
        for (const auto &[name, text] : event.texts.asKeyValueRange()) {
            if (text.isEmpty() || passedOver.contains(name) || ++shown > maxTexts)
                continue;
            const QString key = name == "body" ? event.facts["direction"].toString() + name : name;
            const QString heading = headings.value(key, visibleText(elided(name, 40)));
            content->addWidget(textSection("stepText", heading, text, TextStyle::Body));
        }
    }
}

void StepDetails::setEnlarged(std::optional<Picture> picture)
{
    m_enlarged = picture;
    for (const auto &[shown, thumbnail] : m_thumbnails.asKeyValueRange())
        thumbnail->setChecked(shown == picture);
}

} // namespace glovebox
