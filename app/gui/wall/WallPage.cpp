#include "wall/WallPage.h"

#include "Commands.h"
#include "wall/Wall.h"
#include "widgets/Label.h"
#include "widgets/Parts.h"

#include <QToolButton>

namespace glovebox {

WallPage::WallPage(Wall *wall, QWidget *missedRequests, const Commands &commands)
{
    setObjectName("wallPage");
    setFocusProxy(wall);
    wall->viewport()->setAttribute(Qt::WA_Hover);
    wall->viewport()->setCursor(Qt::PointingHandCursor);
    Label *title = (new Label(tr("Wall"), TextStyle::Title))->singleLine();
    Label *summary = named(new Label({}, TextStyle::Small, Tone::Muted), "wallSummary")->singleLine();
    QWidget *header = panel(
        "pageHeader", row({{column({title, summary}, 3), 1}, toolButton(commands.fullScreen)}, 4, {16, 10, 12, 11}));
    QWidget *empty = emptyState("emptyWall", "wall", tr("Every sandbox's screen appears here"),
                                tr("Those that wait for your decision turn amber. Click one to see it large."),
                                {pushButton(commands.newSandbox, tr("New sandbox…"), ButtonKind::Primary),
                                 pushButton(commands.runDemo, tr("Run the demo"))});
    setLayout(column({header, {panel("stage", column({{wall, 1}, {empty, 1}}, 0)), 1}, missedRequests}, 0));

    const auto showSummary = [=](const QString &text) {
        summary->setText(text);
        const bool isEmpty = wall->model()->rowCount() == 0;
        empty->setHidden(!isEmpty);
        wall->setHidden(isEmpty);
    };
    connect(wall, &Wall::summaryChanged, this, showSummary);
    showSummary(wall->summary());
}

} // namespace glovebox
